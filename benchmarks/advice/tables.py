"""Generated tables, each with one known truth about pre-processing."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator

from hamlet_core.search.formulas import Array
from hamlet_core.space.constraints import Constraint

# Small enough to try every configuration on fresh data. It has no constraint, so every rule is news. It has no
# quantile bins, which would stand in for scaling and so make two of the planted truths untrue.
SPACE = """
step(normalization). operator(normalization, standard). operator(normalization, minmax).
step(discretization). operator(discretization, binarizer).
hyperparameter(binarizer, threshold, choice). domain(binarizer, threshold, [0.5]).
step(features). operator(features, pca).
hyperparameter(pca, n_components, choice). domain(pca, n_components, [2]).
step(TASK). operator(TASK, knn). operator(TASK, lr). operator(TASK, dt).
hyperparameter(knn, n_neighbors, choice). domain(knn, n_neighbors, [1, 5, 15, 45]).
hyperparameter(lr, "C", choice). domain(lr, "C", [0.01, 1.0, 100.0]).
hyperparameter(dt, max_depth, randint). domain(dt, max_depth, [1, 6]).
dataset("table.csv", "y").
"""

_OFFSET = 5  # nor can a threshold stand in for scaling, where the columns are not centred

Draw = Callable[[Generator, int], tuple[Array, Array]]  # so many rows, and the signal in each


class Planted(NamedTuple):
    """A source of rows."""

    kind: str
    truth: Constraint
    task: str
    rows: int
    draw: Draw
    noise: float

    def sample(self, rng: Generator, rows: int) -> tuple[Array, Array]:
        """Columns and target."""
        X, signal = self.draw(rng, rows)
        y = signal + self.noise * rng.normal(size=rows)
        return X, y if self.task == "regression" else (y > 0).astype(np.intp)

    def table(self, rng: Generator, *, shuffled: bool) -> pd.DataFrame:
        """What a run is given."""
        X, y = self.sample(rng, self.rows)
        y = rng.permutation(y) if shuffled else y
        return pd.DataFrame(X).add_prefix("x").assign(y=y if self.task == "regression" else np.where(y, "yes", "no"))


def planted(seed: int) -> Planted:
    """The three kinds take turns. One table in four is a regression."""
    rng = np.random.default_rng([seed, 0])
    kind, make = list(_KINDS.items())[seed % 3]
    truth, draw = make(rng)
    task = "regression" if seed % 4 == 3 else "classification"
    return Planted(kind, truth, task, int(rng.integers(400, 900)), draw, rng.uniform(0.1, 0.3))


def _curved(rng: Generator) -> Callable[[Array], Array]:
    """A signal in two columns that no line separates: a saddle or a bowl."""
    if rng.random() < 0.5:
        return lambda z: np.tanh(2 * z[:, 0] * z[:, 1])
    return lambda z: np.tanh(z[:, 0] ** 2 + z[:, 1] ** 2 - 1.4)


def _matters(rng: Generator) -> tuple[Constraint, Draw]:
    """Columns of noise in far larger units drown the distances."""
    scales, signal = np.append([1, 1], 10 ** rng.uniform(1, 3, size=rng.integers(1, 3))), _curved(rng)

    def draw(rng: Generator, rows: int) -> tuple[Array, Array]:
        z = rng.normal(size=(rows, len(scales)))
        return (z + _OFFSET) * scales, signal(z)

    return Constraint("mandatory", ("normalization",), "knn"), draw


def _harms(rng: Generator) -> tuple[Constraint, Draw]:
    """The signal is a small difference between two columns, which two principal components leave out."""
    columns, gap = rng.integers(4, 9), rng.uniform(0.2, 0.5)

    def draw(rng: Generator, rows: int) -> tuple[Array, Array]:
        z = rng.normal(size=(rows, columns))
        return np.column_stack([z[:, 1] + gap * z[:, 0], z[:, 1:]]), z[:, 0]

    return Constraint("forbidden", ("features",), "lr"), draw


def _order(rng: Generator) -> tuple[Constraint, Draw]:
    """Two factors hide among many columns. PCA finds them after scaling, and before it only the largest noise."""
    copies, others, signal = rng.integers(3, 6), rng.integers(15, 30), _curved(rng)
    scales = np.append(np.ones(2 * copies), 10 ** rng.uniform(0, 2, size=others))

    def draw(rng: Generator, rows: int) -> tuple[Array, Array]:
        z = rng.normal(size=(rows, 2))
        seen = np.repeat(z, copies, axis=1) + 0.3 * rng.normal(size=(rows, 2 * copies))
        return (np.column_stack([seen, rng.normal(size=(rows, others))]) + _OFFSET) * scales, signal(z)

    return Constraint("mandatory_order", ("normalization", "features"), "knn"), draw


_KINDS = {"a step that matters": _matters, "a step that harms": _harms, "an order that matters": _order}
