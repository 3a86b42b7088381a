"""Find the columns that give the target away."""

import numpy as np

from hamlet_core.data.cells import Floats, Indices, Words
from hamlet_core.data.columns import Column
from hamlet_core.data.target import Target
from hamlet_core.data.transform import LARGEST

_FEWEST_ROWS = 20
_MOST_ROWS = 10_000
_NEAR_PERFECT = 0.98


def giveaways(columns: list[Column], target: Target) -> list[str]:
    """The columns from which, alone, half of the rows predict the other half almost perfectly."""
    if len(target.y) < _FEWEST_ROWS:
        return []
    rows = np.random.default_rng(0).permutation(len(target.y))[:_MOST_ROWS]
    y = target.y[rows].astype(np.float64)
    return [
        column.profile.name
        for column in columns
        if _skill(_values(column, rows), y, target.task == "classification") >= _NEAR_PERFECT
    ]


def _values(column: Column, rows: Indices) -> Floats:
    if isinstance(column.cells, Words):
        # Codes follow the order of the rows, which says a lot about the target in a table sorted by it.
        return np.random.default_rng(0).random(len(column.cells.texts) + 1)[column.cells.codes[rows]]
    # A gap is a value here: a cancellation date that only those who left have gives them away.
    return np.nan_to_num(np.clip(column.cells.values[rows], -LARGEST, LARGEST), nan=-4 * LARGEST)


def _skill(x: Floats, y: Floats, classes: bool) -> float:
    """How well the nearest value among the even rows predicts the odd ones: balanced accuracy, or R²."""
    known, first = np.unique(x[::2], return_index=True)
    guess, truth = y[::2][first][np.searchsorted((known[1:] + known[:-1]) / 2, x[1::2])], y[1::2]
    if not np.ptp(truth):
        return 0.0
    if not classes:
        return float(1 - np.mean((guess - truth) ** 2) / truth.var())
    counts = np.bincount(truth.astype(np.intp))
    hits = np.bincount(truth.astype(np.intp), weights=guess == truth)
    common = counts >= 3
    return float(np.mean(hits[common] / counts[common])) if common.sum() > 1 else 0.0
