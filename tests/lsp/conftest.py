"""An editor for the tests: it speaks to a real server process, and keeps buffers as an editor does."""

import re
import sys
import time
from pathlib import Path

import pytest

from benchmarks.lsp_client import Client

SPACE = """\
step(normalization).
step(features).
step(classification).
operator(normalization, minmax).
operator(features, pca).
operator(classification, dt).
operator(classification, knn).
hyperparameter(knn, n_neighbors, randint).
domain(knn, n_neighbors, [3, 20]).
"""
CONFLICT = """\
scale :=> mandatory([normalization], classification).
trees :=> forbidden([normalization], dt).
"""
RICH = {
    "textDocument": {
        "hover": {"contentFormat": ["markdown"]},
        "completion": {"completionItem": {"snippetSupport": True, "documentationFormat": ["markdown"]}},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "rename": {"prepareSupport": True},
    },
    "workspace": {
        "applyEdit": True,
        "workspaceEdit": {"documentChanges": True},
        "codeLens": {"refreshSupport": True},
        "inlayHint": {"refreshSupport": True},
    },
    "window": {"workDoneProgress": True, "showDocument": {"support": True}},
}
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Buffer:
    """Positions are converted by encoding each line, which is not how the server does it."""

    def __init__(self, editor, uri, text):
        self.editor, self.uri, self.text, self.version = editor, uri, text, 1
        editor.buffers[uri] = self
        editor.notify("textDocument/didOpen", {"textDocument": {**self.named, "languageId": "hamlet", "text": text}})

    @property
    def named(self):
        return {"uri": self.uri, "version": self.version}

    def change(self, text):
        """The message for an edit, not yet sent."""
        self.text, self.version = text, self.version + 1
        params = {"textDocument": self.named, "contentChanges": [{"text": text}]}
        return {"method": "textDocument/didChange", "params": params}

    def type(self, text):
        self.editor.send(self.change(text))
        return self

    def close(self):
        del self.editor.buffers[self.uri]
        self.editor.notify("textDocument/didClose", {"textDocument": {"uri": self.uri}})

    def position(self, offset):
        codec, size = CODECS[self.editor.encoding]
        lines = re.split(r"\r\n|\r|\n", self.text[:offset])
        return {"line": len(lines) - 1, "character": len(lines[-1].encode(codec, "surrogatepass")) // size}

    def offset(self, position):
        codec, size = CODECS[self.editor.encoding]
        start = [0, *(match.end() for match in re.finditer(r"\r\n|\r|\n", self.text))][position["line"]]
        line = re.match(r"[^\r\n]*", self.text[start:])[0].encode(codec, "surrogatepass")
        assert position["character"] * size <= len(line)
        return start + len(line[: position["character"] * size].decode(codec, "surrogatepass"))

    def under(self, range):
        return self.text[self.offset(range["start"]) : self.offset(range["end"])]

    def at(self, marked):
        """The position of `|` in a piece of the text, or of the piece's start."""
        return self.position(self.text.index(marked.replace("|", "")) + max(0, marked.find("|")))

    @property
    def whole(self):
        return {"start": self.position(0), "end": self.position(len(self.text))}

    def ask(self, method, marked=None, **params):
        place = {"position": self.at(marked)} if marked else {}
        return self.editor.request(f"textDocument/{method}", {"textDocument": {"uri": self.uri}, **place, **params})

    def command(self, name, *arguments):
        params = {"command": f"hamlet.{name}", "arguments": [self.uri, *arguments]}
        return self.editor.request("workspace/executeCommand", params)

    def hover(self, marked):
        answer = self.ask("hover", marked)
        return answer and answer["contents"]["value"]

    def actions(self, marked, **context):
        place = {"start": self.at(marked), "end": self.at(marked)}
        return {a["title"]: a for a in self.ask("codeAction", range=place, context={"diagnostics": [], **context})}

    def lenses(self):
        return [lens["command"]["title"] for lens in self.ask("codeLens")]

    def diagnostics(self, until=lambda found: True):
        """The latest for this version, once they meet the condition."""
        return self.editor.published(self.uri, until, self.version)

    def codes(self, until=lambda found: True):
        return [diagnostic["code"] for diagnostic in self.diagnostics(until)]

    def edited(self, edits):
        text = self.text
        for edit in sorted(edits, key=lambda edit: -self.offset(edit["range"]["start"])):
            start, end = self.offset(edit["range"]["start"]), self.offset(edit["range"]["end"])
            text = text[:start] + edit["newText"] + text[end:]
        return text


class Editor(Client):
    def __init__(self, folder, capabilities=RICH, encoding="utf-16", options=None, pid=None, **popen):
        self.errors = folder / "server.stderr"
        with self.errors.open("w") as errors:
            super().__init__([sys.executable, "-P", "-m", "hamlet_core", "lsp"], stderr=errors, **popen)
        self.encoding, self.buffers = encoding, {}
        self.answers = {"window/showDocument": {"success": True}, "workspace/applyEdit": {"applied": True}}
        general = {"general": {"positionEncodings": [encoding]}} if capabilities else {}
        start = {"processId": pid, "capabilities": capabilities | general, "initializationOptions": options}
        self.capabilities = self.request("initialize", start)["capabilities"]
        self.notify("initialized", {})

    def enter(self, folder, change="added"):
        self.folder = folder
        event = {"added": [], "removed": [], change: [{"uri": folder.as_uri(), "name": folder.name}]}
        self.notify("workspace/didChangeWorkspaceFolders", {"event": event})
        return self

    def leave(self):
        for buffer in list(self.buffers.values()):
            buffer.close()
        self.request("workspace/symbol", {"query": ""})
        self.log.clear()

    def open(self, text, name="rules.hamlet"):
        """`text` may be a file, and `name` a URI."""
        if isinstance(text, Path):
            return Buffer(self, text.as_uri(), text.read_bytes().decode())
        return Buffer(self, name if ":" in name else (self.folder / name).as_uri(), text)

    def heard(self, method):
        return [message.get("params") for message in self.log if message.get("method") == method]

    def latest(self, method, about=lambda params: True, until=lambda params: True):
        """The last such message about something, once it meets the condition."""
        deadline = time.monotonic() + 60
        while not ((found := list(filter(about, self.heard(method)))) and until(found[-1])):
            self.wait(lambda message: message.get("method") == method, max(0, deadline - time.monotonic()))
        return found[-1]

    def published(self, uri, until=lambda found: True, version=None):
        def ready(params):
            return params.get("version") == version and until(params["diagnostics"])

        return self.latest("textDocument/publishDiagnostics", lambda params: params["uri"] == uri, ready)["diagnostics"]

    def apply(self, edit):
        for change in edit.get("documentChanges", ()):
            buffer = self.buffers[change["textDocument"]["uri"]]
            assert change["textDocument"]["version"] == buffer.version
            buffer.type(buffer.edited(change["edits"]))


@pytest.fixture(scope="session")
def start_editor(tmp_path_factory, private_cache):
    started = []

    def start(**options):
        folder = tmp_path_factory.mktemp("editor")
        started.append(Editor(folder, **options).enter(folder))
        return started[-1]

    yield start
    for editor in started:
        if editor.process.poll() is None:
            assert editor.stop() == 0


@pytest.fixture(scope="session")
def rich_server(start_editor):
    return start_editor(options={"status": True, "jobs": 1})


@pytest.fixture(scope="session")
def bare_server(start_editor):
    return start_editor(capabilities={})


def _borrow(server, folder):
    yield server.enter(server.folder, "removed").enter(folder)
    server.leave()
    errors = server.errors.read_text()
    server.errors.write_text("")
    assert errors.strip("\0") == ""


@pytest.fixture
def editor(rich_server, tmp_path):
    """An editor that can do everything, in a workspace of its own."""
    yield from _borrow(rich_server, tmp_path)


@pytest.fixture
def bare_editor(bare_server, tmp_path):
    """An editor that declares no capability."""
    yield from _borrow(bare_server, tmp_path)


@pytest.fixture
def space():
    """Ten pipelines."""
    return SPACE


@pytest.fixture
def conflict():
    return SPACE + CONFLICT
