"""Floors on other metrics, which a trial must reach in order to win."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from hamlet_core.knowledge.settings import Settings

# Each is best for a useless model: one that calls every row positive, or only the surest one.
_ONE_SIDED = frozenset({"recall", "precision"})


class Floor(NamedTuple):
    """`stated` is false for the floor that a one-sided metric gets when the rules give none."""

    metric: str
    value: float
    stated: bool = True


def floors_of(settings: Settings) -> tuple[Floor, ...]:
    """The floors in force."""
    floors = tuple(Floor(*floor) for floor in settings.floors)
    if settings.metric in _ONE_SIDED and all(floor.metric == settings.metric for floor in floors):
        return (*floors, Floor("balanced_accuracy", 0.6, stated=False))
    return floors


def shortfall(floors: Iterable[Floor], scores: Mapping[str, float | None]) -> float:
    """By how much the scores miss the floors, in all. An undefined score misses its floor."""
    reached = ((floor.value, scores.get(floor.metric)) for floor in floors)
    return sum(1.0 if score is None else max(0.0, wanted - score) for wanted, score in reached)
