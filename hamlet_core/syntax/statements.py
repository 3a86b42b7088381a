"""Cutting a file into statements, so that each is parsed, and fails, alone."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from hamlet_core.syntax.parser import parse_clause
from hamlet_core.syntax.tree import Clause, Flaw

# A string or comment that is never closed still matches, so that no text is scanned twice.
_STRING = r""""(?:[^"\\\r\n]|\\[^\r\n])*+"?|'(?:[^'\\\r\n]|\\[^\r\n])*+'?"""
_LINE_COMMENT = r"[%#][^\r\n]*+"
_COMMENT = rf"{_LINE_COMMENT}|/\*[\s\S]*?(?:\*/|\Z)"
_STATEMENT = re.compile(
    rf"\s*+(?:(?:{_LINE_COMMENT}|/\*[\s\S]*?\*/)\s*+)*+"
    rf"""((?:[^.%#/"']++|{_STRING}|{_COMMENT}|/|\.(?=[0-9])|(?<=\w)\.(?=\w))*+\.?)"""
)
_WORD = re.compile(rf"({_COMMENT})|{_STRING}|[=-]>|-?\w+|\S")
_ARROWS = ("=>", "->", "⇒")
_CONTINUES = (",", "(", "[", "⟨", ":", *_ARROWS)


class Piece(NamedTuple):
    """A statement within a cut. A missing full stop gives both a flaw and a clause."""

    offset: int
    clause: Clause | None
    flaw: Flaw | None


def cut(text: str) -> Iterator[tuple[int, str]]:
    """The offset and text of each stretch up to a full stop, without the comments before it."""
    for match in _STATEMENT.finditer(text):
        if statement := match[1]:
            yield match.start(1), statement


def parse_cut(text: str) -> Iterator[Piece]:
    """Parse one cut. One that fails may be several statements, so it is cut again at line starts."""
    whole = parse_clause(text)
    if isinstance(whole, Clause):
        yield Piece(0, whole, None)
        return
    for start, end in pairwise([0, *_likely_starts(text), len(text)]):
        yield _parse_piece(text[start:end], start)


def _likely_starts(text: str) -> list[int]:
    starts: list[int] = []
    last_resort = None
    previous = None
    for word in _WORD.finditer(text):
        if word[1]:
            continue
        begins = word[0].lstrip("-")[:1].isalpha()
        if previous and begins and re.search("[\r\n]", text[previous.end() : word.start()]):
            if previous[0] not in _CONTINUES:
                starts.append(word.start())
                last_resort = None
            elif previous[0] not in _ARROWS and text[word.start() - 1] in "\r\n":
                last_resort = last_resort or word.start()
        previous = word
    # After `step(a,` an unindented line that is a whole statement is one, not the rest of this.
    if last_resort and isinstance(parse_clause(text[last_resort:]), Clause):
        starts.append(last_resort)
    return starts


def _parse_piece(text: str, offset: int) -> Piece:
    end = max((word.end() for word in _WORD.finditer(text) if not word[1]), default=0)
    parsed = parse_clause(text)
    if isinstance(parsed, Clause):
        return Piece(offset, parsed, None)
    mended = parse_clause(text[:end] + ".")
    if isinstance(mended, Clause) and parsed.start == end:
        flaw = Flaw(
            "syntax",
            "this statement has no full stop",
            end,
            end,
            "expected `.`",
            fix=("Add the full stop", "."),
        )
        return Piece(offset, mended._replace(end=end), flaw)
    return Piece(offset, None, parsed)
