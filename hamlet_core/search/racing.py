"""When to give up on a trial: once it is further behind its algorithm's best than luck explains."""

from math import inf, sqrt
from statistics import stdev

from hamlet_core.search.records import Trial
from hamlet_core.search.scoring import mean_score

_LENIENCY = 1.0  # in standard errors of the mean so far, given the mean over all folds
_CLEAR = 0.01  # of the error
_SAMPLE_LENIENCY = 0.02  # of the lead over the baseline, for each growth to come: larger models need more rows


def fold_spread(trial: Trial) -> float:
    """The standard deviation of its scores over the folds."""
    scores = [score for score in trial.folds if score is not None]
    return stdev(scores) if len(scores) > 1 else 0.0


def is_clear_gain(trial: Trial, over: Trial, perfect: float) -> bool:
    """Whether it is ahead on every fold, and by more than a trifle."""
    pairs = zip(trial.folds, over.folds, strict=True)
    return all(new - old > _CLEAR * abs(perfect - old) for new, old in pairs if new is not None and old is not None)


def bars_against(best: Trial, baseline: float, patience: float = 1.0) -> tuple[float, ...]:
    """What a challenger must reach after each sample, and after each fold but the last."""
    assert best.score is not None
    spread, count = fold_spread(best), len(best.folds)
    slack = _SAMPLE_LENIENCY * abs(best.score - baseline)
    marks = [(score, spread + slack * (len(best.samples) - at)) for at, score in enumerate(best.samples)]
    marks += [(mean_score(best.folds[:k]), _LENIENCY * spread * sqrt(1 / k - 1 / count)) for k in range(1, count)]
    return tuple(-inf if score is None else score - patience * margin - 1e-9 for score, margin in marks)
