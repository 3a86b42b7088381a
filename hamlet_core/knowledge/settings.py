"""The settings of one analysis, after files, command-line options and the policy have had their say."""

from collections.abc import Collection
from typing import Any, Literal, NamedTuple

from hamlet_core.knowledge.generated import GENERATED, generated_path
from hamlet_core.knowledge.metrics import DEFAULT_METRICS
from hamlet_core.knowledge.profile import TASKS, DataRequest, Task
from hamlet_core.knowledge.program import locate
from hamlet_core.knowledge.relations import Relations
from hamlet_core.knowledge.values import Values
from hamlet_core.syntax.terms import name_of


class Validation(NamedTuple):
    """How trials are scored."""

    kind: Literal["kfold", "holdout", "group", "time"]
    folds: int = 1
    share: float = 0.0  # of the rows, for `holdout`
    column: str | None = None  # for `group` and `time`


class Settings(NamedTuple):
    """None stands where nothing was said and the default depends on the data."""

    task: Task
    metric: str
    data: DataRequest | None = None
    ignored: frozenset[str] = frozenset()
    positive: str | None = None
    floors: tuple[tuple[str, float], ...] = ()  # `at_least`: metric and value
    budget: float | None = None
    trials: int | None = None
    seed: int = 0
    validation: Validation | None = None
    ensemble: int = 1
    deep: Relations | None = None  # where `dfs` is in the space

    @property
    def left_out(self) -> frozenset[str]:
        """The columns that no model may see: the ignored ones, and the one that names the groups."""
        if self.validation and self.validation.kind == "group" and self.validation.column:
            return self.ignored | {self.validation.column}
        return self.ignored


def data_request(values: Values, declared: Collection[Task]) -> DataRequest | None:
    """The table that the statements name. `declared` holds the tasks that have a step."""
    stated = values.chosen.get(("dataset",))
    if stated is None:
        return None
    written, target = map(name_of, stated.term.args)
    return DataRequest(
        generated_path(written) if written in GENERATED else locate(written, stated.rule.source),
        target,
        chosen_task(values, declared),
        categorical=values.columns("categorical"),
        numeric=values.columns("numeric"),
    )


def chosen_task(values: Values, declared: Collection[Task]) -> Task | None:
    """The task, where the rules leave no choice to the data."""
    stated = values.get("task")
    return next((task for task in TASKS if task == stated or (not stated and list(declared) == [task])), None)


def settings_from(values: Values, task: Task, data: DataRequest | None, ignored: frozenset[str]) -> Settings:
    """Fill in the record. The vocabulary has already checked each value's type."""
    found: dict[str, Any] = {key[0]: values.get(*key) for key in values.chosen if len(key) == 1}
    floors: dict[str, Any] = {key[1]: values.get(*key) for key in values.chosen if key[0] == "at_least"}
    return Settings(
        task,
        found.get("metric", DEFAULT_METRICS[task]),
        data,
        ignored,
        positive=name_of(found["positive"]) if "positive" in found else None,
        floors=tuple((metric, float(floor)) for metric, floor in sorted(floors.items())),
        budget=found.get("budget"),
        trials=found.get("trials"),
        seed=found.get("seed", 0),
        validation=_validation(*found["validation"]) if "validation" in found else None,
        ensemble=found.get("ensemble", 1),
    )


def _validation(kind: Any, args: tuple[Any, ...]) -> Validation:
    if kind == "holdout":
        return Validation(kind, share=args[0])
    return Validation(kind, folds=args[-1], column=name_of(args[0]) if len(args) == 2 else None)
