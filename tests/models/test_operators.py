"""Building and fitting pipelines, and what is said of them beforehand."""

import subprocess
import sys
from importlib.util import find_spec
from random import Random

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.metrics import r2_score, recall_score

from hamlet_core import HamletError, Status, analyze
from hamlet_core.knowledge.catalog import OPERATORS
from hamlet_core.search.operators import Builder
from hamlet_core.search.starts import default_values, starting_points
from hamlet_core.search.traits import Shape, canonical, cost, obstacle
from hamlet_core.space.configuration import Configuration, Domain, Stage

X, Y = make_classification(
    150,
    4,
    n_informative=3,
    n_redundant=0,
    n_classes=3,
    n_clusters_per_class=1,
    weights=[0.6, 0.3],
    class_sep=2,
    flip_y=0,
    random_state=0,
)
VALUES = 5000 + 1000 * X[:, 0]
GAPPY = np.where(np.random.default_rng(0).random(X.shape) < 0.05, np.nan, X)
SHAPE = Shape(150, 4, 3)
BUILDER = Builder("classification")
INSTALLED = [name for name, spec in OPERATORS.items() if not spec.extra or find_spec(spec.extra)]
LEARNERS = [name for name in INSTALLED if OPERATORS[name].is_learner]
QUICK = {name: {"n_estimators": 15} for name in ("rf", "extra_trees", "ada_boost", "lightgbm", "xgboost")} | {
    "catboost": {"n_estimators": 15},
    "nn": {"solver": "lbfgs", "n_neurons": 8, "max_iter": 30},
}


def chain(*parts):
    """Each part is an operator, or an operator and its values."""
    pairs = [(part, QUICK.get(part, {})) if isinstance(part, str) else part for part in parts]
    return Configuration(tuple(Stage(f"s{at}", name, tuple(sorted(v.items()))) for at, (name, v) in enumerate(pairs)))


@pytest.mark.parametrize("name, task", [(name, task) for name in INSTALLED for task in OPERATORS[name].estimators])
def test_each_operator_learns_and_treats_gaps_as_foretold(name, task):
    configuration = chain(name) if name in LEARNERS else chain(name, "dt")
    y, classes = (Y, 3) if task == "classification" else (VALUES, 0)
    before = X.copy()
    result = Builder(task).fit(configuration, X, y).outputs(X, classes)
    if classes:
        assert np.allclose(result.sum(axis=1), 1) and (result.argmax(axis=1) == Y).mean() > 0.7
    else:
        assert r2_score(y, result) > 0.55
    assert np.array_equal(X, before)
    assert np.array_equal(result, Builder(task).fit(configuration, X, y).outputs(X, classes))
    if obstacle(configuration, SHAPE._replace(gaps=True)):
        with pytest.raises(ValueError, match="NaN"):
            Builder(task).fit(configuration, GAPPY, y)
    else:
        assert np.isfinite(Builder(task).fit(configuration, GAPPY, y).outputs(GAPPY, classes)).all()


@pytest.mark.parametrize("name", LEARNERS)
@pytest.mark.parametrize("rebalancer", ["class_weights", "prior_correction"])
def test_reweighting_favours_the_rare_class(name, rebalancer):
    rng = np.random.default_rng(1)
    y = (np.arange(600) % 10 == 0).astype(int)
    x = rng.normal(size=(600, 2)) + y[:, None] * 0.8
    values = QUICK.get(name, {}) | ({"min_samples_leaf": 15} if name in ("dt", "rf", "extra_trees") else {})
    fitted = (BUILDER.fit(chain(*steps, (name, values)), x[:300], y[:300]) for steps in ((), (rebalancer,)))
    plain, rebalanced = (recall_score(y[300:], f.outputs(x[300:], 2).argmax(axis=1)) for f in fitted)
    assert rebalanced > plain


@pytest.mark.parametrize("name", LEARNERS)
def test_a_class_that_training_lacks_keeps_its_column(name):
    result = BUILDER.fit(chain(name), X[Y != 1], Y[Y != 1]).outputs(X, 3)
    assert not result[:, 1].any() and (result.argmax(axis=1) == Y)[Y != 1].mean() > 0.85


def test_ranges_are_clipped_to_the_data_that_reaches_each_step():
    steps = ("select_k_best", {"k": 2}), ("pca", {"n_components": 8}), ("near_miss", {"n_neighbors": 99})
    code = [call.keywords for _, call in BUILDER.fit(chain(*steps, ("knn", {"n_neighbors": 500})), X, Y).code]
    rarest = np.bincount(Y).min()
    assert (code[1]["n_components"], code[2]["n_neighbors"], code[3]["n_neighbors"]) == (2, rarest, 3 * rarest)


