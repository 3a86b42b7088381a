import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import hamlet_core
from hamlet_core.search.store import store_path
from tests.search import misbehaving
from tests.search.conftest import SPACE, make_table


def test_a_run_ends_with_the_pipeline_its_estimate_and_a_model(project, hamletc):
    project.rules("only([knn]). mandatory([standard], knn). forbidden([features], knn).")
    status, out, err = hamletc("run", project.file, "--time", 600, "--jobs", 1)
    assert status == 0
    assert "Best      pipeline([normalization], knn)" in out
    assert "balanced_accuracy on new data, 95% interval 0." in out
    assert 'Baseline  0.5000  always "no"' in out
    assert err.splitlines() == [
        'table.csv: 150 rows and 4 columns, to predict "y" (2 classes).',
        "Scoring balanced_accuracy by 5-fold stratified cross-validation.",
        "Searching 1 accepted pipeline (9 defeated) for 600 s, on 1 worker.",
    ]
    assert set(hamlet_core.load(project.folder / "rules.joblib").predict(make_table())) == {"yes", "no"}


def test_trials_and_seed_repeat_exactly_in_parallel(project):
    def once(hash_seed, monkeypatch):
        monkeypatch.setenv("PYTHONHASHSEED", hash_seed)
        shutil.rmtree(project.folder / ".hamlet", ignore_errors=True)
        result = json.loads(project.start("--trials", 40, "--seed", 5, "--jobs", 2, "--json").communicate()[0])
        with closing(sqlite3.connect(store_path(project.file))) as db:
            trials = db.execute("SELECT configuration, state, folds FROM trials ORDER BY number").fetchall()
        return result | {"seconds": None}, trials

    project.rules("ensemble(3).")
    with pytest.MonkeyPatch.context() as patch:
        first, second = once("1", patch), once("2", patch)
    assert first == second
    assert first[0]["trials"] == len(first[1]) == 40
    assert first[0]["best"].keys() >= {"steps", "algorithm", "score"}


def test_the_leaderboard(project, hamletc):
    assert hamletc("trials", project.file) == (0, "", "There are no trials yet; `hamletc run` makes them.\n")
    assert not (project.folder / ".hamlet").exists()
    best = project.search(25).best
    listed = json.loads(hamletc("trials", project.file, "--json").out)
    assert len(listed) == 25
    assert (listed[0]["score"], listed[0]["status"], listed[0]["elapsed"]) == (best.score, "ok", best.elapsed)
    lines = hamletc("trials", project.file).out.splitlines()
    assert lines[1].split()[:2] == ["1", f"{best.score:.4f}"]
    assert lines[-1] == "and 5 more; --all lists them"
    project.rules("only([dt]).")
    assert "defeated" in hamletc("trials", project.file, "--all").out
    project.rules('ignore("b").')
    assert "the store holds 25 others" in hamletc("trials", project.file).err


def test_the_leaderboard_needs_no_numerical_library(project):
    project.search(2)
    script = """if True:
        import sys
        from hamlet_core.cli.main import main
        main(["trials", sys.argv[1]])
        print({"numpy", "sklearn", "pandas"} & sys.modules.keys())"""
    lines = subprocess.check_output([sys.executable, "-c", script, project.file], text=True).splitlines()
    assert (len(lines), lines[-1]) == (4, "set()")


def test_a_newer_or_damaged_store_is_refused_and_left_alone(project, hamletc):
    project.search(1)
    path = store_path(project.file)
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    assert "written by a newer hamletc (format 99" in hamletc("trials", project.file).err
    path.write_bytes(b"not a database" * 20)
    status, _, err = hamletc("run", project.file, "--jobs", 1)
    assert (status, path.read_bytes()) == (1, b"not a database" * 20)
    assert "move that file away" in err


