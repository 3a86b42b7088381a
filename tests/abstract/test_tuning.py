import json

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

from hamlet_core.abstract import Configuration
from hamlet_core.abstract.tuning.importance import importance, variance_shares
from hamlet_core.abstract.tuning.instances import instance_set
from hamlet_core.abstract.tuning.journal import Journal, Run
from hamlet_core.abstract.tuning.scores import p_value, scores


def runs(*seconds):
    return [Run("", Configuration(), str(at), min(time, 5), time < 5) for at, time in enumerate(seconds)]


def test_scores_follow_their_definitions():
    one, other = scores([runs(1, 0.1, 9, 9), runs(0.1, 0.1, 2, 9)])
    assert one == pytest.approx(((1 + 0.1 + 50 + 50) / 4, 0.5 + 1, 0, 2))
    assert other == pytest.approx(((0.1 + 0.1 + 2 + 50) / 4, 3, 0.5, 3))
    assert p_value(runs(1, 2, 3, 4, 4.5), runs(0.9, 1.8, 2.7, 3.6, 4)) == pytest.approx(2 / 2**5)
    assert p_value(runs(1, 2), runs(1, 2)) == 1


def test_fanova_recovers_a_known_decomposition():
    X = (np.random.default_rng(0).integers(2, size=(400, 4)) + 0.5) / 2
    signs = np.sign(X - 0.5)
    forest = RandomForestRegressor(5, random_state=0).fit(X, 2 * signs[:, 0] + signs[:, 1] * signs[:, 2])
    expected = np.zeros((4, 4))
    expected[0, 0], expected[1, 2] = 0.8, 0.2
    assert variance_shares(forest, [2] * 4) == pytest.approx(expected, abs=1e-9)


def test_importance_finds_the_parameter_that_sets_the_time():
    random = np.random.default_rng(0)
    history = []
    for at in range(80):
        configuration = Configuration({"arguments.made": random.uniform(-1, 1), "attacks.self": random.uniform(-1, 1)})
        hardness = 100 if at % 2 else 1
        history.append(Run("", configuration, str(hardness), hardness * (2 + configuration["attacks.self"]), True))
    found = importance(history, history[:2], seed=0)
    assert found.singles[0] == ("attacks.self", pytest.approx(1, abs=0.3))
    assert found.fit > 0.5


def test_a_run_that_is_cut_off_counts_tenfold_and_a_torn_line_is_dropped(tmp_path):
    settings = {"task": "CE-PR", "cutoff": 0.0001}
    instance = instance_set("er", 2, 0.5, seed=0).test[0]
    run = Journal(tmp_path / "runs", settings).measure("er", Configuration(), instance)
    assert (run.solved, run.par10) == (False, pytest.approx(0.001))
    with (tmp_path / "runs").open("a") as file:
        file.write('{"purpose": "er", "conf')
    Journal(tmp_path / "runs", settings).measure("er", Configuration(), instance)
    assert Journal(tmp_path / "runs", settings).runs == [run, run]


@pytest.mark.filterwarnings("ignore::DeprecationWarning:smac")
def test_tuning_reports_resumes_and_gives_a_usable_configuration(hamletc, tmp_path):
    for family in ("er", "ws"):
        hamletc("af", "generate", family, "-n", 110, "--degree", 16, "--count", 6, "-o", tmp_path / family)
    out = tmp_path / "out"
    call = "af", "tune", tmp_path / "er", tmp_path / "ws", "-o", out, "--untuned"
    first = hamletc(*call, "--time", 0.2)
    assert first.status == 0
    assert first.out == (out / "report.md").read_text()
    assert all(f"Table {number}." in first.out for number in (1, 2, 3))
    journal = (out / "runs.jsonl").read_text()
    recorded = [json.loads(line) for line in journal.splitlines()[1:]]
    tested = {run["instance"] for run in recorded if not run["purpose"]}
    assert len(tested) == 4
    assert recorded[0]["configuration"] == Configuration().values
    assert not tested & {run["instance"] for run in recorded if run["purpose"]}

    assert hamletc(*call, "--time", 0.2).out == first.out
    assert (out / "runs.jsonl").read_text() == journal
    costs = [run["seconds"] + run["overhead"] for run in recorded if run["purpose"] == "er"]
    assert sum(costs[:-1]) < 0.2 <= sum(costs)
    assert all(run["overhead"] > 0 for run in recorded if run["purpose"])
    assert hamletc(*call, "--time", sum(costs) + 0.1).status == 0
    longer = (out / "runs.jsonl").read_text()
    assert longer.startswith(journal) and longer != journal
    assert "other cutoff" in hamletc(*call, "--cutoff", 9).err

    solve = "af", "solve", "-p", "CE-PR", "-f", tmp_path / "er" / "er-0.apx"
    assert hamletc(*solve, "--config", out / "er.json") == hamletc(*solve)


def test_a_folder_is_not_passed_over_for_the_family_of_its_name(hamletc, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "er").mkdir()
    assert "write ./er for the folder" in hamletc("af", "tune", "er").err
    assert "./er needs two different frameworks" in hamletc("af", "tune", "./er").err


def test_a_set_must_exist_and_be_large_enough(hamletc, tmp_path):
    assert "neither a folder nor one of the families" in hamletc("af", "tune", tmp_path / "absent").err
    assert "needs two different frameworks" in hamletc("af", "tune", tmp_path).err
