"""pygls's protocol, made fit for a long session on large files."""

import json
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, cast

from lsprotocol import types
from pygls.protocol import LanguageServerProtocol
from pygls.protocol.json_rpc import MsgId, RPCMessage

from hamlet_lsp.documents import Texts

if TYPE_CHECKING:
    from hamlet_lsp.session import Session

Json = dict[str, Any]

# A handler begins only after later messages were taken in, but its positions refer to the texts as they were.
TEXTS_WHEN_ASKED: ContextVar[Texts] = ContextVar("texts")


class Protocol(LanguageServerProtocol):
    """An answer may be plain JSON, which is sent as it is: lsprotocol's converter would copy each part of it."""

    def handle_message(self, message: RPCMessage) -> None:
        """Also drop the future that pygls keeps for ever for each notification."""
        self._request_futures = {key: future for key, future in self._request_futures.items() if not future.done()}
        TEXTS_WHEN_ASKED.set(cast("Session", self._server).texts)
        super().handle_message(message)

    def notify_plainly(self, method: str, params: Json) -> None:
        """Send a notification whose parameters are JSON already. pygls would look for cycles in each part of it."""
        assert self.writer
        message = {"jsonrpc": self.VERSION, "method": method, "params": params}
        body = json.dumps(message, separators=(",", ":"), check_circular=False).encode()
        self.writer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    def _send_response(self, msg_id: MsgId, result: Any = None, error: types.ResponseError | None = None) -> None:
        self._send_data({"jsonrpc": self.VERSION, "id": msg_id} | ({"error": error} if error else {"result": result}))
