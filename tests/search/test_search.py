"""Whole searches, with the trials in this process."""

import sys
from threading import Event

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_score
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import hamlet_core
from hamlet_core import HamletError, Status
from hamlet_core.data.dataset import dataset_from_frame, load_dataset
from hamlet_core.data.folds import make_folds
from hamlet_core.search.budget import limits_of
from hamlet_core.search.events import Progress, Remark
from hamlet_core.search.leaderboard import comparable_runs, leaderboard, open_store, rank, store_stamp
from hamlet_core.search.run import RunOptions, run_search
from tests.search import misbehaving
from tests.search.conftest import SPACE, make_table

KNN_ONLY = "only([knn]). mandatory([standard], knn). forbidden([features], knn)."


def operators(configuration):
    return [stage.operator for stage in configuration.stages]


def test_nothing_defeated_is_trained(project, fits):
    project.rules("""
        a :=> mandatory([normalization], knn).       b :=> forbidden([minmax], knn).
        c :=> mandatory([pca], dt).                  d :=> restrict(knn, n_neighbors, [4, 9]).
        e :=> mandatory_order([features, normalization], classification).
    """)
    project.search(60)
    tried = {configuration for configuration, _ in fits}
    assert len(tried) == 60
    for configuration in tried:
        steps, algorithm = configuration.pipeline
        assert steps != ("normalization", "features")
        assert ("standard" if algorithm == "knn" else "pca") in operators(configuration)
        assert 4 <= dict(configuration.stages[-1].values).get("n_neighbors", 4) <= 9
    assert {configuration.pipeline.algorithm for configuration in tried} == {"knn", "dt"}


def test_a_policy_binds_the_search(project, fits):
    project.rules("mine :=> mandatory([features], classification).")
    (policy := project.folder / "policy.hamlet").write_text("law :=> forbidden([features], classification).")
    project.search(12, policy=policy)
    assert fits
    assert not any("features" in configuration.pipeline.steps for configuration, _ in fits)


def test_undecided_pipelines_are_tried_but_never_handed_back(project):
    project.rules("""
        restrict(dt, max_depth, [1, 1]). ensemble(3).
        a :=> mandatory([normalization], knn). b :=> forbidden([normalization], knn).
    """)
    result = project.search(30)
    undecided = [entry.score for entry in result.entries if entry.status is Status.UNDECIDED and entry.state == "ok"]
    assert max(undecided) > result.best.score
    assert {trial.configuration.pipeline.algorithm for trial, _ in result.members} == {"dt"}


def test_with_nothing_accepted_the_rules_are_named_and_nothing_is_trained(project, fits):
    project.rules("a :=> mandatory([features], classification). b :=> forbidden([features], classification).")
    with pytest.raises(HamletError, match=r"in the way:\n.*a :=> mandatory.*\n.*b :=> forbidden"):
        project.search()
    assert not fits


def test_the_score_is_that_of_plain_cross_validation(project):
    project.rules(KNN_ONLY)
    best, settings = project.search(8).best, project.analyze().settings
    data = load_dataset(settings)
    plain = make_pipeline(StandardScaler(), KNeighborsClassifier(**dict(best.configuration.stages[-1].values)))
    folds = cross_val_score(plain, data.X, data.y, cv=make_folds(data, settings).splits, scoring="balanced_accuracy")
    assert best.trial.folds == pytest.approx(tuple(folds))
    assert best.score == pytest.approx(folds.mean())


def test_losers_are_pruned_and_cannot_win(project):
    entries = project.search(40).entries
    pruned = [entry for entry in entries if entry.state == "pruned"]
    assert len(pruned) > 10
    assert all(len(entry.trial.folds) < 5 and not entry.eligible for entry in pruned)
    flattered = [entries[0].trial, pruned[0].trial._replace(score=1.0)]
    assert rank(project.analyze(), flattered, "balanced_accuracy")[0].trial is entries[0].trial


