"""`unfit-operator`: a catalog operator in a step or a task that it cannot serve."""

from collections.abc import Iterator

from hamlet_core.checks.fixes import removal
from hamlet_core.checks.misnaming import renaming, use_of
from hamlet_core.checks.subject import Subject
from hamlet_core.knowledge.catalog import OPERATORS
from hamlet_core.knowledge.profile import TASKS
from hamlet_core.syntax.diagnostic import Diagnostic


def check(subject: Subject) -> Iterator[Diagnostic]:
    """Every trial with it would fail."""
    space, steps = subject.space, subject.names("step", 0)
    for rule, (step, name) in subject.written("operator"):
        if type(name) is not str or step not in steps or not (spec := OPERATORS.get(name)):
            continue
        if spec.is_learner != (step in TASKS):
            usual = space.task if spec.is_learner else spec.step
            what = "predicts the target, so it comes last" if spec.is_learner else "prepares data and cannot predict"
            fixes = renaming([use_of(step, rule, 0)], usual) if usual and usual in steps else ()
            span = use_of(name, rule, 1).span
            advice = f"its step is `{usual}`" if usual else "put it in a step before the task"
            yield Diagnostic("unfit-operator", "error", f"`{name}` {what}", span, help=advice, fixes=fixes)
            continue
        in_use = subject.knows_task and name in space.operators.get(step, ())
        task = step if step in TASKS else space.task if in_use else None
        if task and task not in spec.estimators:
            message = f"`{name}` works only for {next(iter(spec.estimators))}"
            span = use_of(name, rule, 1).span
            yield Diagnostic("unfit-operator", "error", message, span, f"the task is {task}", fixes=removal(rule))
