"""A line of a rule file as a terminal shows it, and the columns that a span takes there."""

from unicodedata import category, east_asian_width

from hamlet_core.explanation.wording import printable

_WIDTH = 110  # characters of a long line that are shown
_LEAD = 30  # of which this many come before the span
_TAB = "    "


def visible(text: str) -> str:
    """The text with nothing left in it that would move the cursor, recolour or reorder what is shown."""
    return printable(text.replace("\t", _TAB))


def window(line: str, start: int, end: int) -> tuple[int, int]:
    """The part of a line to show for a span: all of it, unless it is long."""
    first = 0 if min(end, start + _WIDTH - _LEAD) <= _WIDTH else start - _LEAD
    return first, min(len(line), first + _WIDTH)


def excerpt(line: str, shown: tuple[int, int], start: int, end: int) -> tuple[str, int, int]:
    """The shown part of a line, the column at which the span starts in it, and the span's width."""
    first, last = shown
    lead = "…" * (first > 0)
    text = lead + visible(line[first:last]) + "…" * (last < len(line))
    return text, width_of(lead + visible(line[first:start])), max(1, width_of(visible(line[start : min(end, last)])))


def width_of(text: str) -> int:
    """How many of a terminal's columns the text takes."""
    if text.isascii():
        return len(text)
    return sum(0 if category(c) in ("Mn", "Me") else 2 if east_asian_width(c) in "WF" else 1 for c in text)
