"""The limits of a run, and how its time is divided between trials and the final fit."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil, inf
from statistics import fmean

from hamlet_core.analysis import Analysis
from hamlet_core.data.folds import Folds
from hamlet_core.knowledge.rules import Origin
from hamlet_core.search.evaluation import Problem
from hamlet_core.search.records import Trial

DEFAULT_SECONDS = 60.0

_CLOSING = 0.5  # seconds for the estimate, the model's file and the advice
_BLEND_SHARE = 0.2  # of the budget, at most, for fitting a blend's other members
_PREDICTING = 0.3  # what a row costs to predict, against learning from it
_LONGEST_START = 30.0  # seconds that workers get for it; after that the budget runs without them
_HANG = 120.0  # seconds, on a small table
_CELLS_A_SECOND = 10_000


def limits_of(analysis: Analysis) -> tuple[float | None, int | None]:
    """Seconds and trials. `--trials` alone is to repeat exactly, so it sets aside any budget but a policy's."""
    settings, options = analysis.settings, analysis.options
    if settings.budget is None:
        return (DEFAULT_SECONDS if settings.trials is None else None), settings.trials
    imposed = analysis.values.chosen["budget",].rule.origin is Origin.POLICY
    lifted = options.trials is not None and options.budget is None and not imposed
    return (None if lifted else settings.budget), settings.trials


def refit_share(problem: Problem, folds: Folds, workers: int) -> float:
    """How long a trial's final fit takes, and that for the holdout, as a share of the trial's own time."""
    rungs = sum(len(train) + _PREDICTING * len(test) for train, test in (*problem.samples, *problem.splits))
    growth = len(problem.y) / max(len(train) for train, _ in problem.splits)
    rows = len(problem.y) + (0 if folds.holdout is None or workers > 1 else len(folds.development))
    return float(rows / rungs * growth**0.2)


@dataclass
class Budget:
    """Times are seconds since 1970. With a number of trials, the clock has no say but to cut the run short."""

    started: float
    seconds: float | None
    trials: int | None
    trial_seconds: float | None  # the user's limit for one trial
    refit: float
    members: int  # the most in a blend
    workers: int
    cells: int
    large: bool
    ready: float = field(default_factory=lambda: time.time() + _LONGEST_START)  # when the first trial began, or should

    @property
    def repeatable(self) -> bool:
        """Whether what is tried must not depend on the clock."""
        return self.trials is not None

    @property
    def due(self) -> float:
        """When the model is to be saved. A slow start leaves the search at least half the budget."""
        if self.seconds is None:
            return inf
        return max(self.started + self.seconds, self.ready + self.seconds / 2) - min(_CLOSING, self.seconds / 10)

    def limit(self, has_winner: bool) -> float:
        """The seconds that one trial may take."""
        if self.trial_seconds:
            return self.trial_seconds
        if self.seconds is None:
            return _HANG + self.cells / _CELLS_A_SECOND
        return max(1.0, self.seconds / (4 if has_winner and not self.large and not self.repeatable else 2))

    def longest(self) -> float:
        """The seconds that a trial may take if it begins now, and is to be fitted again in time."""
        return max(_CLOSING, self.due - time.time()) / (1 + self.refit)

    def is_spent(self, contenders: Sequence[Trial]) -> bool:
        """Whether it is time to fit the model. While there is none, start-up does not count."""
        if self.seconds is None:
            return False
        if not contenders:
            return time.time() > self.ready + self.seconds
        others = ceil(self.members / self.lanes) - 1
        blend = min(_BLEND_SHARE * self.seconds, others * self.refit * fmean(trial.seconds for trial in contenders[:3]))
        return time.time() + self.refit * contenders[0].seconds + blend > self.due

    @property
    def lanes(self) -> int:
        """How many members can be fitted at once. Where a holdout doubles the fits, each member takes two workers."""
        return max(1, self.workers // 2) if self.large else self.workers

    def fraction(self, trials: int) -> float:
        """How much of the run is done."""
        by_time = (time.time() - self.started) / self.seconds if self.seconds else 0.0
        return min(1.0, max(by_time, trials / self.trials if self.trials else 0.0))
