"""`ensemble(N)`: a weighted mean of some trials' outputs, chosen greedily on the out-of-fold rows."""

from collections.abc import Sequence

import numpy as np

from hamlet_core.knowledge.metrics import METRICS
from hamlet_core.search.formulas import Array
from hamlet_core.search.scoring import Objective
from hamlet_core.search.wrappers import Sharpened

_ROUNDS = 25
_POWERS = (1.0, 0.7, 1.4, 0.5, 2.0, 0.35, 3.0, 0.25, 4.5)
_CALIBRATION_ROWS = 5000
_SLIP = 1e-3  # the least probability that a mistake is charged for
_DOUBT = 30  # rows' worth of evidence that it takes to move far from equal weights


def calibrated(objective: Objective, y: Array, outputs: Array) -> tuple[Array, float]:
    """The outputs, made as bold as they are right, and the power that does it.

    A blend of uncalibrated members follows the loudest one: a forest or an SVM that is right but timid gets no say.
    """
    if not objective.classes:
        return outputs, 1.0
    some = slice(None, None, 1 + len(y) // _CALIBRATION_ROWS)
    truth, weights = y[some], _row_weights(objective, y)[some]

    def log_loss(power: float) -> float:
        return float(-weights @ np.log(Sharpened.apply(outputs[some], power)[np.arange(len(truth)), truth] + _SLIP))

    power = min(_POWERS, key=log_loss)
    return Sharpened.apply(outputs, power), power


def blend_weights(
    objective: Objective, y: Array, outputs: Sequence[Array], seconds: Sequence[float], most: int, spare: float
) -> dict[int, float]:
    """Weights by place in `outputs`, for at most `most` members whose fits take at most `spare` seconds in all.

    The first is always a member. Squared error guides the choice, being far less noisy than a count of mistakes.
    """
    target = np.eye(objective.classes)[y] if objective.classes else y
    weights = _row_weights(objective, y)
    scale = np.sqrt(weights)
    errors = np.array([((one - target).T * scale).ravel() for one in outputs])
    products = errors @ errors.T  # a blend's squared error is a quadratic form in its weights
    products += np.eye(len(outputs)) * products.diagonal().min() * _DOUBT * (weights @ weights) / weights.sum() ** 2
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


def _row_weights(objective: Objective, y: Array) -> Array:
    return 1 / np.bincount(y)[y] if METRICS[objective.metric].balanced else np.ones(len(y))
