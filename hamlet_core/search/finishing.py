"""From the trials to a model: choose its members, estimate its score on new data, and fit it on all rows."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from multiprocessing.pool import ThreadPool
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from hamlet_core.data.dataset import Dataset
from hamlet_core.data.folds import Folds
from hamlet_core.search.baseline import Baseline, baseline
from hamlet_core.search.blending import blend_weights, calibrated
from hamlet_core.search.budget import Budget
from hamlet_core.search.estimate import Bootstrap, Scored, most_rivals
from hamlet_core.search.evaluation import Problem, Split, reason_for, unpack
from hamlet_core.search.floors import shortfall
from hamlet_core.search.formulas import Array
from hamlet_core.search.operators import Fitted
from hamlet_core.search.records import Estimate, Trial
from hamlet_core.search.scoring import Scores, mean_score
from hamlet_core.search.store import Store

_BLEND_CANDIDATES = 4  # of each algorithm
_NEAR = 0.02  # of the error
_LEAST_PATIENCE = 30.0  # seconds for the final fits, after which one is taken to hang,
_PATIENCE = 5  # and this many times what their trials took


class RefitFailed(Exception):
    """A trial that did well on every fold cannot be fitted on all rows."""

    def __init__(self, trial: Trial, reason: str) -> None:
        super().__init__(reason)
        self.trial = trial


class Finish(NamedTuple):
    """A model's parts, and what is known of it."""

    members: list[tuple[Trial, float]]  # with their weights
    fitted: list[Fitted]
    scores: Scores  # in validation
    score: float
    estimate: Estimate
    baseline: Baseline
    truth: Array  # on the rows behind the estimate
    predicted: Array


class _Choice(NamedTuple):
    members: list[tuple[Trial, float]]
    scores: Scores
    outputs: Array  # out of fold
    powers: dict[int, float]  # by trial, where its probabilities are calibrated

    @property
    def score(self) -> float:
        score = mean_score(self.scores.folds)
        return -inf if score is None else score


