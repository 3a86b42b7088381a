"""The packaged extension in real VS Code. `make test-editors` runs these, and leaves pictures in build/screenshots."""

import json
import re
import shlex
import sys
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.editors.workbench import CHROMIUM_FLAGS, PATIENCE, Workbench, code_server, program, until

HAMLETC = Path(sys.executable).with_name("hamletc")
SMALL = """\
step(normalization).
step(classification).
operator(normalization, standard).
operator(classification, dt).
scale :=> mandatory([normalization], dt).
"""
# The colours of the DOT that the style sheet has not replaced with the theme's.
PAPER_COLOURS = """() => ["fill", "stroke"].flatMap((paint) =>
    [...document.querySelectorAll(`.graph [${paint}]:not([${paint}=none], [${paint}=transparent])`)]
        .filter((shape) => {
            const probe = new Option().style;
            probe.color = shape.getAttribute(paint).replace("white", "#fff").replace("black", "#000");
            return getComputedStyle(shape)[paint] === probe.color;
        })
        .map((shape) => `${paint} ${shape.getAttribute(paint)}`))"""
RUNS_INLINE_SCRIPTS = """() => {
    document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = true" }));
    return window.ran;
}"""

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """A folder on VS Code's PATH."""
    return tmp_path_factory.mktemp("programs")


@pytest.fixture(scope="module")
def address(tmp_path_factory, programs):
    with code_server(tmp_path_factory.mktemp("vscode"), programs) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("CHROMIUM_BIN", "chromium"), args=CHROMIUM_FLAGS)


@pytest.fixture
def code(browser, address, request):
    with browser.new_context(viewport={"width": 1400, "height": 800}, color_scheme="dark") as context:
        context.set_default_timeout(PATIENCE * 1000)
        workbench = Workbench(context.new_page(), address)
        yield workbench
        workbench.photograph(request.node.name)


@pytest.fixture
def small(tmp_path):
    (tmp_path / "small.hamlet").write_text(SMALL)
    return tmp_path / "small.hamlet"


def install(path):
    """Puts a hamletc there, and returns the file in which each run of it notes its process and its arguments."""
    trace = path.with_name("was-run")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'#!/bin/sh\necho $$ "$@" >> {shlex.quote(str(trace))}\nexec {shlex.quote(str(HAMLETC))} "$@"\n')
    path.chmod(0o755)
    return trace


def configure(rules, settings):
    (rules.parent / ".vscode").mkdir(exist_ok=True)
    (rules.parent / ".vscode/settings.json").write_text(json.dumps(settings))


def servers(trace):
    return [int(pid) for pid in re.findall(r"(\d+) lsp", trace.read_text())]


def test_an_untrusted_workspace_runs_nothing_until_it_is_trusted(code, small):
    by_setting = install(small.parent / "tools/hamletc")
    by_environment = install(small.parent / ".venv/bin/hamletc")
    configure(small, {"hamlet.server.path": "${workspaceFolder}/tools/hamletc"})
    code.open(small, trust=False)
    expect(code.status).to_contain_text("untrusted")

    # Highlighting needs no server: a predicate, a label and a plain name each have a colour.
    words = [code.text.get_by_text(word, exact=True).first for word in ("mandatory", "scale", "classification")]
    assert len({word.evaluate("word => getComputedStyle(word).color") for word in words}) == len(words)

    code.command("HAMLET: Restart Language Server")
    code.command("HAMLET: Run AutoML")
    trust = code.page.locator(".workspace-trust-editor").get_by_role("button", name="Trust", exact=True)
    expect(trust).to_be_visible()
    assert not by_setting.exists()
    assert not by_environment.exists()

    trust.click()
    until(lambda: by_setting.exists() and servers(by_setting), "the server to start")
    assert not by_environment.exists()


def test_a_missing_server_says_what_to_install(code, small, programs):
    code.open(small)
    expect(code.toasts).to_contain_text(
        "HAMLET's language server, hamletc, was not found. In a clone of the HAMLET repository, run `pip install .` "
        "with this project's Python (3.11 or newer), or set hamlet.server.path."
    )
    expect(code.status).to_contain_text("no server")
    code.photograph("missing-server")

    install(programs / "hamletc")
    try:
        code.toasts.get_by_role("button", name="Try Again").click()
        expect(code.status).to_contain_text("1 accepted")

        # A wrong setting is reported, although PATH has a server.
        configure(small, {"hamlet.server.path": "nowhere/hamletc"})
        expect(code.toasts).to_contain_text('hamlet.server.path is "nowhere/hamletc", which is not a working hamletc.')
        expect(code.status).to_contain_text("no server")
    finally:
        (programs / "hamletc").unlink()


