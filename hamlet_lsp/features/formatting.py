"""Formatting, as `hamletc fmt` does it."""

import asyncio
from itertools import pairwise

from lsprotocol import types

from hamlet_core.syntax.formatter import format_source
from hamlet_core.syntax.source import Source, Span
from hamlet_lsp.view import View


async def format_document(view: View, params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    """The lines before the first change and after the last are left alone, and so are the marks in them."""
    source = view.source
    if view.outline.too_large:
        return []
    parsed = next((file.flawless for file in view.analysis.program.files if view.holds(file.source)), ())
    formatted = Source(source.name, await asyncio.to_thread(format_source, source, parsed))
    old, new = _lines(source), _lines(formatted)
    if old == new:
        return []
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    span = Span(source, sum(map(len, old[:head])), sum(map(len, old[: len(old) - tail])))
    return [types.TextEdit(view.range(span), "".join(new[head : len(new) - tail]))]


def _lines(source: Source) -> list[str]:
    return [source.text[start:end] for start, end in pairwise([*source.line_starts, len(source.text)])]


def _shared(one: list[str], other: list[str]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
