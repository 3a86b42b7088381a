"""`never-fires`: a rule whose premises cannot all hold, whatever the table."""

from collections.abc import Iterator

from hamlet_core.checks.circles import circles
from hamlet_core.checks.subject import Subject, is_editable, is_ground
from hamlet_core.checks.wording import MAX_RELATED, code, named
from hamlet_core.explanation.wording import listed
from hamlet_core.knowledge.rules import Rule
from hamlet_core.knowledge.vocabulary import DATA_COUNTS, DATA_FLAGS, VOCABULARY
from hamlet_core.syntax.diagnostic import Diagnostic, Label
from hamlet_core.syntax.source import Span
from hamlet_core.syntax.terms import (
    ASSUMPTION,
    COMPARISONS,
    NEGATION,
    Predicate,
    Term,
    Variable,
    negate,
    predicate,
    show,
    unsigned,
)

_AT_MOST, _AT_LEAST = ("<", "=<", "<=", "="), (">", ">=", "=")


def check(subject: Subject) -> Iterator[Diagnostic]:
    """Only the first rule of a chain is reported, since mending it wakes the rest."""
    compilation, claims = subject.compilation, subject.framework.claims
    idle = []
    for rule in filter(is_editable, compilation.unfired):
        if absurd := _absurdity(rule):
            yield Diagnostic("never-fires", "warning", f"{named(rule)} can never apply", _body(rule), absurd)
        elif rule not in compilation.dormant:
            idle.append(rule)
    if not idle or subject.lacks_a_file:
        return
    variable = _varying_with_the_table(subject)
    if not (idle := [rule for rule in idle if not _may_fire_on_other_data(subject, rule, variable)]):
        return
    held = set(map(predicate, claims))
    known = {rule.logic.about for rule in subject.program.rules}
    exact = {rule.logic.head: rule for rule in compilation.unfired}
    by_predicate = {predicate(head): rule for head, rule in exact.items()}
    general = {predicate(head): rule for head, rule in exact.items() if not is_ground(head)}
    waits_for: dict[Rule, Rule] = {}
    for rule in idle:
        lacking = [p for p in rule.logic.premises if (p not in claims if is_ground(p) else predicate(p) not in held)]
        lacking = [premise for premise in lacking if unsigned(premise)[0] not in variable]
        if any(_is_reported(subject, unsigned(premise), known) for premise in lacking):
            continue
        for premise in lacking:
            key = predicate(premise)
            supplier = exact.get(premise) or (general if is_ground(premise) else by_predicate).get(key)
            if supplier is None:
                yield _unmet(subject, rule, premise)
                break
            waits_for[rule] = supplier
        if not lacking and (rule.logic.tests or rule.logic.name not in VOCABULARY):  # else `malformed` may be why
            yield _unmatched(rule)
    for circle in circles(waits_for):
        rule = subject.culprit(circle)
        others = [other for other in circle if other is not rule]
        label = f"it waits for {listed(map(named, others))}, and so for itself" if others else "it waits for itself"
        related = tuple([Label(other.span, "part of the circle") for other in others[:MAX_RELATED]])
        advice = "state one of these premises as a fact"
        message = f"{named(rule)} can never apply"
        yield Diagnostic("never-fires", "warning", message, _body(rule), label, related, help=advice)


def _absurdity(rule: Rule) -> str | None:
    """Why no table could meet the premises: they ask for a flag and its opposite, or for bounds that cross."""
    premises = rule.logic.premises
    for flag in DATA_FLAGS:
        if flag in premises and negate(flag) in premises:
            return f"no table has both `{flag}` and `-{flag}`"
    # A bound is a number and a nudge, which is not 0 where the number itself is excluded.
    least: dict[Variable, tuple[float, int]] = {}
    most: dict[Variable, tuple[float, int]] = {}
    for sign, (left, right) in rule.logic.tests:
        strict = int(sign in ("<", ">"))
        for low, high in [(left, right)] * (sign in _AT_MOST) + [(right, left)] * (sign in _AT_LEAST):
            if type(high) is Variable and isinstance(low, int | float):
                least[high] = max(least.get(high, (low, strict)), (low, strict))
            elif type(low) is Variable and isinstance(high, int | float):
                most[low] = min(most.get(low, (high, -strict)), (high, -strict))
    crossed = (variable for variable in least if variable in most and least[variable] > most[variable])
    return next((f"no value of `{variable.name}` passes all of its comparisons" for variable in crossed), None)


def _varying_with_the_table(subject: Subject) -> set[str]:
    """The names of the facts that data yields, and of the user's predicates that rest on them."""
    users: dict[str, set[str]] = {}
    for rule in subject.program.rules:
        for premise in rule.logic.premises:
            users.setdefault(unsigned(premise)[0], set()).add(rule.logic.name.lstrip(NEGATION))
    names = [*DATA_FLAGS, *DATA_COUNTS, "task"]
    for name in names:  # the list grows as it is read
        names += users.pop(name, ())
    return set(names)


def _may_fire_on_other_data(subject: Subject, rule: Rule, variable: set[str]) -> bool:
    names = [unsigned(premise)[0] for premise in rule.logic.premises]
    settled = (p for p, name in zip(rule.logic.premises, names, strict=True) if name not in variable)
    return not variable.isdisjoint(names) and all(p in subject.framework.claims or not is_ground(p) for p in settled)


def _is_reported(subject: Subject, key: Predicate, known: set[Predicate]) -> bool:
    return (key not in known and key[0] not in VOCABULARY) or subject.may_be_unread(key[0])


def _unmet(subject: Subject, rule: Rule, premise: Term) -> Diagnostic:
    """A premise that is denied, or that asks about a setting, is a switch that is off, and no mistake."""
    nodes = [n for n in rule.logic.clause.body if predicate(n.term)[0] not in (ASSUMPTION, *COMPARISONS)]
    span = rule.span_of(nodes[rule.logic.premises.index(premise)])
    label = f"nothing concludes {code(show(premise))}"
    if negate(premise) in subject.framework.claims or unsigned(premise)[0] in VOCABULARY:
        return Diagnostic("never-fires", "hint", f"{named(rule)} does not apply", span, label)
    advice = "state it as a fact, or conclude it with a rule"
    if predicate(premise)[0].startswith(NEGATION):
        advice = f"to ask that it is not known, write {code(f'~({show(negate(premise))})')}"
    return Diagnostic("never-fires", "warning", f"{named(rule)} can never apply", span, label, help=advice)


def _unmatched(rule: Rule) -> Diagnostic:
    if rule.logic.ground:
        return Diagnostic("never-fires", "warning", f"{named(rule)} can never apply", _body(rule), "this is false")
    return Diagnostic("never-fires", "hint", f"{named(rule)} does not apply", _body(rule), "no values meet all of this")


def _body(rule: Rule) -> Span:
    body = rule.logic.clause.body
    return Span(rule.source, rule.start + body[0].start, rule.start + body[-1].end)
