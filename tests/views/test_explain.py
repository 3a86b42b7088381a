from collections import Counter
from random import Random
from textwrap import dedent

import pytest

from benchmarks import rule_files
from hamlet_core import HamletError, Pipeline, Status, analyze
from hamlet_core.explanation.effect import rule_effect
from hamlet_core.explanation.reasons import rule_reasons
from hamlet_core.syntax.terms import show
from tests.compiler import oracle, theories
from tests.views.rules import CASES, SPACE, analysed

SETTLED = """\
scale :=> mandatory([normalization], classification).
trees :=> forbidden([normalization], dt).
sup(trees, scale).
"""


def told(rules, query, **files):
    return str(analysed(SPACE + rules, **files).explain(query)) + "\n"


def followed(analysis, remedy):
    """A fresh analysis of the files as a user would leave them."""
    texts = {source.name: source.text for source in analysis.program.sources}
    for span, text in sorted(remedy.fix.edits, key=lambda edit: edit.span.start, reverse=True):
        old = texts[span.source.name]
        texts[span.source.name] = old[: span.start] + text + old[span.end :]
    return analysed(texts["kb.hamlet"], texts.get("learned.hamlet", ""), texts.get("policy.hamlet", ""))


def test_a_defeated_pipeline_says_who_why_and_what_to_do():
    assert told(SETTLED, "pipeline([normalization], dt)") == dedent("""\
        `pipeline([normalization], dt)` is defeated: a search never tries it
        └─ `trees` forbids normalization for dt  (kb.hamlet:3)
           └─ it wins over `scale`, which requires normalization for every algorithm  (kb.hamlet:2)
              └─ `sup(trees, scale)` says so  (kb.hamlet:4)

        to get it accepted (6 pipelines are then accepted)
        ├─ remove `sup(trees, scale)`  (kb.hamlet:4)
        └─ add `sup(scale, trees).`, so that `scale` wins over `trees`

        or else (6 pipelines are then accepted)
        ├─ remove `trees`  (kb.hamlet:3)
        └─ remove `sup(trees, scale)`  (kb.hamlet:4)
        """)


def test_a_task_wide_rule_names_the_algorithm_where_it_lost():
    assert told(SETTLED, "scale") == dedent("""\
        `scale` is accepted: it requires normalization for every algorithm  (kb.hamlet:2)
        ├─ for dt it is defeated
        │  └─ `trees` defeats it: it forbids normalization for dt  (kb.hamlet:3)
        │     └─ `sup(trees, scale)` says so  (kb.hamlet:4)
        └─ it defeats 2 pipelines (which no other rule defeats)
           ├─ `pipeline([], knn)`
           └─ `pipeline([features], knn)`
        """)


def test_a_disputed_premise_is_followed_to_its_conflict():
    text = told("a :=> noisy.\nb :=> -noisy.\nc : noisy => forbidden([], knn).\n", "pipeline(knn)")
    assert text.startswith(
        dedent("""\
        `pipeline([], knn)` is undecided: a search may try it, but never hands it back
        └─ `c` bans knn, and is undecided  (kb.hamlet:4)
           └─ it rests on `noisy` from `a`, which is undecided  (kb.hamlet:2)
              └─ `b` disputes it: it concludes `-noisy`  (kb.hamlet:3)
                 └─ no `sup` says which of the two wins
        """)
    )
    assert "add `sup(b, a).`" in text


@pytest.mark.parametrize(
    ("rules", "query", "expected"),
    [
        ("", "pipeline([], dt).", "no rule is against it"),
        ("r :=> forbidden([minmax], dt).", "pipeline([standard], dt)", "is accepted"),
        ("r :=> forbidden([minmax], dt).", "pipeline([minmax, pca], dt)", "`r` forbids minmax for dt"),
        (
            "a :=> forbidden([minmax], dt). b :=> forbidden([standard], dt).",
            "pipeline([normalization], dt)",
            "together",
        ),
        ("r :=> only([knn]). u :=> undercut(r).", "pipeline([], dt)", "`u` defeats it: it switches off `r`"),
        ("r : ~(big) => small. big.", "r", "a fact defeats it: it concludes `big`, which was assumed not to hold"),
        ("r : ~(big) => small.", "small", "it assumes that `big` does not hold"),
        ("a :=> p. b :=> q. conflict([p], [q]).", "q", "which a `conflict` sets against it"),
        ("a :=> p. -p.", "-p", "it is a fact"),
        ("f. a :=> p. b : f -> -p.", "a", "it follows from facts alone"),
        ("r : missing_values => only([dt]).", "r", "lies dormant: it asks about the data"),
        ("r : wet => only([dt]).", "r", "it needs `wet`, which nothing concludes"),
        ("r : wet => only([dt]).", "only([dt])", "`r` never fires"),
        ("size(5). r : size(N), N > 9 => big.", "r", "what holds is `size(5)`"),
        ("r :=> p(X).", "r", "is left out: no premise gives `X` a value"),
        ("r : operator(classification, A) => forbidden([pca], A).", "r", "it forbids pca for dt and knn"),
        (SETTLED, "mandatory(_, dt)", "`mandatory([normalization], dt)` is defeated"),
        (SETTLED, "knn", "`knn` has 5 pipelines: 3 accepted and 2 defeated"),
        (SETTLED, "sup(trees, scale)", "has no status of its own"),
    ],
)
def test_each_kind_of_reason(rules, query, expected):
    assert expected in told(rules, query)


