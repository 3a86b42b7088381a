import json
import shutil
import time

import pandas as pd
import pytest

from hamlet_core.api import analyze
from hamlet_core.argumentation.status import Status
from hamlet_core.recommend.storage import stored_advice
from hamlet_core.search.leaderboard import open_store
from hamlet_core.search.operators import Builder
from hamlet_core.search.run import RunOptions, run_search

pytestmark = pytest.mark.usefixtures("trained")

TRUE = {"mandatory([normalization], knn)", "forbidden([features], knn)"}
LINEAR = 'operator(TASK, lr). hyperparameter(lr, "C", loguniform). domain(lr, "C", [0.1, 10.0]).\n'


def advice(hamletc, path, *options, trials=12):
    if trials:
        assert hamletc("run", path, "--trials", trials).status == 0
    result = hamletc("recommend", path, "--json", *options)
    assert result.status == 0, result.err
    return {rule["conclusion"]: rule for rule in json.loads(result.out)}


@pytest.mark.parametrize(
    ("task", "metric"),
    [("classification", "balanced_accuracy"), ("classification", "roc_auc"), ("regression", "neg_mean_squared_error")],
)
def test_a_run_leaves_true_rules_ready_for_any_metric(hamletc, ring, trained, task, metric):
    path = ring(f"metric({metric}).", task=task)
    assert json.loads(hamletc("run", path, "--trials", 12, "--json").out)["recommendations"] == 2
    trained.clear()
    found = advice(hamletc, path, trials=0)
    assert set(found) == TRUE and not trained
    assert all(0 < rule["interval"][0] < rule["gain"] < rule["interval"][1] for rule in found.values())


def test_the_command_the_editor_and_the_report_agree_and_applying_keeps_the_evidence(hamletc, ring):
    path = ring()
    found = advice(hamletc, path)
    assert [one.conclusion for one in stored_advice(analyze(path))] == list(found)
    assert hamletc("report", path, "-o", path.with_suffix(".html")).status == 0
    assert all(rule["evidence"] in path.with_suffix(".html").read_text() for rule in found.values())
    assert hamletc("recommend", path, "--apply").out.split()[:4] == ["#", "rule", "gain", "interval"]
    evidence = found["mandatory([normalization], knn)"]["evidence"]
    assert f"% {evidence}\nknn_needs_normalization :=> " in path.read_text()
    assert advice(hamletc, path, "--all", trials=0) == {}


@pytest.mark.parametrize(("seed", "metric"), [(1, "balanced_accuracy"), (2, "balanced_accuracy"), (3, "neg_log_loss")])
def test_shuffled_labels_give_no_rule(hamletc, ring, seed, metric):
    assert advice(hamletc, ring(f"{LINEAR}metric({metric}).", shuffled=True, seed=seed), trials=16) == {}


def test_a_step_without_effect_is_not_recommended_however_common(hamletc, ring):
    path = ring("operator(TASK, dt). only([dt]). forbidden([features], dt). step(imputation).")
    assert advice(hamletc, path) == {}


def test_a_learner_that_bears_gaps_is_not_said_to_need_imputation_for_its_other_steps_sake(hamletc, ring):
    path = ring(
        "step(imputation). operator(imputation, simple_imputer). step(rebalancing). operator(rebalancing, smote)."
        "operator(TASK, dt). only([dt]). forbidden([normalization], dt).\nmandatory([features, rebalancing], dt)."
    )
    path.write_text(rules := path.read_text().replace("n_components, [1]", "n_components, [3]"))
    table = pd.read_csv(path.with_name("t.csv"))
    table.assign(c=table.c.mask(table.index % 9 == 0)).to_csv(path.with_name("t.csv"), index=False)
    run_search(analyze(path, trials=4), RunOptions(jobs=0))
    path.write_text(rules.rpartition("\n")[0])
    assert "mandatory([imputation], dt)" not in advice(hamletc, path, "--time", 600, trials=0)


