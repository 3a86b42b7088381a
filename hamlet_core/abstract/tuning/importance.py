"""Functional ANOVA: how much of the variance in log time is due to each parameter, and to each pair beyond that.

A random forest is fitted to the tuning runs. A tree is constant on boxes, so its marginals are exact sums over leaves.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestRegressor

from hamlet_core.abstract.parameters import PARAMETERS, Choice, Range
from hamlet_core.abstract.tuning.journal import Run

Floats = NDArray[np.float64]

_FEWEST_CONFIGURATIONS = 10
_TREES = 48


class Importance(NamedTuple):
    """Shares of the variance, largest first."""

    singles: list[tuple[str, float]]
    pairs: list[tuple[str, str, float]]
    fit: float  # the forest's R² out of bag: near 0, the shares describe noise


def importance(runs: Sequence[Run], best: Sequence[Run], seed: int) -> Importance | None:
    """Configurations ran on different instances, so each time is taken relative to the best one's there."""
    reference = {run.instance: run.par10 for run in best}
    ratios = defaultdict(list)
    for run in runs:
        if run.instance in reference:
            ratios[tuple(run.configuration.values.items())].append(np.log(run.par10 / reference[run.instance]))
    if len(ratios) < _FEWEST_CONFIGURATIONS:
        return None
    costs = np.array([np.mean(logs) for logs in ratios.values()])
    random = np.random.default_rng(seed)
    configurations = list(map(dict, ratios))
    columns = [_column(spec, [c.get(name) for c in configurations], costs, random) for name, spec in PARAMETERS.items()]
    forest = RandomForestRegressor(_TREES, min_samples_leaf=3, max_features=0.8, oob_score=True, random_state=seed)
    forest.fit(np.column_stack(columns), costs)
    shares = variance_shares(
        forest, [len(spec.values) if isinstance(spec, Choice) else 0 for spec in PARAMETERS.values()]
    )
    names = list(PARAMETERS)
    singles = [(name, float(shares[at, at])) for at, name in enumerate(names)]
    pairs = [(names[a], names[b], float(shares[a, b])) for a, b in combinations(range(len(names)), 2)]
    singles.sort(key=lambda single: -single[1])
    pairs.sort(key=lambda pair: -pair[2])
    return Importance(singles, pairs, float(forest.oob_score_))


def variance_shares(forest: Any, levels: Sequence[int]) -> Floats:
    """Main effects on the diagonal and interactions above it, for a forest on the unit cube.

    A feature with levels has that many cells of equal width, and its values are at their centres.
    """
    shares = np.zeros((len(levels), len(levels)))
    for tree in forest.estimators_:
        low, high, values = _leaves(tree.tree_, levels)
        sides = high - low
        volumes = sides.prod(axis=1)
        values = values - volumes @ values
        if (variance := volumes @ values**2) < 1e-12:
            continue
        widths, covers = {}, {}
        for at in np.flatnonzero((sides < 1).any(axis=0)):
            cuts = np.unique([low[:, at], high[:, at]])
            widths[at] = np.diff(cuts)
            covers[at] = ((low[:, at, None] <= cuts[:-1]) & (cuts[1:] <= high[:, at, None])) / sides[:, at, None]
        masses = volumes * values
        alone = {at: widths[at] @ (masses @ cover) ** 2 for at, cover in covers.items()}
        for at, effect in alone.items():
            shares[at, at] += effect / variance
        for a, b in combinations(covers, 2):
            together = widths[a] @ ((covers[a].T * masses) @ covers[b]) ** 2 @ widths[b]
            shares[a, b] += max(together - alone[a] - alone[b], 0) / variance
    return shares / len(forest.estimators_)


def _leaves(tree: Any, levels: Sequence[int]) -> tuple[Floats, Floats, Floats]:
    low, high = np.zeros((tree.node_count, len(levels))), np.ones((tree.node_count, len(levels)))
    for node in np.flatnonzero(tree.children_left >= 0):  # a parent comes before its children
        left, right, at, cut = (
            tree.children_left[node],
            tree.children_right[node],
            tree.feature[node],
            tree.threshold[node],
        )
        low[[left, right]], high[[left, right]] = low[node], high[node]
        high[left, at] = low[right, at] = round(cut * levels[at]) / levels[at] if levels[at] else cut
    leaves = tree.children_left < 0
    return low[leaves], high[leaves], tree.value[leaves, 0, 0]


def _column(spec: Choice | Range, values: list[Any], costs: Floats, random: np.random.Generator) -> Floats:
    """On the unit interval. An option of another SAT solver gets a random value, so that it stands in for nothing."""
    if isinstance(spec, Choice):
        taken = np.array([random.integers(len(spec.values)) if v is None else spec.values.index(v) for v in values])
        # The trees cut intervals, so choices of like cost are put side by side.
        means = [costs[taken == at].mean() if at in taken else costs.mean() for at in range(len(spec.values))]
        column: Floats = (np.argsort(np.argsort(means))[taken] + 0.5) / len(spec.values)
        return column
    scale: Any = np.log if spec.log else float
    low, high = scale(spec.low), scale(spec.high)
    return np.array([random.random() if value is None else (scale(value) - low) / (high - low) for value in values])
