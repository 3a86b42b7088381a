"""`dfs` in a search, and the models that come of it."""

import ast
import json
import runpy
import shutil
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

from hamlet_core import HamletClassifier, analyze, load
from hamlet_core.data.dataset import load_dataset
from hamlet_core.search.leaderboard import leaderboard
from hamlet_core.search.run import RunOptions, run_search

ALWAYS = "mandatory([dfs], lr). restrict(dfs, depth, [2, 2]). restrict(dfs, max_features, [40, 40])."
NEVER = "forbidden([dfs], lr)."


def search(rules, more="", trials=1):
    if more:
        rules.write_text(rules.read_text() + more)
    return run_search(analyze(rules, trials=trials), RunOptions(jobs=0, output=rules.with_suffix(".joblib")))


def fresh(rules):
    return [f"--table={name}={rules.with_name(name)}.csv" for name in ("orders", "items")]


def test_the_example_is_clean_and_deep_features_clearly_beat_its_single_table(example, capsys):
    rules = example.with_name("shop.hamlet")
    runpy.run_path(str(rules.with_suffix(".py")), run_name="__main__")
    assert [found.message for found in analyze(rules).diagnostics if found.severity != "hint"] == []
    result = search(rules, "only([lr]).", trials=4)
    assert result.best.configuration.stages[0].operator == "dfs"
    rules.write_text(rules.read_text().replace("% alone", "alone"))
    alone = search(rules, trials=2)
    assert alone.model.blueprint is None
    # Orders after the review would give the target away, and the score would be near 1.
    assert 0.93 > result.estimate.low > alone.estimate.high + 0.1


def test_the_search_tries_with_and_without(shop):
    result = search(shop, trials=2)
    assert {trial.configuration.pipeline.steps for trial in result.trials} == {
        ("synthesis", "normalization"),
        ("normalization",),
    }


def test_synth_compares_them_too(shop, hamletc):
    shop.write_text(shop.read_text() + "operator(synthesis, function_transformer).")
    result = hamletc(
        "synth", shop, "--plan", "synthesis,normalization,classification", "--jobs", 1, "--json", "--trials", 2
    )
    scores = {found["operators"][0]: found["score"] for found in json.loads(result.out)["pipelines"]}
    assert scores["dfs"] > scores["function_transformer"] + 0.1


def test_a_model_without_dfs_is_the_model_of_the_single_table(shop, hamletc):
    main, model = shop.with_name("customers.csv"), search(shop, NEVER).model
    lone = shop.with_name("lone.hamlet")
    lone.write_text("\n".join(shop.read_text().replace('use("hamlet:deep").', "").splitlines()[:3]))
    shop.with_name("orders.csv").unlink()
    assert np.array_equal(model.predict_proba(main), search(lone).model.predict_proba(main))
    hamletc("export", shop.with_suffix(".joblib"), "-o", shop.with_suffix(".py"))
    script = runpy.run_path(str(shop.with_suffix(".py")))
    frame = script["read_table"](main)
    assert np.array_equal(script["predict_proba"](script["fit"](frame), frame), model.predict_proba(main))
    assert hamletc("refit", shop.with_suffix(".joblib")).status == 0


def test_prediction_makes_the_features_of_training(shop, tables):
    model = search(shop, ALWAYS).model
    expected = model.pipelines[0].predict_proba(load_dataset(analyze(shop).settings).X)
    related = {name: tables[name].iloc[:, ::-1] for name in ("orders", "items")}
    loaded = load(shop.with_suffix(".joblib"))
    assert "customer_id" in loaded.columns
    assert np.allclose(loaded.predict_proba(tables["customers"].drop(columns="churned"), related), expected)
    assert np.allclose(loaded.predict_proba(tables["customers"].iloc[[7]], related), expected[[7]])


def test_predict_takes_fresh_tables(shop, hamletc, tables):
    search(shop, ALWAYS)
    model, main, orders = shop.with_suffix(".joblib"), shop.with_name("customers.csv"), shop.with_name("orders.csv")
    given, stored = hamletc("predict", model, main, "--proba", *fresh(shop)), hamletc("predict", model, main, "--proba")
    assert given.out == stored.out and not given.err and "No fresh table `orders`" in stored.err

    tables["orders"].iloc[::2].to_csv(fewer := shop.with_name("fewer.csv"), index=False)
    assert hamletc("predict", model, main, "--proba", "--table", f"orders={fewer}").out != given.out
    tables["orders"].drop(columns="placed").to_csv(fewer, index=False)
    for arguments, status, words in [
        (["--table", f"orders={fewer}"], 1, 'table `orders`: the table lacks the column "placed"'),
        (["--table", f"order={fewer}"], 1, 'there is no table "order"'),
        (["--table", "orders"], 2, "NAME=FILE"),
        ([*fresh(shop), *fresh(shop)], 1, "twice"),
        (["-o", orders], 1, "is the training table `orders` itself"),
    ]:
        result = hamletc("predict", model, main, *arguments)
        assert result.status == status and words in result.err
    orders.unlink()
    assert "--table orders=FILE" in hamletc("predict", model, main).err


