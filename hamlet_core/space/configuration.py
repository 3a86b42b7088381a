"""Points of the search space: pipelines, and configurations of them."""

from typing import Literal, NamedTuple

Value = bool | int | float | str | tuple["Value", ...] | None
DomainKind = Literal["choice", "randint", "uniform", "loguniform", "lograndint"]


class Domain(NamedTuple):
    """The values of a choice, or the two ends of a range, both included."""

    kind: DomainKind
    values: tuple[Value, ...]

    def holds(self, value: Value) -> bool:
        """Whether the value lies in this domain. `true` is not the number 1."""
        if self.kind == "choice":
            return any(v == value and isinstance(v, bool) == isinstance(value, bool) for v in self.values)
        if isinstance(value, bool) or not isinstance(value, int if self.integral else int | float):
            return False
        low, high = self.bounds
        return low <= value <= high

    @property
    def integral(self) -> bool:
        """Whether this is a range of whole numbers."""
        return self.kind in ("randint", "lograndint")

    @property
    def bounds(self) -> tuple[float, float]:
        """The ends of a range."""
        low, high = self.values
        assert isinstance(low, int | float) and isinstance(high, int | float)
        return low, high


class Pipeline(NamedTuple):
    """Pre-processing steps in order, then an operator of the task."""

    steps: tuple[str, ...]
    algorithm: str

    def __str__(self) -> str:
        return f"pipeline([{', '.join(self.steps)}], {self.algorithm})"


class Stage(NamedTuple):
    """One step, the operator that does it, and that operator's hyperparameters, sorted by name."""

    step: str
    operator: str | None  # None for a step that has no operator; it passes the data through
    values: tuple[tuple[str, Value], ...] = ()


class Configuration(NamedTuple):
    """A pipeline with its operators and values chosen. The last stage is the task."""

    stages: tuple[Stage, ...]

    @property
    def pipeline(self) -> Pipeline:
        """The shape, without operators and values."""
        *steps, last = self.stages
        assert last.operator is not None
        return Pipeline(tuple(stage.step for stage in steps), last.operator)
