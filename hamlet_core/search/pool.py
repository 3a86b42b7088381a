"""Where trials run. The loop knows only `Pool`, so that a cluster can stand in for local processes."""

import re
from collections.abc import Callable
from concurrent.futures import Future
from importlib.util import find_spec
from typing import Any, Protocol, TypeVar

from hamlet_core.errors import HamletError
from hamlet_core.search.events import Listener

T = TypeVar("T")
R = TypeVar("R")


class WorkerLost(Exception):
    """A task's worker died, or had to be killed. The message says why."""


class WorkersGone(HamletError):
    """No more tasks can run. Those that wait fail with this, as do any later ones."""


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


def open_cluster(url: str, jobs: int | None, tell: Listener) -> Pool:
    """The workers of a Dask scheduler: at most `jobs` of their threads, or all."""
    address = re.fullmatch(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[\da-fA-F:]+\]):(\d{1,5})/?", url.strip())
    if not address or not 0 < int(address[1]) < 2**16:
        raise HamletError(f"{url!r} is not a Dask scheduler's address, which has the form tcp://HOST:8786")
    if not find_spec("distributed"):
        raise HamletError("a scheduler needs Dask; install it with `pip install 'hamletc[dask]'`")
    from hamlet_core.search.cluster import ClusterPool

    return ClusterPool(address[0].removesuffix("/"), jobs, tell)
