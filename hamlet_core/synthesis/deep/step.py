"""The first step of every pipeline on a table that has deep features. It gives the pipeline its share of them.

Exported scripts embed this module, so it imports nothing of ours.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin


class LeadingColumns(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Keeps the table's `own` columns and, with their gaps filled, the deep `features` that follow them.

    A customer with no orders has no mean order. That is not a gap in the table, which a rule could foresee, so the
    median of the training rows stands in.
    """

    def __init__(self, own: int, features: Sequence[str] = ()) -> None:
        self.own = own
        self.features = features

    def fit(self, X: Any, y: Any = None) -> Self:
        columns = (column[~np.isnan(column)] for column in X[:, self.own : self.own + len(self.features)].T)
        self.medians_ = np.array([np.median(known) if len(known) else 0.0 for known in columns])
        return self

    def transform(self, X: Any) -> Any:
        kept = np.array(X[:, : self.own + len(self.features)], order="C")
        np.copyto(kept[:, self.own :], self.medians_, where=np.isnan(kept[:, self.own :]))
        return kept

    def get_feature_names_out(self, input_features: Sequence[str]) -> Any:
        return np.array([*input_features[: self.own], *self.features], dtype=object)
