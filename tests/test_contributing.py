"""The additions that CONTRIBUTING.md shows, made to the real product."""

import re
import sys
from pathlib import Path
from textwrap import dedent

import numpy as np

from benchmarks.lsp_client import Client
from hamlet_core import analyze
from hamlet_core.checks import registry
from hamlet_core.knowledge import catalog, signatures
from hamlet_core.search.operators import Builder
from hamlet_core.space.configuration import Configuration, Stage

GUIDE = (Path(__file__).parents[1] / "CONTRIBUTING.md").read_text(encoding="utf-8")
OPERATOR, SIGNATURE, CHECK, FEATURE = map(dedent, re.findall(r"(?s)```python\n(.*?) *```", GUIDE))
SERVER = """
from hamlet_lsp import server, stdio
session = server.create_server()
session.feature(types.TEXT_DOCUMENT_SELECTION_RANGE)(server._request(session, selection_ranges, server.Timing()))
stdio.create_server = lambda: session
stdio.serve()
"""


def test_the_operator(monkeypatch):
    for entry, module, table in (OPERATOR, catalog, catalog.OPERATORS), (SIGNATURE, signatures, signatures.SIGNATURES):
        monkeypatch.setitem(table, *eval(f"{{{entry}}}", vars(module)).popitem())
    rules = """use("hamlet:paper"). operator(normalization, normalizer).
        hyperparameter(normalizer, norm, choice). domain(normalizer, norm, ["l1", "l3"])."""
    assert [(found.code, found.span.text) for found in analyze(rules).diagnostics] == [("bad-value", '"l3"')]
    stages = Stage("normalization", "normalizer", (("norm", "l1"),)), Stage("classification", "dt", ())
    fitted = Builder("classification").fit(Configuration(stages), np.array([[1.0, 2], [20, 10]]), np.array([0, 1]))
    assert fitted.outputs(np.array([[100.0, 200], [0.2, 0.1]]), 2).argmax(axis=1).tolist() == [0, 1]


def test_the_diagnostic(monkeypatch):
    exec(CHECK, names := {})
    monkeypatch.setattr(registry, "CHECKS", (*registry.CHECKS, names["check"]))
    [found] = analyze('use("hamlet:paper"). budget(90000).').diagnostics
    assert (found.code, found.span.text, len(found.fixes)) == ("long-budget", "90000", 1)


def test_the_editor_feature(tmp_path):
    client, document = Client([sys.executable, "-c", FEATURE + SERVER]), {"uri": (tmp_path / "kb.hamlet").as_uri()}
    try:
        client.request("initialize", {"processId": None, "capabilities": {}})
        client.notify("initialized", {})
        opened = document | {"languageId": "hamlet", "version": 1, "text": "wide. tall."}
        client.notify("textDocument/didOpen", {"textDocument": opened})
        asked = {"textDocument": document, "positions": [{"line": 0, "character": 8}]}
        [found] = client.request("textDocument/selectionRange", asked)
    finally:
        client.stop()
    assert [found["range"][end]["character"] for end in ("start", "end")] == [6, 11]
