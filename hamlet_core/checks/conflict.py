"""`conflict`: rules that oppose each other, with nothing to say which wins."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import filterfalse

from hamlet_core.argumentation.arguments import Argument
from hamlet_core.argumentation.status import Status
from hamlet_core.checks.circles import circles
from hamlet_core.checks.settling import Settler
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
    standoffs = _Standoffs(subject, stakes)
    yield from (standoffs.report(rule, arguments) for rule, arguments in sides.items() if is_editable(rule))
    reported = set(sides)
    for circle in circles(causes):
        rule = subject.culprit(argument.stated_by for argument in circle)
        attacked = any(any(subject.opposition.defeats(argument, Status.UNDECIDED)) for argument in circle)
        if attacked and is_editable(rule) and rule not in reported:
            reported.add(rule)
            yield _circle(rule, circle, stakes)


def without_mirrors(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Each end of a conflict has a diagnostic, for editors. In print, one that shows every end is enough."""
    diagnostics = list(diagnostics)
    ends = {d.span: {d.span, *(label.span for label in d.related)} for d in diagnostics if d.code == "conflict"}
    kept = []
    for diagnostic in diagnostics:
        own = ends.get(diagnostic.span) if diagnostic.code == "conflict" else None
        if own and any(own <= ends.get(other, set()) for other in own - {diagnostic.span}):
            del ends[diagnostic.span]
        else:
            kept.append(diagnostic)
    return kept


def _cause(subject: Subject, argument: Argument) -> Argument | None:
    for attacker, _ in subject.opposition.defeats(argument, Status.UNDECIDED):
        return attacker
    for premise in argument.derivation.premises:
        if premise.status is Status.UNDECIDED:
            return premise if isinstance(premise, Argument) else subject.opposition.members(premise, premise.status)[0]
    return None


class _Standoffs:
    def __init__(self, subject: Subject, stakes: Stakes) -> None:
        self.subject = subject
        self.stakes = stakes
        self.settler = Settler(subject)
        self.marked = cache(marked)  # many rules against many show the same few opponents

    def report(self, rule: Rule, arguments: list[Argument]) -> Diagnostic:
        settler = self.settler
        rivals = [self.subject.opposition.equals(argument) for argument in arguments]
        opponents = {rival.stated_by: rival for group in rivals for rival in group if rival.stated_by is not rule}
        shown = list(opponents.values())[:MAX_RELATED]
        champions = [next(filterfalse(settler.waits, group), group[0]) for group in rivals]
        fixes = tuple(dict.fromkeys(filter(None, [settler.prefer(tuple(arguments)), settler.prefer(tuple(champions))])))
        if fixes:
            advice = "say which wins: " + " or ".join([f"`{' '.join(fix.edits[0].text.split())}`" for fix in fixes])
        elif len(opponents) > MAX_RELATED:
            advice = "too many rules take part for a few `sup` to settle it; state one side as a fact, or remove some"
        else:
            advice = "no `sup` can settle this as it stands; change or remove a rule"
        waiting = [named(argument.stated_by) for argument in (arguments[0], *shown[:1]) if settler.waits(argument)]
        notes = self.stakes.notes([argument.claim for group in (arguments, *rivals) for argument in group])
        return Diagnostic(
            "conflict",
            "warning",
            f"{_who(rule, list(opponents))} about {_topic(self.subject, arguments, rivals[0][0])}",
            *self.marked(arguments[0]),
            tuple(map(self.marked, shown)),
            (*notes, *[f"{name} also depends on something that is undecided" for name in waiting]),
            advice,
            fixes,
        )


def _who(rule: Rule, opponents: list[Rule]) -> str:
    if len(opponents) == 1:
        return f"{named(rule)} and {named(opponents[0])} disagree"
    names = [*map(named, opponents[:3]), *["others"] * (len(opponents) > 3)]
    return f"{named(rule)} disagrees with {listed(names) or 'itself'}"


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