def test_the_exported_script_and_a_refit_predict_the_same(shop, hamletc, tables):
    search(shop, ALWAYS)
    model, main, script = shop.with_suffix(".joblib"), shop.with_name("customers.csv"), shop.with_name("model.py")
    tables["orders"].iloc[::2].to_csv(fewer := shop.with_name("fewer.csv"), index=False)
    arguments = [main, "--proba", "--table", f"orders={fewer}"]
    expected = hamletc("predict", model, *arguments).out
    assert hamletc("export", model, "-o", script).status == 0
    tree = ast.parse(script.read_text(encoding="utf-8"))
    assert not [node for node in ast.walk(tree) if "hamlet" in (getattr(node, "module", None) or "")]
    defined = [node.name for node in tree.body if hasattr(node, "name")]
    defined += [ast.unparse(node.targets[0]) for node in tree.body if isinstance(node, ast.Assign)]
    assert max(Counter(defined).values()) == 1
    assert subprocess.check_output([sys.executable, script, *arguments], text=True) == expected

    moved = shutil.move(shop.with_name("items.csv"), shop.with_name("moved.csv"))
    assert hamletc("refit", model, "--table", f"items={moved}").status == 0
    assert hamletc("predict", model, *arguments).out == expected
    assert "mean(orders.count(items))" in json.loads(hamletc("show", model).out)["deep"]["features"]


@pytest.mark.parametrize(
    ("edit", "kept"),
    [
        ("r :=> forbidden([dfs], lr).", True),
        ("restrict(dfs, depth, [1, 1]).", True),
        ('ignore("items.price").', False),
        ("horizon(days(30)).", False),
        ("forbidden_primitive(mean).", False),
        (None, False),
    ],
)
def test_trials_are_reused_only_with_the_same_features(shop, tables, edit, kept):
    search(shop)
    if edit:
        shop.write_text(shop.read_text() + edit)
    else:
        tables["items"].iloc[:-100].to_csv(shop.with_name("items.csv"), index=False)
    assert len(leaderboard(analyze(shop))) == kept
    assert len(search(shop).entries) == 1 + kept


def test_a_table_of_keys_and_labels_alone_is_enough(shop, tables):
    tables["customers"][["customer_id", "churned"]].to_csv(main := shop.with_name("customers.csv"), index=False)
    shop.write_text(shop.read_text().replace('validation(time("reviewed", 2)).', ""))
    result = search(shop, trials=3)
    assert all(trial.state in ("ok", "pruned") for trial in result.trials)
    with pytest.warns(UserWarning, match="No fresh table"):
        assert len(result.model.predict(main)) == 200


def test_dfs_never_follows_another_step(shop):
    result = search(shop, "undercut(deep_first).", trials=6)
    assert ("normalization", "synthesis") not in {trial.configuration.pipeline.steps for trial in result.trials}


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_estimator_joins_a_data_frame_to_the_files(shop, tables):
    shop.write_text(shop.read_text() + ALWAYS)
    X = tables["customers"]
    tables["orders"].assign(churned=tables["orders"]["postage"] ** 2).to_csv(shop.with_name("orders.csv"), index=False)
    fitted = HamletClassifier(shop, trials=1).fit(X.drop(columns="churned"), X["churned"].to_numpy())
    assert not [name for name in fitted.model_.blueprint.names if "churned" in name]
    assert fitted.best_score_ == pytest.approx(search(shop).summary.score)
    assert fitted.score(X.drop(columns="churned"), X["churned"]) > 0.7


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_estimator_takes_no_path_back_to_rows_that_it_does_not_keep(shop, tables):
    shop.with_name("regions.csv").write_text("region,tax\nnorth,1\nsouth,2\neast,3\nwest,5\n")
    loop = 'table(regions, "regions.csv"). key(regions, "region"). link(main, "region", regions). static(regions).'
    shop.write_text(shop.read_text() + ALWAYS + loop)
    X, y = tables["customers"].drop(columns="churned"), tables["customers"]["churned"]
    fitted = HamletClassifier(shop, trials=1).fit(X, y)
    assert "regions.tax" in fitted.model_.blueprint.names and fitted.score(X, y) > 0.7


def test_a_refit_reads_no_column_that_training_did_not(shop, hamletc, tables):
    shop.with_name("orders.csv").write_text(tables["orders"].assign(churned=lambda t: t.index % 7).to_csv(index=False))
    before = search(shop, ALWAYS).model.blueprint.names
    customers = tables["customers"].rename(columns={"churned": "left"})
    customers.assign(closed=customers["joined"].to_numpy()[::-1]).to_csv(main := shop.with_name("new.csv"), index=False)
    tables["items"].assign(refund=lambda t: t["price"] ** 2).to_csv(shop.with_name("items.csv"), index=False)
    new = shop.with_name("new.joblib")
    assert hamletc("refit", shop.with_suffix(".joblib"), "--data", main, "--target", "left", "-o", new).status == 0
    assert load(new).blueprint.names == before
