from collections import Counter
from itertools import product
from random import Random
from threading import Event
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures

from hamlet_core import HamletError, Status, analyze, synthesize
from hamlet_core.data.folds import make_folds
from hamlet_core.search.evaluation import Job, evaluate
from hamlet_core.search.pool import InlinePool
from hamlet_core.search.preparation import make_problem
from hamlet_core.search.traits import Shape
from hamlet_core.synthesis.tree import sprout
from tests.compiler import oracle, theories
from tests.compiler.test_against_oracle import compiled
from tests.synthesis.conftest import chain, chains, cuts

TUNED = "hyperparameter(knn, n_neighbors, randint). domain(knn, n_neighbors, [1, 39]).\n"


def test_a_plan_names_any_level_of_the_hierarchy_and_may_repeat_a_step(grown):
    result = grown(
        "data wide features features knn evaluation", "isa(minmax, wide). isa(bounded, wide). isa(pca, bounded)."
    )
    assert chains(result) == {
        " ".join(names) for names in product(["minmax", "pca"], *[["pca", "polynomial"]] * 2, ["knn"])
    }
    assert all(node.score > 0.5 for node in result.pipelines)


def test_scores_are_those_of_scikit_learn(grown):
    result = grown("minmax polynomial knn")
    X, y = result.dataset.X, result.dataset.y
    pipeline = make_pipeline(MinMaxScaler(), PolynomialFeatures(include_bias=False), KNeighborsClassifier())
    splits = make_folds(result.dataset, result.analysis.settings).splits
    wanted = [pipeline.fit(X[train], y[train]).score(X[test], y[test]) for train, test in splits]
    assert result.best.score == pytest.approx(np.mean(wanted))


def test_each_prefix_and_each_model_is_fitted_once_for_each_fold(grown, fits):
    result = grown("scaling scaling features classification", "requires(lda, linearly_separable(0.9)).")
    assert len(result.pipelines) == 27
    assert set(Counter(fits).values()) == {2}
    models = [entry for entry in fits if isinstance(entry, str)]
    assert len(models) == 2 * 21  # skipping the first scaling is the same as skipping the second
    lengths = [len(entry) for entry in fits[: -len(models)]]
    assert lengths[:4] == [1] * 4 and fits[-len(models) :] == models


def test_what_is_cut_is_never_fitted_and_has_its_reason(grown, fits):
    more = """
        no_pca :=> forbidden([pca], classification).
        scaled :=> requires(knn, contains(standard)).
        straight :=> requires(lda, linearly_separable(0.9)).
        positive :=> requires(polynomial, non_negative).
    """
    result = grown("scaling features classification", more)
    assert chains(result) == {"minmax polynomial lda"}
    reasons = cuts(result)
    assert reasons["standard pca"] == "forbids pca for every algorithm"
    assert reasons["minmax polynomial knn"] == "requires contains(standard)"
    assert reasons["standard polynomial"].startswith("requires non_negative, but the least value is -")
    assert not any("pca" in entry or "knn" in entry for entry in fits)
    assert "(no_pca, " in str(result)


def test_constraints_hold_where_a_step_repeats(grown):
    result = grown("features features knn", "forbidden([pca, polynomial], knn).")
    assert chains(result) == {"pca pca knn", "polynomial polynomial knn"}
    assert not result.analysis.diagnostics
    assert not grown("scaling features scaling knn", "mandatory_order([scaling, features], knn).").pipelines


def test_the_tree_agrees_with_the_oracle(tmp_path):
    rng, seen = Random(0), Counter()
    for _ in range(80):
        theory = theories.constrained(rng, theories.precondition)
        steps = rng.sample(list(theory.operators)[:-1], 2)
        root = sprout(compiled(theory, tmp_path), [*steps, oracle.TASK], Shape(100, 5, 2))
        wanted = {
            (*chosen, algorithm): status
            for (order, chosen, algorithm), status in oracle.configurations(theory).items()
            if list(order) == steps and status != "defeated"
        }
        assert {tuple(s.operator for s in n.stages): str(n.status) for n in root.pipelines()} == wanted, theory.text()
        seen.update(wanted.values())
    assert min(seen["accepted"], seen["undecided"]) > 20


def test_a_defeated_precondition_does_nothing_and_an_undecided_one_keeps_from_winning(grown):
    rule = "wide :=> requires(knn, min_features(3)).\n"
    assert chains(grown("classification", rule)) == {"lda"}
    assert chain(grown("classification", rule + "undercut(wide).").best) == "knn"
    result = grown("classification", rule + "any :=> -requires(knn, min_features(3)).")
    lda, knn = result.pipelines
    assert (chain(result.best), knn.status) == ("lda", Status.UNDECIDED) and knn.score > lda.score


def test_only_a_policys_conditions_on_data_cannot_be_left_aside(rules, tmp_path):
    (policy := tmp_path / "policy.hamlet").write_text("requires(lda, min_rows(1000)).")
    analysis = analyze(rules("requires(knn, min_rows(1000))."), policy=policy, plan=["classification"])
    assert chains(synthesize(analysis, jobs=0, data_conditions=False)) == {"knn"}


