"""What a column is taken for, and what a model gets to see of it."""

import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hamlet_core.data import portable
from hamlet_core.data.dataset import dataset_from_frame, profile_frame
from hamlet_core.data.encoding import Encoding
from hamlet_core.errors import DataError
from hamlet_core.knowledge.settings import Settings, Validation

ROWS = range(120)
RNG = np.random.default_rng(0)
NOISE = RNG.normal(size=120)
Y = RNG.choice(["a", "b"], 120)


def fit(columns, y=Y, **settings):
    return dataset_from_frame(pd.DataFrame(columns), y, Settings("classification", "accuracy", **settings))


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("phone", [f"382-{4000 + at * 7}" for at in ROWS], "identifier"),
        ("customerID", [at * 977 for at in ROWS], "identifier"),
        ("n", list(ROWS), "identifier"),
        ("price", [at * 977 for at in ROWS], "numeric"),
        ("store_id", [at % 7 for at in ROWS], "categorical"),
        ("zip", [f"{at % 7 * 3000:05}" for at in ROWS], "categorical"),
        ("same", ["x"] * 120, "constant"),
        ("empty", [None] * 120, "constant"),
        ("endless", [np.inf, -np.inf] * 60, "constant"),
        ("ticked", ["x", None] * 60, "categorical"),
        ("ticked", [1, None] * 60, "categorical"),
        ("day", [20240101 + at % 28 for at in ROWS], "date"),
        ("month", [f"{at % 12 + 1:02}.{2020 + at % 4}" for at in ROWS], "date"),
        ("quarter", [f"202{at % 3}-Q{at % 4 + 1}" for at in ROWS], "date"),
        ("version", [f"1.{at % 5}.1{at % 3}" for at in ROWS], "categorical"),
        ("lap", [f"1:{at % 60:02}:30" for at in ROWS], "numeric"),
        ("wait", pd.to_timedelta(NOISE, unit="h"), "numeric"),
        ("rooms", ["1", "2", "3", "4+"] * 30, "categorical"),
        ("rooms", ["1", "2", "3"] * 39 + ["1", "2", "two"], "numeric"),
        ("review", [f"the parcel number {at} came late again" for at in ROWS], "text"),
    ],
)
def test_kinds(name, cells, kind):
    assert profile_frame(pd.DataFrame({name: cells}), Y).columns[0].kind == kind


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["$1,200.50", "($3.25)", "-$4", "$5"], [1200.5, -3.25, -4, 5]),
        (["1.234,5", "2,5", "3.000", "−4"], [1234.5, 2.5, 3000, -4]),
        (["1\xa0234,5", "2,5 ", "3-", "-"], [1234.5, 2.5, -3, np.nan]),
        (["12%", "0.5%", "100 %", "?"], [0.12, 0.005, 1, np.nan]),
        (["12%", "15", "0", "40"], [0.12, 0.15, 0, 0.4]),
        (["12%", "0.15", "0", "1"], [0.12, 0.15, 0, 1]),
        (["1 year", "2 years", "3 years", "n/a"], [1, 2, 3, np.nan]),
        ([1.234, Decimal("2.345"), "3,5", "?"], [1.234, 2.345, 3.5, np.nan]),
        ([1.0, np.inf, -np.inf, 3.0], [1, 3, 1, 3]),
    ],
)
def test_numbers_however_they_are_spelled(cells, values):
    assert_allclose(fit({"x": cells}, list("abab")).X[:, 0], values)


def test_spellings_of_one_category_merge_but_codes_do_not():
    answers = ["yes", "Yes ", "no", "NO"] * 30
    dataset = fit({"answer": answers, "gene": ["AA", "Aa", "aa"] * 40, "state": ["KS", "OH"] * 59 + ["KS", "oh"]})
    assert [column.distinct for column in dataset.profile.columns] == [2, 3, 2]


def test_many_categories_take_few_features():
    shops = [f"shop{at}" for at in RNG.integers(500, size=3000)]
    dataset = fit({"shop": shops}, np.resize(Y, 3000))
    assert dataset.X.shape == (3000, 64)
    assert len(np.unique(dataset.X, axis=0)) > 450
    assert any("many categories" in note for note in dataset.notes)


def test_under_time_validation_no_feature_counts_later_rows():
    shops = [f"shop{at}" for at in RNG.integers(90, size=120)] * 2
    dataset = fit({"shop": shops, "t": range(240)}, np.resize(Y, 240), validation=Validation("time", 2, column="t"))
    assert "order(shop)" in dataset.encoding.feature_names
    assert "frequency(shop)" not in dataset.encoding.feature_names


def test_the_features_do_not_depend_on_the_target_or_the_order_of_rows(orders):
    frame = pd.DataFrame(orders[1], columns=orders[0])
    y = frame.pop("y")
    dataset = fit(frame, y)
    assert_array_equal(fit(frame, y.to_numpy()[::-1]).X, dataset.X)
    order = np.argsort(y.to_numpy())
    assert_array_equal(fit(frame.iloc[order], y.iloc[order]).X, dataset.X[order])


def test_a_target_left_in_the_frame_is_no_feature():
    frame = pd.DataFrame({"x": NOISE, "churn": Y})
    assert fit(frame, frame["churn"]).encoding.columns == ("x",)


