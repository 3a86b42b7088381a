"""A `Pool` on a Dask cluster, which others may be using, and whose workers may come and go.

One thread talks to the scheduler. It keeps a station (see station.py) on each worker, and feeds it through one lane for
each of the worker's threads. A trial is an ordinary Dask task, so it takes its turn with other users' tasks.
"""

import asyncio
import pickle
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from queue import SimpleQueue
from typing import Any
from uuid import uuid4

import distributed

from hamlet_core.errors import HamletError
from hamlet_core.search import station
from hamlet_core.search.events import Listener, Remark
from hamlet_core.search.pool import R, T, WorkerLost, WorkersGone
from hamlet_core.search.versions import difference

# Seconds.
_CONNECTING = 5.0  # for the scheduler's first answer, and again for a first worker
_PATROL = 0.25  # between looks at the list of workers
_QUEUING = 3.0  # that a trial waits behind others' tasks before another worker may have it
_LEASE = 60.0  # that a station outlives a run that was killed, and that a run outlives its last worker
_LEAVING = 5.0

_MOST_TRIES = 3  # of one worker, and of one trial whose workers die
_DATA_SHARE = 0.25  # of a worker's memory limit, at most: it holds the data, as does each child, twice while loading


@dataclass(order=True)
class _Task:
    number: int
    future: Future[Any] = field(compare=False)
    call: tuple[Callable[[Any, Any], Any], Any]
    limit: float
    losses: int = 0


@dataclass
class _Host:
    """A worker that the scheduler lists."""

    lanes: int = 0  # none while it is not in use
    work: asyncio.Task[None] | None = None
    failures: int = 0
    fault: str | None = None  # why it is left out


