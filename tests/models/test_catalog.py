"""The catalog and the metrics, against the installed libraries."""

import inspect
import warnings

import numpy as np
import pytest
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.utils import get_tags
from sklearn.utils._param_validation import InvalidParameterError, validate_parameter_constraints

from hamlet_core.knowledge.catalog import OPERATORS, RESERVED
from hamlet_core.knowledge.metrics import METRICS
from hamlet_core.knowledge.rules import ALIASES
from hamlet_core.knowledge.signatures import SIGNATURES
from hamlet_core.search.calls import resolve
from hamlet_core.search.operators import Builder
from hamlet_core.space.configuration import Configuration, Domain, Stage

PATHS = sorted({path for spec in OPERATORS.values() for path in spec.estimators.values() if path})
VALIDATED = [path for path in PATHS if path.startswith(("sklearn", "imblearn"))]
NUMBERS = [-2, -1, 0, 1, 2, 3, 4, 1000, -0.5, 0.0, 0.25, 0.5, 0.75, 1.0, 1.5, 1000.0]

# Values that pass the library's first check, but cannot work in a pipeline on a table.
NARROWED = {
    "kernel": {"precomputed"},
    "metric": {"precomputed", "pyfunc", "mahalanobis", "seuclidean"},
    "k": {0},
    "n_components": {0},
    "degree": {0},
    "n_neighbors": {None},
    "p": {None},
    "loss": {"poisson"},  # the target is standardised
    "penalty": {"deprecated"},
}


def passes(estimator, name, value):
    try:
        validate_parameter_constraints(estimator._parameter_constraints, {name: value}, "test")
    except InvalidParameterError:
        return False
    return True


def test_the_original_names_are_known():
    names = """simple_imputer iterative_imputer standard minmax robust_scaler power_transformer kbins binarizer
        select_k_best pca near_miss smote ordinal_encoder function_transformer dt knn naive_bayes nn rf ada_boost
        extra_trees lr svm xgboost lightboost catboost"""
    assert {ALIASES.get(name, name) for name in names.split()} <= OPERATORS.keys()
    assert {path.rpartition(".")[2] for path in PATHS} == SIGNATURES.keys()


@pytest.mark.parametrize("path", [*VALIDATED, "lightgbm.LGBMClassifier", "lightgbm.LGBMRegressor"])
def test_every_parameter_is_described_or_reserved(path):
    estimator = resolve(path)
    described = SIGNATURES[estimator.__name__].keys()
    taken = inspect.signature(estimator).parameters.keys() - RESERVED.keys() - {"score_func"}
    if path in VALIDATED:
        assert described == taken
    else:
        assert taken - described <= {"kwargs", "class_weight"}


@pytest.mark.parametrize("path", VALIDATED)
def test_valid_values_are_the_librarys(path):
    estimator = resolve(path)
    for name, spec in SIGNATURES[estimator.__name__].items():
        constraints = estimator._parameter_constraints[name]
        if constraints == "no_validation":
            continue
        offered = [word for c in constraints for word in getattr(c, "options", ()) if isinstance(word, str)]
        for value in [*NUMBERS, None, "nonsense", *spec.words, *offered]:
            if value not in NARROWED.get(name, ()) or spec.accepts(value):
                assert spec.accepts(value) == passes(estimator, name, value), (name, value)
        assert spec.boolean == ("boolean" in constraints), name
        assert spec.item is None or passes(estimator, name, (1, 2)), name


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("operator", ["lightgbm", "xgboost", "catboost"])
def test_boosting_libraries_take_each_word_and_the_least_number(operator, task, tmp_path, monkeypatch):
    pytest.importorskip(operator)
    monkeypatch.chdir(tmp_path)
    X = np.random.default_rng(0).normal(size=(40, 3))
    y = (X[:, 0] > 0).astype(int) if task == "classification" else np.exp(X[:, 0])
    for name, spec in OPERATORS[operator].parameters(task).items():
        least = [40 if name == "subsample_for_bin" else next((n for n in NUMBERS if spec.accepts(n)), None)]
        for value in [*spec.words, *[True] * spec.boolean, *filter(spec.accepts, least)]:
            values = {name: value} if name == "iterations" else {"n_estimators": 2, name: value}
            fitted = Builder(task).fit(Configuration((Stage(task, operator, tuple(values.items())),)), X, y)
            assert np.isfinite(fitted.outputs(X, 2 * (task == "classification"))).all(), values
    assert not list(tmp_path.iterdir())


def test_lightgbm_knows_each_parameter():
    from lightgbm.basic import _ConfigAliases

    known = {alias for aliases in _ConfigAliases._get_all_param_aliases().values() for alias in aliases}
    assert SIGNATURES["LGBMClassifier"].keys() - known == {"class_weight"}


def test_gaps_are_as_the_libraries_tag_them():
    for name, spec in OPERATORS.items():
        for path in set(spec.estimators.values()).intersection(VALIDATED):
            assert get_tags(resolve(path)()).input_tags.allow_nan == spec.accepts_gaps, name


def test_a_range_of_fractions_is_not_a_range_of_counts():
    spec = OPERATORS["pca"].parameters("classification")["n_components"]
    assert spec.rejected(Domain("randint", (1, 8))) == ()
    assert spec.rejected(Domain("uniform", (0.5, 1))) == (1,)
    assert spec.rejected(Domain("choice", (True, "mle", None, 2))) == (True,)
    assert spec.describe() == 'a whole number from 1, a fraction above 0 and below 1, "mle" or none'


def test_metrics_are_the_scorers_for_one_target():
    assert METRICS.keys() == {name for name in get_scorer_names() if not name.endswith("_samples")}


@pytest.mark.parametrize("name", METRICS)
def test_a_metric_needs_what_its_scorer_needs(name):
    metric, scorer = METRICS[name], get_scorer(name)
    assert (metric.needs == "probabilities") == (scorer._response_method != "predict")
    if metric.needs == "labels":
        three = [0, 1, 2, 2], [0, 1, 2, 1]
        with warnings.catch_warnings(action="ignore"):
            if metric.binary:
                with pytest.raises(ValueError, match=r"binary|multiclass"):
                    scorer._score_func(*three, **scorer._kwargs)
            else:
                assert np.isfinite(scorer._score_func(*three, **scorer._kwargs))