def test_smote_copes_with_tiny_classes_and_touches_training_rows_only():
    y = np.array([0] * 146 + [1] * 3 + [2])
    fitted = BUILDER.fit(chain(("smote", {"k_neighbors": 8}), "knn"), X, y)
    assert fitted.pipeline[-1].n_samples_fit_ == 146 + 146 + 1
    assert fitted.outputs(X[:7], 3).shape == (7, 3)


def test_layers_and_neurons():
    network = BUILDER.fit(chain(("nn", {"n_hidden_layers": 5, "n_neurons": 10, "max_iter": 1})), X, Y).pipeline[-1]
    assert network.hidden_layer_sizes == (10,) * 5


def test_whitening_drops_directions_without_variance():
    doubled = np.column_stack([X, 1 - X[:, 0]])
    assert BUILDER.fit(chain("whitening", "lr"), doubled, Y).pipeline[-1].n_features_in_ == 4


def test_margins_agree_with_the_machines_own_votes():
    margins = BUILDER.fit(chain("rbf_svm"), X, Y).pipeline[-1]
    assert np.array_equal(margins.predict(X), margins.estimator_.predict(X))


def test_fitted_prefixes_are_shared():
    prefixes = {}
    first = BUILDER.fit(chain("standard", "pca", "lr"), X, Y, prefixes)
    second = BUILDER.fit(chain("standard", "smote", "knn"), X, Y, prefixes)
    assert first.pipeline[0] is second.pipeline[0] and len(prefixes) == 3
    assert np.array_equal(second.outputs(X, 3), BUILDER.fit(second.configuration, X, Y).outputs(X, 3))


@pytest.mark.parametrize(
    "one, other",
    [
        (["simple_imputer", "function_transformer", "lr"], ["lr"]),
        ([("standard", {"with_mean": False, "with_std": False}), "knn"], ["knn"]),
        ([("select_k_best", {"k": 9}), "lr"], ["lr"]),
        ([("select_k_best", {"share": 0.5}), "lr"], [("select_k_best", {"k": 2}), "lr"]),
        ([("pca", {"n_components": 5}), "lr"], [("pca", {"n_components": 8}), "lr"]),
        (["minmax", "class_weights", "rf"], ["class_weights", "rf"]),
        (["standard", "kbins", "lr"], ["kbins", "lr"]),
        (["standard", ("select_k_best", {"k": 2}), "knn"], [("select_k_best", {"k": 2}), "standard", "knn"]),
        (["prior_correction", "standard", "knn"], ["standard", "prior_correction", "knn"]),
        ([("knn", {"metric": "minkowski"})], [("knn", {"metric": "euclidean"})]),
        ([("dt", {"max_depth": 3, "max_leaf_nodes": 3})], [("dt", {"max_depth": 5, "max_leaf_nodes": 3})]),
    ],
)
def test_equivalent_configurations_predict_alike(one, other):
    assert canonical(chain(*one), SHAPE) == canonical(chain(*other), SHAPE)
    first, second = (BUILDER.fit(chain(*parts), X[:100], Y[:100]).outputs(X[100:], 3) for parts in (one, other))
    assert np.allclose(first, second)


@pytest.mark.parametrize(
    "one, other",
    [
        (["standard", "knn"], ["knn"]),
        (["standard", "pca", "rf"], ["pca", "rf"]),
        (["standard", "smote", "rf"], ["smote", "rf"]),
        (["class_weights", "lr"], ["lr"]),
        ([("rf", {"max_features": 1})], [("rf", {"max_features": 1.0})]),
        (["polynomial", ("select_k_best", {"k": 6}), "lr"], ["polynomial", "lr"]),
    ],
)
def test_different_configurations_stay_apart(one, other):
    assert canonical(chain(*one), SHAPE) != canonical(chain(*other), SHAPE)


def test_cost_follows_the_work():
    large = SHAPE._replace(rows=50_000)
    assert all(0 < cost(chain(name), SHAPE) < cost(chain(name), large) for name in LEARNERS)
    assert cost(chain("lr"), large) < cost(chain(("rf", {})), large) < cost(chain("rbf_svm"), large)


