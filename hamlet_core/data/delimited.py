"""CSV and TSV files, with the titles, notes and blank rows that people leave in them.

Exported scripts embed this module (see `portable`).
"""

import gzip
import re
import warnings
from collections.abc import Collection, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from hamlet_core.data.cells import GAPS, holds_numbers, is_number, mark_shown, spell
from hamlet_core.data.layout import Layout, find_layout, is_remark, records
from hamlet_core.data.margins import without_margins
from hamlet_core.errors import DataError
from hamlet_core.knowledge.headers import name_key

_HEAD_CHARACTERS = 100_000
_HEAD_LINES = 110
# What pandas may read, by the table's decimal mark. Leading zeros and very long runs of digits are a
# code's, and a float would lose them.
_BARE_NUMBER = {
    mark: re.compile(rf"[+-]?(?!0\d|\d{{16}})\d*{fraction}(?:[eE][+-]?\d+)?")
    for mark, fraction in {".": r"(?:\.\d*)?", ",": r"(?:,\d*)?", None: ""}.items()
}


def read_delimited(
    path: Path, expected: Collection[str], text: Collection[str], marks: Mapping[str, str]
) -> pd.DataFrame:
    """The rows of data. Columns of plain numbers are typed; the others, and those in `text`, are as typed."""
    with _open(path) as file:
        head = file.readlines(_HEAD_CHARACTERS)
        head += islice(file, max(0, _HEAD_LINES - len(head)))
    layout = find_layout(path, head, expected)
    separator = layout.dialect["delimiter"]
    samples = _samples(layout)
    shown = {mark_shown(cells) for cells in samples if all(map(is_number, cells[:5]))} - {None}
    mark = shown.pop() if len(shown) == 1 else {",": ".", **marks}.get(separator)
    kept = set(map(name_key, text))
    typed = {
        at
        for at, (name, cells) in enumerate(zip(layout.header, samples, strict=True))
        if name_key(name) not in kept and all(map(_BARE_NUMBER[mark].fullmatch, cells))
    }
    frame = _cells(path, layout, typed, mark)
    notes: list[str] = []
    frame = without_margins(_without_strays(path, layout, frame, notes).iloc[:, : len(layout.header)], notes)
    frame = frame.set_axis(layout.header, axis=1).reset_index(drop=True)
    gaps = GAPS.intersection(row[at].strip() for row in layout.rows for at in typed if at < len(row))
    frame.attrs = {"separator": separator, "decimal": mark, "notes": notes, "gaps": sorted(gaps)}
    return frame


def _open(path: Path) -> TextIO:
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "rt", encoding="utf-8-sig")
    return path.open(encoding="utf-8-sig")


def _samples(layout: Layout) -> list[list[str]]:
    """For each column, the distinct cells in the first rows that are not gaps."""
    width = len(layout.header)
    rows = [row for row in layout.rows if len(row) >= width]
    columns = list(zip(*rows, strict=False))[:width] or [()] * width
    return [[cell for cell in dict.fromkeys(map(str.strip, column)) if cell not in GAPS] for column in columns]


def _cells(path: Path, layout: Layout, typed: set[int], mark: str | None) -> pd.DataFrame:
    """One row for each of the file's, blank or not, and a column more than the header for what overflows."""
    frame = _parse(path, layout, typed, mark)
    # A column that began as numbers may hold anything further down. Read it again, as typed.
    mixed = {at for at in typed if frame[at].dtype.kind not in "iuf" or (not mark and (frame[at] % 1).any())}
    if mixed:
        del frame
        frame = _parse(path, layout, typed - mixed, mark)
    return frame


def _parse(path: Path, layout: Layout, typed: set[int], mark: str | None) -> pd.DataFrame:
    spare = max([len(layout.header), *map(len, layout.rows)])
    options: dict[str, Any] = {
        "names": list(range(spare + 1)),
        "dtype": dict.fromkeys(set(range(spare)) - typed, object),
        "na_values": {**dict.fromkeys(typed, GAPS), spare: [""]},
        "decimal": mark or ".",
        **layout.dialect,
    }
    with _open(path) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        warnings.simplefilter("error", pd.errors.ParserWarning)
        for _ in range(layout.skip):
            file.readline()
        try:
            frame: pd.DataFrame = pd.read_csv(
                file, index_col=False, keep_default_na=False, skip_blank_lines=False, **options
            )
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            if "EOF inside string" in str(error):
                line = _last_start(path, layout)
                raise DataError(f"{path}, line {line}: a quotation mark is never closed") from error
            _stray_rows(path, layout, None, [])
            raise DataError(f"{path} cannot be read as a table: {error}") from error
    return frame


