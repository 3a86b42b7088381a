"""What reaches a feature and what does not, broken keys, and related tables as people save them."""

import numpy as np
import pandas as pd
import pytest

from hamlet_core import DataError, analyze
from hamlet_core.data.dataset import load_dataset
from hamlet_core.data.folds import make_folds


def dataset(rules, more="", **changed):
    for name, table in changed.items():
        table.to_csv(rules.with_name(f"{name}.csv"), index=False)
    edited = rules.with_name("edited.hamlet")
    edited.write_text(rules.read_text() + more)
    analysis = analyze(edited)
    assert analysis.ok, analysis.diagnostics
    return load_dataset(analysis.settings)


def mentions(found, word):
    return [name for name in found.deep.names if word in name]


def test_no_target_reaches_a_feature_round_a_loop_or_through_a_copy(shop, tables):
    pd.DataFrame({"region": ["north", "south", "east", "west"], "tax": [1, 2, 3, 5]}).to_csv(shop.with_name("r.csv"))
    loops = """
        table(regions, "r.csv"). key(regions, "region"). link(main, "region", regions). static(regions).
        table(copy, "customers.csv"). key(copy, "customer_id"). link(main, "customer_id", copy). static(copy).
    """
    customers = tables["customers"]
    found = dataset(shop, loops)
    assert {"regions.mean(main.age)", "copy.age"} <= set(found.deep.names)
    assert any('"copy.churned" has the name of the target' in note for note in found.notes)
    shuffled = dataset(shop, loops, customers=customers.assign(churned=customers["churned"].to_numpy()[::-1]))
    assert np.array_equal(found.X, shuffled.X, equal_nan=True) and not np.array_equal(found.y, shuffled.y)

    cut = dataset(shop, loops + 'ignore("region").')
    assert not mentions(cut, "region") and any("not followed to `regions`" in note for note in cut.notes)


@pytest.mark.parametrize(
    ("rule", "word"),
    [
        ('ignore("items.price").', "price"),
        ('ignore("items.Price").', "price"),
        ('ignore("orders.placed").', "placed"),
        ('ignore("joined").', "joined"),
        ('ignore("reviewed").', "time_since"),
        ("forbidden_primitive(std).", "std("),
        ("r :=> -primitive(share, categorical).", "share("),
        ("small : n_rows(N), N < 1000 => forbidden_primitive(max).", "max("),
    ],
)
def test_rules_keep_columns_and_primitives_out(shop, rule, word):
    assert mentions(dataset(shop), word)
    assert not mentions(dataset(shop, rule), word)


def test_a_policys_bare_ignore_holds_in_every_table(shop, tables):
    tables["items"].assign(extra=1.5).rename(columns={"quantity": "price"}).to_csv(shop.with_name("items.csv"))
    shop.with_name("policy.hamlet").write_text('ignore("price"). ignore("customer_id").')
    found = load_dataset(analyze(shop, policy=shop.with_name("policy.hamlet")).settings)
    assert not mentions(found, "price") and mentions(found, "count(orders)")


def test_the_rules_choose_kinds(shop):
    found = dataset(shop, 'categorical("items.quantity"). primitive(median, numeric).')
    assert mentions(found, "items.quantity=1") and mentions(found, "median(orders.postage)")
    assert not mentions(found, "mean(items.quantity)")


def test_a_smaller_cap_gives_the_start_of_the_same_list(shop):
    whole, few = dataset(shop), dataset(shop, "domain(dfs, max_features, [5, 20]).")
    count = whole.deep.layout.taken([("max_features", 20)])
    assert 15 < count <= 20 and few.deep.names == whole.deep.names[:count]


def test_a_feature_that_gives_the_target_away_is_named(shop, tables):
    left = tables["customers"].query("churned == 'yes'")[["customer_id"]].assign(fee=np.random.default_rng(0).random())
    found = dataset(shop, 'table(exits, "exits.csv"). link(exits, "customer_id", main). static(exits).', exits=left)
    assert any("leak" in warning and "count(exits)" in warning for warning in found.warnings)


