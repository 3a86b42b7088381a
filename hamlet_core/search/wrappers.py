"""Classifiers that add one ability to another.

Exported scripts embed those that they use, so this module imports nothing of ours.
"""

from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.class_weight import compute_sample_weight


class Wrapper(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Fits a copy of a classifier, and predicts the likeliest class."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any, **options: Any) -> Self:
        self.classes_, codes, self.counts_ = np.unique(y, return_inverse=True, return_counts=True)
        self.estimator_ = clone(self.estimator).fit(X, codes, **options)
        return self

    def predict_proba(self, X: Any) -> Any:
        return self.estimator_.predict_proba(X)

    def predict(self, X: Any) -> Any:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


class Weighted(Wrapper):
    """Gives each class the same total weight, for a classifier that has no `class_weight`."""

    def fit(self, X: Any, y: Any, **options: Any) -> Self:
        return super().fit(X, y, sample_weight=compute_sample_weight("balanced", y), **options)


class PriorCorrected(Wrapper):
    """At strength 1, gives the probabilities that would hold if all classes were equally common."""

    def __init__(self, estimator: Any, strength: float = 1.0) -> None:
        self.estimator = estimator
        self.strength = strength

    def predict_proba(self, X: Any) -> Any:
        odds = self.estimator_.predict_proba(X) * (self.counts_.min() / self.counts_) ** self.strength
        return odds / odds.sum(axis=1, keepdims=True)


class Sharpened(Wrapper):
    """Raises the probabilities to a power: bolder above 1, more cautious below. The likeliest class stays so."""

    def __init__(self, estimator: Any, power: float = 1.0) -> None:
        self.estimator = estimator
        self.power = power

    def predict_proba(self, X: Any) -> Any:
        return self.apply(self.estimator_.predict_proba(X), self.power)

    @staticmethod
    def apply(probabilities: Any, power: float) -> Any:
        odds = probabilities**power
        return odds / odds.sum(axis=1, keepdims=True)


class Margins(Wrapper):
    """Turns margins into probabilities by a fixed logistic curve. They rank rows, but are not calibrated."""

    def predict_proba(self, X: Any) -> Any:
        count = len(self.classes_)
        if not hasattr(self.estimator_, "decision_function"):
            return np.eye(count)[self.estimator_.predict(X)]
        log_odds = 2 * self.estimator_.decision_function(X)  # a row on the margin gets 0.88
        if count == 2:
            return softmax(np.column_stack([np.zeros_like(log_odds), log_odds]), axis=1)
        if getattr(self.estimator_, "decision_function_shape", None) != "ovo":
            return softmax(log_odds, axis=1)
        # One margin for each pair of classes. A class's probability is 1 / (1 + the sum of the odds against it).
        against = np.ones((len(log_odds), count))
        for margin, first, second in zip(log_odds.clip(-50, 50).T, *np.triu_indices(count, 1), strict=True):
            against[:, first] += np.exp(-margin)
            against[:, second] += np.exp(margin)
        return softmax(-np.log(against), axis=1)
