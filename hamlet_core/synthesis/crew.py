"""Handing batches of tasks to the workers, for as long as the budget lasts."""

import time
from collections import deque
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from threading import Event
from typing import Any, TypeVar

from hamlet_core.search.pool import Pool, WorkerLost
from hamlet_core.synthesis.sharing import Failure

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")
R = TypeVar("R")

_TICK = 0.05  # seconds between looks at the clock


@dataclass
class Crew:
    """`due` is in seconds since 1970, and `limit` is the seconds that one task may take."""

    pool: Pool
    due: float
    limit: float
    stop: Event
    on_tick: Callable[[], None]

    @property
    def must_end(self) -> bool:
        """Whether the time is up, or the user has had enough."""
        return self.stop.is_set() or time.time() > self.due

    def run(self, function: Callable[[Any, T], R], tasks: Mapping[K, T], share: float = 1.0) -> dict[K, R | Failure]:
        """The result of each task that ended in time. They begin in order, within this share of the time left."""
        waiting, last_start = deque(tasks), time.time() + share * (self.due - time.time())
        flying: dict[Future[R], K] = {}
        results: dict[K, R | Failure] = {}
        while (waiting or flying) and not self.must_end:
            while waiting and len(flying) < self.pool.size + self.pool.backlog:
                key = waiting.popleft()
                flying[self.pool.submit(function, tasks[key], self.limit)] = key
            for future in wait(flying, _TICK, FIRST_COMPLETED).done:
                results[flying.pop(future)] = self._result(future)
            if time.time() > last_start:
                waiting.clear()
            self.on_tick()
        return results

    def _result(self, future: Future[R]) -> R | Failure:
        try:
            return future.result()
        except TimeoutError:
            return Failure(f"it was stopped after {self.limit:.3g} s", timed_out=True)
        except WorkerLost as error:
            return Failure(str(error))
