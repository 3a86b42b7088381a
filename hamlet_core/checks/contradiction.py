"""`contradiction`: two conclusions that conflict, neither of which can give way."""

from collections.abc import Iterator

from hamlet_core.argumentation.arguments import Argument, Claim
from hamlet_core.argumentation.status import Status
from hamlet_core.checks.fixes import removal
from hamlet_core.checks.subject import Subject, is_editable
from hamlet_core.checks.wording import MAX_RELATED, named
from hamlet_core.explanation.wording import listed
from hamlet_core.knowledge.rules import Rule
from hamlet_core.syntax.diagnostic import Diagnostic


def check(subject: Subject) -> Iterator[Diagnostic]:
    """One error for each pair of statements, at the later one, however many algorithms they are lifted to."""
    framework = subject.framework
    attacks = [*framework.rivals.items(), *framework.one_way.items()]
    involved = {*framework.rivals, *framework.one_way, *(c for claims in framework.one_way.values() for c in claims)}
    certain = {claim: argument for claim in involved if (argument := _certain(claim))}
    clashes: dict[Rule, tuple[Argument, dict[Rule, Argument]]] = {}
    for claim, attackers in attacks:
        for attacker in attackers if claim in certain else ():
            if attacker in certain:
                one, other = certain[claim], certain[attacker]
                if subject.culprit([one.stated_by, other.stated_by]) is not one.stated_by:
                    one, other = other, one
                clashes.setdefault(one.stated_by, (one, {}))[1].setdefault(other.stated_by, other)
    for rule, (argument, others) in clashes.items():
        if is_editable(rule):
            others.pop(rule, None)
            yield Diagnostic(
                "contradiction",
                "error",
                f"{named(rule)} contradicts {listed(map(named, others), 3) or 'itself'}",
                *subject.marked(argument),
                tuple(map(subject.marked, list(others.values())[:MAX_RELATED])),
                ("facts, and what strict rules draw from them, cannot give way",),
                "remove one, or make it a rule that can lose, as in `label :=> conclusion.`",
                removal(rule),
            )


def _certain(claim: Claim) -> Argument | None:
    return next((a for a in claim.arguments if not a.last and a.status is Status.ACCEPTED), None)
