import json
from math import factorial

import pytest

from benchmarks import rule_files
from hamlet_core import HamletError, Pipeline, Status, analyze
from hamlet_core.space.configuration import Configuration, Stage
from hamlet_core.syntax.terms import show

SPACE = """
step(normalization). operator(normalization, standard). operator(normalization, minmax).
step(classification). operator(classification, dt). operator(classification, knn).
hyperparameter(knn, n_neighbors, randint). domain(knn, n_neighbors, [3, 20]).
hyperparameter(knn, weights, choice). domain(knn, weights, ["uniform", "distance"]).
"""


def statuses(rules, **options):
    claims = analyze(rules, **options).framework.claims
    return {show(conclusion): str(claim.status) for conclusion, claim in claims.items()}


def errors(analysis):
    return [diagnostic.code for diagnostic in analysis.diagnostics if diagnostic.severity == "error"]


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "rule",
    [
        "r :=> mandatory([normalization], knn).",
        "r : => mandatory([normalization], knn).",
        "r : [] => mandatory([normalization], knn).",
        "r : ⇒ mandatory(⟨normalization⟩, knn).",
        "r :-> mandatory([normalization], knn).",
        "mandatory(['normalization'], \"knn\").",
        "/* a. */ r % b.\n :=> # c.\n mandatory([normalization], knn).",
        "n(3). r : n(N), prolog(N > 2), N =< 3, N <= 3, N \\= 4, N = 3.0 => mandatory([normalization], knn).",
        "lazy(knn). r : lazy(A), operator(_, A), ~(eager(A)) => mandatory([normalization], A).",
    ],
)
def test_ways_to_write_one_rule(rule):
    analysis = analyze(SPACE + rule)
    assert analysis.ok
    assert analysis.space.counts("knn") == (1, 0, 1)
    assert analysis.space.counts("dt") == (2, 0, 0)


def test_other_spellings_of_names():
    space = analyze("step(classification). algorithm(classification, lightboost). forbidden([], lightgbm).").space
    assert space.counts() == (0, 0, 1)


def test_recursive_rules_reach_a_fixed_point():
    found = statuses("e(a, b). e(b, c). e(c, a). r : e(X, Y) -> p(X, Y). s : p(X, Y), p(Y, Z) => p(X, Z).")
    assert sum(conclusion.startswith("p(") for conclusion in found) == 9


def test_a_circle_of_rules_does_not_hold_itself_up():
    assert statuses("r :=> a. s : a => b. t : b => a. undercut(r).") == {
        "a": "defeated",
        "b": "defeated",
        "undercut(r)": "accepted",
    }


def test_a_declaration_may_be_argued_about():
    space = analyze(SPACE + "yes :=> operator(classification, rf). no :=> -operator(classification, rf).").space
    assert space.algorithms == ("dt", "knn")


def test_a_files_own_hc2_shadows_the_built_in_name():
    rules = SPACE + "all :=> mandatory([normalization], classification). one :=> forbidden([normalization], dt)."
    assert analyze(rules + " sup(one, hc2).").space.counts("dt") == (1, 0, 1)
    assert analyze(rules + " sup(one, hc2). hc2 :=> other.").space.counts("dt") == (0, 2, 0)


def test_a_mandatory_step_outside_the_space_is_never_met():
    assert analyze(SPACE + "mandatory([features], dt).").space.counts("dt") == (0, 0, 2)


def test_restrict_narrows_and_disjoint_ones_conflict():
    def knn(neighbors):
        values = ("n_neighbors", neighbors), ("weights", "uniform")
        return Configuration((Stage("classification", "knn", values),))

    narrow = SPACE + "a :=> restrict(knn, n_neighbors, [1, 5]). b :=> restrict(knn, n_neighbors, [5, 9]). "
    assert [n for n in range(30) if analyze(narrow).space.status(knn(n)) is Status.ACCEPTED] == [5]
    clash = SPACE + "a :=> restrict(knn, n_neighbors, [1, 5]). b :=> restrict(knn, n_neighbors, [6, 9]). "
    assert analyze(clash).space.counts("knn") == (0, 2, 0)
    assert [n for n in range(30) if analyze(clash + "sup(b, a).").space.status(knn(n))] == [6, 7, 8, 9]
    choices = "a :=> restrict(knn, weights, [uniform]). b :=> restrict(knn, weights, ['distance'])."
    assert analyze(SPACE + choices).space.counts("knn") == (0, 2, 0)


