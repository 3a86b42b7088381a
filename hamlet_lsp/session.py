"""The server's state, and when it works.

The event loop only takes messages and answers them. Analyses run in one other thread, always on the newest texts.
The stored trials are judged once typing pauses. Each second the same is done again, to notice changes on disk.
"""

import asyncio
import logging
import sys
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import psutil
from lsprotocol import types
from pygls.lsp.server import LanguageServer

from hamlet_lsp import garbage
from hamlet_lsp.children import Children
from hamlet_lsp.client import Abilities, Settings
from hamlet_lsp.documents import Disk, Key, Texts, path_of
from hamlet_lsp.includes import Includes, find_rule_files
from hamlet_lsp.outline import Outlines
from hamlet_lsp.positions import Positions
from hamlet_lsp.projects import Project, World, advance
from hamlet_lsp.protocol import Protocol
from hamlet_lsp.results import Results, read_results
from hamlet_lsp.tables import Tables

if TYPE_CHECKING:
    from hamlet_lsp.features.running import Run

_POLL_SECONDS = 1.0
_TYPING_PAUSE = 0.15

logger = logging.getLogger(__name__)


class Session(LanguageServer):
    """`texts` is what the editor has sent. `world` is what has been analysed, and may lag behind."""

    protocol: Protocol

    def __init__(self) -> None:
        super().__init__("hamlet", version("hamletc"), types.TextDocumentSyncKind.Full, protocol_cls=Protocol)
        self.abilities, self.settings, self.positions = Abilities(), Settings(), Positions()
        self.texts = Texts(Disk(), {}, {})
        self.world = World(Includes(self.texts, {}, None), {}, {})
        self.results: dict[Key, Results] = {}  # these too may lag behind
        self.runs: dict[Key, Run] = {}
        self.outlines = Outlines()
        self.children = Children()
        self.tables = Tables(self.children, self.touch)
        self.on_analysis: list[Callable[[], None]] = []
        self.on_rest: list[Callable[[], None]] = []  # typing has paused, or the results or a run have changed
        self._analyser = ThreadPoolExecutor(1, "analyser")
        self._tasks: set[asyncio.Task[None]] = set()
        self._round: asyncio.Future[None] | None = None  # the analysis under way
        self._stale = self._search = False
        self._pause: asyncio.TimerHandle | None = None
        self._reading_results = asyncio.Lock()

    @property
    def folders(self) -> list[Path]:
        """The workspace's folders."""
        uris = [folder.uri for folder in self.workspace.folders.values()] or [self.workspace.root_uri or ""]
        return [path for uri in uris if (path := path_of(uri))]

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        """Start work that nothing waits for."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def say(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        """Show the user a message."""
        self.window_show_message(types.ShowMessageParams(kind, f"HAMLET: {message}"))

    def touch(self, *, search: bool = False) -> None:
        """Something may have changed. `search` also looks through the workspace for rule files again."""
        self._stale = True
        self._search |= search
        if self._round is None:
            self._round = asyncio.get_running_loop().create_future()
            self.spawn(self._work())

    async def caught_up(self, still_wanted: Callable[[], bool] = lambda: True) -> None:
        """Wait until the texts, as they are now, have been analysed."""
        for _ in range(2):  # the round under way may have begun before they came
            behind = self.world.texts is not self.texts or self._stale
            if self._round and behind and still_wanted():
                await asyncio.shield(self._round)

    async def results_of(self, project: Project) -> Results:
        """The results as they are now."""
        async with self._reading_results:
            results = await asyncio.to_thread(read_results, project.analysis, self.results.get(project.key))
        if project.key in self.world.projects:
            self.results[project.key] = results
        return results

    def tell(self, listeners: list[Callable[[], None]]) -> None:
        """Let the features say what is new."""
        for listener in listeners:
            listener()

    async def watch(self) -> None:
        """Notice changes on disk, and the editor's death, which pygls does not."""
        editor, paused = _process(self.process_id), 0.0
        while editor is None or _is_alive(editor):
            texts = self.texts
            await asyncio.sleep(_POLL_SECONDS)
            paused = paused + _POLL_SECONDS if texts is self.texts else 0.0
            if paused and not self._round:  # a long analysis is no pause
                garbage.collect_in_a_pause(paused)
            self.touch()
        sys.exit(1)

    async def _work(self) -> None:
        loop = asyncio.get_running_loop()
        while self._round:
            search, self._stale, self._search = self._search, False, False
            try:
                self.world = await loop.run_in_executor(self._analyser, self._advance, self.texts, self.folders, search)
                self.tables.read([request for p in self.world.projects.values() if (request := p.awaited)])
                self.tell(self.on_analysis)
            except Exception:  # requests are waiting for this round to end
                logger.exception("The analysis failed")
            self._round.set_result(None)
            self._round = loop.create_future() if self._stale else None
            if self._pause:
                self._pause.cancel()
            self._pause = loop.call_later(_TYPING_PAUSE, lambda: self.spawn(self._rest()))
            rules = sum(len(project.analysis.program.rules) for project in self.world.projects.values())
            loop.call_later(0.002, garbage.collect_while_typing, rules)  # answers go first

    def _advance(self, texts: Texts, folders: list[Path], search: bool) -> World:
        saved = self.world.includes.saved
        if search:
            saved = find_rule_files(folders, [key.parent for key in texts.buffers if isinstance(key, Path)], texts)
        return advance(self.world, Includes(texts, saved, self.settings.policy_path(folders)), self.tables)

    async def _rest(self) -> None:
        if self._reading_results.locked():
            return
        self.results = {key: results for key, results in self.results.items() if key in self.world.projects}
        for project in self.world.projects.values():
            await self.results_of(project)
        self.tell(self.on_rest)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.AccessDenied)


def _process(pid: int | None) -> psutil.Process | None:
    """None also for an editor that cannot be seen from here, as from within a container."""
    try:
        return psutil.Process(pid) if pid else None
    except (psutil.Error, ValueError):
        return None
