"""The search within one algorithm: what to try next, given its best trial so far."""

from collections import Counter, deque
from math import inf
from typing import NamedTuple

from hamlet_core.argumentation.status import Status
from hamlet_core.search.moves import Moves
from hamlet_core.search.records import Trial
from hamlet_core.search.tuning import LocalSearch
from hamlet_core.space.configuration import Configuration

# How often each move is made at first. Those that find something are then made more often.
_MOVES = {"step": 4.0, "reshape": 2.0, "swap": 2.0, "redraw": 2.0, "grow": 2.0, "anywhere": 1.0}
_GROWTH = 3
_STRIDES = (1.0, 0.5)  # of the last gainful change, to try on top of it


class Idea(NamedTuple):
    """A configuration, and the move that led to it."""

    configuration: Configuration
    move: str = "start"
    search: LocalSearch | None = None
    ticket: str = ""


class Arm:
    """An algorithm's accepted configurations, or its undecided ones.

    The two are searched apart, since a trial that can never win must not crowd out one that can.
    """

    def __init__(self, moves: Moves, status: Status) -> None:
        self.moves, self.status = moves, status
        self.starts = deque[Configuration]()
        self.home: Configuration | None = None  # to move away from while there is no best trial
        self.best: Trial | None = None
        self.fitness = -inf
        self.spent = 0.0  # seconds, those expected of running trials included
        self.pace = 1.0  # measured seconds for each modelled one
        self.asked = 0
        self.running = 0
        self.stale = 0  # trials since the best one
        self.exhausted = False
        self._search: LocalSearch | None = None
        self._onward = deque[Configuration]()
        self._tries, self._wins = Counter[str](), Counter[str]()

    def suggest(self, *, far: bool = False) -> Idea:
        """The next idea, which may have been had before. `far` gives up on the neighbourhood of the best."""
        if self._onward:
            return Idea(self._onward.popleft(), "onward")
        if self.starts:
            return Idea(self.starts.popleft())
        origin = self.best.configuration if self.best else self.home
        if origin and not far:
            weights = [share * (1 + self._wins[move]) / (8 + self._tries[move]) for move, share in _MOVES.items()]
            move = self.moves.rng.choices(list(_MOVES), weights)[0]
            if idea := self._near(origin, move):
                return idea
        return Idea(self.moves.anywhere(), "anywhere")

    def learn(self, idea: Idea, trial: Trial | None = None, fitness: float = -inf) -> None:
        """Hear how an idea did. Without a trial, it was not worth trying."""
        better = fitness > self.fitness + 1e-12
        if idea.search:
            idea.search.tell(idea.ticket, fitness if better else None)
        if trial:
            self._tries[idea.move] += 1
            self.stale += 1
        if better:
            self._wins[idea.move] += 1
            self.best, self.fitness, self.stale = trial, fitness, 0
            if idea.search is not self._search:
                self._search = None

    def press_on(self, before: Configuration, idea: Idea) -> None:
        """Next, go further the way that led to the idea. Starting points that differ in several values show none."""
        best = idea.configuration
        if idea.move != "start" or len(set(best.stages[-1].values) - set(before.stages[-1].values)) == 1:
            self._onward = deque(filter(None, (self.moves.onward(before, best, stride) for stride in _STRIDES)))

    def _near(self, best: Configuration, move: str) -> Idea | None:
        if move == "step" and self.best:
            self._search = self._search or LocalSearch(
                self.moves.region, best, self.fitness, self.moves.rng.getrandbits(30)
            )
            if asked := self._search.ask():
                return Idea(asked[1], move, self._search, asked[0])
            self._search = None  # the next one takes long steps again
            return None
        if move == "grow":
            return Idea(grown, move) if (grown := self.moves.scaled(best, _GROWTH)) else None
        near = {"reshape": self.moves.reshape, "swap": self.moves.swap, "redraw": self.moves.redraw}
        configuration = near[move](best) if move in near else None
        return Idea(configuration, move) if configuration else None
