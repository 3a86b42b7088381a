"""`conflict`: rules that oppose each other, with nothing to say which wins."""

from collections.abc import Iterator

from hamlet_core.argumentation.arguments import Argument
from hamlet_core.argumentation.status import Status
from hamlet_core.checks.circles import circles
from hamlet_core.checks.settling import prefer, waits
from hamlet_core.checks.stakes import Stakes
from hamlet_core.checks.subject import Subject, is_editable
from hamlet_core.checks.wording import MAX_RELATED, code, marked, named
from hamlet_core.explanation.wording import listed
from hamlet_core.knowledge.rules import Rule
from hamlet_core.syntax.diagnostic import Diagnostic
from hamlet_core.syntax.terms import NEGATION, negate, predicate, show


def check(subject: Subject) -> Iterator[Diagnostic]:
    """One diagnostic for each rule at the root of a doubt. Rules that merely rest on it get none."""
    sides: dict[Rule, list[Argument]] = {}
    causes: dict[Argument, Argument] = {}
    for argument in subject.disputed:
        if subject.opposition.equals(argument):
            sides.setdefault(argument.stated_by, []).append(argument)
        elif argument.status is Status.UNDECIDED and (cause := _cause(subject, argument)):
            causes[argument] = cause
    stakes = Stakes(subject.space)
    for rule, arguments in sides.items():
        if is_editable(rule):
            yield _standoff(subject, rule, arguments, stakes)
    reported = set(sides)
    for circle in circles(causes):
        rule = subject.culprit(argument.stated_by for argument in circle)
        attacked = any(any(subject.opposition.defeats(argument, Status.UNDECIDED)) for argument in circle)
        if attacked and is_editable(rule) and rule not in reported:
            reported.add(rule)
            yield _circle(rule, circle, stakes)


def _cause(subject: Subject, argument: Argument) -> Argument | None:
    attackers = (defeat.attacker for defeat in subject.opposition.defeats(argument, Status.UNDECIDED))
    premises = (p.best for p in argument.derivation.premises if p.status is Status.UNDECIDED)
    return next(attackers, None) or next(premises, None)


def _standoff(subject: Subject, rule: Rule, arguments: list[Argument], stakes: Stakes) -> Diagnostic:
    rivals = [subject.opposition.equals(argument) for argument in arguments]
    opponents: dict[Rule, Argument] = {}
    for group in rivals:
        for rival in group:
            opponents.setdefault(rival.stated_by, rival)
    opponents.pop(rule, None)
    shown = list(opponents.values())[:MAX_RELATED]
    names = [named(rule), *(named(rival.stated_by) for rival in shown[:3]), *["others"] * (len(opponents) > 3)]
    if len(names) > 2:
        who = f"{names[0]} disagrees with {listed(names[1:])}"
    else:
        who = f"{listed(names)} disagree" if opponents else f"{names[0]} disagrees with itself"
    champions = [next((rival for rival in group if not waits(subject, rival)), group[0]) for group in rivals]
    fixes = tuple(dict.fromkeys(filter(None, [prefer(subject, arguments), prefer(subject, champions)])))
    if fixes:
        advice = "say which wins: " + " or ".join(f"`{' '.join(fix.edits[0].text.split())}`" for fix in fixes)
    elif len(opponents) > MAX_RELATED:
        advice = "too many rules take part for a few `sup` to settle it; state one side as a fact, or remove some"
    else:
        advice = "no `sup` can settle this as it stands; change or remove a rule"
    waiting = [a.stated_by for a in (arguments[0], *shown[:1]) if waits(subject, a)]
    notes = [f"{named(other)} also depends on something else that is undecided" for other in dict.fromkeys(waiting)]
    return Diagnostic(
        "conflict",
        "warning",
        f"{who} about {_topic(subject, arguments, rivals[0][0])}",
        *marked(arguments[0]),
        tuple(map(marked, shown)),
        (*stakes.notes(a.claim for group in (arguments, *rivals) for a in group), *notes),
        advice,
        fixes,
    )


def _topic(subject: Subject, arguments: list[Argument], rival: Argument) -> str:
    constraints = [subject.space.constraints.get(argument.claim) for argument in arguments]
    first = constraints[0]
    if first is None or rival.claim not in subject.space.constraints:
        one, other = arguments[0].conclusion, rival.conclusion
        positive = (negate(term) if predicate(term)[0].startswith(NEGATION) else term for term in (one, other))
        return listed(dict.fromkeys(code(show(term)) for term in positive))
    if first.kind == "restrict":
        return f"{code(first.items[1])} of {listed(first.items[:1])}"
    scopes = dict.fromkeys(c.scope for c in constraints if c and c.scope and c.items)
    if subject.space.task in scopes:
        return listed([item for item in first.items if item in subject.space.constraints[rival.claim].items] or scopes)
    return listed(scopes) or "which algorithms to try"


def _circle(rule: Rule, circle: list[Argument], stakes: Stakes) -> Diagnostic:
    labels = {a.stated_by: marked(a) for a in circle}
    own = labels.pop(rule)
    names = listed([named(rule), *map(named, labels)])
    return Diagnostic(
        "conflict",
        "warning",
        f"{names} stand in each other's way" if labels else f"{names} stands in its own way",
        *own,
        tuple(labels.values())[:MAX_RELATED],
        stakes.notes(argument.claim for argument in circle),
        "no `sup` can settle this; change or remove a rule to break the circle",
    )
