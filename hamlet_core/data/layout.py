"""Where the table is in a delimited text file: its dialect, and which row names the columns.

Exported scripts embed this module (see `portable`).
"""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from hamlet_core.data.cells import is_number, spell
from hamlet_core.errors import DataError
from hamlet_core.knowledge.headers import name_key

_SEPARATORS = ",;\t|"
_REMARK = re.compile(r"```|#(?:[\s#]|$)")
_HEADER_WITHIN = 100  # rows
_SNIFFED_CHARACTERS = 8000
_MOST_SNIFFED = 60_000  # characters, however long the lines
MOST_COLUMNS = 100_000


class Layout(NamedTuple):
    """The top of a table."""

    dialect: dict[str, Any]  # keywords that both `csv` and pandas take
    header: list[str]
    skip: int  # the lines before the first row of data
    rows: list[list[str]]  # the first rows of data


def records(lines: Iterable[str], dialect: dict[str, Any]) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of the line on which it ends."""
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(lines, **dialect)
    for row in reader:
        yield reader.line_num, row


def is_remark(row: list[str]) -> bool:
    """Whether a row could be a comment, or the fence around a table that was pasted from a page."""
    return bool(row) and bool(_REMARK.match(row[0]) or (len(row) == 1 and row[0].startswith("#")))


def find_layout(path: Path, head: list[str], expected: Collection[str]) -> Layout:
    """The layout shown by a file's first lines. `expected` names some columns."""
    lines = [line for line in head if line.strip()]
    dialect = _dialect(path, lines, expected)
    rows = [(line, row) for line, row in records(head, dialect) if any(map(str.strip, row))]
    if not rows:
        raise DataError(f"{path} is empty")
    line, widest = max(rows, key=lambda row: len(row[1]))
    if len(widest) > MOST_COLUMNS:
        raise DataError(f"{path}, line {line}: the row has {len(widest):,} cells, and the limit is {MOST_COLUMNS:,}")
    at = _header_row([row for _, row in rows[:_HEADER_WITHIN]], set(map(name_key, expected)))
    return Layout(dialect, list(map(spell, rows[at][1])), rows[at][0], [row for _, row in rows[at + 1 :]])


def _dialect(path: Path, lines: list[str], expected: Collection[str]) -> dict[str, Any]:
    lines = lines[: "".join(lines)[:_SNIFFED_CHARACTERS].count("\n") + 2]
    # Fixed-width exports pad with NUL, which the library refuses.
    sample = "".join(lines)[:_MOST_SNIFFED].replace("\0", "")
    separator, quote, escape = _marks(path, sample, _beside(expected, lines))
    # Most tab-separated files know no quoting, so there a stray quotation mark is a letter like any other.
    unquoted = separator == "\t" and not quote and '"' in sample
    return {
        "delimiter": separator or "\x1f",  # a lone column, in which a comma separates nothing
        "quotechar": "'" if quote == "'" else '"',
        "quoting": csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
        "escapechar": "\\" if escape == "\\" else None,
        "skipinitialspace": True,
    }


def _marks(path: Path, sample: str, separators: list[str]) -> tuple[str | None, ...]:
    """The separator, the quotation mark and the escape character."""
    doubtful = "'\\\"" if separators == ["\t"] else "'\\"
    if len(separators) == 1 and set(doubtful).isdisjoint(sample):  # nothing is left to choose
        return separators[0], '"', None
    import clevercsv  # importing it takes longer than reading most tables

    found = clevercsv.Detector().detect(sample, delimiters=separators)
    if found is None:
        raise DataError(f"{path} can be split into cells in several ways; save it with commas and quotation marks")
    return found.delimiter, found.quotechar, found.escapechar


def _beside(names: Collection[str], lines: list[str]) -> list[str]:
    """The separators that stand beside a known column name, or all of them if no line holds such a name."""
    wanted = {name.casefold() for name in names}
    naming = [
        (separator, line)
        for line in lines
        for separator in _SEPARATORS
        if not wanted.isdisjoint(cell.strip("\"' \n") for cell in line.casefold().split(separator))
    ]
    return sorted({separator for separator, line in naming if separator in line} if naming else _SEPARATORS)


def _header_row(rows: list[list[str]], keys: set[str]) -> int:
    """Titles and export details fill few cells. The header is the first row that fills nearly all."""
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    used = {at for row in rows if len(row) == width for at, cell in enumerate(row) if cell.strip()}

    def spans(row: list[str]) -> bool:
        if is_remark(row) and len(row) != width:
            return False
        blank = {at for at in used if at >= len(row) or not row[at].strip()}
        return len(blank - {0}) <= len(used) / 4  # an index column has no name

    def hits(row: list[str]) -> int:
        return len(keys.intersection(name_key(spell(cell)) for cell in row))

    first = next((at for at, row in enumerate(rows) if spans(row)), 0)
    if hits(rows[first]) == len(keys):
        return first
    # The expected names overrule that, where they are not a title's words or a column's values.
    counts = list(map(hits, rows))
    named = [at for at, count in enumerate(counts) if count == max(counts) > 0]
    if not named or first in named:
        return first
    above = [at for at in named if at < first and sum(map(bool, rows[at])) > 1]
    if above:
        return above[-1] if max(counts) > 1 or _has_number(rows[first]) else first
    below = [at for at in named if at > first and spans(rows[at]) and not _has_number(rows[at])]
    return below[0] if below and named[-1] == below[0] else first


def _has_number(row: list[str]) -> bool:
    return any(is_number(cell.strip()) for cell in row)
