"""`duplicate-label`, `unknown-label` and `cannot-undercut`: labels, and the statements that name them."""

from collections.abc import Iterator
from functools import cache

from hamlet_core.checks.fixes import removal
from hamlet_core.checks.misnaming import Use, unknown, use_of
from hamlet_core.checks.subject import Subject, is_editable
from hamlet_core.checks.wording import code
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.knowledge.vocabulary import LIFTED
from hamlet_core.syntax.diagnostic import Diagnostic, Edit, Fix, Label, replacement
from hamlet_core.syntax.source import Source, Span
from hamlet_core.syntax.tree import Kind


def check(subject: Subject) -> Iterator[Diagnostic]:
    """Every label names one rule, and every name is a label."""
    labels = subject.program.labels
    for label, rules in labels.items():
        if len(rules) > 1:
            yield from _duplicates(subject, label, rules)
    yield from _unknown(subject)
    is_defeasible = cache(lambda label: any(r.logic.kind is Kind.DEFEASIBLE for r in labels.get(label, ())))
    for rule, label in undercuts(subject):
        if not is_defeasible(label) and (found := _cannot_undercut(subject, rule, label)):
            yield found


def undercuts(subject: Subject) -> Iterator[tuple[Rule, str]]:
    """Each `undercut(r)` or `-r` that the user wrote, with the label."""
    yield from ((rule, label) for rule, (label,) in subject.written("undercut") if type(label) is str)
    labels = subject.program.labels
    for name, rules in subject.program.by_name.items():
        if name.startswith("-") and (name[1:] in labels or name[1:] in LIFTED):
            yield from ((r, name[1:]) for r in rules if is_editable(r) and r.logic.head == ("-", (name[1:],)))


def _duplicates(subject: Subject, label: str, rules: list[Rule]) -> Iterator[Diagnostic]:
    original = min(rules, key=lambda rule: (is_editable(rule), rule.origin is not Origin.POLICY))
    first_in: dict[Source, Rule] = {original.source: original}
    number = 1
    for rule in rules:
        earlier = first_in.setdefault(rule.source, rule)
        is_adopted = rule.origin is Origin.LEARNED and rule.source is not original.source
        if rule is original or not is_editable(rule) or is_adopted:
            continue
        number += 1
        while f"{label}_{number}" in subject.program.labels:
            number += 1
        across = earlier is rule
        where = f"already used in {original.source.name}" if across else "used twice"
        yield Diagnostic(
            "duplicate-label",
            "error" if across else "warning",
            f"the label {code(label)} is {where}",
            _label_span(rule),
            "" if across else "`sup` and `undercut` name both rules",
            (Label(_label_span(original if across else earlier), "first used here"),),
            fixes=(replacement(_label_span(rule), f"{label}_{number}"),),
        )


def _label_span(rule: Rule) -> Span:
    return rule.span_of(rule.logic.clause.label or rule.logic.clause.head)


def _unknown(subject: Subject) -> Iterator[Diagnostic]:
    labels = subject.program.labels
    uses: dict[str, list[Use]] = {}
    for rule, args in subject.written("sup", "undercut"):
        for position, name in enumerate(args):
            if name not in labels and name not in LIFTED and type(name) is str:
                uses.setdefault(name, []).append(use_of(name, rule, position))
    for name, places in uses.items():
        if not subject.may_be_unread(name):
            meant = subject.speller.closest(name, labels)
            advice = "a label is the name before a rule's colon; a fact has none"
            found = unknown("unknown-label", "warning", f"no rule is labelled {code(name)}", places, meant, advice)
            yield found._replace(label="so this has no effect")


def _cannot_undercut(subject: Subject, rule: Rule, label: str) -> Diagnostic | None:
    targets, span = subject.program.labels.get(label), rule.argument_span(0)
    if not targets and label in LIFTED:
        message = f"`{label}` is built in, so it cannot be undercut"
        advice = "undercut the task-wide rule itself, or prefer another rule to it with `sup`"
        return Diagnostic("cannot-undercut", "error", message, span, help=advice, fixes=removal(rule))
    if not targets or targets[0].origin is Origin.POLICY is not rule.origin:  # the latter is for `policy`
        return None
    target = targets[0]
    arrow = target.source.text.rfind("->", target.start, target.head_span.start)
    loosen = Fix(f"Make {code(label)} defeasible", (Edit(Span(target.source, arrow, arrow + 2), "=>"),))
    return Diagnostic(
        "cannot-undercut",
        "error",
        f"{code(label)} is strict, so it cannot be undercut",
        span,
        related=(Label(loosen.edits[0].span, "a strict rule"),),
        help="write that rule with `=>` if it has exceptions",
        fixes=(loosen,) if is_editable(target) else (),
    )
