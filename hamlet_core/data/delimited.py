"""CSV and TSV files, with the titles, notes and blank rows that people leave in them.

Exported scripts embed this module (see `portable`).
"""

import gzip
import re
import warnings
from collections.abc import Collection
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from hamlet_core.data.cells import (
    GAPS,
    holds_numbers,
    is_gap,
    is_number,
    mark_shown,
    name_key,
    numbers,
    spell,
)
from hamlet_core.data.layout import Layout, find_layout, is_remark, records
from hamlet_core.errors import DataError

_HEAD_CHARACTERS = 200_000
_HEAD_LINES = 200
# Leading zeros and very long runs of digits are a code's, and a float would lose them.
_BARE_NUMBER = {mark: re.compile(rf"[+-]?(?!0\d|\d{{16}})\d*(?:[{mark}]\d*)?(?:[eE][+-]?\d+)?") for mark in ".,"}
_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum):?", re.IGNORECASE)


def read_delimited(path: Path, expected: Collection[str], text: Collection[str]) -> pd.DataFrame:
    """The rows of data. Columns of plain numbers are typed; the others, and those in `text`, are as typed."""
    with _open(path) as file:
        head = file.readlines(_HEAD_CHARACTERS)
        head += islice(file, max(0, _HEAD_LINES - len(head)))
    layout = find_layout(path, head, expected)
    if layout is None:
        raise DataError(f"{path} is empty")
    samples = _samples(layout)
    marks = {mark_shown(cells) for cells in samples if all(map(is_number, cells[:20]))} - {None}
    usual = "." if layout.dialect.separator == "," else None
    mark = marks.pop() if len(marks) == 1 else usual
    kept = set(map(name_key, text))
    typed = [
        at
        for at, (name, cells) in enumerate(zip(layout.header, samples, strict=True))
        if name_key(name) not in kept and all(map(_BARE_NUMBER[mark or "."].fullmatch, cells))
    ]
    frame = _cells(path, layout, typed, mark)
    notes: list[str] = []
    frame = _without_margins(_without_strays(path, layout, frame, notes), notes)
    frame = frame.iloc[:, : len(layout.header)].set_axis(layout.header, axis=1).reset_index(drop=True)
    spelled = {row[at].strip() for row in layout.rows for at in typed if at < len(row)}
    frame.attrs = {"decimal": mark, "notes": notes, "gaps": sorted(spelled & GAPS)}
    return frame


def _open(path: Path) -> TextIO:
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "rt", encoding="utf-8-sig")
    return path.open(encoding="utf-8-sig")


def _samples(layout: Layout) -> list[list[str]]:
    """For each column, the distinct cells in the first rows that are not gaps."""
    width = len(layout.header)
    rows = [row for row in layout.rows if len(row) >= width]
    return [list(dict.fromkeys(cell for row in rows if (cell := row[at].strip()) not in GAPS)) for at in range(width)]


def _cells(path: Path, layout: Layout, typed: list[int], mark: str | None) -> pd.DataFrame:
    """One row for each of the file's, blank or not, and a column more than the header for what overflows."""
    width = max([len(layout.header), *map(len, layout.rows)]) + 1
    as_text = dict.fromkeys(set(range(width - 1)) - set(typed), object)
    frame = _parse(
        path,
        layout,
        width,
        dtype=as_text,
        na_values={**{at: list(GAPS) for at in typed}, width - 1: [""]},
        decimal=mark or ".",
    )
    # A column that began as numbers may hold anything further down. Read it again, as typed.
    mixed = [at for at in typed if frame[at].dtype.kind not in "iuf"]
    if mixed:
        frame = _parse(
            path,
            layout,
            width,
            dtype=as_text | dict.fromkeys(mixed, object),
            na_values={**{at: list(GAPS) for at in typed if at not in mixed}, width - 1: [""]},
            decimal=mark or ".",
        )
    return frame


