"""Aggregating runs of consecutive rows, all at once.

A parent's children lie together in the order of time, so those before a cutoff are the start of its run. One
parent at many cutoffs gives groups that begin together and end apart. Each is then its forerunner and a piece more,
and running totals over the pieces give them all in time linear in the rows.
"""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from hamlet_core.data.cells import Floats, Indices

_RUNNING: dict[np.ufunc, str] = {np.add: "cumsum", np.maximum: "cummax", np.minimum: "cummin"}
ROWS_AT_ONCE = 2**21


def ranges(starts: Indices, lengths: Indices) -> Indices:
    """The ranges, one after another."""
    shifts: Indices = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    shifts += np.arange(len(shifts))
    return shifts


def portions(sizes: Indices) -> Iterator[slice]:
    """Cut groups into runs of them that fit in memory."""
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // ROWS_AT_ONCE)) + 1
    return (slice(*pair) for pair in pairwise([0, *cuts.tolist(), len(sizes)]))


class Groups:
    """Each group is `sizes` rows that end with its own piece of `pieces` rows. None is empty."""

    def __init__(self, pieces: Indices, sizes: Indices) -> None:
        self.pieces, self.sizes = pieces, sizes
        self.ends = np.cumsum(pieces)
        self._cuts = self.ends - pieces
        self.starts = self.ends - sizes
        self.nested = bool((pieces != sizes).any())

    def fold(self, operation: np.ufunc, values: Any) -> Any:
        """Each group's sum, maximum or minimum."""
        folded = operation.reduceat(values, self._cuts)
        if not self.nested:
            return folded
        return getattr(pd.Series(folded).groupby(self.starts, sort=False), _RUNNING[operation])().to_numpy()


class Summary:
    """The aggregations of one column over the groups, which share their sums. Gaps are skipped."""

    def __init__(self, groups: Groups, values: Floats) -> None:
        self._groups, self._values = groups, values
        self._gaps = np.isnan(values)
        self._whole = not self._gaps.any()

    @cached_property
    def sum(self) -> Any:
        return self._groups.fold(np.add, self._filled(self._values, 0))

    @property
    def mean(self) -> Any:
        return self.sum / self._present

    share = mean

    @property
    def max(self) -> Any:
        return self._groups.fold(np.maximum, self._filled(self._values, -np.inf))

    @property
    def min(self) -> Any:
        return self._groups.fold(np.minimum, self._filled(self._values, np.inf))

    @property
    def last(self) -> Any:
        return self._values[self._groups.ends - 1]

    @property
    def std(self) -> Any:
        # Squares of values such as 1e9 + 1 would drown their spread, so each run's first value is taken off.
        groups, rows = self._groups, len(self._values)
        first = groups.starts
        if self._gaps[first].any():
            known = np.append(np.flatnonzero(~self._gaps), rows - 1)
            first = known[np.searchsorted(known, first)]
        shifted = np.repeat(self._values[first], groups.pieces)
        shifted -= self._values
        shifted[self._gaps] = 0
        total = groups.fold(np.add, shifted)
        spread = groups.fold(np.add, np.square(shifted, out=shifted)) - total**2 / self._present
        return np.sqrt(np.maximum(spread, 0) / (self._present - 1))

    @property
    def distinct(self) -> Any:
        codes, values = pd.factorize(self._values)
        pairs = np.repeat(self._groups.starts, self._groups.pieces) * (len(values) + 1) + codes
        return self._groups.fold(np.add, ~(pd.Index(pairs).duplicated() | self._gaps))

    def apply(self, function: Callable[[Any], Any]) -> Any:
        """What a function makes of a pandas `SeriesGroupBy`. Unlike the others, it meets each group's rows anew."""
        groups = self._groups
        result = np.empty(len(groups.sizes))
        for some in portions(groups.sizes):
            sizes = groups.sizes[some]
            values = pd.Series(self._values[ranges(groups.starts[some], sizes)])
            result[some] = function(values.groupby(np.repeat(np.arange(len(sizes)), sizes))).reindex(range(len(sizes)))
        return result

    @cached_property
    def _present(self) -> Any:
        return self._groups.sizes if self._whole else self._groups.sizes - self._groups.fold(np.add, self._gaps)

    def _filled(self, values: Any, filler: float) -> Any:
        return values if self._whole else np.where(self._gaps, filler, values)
