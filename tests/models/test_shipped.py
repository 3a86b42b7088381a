"""The shipped rule files, under every kind of table and beside users' rules."""

from itertools import product
from pathlib import Path

import pytest

from hamlet_core import Pipeline, Status, analyze
from hamlet_core.analysis import Options, analyze_source
from hamlet_core.knowledge.catalog import OPERATORS
from hamlet_core.knowledge.profile import ColumnProfile, TableProfile
from hamlet_core.search.starts import starting_points
from hamlet_core.search.traits import Shape, obstacle
from hamlet_core.syntax.source import Source

STANDARD = 'use("hamlet:standard").\n'


def under(text, task="classification", rows=500, features=5, gaps=False, categories=False, skewed=False):
    kind = "categorical" if categories else "numeric"
    columns = tuple(ColumnProfile(f"x{at}", kind, int(gaps), 9) for at in range(features))
    rare = rows // (10 if skewed else 2)
    classes = (("a", rare), ("b", rows - rare)) if task == "classification" else ()
    profile = TableProfile(rows, columns, "y", task, classes)
    return analyze_source(Source("rules", text), Options(Path("table.csv"), "y"), lambda _: profile)


def complaints(analysis):
    return [d.message for d in analysis.diagnostics if d.severity != "hint"]


def test_the_papers_table():
    analysis = analyze('use("hamlet:paper").')
    assert analysis.diagnostics == ()
    assert analysis.space.counts() == (1630, 0, 0)
    assert {name: len(domains) for name, domains in analysis.space.domains.items()} == {
        "simple_imputer": 1,
        "iterative_imputer": 2,
        "standard": 2,
        "minmax": 0,
        "robust_scaler": 2,
        "power_transformer": 0,
        "binarizer": 1,
        "kbins": 3,
        "select_k_best": 1,
        "pca": 1,
        "near_miss": 1,
        "smote": 1,
        "dt": 7,
        "knn": 3,
        "rf": 7,
        "ada_boost": 2,
        "nn": 6,
    }


@pytest.mark.parametrize(
    "name, task", [("paper", "classification"), *product(["standard"], ["classification", "regression"])]
)
def test_every_domain_suits_its_estimator(name, task):
    space = under(f'use("hamlet:{name}").', task).space
    for operator, domains in space.domains.items():
        assert task in OPERATORS[operator].estimators
        for parameter, domain in domains.items():
            assert OPERATORS[operator].parameters(task)[parameter].rejected(domain) == ()


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_standard_is_coherent_on_any_table(task):
    both = False, True
    for rows, features, gaps, categories, skewed in product([50, 30_000, 10**6], [3, 30], both, both, both):
        analysis = under(STANDARD, task, rows, features, gaps, categories, skewed)
        assert analysis.diagnostics == ()
        assert all(argument.status is Status.ACCEPTED for argument in analysis.framework.arguments)
        left = {name for name in analysis.space.algorithms if analysis.space.counts(name).accepted}
        assert set(analysis.space.algorithms) - left == {50: set(), 30_000: {"rbf_svm"}}.get(rows, {"rbf_svm", "knn"})
    assert all(label.startswith("std_") for label in analysis.program.labels if not label.startswith("hc"))


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize(
    "rule",
    [
        *(f"mandatory([{part}], classification)" for part in ["imputation", "normalization", "discretization"]),
        *(f"mandatory([{part}], classification)" for part in ["features", "rebalancing", "pca", "smote", "minmax"]),
        *(f"forbidden([{part}], classification)" for part in ["normalization", "features", "rebalancing", "standard"]),
        "mandatory_order([rebalancing, normalization], classification)",
    ],
)
def test_a_users_task_wide_rule_wins_and_leaves_every_algorithm_a_start(rule, gaps):
    analysis = under(f"{STANDARD}mine :=> {rule}.", gaps=gaps, skewed=True)
    space, shape = analysis.space, Shape(500, 5, 2, gaps)
    assert complaints(analysis) == []
    assert all(a.status is Status.ACCEPTED for a in analysis.framework.arguments if "mine" in a.rules)
    starts = starting_points(space, shape, "balanced_accuracy")
    assert {start.pipeline.algorithm for start in starts} == set(space.algorithms)
    assert all(space.status(start) is Status.ACCEPTED and not obstacle(start, shape) for start in starts)


def test_a_shipped_rule_can_be_turned_off():
    svm = Pipeline(("normalization",), "rbf_svm")
    assert under(STANDARD, rows=10**5).space.status(svm) is Status.DEFEATED
    assert under(STANDARD + "undercut(std_large_svm).", rows=10**5).space.status(svm) is Status.ACCEPTED


def test_show(hamletc):
    assert analyze(hamletc("show", "hamlet:paper").out).space.counts().accepted == 1630
    assert "num_leaves" in hamletc("show", "lightboost").out
    for name in ("hamlet:nothing", "standart"):
        outcome = hamletc("show", name)
        assert outcome.status == 1 and "hamlet:standard" in outcome.err
