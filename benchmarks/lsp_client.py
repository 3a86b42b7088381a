"""A small blocking LSP client on real stdio, for the server's benchmark and tests."""

import json
import queue
import subprocess
import threading
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

Json = dict[str, Any]


class Refusal(Exception):
    """The server answered with an error."""

    def __init__(self, error: Json) -> None:
        super().__init__(error["message"])
        self.code = error["code"]


class Client:
    """`log` holds all that the server has sent, as far as it has been waited for."""

    def __init__(self, command: Sequence[str], **popen: Any) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **popen)
        self.log: list[Json] = []
        self.answers: dict[str, Any] = {}  # to the server's own requests, by method
        self._inbox: queue.SimpleQueue[Json | None] = queue.SimpleQueue()
        self._ids = count(1)
        threading.Thread(target=self._read, daemon=True).start()

    def send(self, *messages: Json) -> None:
        """In one write."""
        assert self.process.stdin
        bodies = [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages]
        self.process.stdin.write(b"".join(b"Content-Length: %d\r\n\r\n%b" % (len(body), body) for body in bodies))
        self.process.stdin.flush()

    def notify(self, method: str, params: Any = None) -> None:
        """Send a notification."""
        self.send({"method": method, "params": params})

    def request(self, method: str, params: Any = None) -> Any:
        """Send a request and wait for its result. Raises Refusal."""
        number = next(self._ids)
        self.send({"id": number, "method": method, "params": params})
        answer = self.wait(lambda message: message.get("id") == number and "method" not in message)
        if "error" in answer:
            raise Refusal(answer["error"])
        return answer["result"]

    def wait(self, wanted: Callable[[Json], object], timeout: float = 120) -> Json:
        """The next message that is wanted."""
        while message := self._inbox.get(timeout=timeout):
            self.log.append(message)
            if "method" in message and "id" in message:
                self.send({"id": message["id"], "result": self.answers.get(message["method"])})
            if wanted(message):
                return message
        raise EOFError("the server has ended")

    def stop(self) -> int:
        """Shut the server down, and return its exit status."""
        self.request("shutdown")
        self.notify("exit")
        return self.process.wait(30)

    def _read(self) -> None:
        stream, length = self.process.stdout, 0
        assert stream
        for line in stream:
            if line.startswith(b"Content-Length:"):
                length = int(line.split()[1])
            elif line == b"\r\n":
                self._inbox.put(json.loads(stream.read(length)))
            else:
                assert line.startswith(b"Content-Type:"), line
        self._inbox.put(None)
