"""The language server over real stdio: `python -m benchmarks.server [RULE_FILE]`.

An edit's trip to its diagnostics is timed in turns with that of an empty pygls server. Then every request is timed,
idle and while AutoML runs, and the server's memory is read during 10,000 edits.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import psutil

from benchmarks.lsp_client import Client, Json
from benchmarks.rule_files import mixed, mostly_settled
from benchmarks.timing import HAMLETC, duration, print_table, side_by_side
from hamlet_core.knowledge.program import shipped_path

EMPTY_SERVER = """
from lsprotocol import types
from pygls.lsp.server import LanguageServer

server = LanguageServer("empty", "0", types.TextDocumentSyncKind.Full)

@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def changed(params):
    document = params.text_document
    server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(document.uri, [], document.version))

server.start_io()
"""
CAPABILITIES = {
    "textDocument": {
        "hover": {"contentFormat": ["markdown"]},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
    }
}
TABLE = Path(__file__).parent.parent / "examples" / "penguins.csv"
# `mixed` leaves every pipeline of its own undecided, and a run needs one that is accepted.
TO_RUN = f'dataset("{TABLE.name}", "species").\nbudget(3600).\noperator(classification, extra_trees).\n'
SCREEN = 60  # lines
ROUNDS = 21
SECONDS_A_ROW = 0.4  # with the edits between; a large file gets fewer rounds, and at least one


class Typist:
    """A server with one open file. Each edit gives its first rule a new label, so the text is never one seen before."""

    def __init__(self, command: list[str], path: Path, text: str) -> None:
        self.client, self.uri, self.text, self.versions = Client(command), path.as_uri(), text, count(1)
        path.write_text(text)
        self.client.request("initialize", {"capabilities": CAPABILITIES, "initializationOptions": {"status": True}})
        self.client.notify("initialized", {})
        document = {"uri": self.uri, "languageId": "hamlet", "version": 0, "text": text}
        self.client.notify("textDocument/didOpen", {"textDocument": document})
        self.edit()

    def type(self) -> int:
        """Send an edit, and return its version."""
        version = next(self.versions)
        text = f"typed{version} :=> forbidden([features], knn).\n{self.text}"
        change = {"textDocument": {"uri": self.uri, "version": version}, "contentChanges": [{"text": text}]}
        self.client.notify("textDocument/didChange", change)
        return version

    def edit(self) -> None:
        """Send an edit, and wait for its diagnostics."""
        version = self.type()
        self.client.wait(lambda message: (message.get("params") or {}).get("version") == version)
        self.client.log.clear()

    def command(self, name: str) -> Any:
        """Execute one of the server's commands."""
        return self.client.request("workspace/executeCommand", {"command": name, "arguments": [self.uri]})

    def requests(self) -> dict[str, Callable[[], object]]:
        """Every request, at the label or at the step of the first rule."""
        label, step = {"position": _at(0, 2)}, {"position": _at(0, 28)}
        screen = {"range": {"start": _at(0, 0), "end": _at(SCREEN, 0)}}
        whole = {"range": {"start": _at(0, 0), "end": _at(10**6, 0)}}
        asked: dict[str, Json] = {
            "hover on a rule": label,
            "hover on a step": step,
            "completion": step,
            "signatureHelp": step,
            "codeAction": {"range": {"start": _at(0, 0), "end": _at(0, 0)}, "context": {"diagnostics": []}},
            "codeLens": {},
            "inlayHint of a screen": screen,
            "inlayHint of the file": whole,
            "definition": step,
            "references": step | {"context": {"includeDeclaration": True}},
            "documentHighlight": step,
            "rename": label | {"newName": "renamed"},
            "documentSymbol": {},
            "documentLink": {},
            "foldingRange": {},
            "formatting": {"options": {"tabSize": 4, "insertSpaces": True}},
            "semanticTokens/range": screen,
            "semanticTokens/full": {},
        }
        document, request = {"textDocument": {"uri": self.uri}}, self.client.request
        return {
            **{name: partial(request, f"textDocument/{name.split()[0]}", document | p) for name, p in asked.items()},
            "workspace/symbol": partial(request, "workspace/symbol", {"query": "typed"}),
            "hamlet.graph": partial(self.command, "hamlet.graph"),
            "hamlet.results": partial(self.command, "hamlet.results"),
        }