def _last_start(path: Path, layout: Layout) -> int:
    start = end = 0
    with _open(path) as file:
        for line, _ in records(file, layout.dialect):
            start, end = end + 1, line
    return start


def _empty(column: pd.Series) -> pd.Series:
    if holds_numbers(column):
        return column.isna()
    blanks = [cell for cell in column.unique() if isinstance(cell, str) and not cell.strip()]
    return column.isna() | column.isin(blanks)


def _without_strays(path: Path, layout: Layout, frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """pandas pads a short row silently. Where the columns show a trace of one, count that row's cells."""
    last = len(layout.header) - 1
    suspect = _empty(frame[last])
    if not holds_numbers(frame[last]):
        suspect |= frame[last].isin([layout.header[last]])
    for at in frame.columns[last + 1 :]:
        suspect |= ~_empty(frame[at])
    if not suspect.any():
        return frame
    strays = _stray_rows(path, layout, set(np.flatnonzero(suspect).tolist()), notes)
    kept = len(frame) - len(strays)
    return frame.iloc[:kept] if not strays or strays[0] == kept else frame.drop(index=strays)


def _stray_rows(path: Path, layout: Layout, suspects: set[int] | None, notes: list[str]) -> list[int]:
    """The rows that hold no data, among `suspects` or all. A row with too few or too many cells is an error."""
    width, separator = len(layout.header), layout.dialect["delimiter"]
    named = max((at for at, name in enumerate(layout.header) if name), default=0) + 1
    strays: list[int] = []
    hollow: list[tuple[int, int]] = []  # blank rows that could be rows of gaps: line, and rows of data above
    footer: list[tuple[int, list[str]]] = []  # lone texts, which are notes if no data follows
    at = -1
    with _open(path) as file:
        for at, (line, row) in enumerate(records(islice(file, layout.skip, None), layout.dialect)):
            if suspects and at not in suspects and not footer:
                continue
            line += layout.skip
            if not "".join(row).strip():
                if not (width == 1 and row == [""]):  # `""` is how a lone column's gap is written
                    if len(row) >= width or width == 1:
                        hollow.append((line, at - len(strays)))
                    strays.append(at)
            elif row[0].strip() == layout.header[0] and list(map(spell, row)) == layout.header:
                strays += [at] if width > 1 else []
            elif len(row) != width and is_remark(row):
                strays.append(at)
            elif len(row) == 1 and named > 1 and not is_number(row[0].strip()):
                strays.append(at)
                footer.append((line, row))
            elif footer:
                raise _ragged(path, layout, *footer[0])
            # Editors trim the tabs that end a line, so there a short row has lost only gaps.
            elif "".join(row[width:]).strip() or (len(row) < named and separator != "\t"):
                raise _ragged(path, layout, line, row)
    inside = [line for line, above in hollow if above < at + 1 - len(strays)]
    if inside:
        more = f" and {len(inside) - 1:,} more" if len(inside) > 1 else ""
        notes.append(f"Left out the blank row on line {inside[0]}{more}.")
    if footer:
        notes.append(f'Left out the note below the table, from line {footer[0][0]}: "{footer[0][1][0][:60]}".')
    return strays


def _ragged(path: Path, layout: Layout, line: int, row: list[str]) -> DataError:
    width = len(layout.header)
    separator = layout.dialect["delimiter"].replace("\t", "\\t")
    cause = f'a cell that holds "{separator}" needs quotation marks' if len(row) > width else "complete or remove it"
    cells = "1 cell" if len(row) == 1 else f"{len(row)} cells"
    return DataError(f"{path}, line {line}: the row has {cells} but the header has {width}; {cause}")
