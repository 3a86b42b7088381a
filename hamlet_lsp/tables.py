"""The facts of tables. They are computed in a child process, so that a large table never delays typing."""

import asyncio
from collections.abc import Callable, Collection
from pathlib import Path

from hamlet_core.data.profiling import cached_profile
from hamlet_core.errors import HamletError
from hamlet_core.knowledge.profile import DataRequest, TableProfile
from hamlet_lsp import chores
from hamlet_lsp.children import Children
from hamlet_lsp.documents import Stamp, stamp_of

Answer = TableProfile | str | None  # a profile, why there can be none, or None while it is being made

_TYPING_PAUSE = 0.25
_MOST_ANSWERS = 50


class Tables:
    """`answer` is called by the analysis, in its thread; all else on the event loop."""

    def __init__(self, children: Children, on_answer: Callable[[], None]) -> None:
        self._children = children
        self._on_answer = on_answer
        self._answers: dict[tuple[DataRequest, Stamp], Answer] = {}
        self._reading: dict[DataRequest, asyncio.Task[None]] = {}
        self._header: tuple[Path, Stamp, asyncio.Task[list[str]]] | None = None

    def answer(self, request: DataRequest) -> Answer:
        """What is known now. This never reads the table."""
        key = request, stamp_of(request.path)
        if len(self._answers) > _MOST_ANSWERS and key not in self._answers:
            del self._answers[next(iter(self._answers))]
        if (known := self._answers.get(key)) is None and (known := cached_profile(request)):
            self._answers[key] = known
        return known

    def read(self, wanted: Collection[DataRequest]) -> None:
        """Read these tables, and stop reading any other."""
        for request in self._reading.keys() - wanted:
            self._reading.pop(request).cancel()
        for request in wanted:
            if request not in self._reading or self._reading[request].done():
                self._reading[request] = asyncio.create_task(self._read(request))

    def columns(self, path: Path) -> "asyncio.Task[list[str]]":
        """A table's column names, for when there is no target yet and so no profile."""
        stamp = stamp_of(path)
        if self._header is None or self._header[:2] != (path, stamp):
            if self._header:
                self._header[2].cancel()
            self._header = path, stamp, asyncio.create_task(self._columns(path))
        return self._header[2]

    async def _read(self, request: DataRequest) -> None:
        await asyncio.sleep(_TYPING_PAUSE)  # no process is started for each letter of a path
        key = request, stamp_of(request.path)
        try:
            self._answers[key] = await self._children.call(chores.profile, request)
        except HamletError as error:
            self._answers[key] = str(error)
        self._on_answer()

    async def _columns(self, path: Path) -> list[str]:
        try:
            return await self._children.call(chores.columns, path)
        except HamletError:
            return []
