import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from pygls.uris import to_fs_path

from benchmarks.lsp_client import Refusal

RULES = """\
step(normalization). operator(normalization, minmax).
step(classification). operator(classification, knn). operator(classification, dt).
hyperparameter(knn, n_neighbors, randint). domain(knn, n_neighbors, [1, 15]).
hyperparameter(dt, min_impurity_decrease, uniform). domain(dt, min_impurity_decrease, [0.0, 0.1]).
dataset("t.csv", "y").
"""


def write_table(folder):
    """The class is in a narrow column beside a wide one of noise, so knn needs normalization."""
    rows = (f"{n % 2 + n % 7 / 100},{n * 7919 % 1009 * 1000},{'ab'[n % 2]}\n" for n in range(80))
    (folder / "t.csv").write_text("signal,noise,y\n" + "".join(rows))


def progress(editor, kind, until=lambda value: True):
    return editor.latest("$/progress", lambda p: p["value"]["kind"] == kind, lambda p: until(p["value"]))


def test_run_cancel_and_insert_the_advice(editor, tmp_path, hamletc):
    write_table(tmp_path)
    (tmp_path / "rules.hamlet").write_text(RULES)
    rules = editor.open((RULES + "budget(600).\nban :=> forbidden([], dt).\n").replace("\n", "\r\n"))
    rules.command("run")
    assert progress(editor, "begin")["value"]["cancellable"]
    report = progress(editor, "report", lambda value: "best" in value["message"])

    assert "Cancel AutoML" in rules.lenses()
    assert "syntax" in rules.type(rules.text + "oops(").codes()
    rules.type(rules.text.removesuffix("oops("))
    rules.command("run")
    assert "already running" in editor.latest("window/showMessage")["message"]
    editor.latest("hamlet/status", until=lambda status: status["running"] and status["best"] == 1)
    editor.notify("window/workDoneProgress/cancel", {"token": report["token"]})
    progress(editor, "end")

    results = rules.command("results")
    assert not results["running"] and results["trials"][0]["pipeline"] == "pipeline([normalization], knn)"
    stored = json.loads(hamletc("trials", tmp_path / "rules.hamlet", "--json").out)
    assert len(stored) == results["total"] and {trial["algorithm"] for trial in stored} == {"knn"}
    assert "Best so far: balanced_accuracy 1.0000" in rules.hover("classification, k|nn")
    assert "In the best trial" in rules.hover("n_neigh|bors")

    hints = [diagnostic for diagnostic in rules.diagnostics() if diagnostic["code"] == "recommendation"]
    [advice] = results["advice"]
    assert advice["conclusion"] == "mandatory([normalization], knn)" and advice["evidence"] in hints[0]["message"]
    title = "Insert recommended rule: mandatory([normalization], knn)"
    assert title not in rules.actions("step(", triggerKind=2)
    assert title in rules.actions("dataset", triggerKind=2, diagnostics=hints)
    editor.apply(rules.actions("step(")[title]["edit"])
    assert rules.text.endswith(":=> mandatory([normalization], knn).\r\n")
    assert "\n" not in rules.text.replace("\r\n", "")
    rules.diagnostics(until=lambda found: all(diagnostic["code"] != "recommendation" for diagnostic in found))
    assert (tmp_path / "rules.hamlet").read_text() == RULES

    loaded = {mapped.path for mapped in psutil.Process(editor.process.pid).memory_maps()}
    assert not any("numpy" in path or "pandas" in path for path in loaded)


def test_a_run_from_the_terminal_shows_up_and_all_its_advice_is_one_edit(editor, tmp_path, hamletc):
    write_table(tmp_path)
    path = tmp_path / "rules.hamlet"
    path.write_text(RULES.replace("dt", "rbf_svm").replace("min_impurity_decrease", "tol").replace("0.0,", "0.001,"))
    rules = editor.open(path)
    assert rules.command("results")["trials"] == []
    assert hamletc("run", path, "--trials", 16, "--jobs", 1).status == 0
    assert rules.codes(until=len) == ["recommendation"]
    assert [one["conclusion"] for one in rules.command("results")["advice"]] == [
        "mandatory([normalization], classification)"
    ]
    rules.type(rules.text + "operator(classification, dt).\n")  # of which nothing is known, so the rule falls in two
    assert rules.codes(until=lambda found: len(found) == 2) == ["recommendation"] * 2
    assert rules.lenses()[-2:] == ["best balanced_accuracy 1.0000 in 16 trials", "Insert recommended rules (2)"]

    edit = rules.actions("step(")["Insert all 2 recommended rules"]["edit"]
    rules.command("insertAdvice")
    assert editor.latest("workspace/applyEdit")["edit"] == edit
    assert len(edit["documentChanges"][0]["edits"]) == 1
    editor.apply(edit)
    assert "4 accepted, 2 defeated" in rules.lenses()[0]
    assert {trial["status"] for trial in rules.command("results")["trials"]} == {"accepted", "defeated"}

    page = Path(to_fs_path(rules.command("showResults")))
    assert page.parent.name == ".hamlet" and "knn_needs_normalization" in page.read_text()


