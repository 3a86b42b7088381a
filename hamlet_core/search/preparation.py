"""What a search settles before its first trial, and the mistakes that it can find by then."""

import hashlib
import json
from collections.abc import Collection
from functools import cache

from hamlet_core.analysis import Analysis
from hamlet_core.argumentation.status import Status
from hamlet_core.data.dataset import Dataset
from hamlet_core.data.folds import Folds
from hamlet_core.errors import HamletError
from hamlet_core.knowledge.catalog import OPERATORS
from hamlet_core.knowledge.metrics import METRICS, misfit
from hamlet_core.knowledge.primitives import require_primitives
from hamlet_core.search.calls import resolve
from hamlet_core.search.evaluation import Problem
from hamlet_core.search.floors import floors_of
from hamlet_core.search.libraries import installed_versions
from hamlet_core.search.operators import Builder
from hamlet_core.search.preconditions import require_conditions
from hamlet_core.search.scoring import Objective
from hamlet_core.space.constraints import Constraint
from hamlet_core.space.space import Space

_LIBRARIES = ("scikit-learn", "imbalanced-learn", "lightgbm")


def make_builder(analysis: Analysis, allow_import: Collection[str] = ()) -> Builder:
    """Raises HamletError if an operator that may be tried cannot be built, or may not be imported."""
    space = analysis.space
    builder = Builder(space.task, analysis.settings.seed, space.implementations, frozenset(allow_import))
    builder.check(*_usable(space))
    require_conditions(space, allow_import)
    if deep := analysis.settings.deep:
        require_primitives(deep.primitives, allow_import)
    return builder


def make_problem(analysis: Analysis, dataset: Dataset, folds: Folds, builder: Builder) -> Problem:
    """Raises HamletError if a metric does not suit the target."""
    settings = analysis.settings
    objective = Objective(settings.metric, floors_of(settings), len(dataset.labels), dataset.positive)
    for metric in (objective.metric, *(floor.metric for floor in objective.floors)):
        _require_fit(metric, dataset)
    names = [name for group in _usable(analysis.space) for name in group if name in OPERATORS]
    paths = ["sklearn.pipeline.Pipeline", *(OPERATORS[name].estimators[dataset.task] for name in names)]
    estimators = tuple(map(resolve, filter(None, paths)))
    plans = dataset.encoding.plans
    categories = tuple(plan["kind"] not in ("numeric", "date") for plan in plans for _ in plan["features"])
    return Problem(dataset.X, dataset.y, folds.splits, objective, builder.for_dataset(dataset), estimators, categories)


def fingerprint(dataset: Dataset, folds: Folds, problem: Problem) -> str:
    """Equal where a configuration would get the same scores."""
    objective = problem.objective
    # A floor's value bears on a trial only through the threshold that is chosen to meet it.
    floors = [floor if objective.tunes_threshold else floor.metric for floor in objective.floors]
    parts = [dataset.fingerprint, folds.fingerprint, objective.metric, floors, objective.positive, problem.builder.seed]
    parts += [len(train) for train, _ in problem.samples]
    return hashlib.sha256(json.dumps([*parts, _versions()]).encode()).hexdigest()


@cache
def _versions() -> list[str]:
    return list(installed_versions(_LIBRARIES).values())


def _usable(space: Space) -> tuple[list[str], list[str]]:
    """The pre-processing operators, and the algorithms, of the configurations that are not defeated."""
    algorithms = [name for name in space.algorithms if not space.allowed(name).empty]
    operators = [name for step in space.steps for name in space.operators[step]]
    return [name for name in operators if any(_may_use(space, other, name) for other in algorithms)], algorithms


def _may_use(space: Space, algorithm: str, operator: str) -> bool:
    standing = space.bearing_on(algorithm, Status.ACCEPTED)
    return not space.region(algorithm, standing, [Constraint("mandatory", (operator,), algorithm)]).empty


def _require_fit(name: str, dataset: Dataset) -> None:
    """The checks see neither a caller's own data nor the target's values."""
    if name not in METRICS:
        raise HamletError(f"`{name}` is not a known metric")
    if fault := misfit(name, dataset.task, len(dataset.labels), dataset.positive is not None):
        raise HamletError(f"{fault.message}; {fault.advice}")
    least = f'but "{dataset.profile.target}" goes down to {dataset.y.min():g}'
    if name.endswith("log_error") and dataset.y.min() <= -1:
        raise HamletError(f"`{name}` needs values above -1, {least}")
    if name.endswith("_deviance") and (dataset.y.min() <= 0 if "gamma" in name else dataset.y.min() < 0):
        raise HamletError(f"`{name}` needs positive values, {least}")
