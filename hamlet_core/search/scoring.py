"""Scores from a model's outputs: a probability for each class, or a value, for each row."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer

from hamlet_core.knowledge.metrics import METRICS, ceiling
from hamlet_core.search.floors import Floor
from hamlet_core.search.formulas import OF_OUTPUTS, OF_TALLY, Array, Tally
from hamlet_core.search.outputs import decide

_THRESHOLDS = 256


class Scores(NamedTuple):
    """What a model's outputs on some folds come to."""

    folds: tuple[float | None, ...]
    others: dict[str, float | None]  # the mean of each metric that has a floor
    threshold: float | None


def mean_score(scores: Iterable[float | None]) -> float | None:
    """The mean of those that are defined."""
    defined = [score for score in scores if score is not None]
    return fmean(defined) if defined else None


@dataclass(frozen=True)
class Objective:
    """What a search is after. `classes` is 0 for regression."""

    metric: str
    floors: tuple[Floor, ...] = ()
    classes: int = 0
    positive: int | None = None

    @property
    def perfect(self) -> float:
        """The score from which errors are measured."""
        return min(1.0, ceiling(self.metric))

    @property
    def tunes_threshold(self) -> bool:
        """A stated floor asks for a trade between two kinds of error, and the threshold is what makes that trade."""
        stated = any(floor.stated and floor.metric in OF_TALLY for floor in self.floors)
        return stated and self.classes == 2 and self.metric in OF_TALLY

    def score(self, truths: Sequence[Array], outputs: Sequence[Array]) -> Scores:
        """Score each fold, after choosing one threshold for them all where that is called for."""
        threshold = self._threshold(truths, outputs) if self.tunes_threshold else None

        def by_fold(metric: str) -> tuple[float | None, ...]:
            return tuple(self.once(metric, *fold, threshold) for fold in zip(truths, outputs, strict=True))

        others = {floor.metric: mean_score(by_fold(floor.metric)) for floor in self.floors}
        return Scores(by_fold(self.metric), others, threshold)

    def once(self, metric: str, y: Array, outputs: Array, threshold: float | None = None) -> float | None:
        """One score, or None where the metric is undefined on these rows."""
        score = float(self.weighted(metric, y, outputs, np.ones((1, len(y))), threshold)[0])
        return score if np.isfinite(score) else None

    def weighted(self, metric: str, y: Array, outputs: Array, weights: Array, threshold: float | None = None) -> Array:
        """A score for each row of `weights`, which says how many times each row of the data counts."""
        predicted = self.decide(outputs, threshold)
        if METRICS[metric].binary:  # the positive class against the rest
            chance = outputs[:, self.positive]
            y, predicted = (y == self.positive).astype(np.intp), (predicted == self.positive).astype(np.intp)
            outputs = np.column_stack([1 - chance, chance])
        with np.errstate(all="ignore"):
            if metric in OF_TALLY:
                actual, called = (labels[:, None] == np.arange(outputs.shape[1]) for labels in (y, predicted))
                return OF_TALLY[metric](Tally(weights @ (actual & called), weights @ actual, weights @ called))
            if metric in OF_OUTPUTS:
                return OF_OUTPUTS[metric](y, outputs, weights)
        return np.array([_by_scorer(metric, y, outputs, predicted, counts) for counts in weights])

    def decide(self, outputs: Array, threshold: float | None = None) -> Array:
        """The predicted values, or class indices."""
        return np.asarray(decide(outputs, self.positive, threshold)) if self.classes else outputs

    def _threshold(self, truths: Sequence[Array], outputs: Sequence[Array]) -> float:
        """The best one that meets the floors, or else the nearest miss. Among equals, the one with the most room."""
        chances = [fold[:, self.positive] for fold in outputs]
        levels = np.unique(np.concatenate([[0.0, 1.0], *chances]).round(6))
        cuts = (levels[:-1] + levels[1:]) / 2
        # Denser towards the top, where a rare positive class is decided.
        cuts = cuts[np.unique((np.sqrt(np.linspace(0, 1, _THRESHOLDS)) * (len(cuts) - 1)).astype(np.intp))]
        tallies = [_tally_at(cuts, y == self.positive, chance) for y, chance in zip(truths, chances, strict=True)]

        def curve(metric: str) -> Array:
            with np.errstate(all="ignore"):
                by_fold = np.array([OF_TALLY[metric](tally) for tally in tallies])
            return np.asarray(np.nansum(by_fold, axis=0) / np.isfinite(by_fold).sum(axis=0).clip(1))

        room = np.array([curve(floor.metric) - floor.value for floor in self.floors if floor.metric in OF_TALLY])
        return float(cuts[np.lexsort([room.min(axis=0), curve(self.metric), room.clip(max=0).sum(axis=0)])[-1]])


def _tally_at(cuts: Array, positive: Array, chance: Array) -> Tally:
    passed, missed = (np.searchsorted(np.sort(chance[rows]), cuts) for rows in (~positive, positive))
    actual = np.tile([(~positive).sum(), positive.sum()], (len(cuts), 1))
    hit = np.column_stack([passed, positive.sum() - missed])
    return Tally(hit, actual, np.column_stack([passed + missed, len(chance) - passed - missed]))


class _Replay(BaseEstimator):  # type: ignore[misc]
    """Gives a scorer the outputs that are already known. Its X is a list of row numbers."""

    def __init__(self, outputs: Array, predicted: Array) -> None:
        self.outputs, self.predicted = outputs, predicted

    def predict(self, rows: Array) -> Array:
        return np.asarray(self.predicted[rows])


class _RegressorReplay(RegressorMixin, _Replay):  # type: ignore[misc]
    pass


class _ClassifierReplay(ClassifierMixin, _Replay):  # type: ignore[misc]
    @property
    def classes_(self) -> Array:
        return np.arange(self.outputs.shape[1])

    def predict_proba(self, rows: Array) -> Array:
        return np.asarray(self.outputs[rows])


def _by_scorer(metric: str, y: Array, outputs: Array, predicted: Array, counts: Array) -> float:
    """Rows are repeated, as some scorers take no weights."""
    rows = np.repeat(np.arange(len(y)), counts.astype(np.intp))
    if outputs.ndim == 2 and METRICS[metric].needs == "probabilities" and len(np.unique(y[rows])) < outputs.shape[1]:
        return np.nan
    replay = (_ClassifierReplay if outputs.ndim == 2 else _RegressorReplay)(outputs, predicted)
    with warnings.catch_warnings(action="ignore"):
        return float(get_scorer(metric)(replay, rows, y[rows]))
