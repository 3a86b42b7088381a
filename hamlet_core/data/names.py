"""The names of a table's columns, and finding a column by a name that was typed or saved a little otherwise.

Exported scripts embed this module (see `portable`).
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hamlet_core.data.cells import one_line, spell
from hamlet_core.errors import DataError
from hamlet_core.knowledge.headers import name_key


def distinct_names(header: Iterable[object]) -> list[str]:
    """A name of its own for each column, without padding, as pandas names them: `Unnamed: 0`, `age.1`."""
    given = [spell(name) for name in header]
    taken = set(given)
    seen: Counter[str] = Counter()
    names = []
    for at, name in enumerate(given):
        stem = fresh = name or f"Unnamed: {at}"
        while (seen[stem] or not name) and fresh in taken:
            fresh = f"{stem}.{max(1, seen[stem])}"
            seen[stem] += 1
        seen[stem] = max(1, seen[stem])
        taken.add(fresh)
        names.append(fresh)
    return names


def as_frame(table: Any) -> pd.DataFrame:
    """A data frame as it is, and an array or a list of rows as one with the columns `x0`, `x1` and so on."""
    if isinstance(table, pd.DataFrame):
        return table
    if hasattr(table, "columns"):  # Polars or Arrow, whose columns must match by name too
        return pd.DataFrame({name: np.asarray(table[name]) for name in getattr(table, "column_names", table.columns)})
    rows = np.asarray(table, dtype=None if hasattr(table, "__array__") else object)
    if rows.ndim != 2:
        raise DataError(f"a table has two dimensions, but this array has {rows.ndim}")
    return pd.DataFrame(rows, columns=[f"x{at}" for at in range(rows.shape[1])], copy=False).infer_objects()


def places_of(needed: Sequence[str], known: Sequence[str], frame: pd.DataFrame) -> list[int]:
    """Where each needed column is. `known` are all the columns of training, none of which may stand for another."""
    names = distinct_names(frame.columns)
    exact = {name: at for at, name in enumerate(names)}
    new = exact.keys() - set(known)
    similar: dict[str, list[int]] = {}
    for name in new:
        similar.setdefault(name_key(name), []).append(exact[name])
        twin = spell(frame.columns[exact[name]])
        if twin in needed and not frame.iloc[:, exact[name]].equals(frame.iloc[:, exact[twin]]):
            raise DataError(f'the table has two different columns called "{twin}"; remove or rename one')
    found = {name: [exact[name]] if name in exact else similar.pop(name_key(name), []) for name in needed}
    missing = [name for name in needed if len(found[name]) != 1]
    if missing:
        what = "column" if len(missing) == 1 else "columns"
        raise DataError(f"the table lacks the {what} {listed(missing)}, which the model needs; it has {listed(names)}")
    return [found[name][0] for name in needed]


def listed(names: Sequence[str], most: int = 10) -> str:
    """Names in quotation marks, for a message."""
    shown = ", ".join(f'"{one_line(name)}"' for name in names[:most]) or "none"
    return f"{shown} and {len(names) - most:,} more" if len(names) > most else shown
