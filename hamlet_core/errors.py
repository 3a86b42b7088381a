"""Failures that are the user's to fix, as opposed to bugs."""


class HamletError(Exception):
    """The rules, the data or a stored file are at fault. The message names the cause."""


class DataError(HamletError):
    """A table cannot be read, or cannot be learned from."""


class UnknownTarget(DataError):
    """The table has no column of the target's name. `meant` is a similar one, if there is any."""

    def __init__(self, message: str, meant: str | None = None) -> None:
        super().__init__(message)
        self.meant = meant


class LimitError(HamletError):
    """The input is past one of the limits in docs/language.md."""
