"""What a run keeps on one Dask worker: the data, and child processes that run its trials.

Dask cannot stop a running task but by restarting the worker, with everyone's work on it. So our tasks only wait for a
child, which can be killed or crash alone. Calls pass through as bytes, and the worker imports no estimator.
"""

import pickle
import threading
import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

import psutil

from hamlet_core.errors import HamletError
from hamlet_core.search.processes import ProcessPool

_LONGEST_LOAD = 60  # seconds
_stations: dict[str, "_Station"] = {}


class _Station:
    def __init__(self, token: str, size: int, memory: float | None, lease: float) -> None:
        self.pool = ProcessPool(size, memory)
        self.running: set[str] = set()
        self.closed = Future[Any]()
        self.heard = threading.Event()
        threading.Thread(target=self._expire, args=(token, lease), daemon=True).start()

    def ask(self, function: Any, argument: object, limit: float) -> Any:
        future = self.pool.submit(function, argument, limit)
        wait([future, self.closed], return_when=FIRST_COMPLETED)
        return None if self.closed.done() else future.exception() or future.result()

    def _expire(self, token: str, lease: float) -> None:
        """A run that is killed cannot say so."""
        while self.heard.wait(lease) and not self.closed.done():
            self.heard.clear()
        if _stations.get(token) is self:
            leave(token)


def arrive(token: str, size: int, memory_limit: int, lease: float) -> None:
    """Start the children, within what the worker has left of its memory, until `lease` seconds pass with no `renew`."""
    leave(token)
    memory = max(1, memory_limit - psutil.Process().memory_info().rss) if memory_limit else None
    _stations[token] = _Station(token, size, memory, lease)


def renew(token: str) -> set[str]:
    """Keep the station, and name the calls that it has begun."""
    if not (station := _stations.get(token)):
        return set()
    station.heard.set()
    return station.running.copy()


def leave(token: str) -> None:
    """Kill the children and drop the data."""
    if station := _stations.pop(token, None):
        station.closed.set_result(None)
        station.heard.set()
        station.pool.close()


def load(token: str, shared: bytes) -> bool | Exception | None:
    """Give the children their shared value. True once one of them has it, and None if there is no station."""
    if not (station := _stations.get(token)):
        return None
    station.pool.share(_Packed(shared))
    answer: bool | Exception | None = station.ask(_loaded, None, _LONGEST_LOAD)
    return answer


def call(token: str, name: str, packed: bytes, limit: float) -> bytes | Exception | None:
    """The pickled answer to a `pack_call`, or why there is none. None if there is no station."""
    if not (station := _stations.get(token)):
        return None
    station.running.add(name)
    answer: bytes | Exception | None = station.ask(_answer, (packed, time.time()), limit)
    station.running.discard(name)
    return answer


def pack_call(function: Any, argument: object) -> bytes:
    """A job's due time travels as the seconds that are left, since the machines' clocks may differ."""
    return pickle.dumps((function, _shifted(argument, -time.time())), pickle.HIGHEST_PROTOCOL)


def _shifted(argument: object, seconds: float) -> object:
    from hamlet_core.search.evaluation import Job

    return argument._replace(due=argument.due + seconds) if isinstance(argument, Job) else argument


class _Packed:
    """Pickled bytes, which turn into their value on reaching a child."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self._packed,)


def _unpack(packed: bytes) -> object:
    try:
        return pickle.loads(packed)
    except Exception as error:  # this imports estimators, and so runs their packages' code
        return HamletError(f"cannot load the search: {error}")


def _loaded(shared: object, _: None) -> bool | Exception:
    return shared if isinstance(shared, HamletError) else True


def _answer(shared: object, request: tuple[bytes, float]) -> bytes:
    packed, received = request
    function, argument = pickle.loads(packed)
    return pickle.dumps(function(shared, _shifted(argument, received)), pickle.HIGHEST_PROTOCOL)
