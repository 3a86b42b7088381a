"""Look at a whole table: its target, and what each other column is."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hamlet_core.data.cells import decimal_mark, is_number, spell
from hamlet_core.data.columns import Column, read_column
from hamlet_core.data.reading import read_table, with_names
from hamlet_core.data.target import Target, did_you_mean, read_target
from hamlet_core.data.transform import as_frame
from hamlet_core.errors import DataError
from hamlet_core.knowledge.profile import ColumnKind, DataRequest, TableProfile, Task


class Survey(NamedTuple):
    """The rows of a table that have a target."""

    profile: TableProfile
    target: Target
    columns: tuple[Column, ...]
    frame: pd.DataFrame  # without the target


def survey_file(request: DataRequest) -> Survey:
    """Read the table that a rule file names."""
    path, name = request.path, spell(request.target)
    frame = read_table(path, expected=[name], text={name, *request.categorical})
    names = list(frame.columns)
    if name not in names:
        headless = 2 * sum(map(is_number, names)) > len(names)
        hint = "its first row must name the columns" if headless else did_you_mean(name, names, "columns")
        raise DataError(f'{path} has no column "{name}"; {hint}')
    if name in frame.attrs.get("repeated", ()):
        raise DataError(f'{path} has two different columns called "{name}"; rename the one that is no target')
    if frame.empty:
        raise DataError(f"{path} has a header but no rows")
    task = request.task
    if task is None and name in request.categorical | request.numeric:
        task = "classification" if name in request.categorical else "regression"
    mark = decimal_mark(frame)
    target = read_target(name, frame[name], task, mark, frame.attrs.get("gaps", ()))
    return _survey(frame.drop(columns=name), name, target, mark, request.categorical, request.numeric)


def survey_frame(
    table: Any, y: Any, task: Task | None, categorical: Collection[str], numeric: Collection[str]
) -> Survey:
    """Look at a data frame or an array, and a target with one value for each of its rows."""
    frame = with_names(table) if isinstance(table, pd.DataFrame) else as_frame(table)
    column = target_column(y)
    if len(column) != len(frame):
        raise DataError(f"the table has {len(frame):,} rows, but the target has {len(column):,}")
    name = "y" if column.name is None else spell(column.name)
    mark = decimal_mark(frame)
    return _survey(frame, name, read_target(name, column, task, mark, None), mark, categorical, numeric)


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


def _survey(
    frame: pd.DataFrame,
    name: str,
    target: Target,
    mark: str | None,
    categorical: Collection[str],
    numeric: Collection[str],
) -> Survey:
    if len(target.rows) < len(frame):
        frame = frame.iloc[target.rows]
    forced: dict[str, ColumnKind] = {spell(column): "numeric" for column in numeric}
    forced.update({spell(column): "categorical" for column in categorical})
    columns = tuple(read_column(str(n), cells, mark, forced.get(str(n))) for n, cells in frame.items())
    counts = np.bincount(target.y.astype(np.intp)).tolist() if target.labels else []
    profile = TableProfile(
        len(frame),
        tuple(column.profile for column in columns),
        name,
        target.task,
        tuple(zip(target.labels, counts, strict=True)),
    )
    return Survey(profile, target, columns, frame)
