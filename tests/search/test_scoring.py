import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import get_scorer, precision_score, recall_score

from hamlet_core.knowledge.metrics import METRICS
from hamlet_core.search.baseline import baseline
from hamlet_core.search.blending import blend_weights, calibrated
from hamlet_core.search.estimate import Bootstrap, Scored
from hamlet_core.search.floors import Floor
from hamlet_core.search.scoring import Objective

CASES = [
    (name, classes)
    for name, metric in METRICS.items()
    for classes in ((0,) if metric.task == "regression" else (2,) if metric.binary else (2, 4))
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("metric", "classes"), CASES)
def test_a_weighted_score_is_scikit_learns_on_the_repeated_rows(metric, classes):
    rng = np.random.default_rng(0)
    X = rng.integers(4, size=(120, 2)).astype(float)  # few values, so that probabilities tie
    signal = X.sum(axis=1) + rng.normal(size=120)
    y = np.digitize(signal, [2, 3, 5][: classes - 1]) if classes else signal + 10
    model = (LogisticRegression() if classes else LinearRegression()).fit(X, y)
    outputs = model.predict_proba(X) if classes else model.predict(X)
    weights = np.vstack([np.ones(120), rng.integers(3, size=120)])
    expected = [get_scorer(metric)(model, X.repeat(w, axis=0), y.repeat(w)) for w in weights.astype(int)]
    assert Objective(metric, (), classes, 1).weighted(metric, y, outputs, weights) == pytest.approx(expected)


def test_a_binary_metric_refers_to_the_positive_class_among_several():
    y, outputs = np.array([0, 0, 1, 2, 2]), np.eye(3)[[0, 1, 0, 2, 0]]
    assert Objective("recall", (), 3, 0).once("recall", y, outputs) == 0.5
    assert Objective("recall", (), 3, 0).once("precision", y, outputs) == pytest.approx(1 / 3)


def test_a_score_is_undefined_without_a_positive_row():
    objective = Objective("recall", (), 2, 1)
    assert [objective.once(m, np.zeros(3, int), np.eye(2)[[0, 1, 0]]) for m in ("recall", "roc_auc")] == [None, None]


@pytest.mark.parametrize("positive", [0, 1])
def test_the_threshold_gives_the_best_recall_that_the_floor_allows(positive):
    rng = np.random.default_rng(1)
    chance = rng.random(100).round(4)
    wanted = rng.random(100) < chance**2
    outputs = np.column_stack([1 - chance, chance][:: 1 if positive else -1])
    objective = Objective("recall", (Floor("precision", 0.6),), 2, positive)
    scores = objective.score([np.where(wanted, positive, 1 - positive)], [outputs])
    best = max(recall_score(wanted, chance >= cut) for cut in chance if precision_score(wanted, chance >= cut) >= 0.6)
    assert scores.folds == (pytest.approx(best),)
    assert scores.others["precision"] == pytest.approx(precision_score(wanted, chance >= scores.threshold))


def test_the_baseline_is_the_best_constant_that_meets_the_floors():
    y = np.array([0, 0, 0, 1] * 10)
    splits = [(np.arange(20), np.arange(20, 40))]
    assert baseline(Objective("accuracy", (), 2, 1), y, splits, "ab") == (0.75, 'always "a"')
    assert baseline(Objective("f1", (), 2, 1), y, splits, "ab") == (0.4, 'always "b"')
    assert baseline(Objective("recall", (Floor("precision", 0.5),), 2, 1), y, splits, "ab") == (0, 'always "a"')
    assert baseline(Objective("neg_mean_absolute_error"), y * 1.0, splits, ()) == (-0.25, "always the median")


def _corrected(y, guesses, groups=None):
    objective = Objective("accuracy", (), 2, 1)
    guesses = sorted(guesses, key=lambda guess: -(guess == y).mean())
    score = (guesses[0] == y).mean()
    return score, Bootstrap(objective, y, groups, 0).corrected(
        score, [Scored(np.eye(2)[g]) for g in guesses], len(guesses), crossed=False
    )


def test_the_best_of_many_guesses_is_estimated_at_chance():
    rng = np.random.default_rng(0)
    runs = [_corrected(rng.integers(2, size=200), rng.integers(2, size=(40, 200))) for _ in range(8)]
    assert np.mean([score for score, _ in runs]) > 0.56
    assert np.mean([estimate.value for _, estimate in runs]) == pytest.approx(0.5, abs=0.02)


def test_a_clear_winner_keeps_its_score():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=500)
    score, estimate = _corrected(y, [y ^ (rng.random(500) < 0.1), *rng.integers(2, size=(20, 500))])
    assert estimate.value == pytest.approx(score, abs=0.003)
    assert estimate.low < 0.9 < estimate.high


def test_a_perfect_score_on_few_rows_is_not_certain():
    y = np.arange(30) % 2
    assert _corrected(y, [y])[1][:3] == pytest.approx((29 / 30, 0.9, 1))


def test_rows_of_one_group_count_as_one_observation():
    rng = np.random.default_rng(0)
    y, guess = rng.integers(2, size=(2, 30)).repeat(20, axis=1)
    alone, grouped = _corrected(y, [guess])[1], _corrected(y, [guess], np.arange(30).repeat(20))[1]
    assert grouped.high - grouped.low > 3 * (alone.high - alone.low)


def test_a_blend_takes_the_members_whose_errors_cancel_and_that_there_is_time_for():
    y, error = np.random.default_rng(0).normal(size=(2, 100))
    outputs = [y + error, y + 1.1 * error, y - error, y - 2 * error]
    assert blend_weights(Objective("r2"), y, outputs, [1, 1, 1, 1], 2, 10) == {0: 0.5, 2: 0.5}
    # Two thirds would fit these rows best; the weights stay a little nearer to equal.
    assert blend_weights(Objective("r2"), y, outputs, [1, 1, 50, 1], 2, 10) == pytest.approx({0: 15 / 23, 3: 8 / 23})
    assert blend_weights(Objective("r2"), y, outputs, [1, 1, 1, 1], 1, 10) == {0: 1}


@pytest.mark.parametrize("distortion", [0.5, 1, 2])
def test_calibration_undoes_timid_and_rash_probabilities(distortion):
    rng = np.random.default_rng(0)
    true = rng.dirichlet([1, 1, 1], 4000)
    y = (rng.random((4000, 1)) > true.cumsum(axis=1)).sum(axis=1)
    told = true**distortion / (true**distortion).sum(axis=1, keepdims=True)
    mended, power = calibrated(Objective("accuracy", classes=3), y, told)
    assert power == 1 / distortion
    assert mended == pytest.approx(true)
