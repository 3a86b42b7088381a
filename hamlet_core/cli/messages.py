"""Diagnostics on a terminal."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TextIO

from hamlet_core.checks.conflict import without_mirrors
from hamlet_core.cli.excerpt import excerpt, visible, window
from hamlet_core.syntax.diagnostic import Diagnostic, Label
from hamlet_core.syntax.source import Source, Span

MAX_OF_A_KIND = 50
_MAX_SPAN_LINES = 4
_COLOURS = {"error": "1;31", "warning": "1;33", "hint": "1;36"}
_BOLD, _FRAME = "1", "1;34"


def print_diagnostics(diagnostics: Iterable[Diagnostic], stream: TextIO) -> None:
    """Print each diagnostic under the text that it is about, in colour on a terminal."""
    colour = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    seen = Counter[tuple[str, str]]()
    for diagnostic in without_mirrors(diagnostics):
        kind = diagnostic.severity, diagnostic.code
        seen[kind] += 1
        if seen[kind] <= MAX_OF_A_KIND:
            print(render(diagnostic, colour), end="\n\n", file=stream)
    for (severity, code), count in seen.items():
        if count > MAX_OF_A_KIND:
            rest = f"{count - MAX_OF_A_KIND:,} more like this; `hamletc check --format json` lists them all"
            print(f"{severity}[{code}]: {rest}", end="\n\n", file=stream)


def render(diagnostic: Diagnostic, colour: bool = False) -> str:
    """One diagnostic: its title, each place marked in its line, then the facts and what to do."""
    return "\n".join(line.rstrip() for line in _Page(diagnostic, colour).lines())


class _Page:
    def __init__(self, diagnostic: Diagnostic, colour: bool) -> None:
        self.diagnostic = diagnostic
        self.colour = colour
        self.primary = Label(diagnostic.span, diagnostic.label)
        self.labels = [self.primary, *diagnostic.related]
        self.margin = 1 + max(len(str(span.source.position(span.end)[0] + 1)) for span, _ in self.labels)

    def lines(self) -> Iterator[str]:
        found = self.diagnostic
        title = self._paint(f"{found.severity}[{found.code}]", _COLOURS[found.severity])
        yield title + self._paint(f": {visible(found.message)}", _BOLD)
        by_source: dict[Source, list[Label]] = {}
        for label in self.labels:
            by_source.setdefault(label.span.source, []).append(label)
        for source, labels in by_source.items():
            line, column = source.position(labels[0].span.start)
            # Text that the compiler made, such as the data's facts, has no place that a user could open.
            place = f":{line + 1}:{column + 1}" if source.path or source.name == "<text>" else ""
            arrow = self._paint("-->" if source is found.span.source else ":::", _FRAME)
            yield f"{' ' * self.margin}{arrow} {visible(source.name)}{place}"
            yield from self._snippet(source, labels, numbered=bool(place))
        for note in found.notes:
            yield self._row("", "=", visible(note))
        if advice := found.help or " or ".join(fix.title[0].lower() + fix.title[1:] for fix in found.fixes):
            yield self._row("", "=", f"{self._paint('help', _BOLD)}: {visible(advice)}")

    def _snippet(self, source: Source, labels: list[Label], numbered: bool) -> Iterator[str]:
        marks = [(*mark, label is self.primary) for label in labels for mark in _marks(*label)]
        previous, shown = None, (0, 0)
        for number, start, end, message, is_primary in sorted(marks):
            line = source.line(number)
            if previous is not None and number > previous + 1:
                yield self._row("", ":", "")
            is_new = number != previous or start > shown[1]
            shown = window(line, start, end) if is_new else shown
            text, column, width = excerpt(line, shown, start, end)
            if is_new:
                yield self._row(str(number + 1) if numbered else "", "|", text)
            sign, style = ("^", _COLOURS[self.diagnostic.severity]) if is_primary else ("-", _FRAME)
            yield self._row("", "|", " " * column + self._paint(f"{sign * width} {visible(message)}".rstrip(), style))
            previous = number

    def _row(self, number: str, bar: str, text: str) -> str:
        return f"{self._paint(f'{number:>{self.margin}} {bar}', _FRAME)} {text}"

    def _paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour else text


def _marks(span: Span, message: str) -> Iterator[tuple[int, int, int, str]]:
    """The line, the two columns and the words of each underline. A tall span shows its first lines and its last."""
    source = span.source
    (first, start), (last, end) = source.position(span.start), source.position(span.end)
    for number in range(first, min(last, first + _MAX_SPAN_LINES - 1)):
        line = source.line(number)
        yield number, start if number == first else len(line) - len(line.lstrip()), len(line.rstrip()), ""
    line = source.line(last)
    yield last, start if first == last else min(end, len(line) - len(line.lstrip())), end, message
