import codecs
from itertools import permutations
from random import Random

import pytest

from hamlet_core.api import analyze
from hamlet_core.argumentation.status import Status
from hamlet_core.errors import HamletError
from hamlet_core.knowledge.interpretation import canonical
from hamlet_core.recommend.insertion import insertion, write_rules
from hamlet_core.recommend.records import Finding
from hamlet_core.recommend.screening import compatible, screen
from hamlet_core.space.configuration import Pipeline
from hamlet_core.syntax.parser import parse_clause

SPACE = """step(a). step(b). step(c). step(classification).
operator(a, standard). operator(a, minmax). operator(b, pca). operator(c, smote).
operator(classification, dt). operator(classification, knn).
hyperparameter(knn, n_neighbors, randint). domain(knn, n_neighbors, [1, 9]).
"""
PIPELINES = [Pipeline(steps, name) for name in ("dt", "knn") for n in range(4) for steps in permutations("abc", n)]


def finding(conclusion, evidence="seen often"):
    return Finding(canonical(parse_clause(f"{conclusion}.").head.term), "paper", 0.5, evidence)


def judged(rules, *conclusions):
    analysis = analyze(SPACE + rules)
    return analysis, list(screen(analysis, map(finding, conclusions)))


@pytest.mark.parametrize(
    ("rules", "conclusion", "known"),
    [
        ("", "mandatory([a], dt)", False),
        ("r :=> mandatory([a, b], classification).", "mandatory([a], dt)", True),
        ("r :=> forbidden([a], dt).", "mandatory_order([a, b], dt)", True),
        ("r :=> forbidden([], dt).", "mandatory([a], dt)", True),
        ("r :=> mandatory([b, a], dt). undercut(r).", "mandatory([a, b], dt)", True),
        ("", "forbidden([minmax], dt)", False),
        ("r :=> mandatory([standard], dt).", "forbidden([minmax], dt)", True),
        ("", "restrict(knn, n_neighbors, [2, 5])", False),
        ("", "restrict(knn, n_neighbors, [1, 50])", True),
    ],
)
def test_what_the_rules_already_say(rules, conclusion, known):
    assert judged(rules, conclusion)[1][0].known is known


@pytest.mark.parametrize(
    ("rules", "conclusion", "rivals"),
    [
        ("r :=> mandatory([a], classification).", "forbidden([a], dt)", ["r"]),
        ("r :=> mandatory([a], dt).", "forbidden([a], classification)", ["r"]),
        ("r :=> mandatory([a], knn).", "forbidden([a], dt)", []),
        ("r :=> mandatory([a], dt). undercut(r).", "forbidden([a], dt)", []),
        ("r :=> mandatory_order([a, b, c], dt).", "mandatory_order([c, a], dt)", ["r"]),
        (
            "r :=> mandatory([a], dt). s :=> mandatory([b], dt). t :=> mandatory([c], dt).",
            "forbidden([a, b], dt)",
            "rs",
        ),
        ("r :=> -mandatory([a], dt).", "mandatory([a], dt)", ["r"]),
        ("r :=> cheap. conflict([cheap], [mandatory([a], dt)]).", "mandatory([a], dt)", ["r"]),
    ],
)
def test_a_clash_is_named_and_not_adopted_unasked(rules, conclusion, rivals):
    analysis, [advice] = judged(rules, conclusion)
    assert [rule.title for rule in advice.clashes] == list(rivals)
    assert all(f"`{rival}`" in " ".join(advice.cautions) for rival in rivals)
    assert compatible(analysis, [advice]) == ([] if rivals else [advice])


def test_a_rule_that_leaves_nothing_is_not_adopted_even_when_asked_for():
    analysis, [advice] = judged("only([dt]). r :=> mandatory([a], dt).", "forbidden([a], dt)")
    assert advice.empties
    assert compatible(analysis, [advice], clashing=True) == []


def test_findings_about_what_left_the_space_are_dropped():
    assert judged("", "mandatory([gone], dt)", "mandatory([a], rf)")[1] == []


