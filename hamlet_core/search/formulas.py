"""The common metrics, for many weightings of the rows at once.

A bootstrap needs tens of thousands of scores, and scikit-learn takes a millisecond to check its arguments for each.
A test holds these to its scorers. NaN stands for a score that is undefined, as recall is with no positive row.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Tally(NamedTuple):
    """Weights of rows, with a row for each weighting and a column for each class. The positive class is column 1."""

    hit: Array  # of the class, and called so
    actual: Array
    called: Array


def _share(part: Array, whole: Array) -> Array:
    return np.where(whole > 0, part / whole, 0.0)


_PER_CLASS: dict[str, Callable[[Tally], Array]] = {
    "precision": lambda t: _share(t.hit, t.called),
    "recall": lambda t: _share(t.hit, t.actual),
    "f1": lambda t: _share(2 * t.hit, t.actual + t.called),
    "jaccard": lambda t: _share(t.hit, t.actual + t.called - t.hit),
}


def _averaged(name: str, how: str, t: Tally) -> Array:
    if how == "_micro":
        return _PER_CLASS[name](Tally._make(counts.sum(axis=1) for counts in t))
    scores = _PER_CLASS[name](t)
    if not how:
        return np.where(t.actual[:, 1] > 0, scores[:, 1], np.nan)
    weights = {"_macro": t.actual + t.called > 0, "_weighted": t.actual, "_present": t.actual > 0}[how]
    return np.asarray((scores * weights).sum(axis=1) / weights.sum(axis=1))


def _matthews(t: Tally) -> Array:
    rows = t.actual.sum(axis=1)
    covariance = t.hit.sum(axis=1) * rows - (t.actual * t.called).sum(axis=1)
    return _share(covariance, np.sqrt((rows**2 - (t.actual**2).sum(axis=1)) * (rows**2 - (t.called**2).sum(axis=1))))


OF_TALLY: dict[str, Callable[[Tally], Array]] = {
    "accuracy": partial(_averaged, "recall", "_micro"),
    "balanced_accuracy": partial(_averaged, "recall", "_present"),
    "matthews_corrcoef": _matthews,
    **{
        name + how: partial(_averaged, name, how)
        for name in _PER_CLASS
        for how in ("", "_macro", "_micro", "_weighted")
    },
}


def _mean(weights: Array, values: Array) -> Array:
    return np.asarray(weights @ values / weights.sum(axis=1))


def _r2(y: Array, outputs: Array, weights: Array) -> Array:
    centred = y - y.mean()
    variance = _mean(weights, centred**2) - _mean(weights, centred) ** 2
    return np.where(variance > 1e-12 * centred.var(), 1 - _mean(weights, (y - outputs) ** 2) / variance, np.nan)


def _log_loss(y: Array, outputs: Array, weights: Array) -> Array:
    return _mean(weights, np.log(outputs[np.arange(len(y)), y].clip(np.finfo(np.float64).eps)))


def _brier(y: Array, outputs: Array, weights: Array) -> Array:
    errors = ((outputs - np.eye(outputs.shape[1])[y]) ** 2).sum(axis=1)
    return -_mean(weights, errors / 2 if outputs.shape[1] == 2 else errors)


def _ranked(y: Array, outputs: Array, weights: Array) -> tuple[Array, Array]:
    """The weight of the positive and of the negative rows at or above each probability, from the highest down."""
    order = np.argsort(-outputs[:, 1], kind="stable")
    ends = np.append(np.flatnonzero(np.diff(outputs[order, 1])), len(y) - 1)
    weights = weights[:, order]
    positive = np.cumsum(weights * y[order], axis=1)[:, ends]
    return positive, np.cumsum(weights, axis=1)[:, ends] - positive


def _roc_auc(y: Array, outputs: Array, weights: Array) -> Array:
    positive, negative = _ranked(y, outputs, weights)
    heights = positive - np.diff(positive, prepend=0) / 2
    return np.asarray((np.diff(negative, prepend=0) * heights).sum(axis=1) / (positive[:, -1] * negative[:, -1]))


def _average_precision(y: Array, outputs: Array, weights: Array) -> Array:
    positive, negative = _ranked(y, outputs, weights)
    precision = _share(positive, positive + negative)
    return np.asarray((np.diff(positive, prepend=0) * precision).sum(axis=1) / positive[:, -1])


OF_OUTPUTS: dict[str, Callable[[Array, Array, Array], Array]] = {
    "roc_auc": _roc_auc,
    "average_precision": _average_precision,
    "neg_log_loss": _log_loss,
    "neg_brier_score": _brier,
    "r2": _r2,
    "neg_mean_absolute_error": lambda y, outputs, weights: -_mean(weights, np.abs(y - outputs)),
    "neg_mean_squared_error": lambda y, outputs, weights: -_mean(weights, (y - outputs) ** 2),
    "neg_root_mean_squared_error": lambda y, outputs, weights: -np.sqrt(_mean(weights, (y - outputs) ** 2)),
}
