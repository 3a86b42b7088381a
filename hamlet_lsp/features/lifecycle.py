"""The start of a session, its settings, and the editor's buffers."""

from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from hamlet_lsp.client import abilities_of
from hamlet_lsp.positions import Positions
from hamlet_lsp.session import Session

_SECTION = "hamlet"


def initialize(session: Session, params: types.InitializeParams) -> None:
    """Learn what the editor can do."""
    session.abilities = abilities_of(params.capabilities)
    session.settings = session.settings.updated(params.initialization_options)
    session.positions = Positions(session.workspace.position_encoding or "utf-16")
    session.spawn(session.watch())


def initialized(session: Session, params: types.InitializedParams) -> None:
    """Only now may the editor be asked."""
    session.spawn(_ask_for_settings(session))
    session.touch(search=True)


def configure(session: Session, params: types.DidChangeConfigurationParams) -> None:
    """Some editors send the settings, and others only say that they changed."""
    if isinstance(params.settings, dict) and _SECTION in params.settings:
        _adopt(session, params.settings[_SECTION])
    else:
        session.spawn(_ask_for_settings(session))


def did_open(session: Session, params: types.DidOpenTextDocumentParams) -> None:
    """A file that is opened may have includers that are not known yet."""
    document = params.text_document
    session.texts = session.texts.with_text(document.uri, document.version, document.text)
    session.touch(search=True)


def did_change(session: Session, params: types.DidChangeTextDocumentParams) -> None:
    """Each change is the whole text."""
    document = params.text_document
    if params.content_changes:
        session.texts = session.texts.with_text(document.uri, document.version, params.content_changes[-1].text)
        session.touch()


def did_close(session: Session, params: types.DidCloseTextDocumentParams) -> None:
    """What is on disk counts again."""
    session.texts = session.texts.without(params.text_document.uri)
    session.touch(search=True)


def files_changed(session: Session, params: object) -> None:
    """A save, a change of the workspace's folders, or news from the editor's own file watcher."""
    session.touch(search=True)


async def _ask_for_settings(session: Session) -> None:
    if session.abilities.configuration:
        with suppress(JsonRpcException):
            question = types.ConfigurationParams([types.ConfigurationItem(section=_SECTION)])
            for answer in await session.workspace_configuration_async(question) or ():
                _adopt(session, answer)


def _adopt(session: Session, settings: object) -> None:
    session.settings = session.settings.updated(settings)
    session.touch()
