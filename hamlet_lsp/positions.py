"""The core counts characters from the start of a text. Editors count lines, and code units within a line."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import Any
from weakref import WeakKeyDictionary

from lsprotocol import types

from hamlet_core.syntax.source import Source, Span

_WIDE = {"utf-8": re.compile("[^\0-\x7f]"), "utf-16": re.compile("[\U00010000-\U0010ffff]")}


class Positions:
    """Converts in the encoding that was agreed with the editor. No conversion scans a line."""

    def __init__(self, encoding: str = "utf-16") -> None:
        self._encoding = encoding
        self._wide: WeakKeyDictionary[Source, tuple[list[int], list[int]]] = WeakKeyDictionary()

    def units(self, source: Source, offset: int) -> int:
        """How many code units come before an offset."""
        if source.text.isascii() or self._encoding not in _WIDE:
            return offset
        if (known := self._wide.get(source)) is None:
            found = list(_WIDE[self._encoding].finditer(source.text))
            extra = (1 if self._encoding == "utf-16" else len(m[0].encode(errors="surrogatepass")) - 1 for m in found)
            known = self._wide[source] = [match.start() for match in found], [0, *accumulate(extra)]
        return offset + known[1][bisect_left(known[0], offset)]

    def pair(self, source: Source, offset: int) -> tuple[int, int]:
        """The line and the character of an offset."""
        text, starts = source.text, source.line_starts
        if offset > len(text):
            offset = len(text)
        line = bisect_right(starts, offset) - 1
        if text.isascii():
            return line, offset - starts[line]
        return line, self.units(source, offset) - self.units(source, starts[line])

    def position(self, source: Source, offset: int) -> types.Position:
        """The editor's name for an offset."""
        return types.Position(*self.pair(source, offset))

    def range(self, span: Span) -> types.Range:
        """The editor's name for a span."""
        return types.Range(self.position(span.source, span.start), self.position(span.source, span.end))

    def plain_range(self, span: Span) -> dict[str, Any]:
        """The same as JSON, for answers that hold thousands, where lsprotocol's records are slow."""
        line, character = self.pair(span.source, span.start)
        end_line, end_character = self.pair(span.source, span.end)
        return {"start": {"line": line, "character": character}, "end": {"line": end_line, "character": end_character}}

    def offset(self, source: Source, position: types.Position) -> int:
        """A position past the end of its line or of the text means that end; one inside a character, its start."""
        if position.line >= len(source.line_starts):
            return len(source.text)
        start = source.line_starts[position.line]
        offsets = range(start, start + len(source.line(position.line)) + 1)
        wanted = self.units(source, start) + position.character
        return offsets[bisect_right(offsets, wanted, key=lambda offset: self.units(source, offset)) - 1]

    def span(self, source: Source, range: types.Range) -> Span:
        """The text that a range covers."""
        return Span(source, *sorted((self.offset(source, range.start), self.offset(source, range.end))))