def test_equivalent_configurations_are_tried_once_and_then_the_search_ends(project):
    project.rules("only([dt]). forbidden([features], dt). restrict(dt, max_depth, [2, 4]).")
    result = project.search(100)  # scaling changes nothing for a tree
    assert (len(result.trials), result.ending) == (3, "exhausted")
    assert project.search(100).trials == []


def test_the_next_run_continues_without_repeating(project):
    first, stamp = project.search(15), store_stamp(project.analyze())
    second = project.search(15)
    assert len({trial.configuration for trial in (*first.trials, *second.trials)}) == len(second.entries) == 30
    assert second.best.score >= first.best.score
    assert store_stamp(project.analyze()) != stamp


def test_a_trial_that_is_now_defeated_can_no_longer_win(project):
    winner = project.search().best
    project.rules(f"ban :=> forbidden([], {winner.configuration.pipeline.algorithm}).")
    entries = leaderboard(project.analyze())
    assert len(entries) == 20
    assert next(entry for entry in entries if entry.trial == winner.trial).status is Status.DEFEATED
    assert project.search(1).best.configuration.pipeline.algorithm != winner.configuration.pipeline.algorithm


def test_a_trial_that_lost_to_a_now_defeated_one_runs_again(project):
    project.rules(KNN_ONLY)
    loser = next(entry for entry in project.search(30).entries if entry.state == "pruned").configuration
    ((_, k),) = loser.stages[-1].values
    project.rules(f"{KNN_ONLY} restrict(knn, n_neighbors, [{k}, {k}]).")
    assert project.search().best.configuration == loser


@pytest.mark.parametrize(
    "change",
    ['ignore("age").', 'categorical("d").', "metric(accuracy).", "validation(kfold(3)).", "seed(1).", "table"],
)
def test_trials_under_other_data_or_settings_are_not_reused(project, change):
    project.search(3)
    project.table(make_table(seed=1)) if change == "table" else project.rules(change)
    assert leaderboard(project.analyze()) == []
    assert len(project.search(2).entries) == 2


def test_trials_that_saw_a_column_are_dropped_however_ignore_spells_it(project):
    project.search(2)
    project.rules('ignore("Age").')
    assert leaderboard(project.analyze()) == []
    project.search(1)
    assert len(leaderboard(project.analyze())) == 1


def test_trials_of_another_implementation_are_not_reused(project):
    space = 'step(classification). operator(classification, mine). implementation(mine, "sklearn.{}").'
    project.rules(space=space.format("naive_bayes.GaussianNB"))
    first = project.search().best
    project.rules(space=space.format("dummy.DummyClassifier"))
    assert leaderboard(project.analyze()) == []
    assert project.search().best.score == 0.5 < first.score


def test_a_runs_options_need_not_be_repeated_to_see_its_results(project):
    result = project.search(4, metric="f1", seed=3)
    assert len(leaderboard(project.analyze())) == 4
    assert leaderboard(project.analyze(metric="accuracy")) == []
    assert comparable_runs(project.analyze()) == [result.run]
    with open_store(project.analyze()) as store:
        truth, predicted = store.outcomes(result.run.id)
    assert len(truth) == 150
    assert 0.6 < np.mean(np.equal(truth, predicted)) < 1


def test_shuffled_labels_are_estimated_at_chance(project):
    results = []
    for seed in range(4):
        project.table(make_table(200, seed).assign(y=np.random.default_rng(seed).permutation(["a", "b"] * 100)))
        results.append(project.search(40))
    assert np.mean([result.best.score for result in results]) > 0.545
    assert np.mean([result.estimate.value for result in results]) == pytest.approx(0.5, abs=0.035)


def test_a_floor_holds_on_new_data(project):
    project.table(make_table(1000))
    project.rules(f'{KNN_ONLY} metric(recall). positive("yes"). at_least(precision, 0.5).')
    result, fresh = project.search(8), make_table(2000, seed=1)
    assert result.others["precision"] >= 0.5
    assert result.best.score > 0.85  # the likelier class alone finds two in three
    assert precision_score(fresh.y, result.model.predict(fresh), pos_label="yes") == pytest.approx(0.5, abs=0.06)


