"""Apply an encoding, given as plain data, to a table. Training and prediction both come through here.

Exported scripts embed this module (see `portable`).
"""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hamlet_core.data.cells import (
    Floats,
    Indices,
    Parsed,
    Words,
    decimal_mark,
    loose,
    numbers,
    one_line,
    refuse_doubt,
    spell,
    words,
)
from hamlet_core.data.dates import date_part, dates
from hamlet_core.data.names import as_frame, listed, places_of
from hamlet_core.errors import DataError

LARGEST = 1e38  # scikit-learn's trees work in 32 bits, where anything larger is infinite
_TOKEN = re.compile(r"[\u3040-\u9fff]|[^\W_]{2,30}")  # Chinese and Japanese have no spaces between words
_ROWS_AT_ONCE = 2048  # so that the part of the matrix being written stays in the processor's cache

Plan = Mapping[str, Any]  # how one column is encoded; `encoding.py` makes them
Warn = Callable[[str], object]


class Block(NamedTuple):
    """One column's features: a row of `table` for each of the column's, or for each of `codes`."""

    table: NDArray[np.floating[Any]]
    codes: Indices | None = None  # -1, the last row, for a gap


def encode(table: Any, encoding: Mapping[str, Any], warn: Warn = lambda _: None) -> Floats:
    """One row of numbers for each row of a data frame, whose columns match by name, or of an array."""
    blocks, rows = encode_columns(table, encoding, warn)
    return assemble(blocks, 0, rows, encoding.get("single", False))


def with_headers(table: Any, known: Sequence[str]) -> pd.DataFrame:
    """The table as a data frame. An array's columns are those of training, in their order."""
    frame = as_frame(table)
    if not hasattr(table, "columns") or (isinstance(frame.columns, pd.RangeIndex) and "0" not in known):
        if frame.shape[1] != len(known):
            raise DataError(f"the array has {frame.shape[1]} columns, but training had {len(known)}")
        frame = frame.set_axis(list(known), axis=1)
    return frame


def encode_columns(table: Any, encoding: Mapping[str, Any], warn: Warn) -> tuple[list[Block], int]:
    """The features of each column, and the number of rows."""
    plans: Sequence[Plan] = encoding["columns"]
    known: Sequence[str] = encoding["table"]
    frame = with_headers(table, known)
    places = places_of([plan["name"] for plan in plans], known, frame)
    for note in frame.attrs.get("notes", ()):
        warn(note)
    mark = decimal_mark(frame)
    blocks = []
    for plan, at in zip(plans, places, strict=True):
        block = features(plan, cells_for(plan, frame.iloc[:, at], mark, warn))
        blocks.append(_without_new_gaps(plan, block, warn))
    return blocks, len(frame)


def features(plan: Plan, cells: Parsed | Words) -> Block:
    """A column's features, with NaN in its gaps."""
    if isinstance(cells, Words):
        return (_text_features if plan["kind"] == "text" else _category_features)(plan, cells)
    values = cells.values
    if plan["kind"] == "date":
        codes, seconds = pd.factorize(values)
        return Block(np.column_stack([date_part(np.append(seconds, np.nan), part) for part in plan["parts"]]), codes)
    if (np.abs(values) > LARGEST).any():
        low, high = plan["range"]
        values = np.where(values > LARGEST, high, np.where(values < -LARGEST, low, values))
    return Block(values[:, None])


def assemble(blocks: Sequence[Block], first: int, end: int, single: bool) -> Floats:
    """The blocks side by side, for the rows from `first` up to `end`, in single precision or in double."""
    width = sum(block.table.shape[1] for block in blocks)
    matrix: Floats = np.empty((end - first, width), dtype="float32" if single else "float64")
    for start in range(first, end, _ROWS_AT_ONCE) if blocks else ():
        some = slice(start, min(end, start + _ROWS_AT_ONCE))
        parts = [table[some] if codes is None else table.take(codes[some], axis=0) for table, codes in blocks]
        np.concatenate(parts, axis=1, out=matrix[start - first : some.stop - first])
    return matrix


def tokens(text: str) -> list[str]:
    """The words of a free text."""
    return _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())


def cells_for(plan: Plan, column: pd.Series, mark: str | None, warn: Warn) -> Parsed | Words:
    """A column of a new table, read as its plan says."""
    if plan["kind"] == "numeric":
        return _checked(plan, column, numbers(column, mark or plan["style"]), "a number", warn)
    if plan["kind"] == "date":
        return _checked(plan, column, dates(column, plan["style"]), "a date", warn)
    found = words(column)
    if plan["kind"] != "text" and "places" not in plan:  # among very many categories, new ones are no news
        new = [text for text, level in zip(found.texts, _levels(plan, found), strict=True) if level < 0]
        if new:
            warn(f'Column "{plan["name"]}" has categories that training did not: {listed(new, 3)}.')
    return found