@dataclass(frozen=True)
class Finisher:
    """The fits are made in this process: the workers have been killed in mid-trial, and new ones are slow to start."""

    dataset: Dataset
    folds: Folds
    problem: Problem
    store: Store
    budget: Budget
    tried: int  # how many trials had a chance to win

    def finish(self, eligible: Sequence[Trial]) -> Finish:
        """`eligible` holds the trials that may win, the best first. Raises RefitFailed."""
        problem, objective, best = self.problem, self.problem.objective, eligible[0]
        choice = _Choice([(best, 1.0)], Scores(best.folds, best.others, best.threshold), self._outputs(best), {})
        # The correction takes time, and a holdout makes it needless.
        corrected = self._corrected(eligible, choice) if self.folds.holdout is None else None
        blend = self._blend(eligible) if self.budget.members > 1 else None
        # The single best owes more of its score to luck, so a blend need only come near its estimate.
        rival = corrected.value if corrected else choice.score
        if blend and blend.score >= rival - _NEAR * abs(objective.perfect - rival):
            gain = max(blend.score - choice.score, min(0.0, blend.score - rival))
            corrected, choice = corrected and _shifted(corrected, gain), blend
        fitted, unseen = self._fit(choice)
        threshold, holdout = choice.scores.threshold, self.folds.holdout
        if holdout is not None and unseen is not None and (estimate := self._held_out(holdout, unseen, threshold)):
            splits, outputs = [(self.folds.development, holdout)], unseen
        else:
            estimate, splits, outputs = corrected or self._corrected(eligible, choice), problem.splits, choice.outputs
        trivial = baseline(objective, problem.y, splits, self.dataset.labels)
        outcomes = problem.y[_tested(splits)], objective.decide(outputs, threshold)
        return Finish(choice.members, fitted, choice.scores, choice.score, estimate, trivial, *outcomes)

    def _corrected(self, eligible: Sequence[Trial], choice: _Choice) -> Estimate:
        rows = _tested(self.problem.splits)
        rivals = eligible[: most_rivals(self.problem.objective, len(rows))]
        scored = [Scored(self._outputs(trial), trial.threshold) for trial in rivals]
        return self._bootstrap(rows).corrected(choice.score, scored, self.tried, crossed=len(self.problem.splits) > 1)

    def _held_out(self, holdout: Array, outputs: Array, threshold: float | None) -> Estimate | None:
        which = "the final period" if self.dataset.times is not None else "a holdout"
        method = f"{which} of {len(holdout):,} rows that the search never saw"
        return self._bootstrap(holdout).on_holdout(Scored(outputs, threshold), method)

    def _outputs(self, trial: Trial) -> Array:
        return unpack(self.store.predictions(trial.id))

    def _bootstrap(self, rows: Array) -> Bootstrap:
        units = self.dataset.copies if self.dataset.groups is None else self.dataset.groups
        groups = None if units is None else units[rows]
        return Bootstrap(self.problem.objective, self.problem.y[rows], groups, self.problem.builder.seed)

    def _blend(self, eligible: Sequence[Trial]) -> _Choice | None:
        budget, objective = self.budget, self.problem.objective
        # On few rows the runners-up were bred on the winner's luck, and a blend of them does worse on new data.
        candidates = _candidates(eligible, budget.members, _BLEND_CANDIDATES if budget.large else 1)
        truth = np.concatenate(self.problem.truths)
        outputs, powers = zip(*(calibrated(objective, truth, self._outputs(t)) for t in candidates), strict=True)
        left = budget.due - time.time()
        seconds = [budget.refit * trial.seconds for trial in candidates]
        seconds[1:] = [each if each <= left else inf for each in seconds[1:]]  # no fit is shared between workers
        weights = blend_weights(objective, truth, outputs, seconds, budget.members, left * budget.lanes)
        if len(weights) == 1:
            return None
        mixed = np.asarray(sum(weight * outputs[at] for at, weight in weights.items()))
        scores = objective.score(self.problem.truths, self.problem.by_fold(mixed))
        members = [(candidates[at], weight) for at, weight in weights.items()]
        choice = _Choice(members, scores, mixed, {candidates[at].id: powers[at] for at in weights})
        return None if shortfall(objective.floors, scores.others) else choice

    def _fit(self, choice: _Choice) -> tuple[list[Fitted], Array | None]:
        """The members fitted on all rows, and the model's outputs on the holdout when fitted without it."""
        X, y, builder, holdout = self.problem.X, self.problem.y, self.problem.builder, self.folds.holdout

        def fit(trial: Trial, weight: float | None) -> Fitted | Array:
            rows = slice(None) if weight is None else self.folds.development
            try:
                fitted = builder.fit(trial.configuration, X[rows], y[rows], power=choice.powers.get(trial.id, 1.0))
                if weight is None:
                    return fitted
                return np.asarray(weight * fitted.outputs(X[holdout], self.problem.objective.classes))
            except Exception as error:
                raise RefitFailed(trial, reason_for(error)) from error

        members = choice.members
        calls = [*((trial, None) for trial, _ in members), *(members if holdout is not None else ())]
        limit = _LEAST_PATIENCE + _PATIENCE * sum(trial.seconds for trial, _ in calls) * max(1, self.budget.refit)
        due, results = time.monotonic() + limit, []
        # Unlike an executor's, these threads can be left behind. OpenMP's limit holds for one thread only.
        with ThreadPool(min(self.budget.workers, len(calls)), threadpool_limits, (1, "openmp")) as threads:
            for trial, pending in [(call[0], threads.apply_async(fit, call)) for call in calls]:
                pending.wait(max(0.0, due - time.monotonic()))
                if not pending.ready():
                    raise RefitFailed(trial, f"it was given up after {limit:.0f} s")
                results.append(pending.get())
        fitted = [result for result in results if isinstance(result, Fitted)]
        parts = [result for result in results if not isinstance(result, Fitted)]
        return fitted, np.sum(parts, axis=0) if parts else None


def _candidates(eligible: Sequence[Trial], members: int, best: int) -> list[Trial]:
    """So many of each algorithm's best trials, and its first ones, which owe nothing to luck. The winner leads."""
    by_algorithm: dict[str, list[Trial]] = {}
    for trial in eligible:
        by_algorithm.setdefault(trial.configuration.pipeline.algorithm, []).append(trial)
    each = max(_BLEND_CANDIDATES, -(-members // len(by_algorithm)))
    groups = ([*own[:best], *sorted(own[best:], key=lambda trial: trial.id)[:each]] for own in by_algorithm.values())
    return [trial for group in groups for trial in group]


def _tested(splits: Sequence[Split]) -> Array:
    return np.concatenate([test for _, test in splits])


def _shifted(estimate: Estimate, gain: float) -> Estimate:
    """The single best's estimate, moved to a blend's. The interval's top stays, as it may be the limit."""
    value = estimate.value + gain
    return Estimate(value, estimate.low + gain, max(value, estimate.high + min(0.0, gain)), estimate.method)
