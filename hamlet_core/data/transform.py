"""Apply an encoding, given as plain data, to a table. Training and prediction both come through here.

Exported scripts embed this module (see `portable`).
"""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hamlet_core.data.cells import (
    Floats,
    Parsed,
    Words,
    decimal_mark,
    loose,
    name_key,
    numbers,
    refuse_doubt,
    spell,
    words,
)
from hamlet_core.data.dates import date_part, dates
from hamlet_core.errors import DataError

LARGEST = 1e38  # scikit-learn's trees work in 32 bits, where anything larger is infinite
_TOKEN = re.compile(r"[\u3040-\u9fff]|[^\W_]{2,30}")  # Chinese and Japanese have no spaces between words

Plan = Mapping[str, Any]  # how one column is encoded; docs/data.md lists the keys
Warn = Callable[[str], object]


def encode(table: Any, encoding: Mapping[str, Any], warn: Warn = lambda _: None) -> Floats:
    """One row of numbers for each row of a data frame, whose columns match by name, or of an array."""
    plans: Sequence[Plan] = encoding["columns"]
    frame = _by_name(table, encoding)
    mark = decimal_mark(frame)
    matrix = np.empty((len(frame), sum(len(plan["features"]) for plan in plans)))
    start = 0
    for plan in plans:
        block = matrix[:, start : start + len(plan["features"])]
        start += len(plan["features"])
        column = frame[plan["name"]]
        if plan["kind"] == "numeric":
            read = numbers(column, mark or plan["style"])
            fill_block(block, plan, _checked(plan, column, read, "a number", warn))
        elif plan["kind"] == "date":
            fill_block(block, plan, _checked(plan, column, dates(column, plan["style"]), "a date", warn))
        else:
            found = words(column)
            fill_block(block, plan, found)
            if plan["kind"] == "categorical" and plan["counts"] is None:
                new = [text for text, level in zip(found.texts, _levels(plan, found), strict=True) if level < 0]
                if new:
                    warn(f'Column "{plan["name"]}" has categories that training did not: {listed(new, 3)}.')
        # A pipeline that met no gap in this column may have no way to take one.
        gaps = np.isnan(block[:, 0])
        if plan["typical"] and gaps.any():
            block[gaps] = plan["typical"]
            warn(
                f'Column "{plan["name"]}" had no gaps in training; its typical value stands in for {gaps.sum():,} here.'
            )
    return matrix


def fill_block(block: Floats, plan: Plan, cells: Any) -> None:
    """Write a column's features. `cells` are its values for numbers and dates, and else its `Words`."""
    if plan["kind"] == "numeric":
        low, high = plan["range"]
        block[:, 0] = np.where(cells > LARGEST, high, np.where(cells < -LARGEST, low, cells))
    elif plan["kind"] == "date":
        for at, part in enumerate(plan["parts"]):
            block[:, at] = date_part(cells, part)
    elif plan["kind"] == "flag":
        block[:, 0] = cells.codes >= 0
    else:
        (_fill_text if plan["kind"] == "text" else _fill_categories)(block, plan, cells)
        block[cells.codes < 0] = np.nan


def tokens(text: str) -> list[str]:
    """The words of a free text."""
    return _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())


def _levels(plan: Plan, cells: Words) -> list[int]:
    """For each text, its place among the known categories, the commonest first, or -1."""
    exact = {level: at for at, level in enumerate(plan["levels"])}
    if all(text in exact for text in cells.texts):
        return [exact[text] for text in cells.texts]
    similar = {loose(level): at for level, at in reversed(exact.items())}
    return [exact[text] if text in exact else similar.get(loose(text), -1) for text in cells.texts]


def _fill_categories(block: Floats, plan: Plan, cells: Words) -> None:
    levels: Sequence[str] = plan["levels"]
    level = np.array([*_levels(plan, cells), -1], dtype=np.intp)[cells.codes]
    if len(plan["features"]) == 1:
        block[:, 0] = level == len(levels) - 1  # of two categories, the rarer
        return
    block[:] = 0
    rows = np.flatnonzero((level >= 0) & (level < plan["indicators"]))
    block[rows, level[rows]] = 1
    if plan["counts"] is not None:
        block[:, -2] = np.log(np.append(plan["counts"], 1))[level]
        block[:, -1] = np.append(plan["places"], -1)[level] / max(1, len(levels))


