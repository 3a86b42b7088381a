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
    # A line break inside a cell is more often an unpaired quote, such as the inches in `"5`.
    return named, width > 1 and even > 0.5, even, width > 1


def _header_row(rows: list[list[str]], keys: set[str]) -> int:
    """Titles and export details fill few cells. The header is the first row that fills most of them."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    width = Counter(len(row) for row in reversed(rows)).most_common(1)[0][0]
    fullest = max(count for count, row in zip(filled, rows, strict=True) if len(row) == width)
    wide = [at for at, count in enumerate(filled) if 2 * count > fullest or count > 1]
    fitting = [at for at in wide if len(rows[at]) in (width, width - 1, width + 1)]
    hits = {at: len(keys.intersection(map(name_key, map(spell, rows[at])))) for at in wide} if keys else {}
    named = [at for at, count in hits.items() if count]
    # A name can also stand in a title ("target, churn") or in the data, so take the first full row.
    candidates = named or fitting or wide
    best = candidates[0]
    for at in range(best + 1, len(rows)):
        if filled[best] >= fullest and len(rows[best]) <= width + 1 and not is_remark(rows[best]):
            break
        numbers = sum(is_number(cell.strip()) for cell in rows[at])
        if at not in candidates or (numbers and not named):
            if filled[at] >= fullest:
                break
        elif (hits.get(at, 0), at in fitting, filled[at]) > (
            hits.get(best, 0),
            best in fitting,
            filled[best] + (0 if is_remark(rows[best]) or rows[best][0].strip() else 1),
        ):
            best = at
    if not named and not rows[0][0].strip() and len(rows[0]) == width and filled[0] == width - 1:
        return 0  # only an index column has no name
    return best
