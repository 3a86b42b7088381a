"""Folding: paragraphs of statements, statements of several lines, and comments."""

from collections.abc import Iterator

from lsprotocol import types

from hamlet_core.syntax.source import Source
from hamlet_lsp.protocol import Json
from hamlet_lsp.view import View
from hamlet_lsp.words import Scan


def folding_ranges(view: View, params: types.FoldingRangeParams) -> list[Json]:
    """Where two begin on one line an editor keeps one, so the longer is given."""
    if view.outline.too_large:
        return []
    statements: list[tuple[int, int]] = []
    comments: list[tuple[int, int]] = []
    source, end = view.source, 0
    for start, text in [*view.outline.statements, (len(view.source.text), "")]:
        if not (gap := source.text[end:start]).isspace():
            found = (_lines(source, end + word.start, end + word.end) for word in Scan(gap).words)
            comments += [lines for lines in found if not statements or lines[0] > statements[-1][1]]
        end = start + len(text)
        if text:
            statements.append(_lines(source, start, start + len(text.rstrip())))
    folds: dict[int, Json] = {
        first: {"endLine": last} for first, last in [*statements, *_runs(statements)] if first < last
    }
    folds |= {first: {"endLine": last, "kind": "comment"} for first, last in _runs(comments) if first < last}
    return [{"startLine": first, **folds[first]} for first in sorted(folds)]


def _lines(source: Source, start: int, end: int) -> tuple[int, int]:
    return source.position(start)[0], source.position(end)[0]


def _runs(stretches: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Stretches with no line between them become one."""
    first, last = stretches[0] if stretches else (0, 0)
    for start, end in stretches:
        if start > last + 1:
            yield first, last
            first = start
        last = end
    yield first, last