def test_findings_that_exclude_each_other_are_not_adopted_together():
    conclusions = "mandatory([a], dt)", "mandatory([b], dt)", "forbidden([a, b], dt)"
    orders = "mandatory_order([a, b], knn)", "mandatory_order([b, a], knn)"
    analysis, advice = judged("", *conclusions, *orders)
    assert [r.conclusion for r in compatible(analysis, advice)] == [*conclusions[:2], orders[0]]


def random_constraint(rng):
    kind = rng.choice(["mandatory", "forbidden", "mandatory_order"])
    steps = rng.sample("abc", 2 if kind == "mandatory_order" else rng.randint(1, 2))
    return f"{kind}([{', '.join(steps)}], {rng.choice(['dt', 'knn', 'classification'])})"


@pytest.mark.parametrize("seed", range(150))
def test_screening_foretells_what_the_compiler_makes_of_the_edit(seed):
    rng = Random(seed)
    rules = "\n".join(f"r{n} :=> {random_constraint(rng)}." for n in range(rng.randint(0, 3)))
    before, advice = judged(rules, *(random_constraint(rng) for _ in range(6)))

    def with_rules(added):
        return analyze(before.root.text + insertion(before, added).text)

    for one in advice:
        alone = analyze(f"{SPACE}{one.conclusion}.").space
        hit = [p for p in PIPELINES if before.space.status(p) and alone.status(p) is Status.DEFEATED]
        assert one.removed == len(hit)
    if not (adopted := compatible(before, advice)):
        return
    after = with_rules(adopted)
    assert after.ok
    assert all(after.framework.status(one.term) is Status.ACCEPTED for one in adopted)
    assert all(after.framework.status(term) >= claim.status for term, claim in before.framework.claims.items())
    assert all(after.space.accepted(name).empty == before.space.accepted(name).empty for name in ("dt", "knn"))
    assert all(again.known for again in screen(after, adopted))


def test_labels_are_fresh_even_against_words_that_are_no_labels_yet():
    analysis, advice = judged("dt_needs_a :=> x.\n% sup(dt_needs_a_2, x).\n", "mandatory([a], dt)")
    assert insertion(analysis, advice).text == "\n% seen often\ndt_needs_a_3 :=> mandatory([a], dt).\n"


def test_odd_names_and_evidence_stay_text():
    analysis = analyze(SPACE + 'step("Größe %"). operator(classification, "1 \\"x").')
    odd = finding('mandatory(["Größe %"], "1 \\"x")', "one\r\nonly([knn]).")
    after = analyze(analysis.root.text + insertion(analysis, [odd]).text)
    assert after.framework.status(odd.term) is Status.ACCEPTED
    assert len(after.program.rules) == len(analysis.program.rules) + 1


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
@pytest.mark.parametrize(("ending", "gap"), [("", "\n"), ("\n", ""), ("% é", "\n\n"), ("/* end */", "\n\n")])
def test_the_file_keeps_its_bytes_and_line_endings(tmp_path, newline, mark, ending, gap):
    path = tmp_path / "rules.hamlet"
    original = mark + (SPACE + ending).replace("\n", newline).encode()
    path.write_bytes(original)
    write_rules(analyze(path), [finding("mandatory([a], dt)")])
    added = f"{gap}% seen often\ndt_needs_a :=> mandatory([a], dt).\n"
    assert path.read_bytes() == original + added.replace("\n", newline).encode()


def test_an_edit_made_meanwhile_is_not_lost(tmp_path):
    path = tmp_path / "rules.hamlet"
    path.write_text(SPACE)
    analysis = analyze(path)
    path.write_text(SPACE + "budget(5).")
    with pytest.raises(HamletError, match="changed meanwhile"):
        write_rules(analysis, [finding("mandatory([a], dt)")])
    assert path.read_text() == SPACE + "budget(5)."


def test_nothing_is_written_if_the_users_rules_turn_the_new_one_into_an_empty_space(tmp_path):
    path = tmp_path / "rules.hamlet"
    path.write_text(text := SPACE + "only([dt]). r : mandatory([a], dt) => forbidden([a, b], dt). mandatory([b], dt).")
    with pytest.raises(HamletError, match="unchanged"):
        write_rules(analyze(path), [finding("mandatory([a], dt)")])
    assert path.read_text() == text
