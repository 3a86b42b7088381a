"""Where a model goes wrong: a confusion matrix for classes, and residuals for numbers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hamlet_core.report.scales import Scale, dots, spanning

MAX_CLASSES = 16
_MAX_ROWS_DRAWN = 2000
_MIX_UPS = 8


class Confusion(NamedTuple):
    """Rows are true classes and columns predicted ones."""

    labels: list[str]  # of the classes that are shown singly
    others: int  # classes that share one more row and column
    counts: list[list[int]]
    right: list[int]  # for each row; the shared cell also holds mix-ups among the other classes
    mix_ups: list[tuple[str, str, int]]  # the commonest, where the matrix cannot show them all


class Residuals(NamedTuple):
    """True less predicted, against predicted."""

    x: Scale
    y: Scale
    dots: str
    rows: int
    drawn: int
    mean_absolute: float
    root_mean_square: float
    mean: float


def confusion(truth: ArrayLike, predicted: ArrayLike, labels: Sequence[str]) -> Confusion:
    """Both hold indices into the labels. Of many classes, the largest are shown."""
    true, said = np.asarray(truth, dtype=np.int64), np.asarray(predicted, dtype=np.int64)
    sizes = np.bincount(true, minlength=len(labels))
    shown = np.sort(np.argsort(-sizes, kind="stable")[: MAX_CLASSES - (len(labels) > MAX_CLASSES)])
    others = len(labels) - len(shown)
    place = np.full(len(labels), len(shown))
    place[shown] = np.arange(len(shown))
    side = len(shown) + bool(others)
    counts = np.bincount(place[true] * side + place[said], minlength=side * side).reshape(side, side)
    right = np.bincount(place[true[true == said]], minlength=side)
    pairs, times = np.unique((true * len(labels) + said)[true != said], return_counts=True)
    worst = np.argsort(-times, kind="stable")[: _MIX_UPS if others else 0]
    mix_ups = [(labels[pairs[i] // len(labels)], labels[pairs[i] % len(labels)], int(times[i])) for i in worst]
    return Confusion([labels[index] for index in shown], others, counts.tolist(), right.tolist(), mix_ups)


def residuals(truth: ArrayLike, predicted: ArrayLike) -> Residuals:
    """The figures cover every row. Of many rows, evenly spaced ranks of the residual are drawn, the extremes too."""
    said = np.asarray(predicted, dtype=np.float64)
    error = np.asarray(truth, dtype=np.float64) - said
    drawn = np.argsort(error)[np.linspace(0, len(error) - 1, min(len(error), _MAX_ROWS_DRAWN)).round().astype(int)]
    xs, ys = said[drawn].tolist(), error[drawn].tolist()
    x, y = spanning(xs), spanning([0, *ys])
    figures = float(np.abs(error).mean()), float(np.sqrt(np.mean(error**2))), float(error.mean())
    return Residuals(x, y, dots(zip(map(x.at, xs), map(y.at, ys), strict=True)), len(error), len(drawn), *figures)