@pytest.mark.parametrize("names", [["age"], [" Age "], ["age", "age"]])
def test_an_ignored_column_leaves_no_trace(names):
    frame = pd.DataFrame(RNG.normal(size=(120, len(names))), columns=names).assign(x=NOISE)
    dataset = fit(frame, ignored=frozenset({"age"}))
    assert_array_equal(dataset.X, NOISE[:, None])
    assert dataset.fingerprint == fit({"x": NOISE}).fingerprint != fit(frame).fingerprint


def test_the_fingerprint_follows_cells_targets_and_kinds():
    codes = [1, 2, 3] * 40
    datasets = [
        fit({"x": codes}),
        fit({"x": [*codes[:-1], 2]}),
        fit({"x": codes}, Y[::-1]),
        fit({"x": pd.Categorical(codes)}),
        fit({"x": pd.Categorical(codes[::-1])}),
    ]
    assert len({dataset.fingerprint for dataset in datasets}) == len(datasets)


def test_nothing_left_to_learn_from():
    with pytest.raises(DataError, match=r'"id" is an identifier, "k" is constant'):
        fit({"id": ROWS, "k": 1})


@pytest.mark.parametrize(
    "cells", [np.where(Y == "a", "gone", "here"), (Y == "a") + NOISE / 100, np.where(Y == "a", NOISE, np.nan)]
)
def test_a_column_that_gives_the_target_away(cells):
    (warning,) = fit({"x": NOISE[::-1], "tell": cells}).warnings
    assert 'ignore("tell")' in warning


def test_free_text_in_a_sorted_table_gives_nothing_away():
    assert not fit({"review": [f"the parcel number {at} came late" for at in ROWS]}, np.sort(Y)).warnings


def test_dates_ask_for_time_validation():
    columns = {"day": pd.date_range("2024-01-01", periods=120)}
    assert 'validation(time("day", 5))' in fit(columns).warnings[0]
    assert not fit(columns, validation=Validation("time", 3, column="day")).warnings


class TestPrediction:
    @pytest.fixture
    def encoding(self):
        return fit({"kg": [f"{at % 5} kg" for at in ROWS], "k": list("ppqr") * 30, "box": ["yes", None] * 60}).encoding

    def test_new_categories_and_gaps(self, encoding):
        heard = []
        new = pd.DataFrame({"box": ["no", "YES"], "k": ["s", None], "kg": [None, 3], "more": 0})
        assert encoding.transform(new, heard.append).tolist() == [[2, 0, 0, 0, 0], [3, 1, 0, 0, 1]]
        assert len(heard) == 4

    @pytest.mark.parametrize("rows", [0, 70_000])
    def test_batches_add_up_to_the_whole(self, encoding, rows):
        table = pd.DataFrame({"kg": np.arange(rows), "k": np.resize(list("pqr"), rows), "box": "yes"})
        assert_array_equal(np.concatenate(list(encoding.batches(table))), encoding.transform(table))

    def test_no_rows(self, encoding, save):
        assert encoding.transform(encoding.read(save("kg,k,box\n"))).shape == (0, 5)

    @pytest.mark.parametrize(
        ("table", "cause"),
        [
            (pd.DataFrame({"kg": [1], "box": "yes"}), 'lacks the column "k"'),
            (pd.DataFrame({"kg": ["2 lb"], "k": "p", "box": "yes"}), "in lb here, but was in kg"),
            (pd.DataFrame({"kg": ["heavy"], "k": "p", "box": "yes"}), '"heavy" in row 1 is not a number'),
            (pd.DataFrame([[1, 2, "p", "yes"]], columns=["kg", "kg", "k", "box"]), "two different columns"),
            (np.zeros((1, 2)), "has 2 columns, but training had 3"),
        ],
    )
    def test_what_cannot_be_matched_is_named(self, encoding, table, cause):
        with pytest.raises(DataError, match=cause):
            encoding.transform(table)

    def test_columns_that_share_a_name_or_have_none(self, save, load):
        encoding = load(save("a,a,,y\n1,5,7,p\n2,6,9,q\n3,8,8,p\n4,9,9,q\n")).encoding
        assert encoding.transform(encoding.read(save("a,a,\n1,1,\n"))).tolist() == [[1, 1, 8.5]]

    def test_thousands_points_in_a_single_row(self, save, load):
        encoding = load(save("x;z;y\n1.200;0,5;a\n980;1,5;b\n3.400;2;a\n12;3;b\n")).encoding
        assert encoding.transform(encoding.read(save("x;z\n1.234;2\n"))).tolist() == [[1234, 2]]
        assert encoding.transform(encoding.read(save("x,z\n1.234,2\n"))).tolist() == [[1.234, 2]]
        assert encoding.transform(pd.DataFrame({"x": [1.234], "z": [2]}, dtype=object)).tolist() == [[1.234, 2]]


def test_the_portable_source_encodes_alike_from_json(orders, save, load):
    path = save([orders[0], *orders[1]], delimiter=";")
    dataset = load(path)
    stored = json.loads(json.dumps(dataset.encoding.to_dict(), allow_nan=False))
    assert Encoding.from_dict(stored) == dataset.encoding
    script = {}
    assert "hamlet_core" not in portable.source()
    exec(portable.source(), script)
    assert_array_equal(script["encode"](script["read_for"](path, stored), stored), dataset.X)