def _fill_text(block: Floats, plan: Plan, cells: Words) -> None:
    index = {word: at for at, word in enumerate(plan["words"])}
    present = np.zeros((len(cells.texts) + 1, len(index)), dtype=bool)
    lengths = []
    for at, text in enumerate(cells.texts):
        found = tokens(text)
        lengths.append(len(found))
        present[at, [index[word] for word in found if word in index]] = True
    block[:, 0] = np.log1p(cells.spread(lengths))
    block[:, 1:] = present[cells.codes]


def _checked(plan: Plan, column: pd.Series, read: Parsed, wanted: str, warn: Warn) -> Floats:
    name = plan["name"]
    refuse_doubt(name, read.doubt)
    if read.unit and plan["unit"] and read.unit != plan["unit"]:
        raise DataError(f'column "{name}" is in {read.unit} here, but was in {plan["unit"]} in training')
    rows = np.flatnonzero(read.unreadable)
    if len(rows):
        cause = misfit(column.iloc[rows[0]], int(rows[0]), wanted)
        if len(rows) > np.count_nonzero(~np.isnan(read.values)) and not plan["untidy"]:
            raise DataError(f'column "{name}" cannot be read as it was in training: {cause}')
        warn(unreadable_warning(name, cause, len(rows)))
    return read.values


def misfit(cell: object, row: int, wanted: str) -> str:
    """Say which cell could not be read. Rows count from 1, below the header."""
    return f'"{spell(cell)[:60]}" in row {row + 1:,} is not {wanted}'


def unreadable_warning(name: str, cause: str, count: int) -> str:
    """Say that some cells of a column were taken for gaps."""
    more = "it counts as a gap" if count == 1 else f"it and {count - 1:,} more count as gaps"
    return f'In column "{name}", {cause}; {more}.'


def _by_name(table: Any, encoding: Mapping[str, Any]) -> pd.DataFrame:
    """The columns that the encoding needs, under the names that they had in training."""
    known: Sequence[str] = encoding["table"]
    if not isinstance(table, pd.DataFrame):
        table = as_frame(table)
        if table.shape[1] != len(known):
            raise DataError(f"the array has {table.shape[1]} columns, but training had {len(known)}")
        table = table.set_axis(list(known), axis=1)
    given = [spell(name) for name in table.columns]
    exact = {name: at for at, name in reversed(list(enumerate(given)))}
    similar: dict[str, list[int]] = {}
    for name in exact.keys() - set(known):
        similar.setdefault(name_key(name), []).append(exact[name])
    places, missing = {}, []
    for name in (plan["name"] for plan in encoding["columns"]):
        found = [exact[name]] if name in exact else similar.pop(name_key(name), [])
        if len(found) == 1:
            places[name] = found[0]
        else:
            missing.append(name)
    if missing:
        what = "column" if len(missing) == 1 else "columns"
        raise DataError(f"the table lacks the {what} {listed(missing)}, which the model needs; it has {listed(given)}")
    frame: pd.DataFrame = table.iloc[:, list(places.values())].set_axis(list(places), axis=1)
    return frame


def as_frame(array: Any) -> pd.DataFrame:
    """A two-dimensional array, or a list of rows, as a data frame with the columns `x0`, `x1` and so on."""
    rows = np.asarray(array, dtype=None if hasattr(array, "__array__") else object)
    if rows.ndim != 2:
        raise DataError(f"a table has two dimensions, but this array has {rows.ndim}")
    return pd.DataFrame(rows, columns=[f"x{at}" for at in range(rows.shape[1])], copy=False).infer_objects()


def listed(names: Sequence[str], most: int = 10) -> str:
    """Names in quotation marks, for a message."""
    shown = ", ".join(f'"{name[:60]}"' for name in names[:most]) or "none"
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown
