"""Find rows that were entered more than once. A model that has learned one copy is no test of itself on another."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hamlet_core.data.cells import Floats, Indices, Words
from hamlet_core.data.columns import Column

_FEWEST_RECORDS = 30
_LEAST_SHARE = 0.01  # of the rows; fewer copies move no score
_MOST_DISPUTED = 0.05  # of the repeated records


def find_copies(columns: Sequence[Column], y: Floats | Indices) -> Indices | None:
    """For each row, the number of the record that it repeats, in order of first appearance. None if there are few.

    Equal rows may also be different cases, which new data will bring again. Then their targets often differ, or as
    many rows are equal in all but one column.
    """
    if len(columns) < 2:
        return None
    widest, *others = sorted(columns, key=lambda column: -column.profile.distinct)
    most = (1 - _LEAST_SHARE) * len(y)
    if widest.profile.distinct > most:
        return None
    rough = _keys(np.zeros(len(y), dtype=np.uint64), [_values(column) for column in others])
    records = pd.factorize(_keys(rough, [_values(widest)]))[0]
    firsts = np.unique(records, return_index=True)[1]
    if not _FEWEST_RECORDS <= len(firsts) <= most:
        return None
    repeated = np.count_nonzero(np.bincount(records) > 1)
    disputed = len(np.unique(records[y != y[firsts][records]]))
    crowded = np.count_nonzero(pd.Series(rough[firsts]).duplicated(keep=False))
    return records if disputed <= _MOST_DISPUTED * repeated and 2 * crowded < repeated else None


def _values(column: Column) -> Floats | Indices:
    return column.cells.codes if isinstance(column.cells, Words) else column.cells.values


def _keys(keys: NDArray[np.uint64], columns: Sequence[Floats | Indices]) -> NDArray[np.uint64]:
    for values in columns:
        keys = pd.util.hash_array(keys * np.uint64(3) + pd.util.hash_array(values))
    return keys
