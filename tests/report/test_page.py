import base64
import re
from random import Random

import pytest

from hamlet_core.report.predictions import confusion, residuals
from hamlet_core.report.scales import for_scores, spanning
from tests.recommend.planted import SPACE, TRIALS, plant


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "rules.hamlet"
    path.write_text(SPACE)
    return path


@pytest.fixture
def report(hamletc):
    def write(path):
        result = hamletc("report", path, "-o", path.with_suffix(".html"))
        assert result.status == 0, result.err
        return " ".join(path.with_suffix(".html").read_text(encoding="utf-8").split())

    return write


def test_before_any_run(report, example):
    page = report(example)
    assert "No trials yet" in page and "forbidden([normalization], rf)" in page and "data:image/svg+xml" in page
    assert str(example.parent) not in page + base64.b64decode(re.search('base64,([^"]*)', page)[1]).decode()
    assert not (example.parent / ".hamlet").exists()


def test_says_when_the_rules_now_defeat_the_model(report, path):
    plant(path, TRIALS)
    assert "could no longer win" not in report(path)
    path.write_text(SPACE + "forbidden([], knn).")
    page = report(path)
    assert "could no longer win" in page and "It scored 0.6000" in page


def test_trials_under_other_settings_are_not_shown(report, path):
    plant(path, TRIALS)
    path.write_text(SPACE + "metric(accuracy).")
    page = report(path)
    assert "7 stored trials cannot be compared" in page and "0.9500" not in page


def test_a_killed_run_has_trials_but_no_estimate(report, path):
    plant(path, TRIALS, finished=False)
    page = report(path)
    assert "There is no estimate" in page and "It scored 0.9500" in page


def test_a_run_in_which_everything_failed(report, path):
    plant(path, TRIALS[-1:])
    assert "1 × it ran out of memory" in report(path)


def test_regression_shows_residuals_and_that_there_is_no_advice(report, path):
    rules = "step(regression). operator(regression, dt). metric(neg_mean_squared_error)."
    path.write_text(rules)
    plant(path, [([], "dt", -2.5)], outcomes=([1, 2, 6], [2, 2, 4]))
    page = report(path)
    assert "Mean absolute error 1.0000" in page and "No new rule has passed its test" in page


def test_size_is_bounded(report, path):
    rng = Random(0)
    path.write_text(SPACE + "".join(f"r{n} :=> forbidden([rebalancing, features], dt).\n" for n in range(400)))
    steps = ["normalization", "features", "rebalancing"]
    trials = [(rng.sample(steps, rng.randint(0, 3)), rng.choice(["dt", "knn"]), rng.random()) for _ in range(5000)]
    outcomes = [[rng.randrange(500) for _ in range(20_000)] for _ in range(2)]
    plant(path, trials, labels=tuple(f"class {n}" for n in range(500)), outcomes=outcomes)
    page = report(path)
    assert len(page) < 700_000
    assert "485 other classes" in page and "And 300 more" in page


def test_a_graph_that_cannot_be_laid_out_does_not_cost_the_report(report, path, monkeypatch):
    monkeypatch.setattr("hamlet_core.graph.formats.MAX_LAYOUT_SECONDS", 0)
    page = report(path)
    assert "found no layout" in page and "Pipelines left" in page


def test_the_rule_file_cannot_be_the_output(hamletc, path):
    assert hamletc("report", path, "-o", path).status == 2
    assert path.read_text() == SPACE


def test_after_a_real_run(hamletc, report, example):
    assert hamletc("run", example, "--trials", "4", "--jobs", "1").status == 0
    page = report(example)
    assert re.search(r"95% interval 0\.\d+ to [01]\.\d+", page)
    assert "Chinstrap" in page and "The model on 344 rows" in page


def test_confusion_of_many_classes_loses_no_row_and_calls_no_mistake_right():
    truth = [*range(15), *range(15), 15, 16, 17]
    predicted = [*range(15), *range(15), 16, 16, 0]
    matrix = confusion(truth, predicted, [f"c{n}" for n in range(18)])
    assert (matrix.others, matrix.counts[-1], matrix.right[-1]) == (3, [1, *[0] * 14, 2], 1)
    assert matrix.mix_ups == [("c15", "c16", 1), ("c17", "c0", 1)]


def test_the_worst_residual_is_always_drawn():
    errors = residuals([0] * 5001 + [1000] + [0] * 5000, [0] * 10_002)
    assert errors.drawn < errors.rows and errors.y.high > 1000


@pytest.mark.parametrize(
    "values", [[0], [1, 1], [-3e9, 5e12], [1e-9, 3e-9], [0.99991, 0.99999], [1e7, 1e7 + 9], [-1, 1]]
)
def test_axes_have_distinct_ticks(values):
    labels = [label for _, label in spanning(values).ticks]
    assert len(labels) == len(set(labels)) >= 2


def test_one_dreadful_score_does_not_flatten_the_axis():
    assert for_scores([-1e6, *(n / 10 for n in range(10))]).low > -1
