"""What a feature is given: one document, as analysed, and the means to name places and edits in it."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified

from hamlet_core.analysis import Analysis
from hamlet_core.knowledge.rules import Rule
from hamlet_core.syntax.diagnostic import Edit
from hamlet_core.syntax.source import Source, Span
from hamlet_lsp.documents import key_of
from hamlet_lsp.outline import Outline
from hamlet_lsp.projects import Project, World
from hamlet_lsp.protocol import TEXTS_WHEN_ASKED
from hamlet_lsp.session import Session


class View(NamedTuple):
    """`source` is the document's text now. The analysis is of that text, unless the feature chose not to wait.

    `world` is the one that the project belongs to. The session's moves on whenever a feature waits for something.
    """

    session: Session
    world: World
    uri: str
    source: Source
    project: Project

    @property
    def analysis(self) -> Analysis:
        """That of the document, or of the file that includes it."""
        return self.project.analysis

    @property
    def outline(self) -> Outline:
        """The document's statements and words."""
        return self.session.outlines.of(self.source)

    @property
    def rules(self) -> list[Rule]:
        """The document's statements that parse, in order."""
        return next((file.rules for file in self.analysis.program.files if self.holds(file.source)), [])

    def holds(self, source: Source) -> bool:
        """Whether a source is this document."""
        return key_of(source) == key_of(self.source)

    def offset(self, position: types.Position) -> int:
        """The cursor's place in the text."""
        return self.session.positions.offset(self.source, position)

    def range(self, span: Span) -> types.Range:
        """A span as the editor names it."""
        return self.session.positions.range(span)

    def uri_of(self, source: Source) -> str | None:
        """None for a source that is in no file."""
        return self.uri if self.holds(source) else self.session.texts.uri(source)

    def location(self, span: Span) -> types.Location | None:
        """None where the span is in no file."""
        uri = self.uri_of(span.source)
        return types.Location(uri, self.range(span)) if uri else None

    def edit(self, edits: Iterable[Edit]) -> types.WorkspaceEdit:
        """One undoable edit. With versions, the editor refuses it where the user has typed on."""
        changes: dict[str, list[types.TextEdit]] = {}
        for span, text in edits:
            if location := self.location(span):
                changes.setdefault(location.uri, []).append(types.TextEdit(location.range, text))
        if not self.session.abilities.versioned_edits:
            return types.WorkspaceEdit(changes=changes)
        versions = {uri: document.version for uri, document in self.world.texts.documents.items()}
        named = {uri: types.OptionalVersionedTextDocumentIdentifier(uri, versions.get(uri)) for uri in changes}
        return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(named[u], e) for u, e in changes.items()])


class Timing(NamedTuple):
    """How a request waits for the analysis."""

    patience: float | None = None  # the seconds after which it makes do with the last analysis
    outlives_edits: bool = False  # else it is dropped once its document has changed
    searches: bool = False  # it first looks at the workspace's files again


async def view_of(session: Session, uri: str, timing: Timing) -> View | None:
    """The document as it was when the request came. None if it was not open."""
    asked = TEXTS_WHEN_ASKED.get().documents.get(uri)

    def wanted() -> bool:
        return timing.outlives_edits or session.texts.documents.get(uri) is asked

    if timing.searches:
        session.touch(search=True)
    with suppress(TimeoutError):
        async with asyncio.timeout(timing.patience if uri in session.world.roots else None):
            await session.caught_up(wanted)
    if not wanted():
        raise JsonRpcContentModified
    project = session.world.project(uri)
    return View(session, session.world, uri, asked.source, project) if asked and project else None
