"""Worker processes on this machine, any one of which can be killed and replaced.

They are plain child interpreters that speak pickle over pipes. `multiprocessing` would either fork, or import the
caller's main module again, which breaks scripts that have no `if __name__ == "__main__"`.
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, NamedTuple

import psutil

from hamlet_core.errors import HamletError
from hamlet_core.search.pool import R, T, WorkerLost

_MOST_JOBS = 8  # by default; each worker holds the table and the libraries
_LONGEST_START = 300  # seconds
_PATROL = 0.1  # seconds
_ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "NUMEXPR_NUM_THREADS",
        "LOKY_MAX_CPU_COUNT",
    ),
    "1",
)
_BROKEN = (OSError, EOFError, pickle.UnpicklingError)


def default_jobs() -> int:
    """The cores that this process may use, minding a container's quota."""
    from joblib import cpu_count

    return min(int(cpu_count()), _MOST_JOBS)


class _Task(NamedTuple):
    future: Future[Any]
    call: tuple[Callable[[Any, Any], Any], Any]
    limit: float


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "hamlet_core.search.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        )
        self.deadline = float("inf")
        self.verdict: Exception | None = None  # why it was killed

    def ask(self, message: object) -> Any:
        assert self.process.stdin and self.process.stdout
        pickle.dump(message, self.process.stdin, pickle.HIGHEST_PROTOCOL)
        self.process.stdin.flush()
        return pickle.load(self.process.stdout)

    def memory(self) -> int:
        try:
            return int(psutil.Process(self.process.pid).memory_info().rss)
        except psutil.Error:
            return 0

    def kill(self, verdict: Exception | None = None) -> None:
        self.verdict = self.verdict or verdict
        self.process.kill()

    def bury(self) -> Exception:
        """Free what it held, and say how it ended."""
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1)
        self.process.kill()
        with suppress(OSError), self.process:
            pass
        status = self.process.wait()
        if status == -9:
            return self.verdict or WorkerLost("the worker was killed, perhaps for lack of memory")
        return self.verdict or WorkerLost(f"the worker crashed ({'signal' if status < 0 else 'status'} {abs(status)})")


class ProcessPool:
    """A `Pool`. One thread feeds each worker, and another watches their time and memory."""

    def __init__(self, size: int, memory: float | None = None) -> None:
        """`memory` is how many bytes the workers may use between them."""
        self.size = self.backlog = size
        machine = psutil.virtual_memory()
        self._memory = memory or max(0.85 * machine.available, 0.5 * machine.total)  # macOS reports little as free
        self._tasks = SimpleQueue[_Task | None]()
        self._shared = Future[Any]()
        self._workers: set[_Worker] = set()
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._threads = [threading.Thread(target=job, daemon=True) for job in (*[self._feed] * size, self._patrol)]
        for thread in self._threads:
            thread.start()

    def share(self, shared: Any) -> None:
        self._shared.set_result(shared)

    def submit(self, function: Callable[[Any, T], R], argument: T, limit: float) -> Future[R]:
        future = Future[R]()
        self._tasks.put(_Task(future, (function, argument), limit))
        return future

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            for worker in self._workers:
                worker.kill()
        if not self._shared.done():
            self.share(None)
        for _ in range(self.size):
            self._tasks.put(None)
        for thread in self._threads:
            thread.join()

    def _feed(self) -> None:
        false_starts = 0
        while not self._closed.is_set():
            try:
                ready, cause = self._see_through()
            except OSError as error:
                ready, cause = False, error
            false_starts = 0 if ready else false_starts + 1
            if false_starts == 3 and (task := self._tasks.get()):
                why = "it does not answer" if isinstance(cause, TimeoutError) else cause
                task.future.set_exception(HamletError(f"cannot start a worker process: {why}"))
                return

    def _see_through(self) -> tuple[bool, Exception | None]:
        """One worker's life. Says whether it got ready to work, and how it ended."""
        with self._lock:
            if self._closed.is_set():
                return True, None
            worker = _Worker()
            self._workers.add(worker)
        ready, task = False, None
        try:
            shared = self._shared.result()
            worker.deadline = time.monotonic() + _LONGEST_START
            ready, worker.deadline = worker.ask(shared), float("inf")
            while task := self._tasks.get():
                task.future.set_running_or_notify_cancel()
                worker.deadline = time.monotonic() + task.limit
                answer = worker.ask(task.call)
                with self._lock:
                    worker.deadline = float("inf")
                task.future.set_result(answer)
                task = None
                if worker.verdict:  # killed just as it answered
                    break
        except _BROKEN:
            pass
        except Exception as error:  # were this thread to end, the search would wait for ever
            worker.kill(WorkerLost(f"the worker could not be given its work: {error}"))
        cause = worker.bury()
        with self._lock:
            self._workers.remove(worker)
        if task:
            task.future.set_exception(cause)
        return ready, cause

    def _patrol(self) -> None:
        while not self._closed.wait(_PATROL):
            with self._lock:
                for worker in self._workers:
                    if time.monotonic() > worker.deadline:
                        worker.kill(TimeoutError())
                used = {worker: worker.memory() for worker in self._workers if not worker.verdict}
                if sum(used.values()) > self._memory:
                    largest = max(used, key=used.__getitem__)
                    largest.kill(WorkerLost(f"out of memory: the worker had grown to {used[largest] / 2**30:.1f} GiB"))
