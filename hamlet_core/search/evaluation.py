"""Scoring one configuration on the folds. This is what a worker does."""

import io
import time
from collections.abc import Iterator, MutableMapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

import numpy as np

from hamlet_core.search.formulas import Array
from hamlet_core.search.operators import Builder, Fitted, Prefix
from hamlet_core.search.preconditions import Need, Verdict, first_unmet
from hamlet_core.search.records import State
from hamlet_core.search.scoring import Objective, mean_score
from hamlet_core.space.configuration import Configuration, Stage

Split = tuple[Array, Array]  # training rows and test rows

_SMALLEST_SAMPLE = 10_000  # rows; on fewer, boosting is hardly quicker than on four times as many
_SAMPLE_GROWTH = 4
_MOST_SAMPLE_TESTS = 20_000
_CACHE_BYTES = 128 * 2**20
_MOST_PREFIXES = 24


@dataclass(frozen=True, eq=False)
class Problem:
    """All that a worker needs. It is sent to each worker once."""

    X: Array
    y: Array
    splits: list[Split]
    objective: Objective
    builder: Builder
    estimators: tuple[type, ...] = ()  # a worker imports these on receiving them, and so not on a trial's time
    # Growing parts of the first fold, on which a hopeless trial is found out cheaply. A small table has none.
    samples: list[Split] = field(init=False, default_factory=list)
    truths: list[Array] = field(init=False, default_factory=list)  # the target of each fold's test rows
    categories: tuple[bool, ...] = ()  # for each column, whether it stands for a category or a word
    verdicts: dict[object, Verdict] = field(default_factory=dict, repr=False)  # of conditions on data
    _prefixes: dict[int, dict[str, Prefix]] = field(init=False, default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        # Nothing is left for later, as other threads pickle this while the search reads it.
        train, test = self.splits[0]
        for power in range(8, 0, -1):
            if (size := len(train) // _SAMPLE_GROWTH**power) >= _SMALLEST_SAMPLE:
                self.samples.append((self._thinned(train, size), self._thinned(test, _MOST_SAMPLE_TESTS)))
        self.truths.extend(self.y[test] for _, test in self.splits)

    def by_fold(self, outputs: Array) -> list[Array]:
        """Cut out-of-fold outputs, which follow the folds' test rows in turn, back into folds."""
        return np.split(outputs, np.cumsum([len(truth) for truth in self.truths])[:-1])

    def outputs(self, configuration: Configuration, rung: int) -> Array:
        """Fit on one sample or fold, and predict its test rows."""
        train, _ = [*self.samples, *self.splits][rung]
        with self.prefixes(rung) as prefixes:
            fitted = self.builder.fit(configuration, self.X[train], self.y[train], prefixes)
        outputs = self.predict(fitted, rung)
        if not np.isfinite(outputs).all():
            raise ValueError("some predictions are not finite numbers")
        return outputs

    def predict(self, fitted: Fitted, rung: int) -> Array:
        """The outputs on the test rows of one sample or fold."""
        _, test = [*self.samples, *self.splits][rung]
        return np.asarray(fitted.outputs(self.X[test], self.objective.classes))

    def training(self, stages: Sequence[Stage], fold: int) -> Prefix:
        """A fold's training rows, as they leave these pre-processing stages."""
        train = self.splits[fold][0]
        with self.prefixes(len(self.samples) + fold) as prefixes:
            return self.builder.prefix(stages, self.X[train], self.y[train], prefixes)

    @contextmanager
    def prefixes(self, rung: int) -> Iterator[MutableMapping[str, Prefix] | None]:
        """The pre-processing that was lately fitted on one sample or fold."""
        room = _CACHE_BYTES // len(self.splits)
        prefixes = self._prefixes.setdefault(rung, {})
        try:
            yield prefixes if self.X.nbytes <= room else None
        finally:
            for place, (key, prefix) in enumerate(list(reversed(prefixes.items()))):
                room -= self.X.itemsize * prefix.X.size  # a step may widen the table many times over
                if room < 0 or place >= _MOST_PREFIXES:
                    del prefixes[key]

    def _thinned(self, rows: Array, size: int) -> Array:
        """About so many of the rows, with some of each class."""
        rng = np.random.default_rng(size)
        chance = np.full(len(rows), size / len(rows))
        if self.objective.classes:
            chance = np.maximum(chance, 20 / np.bincount(self.y[rows])[self.y[rows]])
        return np.asarray(rows[rng.random(len(rows)) < chance])


class Job(NamedTuple):
    """A configuration to score. With nothing else given it is scored on every fold, whatever that takes."""

    configuration: Configuration
    bars: tuple[float, ...] = ()  # the score to reach on each sample, then the mean to reach after each fold
    limit: float = inf  # it gives up on seeing that it would take more seconds than this,
    due: float = inf  # or that it could not be finished and fitted again by this time, in seconds since 1970
    refit: float = 0.0  # how long fitting again takes, as a share of the trial
    needs: tuple[Need, ...] = ()  # unless the data meets these, no model is fitted


class Outcome(NamedTuple):
    """The fields of a Trial that a worker can know, and the out-of-fold outputs of one that is `ok`."""

    state: State
    seconds: float
    reason: str = ""
    samples: tuple[float | None, ...] = ()
    folds: tuple[float | None, ...] = ()
    others: dict[str, float | None] | None = None
    threshold: float | None = None
    outputs: Array | None = None


def evaluate(problem: Problem, job: Job) -> Outcome:
    """Race a configuration over the samples and the folds. Whatever goes wrong becomes the outcome's reason."""
    start = time.perf_counter()
    try:
        unmet = first_unmet(problem, job.configuration, job.needs)
        outcome = Outcome("pruned", 0, unmet) if unmet else _race(problem, job)
    except MemoryError:
        outcome = Outcome("failed", 0, "out of memory")
    except (Exception, SystemExit) as error:
        outcome = Outcome("failed", 0, reason_for(error))
    return outcome._replace(seconds=time.perf_counter() - start)


def reason_for(error: BaseException) -> str:
    """An estimator's complaint, in one line."""
    first = next(iter(str(error).strip().splitlines()), "")
    return f"{type(error).__name__}: {first[:300]}".removesuffix(": ")


def below(bars: tuple[float, ...], samples: tuple[float | None, ...], folds: tuple[float | None, ...]) -> bool:
    """Whether a trial that has come this far has lost its race."""
    rung = len(samples) + len(folds) - 1
    if rung < 0:  # a precondition kept it from the start
        return True
    score = mean_score(folds) if folds else samples[-1]
    return rung < len(bars) and score is not None and score < bars[rung]


def pack(outputs: Array) -> bytes:
    """Outputs for the store. Probabilities need no more than single precision."""
    buffer = io.BytesIO()
    np.save(buffer, outputs.astype(np.float32) if outputs.ndim == 2 else outputs)
    return buffer.getvalue()


def unpack(packed: bytes) -> Array:
    """The inverse of `pack`."""
    outputs: Array = np.load(io.BytesIO(packed)).astype(np.float64)
    return outputs / outputs.sum(axis=1, keepdims=True) if outputs.ndim == 2 else outputs


def _race(problem: Problem, job: Job) -> Outcome:
    objective, rungs = problem.objective, [*problem.samples, *problem.splits]
    so_far, outputs = Outcome("pruned", 0), []
    start, quickest = time.perf_counter(), inf
    for rung, (train, test) in enumerate(rungs):
        if rung and below(job.bars, so_far.samples, so_far.folds):
            return so_far
        # The quickest pace so far, as a first fit also pays for imports.
        needed = quickest * sum(len(rows) for rows, _ in rungs[rung:]) if rung > 1 else 0.0
        whole = time.perf_counter() - start + needed
        if needed and (whole > job.limit or time.time() + needed + job.refit * whole > job.due):
            return so_far._replace(state="timeout", reason=f"it would have taken about {whole:.1f} s")
        began = time.perf_counter()
        found = problem.outputs(job.configuration, rung)
        quickest = min(quickest, (time.perf_counter() - began) / len(train))
        if rung < len(problem.samples):
            score = objective.score([problem.y[test]], [found]).folds
            so_far = so_far._replace(samples=so_far.samples + score)
        else:
            outputs.append(found)
            done = len(outputs) - 1
            if objective.floors:  # a threshold and the floors' means are taken over all the folds so far
                so_far = so_far._replace(**objective.score(problem.truths[: done + 1], outputs)._asdict())
            else:
                so_far = so_far._replace(
                    folds=(*so_far.folds, objective.once(objective.metric, problem.y[test], found))
                )
    if mean_score(so_far.folds) is None:
        return so_far._replace(state="failed", reason=f"{objective.metric} is undefined on every fold")
    return so_far._replace(state="ok", outputs=np.concatenate(outputs))
