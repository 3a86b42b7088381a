"""A small search for the best pipeline of each of many sides. What one side finds is tried on the others too."""

import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from math import inf
from random import Random
from typing import NamedTuple

from hamlet_core.recommend.fairness import mirrors
from hamlet_core.recommend.lab import Lab, score_of
from hamlet_core.recommend.sides import Side
from hamlet_core.recommend.verification import Allowance
from hamlet_core.search.evaluation import Outcome
from hamlet_core.search.moves import Moves
from hamlet_core.search.racing import bars_against
from hamlet_core.search.records import Trial
from hamlet_core.search.traits import cost, obstacle
from hamlet_core.space.configuration import Configuration

_TRIES = 100  # to find something new, before a side counts as exhausted
_FIRST_TRIALS = 3  # of a climb, that may go before all else while its front has no score
_FEWEST_TRIALS = 8  # that must fit into the time; a costlier configuration is begun only for a front with no score
_CLOSING = 0.6  # of the budget, from which what is owed goes before all else, as no verdict is fair without it
_OVERHEAD = 0.005  # seconds that any trial costs
_TICK = 0.05


@dataclass(eq=False)
class Climb:
    """One algorithm's configurations on one side. `weight` is its share of that algorithm's trials."""

    algorithm: str
    side: Side
    weight: float
    best: Trial | None = None
    asked: int = 0
    has_started: bool = False  # its starting points have had their turn
    is_exhausted: bool = False
    trouble: str = ""  # why the latest of its configurations to get no score had none
    opponents: list["Climb"] = field(default_factory=list)
    owed: dict["Climb", Iterator[Configuration]] = field(default_factory=dict)  # the mirrors of each opponent's best

    def trails(self, trial: Trial) -> bool:
        """Whether it has nothing as good."""
        return not self.best or score_of(trial) > score_of(self.best)


Front = Sequence[Climb]  # one side of one question, by algorithm


class _Flight(NamedTuple):
    climb: Climb
    future: Future[Outcome]
    alike: list[Configuration]  # the one that is being trained, then those that would give the same model
    expected: float