def test_a_floor_out_of_reach_is_named(project):
    project.rules("at_least(roc_auc, 0.999).")
    with pytest.raises(HamletError, match=r"no trial meets `at_least\(roc_auc, 0.999\)`; the nearest has roc_auc 0\.8"):
        project.search(5)


def test_recall_alone_does_not_call_everyone_positive(project):
    space = """step(classification). operator(classification, naive_bayes). operator(classification, all).
        implementation(all, "sklearn.dummy.DummyClassifier")."""
    project.rules('metric(recall). positive("no").', space)
    events = []
    result = project.search(on_progress=events.append)
    assert [(e.score == 1, e.under_floor) for e in result.entries] == [(False, False), (True, True)]
    assert any(isinstance(e, Remark) and e.kind == "warning" and "at_least(precision" in e.message for e in events)


@pytest.mark.parametrize(
    ("rules", "y", "complaint"),
    [
        ("metric(f1).", list("abc") * 50, "`f1` is about one class.*positive.*f1_macro"),
        ("task(regression). metric(neg_mean_gamma_deviance).", range(150), "needs positive values.*down to 0"),
    ],
)
def test_a_metric_that_does_not_suit_the_target_is_refused(rules, y, complaint):
    analysis = hamlet_core.analyze(SPACE + rules)
    dataset = dataset_from_frame(make_table().drop(columns="y"), list(y), analysis.settings)
    with pytest.raises(HamletError, match=complaint):
        run_search(analysis, RunOptions(jobs=0), dataset=dataset)


def test_regression_with_a_blend(project):
    table = make_table(300)
    project.table(table.assign(y=100 * (table.age + table.b**2)))
    project.rules("metric(neg_mean_absolute_error). ensemble(3).")
    result, fresh = project.search(20), make_table(500, seed=1)
    error = np.abs(result.model.predict(fresh) - 100 * (fresh.age + fresh.b**2)).mean()
    assert 1 < len(result.members) <= 3
    assert sum(weight for _, weight in result.members) == pytest.approx(1)
    assert result.summary.baseline < result.estimate.low < -error < result.estimate.high < 0


def test_group_validation_sees_through_memorised_groups(project):
    rng = np.random.default_rng(0)
    table = make_table(40).assign(y=rng.permutation(["a", "b"] * 20), who=[f"p{n}" for n in range(40)])
    table = table.loc[table.index.repeat(5)]
    project.table(table.assign(d=table.d + rng.normal(size=200) / 1000))
    project.rules('ignore("who").')
    assert project.search(10).estimate.value > 0.85
    project.rules('validation(group("who", 4)).')
    assert project.search(10).estimate.low < 0.5


def test_time_validation_keeps_the_final_period_from_the_search(project, fits):
    table = make_table(300).assign(when=np.arange(300))
    table.loc[250:, "y"] = table.y[250:].map({"yes": "no", "no": "yes"})
    project.table(table)
    project.rules('validation(time("when", 4)).')
    result = project.search(6)
    assert sorted({len(X) for _, X in fits}) == [50, 100, 150, 200, 250, 300]
    assert [len(X) for _, X in fits].count(300) == 1
    assert result.estimate.high < 0.5 < result.best.score
    assert "final period" in result.estimate.method


def test_a_large_table_is_raced_on_samples_and_estimated_on_a_holdout(project, fits):
    project.table(make_table(70_000))
    project.rules("only([dt]). forbidden([normalization], dt).")
    result = project.search(10)
    assert any(trial.state == "pruned" and trial.samples and not trial.folds for trial in result.trials)
    assert len(fits[0][1]) < 12_000
    assert sorted(len(X) for _, X in fits[-2:]) == [60_000, 70_000]
    assert result.estimate.method.startswith("a holdout of 10,000 rows")