def test_a_pipeline_under_a_floor_cannot_win(grown):
    result = grown("lda", "at_least(roc_auc, 0.99).")
    assert "under a floor" in str(result)
    with pytest.raises(HamletError, match=r"meets `at_least\(roc_auc, 0.99\)`"):
        result.require_best()


def test_tuning_improves_within_the_domain_and_repeats(grown):
    more = TUNED.replace("[1, 39]", "[25, 39]") + "restrict(knn, n_neighbors, [25, 30]).\n"
    assert grown("knn", more, trials=50).best.trials == 6  # each value once, and then it stops
    more = "hyperparameter(pca, n_components, choice). domain(pca, n_components, [0.1, 2, 1]).\n" + TUNED
    first, again = (grown("pca knn", more, trials=25).best for _ in range(2))
    assert (first.trials, first.stages) == (26, again.stages)
    assert first.score > 0.95 > grown("pca knn", more + "restrict(pca, n_components, [0.1]).", trials=10).best.score


def test_tuned_values_meet_the_conditions_and_a_branch_keeps_its_value(grown):
    more = "hyperparameter(pca, n_components, choice). domain(pca, n_components, [1, 2]).\n" + TUNED
    result = grown("pca knn", more + "branch(pca, n_components).", trials=12)
    assert [node.stages[0].values for node in result.pipelines] == [(("n_components", n),) for n in (2, 1)]
    assert min(node.trials for node in result.pipelines) > 1
    more = "hyperparameter(polynomial, interaction_only, choice). domain(polynomial, interaction_only, [true, false])."
    assert grown("polynomial lda", more, trials=5).best.score > 0.9
    assert grown("polynomial lda", more + "requires(lda, max_features(3)).", trials=5).best.score < 0.8


def test_a_step_that_fails_ends_its_branch_alone(grown):
    more = """operator(scaling, power_transformer).
        hyperparameter(power_transformer, method, choice). domain(power_transformer, method, ["box-cox"])."""
    result = grown("scaling knn", more)
    assert len(result.pipelines) == 3 and "strictly positive" in cuts(result)["power_transformer"]


def test_gaps_cut_what_cannot_take_them(rules):
    path = rules("step(filling). operator(filling, simple_imputer). operator(filling, function_transformer).")
    with path.with_name("rings.csv").open("a") as table:
        table.write(",1.0,i\n")
    result = synthesize(analyze(path, plan=["filling", "classification"]), jobs=0)
    assert chains(result) == {"simple_imputer lda", "simple_imputer knn"}
    assert "gaps" in cuts(result)["function_transformer knn"]


def test_a_stop_keeps_what_is_scored(rules):
    stop = Event()

    def listen(event):
        if getattr(event, "trials", 0):
            stop.set()

    analysis = analyze(rules(TUNED), plan=["knn"])
    assert synthesize(analysis, jobs=0, stop=stop, on_progress=listen).best.trials <= 2
    result = synthesize(analysis, jobs=0, stop=stop)
    assert (result.ending, result.as_json()["pipelines"][0]["status"]) == ("interrupted", "unreached")


def test_a_huge_tree_is_refused(grown):
    with pytest.raises(HamletError, match="over 20,000 branches"):
        grown("scaling " * 12 + "knn")


def test_each_pipeline_scores_as_in_a_search(rules):
    more = """operator(scaling, oversampling). operator(scaling, class_weights). operator(features, leaves).
        implementation(leaves, "sklearn.ensemble.RandomTreesEmbedding"). only([knn])."""
    analysis = analyze(rules(more), plan=["scaling", "features", "knn"], metric="neg_log_loss")
    result = synthesize(analysis, jobs=0)
    problem = make_problem(analysis, result.dataset, make_folds(result.dataset, analysis.settings), result.builder)
    assert len(result.pipelines) == 15
    for node in result.pipelines:  # `leaves` gives a sparse matrix
        assert node.outcome.folds == pytest.approx(evaluate(problem, Job(node.configuration)).folds)


@pytest.fixture
def slow_tasks(monkeypatch):
    """Each task takes a second on the crew's clock."""
    clock, submit = SimpleNamespace(passed=0), InlinePool.submit

    def ticking(*arguments):
        clock.passed += 1
        return submit(*arguments)

    monkeypatch.setattr(InlinePool, "submit", ticking)
    for module in "crew", "run":
        monkeypatch.setattr(f"hamlet_core.synthesis.{module}.time", SimpleNamespace(time=lambda: 1 + clock.passed))
    return clock


def test_too_little_time_for_the_prefixes_still_gives_a_model_of_each_algorithm(grown, slow_tasks):
    result = grown("scaling scaling scaling features classification", budget=20)  # there are 45 prefixes
    assert result.ending == "time" and slow_tasks.passed <= 21
    assert {node.label for node in result.pipelines if node.outcome} == {"lda", "knn"}


def test_what_had_to_wait_is_grown_later_and_nothing_twice(grown, slow_tasks):
    plan, more = "scaling scaling features lda", "requires(features, min_features(2)). requires(pca, non_negative)."
    ample = grown(plan, more, budget=10_000)
    needed, slow_tasks.passed = slow_tasks.passed, 0
    assert grown(plan, more, budget=needed).as_json() == ample.as_json()
    assert slow_tasks.passed == needed
