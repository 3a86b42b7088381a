"""Ask and tell: which configuration to try next. Nothing defeated is ever proposed."""

from collections import Counter
from collections.abc import Hashable, Iterable
from math import inf, sqrt
from random import Random
from typing import NamedTuple

from hamlet_core.argumentation.status import Status
from hamlet_core.search.arms import Arm, Idea
from hamlet_core.search.evaluation import Problem, below
from hamlet_core.search.floors import shortfall
from hamlet_core.search.leaderboard import Entry
from hamlet_core.search.moves import Moves
from hamlet_core.search.racing import bars_against, fold_spread, is_clear_gain
from hamlet_core.search.records import Trial
from hamlet_core.search.starts import MANY_ROWS, starting_points
from hamlet_core.search.traits import Shape, canonical, cost, obstacle
from hamlet_core.space.configuration import Configuration
from hamlet_core.space.space import Space

_NEAR_TRIES, _TRIES = 30, 300  # to find something new: near the best, and before an algorithm counts as exhausted
_COST_LEAP = 4  # a trial may cost this many times as much as the best, or this part of what its algorithm has had
_START_SHARE = 0.4  # of a trial's time limit, for a starting point
_TRIFLE = 0.05  # of the same; an algorithm whose first trial costs more waits for its turn
_LEAD, _STRIDE = 2, 6  # the leader's share against a close rival's, and the same while it gains at almost every trial
_UNTRIED = 8  # on few rows, unlike starting points gain more than the tuning of any one
_OVERHEAD = 0.005  # seconds that any trial costs
_REACH = 0.15  # the part of the leader's error that tuning may be expected to make up
_LEAST_PROMISE = 0.02
_UNDECIDED_SHARE = 0.3
_PATIENCE = 40  # trials without progress, after which an algorithm's share is halved
_SHORTFALL_WEIGHT = 1e3
_START_PATIENCE = 3  # a starting point that is not the best may still add to a blend


class Proposal(NamedTuple):
    """A configuration to try, and what `tell` needs in order to learn from it."""

    idea: Idea
    bars: tuple[float, ...]
    arm: Arm
    expected: float  # seconds


