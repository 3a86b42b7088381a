import subprocess
import sys

import pytest

from hamlet_core.api import analyze
from hamlet_core.recommend import storage
from hamlet_core.recommend.records import VERIFIED, Finding, read_statements
from hamlet_core.recommend.storage import advice_stamp, stored_advice
from hamlet_core.search.leaderboard import comparable_runs
from tests.recommend.planted import SPACE, TRIALS, advise, plant

FOUND = ["forbidden([rebalancing], dt)", "mandatory([features], knn)", "restrict(knn, n_neighbors, [1, 50])"]


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "rules.hamlet"
    path.write_text(SPACE)
    plant(path, TRIALS)
    return path


def offered(path, text=""):
    path.write_text(SPACE + text)
    return [one.conclusion for one in stored_advice(analyze(path))]


def test_advice_follows_the_rules_and_lapses_with_the_settings(path):
    assert (offered(path), advice_stamp(analyze(path))) == ([], ())
    advise(path, *FOUND)
    assert offered(path) == FOUND and advice_stamp(analyze(path))
    assert offered(path, "forbidden([rebalancing], classification).") == FOUND[1:]
    assert offered(path, "metric(accuracy).") == []
    plant(path, TRIALS[:1])
    assert offered(path, "metric(accuracy).") == []


def test_nothing_is_offered_against_what_is_now_the_best_pipeline(path):
    advise(path, "mandatory([features], dt)", "forbidden([], dt)")
    assert len(offered(path)) == 2
    assert offered(path, "forbidden([], knn).") == []


def test_a_rule_on_an_operator_is_implied_once_its_step_is_forbidden(path):
    advise(path, "forbidden([smote], dt)")
    assert offered(path, "operator(rebalancing, near_miss).") == ["forbidden([smote], dt)"]
    assert offered(path, "operator(rebalancing, near_miss). forbidden([rebalancing], dt).") == []


def test_what_holds_for_every_algorithm_is_one_rule(path):
    advise(path, "forbidden([rebalancing], knn)", "forbidden([rebalancing], dt)")
    [wide] = stored_advice(analyze(path))
    assert (wide.conclusion, wide.gain, wide.removed) == ("forbidden([rebalancing], classification)", 0.29, 22)
    assert len(offered(path, "operator(classification, lr).")) == 2
    assert offered(path, "operator(classification, lr). forbidden([], lr).") == [wide.conclusion]


def test_a_rule_that_follows_from_another_is_left_out(path):
    advise(path, "restrict(knn, n_neighbors, [1, 90])", "restrict(knn, n_neighbors, [1, 50])")
    assert offered(path) == ["restrict(knn, n_neighbors, [1, 50])"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (FOUND[0], "budget(5)"),
        (FOUND[0], "sup(a, b). budget(5)"),
        ('"format": 1', '"format": 2'),
        ("{", "["),
        ('"support"', '"other"'),
    ],
)
def test_a_damaged_file_counts_as_absent(path, old, new):
    advise(path, *FOUND)
    stored = path.parent / ".hamlet" / "rules.hamlet.advice.json"
    stored.write_text(stored.read_text().replace(old, new))
    assert offered(path) == []


def test_reading_advice_needs_no_numerical_library(path):
    advise(path, *FOUND)
    script = """import sys
from hamlet_core.api import analyze
from hamlet_core.recommend import insertion, storage, verdicts
analysis = analyze(sys.argv[1])
print(insertion.insertion(analysis, storage.stored_advice(analysis)).text.count(":=>"), "numpy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True).split() == ["3", "False"]


def test_a_sup_lapses_once_the_other_side_has_caught_up(path):
    conflict = "raw :=> forbidden([normalization], knn). scale :=> mandatory([normalization], knn)."

    def favour(**scores):
        ways = {"raw": "sup(raw, scale).", "scale": "sup(scale, raw)."}
        found = [
            Finding(read_statements(ways[w])[0], VERIFIED, 1, "", 0.2, (0.1, 0.3), score=s) for w, s in scores.items()
        ]
        run = comparable_runs(analysis := analyze(path))[-1]
        storage.store_tested(analysis, run.fingerprint, storage.Tested(found, run.id, 0))
        return offered(path, conflict)

    assert favour(scale=0.6) == ["sup(scale, raw)"]  # the best trial without scaling has 0.5, and with it 0.95
    assert favour(raw=0.9) == []
    assert favour(raw=0.99, scale=0.96) == ["sup(raw, scale)"]
