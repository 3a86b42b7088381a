"""The server as a process: its two streams, and its end."""

import asyncio
import logging
import os
import sys
import threading
from contextlib import suppress
from typing import NoReturn

from pygls.exceptions import JsonRpcException
from pygls.io_ import StdoutWriter, run_async

from hamlet_core.streams import take_stdin
from hamlet_lsp import garbage
from hamlet_lsp.server import create_server
from hamlet_lsp.session import Session


def serve() -> NoReturn:
    """Serve until the editor says `exit`, closes the stream or dies."""
    # On duplicates, so that nothing which prints or reads, here or in a child, can touch the protocol.
    incoming, outgoing = take_stdin(), os.dup(1)
    os.dup2(2, 1)
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_fault)
    sys.setswitchinterval(0.001)  # how long a request waits for its turn beside a long analysis
    session = create_server()
    session.protocol.set_writer(StdoutWriter(os.fdopen(outgoing, "wb")))
    garbage.take_over()
    status: object = 1
    try:
        with suppress(BrokenPipeError, KeyboardInterrupt):
            asyncio.run(_listen(session, incoming))
    except SystemExit as stop:
        status = stop.code
    session.children.end()
    os._exit(1 if status else 0)  # without waiting for an analysis that nobody will read


async def _listen(session: Session, incoming: int) -> None:
    """All messages that have arrived are taken in before any is worked on, so stale work is never begun."""
    loop, reader = asyncio.get_running_loop(), asyncio.StreamReader()

    def pump() -> None:
        with suppress(OSError, RuntimeError):
            while data := os.read(incoming, 1 << 20):
                loop.call_soon_threadsafe(reader.feed_data, data)
        with suppress(RuntimeError):  # the loop has ended first
            loop.call_soon_threadsafe(reader.feed_eof)

    threading.Thread(target=pump, daemon=True).start()
    with suppress(asyncio.IncompleteReadError):
        await run_async(threading.Event(), reader, session.protocol)


def _is_fault(record: logging.LogRecord) -> bool:
    """pygls also logs refusals that the editor is told of, and cancellations that came after the answer."""
    refusal = record.exc_info and isinstance(record.exc_info[1], JsonRpcException)
    return record.levelno >= logging.ERROR and not refusal
