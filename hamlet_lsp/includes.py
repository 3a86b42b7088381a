"""Which rule files include which, across the workspace. A fragment makes sense only within its includer."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from hamlet_core.errors import HamletError
from hamlet_core.knowledge.learned import learned_path
from hamlet_core.knowledge.program import SHIPPED_PREFIX, locate, shipped_path
from hamlet_core.knowledge.rulefile import read_rules
from hamlet_core.knowledge.rules import Origin
from hamlet_core.syntax.source import Source
from hamlet_core.syntax.statements import cut
from hamlet_core.syntax.terms import name_of, parts
from hamlet_lsp.documents import Key, Texts, key_of

SUFFIX = ".hamlet"
_MOST_ENTRIES = 50_000
_MOST_FILES = 1000
_FOREIGN = frozenset({"node_modules", "site-packages", "__pycache__"})


class _Links(NamedTuple):
    uses: tuple[Path, ...]
    has_table: bool


def find_rule_files(trees: list[Path], folders: list[Path], texts: Texts) -> dict[Key, Source]:
    """The rule files in the folders and anywhere in the trees. It is bounded: a workspace may be a home folder."""
    queue, entries = list(dict.fromkeys([*folders, *trees])), 0
    seen, found = set(queue), dict[Key, Source]()
    saved = Texts(texts.disk, {}, {})
    for folder in queue:  # the list grows as it is read
        inside = any(map(folder.is_relative_to, trees))
        with suppress(OSError, ValueError), os.scandir(folder) as listing:
            for entry in listing:
                entries += 1
                if entries > _MOST_ENTRIES or len(found) >= _MOST_FILES:
                    return found
                if entry.is_dir(follow_symlinks=False):
                    if inside and entry.name[0] != "." and entry.name not in _FOREIGN and Path(entry) not in seen:
                        queue.append(Path(entry))
                elif entry.name.endswith(SUFFIX) and (source := saved.source(Path(os.path.realpath(entry)))):
                    found[key_of(source)] = source
    return found


def target_of(written: str, source: Source) -> Path | None:
    """The file that a path in a source names, whether or not it exists."""
    try:
        return shipped_path(written) if written.startswith(SHIPPED_PREFIX) else locate(written, source)
    except (HamletError, OSError, ValueError):
        return None


class Includes(NamedTuple):
    """The graph of `use`. A policy counts as included by every other open file, and a learned file by its own."""

    texts: Texts
    saved: dict[Key, Source]
    policy: Path | None

    def sources(self) -> dict[Key, Source]:
        """Every rule file of the workspace, the open ones first."""
        buffers = {key: document.source for key, document in self.texts.buffers.items()}
        return buffers | self.saved | buffers

    def root(self, source: Source) -> Source:
        """The file to analyse for this one: itself, unless it has no table and something includes it."""
        seen = {key_of(source)}
        while includer := next((s for s in self._includers(source) if key_of(s) not in seen), None):
            if any(_links(part).has_table for part in self.below([source])):
                break
            seen.add(key_of(includer))
            source = includer
        return source

    def below(self, sources: Iterable[Source]) -> list[Source]:
        """These files, and all that they include or have learned."""
        found = list(sources)
        seen = set(map(key_of, found))
        for source in found:  # the list grows as it is read
            for path in (*_links(source).uses, *([learned_path(source.path)] if source.path else ())):
                if path not in seen and (included := self.texts.source(path)):
                    seen.add(path)
                    found.append(included)
        return found

    def above(self, source: Source) -> list[Source]:
        """This file, and all that include it."""
        found, seen = [source], {key_of(source)}
        for included in found:  # the list grows as it is read
            for includer in self._includers(included):
                if key_of(includer) not in seen:
                    seen.add(key_of(includer))
                    found.append(includer)
        return found

    def _includers(self, source: Source) -> Iterator[Source]:
        if path := source.path:
            stem = path.stem
            for key, other in self.sources().items():
                governed = path == self.policy and key in self.texts.buffers
                governed |= stem.endswith(".learned") and isinstance(key, Path) and path == learned_path(key)
                now = self.texts.source(key) if key != path and (governed or stem in other.text) else None
                if now and (governed or path in _links(now).uses):
                    yield now


def _links(source: Source) -> _Links:
    uses, has_table = _stated(source.text)
    return _Links(tuple(path for written in uses if (path := target_of(written, source))), has_table)


@lru_cache(maxsize=16)
def _stated(text: str) -> tuple[list[str], bool]:
    """Only the statements that matter here are parsed."""
    statements = "\n".join(statement for _, statement in cut(text) if statement.startswith(("use", "dataset")))
    sound = [rule.logic for rule in read_rules(Source("", statements), Origin.USER).rules if not rule.logic.flaws]
    uses = [name_of(parts(logic.head)[0]) for logic in sound if logic.name == "use"]
    return uses, any(logic.name == "dataset" for logic in sound)
