from itertools import combinations, permutations
from random import Random

import pytest

from hamlet_core.recommend.paper import mine
from hamlet_core.space.configuration import Pipeline

STEPS = "abcde"


def mined(*trials):
    scored = [(Pipeline(tuple(steps), algorithm), score) for steps, algorithm, score in trials]
    return {finding.conclusion: finding.support for finding in mine(scored, "accuracy")}


def by_brute_force(trials):
    rules = {}
    for algorithm in {algorithm for _, algorithm, _ in trials}:
        for kind, low, high in ("mandatory", 0.7, 1), ("forbidden", 0, 0.3):
            band = [steps for steps, name, score in trials if name == algorithm and low <= score <= high]
            if not band:
                continue
            subsets = [subset for size in range(1, 6) for subset in combinations(STEPS, size)]
            support = {subset: sum(set(subset) <= set(steps) for steps in band) / len(band) for subset in subsets}
            frequent = [subset for subset in subsets if support[subset] >= 0.5]
            for subset in frequent:
                if not any(set(subset) < set(other) for other in frequent):
                    rules[f"{kind}([{', '.join(subset)}], {algorithm})"] = support[subset]
            for first, second in permutations(STEPS, 2) if kind == "mandatory" else ():
                share = sum(first in steps and second in steps[steps.index(first) :] for steps in band) / len(band)
                if share >= 0.5:
                    rules[f"mandatory_order([{first}, {second}], {algorithm})"] = share
    return rules


@pytest.mark.parametrize("seed", range(150))
def test_agrees_with_brute_force(seed):
    rng = Random(seed)
    trials = [
        (rng.sample(STEPS, rng.randint(0, 5)), rng.choice(["dt", "knn"]), rng.randint(-1, 11) / 10)
        for _ in range(rng.randint(1, 40))
    ]
    found = mined(*trials)
    assert found == pytest.approx(by_brute_force(trials))
    assert list(found.values()) == sorted(found.values(), reverse=True)


def test_the_bands_include_their_ends_and_nothing_between():
    found = mined(("a", "dt", 0.7), ("b", "dt", 0.3), ("c", "dt", 0.69), ("c", "dt", 0.31), ("c", "dt", 0.5))
    assert found == {"mandatory([a], dt)": 1, "forbidden([b], dt)": 1}


def test_trials_without_steps_give_no_rule():
    # An empty `mandatory` would ban every other algorithm, and an empty `forbidden` this one.
    assert mined(("", "dt", 0.9), ("", "knn", 0.1)) == {}


def test_of_equal_support_the_rule_with_more_trials_comes_first():
    assert list(mined(("a", "dt", 0.9), ("a", "knn", 0.9), ("a", "knn", 0.8))) == [
        "mandatory([a], knn)",
        "mandatory([a], dt)",
    ]
