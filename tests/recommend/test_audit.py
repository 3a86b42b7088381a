import json
from concurrent.futures import Future

import pandas as pd
import pytest

from hamlet_core.api import analyze
from hamlet_core.recommend.verdicts import stored_audit
from hamlet_core.search.pool import InlinePool

pytestmark = pytest.mark.usefixtures("trained")


def audit(hamletc, path, *options):
    result = hamletc("audit", path, "--trials", 30, "--json", *options)
    assert result.status == 0, result.err
    return json.loads(result.out)


def verdicts(result):
    return {rule["rule"]: [c["verdict"] for c in rule["comparisons"]] for rule in result["rules"]}


def hover(path, label):
    analysis = analyze(path)
    return stored_audit(analysis).about(analysis.program.labels[label][0])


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
    assert hover(path, "line")[0].startswith("In its open conflict, the data favours sup(near, line). The best")
    assert hamletc("recommend", path, "--apply", "--pick", 1).status == 0
    assert hover(path, "line") == []
    assert analyze(path).space.counts("knn").accepted == 5


def test_says_when_there_is_nothing_to_audit(hamletc, ring, trained):
    path = ring("forbidden([features], knn).")
    assert "nothing to audit" in hamletc("audit", path).err and not trained
    result = hamletc("audit", path, "--rule", "absent")
    assert result.status == 1 and "no rule is labelled `absent`" in result.err
    path = ring("s :-> forbidden([features], knn). p :=> private. raw :=> forbidden([normalization], knn).")
    assert "`s` is strict, so no audit breaks it; choose from `raw`" in hamletc("audit", path, "--rule", "s").err
    assert "`p` concludes no accepted constraint" in hamletc("audit", path, "--rule", "p").err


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


RAW = "raw :=> forbidden([normalization], knn). "
THIN = "thin :=> mandatory([features], knn). "


def test_finds_what_rules_cost_one_algorithm_only_together(hamletc, ring):
    """knn needs both scaling and all its columns. The tree needs neither, so the rules cost the model little."""
    idle = "step(imputation). operator(imputation, simple_imputer). idle :=> forbidden([imputation], knn). "
    path = ring(f"operator(TASK, dt). {idle}{RAW}{THIN}")
    *single, joint = audit(hamletc, path, "--trials", 50)["rules"]
    assert "costs" not in {c["verdict"] for rule in single for c in rule["comparisons"]}
    overall, knn = joint["comparisons"]
    assert (knn["algorithm"], knn["verdict"], knn["breaks"]) == ("knn", "costs", ["raw", "thin"])
    assert knn["defeated"]["operators"] == "standard > knn" and knn["gain"] < -0.2 and overall["verdict"] != "costs"

    assert hover(path, "raw")[-1].startswith("For knn, together with `thin`, it costs: balanced_accuracy -0.")
    assert not any("costs" in line for line in hover(path, "idle"))
    assert "standard > knn (breaks raw and thin)" in hamletc("audit", path, "--trials", 50).out
    assert hamletc("report", path, "-o", page := path.with_suffix(".html")).status == 0
    assert "breaks raw and thin" in page.read_text(encoding="utf-8")

    audit(hamletc, path, "--trials", 1, "--rule", "idle")
    assert "together with `thin`" in hover(path, "raw")[-1]
    path.write_text(path.read_text().replace(THIN, ""))
    assert not any("together" in line for line in hover(path, "raw"))


def test_a_cost_is_proven_however_many_changes_the_rules_demand(hamletc, ring):
    steps = "step(imputation). operator(imputation, simple_imputer). fill :=> mandatory([imputation], knn). "
    joint = audit(hamletc, ring(f"{steps}{RAW}{THIN}"), "--trials", 40)["rules"][-1]["comparisons"][0]
    assert (joint["verdict"], joint["breaks"]) == ("costs", ["raw", "thin"])
    steps = "step(discretization). operator(discretization, binarizer). cut :=> mandatory([discretization], knn). "
    joint = audit(hamletc, ring(f"{steps}{RAW}{THIN}"), "--trials", 40)["rules"][-1]["comparisons"][0]
    assert (joint["verdict"], joint["breaks"]) == ("costs", ["cut", "raw", "thin"])


def test_a_rule_that_another_repeats_is_audited_with_that_one(hamletc, ring):
    path = ring(f"{RAW}again :=> forbidden([standard], TASK). five :=> restrict(knn, n_neighbors, [5]).")
    for rule in audit(hamletc, path)["rules"][:2]:
        assert {(c["verdict"], *c["breaks"]) for c in rule["comparisons"]} == {("costs", "raw", "again")}


def test_every_rule_gets_a_trial_before_any_gets_a_second(hamletc, ring):
    names = ["knn", "dt", "lr", "naive_bayes"]
    rules = (f"operator(TASK, {name}). no_{name} :=> forbidden([features], {name})." for name in names)
    path = ring(f"{' '.join(rules)} order :=> mandatory_order([features, normalization], TASK).")
    assert [rule["untested"] for rule in audit(hamletc, path, "--trials", 6)["rules"]] == [None] * 6


def test_says_why_a_rule_is_untested(hamletc, ring):
    path = ring(
        "step(imputation). operator(imputation, simple_imputer). fill :=> mandatory([imputation], knn)."
        "wide :=> requires(pca, min_features(2)). forbidden([normalization], knn)."
        f"{RAW}five :=> restrict(knn, n_neighbors, [5])."
    )
    table = pd.read_csv(path.with_name("t.csv"))
    table.assign(a=table.a.mask(table.index % 9 == 0)).to_csv(path.with_name("t.csv"), index=False)
    why = {rule["rule"]: rule["untested"] for rule in audit(hamletc, path)["rules"]}
    assert why.pop("fill").startswith("no defeated pipeline could be scored: the table has gaps")
    assert why == {
        "wide": "a condition on data always stays in force",
        "raw": "nothing more would be allowed without it",
        "five": None,
        None: None,
    }
    earlier = hover(path, "five")
    assert "  untested: the audit ended first" in hamletc("audit", path, "--trials", 1).out
    assert hover(path, "five") == earlier and hover(path, "wide")[0].startswith("Untested: a condition")


def test_a_trial_that_was_stopped_is_no_defeat(hamletc, ring, monkeypatch):
    submit = InlinePool.submit

    def stopping(self, function, job, limit):
        if job.configuration.pipeline.steps:
            return submit(self, function, job, limit)
        (future := Future()).set_exception(TimeoutError())
        return future

    monkeypatch.setattr(InlinePool, "submit", stopping)
    assert verdicts(audit(hamletc, ring("scale :=> mandatory([normalization], knn)."))) == {"scale": ["unproven"] * 2}
