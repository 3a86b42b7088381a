"""`defeated`: a rule that lost, everywhere or for some algorithms."""

from collections.abc import Iterator

from hamlet_core.argumentation.arguments import Argument
from hamlet_core.argumentation.status import Status
from hamlet_core.checks.subject import Subject, is_editable
from hamlet_core.checks.wording import MAX_RELATED, code, named
from hamlet_core.explanation.wording import listed
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.syntax.diagnostic import Diagnostic, Label
from hamlet_core.syntax.terms import show
from hamlet_core.syntax.tree import Kind

_HOW = {
    "rebut": "gives way to",
    "one-way": "gives way to",
    "undercut": "is switched off by",
    "assumption": "assumes the opposite of",
}


def check(subject: Subject) -> Iterator[Diagnostic]:
    """Losing is what preferences are for, so this is a hint."""
    losses: dict[Rule, list[Argument]] = {}
    defeated, by_rule = Status.DEFEATED, subject.framework.by_rule
    for argument in subject.disputed:
        if argument.status is defeated and is_editable(argument.stated_by):
            losses.setdefault(argument.stated_by, []).append(argument)
    for rule, lost in losses.items():
        standing = set()
        if len(lost) < len(arguments := by_rule[rule]):
            # A task-wide constraint acts only through its lifted forms.
            acting = [a for a in arguments if a.rule.logic.kind is Kind.LIFT] or arguments
            standing = {a.claim for a in acting if a.status is not defeated}
            lost = [argument for argument in lost if argument.claim not in standing]
        if hint := _hint(subject, rule, lost, whole=not standing):
            yield hint


def _hint(subject: Subject, rule: Rule, lost: list[Argument], whole: bool) -> Diagnostic | None:
    found = ((a, next(subject.opposition.defeats(a, Status.ACCEPTED), None)) for a in lost)
    defeats = {argument: defeat for argument, defeat in found if defeat}
    if not defeats:
        return _on_a_lost_premise(rule, lost[0]) if whole else None
    winners = {defeat.attacker.stated_by: defeat.attacker for defeat in defeats.values()}
    if rule.origin is Origin.POLICY and any(other.origin not in (Origin.POLICY, Origin.BUILT_IN) for other in winners):
        return None  # `policy` reports it
    how = _HOW[next(iter(defeats.values())).kind]
    message = f"{named(rule)} {how} {listed([named(winner) for winner in winners])}"
    if not whole:
        constraints = subject.space.constraints
        scopes = (constraints[a.claim].scope if a.claim in constraints else None for a in defeats)
        cases = (scope or code(show(a.conclusion)) for a, scope in zip(defeats, scopes, strict=True))
        message += f" for {listed(dict.fromkeys(cases))}"
    related = [subject.marked(attacker) for attacker in list(winners.values())[:MAX_RELATED]]
    if preference := subject.compilation.priorities.get((next(iter(winners)).title, rule.title)):
        related.append(Label(preference.head_span, "decides between them"))
    span, label = (rule.span, "has no effect") if whole else (rule.head_span, "still applies otherwise")
    return Diagnostic("defeated", "hint", message, span, label, tuple(related), faded=whole)


def _on_a_lost_premise(rule: Rule, argument: Argument) -> Diagnostic | None:
    premise = next((p for p in argument.derivation.premises if p.status is Status.DEFEATED), None)
    if premise is None:
        return None
    message = f"{named(rule)} rests on {code(show(premise.conclusion))}, which is defeated"
    return Diagnostic("defeated", "hint", message, rule.span, "has no effect", faded=True)