def test_origins_decide_where_no_sup_does():
    text = told("mine :=> p.", "theirs", learned="theirs :=> -p.")
    assert "your rules outrank learned rules" in text


@pytest.mark.parametrize("own", ["", "also : operator(classification, A) => forbidden([], A)."])
def test_nothing_is_advised_against_the_policy(own):
    explanation = analysed(SPACE + own, policy="law :=> forbidden([], knn).").explain("pipeline([], knn)")
    assert not explanation.remedies
    assert "no rule outside it may overrule it  (policy.hamlet:1)" in str(explanation)


def test_a_shipped_rule_is_overruled_and_never_removed():
    analysis = analyze('use("hamlet:standard").\n')
    remedies = analysis.explain("pipeline([], knn)").remedies
    assert remedies
    for remedy in remedies:
        [edit] = remedy.fix.edits
        assert edit.span.source is analysis.root
        after = analyze(analysis.root.text + edit.text)
        assert after.ok and after.space.status(Pipeline((), "knn")) is Status.ACCEPTED


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("tres", "did you mean `trees`?"),
        ("Trees", "did you mean `trees`?"),
        ("pipeline([normalisation], dt)", "did you mean `normalization`?"),
        ("pipeline([], knnn)", "did you mean `knn`?"),
        ("pipeline([], zzz)", "there are dt and knn"),
        ("pipline([], dt)", "did you mean `pipeline([], dt)`?"),
        ("forbiden([normalization], dt)", "did you mean `forbidden([normalization], dt)`?"),
        ("pipeline([minmax, standard], dt)", "has `normalization` twice"),
        ("pipeline([features, dt])", "a list of steps and an algorithm"),
        ("pca", "ask about `pipeline([pca], dt)`"),
        ("pipeline([", "cannot read the query"),
        ("", "it is empty"),
    ],
)
def test_a_query_that_names_nothing(query, message):
    with pytest.raises(HamletError) as caught:
        told(SETTLED, query)
    assert message in str(caught.value)


def test_statuses_are_right_and_advice_for_pipelines_works():
    rng, seen = Random(0), Counter()
    for _ in range(120):
        theory = theories.constrained(rng)
        analysis = analysed(theory.text(), theory.text(0))
        configurations = oracle.configurations(theory)
        (steps, chosen, algorithm), status = rng.choice(list(configurations.items()))
        if rng.random() < 0.5:
            pipeline = Pipeline(tuple(name or step for step, name in zip(steps, chosen, strict=True)), algorithm)
        else:
            pipeline, status = Pipeline(steps, algorithm), oracle.pipelines(configurations)[steps, algorithm]
        explanation = analysis.explain(str(pipeline))
        assert str(explanation.status) == status, theory.text()
        assert bool(explanation.remedies) == (status != "accepted"), (theory.text(), theory.text(0), pipeline)
        for remedy in explanation.remedies:
            after = followed(analysis, remedy)
            assert after.explain(pipeline).status is Status.ACCEPTED
            assert after.space.status(Pipeline(steps, algorithm)) is Status.ACCEPTED
            assert after.space.counts().accepted == remedy.accepted
            assert after.ok or not analysis.ok
        seen[status] += 1
    assert min(seen[status] for status in oracle.ORDER) >= 5


def test_every_rule_has_a_reason_and_advice_for_conclusions_works():
    rng, advised = Random(1), 0
    for _ in range(120):
        theory = theories.propositional(rng)
        analysis = analysed(theory.text(), theory.text(0))
        for rule in analysis.framework.by_rule:
            reason = rule_reasons(analysis, rule)
            assert reason.children or not rule.label, (theory.text(), rule)
        lost = [claim for claim in analysis.framework.claims.values() if claim.status is not Status.ACCEPTED]
        for claim in lost[:1]:
            for remedy in analysis.explain(show(claim.conclusion)).remedies:
                assert followed(analysis, remedy).framework.status(claim.conclusion) is Status.ACCEPTED
                advised += 1
    assert advised > 60


