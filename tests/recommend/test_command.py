import json
from itertools import permutations

import pytest

from hamlet_core.api import analyze
from hamlet_core.search.run import RunOptions, run_search
from tests.recommend.planted import SPACE, TRIALS, plant

PAPER = "--method", "paper"
MINED = [
    "forbidden([rebalancing], dt)",
    "mandatory([features, normalization], knn)",
    "mandatory_order([normalization, features], knn)",
]


@pytest.fixture
def rules(tmp_path):
    def make(text="", trials=TRIALS):
        path = tmp_path / "rules.hamlet"
        path.write_text(SPACE + text)
        plant(path, trials)
        return path

    return make


def listed(hamletc, *arguments):
    result = hamletc("recommend", *PAPER, *arguments, "--json")
    assert result.status == 0, result.err
    return {rule["conclusion"]: rule for rule in json.loads(result.out)}


def test_lists_the_rules_and_says_that_they_are_untested(hamletc, rules):
    path = rules()
    found = listed(hamletc, path)
    assert list(found) == MINED
    assert [(r["support"], r["removed"], r["gain"]) for r in found.values()] == [
        (1, 11, None),
        (2 / 3, 8, None),
        (2 / 3, 4, None),
    ]
    result = hamletc("recommend", *PAPER, path)
    assert "seen in 2 of 3 knn trials with balanced_accuracy from 0.7 to 1" in result.out
    assert "not tested" in result.err
    assert path.read_text() == SPACE


def test_applies_once(hamletc, rules):
    path = rules()
    assert all(rule["applied"] for rule in listed(hamletc, path, "--apply").values())
    once = path.read_text()
    assert all(once.count(f":=> {conclusion}.") == 1 for conclusion in MINED)
    assert hamletc("check", path, "--strict").status == 0
    assert "unchanged" in hamletc("recommend", *PAPER, path, "--apply", "--all").err
    assert path.read_text() == once
    assert listed(hamletc, path) == {}
    assert all(rule["known"] for rule in listed(hamletc, path, "--all").values())


def test_a_clashing_rule_is_applied_only_when_picked(hamletc, rules):
    path = rules("mine :=> mandatory([rebalancing], dt).\n")
    assert "clashes with `mine` (rules.hamlet:6)" in hamletc("recommend", *PAPER, path, "--apply").out
    assert MINED[0] not in path.read_text() and MINED[1] in path.read_text()
    assert hamletc("recommend", *PAPER, path, "--apply", "--pick", "1").status == 0
    assert analyze(path).space.counts("dt").undecided == 16


def test_a_picked_rule_may_not_empty_the_space(hamletc, rules):
    path = rules("only([dt]). mine :=> mandatory([rebalancing], dt).\n")
    before = path.read_text()
    result = hamletc("recommend", *PAPER, path, "--all", "--apply", "--pick", "1")
    assert result.status == 1 and "would leave no accepted pipeline" in result.err
    assert path.read_text() == before


@pytest.mark.parametrize("options", [["--pick", "1"], ["--apply", "--pick", "4"], ["--apply", "--pick", "0"]])
def test_wrong_calls(hamletc, rules, options):
    assert hamletc("recommend", *PAPER, rules(), *options).status == 2


def test_warns_of_a_rule_against_the_best_pipeline(hamletc, rules):
    found = listed(hamletc, rules(trials=[*TRIALS, (["features", "normalization"], "knn", 0.99)]))
    assert [c for c, rule in found.items() if rule["defeats_best"]] == [
        "mandatory_order([normalization, features], knn)"
    ]


def test_ten_are_listed_and_the_rest_on_demand(hamletc, rules):
    orders = list(permutations(["normalization", "features", "rebalancing"]))
    path = rules(trials=[(steps, name, 0.9) for steps in orders for name in ("dt", "knn")])
    top, everything = listed(hamletc, path), listed(hamletc, path, "--all")
    assert (len(top), len(everything)) == (10, 14)
    assert list(everything)[:10] == list(top)


@pytest.mark.parametrize(
    ("text", "trials", "reason"),
    [
        ("", [], "no trials to learn from yet"),
        ("", TRIALS[-1:], "no trial has a score"),
        ("metric(neg_log_loss).", [([], "dt", -0.4)], "`neg_log_loss` is not on that scale"),
    ],
)
def test_says_why_it_cannot_apply(hamletc, rules, text, trials, reason):
    path = rules(text, trials)
    result = hamletc("recommend", *PAPER, path, "--apply")
    assert (result.status, result.out) == (1, "")
    assert reason in result.err


def test_after_a_real_run(hamletc, example):
    run_search(analyze(example, trials=8), RunOptions(jobs=0))
    assert listed(hamletc, example, "--apply")
    assert hamletc("check", example, "--strict").status == 0
    assert hamletc("fmt", example, "--check").status == 0
