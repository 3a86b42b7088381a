"""Where trials run. The loop knows only `Pool`, so that a cluster can stand in for local processes."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Protocol, TypeVar

T = TypeVar("T")
R = TypeVar("R")


class WorkerLost(Exception):
    """A task's worker died, or had to be killed. The message says why."""


class Pool(Protocol):
    """Workers that each hold one shared value, and call `function(shared, argument)`."""

    size: int  # how many tasks run at once
    backlog: int  # how many more to keep waiting, so that no worker idles

    def share(self, shared: Any) -> None:
        """Give every worker, present and future, the value that all tasks use. Call it once, before `submit`."""

    def submit(self, function: Callable[[Any, T], R], argument: T, limit: float) -> Future[R]:
        """Queue a task, which is `running()` once a worker has begun it.

        It fails with TimeoutError after running for `limit` seconds, and with WorkerLost if its worker dies.
        """

    def close(self) -> None:
        """Abandon all tasks and end the workers, at once. It may be called again."""


class InlinePool:
    """No worker at all: tasks run in the caller. Nothing has to start, but a task that hangs cannot be stopped."""

    size = 1
    backlog = 0

    def share(self, shared: Any) -> None:
        self._shared = shared

    def submit(self, function: Callable[[Any, T], R], argument: T, limit: float) -> Future[R]:
        future = Future[R]()
        future.set_result(function(self._shared, argument))
        return future

    def close(self) -> None:
        pass


def open_pool(jobs: int | None) -> Pool:
    """This many worker processes, which start to import at once. None means one for each core, and 0 no process."""
    from hamlet_core.search.processes import ProcessPool, default_jobs

    return InlinePool() if jobs == 0 else ProcessPool(jobs or default_jobs())