def test_an_audit_shows_in_hovers_and_the_learned_file_is_followed(editor, tmp_path, hamletc):
    write_table(tmp_path)
    path, learned = tmp_path / "rules.hamlet", tmp_path / "rules.learned.hamlet"
    path.write_text(RULES + "raw :=> forbidden([normalization], knn).\n")
    rules = editor.open(path)
    assert hamletc("audit", path, "--trials", 12, "--jobs", 1).status == 0
    rules.command("results")
    assert "For knn, it costs: balanced_accuracy -0." in rules.hover("r|aw :=>")

    learned.write_text("scale :=> mandatory([normalization], knn).\nplain :=> forbidden([normalization], dt).\n")
    editor.latest("hamlet/status", until=lambda status: status["defeated"] == 2)
    rules.command("results")
    assert "from before the rules were changed" in rules.hover("r|aw :=>")
    assert "your rules outrank learned rules" in editor.open(learned).hover("sc|ale :=>")


@pytest.mark.parametrize(
    ("text", "name", "reason"),
    [
        (RULES, "untitled:Untitled-1", "save the rules"),
        ("step(", "a.hamlet", "a.hamlet:1"),
        ("p.", "a.hamlet", "table"),
    ],
)
def test_a_run_that_cannot_start_says_why(bare_editor, text, name, reason):
    bare_editor.open(text, name).command("run")
    message = bare_editor.latest("window/showMessage")
    assert message["type"] == 1 and reason in message["message"]


def test_a_run_that_fails_says_why_without_progress_support(bare_editor, tmp_path):
    write_table(tmp_path)
    bare_editor.open(RULES + "a :=> only([dt]). b :=> only([knn]).").command("run")
    assert "in the way" in bare_editor.latest("window/showMessage", until=lambda said: said["type"] == 1)["message"]
    assert bare_editor.heard("$/progress") == bare_editor.heard("hamlet/status") == []
    assert bare_editor.heard("workspace/codeLens/refresh") == []


def test_the_graph_leads_back_to_the_rules(editor, conflict):
    rules = editor.open(conflict)
    graph = rules.command("graph")
    assert all(node in graph["dot"] for node in graph["nodes"])
    assert any("forbidden([normalization], dt)" in rules.under(place["range"]) for place in graph["nodes"].values())
    assert rules.command("graph", {"full": True})["dot"] != graph["dot"]
    with pytest.raises(Refusal, match="not open"):
        editor.request("workspace/executeCommand", {"command": "hamlet.graph", "arguments": ["file:///none.hamlet"]})


def test_show_graph_draws_the_unsaved_text(editor, conflict, tmp_path):
    (tmp_path / ".hamlet").mkdir()
    (tmp_path / "precious").write_text("mine")
    (tmp_path / ".hamlet" / "rules.hamlet.svg").symlink_to(tmp_path / "precious")
    editor.open(conflict).command("showGraph")
    assert "trees" in Path(to_fs_path(editor.latest("window/showDocument")["uri"])).read_text()
    assert (tmp_path / "precious").read_text() == "mine"


def test_the_editors_death_ends_the_server_and_its_workers(start_editor, tmp_path):
    """The workspace is also full of modules that must not be imported, whatever the working folder and PYTHONPATH."""
    write_table(tmp_path)
    for name in ("numpy", "pandas", "sklearn", "duckdb"):
        (tmp_path / f"{name}.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as parent:
        editor = start_editor(pid=parent.pid, options={"jobs": 1}, cwd=tmp_path, env=os.environ | {"PYTHONPATH": "."})
        editor.enter(tmp_path).open(RULES + "budget(600).").command("run")
        progress(editor, "report", lambda value: "best" in value["message"])
        family = psutil.Process(editor.process.pid).children(recursive=True)
        assert all(process.nice() >= 5 for process in family if "hamlet_lsp.chores" not in process.cmdline())
        parent.kill()
        assert editor.process.wait(60) == 1
    assert len(family) >= 2
    deadline = time.monotonic() + 60
    while any(map(is_alive, family)):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert not (tmp_path / "ran").exists()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
