"""`policy`: anything outside the policy that replaces, undercuts or defeats one of its statements."""

from collections.abc import Iterator
from itertools import islice

from hamlet_core.argumentation.arguments import Argument
from hamlet_core.argumentation.status import Status
from hamlet_core.checks.fixes import removal
from hamlet_core.checks.labels import undercuts
from hamlet_core.checks.subject import Subject, is_editable
from hamlet_core.checks.two_values import what
from hamlet_core.checks.wording import named
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.syntax.diagnostic import Diagnostic, Label
from hamlet_core.syntax.terms import Term, parts

_MAX_SCANNED = 100  # attackers of one argument

_Attempt = tuple[Rule, Rule, str]  # the statement outside, the policy's, and the message


def check(subject: Subject) -> Iterator[Diagnostic]:
    """One error for each statement that tries. A `sup` over the policy is refused before any rule applies."""
    if all(file.origin is not Origin.POLICY for file in subject.program.files):
        return
    reported = set()
    for rule, protected, message in (*_replacing(subject), *_undercutting(subject), *_defeating(subject)):
        if (place := rule if is_editable(rule) else protected) in reported:
            continue
        reported.add(place)
        if place is rule:
            related = (Label(protected.head_span, "the policy's statement"),)
            yield Diagnostic("policy", "error", message, rule.head_span, related=related, fixes=removal(rule))
        else:
            related = (Label(rule.head_span, "a shipped statement, which cannot give way"),)
            advice = "to keep an operator or a step out, use `forbidden`"
            yield Diagnostic("policy", "error", message, protected.head_span, related=related, help=advice)


def _replacing(subject: Subject) -> Iterator[_Attempt]:
    for kept, other in subject.compilation.values.replaced:
        if kept.rule.origin is Origin.POLICY and is_editable(other.rule) and other.rule.origin is not Origin.POLICY:
            yield other.rule, kept.rule, f"the policy sets {what(kept.term)}, so nothing may replace it"


def _undercutting(subject: Subject) -> Iterator[_Attempt]:
    """Whether or not it fires today."""
    for rule, label in undercuts(subject):
        targets = subject.program.labels.get(label)
        if targets and targets[0].origin is Origin.POLICY and rule.origin is not Origin.POLICY:
            yield rule, targets[0], f"`{label}` belongs to the policy, so nothing may undercut it"


def _defeating(subject: Subject) -> Iterator[_Attempt]:
    """Facts, assumptions and declared conflicts get past any order of rules."""
    declared: dict[tuple[Term, ...], Rule] = {}
    for rule, (one, other) in subject.stated("conflict"):
        if rule.origin is Origin.POLICY or (*parts(one), *parts(other)) not in declared:
            declared[*parts(one), *parts(other)] = rule
    for argument in subject.disputed:
        protected = argument.stated_by
        if protected.origin is Origin.POLICY and (outsider := _outsider(subject, argument, declared)):
            yield (
                outsider,
                protected,
                f"{named(protected)} belongs to the policy, so {named(outsider)} may not defeat it",
            )


def _outsider(subject: Subject, argument: Argument, declared: dict[tuple[Term, ...], Rule]) -> Rule | None:
    for status in Status.ACCEPTED, Status.UNDECIDED:
        for attacker, _ in islice(subject.opposition.defeats(argument, status), _MAX_SCANNED):
            for rule in declared.get((attacker.conclusion, argument.conclusion)), attacker.stated_by:
                if rule and rule.origin not in (Origin.POLICY, Origin.BUILT_IN):
                    return rule
    return None
