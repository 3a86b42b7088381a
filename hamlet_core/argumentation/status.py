"""The three labels."""

from enum import IntEnum


class Status(IntEnum):
    """Ordered from worst to best, so that `max` picks the best of several."""

    DEFEATED = 0
    UNDECIDED = 1
    ACCEPTED = 2

    def __str__(self) -> str:
        return self.name.lower()