def test_a_server_that_dies_is_replaced_and_knows_the_unsaved_text(code, small):
    trace = install(small.parent / ".venv/bin/hamletc")
    code.open(small)
    code.command("HAMLET: Show Problem Graph")
    code.go_to(6)
    code.page.keyboard.insert_text("operator(classification, knn).\n")
    expect(code.status).to_contain_text("3 accepted")

    psutil.Process(servers(trace)[0]).kill()
    until(lambda: len(servers(trace)) == 2, "a second server")
    code.page.keyboard.insert_text("operator(classification, rf).\n")
    expect(code.status).to_contain_text("5 accepted")
    expect(code.panel("graph").locator(".node.region", has_text="rf")).to_be_visible()

    code.command("HAMLET: Restart Language Server")
    until(lambda: len(servers(trace)) == 3 and not psutil.pid_exists(servers(trace)[1]), "a third server, alone")
    expect(code.status).to_contain_text("5 accepted")

    # A policy is a setting of the running server.
    (small.parent / "policy.hamlet").write_text("forbidden([], rf).\n")
    configure(small, {"hamlet.policy": "policy.hamlet"})
    expect(code.status).to_contain_text("3 accepted")
    assert len(servers(trace)) == 3


def test_the_python_extensions_interpreter_is_used_and_imports_nothing_from_the_workspace(code, small):
    (small.parent / "lark.py").write_text("raise SystemExit('this is not the library')")
    code.open(small)
    expect(code.status).to_contain_text("no server")
    configure(small, {"python.defaultInterpreterPath": sys.executable})
    expect(code.status).to_contain_text("1 accepted")


def test_the_whole_loop(code, penguins):
    install(penguins.parent / ".venv/bin/hamletc")
    keyboard = code.page.keyboard
    code.open(penguins)

    # The conflict is marked at both ends, and explained.
    expect(code.editor.locator(".squiggly-warning")).to_have_count(2)
    expect(code.status).to_contain_text("261 accepted · 326 undecided")
    code.go_to(7, 14)
    expect(code.hover()).to_contain_text("disagree about dt")
    code.photograph("conflict")
    keyboard.press("Escape")

    code.lens("Show graph").click()
    graph = code.panel("graph")
    trees = graph.locator(".node.rule", has_text="trees")
    expect(trees).to_have_class(re.compile("undecided"))

    assert graph.evaluate(PAPER_COLOURS) == []

    # The fix reaches the diagnostics, the status item, the hints and the graph, with nothing saved.
    code.go_to(7, 14)
    code.code_action("Prefer `trees` to `scale`")
    expect(code.text).to_contain_text("sup(trees, scale).")
    expect(code.editor.locator(".squiggly-warning")).to_have_count(0)
    expect(code.status).to_contain_text("326 accepted")
    expect(code.text).to_contain_text("defeats 261 pipelines")
    expect(trees).to_have_class(re.compile("accepted"))
    assert graph.evaluate(PAPER_COLOURS) == []
    code.go_to(7, 2)
    expect(code.hover()).to_contain_text("pipeline([normalization], dt)")
    code.photograph("hover")
    keyboard.press("Escape")

    graph.locator(".node.rule", has_text="few").click()
    code.expect_cursor(5)

    # Completion knows that a step belongs in the list.
    keyboard.press("ControlOrMeta+End")
    keyboard.type("plain :=> forbidden([discr")
    expect(code.editor.locator(".suggest-widget .monaco-list-row.focused")).to_contain_text("discretization")
    keyboard.press("Enter")
    keyboard.type("], knn).\n")
    expect(code.text).to_contain_text("plain :=> forbidden([discretization], knn).")
    expect(graph.locator(".node.rule", has_text="plain")).to_be_visible()

    code.lens("Show results").click()
    results = code.panel("results")
    expect(results.locator("main")).to_contain_text("No trials yet")
    code.lens("Run AutoML").click()
    expect(code.progress).to_be_visible()
    expect(results.locator(".summary")).to_have_text("30 trials, scored by balanced_accuracy")
    expect(code.progress).to_be_hidden()
    expect(code.lens("Run AutoML")).to_be_visible()
    best = results.locator("td.score").first.inner_text()
    expect(code.status).to_contain_text(f"best {best}")
    tried = results.locator("td code").all_inner_texts()
    assert len(tried) == 30
    assert not [pipeline for pipeline in tried if re.search(r"normalization.*dt|discretization.*knn", pipeline)]
    code.photograph("results-dark")
    code.theme("light")
    code.photograph("results-light")

    # A recommended rule goes in from the panel, comes out with one undo, and goes in again as a code action.
    advice = results.locator(".advice li").first
    conclusion = advice.locator("code").inner_text()
    advice.get_by_role("button", name="Insert").click()
    expect(code.text).to_contain_text(conclusion)
    expect(results.locator(".advice")).not_to_contain_text(conclusion)
    code.go_to(2)
    keyboard.press("ControlOrMeta+z")
    expect(code.text).not_to_contain_text(conclusion)
    expect(results.locator(".advice")).to_contain_text(conclusion)
    code.go_to(2)
    code.code_action(f"Insert recommended rule: {conclusion}")
    expect(code.text).to_contain_text(conclusion)

    # A run that would take an hour is cancelled, and keeps its trials.
    code.go_to(3)
    keyboard.press("Shift+End")
    keyboard.insert_text("budget(3600).")
    code.command("HAMLET: Run AutoML")
    expect(code.progress).to_contain_text("best")
    expect(results.locator("tbody tr").nth(30)).to_be_attached()
    code.photograph("running")
    results.get_by_role("button", name="Cancel").click()
    expect(code.progress).to_be_hidden()
    expect(results.get_by_role("button", name="Run AutoML")).to_be_visible()
    assert results.locator("tbody tr").count() > 30
    assert "sup(" not in penguins.read_text()