class Strategy:
    """Good defaults first, then time for each algorithm in proportion to its promise."""

    def __init__(
        self,
        space: Space,
        problem: Problem,
        shape: Shape,
        baseline: float,
        rng: Random,
        *,
        repeatable: bool,
        blending: bool = False,
        workers: int = 1,
    ) -> None:
        """A repeatable strategy counts modelled seconds in place of measured ones."""
        self.obstacles = Counter[str]()  # why ideas were sure to fail
        self._space, self._problem, self._shape = space, problem, shape
        self._baseline, self._repeatable, self._blending = baseline, repeatable, blending
        self._workers = workers  # trials that run side by side learn nothing from each other, so they count as one
        self._seen: set[Hashable] = set()
        self._arms: dict[tuple[str, Status], Arm] = {}
        starts = starting_points(space, shape, problem.objective.metric)
        for name in dict.fromkeys([*(start.pipeline.algorithm for start in starts), *space.algorithms]):
            accepted, allowed = space.accepted(name), space.allowed(name)
            if not accepted.empty:
                self._arms[name, Status.ACCEPTED] = Arm(Moves(space, accepted, shape, rng), Status.ACCEPTED)
            if allowed is not accepted and not allowed.empty:
                self._arms[name, Status.UNDECIDED] = Arm(Moves(space, allowed, shape, rng), Status.UNDECIDED)
        for start in starts:
            self._arms[start.pipeline.algorithm, space.status(start)].starts.append(start)
            if undecided := self._arms.get((start.pipeline.algorithm, Status.UNDECIDED)):
                undecided.home = undecided.home or start

    @property
    def contenders(self) -> list[Trial]:
        """Each algorithm's best trial that may win, the best first."""
        arms = [arm for arm in self._arms.values() if arm.status is Status.ACCEPTED and self._feasible(arm.best)]
        return [arm.best for arm in sorted(arms, key=lambda arm: -arm.fitness) if arm.best]

    def resume(self, entries: Iterable[Entry], limit: float) -> None:
        """Take in earlier runs' trials, as the leaderboard orders them."""
        for entry in entries:
            trial = entry.trial
            arm = self._arms.get((trial.configuration.pipeline.algorithm, entry.status))
            if arm is None:
                continue
            arm.asked += 1
            arm.spent += self._charge(trial)
            if self._fitness(trial) > arm.fitness:
                self._learn(arm, Idea(trial.configuration), trial)
            if trial.state == "pruned" and not below(self._bars(arm), trial.samples, trial.folds):
                arm.starts.append(trial.configuration)  # it lost to a trial that no longer counts
            # A failure's cause may have been mended since, and a timeout may now have the time.
            elif trial.state != "failed" and (trial.state != "timeout" or limit < 2 * trial.seconds):
                self._seen.add(self._key(arm, trial.configuration))

    def ask(self, limit: float) -> Proposal | None:
        """Something new that should take under `limit` seconds. None means that all has been tried."""
        while arms := [arm for arm in self._arms.values() if not arm.exhausted]:
            arm = self._choose(arms, limit)
            if idea := self._new_idea(arm, limit):
                expected = self._expected(arm, idea.configuration)
                arm.asked, arm.running, arm.spent = arm.asked + 1, arm.running + 1, arm.spent + expected
                patience = _START_PATIENCE if self._blending and idea.move == "start" else 1
                return Proposal(idea, self._bars(arm, patience), arm, expected)
            arm.exhausted = True
        return None

    def tell(self, proposal: Proposal, trial: Trial) -> None:
        """Learn from a trial."""
        arm = proposal.arm
        arm.running -= 1
        arm.spent += self._charge(trial) - proposal.expected
        self._learn(arm, proposal.idea, trial)

    def _learn(self, arm: Arm, idea: Idea, trial: Trial) -> None:
        before = arm.best
        arm.learn(idea, trial, self._fitness(trial))
        if arm.best is trial and before and is_clear_gain(trial, before, self._problem.objective.perfect):
            arm.press_on(before.configuration, idea)
        if arm.best is trial and not self._repeatable:
            arm.pace = trial.seconds / self._modelled(trial.configuration)

    def _choose(self, arms: list[Arm], limit: float) -> Arm:
        ahead = {arm: self._next_cost(arm, limit) for arm in arms}
        fresh = [arm for arm in arms if arm.starts and not arm.asked]
        if fresh and not any(arm.asked for arm in arms):  # a cheap one first, so that there soon is a model
            return min(fresh, key=lambda arm: (-arm.status, ahead[arm]))
        favourite = next(iter(self._arms.values()))
        if opening := [arm for arm in fresh if ahead[arm] <= limit * (1 if arm is favourite else _TRIFLE)]:
            return max(opening, key=lambda arm: arm.status)
        if self.contenders:
            arms = [arm for arm in arms if ahead[arm] <= limit or arm.best] or arms
        informed = [arm for arm in arms if arm.best or not arm.running] or arms
        leader = max(self._arms.values(), key=lambda arm: arm.fitness)
        return min(informed, key=lambda arm: (arm.spent + ahead[arm]) / self._promise(arm, leader))

    def _next_cost(self, arm: Arm, limit: float) -> float:
        """The seconds of its next starting point, which gets fewer trees where time is short."""
        if not arm.starts:
            return 0.0
        excess = self._expected(arm, arm.starts[0]) / (_START_SHARE * limit)
        if excess > 1 and (smaller := arm.moves.scaled(arm.starts[0], 0.8 / excess)):
            arm.starts[0] = smaller
        return self._expected(arm, arm.starts[0])

    def _promise(self, arm: Arm, leader: Arm) -> float:
        promise = 1.0
        if arm.best and leader.best and leader.best.score is not None:
            noise = fold_spread(leader.best) / sqrt(len(leader.best.folds))
            reach = _REACH * abs(self._problem.objective.perfect - leader.best.score) + noise + 1e-12
            # An algorithm's untried starting points may show it in quite another light.
            promise = 1 / (1 + ((leader.fitness - arm.fitness) / (reach * (3 if arm.starts else 1))) ** 2)
        if arm.best and arm is leader:
            promise = _STRIDE if arm.stale <= self._workers else _LEAD
        if arm.starts and self._shape.rows <= MANY_ROWS:
            promise = _UNTRIED * min(1.0, promise)
        share = 1.0 if arm.status is Status.ACCEPTED else _UNDECIDED_SHARE
        return share * max(promise, _LEAST_PROMISE) / (1 + arm.stale / (_PATIENCE * self._workers if arm.best else 1))

    def _new_idea(self, arm: Arm, limit: float) -> Idea | None:
        usual = self._expected(arm, arm.best.configuration) if arm.best else inf
        affordable = min(limit, max(_COST_LEAP * usual, arm.spent / self._workers / _COST_LEAP))
        for attempt in range(len(arm.starts) + _TRIES):
            idea = arm.suggest(far=attempt > _NEAR_TRIES and attempt % 2 == 0)
            if self._is_new(arm, idea.configuration):
                allowed = affordable if idea.move != "start" else limit if arm.best else inf
                if attempt >= 2 * _NEAR_TRIES or self._expected(arm, idea.configuration) <= allowed:
                    self._seen.add(self._key(arm, idea.configuration))
                    return idea
            arm.learn(idea)
        return None

    def _is_new(self, arm: Arm, configuration: Configuration) -> bool:
        if self._space.status(configuration) is not arm.status or self._key(arm, configuration) in self._seen:
            return False
        if reason := obstacle(configuration, self._shape):
            self.obstacles[reason] += 1
        return not reason

    def _key(self, arm: Arm, configuration: Configuration) -> Hashable:
        return arm.status, canonical(configuration, self._shape)

    def _bars(self, arm: Arm, patience: float = 1) -> tuple[float, ...]:
        return bars_against(arm.best, self._baseline, patience) if arm.best and self._feasible(arm.best) else ()

    def _feasible(self, trial: Trial | None) -> bool:
        return trial is not None and not shortfall(self._problem.objective.floors, trial.others)

    def _fitness(self, trial: Trial) -> float:
        """The score. Any trial under a floor is worse than all that are not, and the nearer the floor the better."""
        if trial.state != "ok" or trial.score is None:
            return -inf
        missing = shortfall(self._problem.objective.floors, trial.others)
        return -_SHORTFALL_WEIGHT * (1 + abs(self._baseline)) * (1 + missing) if missing else trial.score

    def _modelled(self, configuration: Configuration, rungs: int | None = None) -> float:
        sizes = [len(train) for train, _ in (*self._problem.samples, *self._problem.splits)][:rungs]
        return _OVERHEAD + cost(configuration, self._shape) * sum(sizes) / self._shape.rows

    def _expected(self, arm: Arm, configuration: Configuration) -> float:
        return arm.pace * self._modelled(configuration)

    def _charge(self, trial: Trial) -> float:
        if self._repeatable:
            return self._modelled(trial.configuration, len(trial.samples) + len(trial.folds) or None)
        return _OVERHEAD + trial.seconds
