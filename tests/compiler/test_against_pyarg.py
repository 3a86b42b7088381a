"""PyArg is an independent implementation of ASPIC+. It agrees with ours where every rule is defeasible."""

from random import Random

import pytest
from py_arg.algorithms.semantics.get_grounded_extension import get_grounded_extension
from py_arg.aspic_classes.argumentation_system import ArgumentationSystem
from py_arg.aspic_classes.argumentation_theory import ArgumentationTheory
from py_arg.aspic_classes.defeasible_rule import DefeasibleRule
from py_arg.aspic_classes.literal import Literal
from py_arg.aspic_classes.orderings.preference_preorder import PreferencePreorder

from hamlet_core import analyze
from hamlet_core.syntax.terms import show
from tests.compiler import oracle, theories


def layered_theory(rng):
    """Premises come from earlier atoms only, and no two rules are alike: PyArg would drop or merge those."""
    rules = {}
    for index in range(rng.randint(3, 10)):
        head = rng.choice(theories.LITERALS)
        earlier = [literal for literal in theories.LITERALS if literal[-1] < head[-1]]
        premises = tuple(sorted(rng.sample(earlier, min(len(earlier), rng.choice([0, 0, 1, 1, 2])))))
        rules[head, premises] = oracle.Rule(f"r{index}", head, premises)
    labels = [rule.label for rule in rules.values()]
    undercuts = [oracle.Rule("u", f"-{rng.choice(labels)}", (rng.choice(theories.LITERALS),))] * rng.randint(0, 1)
    return oracle.Theory([*rules.values(), *undercuts], theories.preferences(rng, labels), [], {})


def pyarg_labels(theory):
    language = {name: Literal(name) for name in theories.LITERALS}
    contraries = {name: {language[name[1:] if name[0] == "-" else f"-{name}"]} for name in language}
    rules = {
        rule.label: DefeasibleRule(rule.label, {language[name] for name in rule.premises}, Literal(rule.head))
        for rule in theory.rules
    }
    order = [(rules[loser], rules[winner]) for winner, loser in oracle.closure(theory.sups)]
    order += [(rule, rule) for rule in rules.values()]
    system = ArgumentationSystem(language, contraries, [], list(rules.values()), PreferencePreorder(order))
    for rule in rules.values():
        rule.consequent = language[str(rule.consequent)]
    framework = ArgumentationTheory(system, [], []).create_abstract_argumentation_framework("af")
    accepted = get_grounded_extension(framework)
    defeated = {defeat.to_argument for defeat in framework.defeats if defeat.from_argument in accepted}
    best = {}
    for argument in framework.arguments:
        status = "accepted" if argument in accepted else "defeated" if argument in defeated else "undecided"
        key = str(argument.conclusion), argument.top_rule.id
        best[key] = max(best.get(key, status), status, key=oracle.ORDER.index)
    return best


@pytest.mark.parametrize("seed", range(2))
def test_same_labels(seed):
    rng, seen = Random(seed), set()
    for _ in range(150):
        theory = layered_theory(rng)
        ours = {(show(a.conclusion), a.rule.label): str(a.status) for a in analyze(theory.text()).framework.arguments}
        assert ours == pyarg_labels(theory), theory.text()
        seen.update(ours.values())
    assert seen == set(oracle.ORDER)
