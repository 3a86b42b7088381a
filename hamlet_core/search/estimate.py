"""What to expect on new data. The best of many validation scores owes part of its lead to luck."""

from collections.abc import Sequence
from math import log1p, sqrt
from typing import NamedTuple

import numpy as np

from hamlet_core.knowledge.metrics import METRICS, ceiling
from hamlet_core.search.formulas import OF_OUTPUTS, OF_TALLY, Array
from hamlet_core.search.records import Estimate
from hamlet_core.search.scoring import Objective

_MOST_DRAWS, _FEWEST_DRAWS = 400, 100
_MOST_WEIGHTS = 4_000_000  # draws times rows
_SLOW_RIVALS = 6  # for a metric that scikit-learn computes, one draw at a time
_MOST_RIVALS = 100
_MOST_CELLS = 2_000_000  # of the rivals' outputs


class Scored(NamedTuple):
    """A model's outputs on rows that it has not learned from."""

    outputs: Array
    threshold: float | None = None


def most_rivals(objective: Objective, rows: int) -> int:
    """How many trials the bootstrap has time for."""
    if objective.metric not in OF_TALLY | OF_OUTPUTS:
        return _SLOW_RIVALS
    return max(_SLOW_RIVALS, min(_MOST_RIVALS, _MOST_CELLS // (rows * max(1, objective.classes))))


class Bootstrap:
    """Resamplings of the scored rows, or of their groups."""

    def __init__(self, objective: Objective, y: Array, groups: Array | None, seed: int) -> None:
        self._objective, self._y = objective, y
        quick = objective.metric in OF_TALLY | OF_OUTPUTS
        draws = max(_FEWEST_DRAWS, min(_MOST_DRAWS, _MOST_WEIGHTS // len(y))) if quick else _FEWEST_DRAWS
        units = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
        count = self._units = int(units.max()) + 1
        rng = np.random.default_rng(seed % 2**64)
        self._weights = np.empty((draws, len(y)))
        for weights in self._weights:
            weights[:] = np.bincount(rng.integers(count, size=count), minlength=count)[units]

    def on_holdout(self, model: Scored, method: str) -> Estimate | None:
        """Rows that the search never saw need no correction. None if the metric is undefined on them."""
        score = self._objective.once(self._objective.metric, self._y, *model)
        return None if score is None else self._around(score, self._scores(model, self._weights), method)

    def corrected(self, score: float, rivals: Sequence[Scored], tried: int, *, crossed: bool) -> Estimate:
        """The winner's score less its luck.

        `rivals` are the best of the `tried` trials that could have won, the winner first. `crossed` says that the
        scored rows were also learned from, in other folds.
        """
        whole = np.array([self._scores(rival, np.ones((1, len(self._y))))[0] for rival in rivals])
        drawn = np.array([self._scores(rival, self._weights) for rival in rivals])
        sound = np.isfinite(drawn).all(axis=0)
        drawn, weights = drawn[:, sound], self._weights[sound]
        chosen, left_out = drawn.argmax(axis=0), np.full(len(weights), np.nan)
        for rival in np.unique(chosen):
            left_out[chosen == rival] = self._scores(rivals[rival], (weights[chosen == rival] == 0).astype(float))
        # Two like rows with one label each vouch for the other in cross-validation. Resampling takes that for two
        # strokes of luck, where it is one of twice the size, and so finds half the variance that luck really has.
        among_equals = _luck_among_equals(whole, drawn, tried) * (sqrt(2) if crossed else 1)
        luck = max(0.0, _selection_bias(whole, left_out), among_equals)
        return self._around(score - luck, left_out, "bootstrap bias correction of the validation score")

    def draws(self, model: Scored) -> Array:
        """The model's score on each resampling. They are the same for every model, so differences are paired."""
        return self._scores(model, self._weights)

    def _scores(self, model: Scored, weights: Array) -> Array:
        return self._objective.weighted(self._objective.metric, self._y, model.outputs, weights, model.threshold)

    def _around(self, value: float, draws: Array, method: str) -> Estimate:
        draws = draws[np.isfinite(draws)]
        low, high = value + np.quantile(draws - draws.mean(), [0.025, 0.975]) if len(draws) else (value, value)
        metric = self._objective.metric
        if ceiling(metric) == 0:
            high = min(high, 0.0)
        elif ceiling(metric) == 1:
            least = self._least_doubt()
            low, high = min(low, value - least), min(1.0, max(high, value + least))
            value = min(value, 1 - least / 3)  # of the three mistakes that may yet come, expect one
            if metric in OF_TALLY and metric != "matthews_corrcoef":
                low = max(low, 0.0)
        return Estimate(value, float(min(low, value)), float(max(high, value)), method)

    def _least_doubt(self) -> float:
        """Resampling cannot show a mistake that was never made. The rule of three says how many may yet come."""
        metric = METRICS[self._objective.metric]
        if metric.task == "regression":
            return 0.0
        counts = np.bincount(self._y, minlength=self._objective.classes)
        rows = counts[self._objective.positive] if metric.binary else len(self._y)
        if self._objective.metric == "balanced_accuracy":
            rows = counts[counts > 0].min() * np.count_nonzero(counts)
        return 3 / max(3, min(self._units, int(rows)))


def _selection_bias(whole: Array, left_out: Array) -> float:
    """Choose a winner on the rows that a draw holds, and score it on the others (BBC-CV)."""
    left_out = left_out[np.isfinite(left_out)]
    return float(whole[0] - left_out.mean()) if len(left_out) else 0.0


def _luck_among_equals(whole: Array, drawn: Array, tried: int) -> float:
    """How far the luckiest of the trials that cannot be told from the winner would lead if they were all equal.

    BBC-CV assumes that the rivals were chosen blind. Ours were bred and raced on these very rows, so all of them
    have had luck, and it is the same luck on the rows that a draw leaves out.
    """
    if not drawn.size:
        return 0.0
    equal = whole[0] - whole <= 2 * (drawn - drawn[0]).std(axis=1)
    noise = drawn[equal] - drawn[equal].mean(axis=1, keepdims=True)
    # The pruned trials had their chance as well, and the largest of n draws grows as the root of log n.
    seen, all_told = len(noise), len(noise) * tried / len(whole)
    return float(noise.max(axis=0).mean()) * sqrt(log1p(all_told) / log1p(seen))
