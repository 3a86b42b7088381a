"""From a configuration to a fitted pipeline.

Steps are built and fitted one at a time, since a range such as PCA's components can be clipped only once the data
that reaches the step is known. Estimators' modules are imported when they are first used.
"""

import inspect
import warnings
from collections.abc import Iterable, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple

from hamlet_core.errors import HamletError
from hamlet_core.knowledge.catalog import OPERATORS
from hamlet_core.knowledge.profile import Task
from hamlet_core.knowledge.relations import DFS
from hamlet_core.search.calls import Call, resolve
from hamlet_core.search.implementations import estimator_class, require_permission
from hamlet_core.search.keywords import keywords_for
from hamlet_core.search.outputs import outputs
from hamlet_core.space.configuration import Configuration, Stage
from hamlet_core.synthesis.deep.layout import STEP, Layout

if TYPE_CHECKING:
    from hamlet_core.data.dataset import Dataset

WRAPPERS = "hamlet_core.search.wrappers"
_NEEDS_SCALED_TARGET = ("svm", "rbf_svm", "nn")


class Step(NamedTuple):
    """One fitted step, and the call that made it."""

    name: str
    call: Call
    estimator: Any


class Prefix(NamedTuple):
    """Fitted steps, and the training data as it leaves them."""

    steps: tuple[Step, ...]
    X: Any
    y: Any


class Fitted(NamedTuple):
    """A configuration that has learned from `rows` rows. `code` makes the same pipeline, unfitted."""

    configuration: Configuration
    code: tuple[tuple[str, Call], ...]
    pipeline: Any  # scikit-learn's; samplers are left out, as they play no part in predicting
    rows: int
    power: float = 1.0  # to which its probabilities are raised

    def outputs(self, X: Any, classes: int) -> Any:
        """A probability for each row and class, or with no classes, a value for each row."""
        return outputs(self.pipeline, X, classes)


