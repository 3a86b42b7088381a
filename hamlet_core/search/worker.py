"""The program of a worker process. It ends when its parent does, however that comes about."""

import ctypes
import gc
import os
import pickle
import signal
import sys
import threading
from importlib import import_module
from queue import SimpleQueue
from typing import Any, BinaryIO

from hamlet_core.streams import take_stdin

_PR_SET_PDEATHSIG = 1


def serve() -> None:
    """Take the shared value, then answer each call."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if sys.platform == "linux":  # this works even while an estimator's own code holds the interpreter lock
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    # Whatever an estimator prints or reads must not touch the pipes.
    requests, answers = os.fdopen(take_stdin(), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    gc.disable()  # the libraries make many objects as they load, and no garbage
    import_module("hamlet_core.search.evaluation")  # while the parent reads the table
    inbox = SimpleQueue[Any]()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    shared, answer = inbox.get(), True
    gc.freeze()
    gc.enable()
    while True:
        pickle.dump(answer, answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()
        function, argument = inbox.get()
        answer = function(shared, argument)


def _listen(requests: BinaryIO, inbox: SimpleQueue[Any]) -> None:
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        os._exit(1)


if __name__ == "__main__":
    serve()
