"""Look at a whole table: its target, and what each other column is."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hamlet_core.data.cells import decimal_mark, is_number, spell, words
from hamlet_core.data.columns import Column, read_column
from hamlet_core.data.names import as_frame, distinct_names
from hamlet_core.data.reading import read_table
from hamlet_core.data.target import Target, nearest, read_target
from hamlet_core.errors import DataError, UnknownTarget
from hamlet_core.knowledge.headers import matching
from hamlet_core.knowledge.profile import ColumnKind, DataRequest, TableProfile, Task

_NO_HEADER = "its first row must name the columns"


class Survey(NamedTuple):
    """The rows of a table that have a target."""

    profile: TableProfile
    target: Target
    columns: tuple[Column, ...]
    frame: pd.DataFrame  # without the target
    headers: dict[str, str]  # for each column, what the header called it; two may share that


def survey_file(request: DataRequest) -> Survey:
    """Read the table that a rule file names."""
    path = request.path
    frame = read_table(path, expected=[spell(request.target)], text={request.target, *request.categorical})
    frame, headers = _named(frame)
    found = matching(request.target, headers)
    if len(found) != 1:
        names = list(headers)
        headless = 2 * sum(map(is_number, names)) > len(names)
        meant, hint = (None, _NO_HEADER) if headless else nearest(request.target, names, "columns")
        raise UnknownTarget(f'{path} has no column "{request.target}"; {hint}', meant)
    name = found[0]
    if list(headers.values()).count(name) > 1:
        raise DataError(f'{path} has two different columns called "{name}"; rename the one that is no target')
    if frame.empty:
        raise DataError(f"{path} has a header but no rows")
    task = request.task
    forced = _forced(headers, request.categorical, request.numeric)
    if task is None and name in forced:
        task = "classification" if forced[name] == "categorical" else "regression"
    mark = decimal_mark(frame)
    target = read_target(name, frame[name], task, mark, frame.attrs.get("gaps", ()))
    return _survey(frame.drop(columns=name), headers, name, target, mark, forced)


def survey_frame(
    table: Any, y: Any, task: Task | None, categorical: Collection[str], numeric: Collection[str]
) -> Survey:
    """Look at a data frame or an array, and a target with one value for each of its rows."""
    frame, headers = _named(as_frame(table))
    column = target_column(y)
    if len(column) != len(frame):
        raise DataError(f"the table has {len(frame):,} rows, but the target has {len(column):,}")
    name = "y" if column.name is None else spell(column.name)
    mark = decimal_mark(frame)
    target = read_target(name, column, task, mark, None)
    return _survey(frame, headers, name, target, mark, _forced(headers, categorical, numeric))


def target_column(y: Any) -> pd.Series:
    """A target given as a list, an array or a one-column frame."""
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        return y.iloc[:, 0]
    if isinstance(y, pd.Series):
        return y
    values = np.asarray(y, dtype=None if hasattr(y, "__array__") else object)
    if values.ndim == 0 or values.size != len(values):
        raise DataError(f"the target must have one value for each row, but its shape is {values.shape}")
    return pd.Series(values.ravel()).infer_objects()


def _named(frame: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    """Give each column a name of its own. Drop copies, and what a separator at the end of each row leaves."""
    given, names = [spell(name) for name in frame.columns], distinct_names(frame.columns)
    first = {name: at for at, name in reversed(list(enumerate(given)))}

    def is_spare(at: int) -> bool:
        if not given[at]:
            return not words(frame.iloc[:, at]).texts
        return first[given[at]] < at and frame.iloc[:, at].equals(frame.iloc[:, first[given[at]]])

    headers = {name: given[at] for at, name in enumerate(names) if not is_spare(at)}
    return frame.set_axis(names, axis=1).drop(columns=list(set(names) - headers.keys())), headers


def _forced(names: Collection[str], categorical: Collection[str], numeric: Collection[str]) -> dict[str, ColumnKind]:
    stated: dict[ColumnKind, Collection[str]] = {"numeric": numeric, "categorical": categorical}
    return {name: kind for kind, columns in stated.items() for column in columns for name in matching(column, names)}


def _survey(
    frame: pd.DataFrame,
    headers: dict[str, str],
    name: str,
    target: Target,
    mark: str | None,
    forced: dict[str, ColumnKind],
) -> Survey:
    if len(target.rows) < len(frame):
        frame = frame.iloc[target.rows]
    frame.attrs["decimal"] = mark
    columns = tuple(read_column(str(n), cells, mark, forced.get(str(n))) for n, cells in frame.items())
    counts = np.bincount(target.y.astype(np.intp)).tolist() if target.labels else []
    profile = TableProfile(
        len(frame),
        tuple(column.profile for column in columns),
        name,
        target.task,
        tuple(zip(target.labels, counts, strict=True)),
    )
    return Survey(profile, target, columns, frame, {column: headers[column] for column in frame.columns})
