"""`undecided-declaration`: a part of the space, or a setting, that an open conflict keeps out."""

from collections.abc import Iterator

from hamlet_core.argumentation.status import Status
from hamlet_core.checks.subject import Subject, is_editable
from hamlet_core.checks.wording import code
from hamlet_core.knowledge.values import SINGLE_VALUED
from hamlet_core.syntax.diagnostic import Diagnostic
from hamlet_core.syntax.terms import show

_DECLARATIONS = SINGLE_VALUED | {"step", "operator", "isa", "branch"}


def check(subject: Subject) -> Iterator[Diagnostic]:
    """An undecided constraint is tried both ways, but an undecided declaration is simply left out."""
    reported = set()
    for argument in subject.undecided:
        rule = argument.stated_by
        is_open = rule.logic.name in _DECLARATIONS and argument.claim.status is Status.UNDECIDED
        if is_open and is_editable(rule) and rule not in reported:
            reported.add(rule)
            message = f"{code(show(argument.conclusion))} is undecided, so it is left out"
            advice = "settle the conflict that it depends on; `hamletc explain` shows which"
            yield Diagnostic("undecided-declaration", "warning", message, rule.head_span, help=advice)