def _parse(path: Path, layout: Layout, width: int, **options: Any) -> pd.DataFrame:
    with _open(path) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        warnings.simplefilter("error", pd.errors.ParserWarning)
        for _ in range(layout.skip):
            file.readline()
        try:
            frame: pd.DataFrame = pd.read_csv(
                file,
                names=list(range(width)),
                index_col=False,
                keep_default_na=False,
                skip_blank_lines=False,
                **layout.dialect.options(),
                **options,
            )
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            if "EOF inside string" in str(error):
                line = _last_start(path, layout)
                raise DataError(f"{path}, line {line}: a quotation mark is never closed") from error
            _stray_rows(path, layout, [])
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
    """pandas pads a short row silently. Where the columns show a trace of one, count each row's cells."""
    last = len(layout.header) - 1
    overflows = any(not _empty(frame[at]).all() for at in frame.columns[last + 1 :])
    repeats = not holds_numbers(frame[last]) and (frame[last] == layout.header[last]).any()
    if overflows or repeats or _empty(frame[last]).any():
        return frame.drop(index=_stray_rows(path, layout, notes), errors="ignore")
    return frame


def _stray_rows(path: Path, layout: Layout, notes: list[str]) -> list[int]:
    """The rows that hold no data. A row with too few or too many cells is an error."""
    width = len(layout.header)
    named = max(at for at, name in enumerate(layout.header) if name) + 1
    strays: list[int] = []
    footer: list[tuple[int, list[str]]] = []  # lone texts, which are notes if no data follows
    with _open(path) as file:
        for at, (line, row) in enumerate(records(islice(file, layout.skip, None), layout.dialect)):
            line += layout.skip
            if not "".join(row).strip():
                if not (width == 1 and row == [""]):  # `""` is how a lone column's gap is written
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
            elif "".join(row[width:]).strip() or (len(row) < named and layout.dialect.separator != "\t"):
                raise _ragged(path, layout, line, row)
    if footer:
        notes.append(f'Left out the note below the table, from line {footer[0][0]}: "{footer[0][1][0][:60]}".')
    return strays


def _ragged(path: Path, layout: Layout, line: int, row: list[str]) -> DataError:
    width = len(layout.header)
    cause = (
        f'a cell that holds "{layout.dialect.separator}" needs quotation marks'
        if len(row) > width
        else "complete the row or remove it"
    )
    cells = "1 cell" if len(row) == 1 else f"{len(row)} cells"
    return DataError(f"{path}, line {line}: the row has {cells} but the header has {width}; {cause}")


def _without_margins(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Drop a row of units above the data and a row of totals below it."""
    if len(frame) > 3 and _is_units(frame.head(50)):
        notes.append("Left out the row of units below the header.")
        frame = frame.iloc[1:]
    if len(frame) > 3 and _is_totals(frame):
        notes.append("Left out the last row, which holds totals.")
        frame = frame.iloc[:-1]
    return frame


def _is_units(top: pd.DataFrame) -> bool:
    units = others = 0
    for _, column in top.items():
        first, *rest = ("" if pd.isna(cell) else spell(cell) for cell in column)
        if is_number(first):
            return False
        if not is_gap(first):
            above_numbers = any(map(is_number, rest)) and all(is_number(c) or is_gap(c) for c in rest)
            units += above_numbers
            others += first in rest
    return units > others


def _is_totals(frame: pd.DataFrame) -> bool:
    last = {at: spell(cell) for at, cell in frame.iloc[-1].dropna().items() if not is_gap(spell(cell))}
    label = next((at for at, cell in last.items() if _TOTAL.fullmatch(cell)), None)
    if label is None or (frame[label].iloc[:-1] == last[label]).any():
        return False
    del last[label]
    sums = [numbers(frame[at]).values for at, cell in last.items() if is_number(cell)]
    return not last or any(np.isclose(np.nansum(column[:-1]), column[-1], rtol=1e-3) for column in sums)
