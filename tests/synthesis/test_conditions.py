from math import comb, factorial

import numpy as np
import pytest

from hamlet_core import HamletError, Pipeline, Status, analyze, register_condition, synthesize
from hamlet_core.data.folds import make_folds
from hamlet_core.knowledge.conditions import CONDITIONS
from hamlet_core.search.leaderboard import leaderboard
from hamlet_core.search.run import RunOptions, run_search
from tests.synthesis.conftest import chains, cuts

SEEN = []


@pytest.fixture(autouse=True)
def forget_registered():
    before = dict(CONDITIONS)
    yield
    CONDITIONS.clear()
    CONDITIONS.update(before)


def spy(X, y):
    SEEN.append(X.copy())
    X[:] = 0
    return True


@pytest.mark.parametrize(
    ("before", "condition", "holds"),
    [
        ("", "linearly_separable(0.9)", False),
        ("polynomial", "linearly_separable(0.9)", True),
        ("polynomial", "min_features(5)", True),
        ("polynomial", "min_features(6)", False),
        ("", "max_features(2)", True),
        ("polynomial", "max_features(4)", False),
        ("", "min_rows(40)", True),
        ("", "min_rows(41)", False),
        ("", "max_rows(39)", False),
        ("minmax", "non_negative", True),
        ("standard", "non_negative", False),
        ("", "missing_values", False),
        ("", "numeric", True),
        ("minmax pca", "previous(features)", True),
        ("minmax pca", "previous(minmax)", False),
        ("minmax pca", "not(not(contains(scaling)))", True),
    ],
)
def test_each_condition_and_its_negation(grown, before, condition, holds):
    result = grown(f"{before} classification", f"requires(knn, {condition}). requires(lda, not({condition})).")
    assert chains(result) == {f"{before} {'knn' if holds else 'lda'}".strip()}


def test_categories_and_gaps_are_followed_through_the_steps(rules):
    path = rules(
        "step(filling). operator(filling, simple_imputer). requires(knn, numeric). requires(lda, missing_values)."
    )
    header, *rows = path.with_name("rings.csv").read_text().splitlines()
    rows[0] = ",1,i"
    path.with_name("rings.csv").write_text(
        f"{header},c\n" + "".join(f"{r},{'uvw'[n % 3]}\n" for n, r in enumerate(rows))
    )
    result = synthesize(analyze(path, plan=["filling", "minmax", "features", "classification"]), jobs=0)
    assert chains(result) == {"simple_imputer minmax pca knn"}
    assert cuts(result)["simple_imputer minmax pca lda"] == "requires missing_values, but the data has no gap"
    path = rules("operator(classification, dt). requires(dt, missing_values).")
    assert chains(synthesize(analyze(path, plan=["dt"]), jobs=0)) == {"dt"}  # though one fold trains without the gap


def test_in_regression_separable_means_a_linear_fit(rules):
    space = 'dataset("line.csv", "y"). step(features). operator(features, polynomial). step(regression).'
    path = rules("operator(features, pca). operator(regression, lr). requires(lr, linearly_separable(0.9)).", space)
    path.with_name("line.csv").write_text("x,y\n" + "".join(f"{x},{x * x + 0.5}\n" for x in range(-30, 30)))
    assert chains(synthesize(analyze(path, plan=["features", "regression"]), jobs=0)) == {"polynomial lr"}


def test_a_condition_sees_each_folds_training_rows_once_and_cannot_spoil_them(grown):
    register_condition(spy)
    SEEN.clear()
    result = grown("classification", "requires(classification, spy).")
    splits = make_folds(result.dataset, result.analysis.settings).splits
    assert all(np.array_equal(X, result.dataset.X[train]) for X, (train, _) in zip(SEEN, splits, strict=True))
    assert result.best.score > 0.9


