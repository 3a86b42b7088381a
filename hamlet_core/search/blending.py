"""`ensemble(N)`: a weighted mean of some trials' outputs, chosen greedily on the out-of-fold rows."""

from collections.abc import Sequence

import numpy as np

from hamlet_core.knowledge.metrics import METRICS
from hamlet_core.search.formulas import Array
from hamlet_core.search.scoring import Objective

_ROUNDS = 25


def blend_weights(
    objective: Objective, y: Array, outputs: Sequence[Array], seconds: Sequence[float], most: int, spare: float
) -> dict[int, float]:
    """Weights by place in `outputs`, for at most `most` members whose fits take at most `spare` seconds in all.

    The first is always a member. Squared error guides the choice, being far less noisy than a count of mistakes.
    """
    target = np.eye(objective.classes)[y] if objective.classes else y
    scale = np.bincount(y)[y] ** -0.5 if METRICS[objective.metric].balanced else 1.0
    errors = np.array([((one - target).T * scale).ravel() for one in outputs])
    products = errors @ errors.T  # a blend's squared error is a quadratic form in its weights
    counts = np.zeros(len(outputs))
    counts[0] = 1
    best, least = counts.copy(), products[0, 0]
    costs = np.array(seconds)
    for size in range(2, max(_ROUNDS, 2 * most) + 1):
        losses = (counts @ products @ counts + 2 * products @ counts + products.diagonal()) / size**2
        members = counts > 0
        fits = (members.sum() < most) & (costs[members].sum() + costs <= spare)
        choice = np.where(members | fits, losses, np.inf).argmin()
        counts[choice] += 1
        if losses[choice] < least * (1 - 1e-9):
            best, least = counts.copy(), losses[choice]
    return {int(at): float(best[at] / best.sum()) for at in np.argsort(-best, kind="stable") if best[at]}
