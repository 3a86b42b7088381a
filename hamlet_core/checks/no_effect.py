"""`no-effect`: a constraint that no pipeline can break."""

from collections import Counter
from collections.abc import Iterator

from hamlet_core.checks.subject import Subject
from hamlet_core.checks.wording import code, named
from hamlet_core.explanation.wording import listed
from hamlet_core.knowledge.profile import TASKS
from hamlet_core.knowledge.rules import Rule
from hamlet_core.syntax.diagnostic import Diagnostic
from hamlet_core.syntax.terms import Items, Term, name_of, parts, show


def check(subject: Subject) -> Iterator[Diagnostic]:
    """`forbidden([dt, rf], classification)` reads as two bans, and is none. A plan may repeat a step."""
    steps, homes = subject.names("step", 0), dict[Term, set[Term]]()
    for _, (step, operator) in subject.stated("operator"):
        if operator not in steps:
            homes.setdefault(operator, set()).add(subject.space.task if step in TASKS else step)
    plan = map(name_of, parts(subject.compilation.values.get("plan") or ""))
    planned = Counter[Term](
        step for word in plan for step in {step for step, _ in subject.space.hierarchy.places(word)}
    )
    for rule, (items, scope) in subject.written("forbidden"):
        if type(items) is Items and not homes.keys().isdisjoint(items.items):
            by_step: dict[Term, list[Term]] = {}
            for item in dict.fromkeys([*items.items, scope]):
                if len(homes.get(item, ())) == 1:
                    [home] = homes[item]
                    by_step.setdefault(home, []).append(item)
            if clash := next((entry for entry in by_step.items() if len(entry[1]) > 1 >= planned[entry[0]]), None):
                yield _never_together(rule, *clash, scope)
    for rule, (items, _) in subject.written("mandatory_order"):
        if len(parts(items)) == 1:
            advice = "list two or more steps; to require one, use `mandatory`"
            message = f"{named(rule)} orders nothing"
            yield Diagnostic("no-effect", "warning", message, rule.argument_span(0), "only one step", help=advice)


def _never_together(rule: Rule, step: Term, operators: list[Term], scope: Term) -> Diagnostic:
    first = show(operators[0])
    example = f"forbidden([], {first})" if step in TASKS else f"forbidden([{first}], {show(scope)})"
    return Diagnostic(
        "no-effect",
        "warning",
        f"{named(rule)} forbids nothing",
        rule.argument_span(0),
        f"no pipeline has {listed(map(show, operators))} at once",
        help=f"a list is forbidden as a whole; write one rule for each, as in {code(example)}",
    )
