"""Child processes. They do all that needs NumPy or pandas, and none outlives the server."""

import asyncio
import os
import pickle
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import ParamSpec, TypeVar

import psutil

from hamlet_core.errors import HamletError

P = ParamSpec("P")
T = TypeVar("T")

_NICENESS = 5
_LONGEST_LINE = 1 << 24


class Children:
    """Each child watches its stdin, which the system closes however the server ends."""

    def __init__(self) -> None:
        self._chores: set[Process] = set()

    async def start(self, module: str, *arguments: str) -> Process:
        """Run a module of ours where no Python file of the workspace can be imported in place of a library."""
        return await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", module, *arguments),
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            cwd=Path(sys.executable).parent,  # an empty entry of PYTHONPATH means the working folder
            env={**os.environ, "PYTHONSAFEPATH": "1", "PYTHONIOENCODING": "utf-8"},  # their children inherit it
            limit=_LONGEST_LINE,
        )

    async def call(self, chore: Callable[P, T], *arguments: P.args, **keywords: P.kwargs) -> T:
        """Call a function of `chores` in a new process, which cancelling kills. Raises HamletError."""
        child = await self.start(chore.__module__)
        assert child.stdin and child.stdout and child.stderr
        self._chores.add(child)
        try:
            child.stdin.write(pickle.dumps((chore, arguments, keywords)))
            answer, messages = await asyncio.gather(child.stdout.read(), child.stderr.read())
            status = await child.wait()
        finally:
            self._chores.discard(child)
            _kill(child)
        if status:
            raise HamletError(last_words(messages, status))
        result: T = pickle.loads(answer)
        return result

    def end(self) -> None:
        """Kill the chores, as Graphviz keeps one from watching. A run ends by itself, keeping its trials."""
        for child in self._chores:
            _kill(child)


def give_way(child: Process) -> None:
    """Lower the priority of a child and of those that it will start, so that typing comes first on a busy machine."""
    with suppress(psutil.Error):
        psutil.Process(child.pid).nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", _NICENESS))


def last_words(stderr: bytes, status: int) -> str:
    """Why a child failed: its `error:` message, or else its last line."""
    text = "\n" + stderr.decode(errors="replace").strip()
    _, found, message = text.rpartition("\nerror: ")
    return (message if found else text.splitlines()[-1]) or f"the process ended with status {status}"


def _kill(child: Process) -> None:
    if child.returncode is None:
        with suppress(ProcessLookupError):
            child.kill()
