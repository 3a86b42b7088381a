"""The server's factory: which function answers which message."""

import inspect
from collections.abc import Awaitable, Callable
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from hamlet_core.errors import HamletError
from hamlet_lsp.features import (
    actions,
    advice,
    completion,
    contents,
    folding,
    formatting,
    hints,
    hover,
    lenses,
    lifecycle,
    navigation,
    panels,
    rename,
    running,
    signatures,
    tokens,
)
from hamlet_lsp.features.diagnostics import Publisher
from hamlet_lsp.features.status import Herald
from hamlet_lsp.session import Session
from hamlet_lsp.view import Timing, View, view_of

_EXACT = Timing()
_AFRESH = Timing(searches=True)
_SOON = Timing(patience=0.02)
# An editor asks for these once, and adapts the answer to what is typed meanwhile.
_WHILE_TYPING = Timing(patience=0.02, outlives_edits=True)


def create_server() -> Session:
    """A server with every feature, not yet connected."""
    session = Session()
    publish = Publisher(session)
    session.on_analysis += [publish]
    session.on_rest += [publish, Herald(session)]

    session.feature(types.INITIALIZE)(lifecycle.initialize)
    session.feature(types.INITIALIZED)(lifecycle.initialized)
    session.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)(lifecycle.configure)
    session.feature(types.TEXT_DOCUMENT_DID_OPEN)(lifecycle.did_open)
    session.feature(types.TEXT_DOCUMENT_DID_CHANGE)(lifecycle.did_change)
    session.feature(types.TEXT_DOCUMENT_DID_CLOSE)(lifecycle.did_close)
    session.feature(types.TEXT_DOCUMENT_DID_SAVE)(lifecycle.files_changed)
    session.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(lifecycle.files_changed)
    session.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(lifecycle.files_changed)
    session.feature(types.WORKSPACE_SYMBOL)(contents.workspace_symbols)

    def request(method: str, answer: Callable[..., Any], options: Any = None, timing: Timing = _EXACT) -> None:
        session.feature(method, options)(_request(session, answer, timing))

    request(types.TEXT_DOCUMENT_HOVER, hover.hover)
    request(types.TEXT_DOCUMENT_CODE_ACTION, actions.code_actions, actions.OPTIONS)
    request(types.TEXT_DOCUMENT_CODE_LENS, lenses.code_lenses)
    request(types.TEXT_DOCUMENT_INLAY_HINT, hints.inlay_hints)
    request(types.TEXT_DOCUMENT_DEFINITION, navigation.definition)
    request(types.TEXT_DOCUMENT_REFERENCES, navigation.references)
    request(types.TEXT_DOCUMENT_PREPARE_RENAME, rename.prepare_rename)
    request(types.TEXT_DOCUMENT_RENAME, rename.rename, timing=_AFRESH)
    request(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, contents.document_symbols)
    request(types.TEXT_DOCUMENT_COMPLETION, completion.complete, completion.OPTIONS, _WHILE_TYPING)
    request(types.TEXT_DOCUMENT_SIGNATURE_HELP, signatures.signature_help, signatures.OPTIONS, _WHILE_TYPING)
    request(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT, navigation.highlights, timing=_SOON)
    request(types.TEXT_DOCUMENT_DOCUMENT_LINK, navigation.links)
    request(types.TEXT_DOCUMENT_FOLDING_RANGE, folding.folding_ranges)
    request(types.TEXT_DOCUMENT_FORMATTING, formatting.format_document, timing=_SOON)
    colours = tokens.Tokens()
    request(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, colours.full, tokens.LEGEND)
    request(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL_DELTA, colours.delta, tokens.LEGEND)
    request(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, colours.range, tokens.LEGEND, _SOON)

    session.command(lenses.RUN)(_command(session, running.start))
    session.command(lenses.CANCEL)(_command(session, running.cancel))
    session.command(lenses.INSERT_ADVICE)(_command(session, advice.insert_advice))
    session.command(lenses.SHOW_GRAPH)(_command(session, panels.show_graph))
    session.command(lenses.SHOW_RESULTS)(_command(session, panels.show_results))
    session.command(panels.GRAPH)(_command(session, panels.graph))
    session.command(panels.RESULTS)(_command(session, panels.results))
    return session


def _request(session: Session, answer: Callable[..., Any], timing: Timing) -> Callable[..., Any]:
    async def handle(params: Any) -> Any:
        view = await view_of(session, params.text_document.uri, timing)
        try:
            result = answer(view, params) if view else None
            return await result if inspect.isawaitable(result) else result
        except HamletError as error:
            raise _refusal(error) from error

    return handle


def _command(session: Session, act: Callable[..., Awaitable[Any]]) -> Callable[..., Any]:
    """A command is about the document as it is by then, so an edit does not drop it."""

    async def handle(uri: str, *arguments: Any) -> Any:
        await session.caught_up()
        world = session.world
        try:
            if (project := world.project(uri)) is None:
                raise HamletError(f"{uri} is not open")
            return await act(View(session, world, uri, world.texts.documents[uri].source, project), *arguments)
        except (HamletError, OSError) as error:
            raise _refusal(error) from error

    return handle


def _refusal(error: Exception) -> JsonRpcException:
    return JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value)
