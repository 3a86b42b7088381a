"""`misplaced`: a step or operator where a constraint needs the other, or needs an algorithm."""

from collections.abc import Iterator

from hamlet_core.checks.misnaming import one_of, renaming, use_of
from hamlet_core.checks.subject import Subject
from hamlet_core.checks.wording import code
from hamlet_core.knowledge.profile import TASKS
from hamlet_core.knowledge.vocabulary import LIFTED
from hamlet_core.syntax.diagnostic import Diagnostic, Label
from hamlet_core.syntax.terms import name_of, parts


def check(subject: Subject) -> Iterator[Diagnostic]:
    """Such a constraint would quietly do nothing, or ban everything."""
    steps = subject.names("step", 0)
    step_of = {operator: step for _, (step, operator) in subject.stated("operator")}
    for rule, args in subject.written("mandatory_order"):
        items = parts(args[0])
        for item in items:
            if item in step_of and item not in steps and type(item) is str:
                use, step = use_of(item, rule, 0), name_of(step_of[item])
                message = f"`mandatory_order` orders steps, and {code(item)} is an operator"
                fixes = renaming([use], step) if step not in items else ()
                advice = f"name its step, {code(step)}"
                yield Diagnostic("misplaced", "error", message, use.span, help=advice, fixes=fixes)
    algorithms = {*TASKS, *(operator for _, (step, operator) in subject.stated("operator") if step in TASKS)}
    for rule, args in subject.written(*LIFTED.values(), "only"):
        is_list = rule.logic.name == "only"
        for name in parts(args[0]) if is_list else args[1:]:
            is_wrong = name not in algorithms or (is_list and name in TASKS)
            if is_wrong and (name in steps or name in step_of) and type(name) is str:
                message = f"{code(name)} is {'a step' if name in steps else 'an operator'}, not an algorithm"
                expected = "expected an algorithm" + ("" if is_list else f", or `{subject.space.task}` for all")
                span = use_of(name, rule, len(args) - 1).span
                advice = one_of(subject.space.algorithms, "algorithms")
                yield Diagnostic("misplaced", "error", message, span, expected, help=advice)
    yield from _ambiguous(subject)


def _ambiguous(subject: Subject) -> Iterator[Diagnostic]:
    """A constraint takes such a name for the step, and so would let the operator through."""
    steps = subject.names("step", 0)
    homes = {name: step for _, (step, name) in subject.stated("operator") if name in steps and step != name}
    if not homes:
        return
    constraints = (*subject.stated("mandatory"), *subject.stated("forbidden"))
    naming = {item: rule for rule, (items, _) in constraints for item in parts(items) if item in homes}
    for rule, (name,) in subject.written("step"):
        if type(name) is str and name in naming:
            message = f"{code(name)} is a step, and an operator of {code(name_of(homes[name]))} too"
            related = (Label(naming[name].argument_span(0), "this could mean either"),)
            advice = "give the step another name"
            yield Diagnostic("misplaced", "error", message, rule.argument_span(0), related=related, help=advice)
