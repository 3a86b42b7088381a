"""`unknown-operator` in `requires`, `isa` and `plan`, where a name may also be a parent; and `isa-cycle`."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from hamlet_core.checks.fixes import removal
from hamlet_core.checks.misnaming import Use, unknown, use_of
from hamlet_core.checks.subject import Subject, is_editable
from hamlet_core.checks.unknown_part import outside_the_space
from hamlet_core.checks.wording import MAX_RELATED, code
from hamlet_core.knowledge.catalog import OPERATORS
from hamlet_core.knowledge.conditions import STRUCTURAL, innermost
from hamlet_core.knowledge.profile import TASKS
from hamlet_core.knowledge.rules import ALIASES, Rule
from hamlet_core.syntax.diagnostic import Diagnostic, Label
from hamlet_core.syntax.terms import Term, Text, name_of, parts, predicate, show


def check(subject: Subject) -> Iterator[Diagnostic]:
    """A misspelt name would quietly lift a precondition, or keep an operator out of a plan."""
    mentions: dict[str, list[Use]] = {}
    known = known_names(subject)
    for rule, position, term in _mentions(subject):
        name = ALIASES.get(name_of(term), name_of(term))
        if type(term) in (str, Text) and name not in known and not subject.may_be_unread(name):
            mentions.setdefault(name, []).append(use_of(name, rule, position))
    yield from (unknown_name(subject, name, uses) for name, uses in mentions.items())
    yield from _cycle(subject)


def known_names(subject: Subject) -> dict[str, None]:
    """Steps, operators and parents, whatever the task and the status of their declarations."""
    return {
        **subject.names("step", 0),
        **subject.names("operator", 1),
        **subject.names("isa", 1),
        **dict.fromkeys(TASKS),
    }


def unknown_name(subject: Subject, name: str, uses: list[Use]) -> Diagnostic:
    """The diagnostic for a name that is no step, operator or parent."""
    if name in OPERATORS:
        return outside_the_space(subject, name, uses)
    meant = subject.speller.closest(name, known_names(subject))
    advice = f"to make it a parent, add `isa(OPERATOR, {show(name)}).`"
    return unknown("unknown-operator", "error", f"{code(name)} is no step, operator or parent", uses, meant, advice)


def _mentions(subject: Subject) -> Iterator[tuple[Rule, int, Term]]:
    if not subject.names("operator", 1):  # a file that declares no space is left to `no-algorithm`
        return
    for rule, args in subject.written("requires", "isa", "branch"):
        yield rule, 0, args[0]
        if rule.logic.name == "requires" and predicate(condition := innermost(args[1]))[0] in STRUCTURAL:
            yield rule, 1, parts(condition)[0]


def _cycle(subject: Subject) -> Iterator[Diagnostic]:
    try:
        TopologicalSorter(subject.space.hierarchy.children).prepare()
    except CycleError as error:
        names = error.args[1]
        stating = {args: rule for rule, args in subject.stated("isa")}
        rules = list(dict.fromkeys(stating[pair] for pair in pairwise(names)))
        if is_editable(rule := subject.culprit(rules)):
            others = [Label(other.head_span, "part of the cycle") for other in rules if other is not rule]
            yield Diagnostic(
                "isa-cycle",
                "error",
                f"{code(names[0])} is below itself",
                rule.head_span,
                "this closes the cycle",
                tuple(others[:MAX_RELATED]),
                help="remove one of these `isa`",
                fixes=removal(rule) if rule.logic.ground else (),
            )
