"""Rules are mostly about steps, so an audit goes through the neighbours of a side's good pipelines one by one."""

from collections.abc import Hashable, Iterator
from heapq import nlargest
from random import Random

from hamlet_core.recommend.lab import Lab, score_of
from hamlet_core.recommend.sides import Side, counterparts, fitted
from hamlet_core.search.records import Trial
from hamlet_core.space.configuration import Configuration

_WIDTH = 3  # the best pipeline may be a dead end, next to one that is as good but for luck


class Frontier:
    """The best trial of each choice of operators, and its neighbours that have yet to be proposed."""

    def __init__(self, lab: Lab, side: Side, rng: Random) -> None:
        self._lab, self._side, self._rng = lab, side, rng
        self._bests: dict[Hashable, Trial] = {}
        self._left: dict[Hashable, list[Configuration]] = {}

    def add(self, trial: Trial) -> None:
        """Take in a trial of the side that has a score."""
        lab, configuration = self._lab, trial.configuration
        untuned = Configuration(tuple(stage._replace(values=()) for stage in configuration.stages))
        key = lab.key(fitted(untuned, self._side.within[configuration.pipeline.algorithm], lab.shape))
        self._bests[key] = max(self._bests.get(key, trial), trial, key=score_of)

    def ideas(self) -> Iterator[Configuration]:
        """Each comes once, whichever call it is taken from."""
        lab = self._lab
        while unfinished := [key for key in self._bests if self._left.get(key) != []]:
            key = self._rng.choice(nlargest(_WIDTH, unfinished, key=lambda key: score_of(self._bests[key])))
            if key not in self._left:
                near = counterparts(self._bests[key].configuration, self._side, lab.space, lab.shape)
                near.sort(key=lambda one: -len(one.stages))  # of those that give one model, the shortest stays
                self._left[key] = list({lab.key(one): one for one in near}.values())
                self._rng.shuffle(self._left[key])
            while self._left[key]:
                yield self._left[key].pop()