def test_the_graph_pans_zooms_and_follows_the_theme(code, small):
    configure(small, {"hamlet.server.path": str(HAMLETC)})
    code.open(small)
    code.command("HAMLET: Show Problem Graph")
    graph = code.panel("graph")
    node = graph.locator(".node.rule text", has_text="scale")
    fitted = node.bounding_box()

    def brightness():
        ink = node.evaluate("text => getComputedStyle(text).fill")
        return sum(map(int, re.findall(r"\d+", ink)))

    assert brightness() > 500
    code.theme("light")
    until(lambda: brightness() < 300, "dark text")

    mouse = code.page.mouse
    node.hover()
    mouse.down()
    mouse.move(fitted["x"] + fitted["width"] / 2 + 60, fitted["y"] + fitted["height"] / 2 + 40, steps=4)
    mouse.up()
    until(lambda: node.bounding_box()["x"] == pytest.approx(fitted["x"] + 60, abs=2), "the graph to move")
    mouse.wheel(0, 300)
    until(lambda: node.bounding_box()["width"] < 0.9 * fitted["width"], "the graph to shrink")
    graph.get_by_role("button", name="Fit").click()
    until(lambda: node.bounding_box() == pytest.approx(fitted, abs=2), "the graph to come back")

    graph.get_by_label("Full graph").check()
    expect(graph.locator(".node.pipeline")).to_have_count(2)


def test_rule_text_stays_text_in_the_panels(code, penguins):
    markup = "<img src=x><script>0</script></td>&amp;"
    penguins.write_text(
        f"""dataset("penguins.csv", "species"). trials(1).
        step(imputation). operator(imputation, simple_imputer).
        step(classification). operator(classification, guess).
        implementation(guess, "sklearn.dummy.DummyClassifier").
        hyperparameter(guess, constant, choice). domain(guess, constant, ["{markup}"]).
        odd :=> note("{markup}").
        other :=> -note("{markup}").
        """
    )
    configure(penguins, {"hamlet.server.path": str(HAMLETC)})
    code.open(penguins)
    code.command("HAMLET: Run AutoML")
    for command, name in [("Problem Graph", "graph"), ("Results", "results")]:
        code.command(f"HAMLET: Show {command}")
        panel = code.panel(name)
        expect(panel.locator("main")).to_contain_text(markup)
        expect(panel.locator("main img, main script")).to_have_count(0)
        # Even markup that got through would not run.
        assert not panel.evaluate(RUNS_INLINE_SCRIPTS)
