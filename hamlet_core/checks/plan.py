"""`plan`: a plan that the state machine does not accept, or a `branch` with nothing to branch on."""

from collections.abc import Iterator

from hamlet_core.checks.hierarchy import known_names, unknown_name
from hamlet_core.checks.misnaming import unknown, use_of
from hamlet_core.checks.subject import Subject
from hamlet_core.checks.wording import code
from hamlet_core.knowledge.rules import Origin
from hamlet_core.space.plans import kind_of, missteps
from hamlet_core.syntax.diagnostic import Diagnostic, Edit, Fix
from hamlet_core.syntax.source import Span
from hamlet_core.syntax.terms import name_of, parts


def check(subject: Subject) -> Iterator[Diagnostic]:
    """Only the plan in force is judged."""
    yield from _branches(subject)
    space, stated = subject.space, subject.compilation.values.chosen.get(("plan",))
    if stated is None or not space.algorithms:
        return
    rule, words = stated.rule, list(map(name_of, parts(stated.term.args[0])))
    strays = [word for word in dict.fromkeys(words) if not kind_of(space, word)]
    for word in strays:
        use = use_of(word, rule, 0)
        if word in known_names(subject):
            if subject.knows_task or rule.origin is Origin.COMMAND_LINE:
                message = f"{code(word)} stands for no operator of this {space.task} space"
                yield Diagnostic("plan", "error", message, use.span)
        elif not subject.may_be_unread(word):
            yield unknown_name(subject, word, [use])._replace(severity="error")
    for place, message, advice in () if strays else missteps(space, words):
        span, fixes = rule.argument_span(0, place), list[Fix]()
        if message == "the plan has no model" and rule.logic.ground and rule.origin is not Origin.COMMAND_LINE:
            end = Span(span.source, span.end, span.end)
            fixes.append(Fix(f"End it with `{space.task}`", (Edit(end, f", {space.task}"),)))
        yield Diagnostic("plan", "error", message, span, help=advice, fixes=tuple(fixes))


def _branches(subject: Subject) -> Iterator[Diagnostic]:
    for rule, (operator, term) in subject.written("branch"):
        if type(operator) is not str or type(term) is not str or operator not in subject.space.domains:
            continue
        domains = subject.space.domains[operator]
        if term not in domains and not subject.may_be_unread(term):
            meant, uses = subject.speller.closest(term, domains), [use_of(term, rule, 1)]
            message = f"{code(term)} of {code(operator)} has no values to branch on"
            yield unknown("plan", "error", message, uses, meant, "give it the type `choice`, and a `domain`")
        elif term in domains and domains[term].kind != "choice":
            message = f"{code(term)} of {code(operator)} is a range, and only a choice can branch"
            yield Diagnostic("plan", "error", message, rule.argument_span(1), help="make it a `choice` of a few values")
