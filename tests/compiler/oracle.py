"""The meaning of the language by brute force: every argument, every defeat and every configuration is listed.

It shares no code with the compiler. A literal is a string; a constraint is (kind, items, scope).
The items of a `requires` are its subject, the condition's name and argument, and whether it is wanted.
"""

from itertools import combinations, permutations, product
from typing import NamedTuple

TASK = "classification"
LIFT = {"mandatory": "hc2", "forbidden": "hc3", "mandatory_order": "hc4"}
ORDER = ["defeated", "undecided", "accepted"]


class Rule(NamedTuple):
    label: str | None  # None for a fact
    head: object
    premises: tuple = ()
    assumed: tuple = ()
    strict: bool = False
    origin: int = 1  # 0 learned, 1 the user's


class Theory(NamedTuple):
    rules: list
    sups: list
    conflicts: list
    operators: dict

    def text(self, origin=1):
        lines = [spell_rule(rule) for rule in self.rules if rule.origin == origin]
        if origin == 1:
            lines += [f"sup({winner}, {loser})." for winner, loser in self.sups]
            lines += [f"conflict([{spell(a)}], [{spell(b)}])." for a, b in self.conflicts]
            for step, names in self.operators.items():
                lines += [f"step({step}).", *(f"operator({step}, {name})." for name in names)]
        return "\n".join(lines) + "\n"


class Top(NamedTuple):
    conclusion: object
    rule: Rule
    last: frozenset


def spell(literal):
    if isinstance(literal, str):
        return literal
    kind, items, scope = literal
    if kind == "requires":
        subject, name, argument, wanted = items
        return f"requires({subject}, {f'{name}({argument})' if wanted else f'not({name}({argument}))'})"
    if kind == "isa":
        return f"isa({', '.join(items)})"
    return f"{kind}([{', '.join(items)}]{f', {scope}' if scope else ''})"


def spell_rule(rule):
    if rule.label is None:
        return f"{spell(rule.head)}."
    body = ", ".join([*map(spell, rule.premises), *(f"~({spell(literal)})" for literal in rule.assumed)])
    return f"{rule.label} : {body} {'->' if rule.strict else '=>'} {spell(rule.head)}."


def arguments(theory):
    """Each is its top and the tops of all its sub-arguments, which is all that defeat looks at."""
    found = set()
    while True:
        fresh = set()
        for rule in theory.rules:
            for subs in product(*([a for a in found if a[0].conclusion == p] for p in rule.premises)):
                inherited = frozenset().union(*(top.last for top, _ in subs))
                top = Top(rule.head, rule, inherited if rule.strict else frozenset([(rule, None)]))
                fresh.add((top, frozenset([top]).union(*(below for _, below in subs))))
        for top, below in found:
            if not isinstance(top.conclusion, str) and top.conclusion[2] == TASK:
                kind, items, _ = top.conclusion
                for algorithm in theory.operators[TASK]:
                    last = frozenset((rule, LIFT[kind]) for rule, _ in top.last)
                    lifted = Top((kind, items, algorithm), Rule(LIFT[kind], None, strict=True), last)
                    fresh.add((lifted, below | {lifted}))
        before = len(found)
        for top, below in sorted(fresh, key=lambda argument: len(argument[1])):
            # One with the same top and more sub-arguments attacks no more, and is attacked no less.
            if not any(other == top and fewer <= below for other, fewer in found):
                found.add((top, below))
        if len(found) == before:
            return list(found)


def closure(pairs):
    pairs = set(pairs)
    while more := {(a, d) for a, b in pairs for c, d in pairs if b == c} - pairs:
        pairs |= more
    return pairs


def is_below(link, other, sups):
    (x, x_lift), (y, y_lift) = link, other
    for down, up in [
        ((y.label, x.label) in sups, (x.label, y.label) in sups),
        ((y.label, x_lift) in sups, (x.label, y_lift) in sups),
        (x.origin < y.origin, y.origin < x.origin),
    ]:
        if down != up:
            return down
    return False


