"""How a search spends its time and its memory."""

import time
from random import Random

import numpy as np
import pandas as pd
import pytest

import hamlet_core
from hamlet_core.data import encoding
from hamlet_core.data.dataset import dataset_from_frame, load_dataset
from hamlet_core.data.folds import make_folds
from hamlet_core.search import evaluation
from hamlet_core.search.budget import Budget
from hamlet_core.search.moves import Moves
from hamlet_core.search.preparation import make_builder, make_problem
from hamlet_core.search.racing import is_clear_gain
from hamlet_core.search.run import RunOptions, run_search
from hamlet_core.search.traits import Shape
from hamlet_core.space.configuration import Configuration, Stage
from tests.search.conftest import make_table

SETTINGS = hamlet_core.analyze("task(regression).").settings


def test_a_gainful_change_is_taken_further_within_the_domains():
    space = hamlet_core.analyze('use("hamlet:standard"). task(regression).').space
    moves = Moves(space, space.accepted("rf"), Shape(100, 5), Random(0))

    def forest(share, trees):
        return Configuration((Stage("regression", "rf", (("max_features", share), ("n_estimators", trees))),))

    assert moves.onward(forest(0.8, 40), forest(0.6, 160), 0.5) == forest(0.5, 320)
    assert moves.onward(forest(0.8, 40), forest(0.3, 160), 1) == forest(0.1, 500)


def test_more_boosted_trees_each_have_less_say():
    space = hamlet_core.analyze('use("hamlet:standard"). task(regression).').space
    moves = Moves(space, space.accepted("lightgbm"), Shape(100, 5), Random(0))
    start = Configuration((Stage("regression", "lightgbm", (("learning_rate", 0.1), ("n_estimators", 100))),))
    assert moves.scaled(start, 3).stages[0].values == (("learning_rate", 0.0463), ("n_estimators", 300))
    assert moves.scaled(start, 0.01).stages[0].values == (("learning_rate", 0.3), ("n_estimators", 20))


@pytest.mark.parametrize("folds, clear", [((0.85, 0.85), True), ((0.99, 0.79), False), ((0.801, 0.801), False)])
def test_a_clear_gain_is_on_every_fold_and_no_trifle(project, folds, clear):
    trial = project.search(1).best.trial
    assert is_clear_gain(trial._replace(folds=folds), trial._replace(folds=(0.8, 0.8)), 1) == clear


def test_kept_steps_are_counted_by_what_they_put_out(project, monkeypatch):
    monkeypatch.setattr(evaluation, "_CACHE_BYTES", 500_000)
    analysis = project.analyze()
    dataset = load_dataset(analysis.settings)
    problem = make_problem(analysis, dataset, make_folds(dataset, analysis.settings), make_builder(analysis))
    for bins in range(5, 12):
        problem.training([Stage("bins", "kbins", (("encode", "onehot"), ("n_bins", bins)))], 0)
    with problem.prefixes(0) as kept:
        assert [prefix.X.shape[1] for prefix in kept.values()] == [40, 44]


@pytest.mark.parametrize("takes, spent", [(1, False), (100, True)])
def test_the_search_leaves_time_for_the_final_fit(project, takes, spent):
    best = project.search(1).best.trial._replace(seconds=takes)
    budget = Budget(time.time() - 560, 600, None, None, 0.5, 1, 2, 1000, large=False, ready=0)
    assert budget.is_spent([best]) == spent


def test_a_blend_takes_no_member_that_one_worker_cannot_fit_in_time(project, monkeypatch):
    project.rules("ensemble(4).")
    assert len(project.search(30).members) > 1
    monkeypatch.setattr(Budget, "is_spent", lambda *_: True)
    monkeypatch.setattr(Budget, "lanes", 10**6)
    monkeypatch.setattr("hamlet_core.search.run.refit_share", lambda *_: 10**6)
    remarks = []
    assert len(project.search(1, remarks.append, budget=600).members) == 1
    assert any("will overrun its time" in getattr(remark, "message", "") for remark in remarks)


@pytest.mark.parametrize(
    "column, single",
    [
        (lambda rng: rng.normal(100, 30, 200).round(2), True),
        (lambda rng: rng.integers(50, size=200) + 10**9, False),  # codes
        (lambda rng: rng.normal(10**5, 0.01, 200), False),
        (lambda rng: rng.normal(size=200) * 1e30, False),
    ],
)
def test_a_huge_table_has_single_precision_unless_that_would_blur_a_column(monkeypatch, column, single):
    monkeypatch.setattr(encoding, "_MANY_CELLS", 100)
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"a": column(rng), "b": rng.choice(list("xyz"), 200)})
    dataset = dataset_from_frame(table, rng.normal(size=200), SETTINGS)
    again = encoding.Encoding.from_dict(dataset.encoding.to_dict()).transform(table)
    assert dataset.X.dtype == again.dtype == (np.float32 if single else np.float64)
    assert np.array_equal(dataset.X, again)


def test_a_model_in_single_precision_is_saved_and_predicts(project, monkeypatch):
    monkeypatch.setattr(encoding, "_MANY_CELLS", 100)
    path = project.folder / "model.joblib"
    run_search(project.analyze(trials=5), RunOptions(jobs=0, output=path))
    model, fresh = hamlet_core.load(path), make_table(seed=1)
    assert model.recipe.encoding["single"] and (model.predict(fresh) == fresh.y).mean() > 0.7