def test_effects_agree_with_listing_the_pipelines():
    rng, seen = Random(2), Counter()
    for _ in range(40):
        theory = theories.constrained(rng)
        analysis = analysed(theory.text(), theory.text(0))
        configurations = oracle.configurations(theory)

        def defeated(constraints, configurations=configurations):
            spared = {
                (steps, algorithm)
                for steps, chosen, algorithm in configurations
                if not any(oracle.attacks(constraint, steps, chosen, algorithm, ()) for constraint in constraints)
            }
            return {(steps, algorithm) for steps, _, algorithm in configurations} - spared

        records = analysis.space.constraints
        standing = {
            rule: [
                (c.kind, c.items, c.scope)
                for a in stated
                if a.status is Status.ACCEPTED and (c := records.get(a.claim))
            ]
            for rule, stated in analysis.framework.by_rule.items()
        }
        everything = defeated([c for constraints in standing.values() for c in constraints])
        for rule in filter(standing.get, standing):
            effect, own = rule_effect(analysis, rule), defeated(standing[rule])
            others = defeated([c for other, constraints in standing.items() if other is not rule for c in constraints])
            assert (effect.defeats, effect.only) == (len(own), len(everything - others)), theory.text()
            assert not own or set(effect.examples()) <= own
            seen[effect.only == effect.defeats] += 1
    assert seen[True] > 5 and seen[False] > 5


def test_summaries():
    analysis = analysed(SPACE + SETTLED + "a :=> p. b :=> -p. c : p => only([dt]). d : missing_values => q.")
    assert {rule.label: rule_effect(analysis, rule).summary for rule in analysis.program.rules} == {
        None: "",
        "scale": "defeats 2 pipelines; defeated for dt",
        "trees": "defeats 3 pipelines",
        "a": "undecided",
        "b": "undecided",
        "c": "undecided; would defeat 5 pipelines",
        "d": "dormant",
    }


@pytest.mark.parametrize(
    ("text", "query", "expected"),
    [
        (rule_files.layers(40), "pipeline([], knn)", "`doubt` disputes it"),
        (rule_files.many_against_many(600), "pipeline([], dt)", "add `-mandatory([s0], dt).`"),
        (rule_files.ranked(600), "r201", "more rules"),
        (rule_files.few_orders(30), "pipeline([s1, s0], dt)", "`o1` puts s0 before s1"),
        ("a :=> undercut(b). b :=> undercut(c). c :=> undercut(a).", "a", "(see above)"),
        ("a :=> undercut(a).", "a", "(see above)"),
        ("s :=> p. a : p => q. b : q => p. -p.", "q", "a fact defeats it"),
    ],
    ids=["layers", "many", "ranked", "steps", "odd circle", "itself", "circle of premises"],
)
def test_circles_and_large_files_give_short_trees(text, query, expected):
    tree = str(analysed(text).explain(query))
    assert expected in tree
    assert len(tree.splitlines()) <= 50


def test_the_command(hamletc, tmp_path):
    done = hamletc("explain", CASES / "disputed-premise.hamlet", "--", "-noisy")
    assert (done.status, done.err) == (0, "")
    assert done.out.startswith("`-noisy` is undecided\n") and "disputed-premise.hamlet:9" in done.out
    failed = hamletc("explain", CASES / "disputed-premise.hamlet", "noisey")
    assert (failed.status, failed.out) == (1, "") and "did you mean `noisy`?" in failed.err
    broken = tmp_path / "broken.hamlet"
    broken.write_text(SPACE + 'r :=> note("\x1b[2J\u202e").\nstep(.\n', encoding="utf-8")
    partly = hamletc("explain", broken, "r")
    assert partly.status == 1 and "error[syntax]" in partly.err
    assert r'note("\u{1b}[2J\u{202e}")' in partly.out


def test_an_undecided_rule_shows_a_doubted_premise_beside_its_rival():
    rules = """a :=> small. b :=> -small.
    c : small => mandatory([normalization], classification). d :=> forbidden([normalization], dt)."""
    text = told(rules, "pipeline([], dt)")
    assert "`d` disputes it" in text
    assert "it rests on `small` from `a`, which is undecided" in text


@pytest.mark.parametrize(("query", "advice"), [("hc2", "is built in"), ("metric(f1)", "ask about a pipeline")])
def test_a_query_gets_no_far_fetched_suggestion(query, advice):
    with pytest.raises(HamletError, match=advice):
        analyze('use("hamlet:standard").').explain(query)


def test_the_users_own_rival_is_preferred_before_a_shipped_one():
    rules = """use("hamlet:standard").
    scale :=> mandatory([normalization], classification).
    units :=> forbidden([normalization], knn)."""
    remedy = analyze(rules).explain("pipeline([imputation, normalization], knn)").remedies[0]
    assert [edit.text.strip() for edit in remedy.fix.edits] == ["sup(scale, units)."]
