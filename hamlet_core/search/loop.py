"""The loop: ask the strategy, keep the workers busy, store each trial as it ends, tell the strategy."""

import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from math import inf
from threading import Event
from typing import Literal

from hamlet_core.search.budget import Budget
from hamlet_core.search.evaluation import Job, Outcome, evaluate, pack
from hamlet_core.search.events import Listener, Progress, Remark
from hamlet_core.search.leaderboard import implementations_of
from hamlet_core.search.pool import Pool, WorkerLost, WorkersGone
from hamlet_core.search.preconditions import needs_of
from hamlet_core.search.records import Run, Trial
from hamlet_core.search.scoring import mean_score
from hamlet_core.search.sources import code_digests
from hamlet_core.search.store import Store
from hamlet_core.search.strategy import Proposal, Strategy
from hamlet_core.space.configuration import Configuration
from hamlet_core.space.space import Space

Ending = Literal["time", "trials", "exhausted", "interrupted", "disconnected"]

_TICK = 0.05  # seconds between looks at the clock
_QUICK = 0.3  # seconds


@dataclass(eq=False)
class _Flight:
    proposal: Proposal
    number: int
    limit: float
    future: Future[Outcome]
    began: float | None = None
    trial: Trial | None = None


@dataclass
class Loop:
    """One run's trials."""

    space: Space
    strategy: Strategy
    pool: Pool
    store: Store
    run: Run
    budget: Budget
    trials: list[Trial] = field(default_factory=list)  # those that have ended
    _flights: list[_Flight] = field(default_factory=list)  # proposed, and not yet told
    _proposed: int = 0

    def search(self, stop: Event, listener: Listener) -> Ending:
        """Go on until a limit is reached. Trials that are still running then are left to the pool to abandon."""
        try:
            while not stop.is_set():
                if self.budget.is_spent(self.strategy.contenders):
                    return "time"
                self._propose()
                if not self._flights:
                    return "trials" if self._proposed == self.budget.trials else "exhausted"
                self._collect()
                self._tell()
                done, best = len(self.trials), next(iter(self.strategy.contenders), None)
                listener(Progress("searching", self.budget.fraction(done), done, best))
        except KeyboardInterrupt:
            pass
        except WorkersGone as error:
            self._flights = [
                f for f in self._flights if f.future.done() and not isinstance(f.future.exception(), WorkersGone)
            ]
            self._record_finished()
            if not self.strategy.contenders:
                raise
            listener(Remark("warning", f"The search ends early: {error}."))
            return "disconnected"
        self._record_finished()
        return "interrupted"

    def is_spent(self) -> bool:
        """For a guest to ask while it holds up the search. Trials that have ended meanwhile are stored."""
        self._record_finished()
        return self.budget.is_spent(self.strategy.contenders)

    def _propose(self) -> None:
        budget = self.budget
        while self._has_room() and self._proposed != budget.trials:
            has_winner = bool(self.strategy.contenders)
            limit = budget.limit(has_winner)
            in_time = limit if budget.repeatable or not has_winner else min(limit, budget.longest())
            proposal = self.strategy.ask(in_time)
            if proposal is None:
                return
            configuration = proposal.idea.configuration
            job = Job(configuration, proposal.bars, needs=needs_of(self.space, configuration))
            if not budget.repeatable:
                job = job._replace(limit=limit, due=budget.due if has_winner else inf, refit=budget.refit)
            self._flights.append(_Flight(proposal, self._proposed, limit, self.pool.submit(evaluate, job, limit)))
            self._proposed += 1

    def _has_room(self) -> bool:
        """Queueing behind slow trials saves next to no time, and what is queued is chosen without their results."""
        hurried = self.budget.repeatable or any(flight.proposal.expected < _QUICK for flight in self._flights)
        return len(self._flights) < self.pool.size + (self.pool.backlog if hurried else 0)

    def _collect(self) -> None:
        if self._tellable() is None:
            wait([flight.future for flight in self._flights if not flight.trial], _TICK, FIRST_COMPLETED)
        for flight in self._flights:
            if not flight.began and (flight.future.running() or flight.future.done()):
                flight.began = time.time()
                self.budget.ready = min(self.budget.ready, flight.began)
        self._record_finished()

    def _tellable(self) -> _Flight | None:
        """In a repeatable run results are told in the order of their proposal, each followed by one new proposal."""
        return next((flight for flight in self._flights[: 1 if self.budget.repeatable else None] if flight.trial), None)

    def _tell(self) -> None:
        if (flight := self._tellable()) and flight.trial:
            self._flights.remove(flight)
            self.strategy.tell(flight.proposal, flight.trial)

    def _record_finished(self) -> None:
        for flight in self._flights:
            if not flight.trial and flight.future.done():
                flight.trial = self._record(flight)
                self.trials.append(flight.trial)

    def _record(self, flight: _Flight) -> Trial:
        now = time.time()
        try:
            outcome = flight.future.result()
        except TimeoutError:
            outcome = Outcome("timeout", flight.limit, f"it was stopped after {flight.limit:.3g} s")
        except WorkerLost as error:
            outcome = Outcome("failed", now - (flight.began or now), str(error))
        trial = trial_of(outcome, flight.proposal.idea.configuration, self.space, self.run, flight.number)
        return self.store.add_trial(trial, None if outcome.outputs is None else pack(outcome.outputs))


def trial_of(outcome: Outcome, configuration: Configuration, space: Space, run: Run, number: int) -> Trial:
    """The record of a trial that has just ended."""
    return Trial(
        configuration=configuration,
        state=outcome.state,
        score=mean_score(outcome.folds) if outcome.state in ("ok", "pruned") else None,
        folds=outcome.folds,
        samples=outcome.samples,
        others=outcome.others or {},
        seconds=outcome.seconds,
        reason=outcome.reason,
        implementations=implementations_of(configuration, space, code_digests(space, [configuration])),
        run=run.id,
        number=number,
        elapsed=time.time() - run.started,
        threshold=outcome.threshold,
    )