@dataclass(frozen=True)
class Builder:
    """What all the pipelines of one run have in common. `allowed` holds the packages of `--allow-import`."""

    task: Task
    seed: int = 0
    implementations: Mapping[str, str] = field(default_factory=dict)
    allowed: frozenset[str] = frozenset()
    threads: int = 1
    deep: Layout | None = None

    def for_dataset(self, dataset: "Dataset") -> "Builder":
        """One that keeps the data set's deep features from the pipelines that have no `dfs`."""
        return replace(self, deep=dataset.deep.layout if dataset.deep else None)

    def check(self, operators: Iterable[str], learners: Iterable[str] = ()) -> None:
        """Raise HamletError if one of the operators cannot be built. Only users' own classes are imported."""
        learners = set(learners)
        custom = []
        for name in dict.fromkeys([*operators, *sorted(learners)]):
            if name not in OPERATORS:
                require_permission(name, self._path(name), self.allowed)
                custom.append(name)
            elif (extra := OPERATORS[name].extra) and not find_spec(extra):
                raise HamletError(
                    f"`{name}` is not installed; run `pip install 'hamletc[{extra}]'` or add `forbidden([], {name}).`"
                )
            else:
                self._path(name)
        for name in custom:
            self._class(name, name in learners)

    def fit(
        self,
        configuration: Configuration,
        X: Any,
        y: Any,
        prefixes: MutableMapping[str, Prefix] | None = None,
        power: float = 1.0,
    ) -> Fitted:
        """Learn from these rows. `prefixes` keeps fitted pre-processing between calls on the same rows."""
        *stages, last = configuration.stages
        with warnings.catch_warnings(action="ignore"):
            prefix = self.prefix(stages, X, y, prefixes)
            call = self._learner(last, stages, prefix)
            if power != 1:
                call = Call(f"{WRAPPERS}.Sharpened", {"power": power}, (call,))
            learner = call.make()
            learner.fit(prefix.X, prefix.y)
        steps = (*prefix.steps, Step(last.step, call, learner))
        pipeline = resolve("sklearn.pipeline.Pipeline")(
            [(s.name, s.estimator) for s in steps if s.estimator is not None]
        )
        return Fitted(configuration, tuple((step.name, step.call) for step in steps), pipeline, len(y), power)

    def prefix(
        self, stages: Sequence[Stage], X: Any, y: Any, prefixes: MutableMapping[str, Prefix] | None = None
    ) -> Prefix:
        """Fit pre-processing stages alone, going on from the longest prefix that is known."""
        if not (active := self.active(stages)):
            return self._opened(X, y, None)
        prefix = prefixes.get(self.key(active)) if prefixes is not None else None
        if prefix is None:
            if active[-1].operator != DFS:
                prefix = self._advance(self.prefix(active[:-1], X, y, prefixes), active[-1])
            elif len(active) == 1:
                prefix = self._opened(X, y, active[0])
            else:
                raise HamletError(f"`{DFS}` reads the tables themselves, so it cannot follow `{active[-2].operator}`")
            if prefixes is not None:
                prefixes[self.key(active)] = prefix
        return prefix

    def key(self, stages: Sequence[Stage]) -> str:
        """Equal for stages that differ only in operators which leave the data as it is."""
        return repr(self.active(stages))  # as tuples, 1 and 1.0 would be equal

    def active(self, stages: Sequence[Stage]) -> list[Stage]:
        """Those that have an estimator of their own."""
        return [stage for stage in stages if stage.operator and (stage.operator == DFS or self._path(stage.operator))]

    def _opened(self, X: Any, y: Any, dfs: Stage | None) -> Prefix:
        if self.deep is None:
            return Prefix((), X, y)
        call = Call(
            STEP, {"own": self.deep.own, "features": self.deep.names[: self.deep.taken(dfs.values) if dfs else 0]}
        )
        step = Step(_step_name(dfs.step) if dfs else "own-columns", call, call.make())
        return Prefix((step,), step.estimator.fit_transform(X), y)

    def _advance(self, prefix: Prefix, stage: Stage) -> Prefix:
        call = self._call(stage, prefix, learner=False)
        estimator, X, y = call.make(), prefix.X, prefix.y
        if hasattr(estimator, "fit_resample"):
            (X, y), estimator = estimator.fit_resample(X, y), None
        elif hasattr(estimator, "fit_transform"):
            X = estimator.fit_transform(X, y)
        else:
            X = estimator.fit(X, y).transform(X)
        name = _step_name(stage.step)
        if any(step.name == name for step in prefix.steps):  # a plan may repeat a step
            name += f"-{len(prefix.steps) + 1}"
        return Prefix((*prefix.steps, Step(name, call, estimator)), X, y)

    def _learner(self, last: Stage, stages: list[Stage], prefix: Prefix) -> Call:
        call = self._call(last, prefix, learner=True)
        if self.task == "regression":
            if last.operator not in _NEEDS_SCALED_TARGET:
                return call
            scaler = Call("sklearn.preprocessing.StandardScaler", {})
            keywords = {"transformer": scaler, "check_inverse": False}
            return Call("sklearn.compose.TransformedTargetRegressor", keywords, (call,))
        bare = call.make()
        corrections = [dict(stage.values) for stage in stages if stage.operator == "prior_correction"]
        wrappers: list[tuple[str, dict[str, Any]]] = [] if hasattr(bare, "predict_proba") else [("Margins", {})]
        if any(stage.operator == "class_weights" for stage in stages):
            if "class_weight" in _keywords_of(bare.__class__):
                call = call._replace(keywords={**(call.keywords or {}), "class_weight": "balanced"})
            elif "sample_weight" in inspect.signature(bare.fit).parameters:
                wrappers.append(("Weighted", {}))
            else:  # for nearest neighbours, this is the same as weighting their votes
                corrections.append({})
        wrappers += [("PriorCorrected", values) for values in corrections]
        if not wrappers and call.path.startswith("xgboost."):  # it refuses class numbers that skip one
            wrappers.append(("Wrapper", {}))
        for name, keywords in wrappers:
            call = Call(f"{WRAPPERS}.{name}", keywords, (call,))
        return call

    def _call(self, stage: Stage, prefix: Prefix, learner: bool) -> Call:
        assert stage.operator
        path, keywords = self._path(stage.operator), dict(stage.values)
        taken = _keywords_of(self._class(stage.operator, learner))
        if stage.operator in OPERATORS:
            keywords = keywords_for(stage.operator, keywords, self.task, self.seed, prefix.X, prefix.y)
        match path.partition(".")[0]:
            case "lightgbm":
                running = {"n_jobs": self.threads, "verbosity": -1}
            case "xgboost":
                running = {"n_jobs": self.threads, "verbosity": 0}
            case "catboost":
                running = {"thread_count": self.threads, "verbose": 0, "allow_writing_files": False}
            case _:
                parallel = "n_jobs" in taken and (self.threads > 1 or taken["n_jobs"].default is not None)
                running = {"n_jobs": self.threads} if parallel else {}
        if "random_state" in taken or path.startswith("xgboost."):
            running["random_state"] = self.seed % 2**31  # LightGBM's seed is a signed 32-bit number
        return Call(path, keywords | running)

    def _class(self, operator: str, learner: bool) -> Any:
        if operator in OPERATORS:
            return resolve(self._path(operator))
        return estimator_class(operator, self._path(operator), self.allowed, self.task if learner else None)

    def _path(self, operator: str) -> str:
        """Empty for an operator that is no step of its own."""
        if operator in OPERATORS:
            if self.task not in OPERATORS[operator].estimators:
                raise HamletError(f"`{operator}` does not apply to {self.task}")
            return OPERATORS[operator].estimators[self.task]
        if operator not in self.implementations:
            raise HamletError(f'`{operator}` is not in the catalog; add `implementation({operator}, "pkg.Class").`')
        return self.implementations[operator]


@cache
def _keywords_of(estimator: type) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(estimator).parameters


def _step_name(step: str) -> str:
    """scikit-learn keeps double underscores, and the names of a pipeline's own parameters, for itself."""
    name = "-".join(step.split("__"))
    return f"{name}-step" if name in ("steps", "memory", "verbose", "transform_input") else name
