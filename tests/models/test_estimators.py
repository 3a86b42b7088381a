"""HamletClassifier and HamletRegressor."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from hamlet_core import HamletClassifier, HamletError, HamletRegressor, load

QUICK = 'use("hamlet:standard"). only([lr]). validation(kfold(2)).'


@pytest.fixture
def penguins(example):
    frame = pd.read_csv(example.with_suffix(".csv"))
    return frame.drop(columns="species"), frame["species"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@parametrize_with_checks([HamletClassifier(QUICK, trials=1), HamletRegressor(QUICK, trials=1)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_rule_file_and_a_data_frame(example, penguins, tmp_path):
    X, y = penguins
    example.with_suffix(".csv").unlink()  # the frame takes the place of the file's table
    before = set(tmp_path.rglob("*"))
    classifier = HamletClassifier(example, trials=3).fit(X, y)
    assert set(tmp_path.rglob("*")) == before
    assert classifier.score(X, y) > 0.95 and len(classifier.trials_) == 3
    assert "imputation" in next(trial["steps"] for trial in classifier.trials_ if trial["algorithm"] == "lr")
    assert "year" not in classifier.model_.columns
    shuffled = X.drop(columns="year").iloc[:, ::-1].assign(extra=1)
    assert np.array_equal(classifier.predict(shuffled), classifier.predict(X))
    with pytest.raises(ValueError, match='"island"'):
        classifier.predict(X.drop(columns="island"))
    classifier.model_.save(tmp_path / "model.joblib")
    assert np.array_equal(load(tmp_path / "model.joblib").predict(X), classifier.predict(X))


@pytest.mark.parametrize("labels", [(10, 9, -1), ("10", "9", "None"), (2.0, 1.0, 30.0)])
def test_labels_keep_their_type_and_their_column(penguins, labels):
    X, y = penguins
    y = y.map(dict(zip(y.unique(), labels, strict=True)))
    classifier = HamletClassifier(QUICK, trials=1).fit(X, y)
    assert classifier.classes_.tolist() == sorted(labels)
    assert (classifier.classes_[classifier.predict_proba(X).argmax(axis=1)] == y).mean() > 0.95


def test_regression_in_cross_validation(penguins):
    X = penguins[0].assign(species=penguins[1]).dropna(subset="body_mass_g").sample(frac=1, random_state=0)
    scores = cross_val_score(HamletRegressor(QUICK, trials=1), X.drop(columns="body_mass_g"), X["body_mass_g"], cv=2)
    assert scores.min() > 0.8


@pytest.mark.parametrize(
    "estimator, complaint",
    [
        (HamletRegressor('use("hamlet:paper").'), "the rules are for classification"),
        (HamletClassifier(QUICK + "\nmetric(acuracy)."), "<text>:2: .*acuracy"),
        (HamletClassifier("missing.hamlet"), "missing.hamlet"),
    ],
)
def test_faults_are_named(penguins, estimator, complaint):
    with pytest.raises(HamletError, match=complaint):
        estimator.fit(penguins[0], np.arange(344) % 2)