def test_an_operator_a_value_and_a_hopeless_algorithm(hamletc, ring):
    path = ring(f"{LINEAR}operator(normalization, binarizer). forbidden([features], TASK).")
    path.write_text(path.read_text().replace("[5, 9]", "[5, 9, 290]"))
    advice(hamletc, path, trials=40)
    found = advice(hamletc, path, "--time", 600, trials=0)
    assert {"mandatory([standard], knn)", "restrict(knn, n_neighbors, [5, 9])", "forbidden([], lr)"} <= set(found)
    assert hamletc("recommend", path, "--apply").status == hamletc("check", path, "--strict").status == 0


def test_testing_advice_changes_nothing_in_the_search_and_trains_nothing_defeated(hamletc, ring, trained):
    path = ring(f"{LINEAR}r :=> mandatory([normalization], knn). s :=> forbidden([features], lr).")
    plain = run_search(analyze(path, trials=6), RunOptions(jobs=0, store=False))
    alone, runs = len(trained), []
    for _ in range(2):
        shutil.rmtree(path.parent / ".hamlet", ignore_errors=True)
        result = json.loads(hamletc("run", path, "--trials", 6, "--json").out)
        trials = json.loads(hamletc("trials", path, "--json", "--all").out)
        runs.append((result["estimate"], [t["score"] for t in trials], advice(hamletc, path, trials=0)))
    assert runs[0] == runs[1] and runs[0][:2] == (plain.estimate.value, [entry.score for entry in plain.entries])
    space = analyze(path).space
    assert len(trained) > 3 * alone and all(space.status(one) is Status.ACCEPTED for one in trained)


def test_trials_that_no_run_tested_are_tested_on_that_runs_folds(hamletc, ring):
    path = ring()
    run_search(analyze(path, trials=12, seed=7, metric="accuracy"), RunOptions(jobs=0))
    assert stored_advice(analyze(path)) == []
    found = advice(hamletc, path, "--time", 600, trials=0)
    assert set(found) == TRUE and all("Verified: accuracy" in rule["evidence"] for rule in found.values())


def test_a_conflict_gets_the_sup_that_the_data_favours_but_only_when_picked(hamletc, ring):
    path = ring(f"{LINEAR}raw :=> forbidden([normalization], knn). scale :=> mandatory([normalization], knn).")
    found = advice(hamletc, path, "--apply", trials=20)
    [(first, rule), *_] = found.items()
    assert (first, rule["clashes"], rule["applied"]) == ("sup(scale, raw)", ["raw"], False)
    assert hamletc("recommend", path, "--apply", "--pick", 1).status == 0
    assert path.read_text().endswith("\nsup(scale, raw).\n") and not analyze(path).space.counts().undecided
    assert first not in advice(hamletc, path, trials=0)


def test_a_conflict_about_nothing_gets_no_sup(hamletc, ring):
    path = ring("operator(TASK, dt). a :=> forbidden([normalization], dt). b :=> mandatory([normalization], dt).")
    assert not any(rule.startswith("sup") for rule in advice(hamletc, path, trials=20))
    assert "neither side of 1 open conflict" in hamletc("recommend", path).err


def test_a_timed_run_tests_midway_and_then_goes_on_searching(hamletc, ring, monkeypatch):
    """The clock is one that only the fits move."""
    path, now, fit = ring(LINEAR), [time.time()], Builder.fit

    def slow(*arguments, **options):
        now[0] += 0.5
        return fit(*arguments, **options)

    monkeypatch.setattr(Builder, "fit", slow)
    monkeypatch.setattr(time, "time", lambda: now[0])
    result = json.loads(hamletc("run", path, "--time", 80, "--json").out)
    assert result["ending"] == "time" and result["recommendations"]
    analysis = analyze(path)
    with open_store(analysis) as store:
        key = store.runs()[0].fingerprint
        probes, trials = ([one.elapsed for one in found] for found in (store.probes(key), store.trials(key)))
    assert 0.65 * 80 <= min(probes) <= max(probes) < max(trials)
