"""The settings of one analysis, after files, command-line options and the policy have had their say."""

from typing import Literal, NamedTuple

from hamlet_core.knowledge.profile import DataRequest, Task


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

    @property
    def left_out(self) -> frozenset[str]:
        """The columns that no model may see: the ignored ones, and the one that names the groups."""
        if self.validation and self.validation.kind == "group" and self.validation.column:
            return self.ignored | {self.validation.column}
        return self.ignored
