"""How configurations compare on a set of test instances."""

from collections.abc import Sequence
from math import log10
from statistics import fmean
from typing import NamedTuple

from scipy.stats import wilcoxon

from hamlet_core.abstract.tuning.journal import Run


class Score(NamedTuple):
    """One configuration among those compared."""

    par10: float
    ipc: float  # for each instance solved, 1 / (1 + log10(its time / the best time))
    fastest: float  # the share of the instances where it solved and no other was as quick
    solved: int


def scores(contenders: Sequence[Sequence[Run]]) -> list[Score]:
    """Each contender has a run on each instance, in the same order."""
    results = []
    for at, runs in enumerate(contenders):
        ipc = wins = 0.0
        for run, field in zip(runs, zip(*contenders, strict=True), strict=True):
            if run.solved:
                ipc += 1 / (1 + log10(run.seconds / min(other.par10 for other in field)))
                wins += all(run.seconds < other.par10 for other in (*field[:at], *field[at + 1 :]))
        results.append(Score(fmean(run.par10 for run in runs), ipc, wins / len(runs), sum(run.solved for run in runs)))
    return results


def p_value(one: Sequence[Run], other: Sequence[Run]) -> float:
    """Of Wilcoxon's two-sided signed-rank test on the penalised times."""
    differences = [a.par10 - b.par10 for a, b in zip(one, other, strict=True)]
    return float(wilcoxon(differences).pvalue) if any(differences) else 1.0
