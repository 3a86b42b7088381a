"""`empty-step` and `no-algorithm`: a step, or the task, that nothing can do."""

from collections.abc import Iterator

from hamlet_core.checks.fixes import addition, removal
from hamlet_core.checks.subject import Subject
from hamlet_core.checks.wording import code
from hamlet_core.knowledge.rules import Origin
from hamlet_core.knowledge.vocabulary import CONSTRAINTS
from hamlet_core.syntax.diagnostic import Diagnostic, Fix, append_lines
from hamlet_core.syntax.source import Span
from hamlet_core.syntax.terms import show

_NEED_A_SPACE = ("task", "step", "operator", "dataset", *CONSTRAINTS, "hyperparameter", "domain")


def check(subject: Subject) -> Iterator[Diagnostic]:
    """Where a step and its operators merely spell the name differently, `unknown-step` says so."""
    space, served = subject.space, subject.names("operator", 0)
    strays = [step for step in served if step not in subject.names("step", 0)]
    empty = {step for step, operators in space.operators.items() if not operators and not subject.may_be_unread(step)}
    empty -= {subject.speller.closest(stray, empty) for stray in strays}
    if space.task in empty and space.task not in strays:
        yield from _no_algorithm(subject)
    empty.discard(space.task)
    for rule, (step,) in subject.written("step") if empty else ():
        if type(step) is str and step in empty and step not in served:
            empty.remove(step)
            yield Diagnostic(
                "empty-step",
                "warning",
                f"the step {code(step)} has no operator",
                rule.argument_span(0),
                "it passes the data through, and still counts as a step",
                help=f"add `operator({show(step)}, NAME).`, or remove the step",
                fixes=removal(rule) if rule.logic.ground else (),
            )


def _no_algorithm(subject: Subject) -> Iterator[Diagnostic]:
    """A file of rules alone, such as a policy, may be meant for inclusion, so this is no error."""
    task, root = subject.space.task, subject.compilation.root
    if task in subject.names("operator", 0):
        return
    use = 'use("hamlet:standard").'
    if any(file.source is root and not file.rules and not file.diagnostics for file in subject.program.files):
        message, fix = "this file has no statement, so there is no pipeline", append_lines(root, [use])
        advice = f"start with `{use}`, or let `hamletc init DATA --target COLUMN` write a file for your table"
        fixes = (Fix(f"Add `{use}`", (fix,)),)
        yield Diagnostic("no-algorithm", "warning", message, Span(root, 0, 0), help=advice, fixes=fixes)
        return
    rules = (rule for rule, _ in subject.written(*_NEED_A_SPACE) if rule.origin is not Origin.COMMAND_LINE)
    rule = min(rules, key=lambda rule: (rule.source is not root, rule.start), default=None)
    if rule is None:
        return
    advice = f"add `{use}`, or declare one, as in `step({task}). operator({task}, dt).`"
    message = f"no {task} algorithm is declared, so there is no pipeline"
    yield Diagnostic("no-algorithm", "warning", message, rule.head_span, help=advice, fixes=(addition(rule, use),))
