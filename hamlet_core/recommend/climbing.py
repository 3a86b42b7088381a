"""A small search for the best pipeline of each of many sides. What one side finds is tried on the others too."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from math import inf
from random import Random

from hamlet_core.recommend.lab import Lab, score_of
from hamlet_core.recommend.sides import Side, counterparts
from hamlet_core.recommend.verification import Allowance
from hamlet_core.search.evaluation import Outcome
from hamlet_core.search.moves import Moves
from hamlet_core.search.racing import bars_against
from hamlet_core.search.records import Trial
from hamlet_core.search.starts import starting_points
from hamlet_core.search.traits import cost
from hamlet_core.space.configuration import Configuration

_TRIES = 100  # to find something new, before a side counts as exhausted
_MIRRORED = 4  # counterparts of another side's new best
_FEWEST_TRIALS = 8  # that must fit into the time; a costlier configuration is not begun
_OVERHEAD = 0.005  # seconds that any trial costs
_TICK = 0.05


@dataclass(eq=False)
class Climb:
    """One algorithm's configurations on one side. `weight` is its share of that algorithm's trials."""

    algorithm: str
    side: Side
    weight: float = 1.0
    best: Trial | None = None
    asked: int = 0
    ideas: deque[Configuration] = field(default_factory=deque)


class Climber:
    """Each algorithm gets an equal share of the time, so the cheap ones are searched most deeply."""

    def __init__(self, lab: Lab, climbs: Sequence[Climb], allowance: Allowance) -> None:
        self._lab, self._climbs, self._allowance = lab, climbs, allowance
        self._rng = Random(lab.bench.analysis.settings.seed)
        self._open, self._spent = list(climbs), defaultdict[str, float](float)
        self._flights: dict[Future[Outcome], tuple[Configuration, float]] = {}
        self._longest = (allowance.due - time.time()) * lab.bench.pool.size / _FEWEST_TRIALS
        starts = starting_points(lab.space, lab.shape, lab.metric)
        for climb in climbs:
            own = [start for start in starts if start.pipeline.algorithm == climb.algorithm] or starts[:1]
            for start in own:
                climb.ideas += [start] if climb.side.holds(start) else self._mirrored(start, climb)
        for best in filter(None, [lab.best(climb.side.holds) for climb in climbs]):
            self._offer(best)

    def run(self, on_trial: Callable[[], None]) -> None:
        """Go on until the allowance is spent. Without a time limit, the clock has no say."""
        lab, allowance, pool = self._lab, self._allowance, self._lab.bench.pool
        is_timed = allowance.due < inf
        while time.time() < allowance.due and not allowance.must_stop():
            while self._open and len(self._flights) < pool.size + pool.backlog and lab.trained < allowance.probes:
                self._propose()
            if not self._flights:
                return
            awaited = list(self._flights)[: None if is_timed else 1]
            for future in wait(awaited, _TICK, FIRST_COMPLETED).done:
                configuration, expected = self._flights.pop(future)
                trial = lab.record(configuration, future)
                if is_timed:
                    self._spent[configuration.pipeline.algorithm] += _OVERHEAD + trial.seconds - expected
                self._offer(trial)
            on_trial()

    def _propose(self) -> None:
        lab = self._lab
        climb = min(self._open, key=lambda c: (bool(c.asked), self._spent[c.algorithm], c.asked / c.weight))
        flying = {lab.key(configuration) for configuration, _ in self._flights.values()}
        for idea in self._ideas(climb):
            if not climb.side.holds(idea) or not lab.can_run(idea) or lab.key(idea) in flying:
                continue
            if known := lab.result(idea):
                self._offer(known)
            elif lab.seconds(idea) <= self._longest:
                expected = _OVERHEAD + cost(idea, lab.shape) * len(lab.bench.problem.splits)
                self._spent[climb.algorithm] += expected
                climb.asked += 1
                bars = bars_against(climb.best, lab.baseline) if climb.best else ()
                self._flights[lab.submit(idea, self._allowance.due, bars)] = idea, expected
                return
        self._open.remove(climb)

    def _ideas(self, climb: Climb) -> Iterator[Configuration]:
        moves = Moves(self._lab.space, climb.side.within[climb.algorithm], self._lab.shape, self._rng)
        for attempt in range(_TRIES):
            while climb.ideas:
                yield climb.ideas.popleft()
            move = self._rng.choice([moves.reshape, moves.reshape, moves.swap, moves.redraw, moves.redraw, None])
            near = move(climb.best.configuration) if move and climb.best and attempt < _TRIES // 2 else None
            yield near or moves.anywhere()

    def _offer(self, trial: Trial) -> None:
        """A side's new best goes to the other sides, changed as little as they need, so that none wins by tuning."""
        configuration = trial.configuration
        kin = [climb for climb in self._climbs if climb.algorithm == configuration.pipeline.algorithm]
        holding = [climb for climb in kin if self._lab.is_fit(trial) and climb.side.holds(configuration)]
        improved = [climb for climb in holding if not climb.best or score_of(trial) > score_of(climb.best)]
        for climb in improved:
            climb.best = trial
        for climb in (climb for climb in kin if improved and climb not in holding):
            if not climb.best or score_of(trial) >= score_of(climb.best):
                climb.ideas.extendleft(self._mirrored(configuration, climb))

    def _mirrored(self, configuration: Configuration, climb: Climb) -> list[Configuration]:
        lab = self._lab
        found = list(filter(lab.can_run, counterparts(configuration, climb.side, lab.space, lab.shape)))
        return self._rng.sample(found, min(len(found), _MIRRORED))