@pytest.mark.parametrize(
    "name, task", [("paper", "classification"), ("standard", "classification"), ("standard", "regression")]
)
def test_random_configurations_of_the_shipped_spaces_fit(name, task):
    space, rng = analyze(f'use("hamlet:{name}"). task({task}).').space, Random(0)
    y, classes = (Y, 3) if task == "classification" else (VALUES, 0)

    def stage(region, step, operator):
        values = {}
        for key, domain in region.domains(operator).items():
            ends = domain.values if domain.kind == "choice" or domain.integral else list(map(float, domain.values))
            values[key] = ends[0] if key in ("n_estimators", "n_hidden_layers", "max_iter") else rng.choice(ends)
        return Stage(step, operator, tuple(sorted(values.items())))

    for algorithm in space.algorithms * 3:
        region = space.allowed(algorithm)
        steps = region.sample(rng)
        chosen = [*zip(steps, region.assign(steps, rng), strict=True), (task, algorithm)]
        configuration = Configuration(tuple(stage(region, *pair) for pair in chosen))
        assert cost(configuration, SHAPE) > 0 and canonical(configuration, SHAPE)
        try:
            assert np.isfinite(Builder(task).fit(configuration, X, y).outputs(X, classes)).all(), configuration
        except ValueError as error:  # a binarizer may leave AdaBoost nothing to learn from
            assert "worse than random" in str(error) and "binarizer" in dict(chosen).values()


def test_defaults_stay_inside_the_domains():
    domains = {
        "max_depth": Domain("choice", (3, None)),
        "max_features": Domain("randint", (1, 3)),
        "min_samples_leaf": Domain("lograndint", (7, 9)),
        "ccp_alpha": Domain("loguniform", (0.001, 0.1)),
    }
    values = dict(default_values("rf", domains, SHAPE))
    assert values == {"max_depth": None, "max_features": 2, "min_samples_leaf": 7, "ccp_alpha": pytest.approx(0.01)}


def test_starts_obey_the_rules_and_the_metric():
    space = analyze('use("hamlet:standard"). only([rbf_svm, lr]). restrict(rbf_svm, "C", [5, 7]).').space
    for metric, rebalanced in [("balanced_accuracy", True), ("accuracy", False)]:
        starts = starting_points(space, SHAPE, metric)
        assert len(starts) > 4 and all(space.status(start) is Status.ACCEPTED for start in starts)
        assert all(("rebalancing" in start.pipeline.steps) == rebalanced for start in starts)


def test_importing_the_builder_loads_no_estimator():
    code = "import sys, hamlet_core.search.operators, hamlet_core.search.starts; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_own_implementations():
    classes = {"ridge": "sklearn.linear_model.RidgeClassifier", "spline": "sklearn.preprocessing.SplineTransformer"}
    builder = Builder("classification", implementations=classes)
    builder.check(["spline"], ["ridge"])
    fitted = builder.fit(chain(("spline", {"degree": 2}), "class_weights", ("ridge", {"alpha": 0.5})), X, Y)
    assert (fitted.outputs(X, 3).argmax(axis=1) == Y).mean() > 0.9
    assert fitted.pipeline[-1].estimator.class_weight == "balanced"


@pytest.mark.parametrize(
    "path, complaint",
    [
        ("sklearn.datasets.load_iris", "not an estimator class"),
        ("sklearn.utils.Bunch", "not an estimator class"),
        ("sklearn.linear_model.Ridge", "not a classifier"),
        ("sklearn.preprocessing.Normalizer", "not a classifier"),
        ("sklearn.linear_model.Nothing", "cannot be imported"),
        ("sklearn.conftest.Thing", "--allow-import"),
        ("sklearn_extra.Thing", "--allow-import sklearn_extra"),
    ],
)
def test_only_estimator_classes_are_built(path, complaint):
    builder = Builder("classification", implementations={"mine": path})
    with pytest.raises(HamletError, match=complaint):
        builder.check([], ["mine"])
    with pytest.raises(HamletError, match=complaint):
        builder.fit(chain("mine"), X, Y)


def test_another_package_is_imported_only_when_allowed(tmp_path, monkeypatch):
    (tmp_path / "homemade.py").write_text("from sklearn.naive_bayes import GaussianNB\nclass Mine(GaussianNB): pass\n")
    monkeypatch.syspath_prepend(tmp_path)
    classes = {"mine": "homemade.Mine"}
    with pytest.raises(HamletError, match="--allow-import homemade"):
        Builder("classification", implementations=classes, allowed=frozenset({"home"})).check([], ["mine"])
    assert "homemade" not in sys.modules
    builder = Builder("classification", implementations=classes, allowed=frozenset({"homemade"}))
    assert type(builder.fit(chain("mine"), X, Y).pipeline[-1]).__name__ == "Mine"
