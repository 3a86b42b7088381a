"""What is known of a trial and of a run. The store keeps these, and they need only the standard library."""

from typing import Any, Literal, NamedTuple

from hamlet_core.space.configuration import Configuration, Stage, Value

State = Literal["ok", "pruned", "failed", "timeout"]


class Trial(NamedTuple):
    """One configuration, tried. Scores are those of scikit-learn's scorers, so higher is always better."""

    configuration: Configuration
    state: State
    score: float | None  # the mean over the folds; for a pruned trial, over those it reached
    folds: tuple[float | None, ...]  # None for a fold on which the metric is undefined
    samples: tuple[float | None, ...]  # the scores after learning from growing parts of a large table
    others: dict[str, float | None]  # the metrics that have a floor
    seconds: float
    reason: str  # why it failed or timed out, or which precondition pruned it
    implementations: dict[str, str]  # of its operators that are not in the catalog, and their conditions on data
    run: int
    number: int  # its place in the order in which its run proposed trials
    elapsed: float  # from its run's start to its own end
    threshold: float | None = None  # on the positive class's probability, where one was chosen to meet the floors
    id: int = 0


class Estimate(NamedTuple):
    """The score to expect on new data, with a 95% interval."""

    value: float
    low: float
    high: float
    method: str


class Member(NamedTuple):
    """A trial's share in a model."""

    trial: int
    weight: float


class Summary(NamedTuple):
    """What a run handed back."""

    best: int  # the winning trial
    members: tuple[Member, ...]  # the winner alone, unless the model is a blend
    score: float  # of the model, in validation
    estimate: Estimate
    baseline: float | None  # None where the metric is undefined for a constant answer
    baseline_name: str
    model: str | None  # its path


class Run(NamedTuple):
    """One search. `seconds` and `summary` stay None while it goes on, and if it is killed."""

    started: float  # seconds since 1970
    fingerprint: str  # equal for runs whose trials can be compared
    conditions: dict[str, Any]  # see conditions.py
    metric: str
    validation: str
    labels: tuple[str, ...]  # empty for regression
    seconds: float | None = None
    summary: Summary | None = None
    id: int = 0


def configuration_from(stages: list[Any]) -> Configuration:
    """The inverse of writing a configuration's stages as JSON."""
    return Configuration(
        tuple(
            Stage(step, operator, tuple((name, _frozen(value)) for name, value in values))
            for step, operator, values in stages
        )
    )


def _frozen(value: Any) -> Value:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
