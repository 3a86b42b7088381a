"""Times and keys as tables really have them."""

import warnings
from io import StringIO

import numpy as np
import pandas as pd
import pytest

from hamlet_core import DeepFeatures
from tests.deep.test_transformer import RULES, TIMED, features


def counts(rules, main, orders):
    return features(rules, pd.DataFrame(main), orders=pd.DataFrame(orders))["count(orders)"].tolist()


@pytest.mark.parametrize(
    ("spelled", "expected"),
    [
        (["2024-01", "2024-02", "2024-03"], [1, 2, 3]),
        (["Jan 2024", "Feb 2024", "Mar 2024"], [1, 2, 3]),
        (["2023-Q4", "2024-Q1", "2024-Q2"], [1, 1, 2]),
        (["2024-01-01", "2024-02-01", "2024-03-01"], [2, 2, 3]),
        (["2024-01-01 08:00", "2024-02-15 08:00", "2024-02-15"], [2, 3, 3]),
        (["2024-01-01 08:00", "2024-02-15 08:00", "2024-02-15 00:00"], [3, 3, 3]),
    ],
)
def test_a_row_counts_once_the_period_that_it_names_is_over(spelled, expected):
    main = {"id": "a", "day": ["2024-02-15 10:00", "2024-03-01 00:00", "2024-04-01 00:00"]}
    assert counts(TIMED, main, {"who": "a", "day": spelled}) == expected


@pytest.mark.parametrize("typed", [False, True])
def test_times_with_a_zone_are_not_compared_with_times_without(typed):
    # The second order came two hours after the review, and seven before ten o'clock in UTC.
    days = pd.Series(["2024-01-01T12:00+09:00", "2024-01-03T12:00+09:00"])
    orders = {"who": "a", "day": pd.to_datetime(days) if typed else days}
    assert counts(TIMED, {"id": ["a"], "day": "2024-01-03T10:00+09:00"}, orders) == [1]
    assert counts(TIMED, {"id": ["a"], "day": "2024-01-03T03:01Z"}, orders) == [2]
    local = {"id": ["a"], "day": "2024-01-03 10:00"}
    with pytest.raises(ValueError, match=r'"orders.day" has a time zone and "main.day" has none'):
        counts(TIMED, local, orders)
    assert counts(TIMED + "horizon(hours(14)).", local, orders) == [1]


def test_a_fresh_table_that_gains_a_zone_is_told():
    main = pd.DataFrame({"id": ["a"], "day": "2024-01-03 10:00"})
    deep = DeepFeatures(TIMED, tables={"orders": pd.DataFrame({"who": ["a"], "day": "2024-01-01 12:00"})}).fit(main)
    with pytest.warns(UserWarning, match='`orders`: Column "day" has a time zone here, and had none'):
        deep.transform(main, {"orders": pd.DataFrame({"who": ["a"], "day": "2024-01-01 12:00Z"})})


def test_a_date_that_was_filled_in_after_the_cutoff_reaches_no_feature():
    main = pd.DataFrame({"id": ["a", "b"], "day": "2024-03-01", "renewal": ["2024-06-01", "2024-07-01"]})
    orders = pd.DataFrame({"who": ["a", "a", "b"], "day": ["2024-01-01", "2024-02-01", "2024-02-02"]})
    orders = orders.assign(packed=orders["day"], returned=["2024-01-09", None, "2024-03-05"])
    with pytest.warns(UserWarning, match='No feature reads "orders.returned"'):
        found = features(TIMED + "primitive(month, date).", main, orders=orders)
    assert not found.filter(like="returned").shape[1]
    assert {"time_since(renewal)", "time_since_last(orders.packed)"} <= set(found)
    assert "time_since_last(orders.returned)" in features(TIMED, main.assign(day="2024-03-06"), orders=orders)


@pytest.mark.parametrize(
    ("ids", "who", "expected"),
    [
        ([1, 2, -3], [1, 1.0, "001", "1.0", " 2 ", "-3.0", None], [4, 1, 1]),
        (["7", "7.0", "8"], [7, 7, 8], [2, 2, 1]),
        (["001", "002"], [1.0, np.nan, 2.0, 2.0], [1, 2]),
        (["NA", "EU", "APAC"], ["NA", "NA", "EU"], [2, 1, 0]),
        (["x", "y"], ["NA", "x", ""], [1, 0]),
    ],
)
def test_keys_match_however_they_were_saved(ids, who, expected):
    with warnings.catch_warnings(action="error"):
        assert counts(RULES, {"id": ids}, {"who": pd.Series(who, dtype=object)}) == expected


def test_keys_that_training_told_apart_stay_apart_in_a_batch_that_has_one_of_them():
    deep = DeepFeatures(RULES, tables={"orders": pd.DataFrame({"who": ["07", "07", "7"]})}, max_features=1)
    with pytest.warns(UserWarning, match='holds both "07", "7"'):
        assert deep.fit_transform(pd.DataFrame({"id": ["07", "7"]})).tolist() == [[2], [1]]
    assert deep.transform(pd.DataFrame({"id": ["7"]})).tolist() == [[1]]


def test_missing_and_repeated_keys_are_named():
    with pytest.warns(UserWarning, match='In 1 row, the key "main.id" is missing, so nothing in `orders` links there'):
        assert counts(RULES, {"id": ["a", None]}, {"who": ["a", None]}) == [1, 0]
    with pytest.warns(UserWarning, match='`orders`: The key "number" repeats "5"'):
        assert counts(RULES + 'key(orders, "number").', {"id": ["a"]}, {"who": "a", "number": [5, 6, 5]}) == [3]


def test_a_fresh_table_with_no_rows_is_told(tables):
    rules = """key(main, "customer_id"). link(orders, "customer_id", main). key(orders, "order_id").
        link(items, "order_id", orders). static(items). time_column(main, "reviewed"). time_column(orders, "placed")."""
    deep = DeepFeatures(rules, tables={name: tables[name] for name in ("orders", "items")}).fit(tables["customers"])
    at = list(deep.get_feature_names_out()).index("sum(orders.count(items))")
    for name in "orders", "items":
        empty = pd.read_csv(StringIO(",".join(tables[name])))
        with pytest.warns(UserWarning) as heard:
            assert not deep.transform(tables["customers"], {name: empty})[:, at].any()
        assert f"Table `{name}`: It has no rows." in [str(warning.message) for warning in heard]