@pytest.mark.parametrize(
    ("output", "complaint"),
    [
        ("table.csv", "is the table itself"),
        ("rules.hamlet", "rule file itself"),
        ("no/m", "no folder"),
        (".", "folder"),
    ],
)
def test_a_bad_place_for_the_model_is_refused_before_the_search(project, hamletc, output, complaint):
    status, _, err = hamletc("run", project.file, "--jobs", 1, "-o", project.folder / output)
    assert (status, complaint in err) == (1, True)
    assert not (project.folder / ".hamlet").exists()


@pytest.mark.parametrize("option", ["--time=0", "--time=nan", "--time=1m", "--trials=0", "--jobs=0", "--seed=-1"])
def test_a_wrong_option_is_a_wrong_call(project, hamletc, option):
    assert hamletc("run", project.file, option).status == 2


def test_a_users_class_needs_permission_unless_it_is_defeated(project, hamletc):
    project.rules(space=misbehaving.rules("well"))
    status, _, err = hamletc("run", project.file, "--jobs", 1)
    assert (status, "--allow-import tests" in err) == (1, True)
    project.rules("forbidden([], odd).", misbehaving.rules("well"))
    assert hamletc("run", project.file, "--jobs", 1).status == 0


def test_a_script_needs_no_main_guard(project):
    script = project.folder / "script.py"
    script.write_text(
        "import hamlet_core\n"
        "from hamlet_core.search.run import RunOptions, run_search\n"
        "print('once')\n"
        "print(len(run_search(hamlet_core.analyze('rules.hamlet', trials=3), RunOptions(jobs=1)).trials))\n"
    )
    done = subprocess.run([sys.executable, script], cwd=project.folder, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("once\n3\n", "")


def test_an_editor_sends_unsaved_text_and_cancels_by_closing_stdin(project):
    child = project.start("--editor", "--time", 600)
    unsaved = f'{SPACE} dataset("table.csv", "y"). only([dt]).'
    print(json.dumps({os.fspath(project.file): unsaved}), file=child.stdin, flush=True)
    for line in child.stdout:
        if (event := json.loads(line)).get("best"):
            child.stdin.close()
    assert (event["event"], event["ending"], event["best"]["algorithm"]) == ("done", "interrupted", "dt")
    assert (child.wait(), child.stderr.read()) == (130, "")
    assert (project.folder / "rules.joblib").exists()


def test_trials_are_judged_on_the_table_that_their_run_was_given(project, hamletc):
    table = project.folder / "table.csv"
    project.file.write_text(SPACE)
    project.search(6, data=table, target="age")
    status, out, err = hamletc("trials", project.file, "--json")
    assert (status, {trial["verdict"] for trial in json.loads(out)}) == (0, {"accepted"})
    assert err == f"note: Using --data {table} --target age, as the latest run did.\n"
    assert "Regressor(" in hamletc("export", project.file).out
    project.rules()
    assert f"--data {table} --target age; add that" in hamletc("trials", project.file).err
    project.file.write_text(SPACE)
    table.unlink()
    assert "which is not there now" in hamletc("trials", project.file).err


def test_an_output_takes_the_place_of_no_rule_file_or_model(project, hamletc):
    model, other, table = (project.folder / name for name in ("rules.joblib", "other.joblib", "table.csv"))
    model.write_text("a model of the user's own")
    assert "is not a model that hamletc saved" in hamletc("run", project.file, "--jobs", 1).err
    assert model.read_text() == "a model of the user's own"
    project.search(2).model.save(model)
    shutil.copy(model, other)
    before = other.read_bytes(), project.file.read_bytes()
    for command in (["predict", model, table], ["export", model]):
        assert "is a model, and the" in hamletc(*command, "-o", other).err
        assert "is a rule file, and the" in hamletc(*command, "-o", project.file).err
    assert hamletc("refit", model, "-o", project.file).status == 1
    assert (other.read_bytes(), project.file.read_bytes()) == before
    assert hamletc("export", model, "--policy", project.file).status == 2
