"""The catalog's steps that scikit-learn has no class for.

Exported scripts embed those that they use, so this module imports nothing of ours.
"""

from math import comb
from random import Random
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import validate_data


class GramMatrix(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Each row's dot product with every training row."""

    MOST_ROWS = 10_000  # the result takes their square

    def fit(self, X: Any, y: Any = None) -> Self:
        self.rows_ = validate_data(self, X)
        if len(self.rows_) > self.MOST_ROWS:
            raise ValueError(f"a Gram matrix takes at most {self.MOST_ROWS:,} training rows, not {len(self.rows_):,}")
        return self

    def transform(self, X: Any) -> Any:
        return validate_data(self, X, reset=False) @ self.rows_.T

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        return np.array([f"gram{row}" for row in range(len(self.rows_))], dtype=object)


class RandomSubset(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keeps `k` columns, or else half. Under one seed, draws 1, 2, … differ until every subset has been drawn."""

    def __init__(self, k: int | None = None, draw: int = 1, random_state: int = 0) -> None:
        self.k = k
        self.draw = draw
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        columns = validate_data(self, X, ensure_all_finite="allow-nan").shape[1]
        size = min(self.k or (columns + 1) // 2, columns)
        rng, drawn = Random(self.random_state), dict[frozenset[int], None]()
        while len(drawn) <= (self.draw - 1) % comb(columns, size):
            drawn[frozenset(rng.sample(range(columns), size))] = None
        self.support_ = np.isin(np.arange(columns), list(drawn.popitem()[0]))
        return self

    def _get_support_mask(self) -> Any:
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