def _without_new_gaps(plan: Plan, block: Block, warn: Warn) -> Block:
    """A pipeline that met no gap in a column may have no way to take one."""
    gaps = np.isnan(block.table[:, 0])
    count = np.count_nonzero(gaps if block.codes is None else gaps[block.codes])
    if not plan["typical"] or not count:
        return block
    warn(f'Column "{plan["name"]}" had no gaps in training; its typical value stands in for {count:,} here.')
    return block._replace(table=np.where(gaps[:, None], plan["typical"], block.table))


def _levels(plan: Plan, cells: Words) -> list[int]:
    """For each text, its place among the known categories, the commonest first, or -1."""
    exact = {level: at for at, level in enumerate(plan["levels"])}
    if all(text in exact for text in cells.texts):
        return [exact[text] for text in cells.texts]
    similar = {loose(level): at for level, at in reversed(exact.items())}
    return [exact[text] if text in exact else similar.get(loose(text), -1) for text in cells.texts]


def _category_features(plan: Plan, cells: Words) -> Block:
    """The table has a row for each known category, one for all others, and one for gaps."""
    known = len(plan["levels"])
    level = np.array(_levels(plan, cells), dtype=np.intp)
    codes = np.append(np.where(level < 0, known, level), -1)[cells.codes]
    table = np.eye(known + 2, plan["indicators"])[:, -len(plan["features"]) :].copy()  # of two, only the rarer
    if "counts" in plan:
        table = np.column_stack([table, np.log([*plan["counts"], 1, 1])])
    if "places" in plan:
        table = np.column_stack([table, np.array([*plan["places"], -1, -1]) / max(1, known)])
    table[-1] = 0 if plan["kind"] == "flag" else np.nan
    return Block(table, codes)


def _text_features(plan: Plan, cells: Words) -> Block:
    index = {word: at for at, word in enumerate(plan["words"], 1)}
    width = len(index) + 1
    table = np.zeros((len(cells.texts) + 1, width), dtype=np.float32)
    for start in range(0, len(cells.texts), _ROWS_AT_ONCE):
        found = list(map(tokens, cells.texts[start : start + _ROWS_AT_ONCE]))
        table.put([row * width + index.get(word, 0) for row, text in enumerate(found, start) for word in text], 1)
        table[start : start + len(found), 0] = np.log1p(list(map(len, found)))
    table[-1] = np.nan
    return Block(table, cells.codes)


def _checked(plan: Plan, column: pd.Series, read: Parsed, wanted: str, warn: Warn) -> Parsed:
    name = plan["name"]
    refuse_doubt(name, read.doubt)
    if read.unit and plan["unit"] and read.unit != plan["unit"]:
        raise DataError(f'column "{name}" is in {read.unit} here, but was in {plan["unit"]} in training')
    if {read.unit, plan["unit"]} == {"%", ""} and _hundredfold(plan, read):
        here, then = ("percentages", "plain numbers") if read.unit else ("plain numbers", "percentages")
        raise DataError(f'column "{name}" holds {here} here, but held {then} in training; 12% is read as 0.12')
    rows = np.flatnonzero(read.unreadable)
    if len(rows):
        cause = misfit(column.iloc[rows[0]], int(rows[0]), wanted)
        if len(rows) > np.count_nonzero(~np.isnan(read.values)) and not plan["untidy"]:
            raise DataError(f'column "{name}" cannot be read as it was in training: {cause}')
        warn(unreadable_warning(name, cause, len(rows)))
    return read


def _hundredfold(plan: Plan, read: Parsed) -> bool:
    """Whether a percent sign was added or dropped, where the numbers should have been divided by 100."""
    sizes, then = np.abs(read.values[np.isfinite(read.values)]), max(map(abs, plan["range"]))
    if not sizes.any():
        return False
    return bool(sizes.max() < then / 50 and then > 2 if read.unit else np.median(sizes[sizes > 0]) > max(1, 2 * then))


def misfit(cell: object, row: int, wanted: str) -> str:
    """Say which cell could not be read. Rows count from 1, below the header."""
    return f'"{one_line(spell(cell))}" in row {row + 1:,} is not {wanted}'


def unreadable_warning(name: str, cause: str, count: int) -> str:
    """Say that some cells of a column were taken for gaps."""
    more = "it counts as a gap" if count == 1 else f"it and {count - 1:,} more count as gaps"
    return f'In column "{name}", {cause}; {more}.'
