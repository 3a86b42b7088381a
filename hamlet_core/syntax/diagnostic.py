"""The one diagnostic record. The terminal, JSON, SARIF and the editor all render it."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from hamlet_core.syntax.source import Source, Span

Severity = Literal["error", "warning", "hint"]


class Label(NamedTuple):
    """Another place that matters, and why."""

    span: Span
    message: str


class Edit(NamedTuple):
    """Replace the span with the text."""

    span: Span
    text: str


class Fix(NamedTuple):
    """One way to mend what a diagnostic reports."""

    title: str
    edits: tuple[Edit, ...]


class Diagnostic(NamedTuple):
    """`message` is a short title, `label` goes under the span, `notes` are facts, `help` is what to do."""

    code: str
    severity: Severity
    message: str
    span: Span
    label: str = ""
    related: tuple[Label, ...] = ()
    notes: tuple[str, ...] = ()
    help: str = ""
    fixes: tuple[Fix, ...] = ()
    faded: bool = False  # the span has no effect, and editors dim it


def replacement(span: Span, text: str) -> Fix:
    """The fix that writes other text in a span."""
    return Fix(f"Change to `{text}`", (Edit(span, text),))


def deletion(span: Span) -> Edit:
    """The edit that deletes a span, and its lines if it has them to itself."""
    source, start, end = span
    (first, column), (last, past) = source.position(start), source.position(end)
    if not source.line(first)[:column].strip() and not source.line(last)[past:].strip():
        starts = source.line_starts
        start, end = starts[first], starts[last + 1] if last + 1 < len(starts) else len(source.text)
    return Edit(Span(source, start, end), "")


def append_lines(source: Source, lines: list[str]) -> Edit:
    """The edit that adds lines at the end of a file, in the file's own line endings."""
    end = len(source.text)
    lead = "" if source.text.endswith(("\n", "\r")) or not end else source.newline
    return Edit(Span(source, end, end), lead + "".join(line + source.newline for line in lines))


def edited(source: Source, edits: Iterable[Edit]) -> Source:
    """A copy with those of the edits that lie in it. They must not overlap."""
    pieces, done = list[str](), 0
    for start, end, text in sorted((span.start, span.end, text) for span, text in edits if span.source is source):
        pieces += source.text[done:start], text
        done = end
    return Source(source.name, "".join([*pieces, source.text[done:]]), source.path)
