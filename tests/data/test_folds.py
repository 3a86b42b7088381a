"""No fold learns from its own rows, its own groups or its future."""

import numpy as np
import pandas as pd
import pytest

from hamlet_core.data.dataset import dataset_from_frame
from hamlet_core.data.folds import LARGE, make_folds
from hamlet_core.errors import DataError
from hamlet_core.knowledge.settings import Settings, Validation


def split(y, validation=None, task="classification", seed=0, **columns):
    settings = Settings(task, "accuracy", validation=validation, seed=seed)
    dataset = dataset_from_frame(pd.DataFrame({"x": np.sin(np.arange(len(y))), **columns}), y, settings)
    return dataset, make_folds(dataset, settings)


def drawn(seed):
    """A generator, a target of a random size and task, and that task. Every tenth table is large."""
    rng = np.random.default_rng(seed)
    rows = LARGE + 1 if seed % 10 == 0 else int(rng.integers(80, 400))
    if seed % 3 == 2:
        return rng, rng.normal(size=rows), "regression"
    return rng, rng.choice(3, rows, p=[0.6, 0.25, 0.15]), "classification"


def assert_each_row_is_scored_once(folds, rows):
    held = [] if folds.holdout is None else folds.holdout.tolist()
    assert bool(held) == (rows >= LARGE)
    assert sorted([*held, *(row for _, test in folds.splits for row in test)]) == list(range(rows))
    for train, test in folds.splits:
        assert sorted([*train, *test]) == folds.development.tolist()


@pytest.mark.parametrize("seed", range(12))
def test_shuffled_folds_share_out_each_class(seed):
    _, y, task = drawn(seed)
    _, folds = split(y, task=task, seed=seed)
    assert_each_row_is_scored_once(folds, len(y))
    if task == "classification":
        assert np.ptp([np.bincount(y[test], minlength=3) for _, test in folds.splits], axis=0).max() <= 1


@pytest.mark.parametrize("seed", range(12))
def test_groups_stay_whole(seed):
    rng, y, task = drawn(seed)
    groups = rng.geometric(8 / len(y), len(y))
    spelled = [rng.choice([f"shop {group}", f"Shop {group} "]) if group % 9 else None for group in groups]
    groups[groups % 9 == 0] = 0
    dataset, folds = split(y, Validation("group", 4, column="shop"), task, seed, shop=spelled)
    assert dataset.encoding.columns == ("x",)
    assert len(folds.splits) == 4
    assert_each_row_is_scored_once(folds, len(y))
    for train, test in [*folds.splits, *([] if folds.holdout is None else [(folds.development, folds.holdout)])]:
        assert set(groups[train]).isdisjoint(groups[test])


@pytest.mark.parametrize("seed", range(12))
def test_time_folds_expand_and_keep_equal_times_together(seed):
    rng, y, task = drawn(seed)
    times = pd.Timestamp("2023-11-20") + pd.to_timedelta(rng.integers(60, size=len(y)), unit="D")
    column = times.strftime(["%d/%m/%Y", "%b %d, %Y", "%Y%m%d", "%m/%d/%y"][seed % 4])
    _, folds = split(y, Validation("time", 3, column="day"), task, seed, day=column)
    assert len(folds.splits) == 3
    for train, test in [*folds.splits, (folds.development, folds.holdout)]:
        assert sorted(train) == np.flatnonzero(times < times[test].min()).tolist()
    assert len(folds.development) + len(folds.holdout) == len(y)


def test_times_in_several_zones_and_rows_without_one():
    stamps = ["2024-01-01T09:00+09:00", "2024-01-01T01:00Z", "2023-12-31T21:00-05:00"] * 4 + [None]
    dataset, folds = split(np.arange(13.0), Validation("time", 1, column="at"), "regression", at=stamps)
    assert [rows.tolist() for rows in (*folds.splits[0], folds.holdout)] == [list(range(at, 12, 3)) for at in range(3)]
    assert any("no time (1)" in warning for warning in dataset.warnings)


def test_a_holdout_split_has_every_class_on_both_sides():
    y = np.array([0] * 97 + [1] * 3)
    ((train, test),) = split(y, Validation("holdout", share=0.1))[1].splits
    assert (np.bincount(y[train]).tolist(), np.bincount(y[test]).tolist()) == ([87, 2], [10, 1])


def test_a_lone_class_is_always_learned_and_never_scored():
    _, folds = split([0, 1] * 3 + [2])
    assert "too few for 5 folds" in folds.description
    assert [(6 in train, 6 in test) for train, test in folds.splits] == [(True, False)] * 3


@pytest.mark.parametrize("rows, every, splits", [(7000, 2, 5), (9000, 2, 3), (30_000, 2, 1), (30_000, 100, 3)])
def test_larger_tables_get_fewer_folds_unless_a_class_is_rare(rows, every, splits):
    assert len(split(np.arange(rows) % every == 0)[1].splits) == splits


def test_the_seed_decides():
    prints = [split([0, 1] * 20, seed=seed)[1].fingerprint for seed in (1, 1, 2)]
    assert prints[0] == prints[1] != prints[2]


@pytest.mark.parametrize(
    ("validation", "cause"),
    [
        (Validation("group", 5, column="k"), "2 groups, too few for 5 folds"),
        (Validation("group", 2, column="k"), "only one class to learn from"),
        (Validation("group", 2, column="kk"), 'did you mean "k"'),
        (Validation("group", 2, column="y"), "names the target"),
        (Validation("time", 2, column="k"), "needs dates or numbers"),
        (Validation("time", 2, column="year"), "2 different times"),
    ],
)
def test_a_validation_that_the_table_cannot_give(validation, cause):
    with pytest.raises(DataError, match=cause):
        split([0, 1] * 10, validation, k=["p", "q"] * 10, year=[2020, 2021] * 10)


@pytest.mark.parametrize("validation", [None, Validation("holdout", share=0.3)])
def test_rows_that_were_oversampled_beforehand_stay_together(validation):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 3))).assign(y=[0] * 80 + [1] * 20)
    table = pd.concat([table, *[table[table.y == 1]] * 3])
    settings = Settings("classification", "accuracy", validation=validation)
    for train, test in make_folds(dataset_from_frame(table[[0, 1, 2]], table.y, settings), settings).splits:
        assert len(train) + len(test) == len(table)
        assert set(table.index[train]).isdisjoint(table.index[test])
        assert set(table.y.iloc[test]) == {0, 1}


@pytest.mark.parametrize(("columns", "levels"), [(5, 4), (12, 2), (3, 30)])
def test_rows_that_are_equal_by_chance_are_no_copies(columns, levels):
    X = np.random.default_rng(0).integers(levels, size=(2000, columns))
    assert dataset_from_frame(X, X[:, 0] > 0, Settings("classification", "accuracy")).copies is None


def test_a_repeated_key_asks_for_group_validation():
    X = pd.DataFrame({"patientId": np.arange(200) // 5, "x": np.random.default_rng(0).random(200)})
    settings = Settings("classification", "accuracy", ignored=frozenset({"patientId"}))
    (warning,) = dataset_from_frame(X, np.arange(200) % 2, settings).warnings
    assert warning.endswith('add `validation(group("patientId", 5)).`')
    grouped = settings._replace(validation=Validation("group", column="patientId", folds=5))
    assert not dataset_from_frame(X, np.arange(200) % 2, grouped).warnings