def test_gaps_that_nothing_fills_are_named(project):
    project.table(make_table().assign(b=[None, 1.5, 2.5] * 50))
    project.rules("only([knn]). forbidden([features], knn).")
    with pytest.raises(HamletError, match="no imputation comes before knn"):
        project.search()


def test_when_every_trial_fails_the_reasons_are_given_and_the_next_run_tries_again(project):
    project.rules("only([odd]).", misbehaving.rules("raise", "exhaust"))
    for _ in range(2):
        with pytest.raises(HamletError, match=r"finished\n  odd: ValueError: no good\n  odd: out of memory$"):
            project.search()
    with open_store(project.analyze()) as store:
        assert store.count() == 4


def test_a_winner_that_cannot_be_fitted_on_all_rows_gives_way(project):
    project.rules("only([odd]).", misbehaving.rules("late", "well"))
    events = []
    assert project.search(on_progress=events.append).best.configuration.stages[-1].values == (("how", "well"),)
    assert "cannot be fitted on all rows: ValueError: too many rows" in events[-1].message


def test_a_frame_and_text_need_no_file_and_a_stop_still_gives_a_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table, analysis, stop = make_table(), hamlet_core.analyze(SPACE, budget=600), Event()
    dataset = dataset_from_frame(table.drop(columns="y"), table.y, analysis.settings)

    def listen(event):
        if isinstance(event, Progress) and event.trials == 5:
            stop.set()

    result = run_search(analysis, RunOptions(jobs=0), dataset=dataset, on_progress=listen, stop=stop)
    assert (result.ending, len(result.trials)) == ("interrupted", 5)
    assert (pd.Series(result.model.predict(table)) == table.y).mean() > 0.7
    assert not list(tmp_path.iterdir())


def test_trials_on_the_command_line_set_aside_any_budget_but_a_policys(project):
    assert limits_of(project.analyze()) == (60, None)
    project.rules("budget(5).")
    (policy := project.folder / "policy.hamlet").write_text("budget(7).")
    assert limits_of(project.analyze(trials=9)) == (None, 9)
    assert limits_of(project.analyze(trials=9, budget=3)) == (3, 9)
    assert limits_of(project.analyze(trials=9, policy=policy)) == (7, 9)


def test_copied_rows_do_not_vouch_for_each_other(project):
    table = make_table()
    table["y"] = np.random.default_rng(0).permutation(table.y)
    project.table(pd.concat([table] * 3))
    remarks = []
    estimate = project.search(on_progress=remarks.append).estimate
    assert estimate.low < 0.5 < estimate.high
    assert Remark("note", "Rows that repeat an earlier one (300) stay in the same fold as it.") in remarks


def test_a_final_fit_that_hangs_is_given_up(project, monkeypatch):
    monkeypatch.setattr("hamlet_core.search.finishing._LEAST_PATIENCE", 0.2)
    project.rules("only([odd]).", space=misbehaving.rules("stuck"))
    with pytest.raises(HamletError, match="odd cannot be fitted on all rows: it was given up after"):
        project.search(1)


def test_trials_of_a_class_whose_code_has_changed_are_not_reused(project, monkeypatch):
    module = project.folder / "edited_learner.py"
    module.write_text("from sklearn.naive_bayes import GaussianNB as Learner\n")
    project.rules(
        'implementation(own, "edited_learner.Learner").', "step(classification). operator(classification, own)."
    )

    def search():
        result = run_search(project.analyze(trials=1), RunOptions(jobs=0, allow_import=["edited_learner"]))
        del sys.modules["edited_learner"]
        return result

    with monkeypatch.context() as patch:
        patch.syspath_prepend(project.folder)
        assert search().best.score > 0.6
        assert not search().trials
        module.write_text("from sklearn.dummy import DummyClassifier as Learner\n")
        assert not leaderboard(project.analyze())
        assert search().best.score == 0.5