def _at(line: int, character: int) -> Json:
    return {"line": line, "character": character}


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def request_times(typist: Typist) -> dict[str, float]:
    """Each request is the first after an edit's diagnostics, so it finds no answer ready."""

    def median(work: Callable[[], object], before: Callable[[], object] = typist.edit) -> float:
        times, end = list[float](), time.perf_counter() + SECONDS_A_ROW
        while not times or (len(times) < ROUNDS and time.perf_counter() < end):
            before()
            times.append(_seconds(work))
        return statistics.median(times)

    requests = typist.requests()
    return {
        "edit to diagnostics": median(typist.edit, lambda: None),
        **{name: median(request) for name, request in requests.items()},
        "edit, then completion at once": median(lambda: (typist.type(), requests["completion"]())),
    }


def name_a_table(typist: Typist) -> None:
    """Returns once its facts have come, so that no request is timed while it is being read."""
    typist.text += f"\n{TO_RUN}"
    typist.edit()
    while "reading the table" in str(typist.requests()["codeLens"]()):
        time.sleep(0.1)


def during_a_run(typist: Typist) -> dict[str, float]:
    """The same, from the first trial on."""

    def status(wanted: Callable[[Json], object]) -> None:
        while (message := typist.client.wait(bool)).get("method") != "hamlet/status" or not wanted(message["params"]):
            if message.get("method") == "window/showMessage" and message["params"]["type"] == 1:
                raise RuntimeError(message["params"]["message"])

    typist.command("hamlet.run")
    status(lambda params: params["running"] and params["best"])
    times = request_times(typist)
    typist.command("hamlet.cancel")
    status(lambda params: not params["running"])
    return times


def memory(typist: Typist, edits: int) -> Iterator[list[str]]:
    """The server's resident size, with the requests that an editor makes as one types."""
    process, requests = psutil.Process(typist.client.process.pid), list(typist.requests().values())[:-2]
    for done in range(1, edits + 1):
        typist.edit()
        if done % 4 == 0:
            requests[done // 4 % len(requests)]()
        if done % (edits // 5) == 0 or done == edits // 100:
            yield [f"{done:,}", f"{process.memory_info().rss / 1e6:.1f} MB"]


def main() -> None:
    """Print the tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=shipped_path("hamlet:paper"))
    parser.add_argument("--only", choices=["edits", "requests", "memory"], help="just one of the tables")
    args = parser.parse_args()
    texts = {
        args.file.name: args.file.read_text(),
        "10,000 statements, 7% of rules disputed": mostly_settled(10_000),
        "10,000 statements, 67% of rules disputed": mixed(10_000),
    }
    with tempfile.TemporaryDirectory() as scratch:
        ours = {}
        for number, (name, text) in enumerate(texts.items()):
            (folder := Path(scratch, str(number))).mkdir()
            shutil.copy(TABLE, folder)
            ours[name] = Typist([HAMLETC, "lsp"], folder / "rules.hamlet", text)
        small, *large = ours
        if args.only in (None, "edits"):
            empty = Typist([sys.executable, "-c", EMPTY_SERVER], Path(scratch, "empty.txt"), texts[small])
            times = side_by_side({"empty": empty.edit, small: ours[small].edit}, 500)
            for name in large:  # not in turns: each would be timed while the other tidies up
                times |= side_by_side({name: ours[name].edit}, 15)
            rows = [[name, duration(seconds), f"{seconds / times['empty']:.1f}x"] for name, seconds in times.items()]
            print_table(["Edit to diagnostics", "Median", "Of the empty server's"], rows)
            empty.client.stop()
        if args.only in (None, "memory"):
            print_table([f"Edits of {small}", "Memory"], memory(ours[small], 10_000))
        if args.only in (None, "requests"):
            for name, typist in ours.items():
                name_a_table(typist)
                idle, busy = request_times(typist), during_a_run(typist)
                rows = [[request, duration(idle[request]), duration(busy[request])] for request in idle]
                print_table([name, "Idle", "During a run"], rows)
        for typist in ours.values():
            typist.client.stop()


if __name__ == "__main__":
    main()
