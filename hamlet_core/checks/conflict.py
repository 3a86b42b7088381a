"""`conflict`: rules that oppose each other, with nothing to say which wins."""

from collections.abc import Iterable, Iterator
from itertools import filterfalse
from typing import NamedTuple

from hamlet_core.argumentation.arguments import Argument, Claim
from hamlet_core.argumentation.status import Status
from hamlet_core.checks.circles import circles
from hamlet_core.checks.settling import Settler
from hamlet_core.checks.stakes import Stakes
from hamlet_core.checks.subject import Subject, is_editable
from hamlet_core.checks.wording import MAX_RELATED, code, named
from hamlet_core.explanation.wording import listed
from hamlet_core.knowledge.rules import Rule
from hamlet_core.syntax.diagnostic import Diagnostic, Fix, Label
from hamlet_core.syntax.terms import NEGATION, negate, predicate, show


def check(subject: Subject) -> Iterator[Diagnostic]:
    """One diagnostic for each rule at the root of a doubt. Rules that merely rest on it get none."""
    sides: dict[Rule, list[Argument]] = {}
    causes: dict[Argument, Argument] = {}
    for argument in subject.undecided:
        if subject.opposition.equals(argument):
            sides.setdefault(argument.stated_by, []).append(argument)
        elif cause := _cause(subject, argument):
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
            yield _circle(subject, rule, circle, stakes)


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


class _Front(NamedTuple):
    """The side of a conflict that faces a rule. Where many rules oppose many, they all face the same few."""

    disagreement: str  # follows the rule's name
    related: tuple[Label, ...]
    notes: tuple[str, ...]
    waiting: tuple[str, ...]
    fix: Fix | None  # after which this side wins
    is_crowded: bool


class _Standoffs:
    def __init__(self, subject: Subject, stakes: Stakes) -> None:
        self.subject = subject
        self.stakes = stakes
        self.settler = Settler(subject)
        self.fronts: dict[object, _Front] = {}

    def report(self, rule: Rule, arguments: list[Argument]) -> Diagnostic:
        claims = tuple([argument.claim for argument in arguments])
        rivals = tuple(map(self.subject.opposition.equals, arguments))
        may_face_itself = len(self.subject.framework.by_rule[rule]) > 1 or arguments[0] in rivals[0]
        facing = claims, rivals, rule if may_face_itself else None
        front = self.fronts.get(facing) or self.fronts.setdefault(facing, self._front(*facing))
        own_fix = self.settler.prefer(tuple(arguments)) if len(rivals[0]) <= MAX_RELATED else None
        fixes = tuple(filter(None, (own_fix, front.fix if front.fix != own_fix else None)))
        if fixes:
            advice = "say which wins: " + " or ".join([f"`{' '.join(fix.edits[0].text.split())}`" for fix in fixes])
        elif front.is_crowded:
            advice = "too many rules take part for a few `sup` to settle it; state one side as a fact, or remove some"
        else:
            advice = "no `sup` can settle this as it stands; change or remove a rule"
        notes = front.notes + self._waiting(arguments[0]) + front.waiting
        span, label = self.subject.marked(arguments[0])
        message = f"{named(rule)} {front.disagreement}"
        return Diagnostic("conflict", "warning", message, span, label, front.related, notes, advice, fixes)

    def _front(self, claims: tuple[Claim, ...], rivals: tuple[tuple[Argument, ...], ...], own: Rule | None) -> _Front:
        opponents = {rival.stated_by: rival for group in rivals for rival in group if rival.stated_by is not own}
        shown = list(opponents.values())[:MAX_RELATED]
        champions = [next(filterfalse(self.settler.waits, group), group[0]) for group in rivals]
        return _Front(
            f"{_with_whom(list(opponents))} about {_topic(self.subject, claims, rivals[0][0])}",
            tuple(map(self.subject.marked, shown)),
            self.stakes.notes([*claims, *[rival.claim for group in rivals for rival in group]]),
            self._waiting(shown[0]) if shown else (),
            self.settler.prefer(tuple(champions)),
            len(opponents) > MAX_RELATED,
        )

    def _waiting(self, argument: Argument) -> tuple[str, ...]:
        if self.settler.waits(argument):
            return (f"{named(argument.stated_by)} also depends on something that is undecided",)
        return ()


def _with_whom(opponents: list[Rule]) -> str:
    if len(opponents) == 1:
        return f"and {named(opponents[0])} disagree"
    names = [*map(named, opponents[:3]), *["others"] * (len(opponents) > 3)]
    return f"disagrees with {listed(names) or 'itself'}"


def _topic(subject: Subject, claims: tuple[Claim, ...], rival: Argument) -> str:
    constraints = [subject.space.constraints.get(claim) for claim in claims]
    first = constraints[0]
    if first is None or rival.claim not in subject.space.constraints:
        one, other = claims[0].conclusion, rival.conclusion
        positive = (negate(term) if predicate(term)[0].startswith(NEGATION) else term for term in (one, other))
        return listed(dict.fromkeys(code(show(term)) for term in positive))
    if first.kind == "restrict":
        return f"{code(first.items[1])} of {listed(first.items[:1])}"
    scopes = dict.fromkeys(c.scope for c in constraints if c and c.scope and c.items)
    if subject.space.task in scopes:
        return listed([item for item in first.items if item in subject.space.constraints[rival.claim].items] or scopes)
    return listed(scopes) or "which algorithms to try"


def _circle(subject: Subject, rule: Rule, circle: list[Argument], stakes: Stakes) -> Diagnostic:
    labels = {a.stated_by: subject.marked(a) for a in circle}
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