def test_mistakes_with_registered_conditions(grown):
    with pytest.raises(HamletError, match="built-in"):
        register_condition(name="numeric")(spy)
    with pytest.raises(HamletError, match="cannot spell"):
        register_condition(lambda X, y: True)
    with pytest.raises(HamletError, match=r"rules.hamlet:5: the condition `broken` is not known"):
        grown("knn", "requires(knn, broken).")
    register_condition(name="broken")(lambda X, y: 1 / 0)
    with pytest.raises(HamletError, match="too many positional arguments"):
        grown("knn", "requires(knn, broken(1)).")
    assert "failed: broken cannot be decided: ZeroDivisionError" in str(grown("knn", "requires(knn, broken)."))


def test_a_search_is_pruned_before_the_model_is_fitted(rules, fits, hamletc):
    path = rules("requires(lda, linearly_separable(0.9)). requires(knn, not(previous(pca))). only([lda, knn]).")
    result = run_search(analyze(path, trials=30), RunOptions(jobs=0))
    pruned = [trial for trial in result.trials if trial.reason]
    assert pruned and all(trial.state == "pruned" and trial.score is None for trial in pruned)
    models = [entry for entry in fits if isinstance(entry, str)]
    assert all("polynomial" in entry for entry in models if "lda" in entry) and any("lda" in entry for entry in models)
    assert not any(entry.endswith("pca knn") for entry in models)
    assert "lda requires linearly_separable(0.9), but LDA reaches" in hamletc("trials", path, "--json").out
    assert run_search(analyze(path, trials=3), RunOptions(jobs=0)).best.score > 0.9  # it goes on from pruned trials
    assert hamletc("recommend", path).status == 0


def test_stored_trials_cannot_win_under_a_condition_that_they_never_met(rules):
    run_search(analyze(rules(), trials=8), RunOptions(jobs=0))
    assert {entry.configuration.pipeline.algorithm for entry in leaderboard(analyze(rules()))} == {"knn", "lda"}
    stricter = analyze(rules("requires(knn, min_features(50))."), trials=2)
    assert {entry.configuration.pipeline.algorithm for entry in leaderboard(stricter)} == {"lda"}


def many_steps(count):
    steps = (f'step(s{n}). operator(s{n}, o{n}). implementation(o{n}, "a.B").' for n in range(count))
    return "step(classification). operator(classification, dt).\n" + "\n".join(steps)


def test_counts_are_exact_with_the_most_steps():
    counts = analyze(many_steps(64) + "requires(o1, previous(o0)).").space.counts()
    # Without s1, the 63 others are free. With it, s0 and s1 are one block among 62 others.
    wanted = sum(comb(63, n) * factorial(n) for n in range(64)) + sum(comb(62, n) * factorial(n + 1) for n in range(63))
    assert counts.accepted == wanted


def test_conditions_that_tie_too_many_steps_are_an_error():
    ties = "".join(f"requires(o{n}, not(previous(o{n + 1})))." for n in range(39))
    [found] = analyze(many_steps(40) + ties).diagnostics
    assert found.code == "limit" and "requires" in found.span.text


def test_preconditions_are_explained_and_drawn(rules):
    more = """isa(knn, lazy). after :=> requires(lazy, previous(scaling)). wide :=> requires(knn, min_features(3))."""
    analysis = analyze(rules(more))
    assert analysis.space.status(Pipeline(("scaling", "features"), "knn")) is Status.DEFEATED
    assert "allows lazy only where previous(scaling)" in str(analysis.explain("pipeline([features], knn)"))
    assert "allows knn only where min_features(3)" in str(analysis.explain("pipeline([scaling], knn)"))
    assert "it defeats 3 pipelines" in str(analysis.explain("after"))
    graph = analysis.graph()
    edges = {(graph.nodes[a]["title"], graph.nodes[b]["title"], data["label"]) for a, b, data in graph.edges(data=True)}
    assert edges == {
        ("isa(knn, lazy)", "after", ""),
        ("after", "knn", "defeats 3"),
        ("wide", "knn", "depends on the data"),
    }


def test_a_precondition_on_a_parent_points_at_its_algorithms_alone(rules):
    more = "operator(classification, dt). isa(knn, bent). isa(dt, bent). wide :=> requires(bent, min_features(3))."
    graph = analyze(rules(more)).graph()
    assert {graph.nodes[b]["title"] for a, b in graph.edges() if graph.nodes[a]["title"] == "wide"} == {"knn", "dt"}
