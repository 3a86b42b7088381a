"""The text of a rule file, and places in it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from hamlet_core.errors import HamletError, LimitError

MAX_FILE_BYTES = 4_000_000

_LINE_BREAK = re.compile(r"\r\n?|\n")


class Source:
    """One text. `name` is what messages call it; `path` is None for text that is in no file."""

    def __init__(self, name: str, text: str, path: Path | None = None) -> None:
        self.name = name
        self.text = text
        self.path = path

    def __repr__(self) -> str:
        return f"Source({self.name!r})"

    @cached_property
    def line_starts(self) -> list[int]:
        """The offset of each line. Only CR and LF end a line, as in editors."""
        return [0, *map(re.Match.end, _LINE_BREAK.finditer(self.text))]

    @cached_property
    def newline(self) -> str:
        """The file's own line ending."""
        match = _LINE_BREAK.search(self.text)
        return match[0] if match else "\n"

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, both from 0; the column counts characters."""
        line = bisect_right(self.line_starts, offset) - 1
        return line, offset - self.line_starts[line]

    def line(self, number: int) -> str:
        """A line's text without its ending; the first is number 0."""
        starts = self.line_starts
        end = starts[number + 1] if number + 1 < len(starts) else len(self.text)
        return self.text[starts[number] : end].rstrip("\r\n")


class Span(NamedTuple):
    """The characters from `start` up to `end`."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        """What is written there."""
        return self.source.text[self.start : self.end]

    @property
    def place(self) -> str:
        """`file:line`, for messages."""
        return f"{self.source.name}:{self.source.position(self.start)[0] + 1}"


# Takes a path and the name for messages; raises HamletError.
Reader = Callable[[Path, str], Source]


def overlay(texts: Mapping[Path, str]) -> Reader:
    """A reader that takes these texts, by their real paths, in place of what is on disk."""

    def read(path: Path, name: str) -> Source:
        real = path.resolve()
        return Source(name, texts[real], real) if real in texts else read_source(path, name)

    return read


def read_source(path: Path, name: str | None = None) -> Source:
    """Read a rule file, keeping its line endings. Raises HamletError where it cannot be one."""
    name = name or str(path)
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise HamletError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error
    if len(content) > MAX_FILE_BYTES:
        raise LimitError(f"{name} is over {MAX_FILE_BYTES // 10**6} MB, the limit for a rule file")
    if b"\0" in content:
        raise HamletError(f"{name} is a binary or UTF-16 file; a rule file is UTF-8 text")
    try:
        return Source(name, content.decode("utf-8-sig"), path.resolve())
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise HamletError(f"line {line} of {name} is not UTF-8; save the file as UTF-8") from error
