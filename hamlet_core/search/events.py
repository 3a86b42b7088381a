"""What a run tells its caller while it goes on."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from hamlet_core.search.records import Trial


class Remark(NamedTuple):
    """A sentence or two for the user. The plan says what the run is about to do."""

    kind: Literal["plan", "note", "warning"]
    message: str


class Progress(NamedTuple):
    """`trials` counts this run's. `best` may be from an earlier one."""

    phase: Literal["searching", "fitting"]
    fraction: float
    trials: int
    best: Trial | None


Listener = Callable[[Remark | Progress], None]
