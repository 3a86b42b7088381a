"""Conditions on data. They see each fold's training rows as those leave the pipeline so far, and nothing else."""

import inspect
import pickle
import warnings
from collections.abc import Callable, Collection, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

import cloudpickle
import numpy as np

from hamlet_core.argumentation.status import Status
from hamlet_core.errors import HamletError
from hamlet_core.knowledge.conditions import CONDITIONS, Condition
from hamlet_core.search.operators import Prefix
from hamlet_core.space.configuration import Configuration, Stage
from hamlet_core.space.requirements import condition_in
from hamlet_core.space.space import Space

if TYPE_CHECKING:
    from hamlet_core.search.evaluation import Problem

_CATEGORY = "\x1f"  # marks a column's name, and so the names of the columns that steps derive from it


class Need(NamedTuple):
    """A condition on the data that reaches one stage. `test` is the pickled function of a registered condition."""

    stage: int
    condition: Condition
    test: bytes | None = None


class Verdict(NamedTuple):
    """Whether a condition holds, leaving its `not` aside, and what was found."""

    holds: bool
    found: str = ""


def need_for(stage: int, condition: Condition) -> Need:
    """By value, so that a function from a script or a notebook reaches the workers too."""
    test = CONDITIONS[condition.name].test
    return Need(stage, condition, cloudpickle.dumps(test) if test else None)


def needs_of(space: Space, configuration: Configuration) -> tuple[Need, ...]:
    """The conditions on data that the configuration must meet. An undecided one counts, as the trial could not win."""
    stages = enumerate(configuration.stages)
    return tuple(need_for(at, condition) for at, stage in stages for condition in space.asked_of(stage).values())


def require_conditions(space: Space, packages: Collection[str]) -> None:
    """Raise HamletError unless each condition in force can be decided. Allowed packages may register some."""
    stated = {
        condition_in(constraint): claim
        for claim, constraint in space.constraints.items()
        if constraint.kind == "requires" and claim.status is not Status.DEFEATED
    }
    for package in packages if any(condition.name not in CONDITIONS for condition in stated) else ():
        try:
            import_module(package)
        except Exception as error:  # importing runs the package's own code
            raise HamletError(f"{package} cannot be imported: {error}") from error
    for condition, claim in stated.items():
        about = f"{claim.best.stated_by.span.place}: the condition `{condition.name}`"
        if condition.name not in CONDITIONS:
            raise HamletError(f"{about} is not known; if a module of yours registers it, add `--allow-import MODULE`")
        if test := CONDITIONS[condition.name].test:
            try:
                inspect.signature(test).bind("X", "y", *condition.args)
                need_for(0, condition)
            except (TypeError, pickle.PicklingError) as error:
                raise HamletError(f"{about} cannot be used as `{condition}`: {error}") from error


def first_unmet(problem: "Problem", configuration: Configuration, needs: Sequence[Need]) -> str | None:
    """Why the configuration may not be fitted, if so."""
    for need in needs:
        verdict = judge(problem, configuration.stages[: need.stage], need)
        if verdict.holds != need.condition.wanted:
            stage = configuration.stages[need.stage]
            return f"{stage.operator or stage.step} requires {unmet(need.condition, verdict)}"
    return None


def unmet(condition: Condition, verdict: Verdict) -> str:
    """Such as "min_features(3), but the data has 2 columns"."""
    return f"{condition}, but {verdict.found}" if verdict.found else f"{condition}, which does not hold"


def judge(problem: "Problem", stages: Sequence[Stage], need: Need) -> Verdict:
    """A condition holds where it does in every fold; a gap in any one is a missing value. Verdicts are kept."""
    name, args, _ = need.condition
    key = problem.builder.key(stages), name, repr(args)
    if key not in problem.verdicts:
        for fold in range(len(problem.splits)):
            with warnings.catch_warnings(action="ignore"):
                verdict = _judge_fold(problem, problem.training(stages, fold), need)
            if verdict.holds == (name == "missing_values"):
                break
        problem.verdicts[key] = verdict
    return problem.verdicts[key]


def column_names(prefix: Prefix, names: Sequence[str]) -> list[str] | None:
    """The names of the columns that leave a prefix, if all its steps can tell."""
    for step in prefix.steps:
        try:
            names = names if step.estimator is None else list(step.estimator.get_feature_names_out(names))
        except (AttributeError, ValueError):
            return None
    return list(names)


def _judge_fold(problem: "Problem", prefix: Prefix, need: Need) -> Verdict:
    name, args, _ = need.condition
    X = prefix.X.toarray() if hasattr(prefix.X, "toarray") else np.asarray(prefix.X)
    rows, columns = X.shape
    match name:
        case "min_features" | "max_features":
            holds = columns >= args[0] if name == "min_features" else columns <= args[0]
            return Verdict(holds, f"the data has {columns:,} column{'s' * (columns != 1)}")
        case "min_rows" | "max_rows":
            return Verdict(
                rows >= args[0] if name == "min_rows" else rows <= args[0], f"a fold trains on {rows:,} rows"
            )
        case "missing_values":
            gaps = bool(np.isnan(X).any())
            return Verdict(gaps, "the data has gaps" if gaps else "the data has no gap")
        case "non_negative":
            least = np.nanmin(X, initial=np.inf)
            return Verdict(bool(least >= 0), f"the least value is {least:.3g}")
        case "numeric":
            names = [f"x{at}{_CATEGORY * is_category}" for at, is_category in enumerate(problem.categories)]
            left = any(_CATEGORY in column for column in column_names(prefix, names) or names)
            return Verdict(not left, f"{'some' if left else 'no'} column stands for a category or a word")
        case "linearly_separable":
            return _separable(X, prefix.y, bool(problem.objective.classes), args[0])
    assert need.test
    test: Callable[..., Any] = pickle.loads(need.test)
    return Verdict(bool(test(X.copy(), np.array(prefix.y), *args)))  # copies, as other pipelines share the data


def _separable(X: Any, y: Any, classifies: bool, least: float) -> Verdict:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.linear_model import LinearRegression

    if not np.isfinite(X).all():
        return Verdict(False, "the data has gaps")
    if not classifies:
        score = LinearRegression().fit(X, y).score(X, y)
        return Verdict(bool(score >= least), f"least squares reaches an R² of {score:.3f}")
    if any(np.ptp(X[y == label], axis=0).any() for label in np.unique(y)):
        score = LinearDiscriminantAnalysis().fit(X, y).score(X, y)
    else:  # each class is one point, which LDA cannot take; classes on one point count as the largest of them
        points = np.unique(X, axis=0, return_inverse=True)[1].ravel()
        score = sum(np.bincount(y[points == point]).max() for point in np.unique(points)) / len(y)
    return Verdict(bool(score >= least), f"LDA reaches {score:.3f}")