class ClusterPool:
    """A `Pool`. It raises HamletError unless the cluster has a worker that can run our trials."""

    def __init__(self, url: str, most: int | None, tell: Listener) -> None:
        """At most `most` trials run at once. `tell` hears, during `submit`, of workers that are lost or left out."""
        self.size = self.backlog = 0  # they never shrink, so that a lost worker does not change what is tried
        self._url, self._most, self._tell = url, most, tell
        self._token = f"hamletc-{uuid4().hex}"
        self._numbers = count()
        self._hosts: dict[str, _Host] = {}
        self._vetted: set[str] = set()
        self._warnings = SimpleQueue[str]()
        self._tasks = asyncio.PriorityQueue[_Task]()
        self._shared, self._sharing, self._scattering = b"", asyncio.Event(), asyncio.Lock()
        self._client: Any = None
        self._scattered: Any = None
        self._opened = Future[None]()
        self._loop = asyncio.new_event_loop()
        self._main = self._loop.create_task(self._serve())
        self._thread = threading.Thread(target=self._run, daemon=True)
        try:
            with warnings.catch_warnings(action="ignore", category=distributed.versions.VersionMismatchWarning):
                self._thread.start()
                self._opened.result()
        except BaseException:
            self.close()
            raise

    def share(self, shared: Any) -> None:
        self._shared = pickle.dumps(shared, pickle.HIGHEST_PROTOCOL)
        self._loop.call_soon_threadsafe(self._sharing.set)

    def submit(self, function: Callable[[Any, T], R], argument: T, limit: float) -> Future[R]:
        while not self._warnings.empty():
            self._tell(Remark("warning", self._warnings.get()))
        task = _Task(next(self._numbers), Future(), (function, argument), limit)
        self._loop.call_soon_threadsafe(self._tasks.put_nowait, task)
        return task.future

    def close(self) -> None:
        if not self._main.cancelling():
            with suppress(RuntimeError):  # the loop has ended
                self._loop.call_soon_threadsafe(self._main.cancel)
        self._thread.join(3 * _LEAVING)
        self._shared = b""

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(asyncio.wait([self._main]))

    async def _serve(self) -> None:
        try:
            await self._connect()
        except HamletError as error:
            reason = str(error)
        except Exception as error:  # Dask raises many kinds, and more where the port is some other server's
            if self._opened.done():
                reason = f"the scheduler at {self._url} no longer answers"
            else:
                why = "nothing answers" if isinstance(error, OSError) else f"{type(error).__name__}: {error}"
                reason = f"cannot reach a Dask scheduler at {self._url}: {why}; give the address that it printed"
        while self._opened.done():  # until `close`
            (await self._tasks.get()).future.set_exception(WorkersGone(reason))
        self._opened.set_exception(HamletError(reason))

    async def _connect(self) -> None:
        self._client = distributed.Client(  # type: ignore[no-untyped-call]
            self._url, timeout=_CONNECTING, asynchronous=True, set_as_default=False, direct_to_workers=False
        )
        try:
            await asyncio.wait_for(self._client, _CONNECTING)
            await self._patrol()
        finally:
            work = [host.work for host in self._hosts.values() if host.work]
            for task in work:
                task.cancel()
            await asyncio.gather(*work, return_exceptions=True)
            with suppress(Exception):
                await asyncio.wait_for(self._client.close(), _LEAVING)

    async def _patrol(self) -> None:
        """Follow the workers as they come and go. It ends only by raising."""
        began = staffed = time.monotonic()
        while True:
            identity = await asyncio.wait_for(self._client.scheduler.identity(n_workers=-1), _LEASE)
            self._muster(identity["workers"])
            hosts = self._hosts
            faults = [f"the worker at {address} {host.fault}" for address, host in hosts.items() if host.fault]
            if hosts and len(faults) == len(hosts):
                more = [f"and {len(faults) - 3} more"] if len(faults) > 3 else []
                raise HamletError("\n  ".join([f"no worker of {self._url} can run the trials", *faults[:3], *more]))
            in_use = {address: host.lanes for address, host in hosts.items() if host.lanes}
            if ready := sum(lanes for address, lanes in in_use.items() if address in self._vetted):
                staffed = time.monotonic()
                if not self._opened.done() and (self._vetted.issuperset(in_use) or staffed > began + _CONNECTING):
                    self.size = self.backlog = ready
                    self._opened.set_result(None)
                self.size = self.backlog = max(self.size, ready)
            elif time.monotonic() - staffed > (_LEASE if hosts or self._opened.done() else _CONNECTING):
                raise HamletError(
                    f"the cluster at {self._url} has no workers; start one with `dask worker {self._url}`"
                )
            await asyncio.sleep(_PATROL)

    def _muster(self, workers: dict[str, Any]) -> None:
        for address in self._hosts.keys() - workers.keys():
            if work := self._hosts.pop(address).work:
                work.cancel()
            if address in self._vetted:
                self._vetted.remove(address)
                self._warnings.put(f"The worker at {address} has gone. Its unfinished trials are run again.")
        for address in sorted(
            workers, key=lambda at: workers[at]["metrics"].get("task_counts", {}).get("executing", 0)
        ):
            host, threads = self._hosts.setdefault(address, _Host()), workers[address]["nthreads"]
            room = self._most - sum(other.lanes for other in self._hosts.values()) if self._most else threads
            if room and not host.lanes and not host.fault:
                host.lanes = min(room, threads)
                host.work = asyncio.create_task(self._tend(address, host, workers[address]["memory_limit"] or 0))

    async def _tend(self, address: str, host: _Host, memory: int) -> None:
        """One station's life. If it ends with the worker still listed and not at fault, the patrol starts another."""
        there = partial(self._there, address)
        try:
            if fault := await difference(there):
                raise HamletError(fault)
            self._vetted.add(address)
            try:
                await there(station.arrive, self._token, host.lanes, memory, _LEASE)
                async with asyncio.TaskGroup() as group:
                    group.create_task(self._renew(address))
                    await self._load(address, memory)
                    for _ in range(host.lanes):
                        group.create_task(self._lane(address, host))
            finally:
                if address in self._hosts:
                    with suppress(Exception):  # its lease will end it
                        await asyncio.wait_for(there(station.leave, self._token), _LEAVING)
        except* HamletError as errors:
            host.fault = str(errors.exceptions[0])
        except* Exception as errors:
            host.failures += 1
            if host.failures == _MOST_TRIES:
                host.fault = f"keeps failing: {errors.exceptions[0]!r}"
        host.lanes = 0
        if host.fault:
            self._vetted.discard(address)
            self._warnings.put(f"The worker at {address} is left out: it {host.fault}.")

    async def _renew(self, address: str) -> None:
        while True:
            await asyncio.sleep(_LEASE / 10)
            await self._there(address, station.renew, self._token)

    async def _load(self, address: str, memory: int) -> None:
        """The data leaves this machine once, and passes from worker to worker, unless all that hold it are lost."""
        await self._sharing.wait()
        if memory and len(self._shared) > _DATA_SHARE * memory:
            sizes = f"{memory / 2**20:,.0f} MiB, and the data takes {len(self._shared) / 2**20:,.0f}"
            raise HamletError(f"has too little memory: its limit is {sizes}")
        async with self._scattering:
            if self._scattered is None or self._scattered.status != "finished":
                self._scattered = await self._client.scatter(self._shared, [address], hash=False, direct=False)
        answer = await self._submit(address, station.load, self._token, self._scattered)
        if answer is not True:
            raise answer or WorkerLost("its station has closed")

    async def _lane(self, address: str, host: _Host) -> None:
        while True:
            task = await self._tasks.get()
            try:
                await self._attempt(address, task)
            except BaseException:
                task.losses += 1
                if task.losses == _MOST_TRIES:
                    task.future.set_exception(WorkerLost(f"{_MOST_TRIES} workers were lost while they ran it"))
                raise
            finally:
                if not task.future.done():
                    self._tasks.put_nowait(task)
            if task.future.done():
                host.failures = 0
            else:
                await self._submit(address, bool)  # which waits for a free thread

    async def _attempt(self, address: str, task: _Task) -> None:
        """Settle the task's future, unless the worker is busy with others' tasks."""
        name = uuid4().hex
        if not task.future.running():
            task.future.set_running_or_notify_cancel()
        remote = self._submit(address, station.call, self._token, name, station.pack_call(*task.call), task.limit)
        answering = asyncio.ensure_future(remote.result())
        try:
            if not (await asyncio.wait([answering], timeout=_QUEUING))[0]:
                begun = name in await self._there(address, station.renew, self._token)
                # One that has just ended is not among them either.
                if not begun and not (await asyncio.wait([answering], timeout=_PATROL))[0] and not remote.done():
                    return
            answer = await answering
        finally:
            answering.cancel()
            remote.release()
        if isinstance(answer, bytes):
            task.future.set_result(pickle.loads(answer))
        elif isinstance(answer, TimeoutError | WorkerLost):
            task.future.set_exception(answer)
        else:
            raise answer or WorkerLost("its station has closed")

    def _submit(self, address: str, function: Callable[..., object], *args: object) -> Any:
        return self._client.submit(function, *args, key=f"hamletc-{uuid4().hex}", workers=[address])

    async def _there(self, address: str, function: Callable[..., object], *args: object) -> Any:
        """Call at once, without waiting for one of the worker's threads."""
        return (await self._client.run(function, *args, workers=[address]))[address]