@pytest.mark.parametrize(
    ("more", "change", "message"),
    [
        (
            "",
            lambda t: pd.concat([t, t.iloc[[3]]]),
            r'key "orders.order_id" must name one row each, but it repeats "\d+"',
        ),
        (
            "",
            lambda t: t.assign(customer_id=-t["customer_id"]),
            r'no value of "orders.customer_id" \("-100\d".*"main.cu',
        ),
        ("", lambda t: t.assign(customer_id="1.23457E+15"), r'"orders.customer_id" holds "1.23457E\+15".*rounded'),
        ("", lambda t: t.rename(columns={"customer_id": "custmer_id"}), r'`orders`.* no column "customer_id".*custmer'),
        ("", lambda t: t.assign(placed=t["order_id"]), r'holds dates and "orders.placed" holds plain numbers'),
        ("", lambda t: t.assign(placed=t["channel"]), r'`orders`: a time column needs dates or numbers, but "placed"'),
        ("", lambda t: t.assign(placed="01/02/2023"), r"`orders`.*the day, the month"),
        ("", lambda t: t.iloc[:0], r"`orders`.*no rows"),
        ("horizon(7).", lambda t: t, r"horizon\(days\(7\)\)"),
        ('ignore("orders.postag").', lambda t: t, r'"orders.postag", but the column is called "postage"'),
        ('link(orders, "churned", main).', lambda t: t.assign(churned=1), r'"churned" is the target'),
    ],
)
def test_what_is_broken_is_named(shop, tables, more, change, message):
    with pytest.raises(DataError, match=message):
        dataset(shop, more, orders=change(tables["orders"]))


def test_orphans_and_rows_without_a_time_are_told_and_do_not_count(shop, tables):
    clean, orders = dataset(shop), tables["orders"]
    strays = orders.iloc[:2].assign(order_id=[-1, -2], customer_id=[77, 1000], placed=[orders["placed"].iloc[0], None])
    found = dataset(shop, orders=pd.concat([orders, strays]))
    assert np.array_equal(found.X, clean.X, equal_nan=True)
    assert 'In 1 row, "orders.customer_id" has a value that "main.customer_id" lacks: "77".' in found.warnings
    assert any("no time never count (1)" in warning for warning in found.warnings)


@pytest.mark.parametrize(
    "save",
    [
        lambda t, path: t.to_csv(path, index=False, sep=";", decimal=",", encoding="utf-8-sig", date_format="%d.%m.%Y"),
        lambda t, path: t.assign(channel=t["channel"].mask(t.index < 9, t["channel"].str.upper())).to_csv(path),
        lambda t, path: t.astype({"customer_id": float}).to_csv(path, index=False),
        lambda t, path: t.assign(customer_id=t["customer_id"].map(" {:07} ".format)).to_csv(path, index=False),
        lambda t, path: t.rename(columns={"customer_id": "Customer ID"}).to_csv(path, index=False, sep="\t"),
        lambda t, path: path.write_text("Orders of 2024\n\n" + t.to_csv(index=False) + "\n\n"),
    ],
)
def test_a_table_saved_otherwise_gives_the_same_features(shop, tables, save):
    clean = dataset(shop)
    save(tables["orders"], shop.with_name("orders.csv"))
    assert dataset(shop).fingerprint == clean.fingerprint


def test_a_row_that_was_entered_twice_is_never_scored_by_its_copy(shop, tables):
    shop.write_text(shop.read_text().replace('validation(time("reviewed", 2)).', ""))
    assert dataset(shop).copies is None
    found = dataset(shop, customers=pd.concat([tables["customers"], tables["customers"].iloc[:50]]))
    for train, test in make_folds(found, analyze(shop).settings).splits:
        assert not set(train % 200) & set(test % 200)
