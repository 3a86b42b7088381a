"""The score of a model that looks at no column, to set beside the estimate."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hamlet_core.search.evaluation import Split
from hamlet_core.search.floors import shortfall
from hamlet_core.search.formulas import Array
from hamlet_core.search.scoring import Objective, mean_score


class Baseline(NamedTuple):
    """`score` is None where the metric is undefined on these rows."""

    score: float | None
    name: str


def baseline(objective: Objective, y: Array, splits: Sequence[Split], labels: Sequence[str]) -> Baseline:
    """The best constant answer that meets the floors, or else the usual one."""
    found = []
    for name, answer in _answers(objective, y, labels):
        answers = [(y[test], answer(y[train])) for train, test in splits]
        folds = [(truth, np.broadcast_to(one, (len(truth), *np.shape(one)))) for truth, one in answers]
        metrics = [objective.metric, *(floor.metric for floor in objective.floors)]
        scores = {metric: mean_score(objective.once(metric, *fold) for fold in folds) for metric in metrics}
        found.append((Baseline(scores[objective.metric], name), not shortfall(objective.floors, scores)))
    allowed = [constant for constant, meets in found if meets and constant.score is not None]
    return max(allowed, key=lambda constant: round(constant.score or 0, 9), default=found[0][0])


def _answers(objective: Objective, y: Array, labels: Sequence[str]) -> Iterator[tuple[str, Callable[[Array], Array]]]:
    classes, positive = objective.classes, objective.positive
    if not classes:
        yield "always the mean", np.mean
        yield "always the median", np.median
        return
    commonest = labels[int(np.bincount(y).argmax())]
    yield f'always "{commonest}"', lambda seen: np.bincount(seen, minlength=classes) / len(seen)
    if positive is not None:
        yield f'always "{labels[positive]}"', lambda _: np.eye(classes)[positive]
