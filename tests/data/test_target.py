"""Labels as typed, the choice of task, and what is said before the search."""

import numpy as np
import pandas as pd
import pytest

from hamlet_core.data.dataset import dataset_from_frame
from hamlet_core.data.profiling import profile_table
from hamlet_core.errors import DataError
from hamlet_core.knowledge.profile import DataRequest
from hamlet_core.knowledge.settings import Settings


@pytest.fixture
def table(save):
    return lambda labels: save([["x", "y"], *([at * 7 % 11 + 0.5, label] for at, label in enumerate(labels))])


@pytest.mark.parametrize(
    "labels",
    [
        ("Mild", "None"),
        ("AS", "EU", "NA"),
        ("NA", "None", "null"),
        ("01", "02", "10"),
        ("2", "10"),
        ("0.0", "1.0"),
        ("FALSE", "TRUE"),
        ("+", "-"),
        ("<=50K", ">50K"),
        ('say "hi", twice', "低"),
    ],
)
def test_labels_come_back_as_typed(labels, table, load):
    dataset = load(table(labels * 6))
    assert dataset.labels == labels
    assert dataset.y.tolist() == list(range(len(labels))) * 6


@pytest.mark.parametrize("values", [[False, True], [2, 10], [0.0, 1.0], ["NA", "None"]])
def test_a_frame_keeps_its_own_objects(values):
    dataset = dataset_from_frame(np.arange(6.0)[:, None], values * 3, Settings("classification", "accuracy"))
    assert [(type(value), value) for value in dataset.label_values] == [(type(value), value) for value in values]


def test_gaps_in_a_frames_target():
    y = pd.Series(["a", None, "b", "", "a", "b"])
    assert dataset_from_frame(np.arange(6.0)[:, None], y, Settings("classification", "f1")).X.ravel().tolist() == [
        0,
        2,
        4,
        5,
    ]


@pytest.mark.parametrize("gap", ["", "?", "NA", "#N/A"])
def test_missing_targets_are_named_and_left_out(gap, table, load):
    dataset = load(table(["yes", "no", gap, *["yes", "no"] * 5]))
    assert (dataset.labels, len(dataset.y)) == (("no", "yes"), 12)
    assert 'Row 3 has a missing target "y"' in dataset.warnings[0]


@pytest.mark.parametrize(
    ("labels", "task"),
    [
        ([0, 1] * 20, "classification"),
        ([1, 2, 3, 4, 5] * 8, "classification"),
        (range(40), "regression"),
        ([0.5, 1.5, 2.5, 3.5] * 10, "regression"),
        ([f"${at * 700:,}" for at in range(39)] + ["ask us"], "regression"),
    ],
)
def test_the_task(labels, task, table):
    assert profile_table(DataRequest(table(labels), "y")).task == task


def test_a_regression_target(save, load):
    dataset = load(save("x;y\n1;1.200,5\n2;NA\n3;inf\n4;2,5\n5;3\n"), task="regression")
    assert dataset.y.tolist() == [1200.5, 2.5, 3]
    assert dataset.X.ravel().tolist() == [1, 4, 5]


@pytest.mark.parametrize(
    ("labels", "task", "cause"),
    [
        (["a"] * 9, "classification", 'only one class, "a"'),
        (["a"] * 9 + ["b"], "classification", 'only one row of "b"'),
        ([""] * 9, "classification", "has no values"),
        (range(1001), "classification", r"limit is 1,000; say `task\(regression\)"),
        ([3] * 9, "regression", "only one value, 3"),
        ("abab", "regression", '"a" in row 1 is not a number'),
    ],
)
def test_a_target_that_cannot_be_learned(labels, task, cause, table, load):
    with pytest.raises(DataError, match=cause):
        load(table(labels), task=task)


def test_rare_and_look_alike_classes_are_named(table, load):
    alike, rare = load(table(["yes", "no"] * 5 + ["Yes"] * 2)).warnings
    assert '"Yes", "yes" look alike' in alike
    assert 'Class "Yes" has only 2 rows, too few for 5 folds' in rare


def test_the_positive_class(table, load):
    path = table(["False", "True", "True"] * 5)
    assert load(path).positive == 0
    assert 'The positive class is "False", the rarer one.' in load(path).notes
    assert load(path, positive="true").positive == 1
    with pytest.raises(DataError, match='did you mean "True"'):
        load(path, positive="Ture")


def test_the_target_in_another_letter_case(table, load):
    assert load(table("abab"), target="Y").profile.target == "y"
