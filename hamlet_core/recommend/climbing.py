"""A small search for the best pipeline of each of many sides. What one side finds is tried on the others too."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from math import inf
from random import Random

from hamlet_core.recommend.fairness import mirrors
from hamlet_core.recommend.lab import Lab, score_of
from hamlet_core.recommend.sides import Side
from hamlet_core.recommend.verification import Allowance
from hamlet_core.search.evaluation import Outcome
from hamlet_core.search.moves import Moves
from hamlet_core.search.racing import bars_against
from hamlet_core.search.records import Trial
from hamlet_core.search.starts import starting_points
from hamlet_core.search.traits import cost
from hamlet_core.space.configuration import Configuration

_TRIES = 100  # to find something new, before a side counts as exhausted
_FEWEST_TRIALS = 8  # that must fit into the time; a costlier configuration is not begun
_CLOSING = 0.6  # of the budget, from which what is owed goes before all else, as no verdict is fair without it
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
    starts: deque[Configuration] = field(default_factory=deque)
    opponents: list["Climb"] = field(default_factory=list)
    owed: dict["Climb", list[Configuration]] = field(default_factory=dict)  # the mirrors of each opponent's best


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
            climb.starts += list(filter(climb.side.holds, own)) or mirrors(lab, own[0], climb.side) if own else []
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
        done = max(lab.bench.budget.fraction(lab.trained), lab.trained / self._allowance.probes)
        owing = [climb for climb in self._open if any(climb.owed.values())]
        turn = owing if owing and done > _CLOSING else self._open
        climb = min(turn, key=lambda c: (self._spent[c.algorithm], c not in owing, c.asked / c.weight))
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
            while owed := next(filter(None, climb.owed.values()), None):
                yield owed.pop(0)
            while climb.starts:
                yield climb.starts.popleft()
            move = self._rng.choice([moves.reshape, moves.reshape, moves.swap, moves.redraw, moves.redraw, None])
            near = move(climb.best.configuration) if move and climb.best and attempt < _TRIES // 2 else None
            yield near or moves.anywhere()

    def _offer(self, trial: Trial) -> None:
        """A side's new best is owed to the other sides, so that none wins by having been tuned more."""
        configuration = trial.configuration
        kin = [climb for climb in self._climbs if climb.algorithm == configuration.pipeline.algorithm]
        holding = [climb for climb in kin if self._lab.is_fit(trial) and climb.side.holds(configuration)]
        for climb in holding:
            if not climb.best or score_of(trial) > score_of(climb.best):
                climb.best = trial
                for other in climb.opponents:
                    if not other.best or score_of(trial) > score_of(other.best):
                        other.owed[climb] = mirrors(self._lab, configuration, other.side)
                        if other.owed[climb] and other not in self._open:
                            self._open.append(other)


def oppose(one: Climb, other: Climb) -> None:
    """Have each try the other's best."""
    one.opponents.append(other)
    other.opponents.append(one)
