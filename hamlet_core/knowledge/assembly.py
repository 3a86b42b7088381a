"""Putting a program together: its files, the command line's settings, and the facts of its data."""

from pathlib import Path
from typing import NamedTuple, cast

from hamlet_core.errors import HamletError
from hamlet_core.knowledge.learned import add_learned
from hamlet_core.knowledge.profile import TASKS, Profiler, TableProfile, Task, as_fact, data_facts
from hamlet_core.knowledge.program import Program
from hamlet_core.knowledge.rules import Origin
from hamlet_core.knowledge.settings import Settings, chosen_task, data_request, settings_from
from hamlet_core.knowledge.unreadable import unreadable
from hamlet_core.knowledge.values import SINGLE_VALUED, Stated, Values, choose
from hamlet_core.syntax.source import Reader, Source
from hamlet_core.syntax.terms import Compound, name_of, parts, quote, show
from hamlet_core.syntax.tree import Kind

COMMAND_LINE = "<command line>"
DATA_FACTS = "<data>"
_ABOUT_DATA = sorted(SINGLE_VALUED - {"hyperparameter", "domain", "implementation"})


class Options(NamedTuple):
    """What a caller adds to a rule file. Settings here replace the file's, but not the policy's."""

    data: Path | None = None
    target: str | None = None
    policy: Path | None = None
    learned: Path | None = None  # in place of the one beside the rule file
    metric: str | None = None
    budget: float | None = None
    trials: int | None = None
    seed: int | None = None
    plan: tuple[str, ...] | None = None


class Assembly(NamedTuple):
    """`settings` holds only what facts state; rules have yet to be applied."""

    program: Program
    root: Source
    settings: Settings
    profile: TableProfile | None


def assemble(
    source: Source, options: Options, profiler: Profiler | None, reader: Reader, previous: Program | None
) -> Assembly:
    """Raises HamletError only for a fault in the options; faults in the files become diagnostics."""
    program = Program(reader, previous)
    if options.policy:  # first, so that it stays the policy even where the user's file includes it
        program.add(reader(options.policy, str(options.policy)), Origin.POLICY)
    root = program.add(source, Origin.USER)
    if options.learned:
        program.add(reader(options.learned, str(options.learned)), Origin.LEARNED)
    values = _stated_as_facts(program)
    if text := _command_line(options, values):
        program.add(Source(COMMAND_LINE, text), Origin.COMMAND_LINE)
        values = _stated_as_facts(program)
    if not options.learned and add_learned(program, root, values, reader):
        values = _stated_as_facts(program)

    steps = {rule.logic.head for rule in program.stating("step")}
    declared = [task for task in TASKS if Compound("step", (task,)) in steps]
    request = data_request(values, declared)
    profile = None
    if request and profiler:
        try:
            profile = profiler(request)
        except HamletError as error:
            program.diagnostics.append(unreadable("data", values.chosen["dataset",].rule, error, request.path))
    task: Task = chosen_task(values, declared) or (profile.task if profile else "classification")
    ignored = frozenset(name_of(parts(rule.logic.head)[0]) for rule in program.stating("ignore"))
    settings = settings_from(values, task, request, ignored)
    program.add(Source(DATA_FACTS, _facts(program, settings, profile)), Origin.BUILT_IN)
    program.seal()
    return Assembly(program, root, settings, profile)


def _stated_as_facts(program: Program) -> Values:
    rules = (rule for name in _ABOUT_DATA for rule in program.stating(name) if rule.logic.kind is Kind.FACT)
    return choose((Stated(cast(Compound, rule.logic.head), rule) for rule in rules), program)


def _command_line(options: Options, values: Values) -> str:
    """The options as statements, so that they are checked and ranked like any others."""
    lines = []
    if options.data or options.target is not None:
        stated = data_request(values, ())
        path = options.data or (stated.path if stated else None)
        target = options.target if options.target is not None else stated.target if stated else None
        if path is None:
            raise HamletError("a target was given but no table; add --data FILE")
        if target is None:
            raise HamletError("a table was given but no target; add --target COLUMN")
        lines.append(f"dataset({quote(str(path))}, {quote(target)}).")
    if options.metric is not None:
        lines.append(f"metric({quote(options.metric)}).")
    if options.plan is not None:
        lines.append(f"plan([{', '.join(map(show, options.plan))}]).")
    numbers = {"budget": options.budget, "trials": options.trials, "seed": options.seed}
    lines += [f"{name}({number})." for name, number in numbers.items() if number is not None]
    return "\n".join(lines)


def _facts(program: Program, settings: Settings, profile: TableProfile | None) -> str:
    facts = data_facts(profile, settings.left_out) if profile else {}
    lines = [f"{as_fact(name, value)}." for name, value in facts.items()]
    if any("task" in file.source.text for file in program.files):  # else no premise can ask for it
        lines.append(f"task({settings.task}).")
    return "\n".join(lines)
