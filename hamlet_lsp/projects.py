"""One analysis for each root file, redone only when something that it read has changed."""

import logging
import os
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hamlet_core.analysis import Analysis, Options, analyze_source
from hamlet_core.errors import DataError, HamletError
from hamlet_core.knowledge.profile import DataRequest, TableProfile
from hamlet_core.knowledge.program import locate
from hamlet_core.syntax.diagnostic import Diagnostic
from hamlet_core.syntax.source import Source, Span
from hamlet_core.syntax.terms import name_of, parts
from hamlet_lsp.documents import Key, Texts, key_of
from hamlet_lsp.garbage import free_promptly
from hamlet_lsp.includes import Includes
from hamlet_lsp.tables import Answer, Tables

logger = logging.getLogger(__name__)


class Project(NamedTuple):
    """A root file's analysis, and all that went into it."""

    analysis: Analysis
    text: str
    policy: Path | None
    read: dict[Path, str | None]  # None for a file that could not be read
    table: Answer
    related: dict[Path, bool]  # whether each related table was there
    trouble: tuple[Diagnostic, ...] = ()  # what kept the analysis from being made as asked

    @property
    def key(self) -> Key:
        """That of its root."""
        return key_of(self.analysis.root)

    @property
    def awaited(self) -> DataRequest | None:
        """The table that has yet to be read."""
        return self.analysis.settings.data if self.table is None else None


class World(NamedTuple):
    """The texts at one moment, and their analyses."""

    includes: Includes
    projects: dict[Key, Project]
    roots: dict[str, Key]  # for the URI of each open document

    @property
    def texts(self) -> Texts:
        """What was analysed."""
        return self.includes.texts

    def project(self, uri: str) -> Project | None:
        """The project that a document is analysed in."""
        return self.projects[self.roots[uri]] if uri in self.roots else None


def advance(world: World, includes: Includes, tables: Tables) -> World:
    """The world for newer texts. A project that nothing has touched stays the same object."""
    projects: dict[Key, Project] = {}
    roots = {}
    for uri, document in includes.texts.documents.items():
        root = includes.root(includes.texts.buffers[key_of(document.source)].source)
        key = roots[uri] = key_of(root)
        if key not in projects:
            old = world.projects.get(key)
            projects[key] = (
                old if old and _stands(old, root, includes, tables) else _analyse(root, includes, tables, old)
            )
    return World(includes, projects, roots)


def _stands(project: Project, root: Source, includes: Includes, tables: Tables) -> bool:
    request = project.analysis.settings.data
    return (
        project.text == root.text
        and project.policy == includes.policy
        and all(_text(includes.texts, path) == text for path, text in project.read.items())
        and (request is None or tables.answer(request) == project.table)
        and all(os.path.exists(path) == existed for path, existed in project.related.items())
    )


def _text(texts: Texts, path: Path) -> str | None:
    source = texts.source(path)
    return source.text if source else None


def _analyse(root: Source, includes: Includes, tables: Tables, old: Project | None) -> Project:
    read: dict[Path, str | None] = {}
    answers: list[Answer] = [None]

    def reader(path: Path, name: str) -> Source:
        read[path] = None
        source = includes.texts.read(path, name)
        read[path] = source.text
        return source

    def profiler(request: DataRequest) -> TableProfile | None:
        answers.append(answer := tables.answer(request))
        if isinstance(answer, str):
            raise DataError(answer)
        return answer

    previous = old.analysis if old else None
    trouble: tuple[str, str, str] | None = None
    try:
        try:
            analysis = analyze_source(root, Options(policy=includes.policy), profiler, reader=reader, previous=previous)
        except HamletError as error:
            analysis = analyze_source(root, None, profiler, reader=reader, previous=previous)
            trouble = "include", f"no policy is in force: {error}", "mend the file, or the `hamlet.policy` setting"
    except Exception as error:  # a fault on one text must not silence the other files, or the next edit
        logger.exception("The analysis of %s failed", root.name)
        analysis = replace(analyze_source(Source(root.name, "", root.path)), diagnostics=())
        trouble = "internal", f"these rules could not be analysed: {error!r}", "this is a bug in HAMLET; see its log"
    free_promptly(analysis)
    read.update(dict.fromkeys(analysis.program.missing))
    found = (
        (Diagnostic(trouble[0], "error", trouble[1], Span(analysis.root, 0, 0), help=trouble[2]),) if trouble else ()
    )
    paths = (locate(name_of(parts(rule.logic.head)[1]), rule.source) for rule in analysis.program.stating("table"))
    related = {path: os.path.exists(path) for path in paths}
    return Project(analysis, root.text, includes.policy, read, answers[-1], related, found)
