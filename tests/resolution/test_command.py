import json

import pytest

from benchmarks.rule_files import many_against_many
from hamlet_core import analyze
from hamlet_core.search.run import RunOptions, run_search
from tests.test_docs import blocks

PAPER = 'use("hamlet:paper").\n'
CONFLICT = """\
scale :=> mandatory([normalization], classification).
trees :=> forbidden([normalization], dt).
"""


@pytest.fixture
def groups(hamletc, tmp_path):
    def run(text, *options):
        (path := tmp_path / "kb.hamlet").write_text(text)
        result = hamletc("resolve", path, "--json", *options)
        assert result.status == 0, result.err
        return json.loads(result.out)["groups"]

    return run


def means(group):
    return [" ".join(one["sup"]) if one["sup"] else one["obstacle"] for one in group["alternatives"]]


def test_the_page_shows_what_the_command_prints(hamletc, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kb.hamlet").write_text(blocks("docs/resolve.md", "prolog")[0])
    assert hamletc("resolve", "kb.hamlet").out == blocks("docs/resolve.md", "console")[0].split("\n", 1)[1]


def test_independent_conflicts_are_never_multiplied(groups):
    found = groups("".join(f"a{n} :=> p{n}.\nb{n} :=> -p{n}.\n" for n in range(40)))
    assert [means(group) for group in found] == [[f"sup(a{n}, b{n}).", f"sup(b{n}, a{n})."] for n in range(40)]


def test_sup_joins_groups_and_no_cycle_is_offered(groups):
    [group] = groups("a :=> p. b :=> -p. c :=> q. d :=> -q. sup(b, c). sup(d, a).")
    assert means(group) == ["sup(a, b).", "sup(c, d).", "sup(b, a). sup(d, c).", "circle"]


def test_a_shared_label_joins_groups(groups):
    [group] = groups("a :=> p. b :=> -p. a :=> q. b :=> -q.")
    assert means(group) == ["sup(a, b).", "sup(b, a).", "circle", "circle"]


def test_transitivity_saves_statements(groups):
    [group] = groups("w :=> p. x :=> -p. y :=> -p. z :=> -p. top :=> other. sup(top, x). sup(top, y). sup(top, z).")
    assert means(group)[0] == "sup(w, top)."
    [group] = groups("a :=> p. b :=> q. both : p, q -> r. x :=> -r. y :=> -r. z :=> -r.")
    assert [(len(one["sup"]), one["smallest"]) for one in group["alternatives"]] == [(4, True), (1, True)]


def test_an_existing_preference_over_a_lifting_rule_is_used(groups):
    lifted = "".join(f"m{n} :=> mandatory([features], classification).\n" for n in range(3))
    [group] = groups(
        PAPER + lifted + "f :=> forbidden([features], dt). top :=> x. sup(top, hc2). sup(m0, z). z :=> y. sup(top, z)."
    )
    assert means(group)[1] == "sup(f, top)."


def test_nothing_is_put_above_the_policy(groups, tmp_path):
    (policy := tmp_path / "policy.hamlet").write_text("a :=> p. b :=> -p. c :=> q. sup(mine, c).")
    inside, through = groups("mine :=> r. other :=> -r.", "--policy", policy)
    assert means(inside) == ["policy", "policy"]
    assert means(through) == ["sup(mine, other).", "policy"]


def test_conflicts_that_preferences_do_not_decide(groups, hamletc, tmp_path):
    even, odd = groups("a : ~(q) => p. b : ~(p) => q. c : ~(r) => r.")
    assert (means(even), means(odd), odd["cut_off"]) == (["outright", "outright"], [], None)
    out = hamletc("resolve", tmp_path / "kb.hamlet").out
    assert out.count("no preference can bring this about") == 2 and "no alternative" in out


def test_a_preference_that_would_overturn_a_settled_conflict_is_not_offered(groups, tmp_path):
    (tmp_path / "kb.learned.hamlet").write_text("weak :=> -q.")
    [group] = groups(PAPER + "a :=> p. b :=> -p. b :=> q. sup(weak, a).")
    assert means(group) == ["sup(b, a).", "side-effect"]


def test_one_more_statement_can_undo_a_side_effect(groups, tmp_path):
    (tmp_path / "kb.learned.hamlet").write_text("low :=> b. low :=> x. low :=> c.")
    [group] = groups("one :=> c. one :=> -b. two :=> d. s : x, d -> -c. t : d, c -> b.")
    assert means(group) == ["sup(one, two).", "sup(low, one). sup(low, two)."]


def test_rules_that_only_support_each_other_do_not_stand(groups):
    [group] = groups("a :=> p. b :=> -p. c : p => q. d : q => r. e : r => q.")
    statuses = [{a["rule"] for a in one["arguments"] if a["status"] == "accepted"} for one in group["alternatives"]]
    assert statuses == [{"a", "c", "d", "e"}, {"b"}]


def test_a_disputed_declaration_changes_the_counts(groups):
    [group] = groups(PAPER + "more :=> operator(classification, lr). fewer :=> -operator(classification, lr).")
    assert [one["pipelines"]["accepted"] for one in group["alternatives"]] == [1956, 1630]


def test_many_against_many_are_two_alternatives(groups):
    [group] = groups(many_against_many(1000))
    assert [(len(one["sup"]), one["smallest"]) for one in group["alternatives"]] == [(500, True), (500, True)]


def test_one_rule_in_hundreds_of_conflicts_is_still_settled(groups):
    [group] = groups("".join(f"c({n}). b{n} :=> -p({n}).\n" for n in range(400)) + "a : c(X) => p(X).", "--most", "3")
    assert [(len(one["sup"]), one["smallest"]) for one in group["alternatives"]] == 3 * [(400, True)]


def test_a_long_list_is_cut_off_but_keeps_what_one_preference_gives(groups, hamletc, tmp_path):
    [group] = groups("".join(f"c({n}).\n" for n in range(40)) + "a : c(X) => p(X). b : c(X) => -p(X).", "--most", "5")
    assert means(group) == ["sup(a, b).", "sup(b, a).", "circle", "circle", "circle"]
    assert group["cut_off"] == "there are more than 5 alternatives"
    assert "cut off: there are more than 16 alternatives" in hamletc("resolve", tmp_path / "kb.hamlet").out


def test_running_out_of_time_is_said(groups):
    [group] = groups(CONFLICT + PAPER, "--time", "1e-12")
    assert (group["alternatives"], group["cut_off"]) == ([], "the time ran out")


def test_no_conflict_errors_and_wrong_calls(hamletc, tmp_path):
    (path := tmp_path / "kb.hamlet").write_text(PAPER)
    assert hamletc("resolve", path).out == "There is no open conflict.\n"
    assert hamletc("resolve", path, "--most", "0").status == 2
    path.write_text(PAPER + CONFLICT + "broken(")
    assert (result := hamletc("resolve", path)).status == 1 and not result.out


def test_the_best_score_is_that_of_the_leaderboard_once_the_alternative_is_applied(hamletc, example):
    table = 'dataset("penguins.csv", "species").\n'
    rules = PAPER + table + "only([dt, knn]).\nno_dt :=> forbidden([], dt).\ndt_alone :=> only([dt]).\n"
    example.write_text(rules + "sup(no_dt, dt_alone).")
    run_search(analyze(example, trials=3), RunOptions(jobs=0))
    example.write_text(rules)
    [group] = json.loads(hamletc("resolve", example, "--json").out)["groups"]
    with_knn, with_dt = group["alternatives"]
    assert with_dt["best"] is None
    assert f"best balanced_accuracy so far: {with_knn['best']['score']:.4f}" in hamletc("resolve", example).out
    example.write_text(rules + " ".join(with_knn["sup"]))
    winner = json.loads(hamletc("trials", example, "--json").out)[0]
    assert winner["id"] == with_knn["best"]["id"] == with_knn["best_at_stake"]["id"]
