"""Judging a rule on fresh data, by every configuration of the space. No trial and no test of the run is used."""

from collections.abc import Iterator
from functools import cache
from itertools import permutations, product
from typing import NamedTuple

import numpy as np
from sklearn.metrics import balanced_accuracy_score, r2_score

from benchmarks.advice.tables import Planted
from hamlet_core.recommend.records import Finding
from hamlet_core.recommend.screening import defeats
from hamlet_core.search.operators import Builder, Prefix
from hamlet_core.space.configuration import Configuration, Stage
from hamlet_core.space.space import Space

MARGIN = 0.01
_TEST_ROWS = 2000


class Judgement(NamedTuple):
    """Each is the worst over the algorithms that the rule is about."""

    gain: float  # of the best that it keeps, over the best that it defeats by a single change of that one
    loss: float  # how much better than the best that it keeps is the best that it defeats

    @property
    def holds(self) -> bool:
        """It has an effect, and costs nothing."""
        return self.gain > MARGIN >= self.loss


class Oracle:
    """Learns from new rows, as many as a fold has, and scores on others."""

    def __init__(self, source: Planted, space: Space, seed: int) -> None:
        rng = np.random.default_rng([seed, 2])
        self._train, self._test = source.sample(rng, int(0.8 * source.rows)), source.sample(rng, _TEST_ROWS)
        self._space, self._builder = space, Builder(space.task, seed)
        self._prefixes: dict[str, Prefix] = {}
        self._score = cache(self._fit)

    def judge(self, rule: Finding) -> Judgement:
        """A ban on an algorithm is set against the best of the others."""
        kind, items, scope, _ = rule.constraint
        if kind == "restrict":
            scope = items[0]
        names = [scope] if scope in self._space.algorithms else self._space.algorithms
        if not items:
            own = self._best(scope)
            gain = max(self._best(name) for name in self._space.algorithms if name != scope) - own
            return Judgement(gain, -gain)
        judged = [self._judge(rule, name) for name in names]
        return Judgement(min(one.gain for one in judged), max(one.loss for one in judged))

    def _judge(self, rule: Finding, algorithm: str) -> Judgement:
        everything = list(self._configurations(algorithm))
        lost = {one for one in everything if defeats(self._space, rule, one)}
        kept = [one for one in everything if one not in lost]
        # An order says nothing about a pipeline that lacks one of its steps.
        touched = (one for one in sorted(kept, key=self._score, reverse=True) if any(_near(one, o) for o in lost))
        needed = rule.constraint.items if rule.constraint.kind == "mandatory_order" else ()
        best = next(one for one in touched if set(needed) <= set(one.pipeline.steps))
        gain = self._score(best) - max(self._score(one) for one in lost if _near(best, one))
        return Judgement(gain, max(map(self._score, lost)) - max(map(self._score, kept)))

    def _best(self, algorithm: str) -> float:
        return max(map(self._score, self._configurations(algorithm)))

    def _configurations(self, algorithm: str) -> Iterator[Configuration]:
        space = self._space
        for steps in (order for size in range(len(space.steps) + 1) for order in permutations(space.steps, size)):
            ways = [[way for name in space.operators[step] for way in self._stages(step, name)] for step in steps]
            yield from map(Configuration, product(*ways, self._stages(space.task, algorithm)))

    def _stages(self, step: str, operator: str) -> list[Stage]:
        domains = sorted(self._space.domains[operator].items())
        values = [d.values if d.kind == "choice" else range(d.values[0], d.values[1] + 1) for _, d in domains]
        return [Stage(step, operator, tuple(zip(dict(domains), one, strict=True))) for one in product(*values)]

    def _fit(self, configuration: Configuration) -> float:
        X, y = self._test
        predicted = self._builder.fit(configuration, *self._train, self._prefixes).pipeline.predict(X)
        return float((r2_score if self._space.task == "regression" else balanced_accuracy_score)(y, predicted))


def _near(one: Configuration, other: Configuration) -> bool:
    """Whether they are equal once one step, or the learner's values, are set aside."""
    steps = {stage.step for stage in (*one.stages, *other.stages)}
    return any(len({tuple(s for s in c.stages if s.step != step) for c in (one, other)}) == 1 for step in steps)