def test_many_steps_are_counted_exactly():
    space = analyze("\n".join(rule_files.space(16))).space
    assert space.counts("dt").accepted == sum(factorial(16) // factorial(n) for n in range(17))
    chain = analyze(rule_files.dense_orders(16, 1)).space
    assert chain.counts("dt").accepted == 2**16
    assert chain.status(Pipeline(("s9", "s2"), "dt")) is Status.DEFEATED


def test_alternative_rules_are_not_multiplied_out():
    analysis = analyze(rule_files.layers(40))
    assert len(analysis.framework.arguments) < 200
    assert analysis.space.counts("knn").undecided == 326


def test_files_include_each_other_once(write):
    write("lib/space.hamlet", '\ufeffuse("../main.hamlet").\r\n' + SPACE.replace("\n", "\r\n"))
    analysis = analyze(write("main.hamlet", 'use("lib/space.hamlet"). use("lib/../lib/space.hamlet").'))
    assert not analysis.diagnostics
    assert analysis.space.counts() == (4, 0, 0)


def test_a_file_replaces_the_values_of_what_it_includes(write):
    write("base.hamlet", SPACE + "budget(5). metric(accuracy).")
    main = write("main.hamlet", 'budget(9). domain(knn, n_neighbors, [1, 50]). use("base.hamlet").')
    analysis = analyze(main)
    assert analysis.ok
    assert (analysis.settings.budget, analysis.settings.metric) == (9, "accuracy")
    assert analysis.space.domains["knn"]["n_neighbors"].values == (1, 50)
    assert analyze(main, budget=2).settings.budget == 2


def test_the_users_rule_beats_a_shipped_one():
    shipped = analyze('use("hamlet:standard").').space
    kind, (first, second, *_), _, _ = next(c for c in shipped.constraints.values() if c.kind == "mandatory_order")
    ours = f"{kind}([{second}, {first}], dt)"
    assert statuses(f'use("hamlet:standard"). mine :=> {ours}.')[ours] == "accepted"


def test_a_policy_is_above_everything(write):
    policy = write("policy.hamlet", "plain :=> forbidden([normalization], dt). budget(5).")
    rules = SPACE + "scale :=> mandatory([normalization], dt). "
    assert analyze(rules, policy=policy).space.status(Pipeline((), "dt")) is Status.ACCEPTED
    for attempt in ("sup(scale, plain).", "undercut(plain).", "budget(50).", "mandatory([normalization], dt)."):
        assert "policy" in errors(analyze(rules + attempt, policy=policy))
    assert analyze(rules, policy=policy, budget=50).settings.budget == 5


def test_facts_come_from_the_data(example):
    found = statuses(example)
    assert {"missing_values", "categorical_features", "-high_dimensionality", "n_rows(344)"} <= found.keys()
    assert {"n_features(6)", "n_classes(3)", "unbalanced_dataset"} <= found.keys()


def test_without_data_rules_about_it_lie_dormant(hamletc, write):
    file = write("kb.txt", SPACE + "a : missing_values => gappy. b : gappy => only([dt]). c : ~(missing_values) => x.")
    result = hamletc("compile", file, "--json")
    assert {entry["rule"] for entry in json.loads(result.out)["dormant"]} == {"a", "b", "c"}
    assert "a" not in [diagnostic.span.text for diagnostic in analyze(file).diagnostics]


def test_rules_about_the_other_task_lie_dormant():
    both = (
        SPACE + "step(regression). operator(regression, rf). mandatory([normalization], classification). only([dt]). "
    )
    assert analyze(both).space.counts() == (1, 0, 3)
    assert analyze(both + "task(regression).").space.counts() == (2, 0, 0)


def test_no_accepted_pipeline_names_the_rules_in_the_way():
    analysis = analyze(SPACE + "\na :=> forbidden([], dt).\nb :=> forbidden([], knn).\nc :=> mandatory([minmax], dt).")
    with pytest.raises(HamletError, match=r"(?s)a :=> forbidden.*b :=> forbidden") as raised:
        analysis.require_pipelines()
    assert "minmax" not in str(raised.value)


@pytest.mark.parametrize(
    ("wrong", "right"), [("hamlet:standrd", "hamlet:standard"), ("penguin.csv", "penguins.csv"), ("specis", "species")]
)
def test_a_misspelt_path_or_target_gets_a_fix(example, wrong, right):
    example.write_text(example.read_text().replace(f'"{right}"', f'"{wrong}"'))
    [error] = [diagnostic for diagnostic in analyze(example).diagnostics if diagnostic.severity == "error"]
    [edit] = error.fixes[0].edits
    assert (edit.span.text, edit.text) == (f'"{wrong}"', f'"{right}"')


def test_an_ignored_column_yields_no_facts_however_it_is_spelt(example):
    example.write_text(example.read_text().replace('"year"', '"Body Mass G"'))
    assert "n_features(6)" in statuses(example)


@pytest.mark.parametrize(
    ("rules", "accepted"),
    [
        ("r : tree(A) => operator(classification, A). operator(regression, dt). forbidden([], dt).", 1),
        ("r : tree(A) => operator(regression, A). s : lazy(A) => forbidden([], A). lazy(knn).", 0),
        ("r : tree(A) => operator(regression, A). only([dt]).", 1),
    ],
)
def test_operators_that_rules_derive_decide_what_is_about_the_other_task(rules, accepted):
    space = "step(classification). step(regression). operator(classification, knn). tree(dt)."
    assert analyze(space + rules).space.counts().accepted == accepted


def test_a_policys_list_of_algorithms_never_lies_dormant(write):
    rules = "step(classification). step(regression). operator(classification, rf). operator(regression, dt)."
    analysis = analyze(rules, policy=write("policy.hamlet", "only([dt])."))
    assert analysis.space.counts().accepted == 0
    assert errors(analysis) == ["impossible"]