def clash(one, other, theory):
    """Whether the first conclusion conflicts with the second, looking one way round only."""
    if isinstance(one, str) or isinstance(other, str):
        return one == f"-{other}"
    (kind, items, scope), (other_kind, other_items, other_scope) = one, other
    step_of = {name: step for step, names in theory.operators.items() for name in names}
    if kind == "only":
        return (other_kind == "only" and not set(items) & set(other_items)) or (
            other_kind == "forbidden" and not other_items and items == (other_scope,)
        )
    if scope != other_scope:
        return False
    if (kind, other_kind) == ("mandatory", "forbidden"):
        return bool(other_items) and set(other_items) <= {*items, *(step_of.get(item) for item in items)}
    if kind == other_kind == "mandatory":
        pairs = product(step_of.keys() & items, step_of.keys() & other_items)
        return one != other and any(a != b and step_of[a] == step_of[b] for a, b in pairs)
    if kind == other_kind == "mandatory_order":
        return any((b, a) in combinations(other_items, 2) for a, b in combinations(items, 2))
    return False


def defeats(attacker, target, theory, sups):
    claim, rule = attacker.conclusion, target.rule
    if claim in rule.assumed or (not rule.strict and claim in (f"undercut({rule.label})", f"-{rule.label}")):
        return True
    if not target.last:
        return False
    pair = claim, target.conclusion
    if pair in theory.conflicts and pair[::-1] not in theory.conflicts:
        return True
    conflicting = pair in theory.conflicts or clash(*pair, theory) or clash(*pair[::-1], theory)
    weaker = any(all(is_below(x, y, sups) for y in target.last) for x in attacker.last)
    return conflicting and not weaker


def label(theory):
    """The best status of each conclusion and top rule."""
    everything, sups = arguments(theory), closure(theory.sups)
    tops = {top for top, _ in everything}
    against = {target: {top for top in tops if defeats(top, target, theory, sups)} for target in tops}
    attackers = {a: [b for b in everything if any(b[0] in against[sub] for sub in a[1])] for a in everything}
    accepted, defeated = set(), set()
    while (defended := {a for a in everything if defeated.issuperset(attackers[a])}) != accepted:
        accepted = defended
        defeated = {a for a in everything if not accepted.isdisjoint(attackers[a])}
    best = {}
    for argument in everything:
        status = "accepted" if argument in accepted else "defeated" if argument in defeated else "undecided"
        key = argument[0].conclusion, argument[0].rule.label
        best[key] = max(best.get(key, status), status, key=ORDER.index)
    return best


def attacks(constraint, steps, chosen, algorithm, ancestry):
    kind, items, scope = constraint
    if kind == "requires":
        subject, name, argument, wanted = items
        stages = zip((*steps, TASK), (*chosen, algorithm), strict=True)
        known_as = [{*stage, *(parent for child, parent in ancestry if child in stage)} for stage in stages]
        return name in ("previous", "contains") and any(
            any(argument in other for other in known_as[:at][-1 if name == "previous" else 0 :]) != wanted
            for at, names in enumerate(known_as)
            if subject in names
        )
    if kind == "only":
        return algorithm not in items
    if scope != algorithm:
        return False
    present = {*steps, *chosen}
    if kind == "mandatory":
        return not present.issuperset(items)
    if kind == "forbidden":
        return present.issuperset(items)
    return any((later, earlier) in combinations(steps, 2) for earlier, later in combinations(items, 2))


def configurations(theory):
    """The status of each (steps, their operators, algorithm)."""
    standing = [
        (conclusion, status)
        for (conclusion, _), status in label(theory).items()
        if not isinstance(conclusion, str) and status != "defeated"
    ]
    ancestry = closure(items for (kind, items, _), status in standing if (kind, status) == ("isa", "accepted"))
    names = [step for step in theory.operators if step != TASK]
    result = {}
    for steps in (steps for size in range(len(names) + 1) for steps in permutations(names, size)):
        for *chosen, algorithm in product(*(theory.operators[step] or [None] for step in (*steps, TASK))):
            hits = {
                status for constraint, status in standing if attacks(constraint, steps, chosen, algorithm, ancestry)
            }
            status = "defeated" if "accepted" in hits else "undecided" if hits else "accepted"
            result[steps, tuple(chosen), algorithm] = status
    return result


def pipelines(labelled_configurations):
    """The status of each (steps, algorithm): that of its best configuration."""
    best = {}
    for (steps, _, algorithm), status in labelled_configurations.items():
        best[steps, algorithm] = max(best.get((steps, algorithm), status), status, key=ORDER.index)
    return best
