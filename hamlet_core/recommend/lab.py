"""Scoring given configurations on a run's folds, and comparing them row by row."""

from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future, wait
from functools import cached_property, partial
from math import inf, sqrt
from statistics import NormalDist, fmean, stdev
from typing import NamedTuple

import numpy as np

from hamlet_core.search.baseline import baseline
from hamlet_core.search.bench import Bench
from hamlet_core.search.estimate import Bootstrap, Scored
from hamlet_core.search.evaluation import Job, Outcome, evaluate, pack, unpack
from hamlet_core.search.floors import shortfall
from hamlet_core.search.formulas import Array
from hamlet_core.search.leaderboard import rank
from hamlet_core.search.loop import trial_of
from hamlet_core.search.pool import WorkerLost
from hamlet_core.search.preconditions import needs_of
from hamlet_core.search.records import Trial
from hamlet_core.search.traits import canonical, cost, obstacle, shape_of
from hamlet_core.space.configuration import Configuration

LEVEL = 0.05

_LEAST_GAIN = 0.02  # of the lead over a constant answer; less is not worth a rule, however sure
_TICK = 0.05  # seconds between looks at the clock


class Difference(NamedTuple):
    """How much better one side scores than the other, and the standard error of that."""

    gain: float
    error: float

    def interval(self, looks: float = 1) -> tuple[float, float]:
        """95% limits that hold although this is the most striking of so many comparisons (Bonferroni)."""
        margin = NormalDist().inv_cdf(1 - LEVEL / 2 / looks) * self.error
        return self.gain - margin, self.gain + margin


