"""`unknown-hyperparameter`, `missing-domain` and `undeclared-hyperparameter`: names that do not pair up."""

from collections.abc import Iterator
from functools import cache

from hamlet_core.argumentation.status import Status
from hamlet_core.checks.fixes import addition, removal
from hamlet_core.checks.misnaming import one_of, unknown, use_of
from hamlet_core.checks.subject import Subject, is_editable
from hamlet_core.checks.wording import code
from hamlet_core.knowledge.catalog import OPERATORS, RESERVED, ParameterSpec
from hamlet_core.knowledge.profile import TASKS, Task
from hamlet_core.knowledge.rules import Rule
from hamlet_core.syntax.diagnostic import Diagnostic
from hamlet_core.syntax.terms import Term, parts, show

_Key = tuple[str, str]  # operator and hyperparameter


def check(subject: Subject) -> Iterator[Diagnostic]:
    """A misspelt name leaves its partner alone too, which is not reported again."""
    types, domains, restrictions = (_by_key(subject, name) for name in ("hyperparameter", "domain", "restrict"))
    misspelt: dict[_Key, list[Rule]] = {}
    for table in types, domains, restrictions:
        for key, entries in table.items():
            for rule, _ in entries:
                if is_editable(rule) and key[0] in OPERATORS and not specs(subject, rule, *key):
                    misspelt.setdefault(key, []).append(rule)
    yield from (_unknown(subject, *key, rules) for key, rules in misspelt.items())
    for key in restrictions:
        if key in types and key not in misspelt and (found := _nothing_to_narrow(subject, key, restrictions[key])):
            yield found
    if not (lone := [key for key in (*types, *domains, *restrictions) if key not in types or key not in domains]):
        return
    operators = {*OPERATORS, *subject.names("operator", 1)}
    doubtful = {operator for operator, _ in misspelt}
    strays = {name for operator, name in lone if operator not in operators}
    for operator, name in dict.fromkeys(lone):
        key = operator, name
        rule, last = (types.get(key) or domains.get(key) or restrictions[key])[-1]
        if is_editable(rule) and operator not in doubtful and name not in strays and not subject.may_be_unread(name):
            if key in types:
                yield _without_domain(rule, *key)
            elif key in domains or operator in subject.space.domains:
                yield _without_type(rule, *key, last)


def specs(subject: Subject, rule: Rule, operator: str, name: str) -> list[ParameterSpec]:
    """What a catalog operator accepts for a hyperparameter, under each task that the rule may be meant for."""
    tasks = (subject.space.task,) if subject.knows_task and rule in subject.framework.by_rule else TASKS
    return [spec for task in tasks if (spec := _parameters(operator, task).get(name))]


@cache
def _parameters(operator: str, task: Task) -> dict[str, ParameterSpec]:
    return OPERATORS[operator].parameters(task)


def _by_key(subject: Subject, predicate: str) -> dict[_Key, list[tuple[Rule, Term]]]:
    table: dict[_Key, list[tuple[Rule, Term]]] = {}
    for rule, (operator, name, last) in subject.stated(predicate):
        if type(operator) is str and type(name) is str:
            table.setdefault((operator, name), []).append((rule, last))
    return table


def _unknown(subject: Subject, operator: str, name: str, rules: list[Rule]) -> Diagnostic:
    task, uses = subject.space.task, [use_of(name, rule, 1) for rule in rules]
    known = _parameters(operator, task)
    meant = None
    if name in RESERVED:
        message, advice = f"a rule file cannot set `{name}`", RESERVED[name]
    elif any(name in _parameters(operator, other) for other in TASKS):
        message, advice = f"`{operator}` has no hyperparameter `{name}` for {task}", "remove it"
    else:
        message, advice = f"`{operator}` has no hyperparameter {code(name)}", one_of(known, "hyperparameters")
        meant = subject.speller.closest(name, known)
    return unknown("unknown-hyperparameter", "error", message, uses, meant, advice)


def _nothing_to_narrow(subject: Subject, key: _Key, restrictions: list[tuple[Rule, Term]]) -> Diagnostic | None:
    """The hyperparameter is declared, but its type or domain is missing, lost or never concluded."""
    operator, name = key
    chosen, by_rule = subject.compilation.values.chosen, subject.framework.by_rule
    lacking = [part for part in ("hyperparameter", "domain") if (part, *key) not in chosen]
    if not lacking or operator not in subject.space.domains or subject.may_be_unread(name):
        return None
    if any(parts(rule.logic.head)[:2] == key for rule in subject.compilation.dormant):
        return None
    for rule, _ in restrictions:
        if is_editable(rule) and any(argument.status is not Status.DEFEATED for argument in by_rule.get(rule, ())):
            message = f"no `{lacking[0]}` for {code(name)} of {code(operator)} is in force"
            label, advice = "there is no domain to narrow", "state its type and its domain as facts"
            return Diagnostic("undeclared-hyperparameter", "error", message, rule.argument_span(1), label, help=advice)
    return None


def _without_domain(rule: Rule, operator: str, name: str) -> Diagnostic:
    values = "[value, …]" if parts(rule.logic.head)[2] == "choice" else "[low, high]"
    return Diagnostic(
        "missing-domain",
        "warning",
        f"{code(name)} of {code(operator)} has no domain",
        rule.argument_span(1),
        "it is not tuned",
        help=f"add `domain({show(operator)}, {show(name)}, {values}).`",
        fixes=removal(rule) if rule.logic.ground else (),
    )


def _without_type(rule: Rule, operator: str, name: str, values: Term) -> Diagnostic:
    types = [type(value) for value in parts(values)]
    is_range = len(types) == 2 and {int, float}.issuperset(types)
    kind = "choice" if not is_range else "uniform" if float in types else "randint"
    declaration = f"hyperparameter({show(operator)}, {show(name)}, {kind})."
    narrows = rule.logic.name == "restrict"
    if narrows:  # a rule that seems to hold, and does not, is worse than a value that is not tuned
        declaration += f" domain({show(operator)}, {show(name)}, {show(values)})."
    return Diagnostic(
        "undeclared-hyperparameter",
        "error" if narrows else "warning",
        f"{code(name)} is not declared as a hyperparameter of {code(operator)}",
        rule.argument_span(1),
        "there is no domain to narrow" if narrows else "this domain is not used",
        help=f"add {code(declaration)}",
        fixes=(addition(rule, declaration),) if rule.logic.ground else (),
    )