class Climber:
    """First each front gets one score, as cheaply as it can. Then each algorithm gets an equal share of the time."""

    def __init__(self, lab: Lab, fronts: Sequence[Front], starts: Sequence[Configuration], limits: Allowance) -> None:
        self._lab, self._unscored, self._allowance = lab, list(fronts), limits
        self._climbs = list(dict.fromkeys(climb for front in fronts for climb in front))
        self._rng, self._spent = Random(lab.bench.analysis.settings.seed), defaultdict[str, float](float)
        self._flights: dict[Hashable, _Flight] = {}
        self._longest = (limits.due - time.time()) * lab.bench.pool.size / _FEWEST_TRIALS
        self._prices = {start.pipeline.algorithm: cost(start, lab.shape) for start in reversed(starts)}
        self._starts = {climb: self._starting(climb, starts) for climb in self._climbs}
        for best in filter(None, [lab.best(climb.side.holds) for climb in self._climbs]):
            self._offer(best)

    def run(self, on_trial: Callable[[], None]) -> None:
        """Go on until the allowance is spent. Without a time limit, the clock has no say."""
        lab, allowance, pool = self._lab, self._allowance, self._lab.bench.pool
        while time.time() < allowance.due and not allowance.must_stop():
            has_room = len(self._flights) < pool.size + pool.backlog and lab.trained < allowance.probes
            if has_room and self._advance():
                continue
            if not self._flights:
                break
            awaited = [flight.future for flight in self._flights.values()][: None if allowance.due < inf else 1]
            self._land(wait(awaited, _TICK, FIRST_COMPLETED).done)
            on_trial()
        self._land({flight.future for flight in self._flights.values() if flight.future.done()})
        for owed in [owed for climb in self._climbs for owed in climb.owed.values()]:  # some need no training
            for known in filter(None, map(lab.result, owed)) if time.time() < lab.bench.budget.due else ():
                self._offer(known)

    def _advance(self) -> bool:
        """Give one climb its turn. False if none has anything left to try."""
        lab, budget = self._lab, self._lab.bench.budget
        first = self._first()
        active = [climb for climb in self._climbs if climb.owed or not climb.is_exhausted]
        if max(budget.fraction(lab.trained), lab.trained / self._allowance.probes) > _CLOSING:
            active = [climb for climb in active if climb.owed] or active
        if not active:
            return False
        climb = first or min(active, key=lambda c: (self._spent[c.algorithm], not c.owed, c.asked / c.weight))
        longest = max(self._longest, budget.limit(has_winner=True)) if first else self._longest
        if opponent := next(iter(climb.owed), None):
            if not self._begin(climb, owed := climb.owed[opponent], longest) and climb.owed[opponent] is owed:
                del climb.owed[opponent]
        elif not self._begin(climb, self._ideas(climb), longest):
            climb.is_exhausted = True
        return True

    def _first(self) -> Climb | None:
        """The cheapest way to a score for a front that has none, and none on its way."""
        self._unscored = [front for front in self._unscored if not any(climb.best for climb in front)]
        busy = {flight.climb for flight in self._flights.values()}
        idle = (climb for front in self._unscored if busy.isdisjoint(front) for climb in front)
        able = (climb for climb in idle if not climb.is_exhausted and climb.asked < _FIRST_TRIALS)
        return min(able, key=lambda climb: (climb.asked, self._prices.get(climb.algorithm, inf)), default=None)

    def _begin(self, climb: Climb, ideas: Iterable[Configuration], longest: float) -> bool:
        """Have the first idea trained that is new and can be. False if there is none."""
        lab = self._lab
        for idea in filter(climb.side.holds, ideas):
            if not lab.can_run(idea):
                climb.trouble = obstacle(idea, lab.shape) or climb.trouble
            elif flight := self._flights.get(lab.key(idea)):
                flight.alike.append(idea)
            elif known := lab.result(idea):
                self._offer(known._replace(configuration=idea))
            elif lab.seconds(idea) > longest:
                climb.trouble = "one trial would take too much of the time; raise --time"
            else:
                expected = _OVERHEAD + cost(idea, lab.shape) * len(lab.bench.problem.splits)
                self._spent[climb.algorithm] += expected
                climb.asked += 1
                future = lab.submit(idea, self._allowance.due, self._bars(idea))
                self._flights[lab.key(idea)] = _Flight(climb, future, [idea], expected)
                return True
        return False

    def _bars(self, idea: Configuration) -> tuple[float, ...]:
        """Nothing is trained twice, so a trial is cut short only if it is of no use to any side that has it."""
        bests = [climb.best for climb in self._holding(idea)]
        return bars_against(min(filter(None, bests), key=score_of), self._lab.baseline) if all(bests) else ()

    def _land(self, done: set[Future[Outcome]]) -> None:
        for key, (climb, future, alike, expected) in list(self._flights.items()):
            if future in done:
                del self._flights[key]
                trial = self._lab.record(alike[0], future)
                if self._allowance.due < inf:
                    self._spent[climb.algorithm] += _OVERHEAD + trial.seconds - expected
                for idea in alike:
                    self._offer((self._lab.result(idea) or trial)._replace(configuration=idea))

    def _starting(self, climb: Climb, starts: Sequence[Configuration]) -> Iterator[Configuration]:
        own = [start for start in starts if start.pipeline.algorithm == climb.algorithm] or starts[:1]
        held = list(filter(climb.side.holds, own))
        yield from held or (mirrors(self._lab, own[0], climb.side) if own else ())
        climb.has_started = True

    def _ideas(self, climb: Climb) -> Iterator[Configuration]:
        while start := next(self._starts[climb], None):  # `yield from` would close it along with this generator
            yield start
        moves = Moves(self._lab.space, climb.side.within[climb.algorithm], self._lab.shape, self._rng)
        for attempt in range(_TRIES):
            move = self._rng.choice([moves.reshape, moves.reshape, moves.swap, moves.redraw, moves.redraw, None])
            near = move(climb.best.configuration) if move and climb.best and attempt < _TRIES // 2 else None
            yield near or moves.anywhere()

    def _holding(self, configuration: Configuration) -> list[Climb]:
        name = configuration.pipeline.algorithm
        return [climb for climb in self._climbs if climb.algorithm == name and climb.side.holds(configuration)]

    def _offer(self, trial: Trial) -> None:
        """A side's new best is owed to the other sides, so that none wins by having been tuned more."""
        for climb in self._holding(trial.configuration):
            if not self._lab.is_fit(trial):
                climb.trouble = trial.reason or ("it misses a floor" if trial.state == "ok" else climb.trouble)
            elif climb.trails(trial):
                climb.best = trial
                for other in (other for other in climb.opponents if other.trails(trial)):
                    other.owed[climb] = self._answers(other, trial)

    def _answers(self, climb: Climb, trial: Trial) -> Iterator[Configuration]:
        """The trial's mirrors, until the climb has caught up. Most debts are replaced before these are needed."""
        for mirror in mirrors(self._lab, trial.configuration, climb.side) if climb.trails(trial) else ():
            if climb.trails(trial):
                yield mirror


def oppose(one: Front, other: Front) -> None:
    """Have each try the other's best, algorithm by algorithm."""
    for climb, rival in ((a, b) for a in one for b in other if a.algorithm == b.algorithm):
        climb.opponents.append(rival)
        rival.opponents.append(climb)
