import json

import pytest

from hamlet_core.api import analyze
from hamlet_core.recommend.verdicts import stored_audit

pytestmark = pytest.mark.usefixtures("trained")


def audit(hamletc, path, *options):
    result = hamletc("audit", path, "--trials", 30, "--json", *options)
    assert result.status == 0, result.err
    return json.loads(result.out)


def verdicts(result):
    return {rule["rule"]: [c["verdict"] for c in rule["comparisons"]] for rule in result["rules"]}


def test_finds_the_rule_that_costs_and_keeps_no_model(hamletc, ring):
    path = ring("raw :=> forbidden([normalization], knn). five :=> restrict(knn, n_neighbors, [5]).")
    result = audit(hamletc, path)
    assert verdicts(result) == {"raw": ["costs"] * 2, "five": ["unclear"] * 2, None: ["costs"] * 2}
    overall = result["rules"][0]["comparisons"][0]
    assert overall["defeated"]["operators"] == "standard > knn" and overall["gain"] < -0.3
    assert audit(hamletc, path) == result
    assert "raw: forbidden([normalization], knn)\n  overall  costs" in hamletc("audit", path, "--trials", 30).out

    ring()  # without the rules, the defeated pipelines could win if they had been kept
    assert json.loads(hamletc("trials", path, "--json").out or "[]") == []
    assert not list(path.parent.glob("**/*.joblib"))


def test_verdicts_last_while_the_rule_and_the_data_do(hamletc, ring):
    rule = "scale :=> mandatory([normalization], knn)."
    assert verdicts(audit(hamletc, ring(rule))) == {"scale": ["gains"] * 2}

    def shown(text, **table):
        analysis = analyze(ring(text, **table))
        found = stored_audit(analysis)
        return found and (found.is_current, found.about(analysis.program.labels["scale"][0]))

    is_current, lines = shown(rule)
    assert is_current and lines[0].startswith("Overall, it gains: balanced_accuracy +0.")
    assert shown(f"{rule} forbidden([features], knn).") == (False, lines)
    assert shown("scale :=> mandatory([features], knn).") == (False, [])
    assert shown(rule, seed=1) is None


@pytest.mark.parametrize(
    ("own", "policy"),
    [
        ("forbidden([normalization], knn).", ""),
        ("s :-> forbidden([normalization], TASK).", ""),
        ("p :=> private. s : private -> forbidden([standard], knn).", ""),
        ("p :=> private. q :=> -private. s : private -> forbidden([normalization], knn). operator(TASK, dt).", ""),
        ("", "law :=> forbidden([normalization], classification)."),
    ],
)
def test_never_breaks_a_fact_a_strict_rule_or_the_policy(hamletc, ring, trained, own, policy):
    path = ring(f"raw :=> forbidden([normalization], knn). plain :=> forbidden([features], knn). {own}")
    path.with_name("policy.hamlet").write_text(policy)
    assert verdicts(audit(hamletc, path, "--policy", path.with_name("policy.hamlet")))["raw"] == []
    shapes = {one.pipeline.steps for one in trained if one.pipeline.algorithm == "knn"}
    assert shapes == {(), ("features",)}


def test_weighs_a_conflict_that_leaves_nothing_accepted(hamletc, ring):
    path = ring("operator(TASK, lr). line :=> only([lr]). near :=> only([knn]).")
    assert hamletc("run", path, "--trials", 4).status == 1
    [conflict] = audit(hamletc, path)["conflicts"]
    assert conflict["conclusion"] == "sup(near, line)" and conflict["interval"][0] > 0.1
    assert hamletc("recommend", path, "--apply", "--pick", 1).status == 0
    assert analyze(path).space.counts("knn").accepted == 5


def test_says_when_there_is_nothing_to_audit(hamletc, ring, trained):
    path = ring("forbidden([features], knn).")
    assert "nothing to audit" in hamletc("audit", path).err and not trained
    result = hamletc("audit", path, "--rule", "absent")
    assert result.status == 1 and "`absent` is not a defeasible rule of yours" in result.err


def test_a_rule_without_effect_does_not_gain_by_a_side_being_searched_less(hamletc, ring):
    path = ring(
        "step(imputation). operator(imputation, simple_imputer). operator(TASK, lr)."
        "idle :=> mandatory_order([imputation, features], TASK). weak :=> forbidden([], lr)."
    )
    for trials in (3, 6, 30):
        found = verdicts(audit(hamletc, path, "--trials", trials))
        assert not {"gains", "costs"} & {*found["weak"], *found["idle"]}
    assert found["weak"] == ["harmless"]
    path.write_text(path.read_text().replace("[imputation, features]", "[imputation, normalization]"))
    for trials in (3, 6, 30):
        assert not {"gains", "costs"} & set(verdicts(audit(hamletc, path, "--trials", trials))["idle"])
