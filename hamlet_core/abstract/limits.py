"""Stopping in time. Long work comes in slices, with a check between them, where Python also notices Ctrl-C."""

import time
from collections.abc import Callable

from hamlet_core.errors import HamletError

Check = Callable[[], None]


class OutOfTime(HamletError):
    """The answer was not complete when the time was up."""


def deadline(seconds: float | None, clock: Callable[[], float] = time.monotonic) -> Check:
    """A check that raises OutOfTime once the clock has advanced that far from now."""
    if seconds is None:
        return lambda: None
    end = clock() + seconds

    def check() -> None:
        if clock() >= end:
            raise OutOfTime(f"no complete answer within {seconds:g} s")

    return check
