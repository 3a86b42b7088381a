import gc
from random import Random

import pytest

from benchmarks.lsp_client import Refusal
from benchmarks.rule_files import mixed
from hamlet_core.syntax.source import Source
from hamlet_lsp import projects
from hamlet_lsp.includes import Includes
from hamlet_lsp.server import create_server

PIECES = [
    *"()[]⟨⟩.,:\"'%#-~_\\\n\r\f\u2028\0é🐧\ud83d",
    *["\r\n", "/*", "*/", " => ", " -> ", "X", "1e999", "dt", "pca", "sup(", "only([", "use(", "prolog(", "undercut("],
    *['use("hamlet:paper").', 'use("rules.hamlet").', 'use(".").', "validation(group(", "domain(knn, weights, ["],
]
AT_A_POSITION = "hover completion signatureHelp definition references documentHighlight prepareRename rename"
ON_THE_FILE = "codeAction inlayHint codeLens documentSymbol documentLink foldingRange formatting semanticTokens/range"


def ranges(value):
    """Every range within an answer, except those of other files."""
    if isinstance(value, dict) and "start" in value and "end" in value:
        yield value
    elif isinstance(value, dict) and value.get("uri", "rules.hamlet").endswith("rules.hamlet"):
        yield from ranges(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from ranges(item)


@pytest.mark.parametrize("seed", range(4))
def test_no_edit_and_no_position_breaks_the_server(editor, conflict, seed):
    rng, original = Random(seed), conflict + 'sup(trees, scale).\nr : step(S), ~(p) => -q(S, "🐧").\n'
    rules = editor.open(original)
    for _ in range(40):
        text = original if rng.random() < 0.3 else rules.text
        at = rng.randrange(len(text) + 1)
        rules.type(text[:at] + "".join(rng.choices(PIECES, k=rng.randrange(3))) + text[at + rng.randrange(8) :])
        anywhere = {"line": rng.randrange(20), "character": rng.randrange(60)}
        near = rules.position(min(len(rules.text), at + rng.randrange(4)))
        answers = [rules.diagnostics()]
        assert "internal" not in rules.codes()
        for method in (AT_A_POSITION + " " + ON_THE_FILE).split():
            params = {
                "position": rng.choice([anywhere, near]),
                "range": {"start": near, "end": anywhere},
                "context": {"includeDeclaration": True, "diagnostics": [], "triggerKind": 1, "isRetrigger": False},
                "options": {"tabSize": 2, "insertSpaces": True},
                "newName": "renamed",
            }
            try:
                answers.append(rules.ask(method, **params))
            except Refusal as refusal:
                assert "rename" in method.lower() and refusal.code == -32803, (method, rules.text)
        for found in ranges(answers):
            assert rules.offset(found["start"]) <= rules.offset(found["end"])
        editor.log.clear()


@pytest.mark.parametrize(
    "uri", ["untitled:Untitled-1", "file:///c%3A/My%20Rules/r%C3%A9.hamlet", "file:///C:/r.hamlet", "git:/r.hamlet?%7B"]
)
def test_any_uri_is_answered_in_its_own_spelling(editor, conflict, uri):
    rules = editor.open(conflict, uri)
    assert rules.diagnostics()[0]["relatedInformation"][0]["location"]["uri"] == uri
    assert rules.ask("definition", "[norm|alization")[0]["uri"] == uri
    editor.apply(rules.actions("trees :")["Prefer `trees` to `scale`"]["edit"])
    assert rules.codes() == ["defeated"]


def test_texts_past_the_limits_are_refused(editor):
    rules = editor.open("a .\n" * 50_001)
    assert rules.codes() == ["limit"]
    assert rules.ask("formatting", options={"tabSize": 2, "insertSpaces": True}) == rules.ask("foldingRange") == []
    assert rules.type("a(" * 40_000).ask("signatureHelp", position=rules.position(80_000)) is None


def test_a_document_that_is_not_open_has_no_answers(editor):
    assert editor.request("textDocument/codeLens", {"textDocument": {"uri": "file:///none.hamlet"}}) is None


def test_stale_edits_and_requests_are_dropped(editor):
    rules = editor.open(mixed(200))
    rules.diagnostics()
    editor.log.clear()
    hover = {"method": "textDocument/hover", "params": {"textDocument": rules.named, "position": rules.at("why1 ")}}
    edits = [rules.change(f"edit{n}.\n{rules.text}") for n in range(50)]
    cancel = {"method": "$/cancelRequest", "params": {"id": "cancelled"}}
    editor.send(*edits, {"id": "cancelled", **hover}, cancel)
    assert "accepted" in rules.hover("why0 ")
    assert len(editor.heard("textDocument/publishDiagnostics")) < 25
    assert [message["error"]["code"] for message in editor.log if message.get("id") == "cancelled"] == [-32800]


def test_a_request_is_never_answered_from_a_later_text(editor, conflict):
    rules = editor.open(conflict)
    rules.diagnostics()
    params = {"textDocument": rules.named, "position": rules.at("trees :")}
    editor.send({"id": "early", "method": "textDocument/hover", "params": params}, rules.change("a.\n" + conflict))
    assert editor.wait(lambda message: message.get("id") == "early")["error"]["code"] == -32801


def test_a_closed_stream_ends_the_server(start_editor):
    editor = start_editor()
    editor.process.stdin.close()
    editor.process.wait(30)
    assert editor.errors.read_text() == ""


def test_a_fault_in_the_compiler_is_reported_and_spares_other_files(monkeypatch):
    def analyze(source, *arguments, **keywords):
        return 1 / 0 if source.text == "fatal." else analyze_source(source, *arguments, **keywords)

    analyze_source, session = projects.analyze_source, create_server()
    monkeypatch.setattr(projects, "analyze_source", analyze)
    texts = session.texts.with_text("untitled:a", 1, "fatal.").with_text("untitled:b", 1, "fine.")
    world = projects.advance(session.world, Includes(texts, {}, None), session.tables)
    assert "ZeroDivisionError" in world.project("untitled:a").trouble[0].message
    assert world.project("untitled:b").trouble == ()


def test_an_editing_session_keeps_no_old_texts(conflict):
    session = create_server()
    for version in range(30):
        session.texts = session.texts.with_text("untitled:kept", version, f"edit{version}.\n{conflict}")
        session.world = projects.advance(session.world, Includes(session.texts, {}, None), session.tables)
        session.outlines.of(session.texts.documents["untitled:kept"].source).at(0)
    gc.collect()
    assert sum(type(thing) is Source and thing.name == "untitled:kept" for thing in gc.get_objects()) == 1


def test_an_old_analysis_is_freed_without_the_collector():
    session, sizes = create_server(), []
    text = mixed(500) + "wide :=> forbidden([features], classification). firm : reason0 -> sure. so : sure => -reason2."
    gc.disable()
    try:
        for version in range(12):
            session.texts = session.texts.with_text("untitled:freed", version, f"edit{version}.\n{text}")
            session.world = projects.advance(session.world, Includes(session.texts, {}, None), session.tables)
            sizes.append(len(gc.get_objects()))
    finally:
        gc.enable()
    assert sizes[-1] - sizes[1] < 100
    assert all(claim.arguments for claim in session.world.project("untitled:freed").analysis.framework.claims.values())
