import pickle
import re
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import check_estimator

from hamlet_core import DeepFeatures, HamletError, register_primitive
from hamlet_core.knowledge.primitives import PRIMITIVES
from hamlet_core.synthesis.deep import engine
from tests.deep.test_search import ALWAYS, search

CUSTOMERS = pd.DataFrame({"id": ["a", "b", "c"], "age": [30, 40, 55], "day": [10, 20, 30]})
ORDERS = pd.DataFrame({"who": list("aaabb"), "amount": [1.0, 2, 4, 8, 16], "day": [7, 8, 10, 17, 25]})
RULES = 'key(main, "id"). link(orders, "who", main).'
TIMED = RULES + 'time_column(main, "day"). time_column(orders, "day").'


def features(rules, main=CUSTOMERS, **tables):
    deep = DeepFeatures(rules, tables=tables or {"orders": ORDERS}).set_output(transform="pandas")
    return deep.fit_transform(main)


@pytest.mark.parametrize(
    ("rules", "sums"),
    [(RULES, [7, 24, 0]), (TIMED, [3, 8, 0]), (TIMED + "horizon(2).", [1, 8, 0]), (TIMED + "horizon(3).", [0, 0, 0])],
)
def test_only_rows_strictly_before_the_time_less_the_horizon_count(rules, sums):
    assert features(rules)["sum(orders.amount)"].tolist() == sums


def test_dates_count_in_days():
    main, orders = (
        t.assign(day=pd.Timestamp("2024-01-01") + pd.to_timedelta(t["day"], "D")) for t in (CUSTOMERS, ORDERS)
    )
    found = features(TIMED + "horizon(hours(48)). primitive(weekday, date).", main, orders=orders)
    assert found["time_since_last(orders.day)"].tolist()[:2] == [3, 3]
    assert found["weekday(day)"].tolist() == main["day"].dt.day_of_week.tolist()


def test_a_date_without_a_time_of_day_counts_only_once_that_day_is_over():
    main = pd.DataFrame({"id": "a", "day": ["2024-01-02 10:00", "2024-01-03 00:00", "2024-01-03 10:00"]})
    orders = pd.DataFrame({"who": "a", "day": ["2024-01-01", "2024-01-02"]})
    assert features(TIMED, main, orders=orders)["count(orders)"].tolist() == [1, 2, 2]
    assert features(TIMED + "horizon(hours(1)).", main, orders=orders)["count(orders)"].tolist() == [1, 1, 2]


def test_a_spread_is_not_lost_beside_large_values():
    assert features(RULES, orders=ORDERS.assign(amount=1e12 + np.arange(5)))["std(orders.amount)"][0] == 1


def test_the_column_that_y_is_named_after_is_never_read():
    deep = DeepFeatures(RULES, tables={"orders": ORDERS.assign(age=range(5))}).fit(CUSTOMERS, CUSTOMERS["age"])
    assert not [name for name in deep.get_feature_names_out() if "age" in name]
    copy = pickle.loads(pickle.dumps(deep))
    assert np.array_equal(copy.transform(CUSTOMERS.drop(columns="age")), deep.transform(CUSTOMERS), equal_nan=True)


def test_one_parent_at_many_times_takes_no_pairs_unless_a_primitive_needs_them(monkeypatch):
    monkeypatch.setattr(engine, "MOST_PAIRS", 10_000)
    days = np.arange(20_000)
    main, orders = pd.DataFrame({"id": "a", "day": days}), pd.DataFrame({"who": "a", "amount": days / 2, "day": days})
    assert np.array_equal(features(TIMED, main, orders=orders)["sum(orders.amount)"], days * (days - 1) / 4)
    with pytest.warns(UserWarning, match=r'Left out "median\(orders.amount\)"'):
        found = features(TIMED + "primitive(median, numeric).", main, orders=orders)
    assert "sum(orders.amount)" in found and "median(orders.amount)" not in found


def test_features_that_would_take_quadratic_time_are_left_out_and_the_rest_stay(monkeypatch):
    monkeypatch.setattr(engine, "MOST_PAIRS", 0)
    days = np.arange(300)
    main, orders = pd.DataFrame({"id": "a", "day": days}), pd.DataFrame({"id": days, "who": "a", "day": days})
    items = pd.DataFrame({"order": days, "day": days + 5})
    rules = TIMED + 'key(orders, "id"). link(items, "order", orders). time_column(items, "day").'
    with pytest.warns(UserWarning, match=r'Left out "mean\(orders.count\(items\)\)"'):
        found = features(rules, main, orders=orders, items=items)
    assert found["count(orders)"].tolist() == days.tolist() and not found.filter(like="items").shape[1]
    # Items that are known with their order need no second pass.
    found = features(rules, main, orders=orders, items=items.assign(day=days))
    assert found["sum(orders.count(items))"].tolist() == days.tolist()


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks():
    check_estimator(DeepFeatures("primitive(product, numeric)."))


def test_the_manuals_examples_run():
    page = (Path(__file__).parents[2] / "docs" / "deep-features.md").read_text(encoding="utf-8")
    names = {}
    for code in re.findall(r"(?ms)^```python\n(.*?)^```", page):
        exec(code, names)
    assert names["table"]["spread(orders.amount)"].tolist() == [20, 0]


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (lambda values: values, {"name": "mean"}, "built-in"),
        (lambda values: values, {}, "could not name"),
        (lambda a, b: a, {"name": "two", "aggregates": True}, "one argument, not 2"),
        (lambda values: values, {"name": "odd", "kinds": ["rows"]}, "kinds"),
    ],
)
def test_a_primitive_that_cannot_work_is_refused(function, options, message):
    with pytest.raises(HamletError, match=message):
        register_primitive(**options)(function)


@pytest.mark.parametrize("aggregates", [False, True])
def test_a_primitive_that_fails_is_named(aggregates):
    register_primitive(name="broken", aggregates=aggregates)(lambda values: 1)
    with pytest.raises(ValueError, match=r"primitive `broken`.* broken\("):
        features(RULES + "primitive(broken, numeric).")


def test_a_module_of_primitives_serves_the_commands(shop, hamletc, monkeypatch):
    shop.with_name("my_primitives.py").write_text(
        "from hamlet_core import register_primitive\n"
        "@register_primitive(aggregates=True)\n"
        "def spread(groups): return groups.max() - groups.min()\n"
    )
    monkeypatch.syspath_prepend(shop.parent)
    shop.write_text(shop.read_text() + ALWAYS + "primitive(spread, numeric).")
    assert "--allow-import" in hamletc("run", shop, "--trials", 1, "--jobs", 1).err
    import_module("my_primitives")
    assert "spread(orders.postage)" in search(shop).model.blueprint.names
    model = shop.with_suffix(".joblib")
    assert "a script cannot carry" in hamletc("export", model).err

    del PRIMITIVES["spread"], sys.modules["my_primitives"]
    predict = "predict", model, shop.with_name("customers.csv")
    assert "the primitive `spread` is not known" in hamletc(*predict).err
    assert hamletc(*predict, "--allow-import", "my_primitives").status == 0
