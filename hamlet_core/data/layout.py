"""Where the table is in a delimited text file: its dialect, and which row names the columns.

Exported scripts embed this module (see `portable`).
"""

import csv
import glob
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from hamlet_core.data.cells import is_number, name_key, spell

_SEPARATORS = "\t;,|"  # a comma turns up inside cells, so the rarer ones win a tie
_EXCEL_HINT = re.compile(r'"?sep=(.)"?[,;\t ]*', re.IGNORECASE)
_HEADER_WITHIN = 100  # rows
_SNIFFED_ROWS = 200


class Dialect(NamedTuple):
    """How cells are separated and quoted."""

    separator: str
    quote: str = '"'
    escape: str | None = None

    def options(self) -> dict[str, Any]:
        """The keywords that both `csv` and pandas take."""
        return {
            "delimiter": self.separator,
            "quotechar": self.quote or None,
            "quoting": csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            "escapechar": self.escape,
            "skipinitialspace": True,
        }


class Layout(NamedTuple):
    """The top of a table."""

    dialect: Dialect
    header: list[str]
    skip: int  # the lines before the first row of data
    rows: list[list[str]]  # the first rows of data


@contextmanager
def query(path: Path, sql: str) -> Iterator[duckdb.DuckDBPyConnection]:
    """Run SQL whose one parameter is the file. DuckDB can reach no other file, extension or host."""
    literal = str(path.absolute())
    pattern = glob.escape(literal)
    with duckdb.connect(
        config={"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    ) as connection:
        connection.execute("SET enable_progress_bar = false; SET temp_directory = ''; SET TimeZone = 'UTC'")
        connection.execute("SET allowed_paths = ?", [[literal, pattern]])
        connection.execute("SET enable_external_access = false")
        yield connection.execute(sql, [pattern])


def records(lines: Iterable[str], dialect: Dialect) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of the line on which it ends."""
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(lines, **dialect.options())
    for row in reader:
        yield reader.line_num, row


def is_remark(row: list[str]) -> bool:
    """Whether a row could be a comment, or the fence around a table that was pasted from a page."""
    return bool(row) and row[0].startswith(("#", "```"))


def find_layout(path: Path, head: list[str], expected: Collection[str]) -> Layout | None:
    """The layout shown by a file's first lines, or None if they are blank. `expected` names some columns."""
    hint = _EXCEL_HINT.fullmatch(head[0].rstrip("\r\n")) if head else None
    if hint:
        head = ["\n", *head[1:]]
    # DuckDB drops rows, or gives up, where a file is untidy. So its answer has to make the first
    # lines at least as even as the usual separators do.
    dialects = [Dialect(separator) for separator in (hint[1] if hint else _SEPARATORS)]
    dialects += [] if hint else _sniffed(path)
    dialects.append(Dialect("\t", quote=""))
    keys = {name_key(name) for name in expected}
    layouts = filter(None, (_layout(head, dialect, keys) for dialect in dict.fromkeys(dialects)))
    return max(layouts, key=lambda layout: _merit(layout, keys), default=None)


def _sniffed(path: Path) -> list[Dialect]:
    sql = f"""SELECT Delimiter, Quote, Escape
              FROM sniff_csv(?, all_varchar = true, header = false, sample_size = {_SNIFFED_ROWS})"""
    try:
        with query(path, sql) as result:
            separator, quote, escape = result.fetchall()[0]
    except duckdb.Error:
        return []
    quote = "'" if quote == "'" else '"'
    return [Dialect(separator[0], quote, "\\" if escape == "\\" else None)]


def _layout(head: list[str], dialect: Dialect, keys: set[str]) -> Layout | None:
    rows = [(line, row) for line, row in records(head, dialect) if any(map(str.strip, row))]
    if not rows:
        return None
    at = _header_row([row for _, row in rows[:_HEADER_WITHIN]], keys)
    return Layout(dialect, list(map(spell, rows[at][1])), rows[at][0], [row for _, row in rows[at + 1 :]])


def _merit(layout: Layout, keys: set[str]) -> tuple[bool, bool, float, bool]:
    width = len(layout.header)
    rows = [row for row in layout.rows if len(row) == width or not is_remark(row)]
    even = sum(len(row) >= width and not any(row[width:]) for row in rows) / len(rows) if rows else 1.0
    named = bool(keys & set(map(name_key, layout.header)))
    return named, width > 1 and even > 0.5, even, width > 1


def _header_row(rows: list[list[str]], keys: set[str]) -> int:
    """Titles and export details fill few cells. The header is the first row that fills nearly all."""
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    used = {at for row in rows if len(row) == width for at, cell in enumerate(row) if cell.strip()}

    def spans(row: list[str]) -> bool:
        if is_remark(row) and len(row) != width:
            return False
        blank = {at for at in used if at >= len(row) or not row[at].strip()}
        return len(blank - {0}) <= len(used) / 4  # an index column has no name

    first = next((at for at, row in enumerate(rows) if spans(row)), 0)
    hits = [len(keys.intersection(name_key(spell(cell)) for cell in row)) for row in rows] if keys else [0]
    named = [at for at, count in enumerate(hits) if count == max(hits) > 0]
    # The expected names overrule that, where they are not a title's words or a column's values.
    if not named or first in named:
        return first
    above = [at for at in named if at < first and len(rows[at]) == width]
    if above:
        return above[-1] if sum(map(bool, rows[above[-1]])) > 1 and _has_number(rows[first]) else first
    below = [at for at in named if at > first and spans(rows[at]) and not _has_number(rows[at])]
    return below[0] if below and named[-1] == below[0] else first


def _has_number(row: list[str]) -> bool:
    return any(is_number(cell.strip()) for cell in row)
