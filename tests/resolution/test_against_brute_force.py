"""Seeded theories, against the oracle's whole arguments, every subset of them, and every small set of preferences."""

import os
from collections import Counter
from itertools import chain, combinations, permutations, product
from random import Random

import pytest

from hamlet_core.analysis import Options, analyze_source, with_edits
from hamlet_core.argumentation.status import Status
from hamlet_core.resolution.alternatives import resolve
from hamlet_core.syntax.source import Source
from hamlet_core.syntax.terms import show
from tests.compiler import oracle, theories
from tests.compiler.oracle import TASK, Rule, Theory

SEEDS = int(os.environ.get("HAMLET_RESOLUTION_SEEDS", "30"))


def quarrelsome(rng):
    """Few labels, some used twice, and many conflicts. Strict rules give arguments several last links."""
    labels = [f"r{i}" for i in range(rng.randint(3, 5))]
    origins = {label: int(rng.random() < 0.85) for label in labels}
    literals = theories.LITERALS
    named = [*labels, *rng.choices(labels, k=rng.randint(1, 3))]
    rules = [Rule(label, rng.choice(literals), origin=origins[label]) for label in named]
    bodies = [tuple(dict.fromkeys(rule.head for rule in rng.sample(rules, 2))) for _ in range(rng.randint(0, 2))]
    heads = [literal for literal in literals if literal not in chain(*bodies)]  # circles would swamp the oracle
    rules += [Rule(f"s{index}", rng.choice(heads), body, strict=True) for index, body in enumerate(bodies)]
    conflicts = [tuple(rng.sample(literals, 2)) for _ in range(rng.randint(1, 4))]
    conflicts += [pair[::-1] for pair in conflicts if rng.random() < 0.9]
    return Theory(list(dict.fromkeys(rules)), theories.preferences(rng, labels)[:2], conflicts, {TASK: ["dt"]})


KINDS = [theories.propositional, theories.constrained, quarrelsome]


def open_theory(kind, seed, tmp_path):
    """The first from this seed that has an open conflict and few enough arguments to try every subset."""
    rng = Random(seed)
    while True:
        theory = kind(rng)
        if 0 < list(oracle.label(theory).values()).count("undecided") <= 9 and len(oracle.arguments(theory)) < 15:
            learned = Source("learned", theory.text(0), tmp_path.resolve() / "learned.hamlet")
            options = Options(learned=learned.path)
            return theory, analyze_source(Source("t", theory.text()), options, reader=lambda *_, own=learned: own)


def spelled(labelling):
    return frozenset((oracle.spell(conclusion), label, status) for (conclusion, label), status in labelling.items())


def merged(analysis, statuses):
    best = {}
    for argument in analysis.framework.arguments:
        if argument.rule.logic.name not in ("step", "operator"):
            key, status = (show(argument.conclusion), argument.rule.label), statuses.get(argument, argument.status)
            best[key] = max(best.get(key, status), status)
    return frozenset((*key, str(status)) for key, status in best.items())


def preferred_by_brute_force(theory):
    everything, sups = oracle.arguments(theory), oracle.closure(theory.sups)
    attackers = [
        {at for at, (top, _) in enumerate(everything) if any(oracle.defeats(top, sub, theory, sups) for sub in subs)}
        for _, subs in everything
    ]
    free = [set()]
    for at, against in enumerate(attackers):
        if at not in against:
            free += [s | {at} for s in free if not against & s and all(at not in attackers[other] for other in s)]
        if not against:
            free = [s for s in free if at in s]
    admissible = [s for s in free if all(attackers[enemy] & s for at in s for enemy in attackers[at])]
    maximal = []
    for chosen in sorted(admissible, key=len, reverse=True):
        if not any(chosen < other for other in maximal):
            maximal.append(chosen)
    for chosen in maximal:
        best = {}
        for at, (top, _) in enumerate(everything):
            status = "accepted" if at in chosen else "defeated" if attackers[at] & chosen else "undecided"
            key = top.conclusion, top.rule.label
            best[key] = max(best.get(key, status), status, key=oracle.ORDER.index)
        yield spelled(best)


def fewest_by_brute_force(theory, most):
    """For each labelling that at most so many more statements can give, how many it takes."""
    labels = sorted({rule.label for rule in theory.rules if not rule.strict})
    fewest, tried = {}, set()
    for added in chain(*(combinations(permutations(labels, 2), size) for size in range(most + 1))):
        order = frozenset(oracle.closure([*theory.sups, *added]))
        if order not in tried and all(winner != loser for winner, loser in order):
            tried.add(order)
            fewest.setdefault(spelled(oracle.label(theory._replace(sups=order))), len(added))
    return fewest


@pytest.mark.parametrize("kind", KINDS)
def test_the_alternatives_combine_to_exactly_the_preferred_extensions(kind, tmp_path):
    for seed in range(SEEDS):
        theory, analysis = open_theory(kind, seed, tmp_path)
        choices = list(resolve(analysis, most=1000))
        options = [[alternative.statuses for alternative in choice.alternatives] or [{}] for choice in choices]
        ours = [merged(analysis, {a: s for one in picked for a, s in one.items()}) for picked in product(*options)]
        assert Counter(ours) == Counter(preferred_by_brute_force(theory)), seed


@pytest.mark.parametrize("kind", KINDS)
def test_after_applying_an_alternative_the_grounded_labelling_is_that_alternative(kind, tmp_path):
    applied = 0
    for seed in range(SEEDS):
        _, analysis = open_theory(kind, seed, tmp_path)
        fixable = [[a for a in choice.alternatives if a.fix] for choice in resolve(analysis)]
        together = [group[-1] for group in fixable if group]
        for picked in [*([alternative] for alternative in chain(*fixable)), together]:
            after = with_edits(analysis, [edit for alternative in picked for edit in alternative.fix.edits])
            statuses = {argument: status for alternative in picked for argument, status in alternative.statuses.items()}
            expected = [statuses.get(argument, argument.status) for argument in analysis.framework.arguments]
            assert [argument.status for argument in after.framework.arguments] == expected, seed
            assert "sup-cycle" not in [found.code for found in after.diagnostics], seed
            if len(picked) == 1:
                assert picked[0].pipelines == after.space.counts(), seed
                applied += Status.ACCEPTED in statuses.values()
    assert applied > SEEDS


@pytest.mark.parametrize("kind", KINDS)
def test_no_fewer_statements_will_do_and_none_where_none_is_offered(kind, tmp_path):
    for seed in range(SEEDS // 4):
        theory, analysis = open_theory(kind, seed, tmp_path)
        labels = len({rule.label for rule in theory.rules if not rule.strict})
        depth = (3 if labels <= 3 else 2 if labels <= 5 else 1) + (SEEDS > 100)
        fewest = fewest_by_brute_force(theory, depth)
        for alternative in chain.from_iterable(choice.alternatives for choice in resolve(analysis)):
            pairs, smallest, obstacle = alternative.means
            expected = len(pairs) if 0 < len(pairs) <= depth else None
            assert fewest.get(merged(analysis, alternative.statuses)) == expected, seed
            assert obstacle != "limit" and smallest == bool(pairs), seed
