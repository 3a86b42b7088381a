"""A small search for the best pipeline of each of many sides. What one side finds is tried on the others too."""

import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from itertools import islice
from math import inf
from random import Random
from typing import NamedTuple

from hamlet_core.recommend.fairness import mirrors
from hamlet_core.recommend.frontier import Frontier
from hamlet_core.recommend.lab import Lab, score_of
from hamlet_core.recommend.sides import Side, dropped, with_learner
from hamlet_core.recommend.verification import Allowance
from hamlet_core.search.evaluation import Outcome
from hamlet_core.search.moves import Moves
from hamlet_core.search.racing import bars_against
from hamlet_core.search.records import Trial
from hamlet_core.search.traits import cost, obstacle
from hamlet_core.space.configuration import Configuration

_TRIES = 100  # to find something new, before a side counts as exhausted
_LENDERS = 2  # the leading algorithms, whose steps the others try
_STEPWISE = 0.65  # of a climb's turns, for other steps; the rest are for other values, and for chance
_FIRST_TRIALS = 3  # of a climb, that may go before all else while its front has no score
_FEWEST_TRIALS = 8  # that must fit into the time; a costlier configuration is begun only for a front with no score
_CLOSING = 0.6  # of the budget, from which what is owed goes before all else, as no verdict is fair without it
_CLOSED = 0.93  # of the budget, from which nothing else is begun: a later find could not be answered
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
        self._leaders: dict[str, Trial] = {}  # by algorithm, whatever the side
        self._offered: set[str] = set()
        self._began = time.time()
        self._longest = (limits.due - self._began) * lab.bench.pool.size / _FEWEST_TRIALS
        self._prices = {start.pipeline.algorithm: cost(start, lab.shape) for start in reversed(starts)}
        self._frontiers = {climb: Frontier(lab, climb.side, self._rng) for climb in self._climbs}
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
        first = self._first()
        if not (climb := first or self._next()):
            return False
        longest = max(self._longest, self._lab.bench.budget.limit(has_winner=True)) if first else self._longest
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
        return min(able, key=lambda climb: (climb.asked, self._price(climb)), default=None)

    def _next(self) -> Climb | None:
        by_time = (time.time() - self._began) / (self._allowance.due - self._began)
        done = max(by_time, self._lab.trained / self._allowance.probes)
        owing = [climb for climb in self._climbs if climb.owed]
        if done > (_CLOSING if owing else _CLOSED):
            return min(owing, key=self._price, default=None)
        active = (climb for climb in self._climbs if climb.owed or not climb.is_exhausted)
        return min(active, key=lambda c: (self._spent[c.algorithm], not c.owed, c.asked / c.weight), default=None)

    def _price(self, climb: Climb) -> float:
        return self._prices.get(climb.algorithm, inf)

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
        lab, rng, region = self._lab, self._rng, climb.side.within[climb.algorithm]
        moves = Moves(lab.space, region, lab.shape, rng)
        if not climb.best:
            yield from (moves.anywhere() for _ in range(_TRIES))
            return
        # Steps can work together where none helps alone, and then no single move leads there.
        ahead = sorted(filter(climb.trails, self._leaders.values()), key=score_of, reverse=True)[:_LENDERS]
        yield from (
            with_learner(t.configuration, climb.best.configuration.stages[-1], region, lab.shape) for t in ahead
        )
        stepwise = islice(self._frontiers[climb].ideas(), _TRIES)
        yield from stepwise if rng.random() < _STEPWISE else ()
        for attempt in range(_TRIES):
            move = rng.choice([moves.reshape, moves.redraw, moves.redraw, moves.redraw, None])
            yield (move(climb.best.configuration) if move and attempt < _TRIES // 2 else None) or moves.anywhere()
        yield from stepwise

    def _holding(self, configuration: Configuration) -> list[Climb]:
        name = configuration.pipeline.algorithm
        return [climb for climb in self._climbs if climb.algorithm == name and climb.side.holds(configuration)]

    def _offer(self, trial: Trial) -> None:
        """A side's new best is owed to the other sides, so that none wins by having been tuned more."""
        lab, configuration = self._lab, trial.configuration
        if repr(configuration) in self._offered:
            return
        self._offered.add(repr(configuration))
        for shorter in dropped(configuration):  # first, so that a step that does nothing brings no blame on a rule
            if lab.key(shorter) == lab.key(configuration):
                self._offer(trial._replace(configuration=shorter))
        for climb in self._holding(configuration):
            if not lab.is_fit(trial):
                climb.trouble = trial.reason or ("it misses a floor" if trial.state == "ok" else climb.trouble)
                continue
            self._frontiers[climb].add(trial)
            if climb.trails(trial):
                climb.best = trial
                self._leaders[climb.algorithm] = max(self._leaders.get(climb.algorithm, trial), trial, key=score_of)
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