class Lab:
    """Every score that is known on one run's folds, and the means to get more."""

    def __init__(self, bench: Bench, permits: Callable[[Configuration], bool], *, keep: bool) -> None:
        """Nothing is trained unless `permits` says so. With `keep`, what is trained is stored for the next time."""
        self.bench, self.permits, self._keep = bench, permits, keep
        analysis, problem, store, run = bench.analysis, bench.problem, bench.store, bench.run
        self.space, self.shape, self.metric = analysis.space, shape_of(bench.dataset), run.metric
        self.baseline = baseline(problem.objective, problem.y, problem.splits, run.labels).score or 0.0
        self.entries = rank(analysis, store.trials(run.fingerprint), run.metric)
        self.trained = 0
        self._scored: dict[str, Trial] = {}
        self._known: dict[Hashable, Trial] = {}
        self._outputs: dict[Hashable, Callable[[], bytes]] = {}
        self._draws: dict[Hashable, Array] = {}
        probes = rank(analysis, store.probes(run.fingerprint), run.metric)
        for entries, read in (self.entries, store.predictions), (probes, store.probe_predictions):
            for trial in (entry.trial for entry in entries if entry.state == "ok"):
                self._note(trial, partial(read, trial.id))

    def key(self, configuration: Configuration) -> Hashable:
        """Equal for configurations that give the same model."""
        return canonical(configuration, self.shape)

    def result(self, configuration: Configuration) -> Trial | None:
        """How it did, or one that gives the same model. None if it has yet to be trained."""
        known = self._known.get(self.key(configuration))
        if known and known.state == "ok":  # an equivalent may lie on another side of a rule
            return self._scored.setdefault(repr(configuration), known._replace(configuration=configuration))
        return known

    def can_run(self, configuration: Configuration) -> bool:
        """Whether it may be trained, and is not sure to fail."""
        return self.permits(configuration) and not obstacle(configuration, self.shape)

    def best(self, holds: Callable[[Configuration], bool]) -> Trial | None:
        """The best of those that could win. Among equals it is the shorter pipeline, as in a run."""
        ranked = sorted(self._scored.values(), key=lambda t: (-round(score_of(t), 12), len(t.configuration.stages)))
        return next((trial for trial in ranked if self.is_fit(trial) and holds(trial.configuration)), None)

    def is_fit(self, trial: Trial) -> bool:
        """Whether it has a score on every fold, and meets the floors."""
        return trial.state == "ok" and not shortfall(self.bench.problem.objective.floors, trial.others)

    def seconds(self, configuration: Configuration) -> float:
        """How long it should take, going by its algorithm's best trial."""
        modelled, name = cost(configuration, self.shape), configuration.pipeline.algorithm
        like = next((t for t in self._scored.values() if t.configuration.pipeline.algorithm == name), None)
        if like is None:
            return modelled * len(self.bench.problem.splits)
        return like.seconds * modelled / cost(like.configuration, self.shape)

    def submit(self, configuration: Configuration, due: float = inf, bars: tuple[float, ...] = ()) -> Future[Outcome]:
        """Have it trained. It gives up on seeing that it cannot end by `due`, in seconds since 1970."""
        assert self.permits(configuration), configuration
        self.trained += 1
        job = Job(configuration, bars, due=due, needs=needs_of(self.space, configuration))
        return self.bench.pool.submit(evaluate, job, self.bench.budget.limit(has_winner=True))

    def record(self, configuration: Configuration, future: Future[Outcome]) -> Trial:
        """Take in the outcome of a task that has ended."""
        try:
            outcome = future.result()
        except (TimeoutError, WorkerLost) as error:
            limit, is_lost = self.bench.budget.limit(has_winner=True), isinstance(error, WorkerLost)
            # Neither says anything about the pipeline's worth, so neither may count as its defeat.
            outcome = Outcome("timeout", limit, str(error) if is_lost else f"it was stopped after {limit:.3g} s")
        trial = trial_of(outcome, configuration, self.space, self.bench.run, self.trained)
        packed = b"" if outcome.outputs is None else pack(outcome.outputs)
        if packed and self._keep:
            self.bench.store.add_probe(self.bench.run.fingerprint, trial, packed)
        self._note(trial, lambda: packed)
        return trial

    def measure(self, configurations: Sequence[Configuration], due: float, is_over: Callable[[], bool]) -> bool:
        """Train these side by side. False if time ran out first."""
        futures = [self.submit(configuration, due) for configuration in configurations]
        while wait(futures, _TICK).not_done and not is_over():
            pass
        done = [pair for pair in zip(configurations, futures, strict=True) if pair[1].done()]
        for configuration, future in done:
            self.record(configuration, future)
        return len(done) == len(futures)

    def difference(self, pairs: Sequence[tuple[Trial, Trial | None]]) -> Difference:
        """The mean lead of each pair's first over its second. None stands for a constant answer."""
        gain = fmean(score_of(one) - (score_of(other) if other else self.baseline) for one, other in pairs)
        drawn = np.mean([self._drawn(one) - (self._drawn(other) if other else 0) for one, other in pairs], axis=0)
        drawn = drawn[np.isfinite(drawn)]
        # Resampling the scored rows misses that they were also learned from, which can double the variance.
        crossed = sqrt(2) if len(self.bench.problem.splits) > 1 else 1
        by_rows = crossed * float(drawn.std()) if len(drawn) > 1 else inf
        gaps = np.mean([_folds(one) - (_folds(other) if other else 0) for one, other in pairs], axis=0)
        gaps = gaps[np.isfinite(gaps)].tolist()
        by_folds = stdev(gaps) / sqrt(len(gaps)) if len(gaps) > 1 else 0.0
        return Difference(gain, max(by_rows, by_folds))

    def lead(self, trial: Trial) -> float:
        """Over a constant answer. Gains are measured against this, whatever the metric's scale."""
        return score_of(trial) - self.baseline

    def is_clear(self, pairs: Sequence[tuple[Trial, Trial | None]], looks: float) -> bool:
        """Whether the first of each pair is surely better than a constant, and better than the second by enough."""
        best, difference = pairs[0][0], self.difference(pairs)
        return (
            difference.gain >= _LEAST_GAIN * self.lead(best)
            and difference.interval(looks)[0] > 0
            and self.difference([(best, None)]).interval(looks)[0] > 0
        )

    def _note(self, trial: Trial, outputs: Callable[[], bytes]) -> None:
        key = self.key(trial.configuration)
        if trial.state == "ok":
            self._scored.setdefault(repr(trial.configuration), trial)
        if key not in self._outputs:
            self._known[key] = trial
            if trial.state == "ok":
                self._outputs[key] = outputs

    def _drawn(self, trial: Trial) -> Array:
        key = self.key(trial.configuration)
        if key not in self._draws:
            self._draws[key] = self._bootstrap.draws(Scored(unpack(self._outputs[key]()), trial.threshold))
        return self._draws[key]

    @cached_property
    def _bootstrap(self) -> Bootstrap:
        problem, groups = self.bench.problem, self.bench.dataset.groups
        rows = np.concatenate([test for _, test in problem.splits])
        return Bootstrap(problem.objective, problem.y[rows], None if groups is None else groups[rows], 0)


def score_of(trial: Trial) -> float:
    """Its score; one without comes last."""
    return -inf if trial.score is None else trial.score


def _folds(trial: Trial) -> Array:
    return np.array(trial.folds, dtype=float)
