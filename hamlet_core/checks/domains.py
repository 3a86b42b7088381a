"""`bad-range`, `bad-value` and `empty-restriction`: values that give the search nothing sound to draw."""

from collections.abc import Iterator
from typing import cast

from hamlet_core.checks.hyperparameters import specs
from hamlet_core.checks.misnaming import Use, renaming
from hamlet_core.checks.subject import Subject, is_editable, is_ground
from hamlet_core.checks.wording import code
from hamlet_core.explanation.wording import listed
from hamlet_core.knowledge.catalog import OPERATORS
from hamlet_core.knowledge.rules import Rule
from hamlet_core.knowledge.values import Stated
from hamlet_core.space.configuration import Domain, DomainKind
from hamlet_core.space.constraints import make_domain, narrow, values_of
from hamlet_core.syntax.diagnostic import Diagnostic, Edit, Fix, Label, replacement
from hamlet_core.syntax.terms import Term, parts, show


def check(subject: Subject) -> Iterator[Diagnostic]:
    """Each list of values is read by the type that is in force."""
    values = subject.compilation.values
    replaced = {stated.rule for _, stated in values.replaced}
    for predicate in "domain", "restrict":
        for rule, (operator, name, items) in subject.stated(predicate):
            if type(operator) is not str or type(name) is not str or rule in replaced:
                continue
            typed = values.chosen.get(("hyperparameter", operator, name))
            if not typed or not (is_editable(rule) or is_editable(typed.rule)):
                continue
            if (rule.logic.ground or is_ground(items)) and (
                found := _examine(subject, rule, typed, operator, name, items)
            ):
                yield found if is_editable(rule) else _at_the_type(found, typed, name)


def _examine(subject: Subject, rule: Rule, typed: Stated, operator: str, name: str, items: Term) -> Diagnostic | None:
    kind, narrows = cast(DomainKind, typed.term.args[2]), rule.logic.name == "restrict"
    values = values_of(items)
    domain = make_domain(cast(DomainKind, kind.removeprefix("log")) if narrows else kind, values)
    if domain is None:
        return _bad_range(rule, typed, name, parts(items))
    # A range may be restricted to ends that lie outside it, which no estimator will see.
    if operator in OPERATORS and (kind == "choice" or not narrows):
        valid = specs(subject, rule, operator, name)
        if valid and all(spec.rejected(domain) for spec in valid):
            return _bad_value(subject, rule, operator, name, domain, parts(items))
    declared = subject.space.domains.get(operator, {}).get(name) if narrows else None
    if declared and narrow(declared, values) is None:
        stated = subject.compilation.values.chosen["domain", operator, name]
        return Diagnostic(
            "empty-restriction",
            "warning",
            f"this leaves {code(name)} no value, so it rules out {code(operator)}",
            rule.argument_span(2),
            "outside the domain",
            (Label(stated.rule.argument_span(2), "the domain"),),
            help=f"`restrict` only narrows; to widen, write `domain({show(operator)}, {show(name)}, {show(items)}).`",
        )
    return None


def _bad_range(rule: Rule, typed: Stated, name: str, items: tuple[Term, ...]) -> Diagnostic:
    kind, span = str(typed.term.args[2]), rule.argument_span(2)
    numbers = [item for item in items if isinstance(item, int | float)]
    other_kind, fixes = None, []
    if not items:
        problem, expected = "has no values", "at least one value" if kind == "choice" else "`[low, high]`"
    elif len(items) != 2 or len(numbers) != 2:
        problem, expected, other_kind = "needs a range", "two numbers, `[low, high]`", "choice"
        if len(items) == len(numbers) == 1 and rule.logic.ground:
            fixes = [replacement(span, f"[{numbers[0]}, {numbers[0]}]")]
    elif numbers[0] > numbers[1]:
        problem, expected = "has its range reversed", "the lower end first"
        low, high = rule.argument_span(2, 1), rule.argument_span(2, 0)
        fixes = [Fix("Swap the ends", (Edit(high, low.text), Edit(low, high.text)))] if rule.logic.ground else []
    elif kind.endswith("randint") and float in map(type, numbers):
        problem, expected, other_kind = "takes whole numbers", "no fraction", kind.replace("randint", "uniform")
    else:
        problem, expected, other_kind = "is drawn on a log scale", "ends above 0", kind.removeprefix("log")
    if other_kind and is_editable(typed.rule) and typed.rule.logic.ground and rule.logic.name == "domain":
        fixes = [Fix(f"Make it `{other_kind}`", (Edit(typed.rule.argument_span(2), other_kind),))]
    related = (Label(typed.rule.argument_span(2), "its type"),) if other_kind else ()
    message = f"{code(name)} {problem}"
    return Diagnostic("bad-range", "error", message, span, f"expected {expected}", related, fixes=tuple(fixes))


def _bad_value(
    subject: Subject, rule: Rule, operator: str, name: str, domain: Domain, items: tuple[Term, ...]
) -> Diagnostic:
    spec = specs(subject, rule, operator, name)[0]
    rejected = set(map(repr, spec.rejected(domain)))  # by spelling, since 1 equals 1.0
    places = [index for index, value in enumerate(domain.values) if repr(value) in rejected]
    value, span = domain.values[places[0]], rule.argument_span(2, places[0])
    shown = listed(dict.fromkeys(code(show(items[index])) for index in places))
    meant = subject.speller.closest(value, spec.words) if isinstance(value, str) else None
    advice, fixes = (f"did you mean `{meant}`?", renaming([Use(span, rule.logic.ground)], meant)) if meant else ("", ())
    message = f"`{operator}` does not accept {shown} for `{name}`"
    if domain.kind != "choice" and spec.accepts(value):
        message = f"`{operator}` does not accept fractions in this range for `{name}`"
        advice = f"`{domain.kind}` draws fractions; for whole numbers use `{domain.kind.replace('uniform', 'randint')}`"
    return Diagnostic("bad-value", "error", message, span, f"expected {spec.describe()}", help=advice, fixes=fixes)


def _at_the_type(found: Diagnostic, typed: Stated, name: str) -> Diagnostic:
    """The domain is a shipped one, so the mistake is the type that the user gave it."""
    message = f"this type does not suit the shipped domain of {code(name)}"
    related = (Label(found.span, found.label),)
    advice = "state a `domain` of your own with it"
    return Diagnostic(found.code, found.severity, message, typed.rule.argument_span(2), "", related, help=advice)
