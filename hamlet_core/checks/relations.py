"""`unknown-table`, `relation` and `primitive`: mistakes in the statements about related tables."""

from collections.abc import Iterator
from os.path import exists

from hamlet_core.argumentation.preferences import closure
from hamlet_core.checks.fixes import addition, removal
from hamlet_core.checks.misnaming import Use, unknown, use_of
from hamlet_core.checks.subject import Subject, is_editable
from hamlet_core.checks.wording import code
from hamlet_core.errors import DataError
from hamlet_core.explanation.wording import listed
from hamlet_core.knowledge.primitives import PRIMITIVES
from hamlet_core.knowledge.program import locate
from hamlet_core.knowledge.relations import DFS, MAIN
from hamlet_core.knowledge.rules import Rule
from hamlet_core.knowledge.unreadable import unreadable
from hamlet_core.syntax.diagnostic import Diagnostic, Fix, Label, Severity
from hamlet_core.syntax.terms import name_of, quote, show

_NAMES_AT = {"key": (0,), "link": (0, 2), "time_column": (0,), "static": (0,)}


def check(subject: Subject) -> Iterator[Diagnostic]:
    """The related tables are not read here. A run names the columns that they lack."""
    tables = {name_of(args[0]): rule for rule, args in subject.stated("table")}
    yield from _primitives(subject)
    yield from (unknown_tables := list(_unknown_tables(subject, tables)))
    if not unknown_tables:
        found = (*_keys(subject), *_tables(subject, tables), *_times(subject, tables))
        yield from (diagnostic for rule, diagnostic in found if is_editable(rule))


def _unknown_tables(subject: Subject, tables: dict[str, Rule]) -> Iterator[Diagnostic]:
    known, uses = [MAIN, *tables], dict[str, list[Use]]()
    for rule, args in subject.written(*_NAMES_AT):
        for at in _NAMES_AT[rule.logic.name]:
            if (name := name_of(args[at])) not in known and not subject.may_be_unread(name):
                uses.setdefault(name, []).append(use_of(name, rule, at))
    for name, places in uses.items():
        advice = f'declare it with `table({show(name)}, "FILE").`; the table that has the target is `{MAIN}`'
        meant = subject.speller.closest(name, known)
        yield unknown("unknown-table", "error", f"there is no table {code(name)}", places, meant, advice)


def _at(
    rule: Rule, severity: Severity, message: str, advice: str, fixes: tuple[Fix, ...] = ()
) -> tuple[Rule, Diagnostic]:
    return rule, Diagnostic("relation", severity, message, rule.head_span, help=advice, fixes=fixes)


def _keys(subject: Subject) -> Iterator[tuple[Rule, Diagnostic]]:
    keyed = set(subject.names("key", 0))
    for rule, (_, column, parent) in subject.stated("link"):
        if parent not in keyed and not subject.may_be_unread("key"):
            keyed.add(name_of(parent))
            statement = f"key({show(parent)}, {quote(name_of(column))})."
            advice = f"name the column of {code(name_of(parent))} that the link refers to, as in `{statement}`"
            yield _at(rule, "error", f"{code(name_of(parent))} has no key", advice, (addition(rule, statement),))


def _tables(subject: Subject, tables: dict[str, Rule]) -> Iterator[tuple[Rule, Diagnostic]]:
    neighbours: dict[str, list[str]] = {}
    for _, (child, _, parent) in subject.stated("link"):
        neighbours.setdefault(name_of(child), []).append(name_of(parent))
        neighbours.setdefault(name_of(parent), []).append(name_of(child))
    reached = closure(MAIN, neighbours)
    for name, rule in tables.items():
        if name == MAIN:
            yield _at(rule, "error", f"`{MAIN}` is the table of `dataset`", "give this table another name")
        elif name not in reached and not subject.may_be_unread("link"):
            advice = f'add a link such as `link({show(name)}, "COLUMN", {MAIN}).`'
            yield _at(rule, "warning", f"no link leads from `{MAIN}` to {code(name)}", advice)
    for rule, (_, written) in subject.stated("table") if subject.compilation.profile else ():
        if not exists(path := locate(name_of(written), rule.source)):
            yield rule, unreadable("data", rule, DataError(f"{path} does not exist"), path)
    if tables and DFS not in subject.names("operator", 1) and not subject.lacks_a_file:
        rule, statement = next(iter(tables.values())), 'use("hamlet:deep").'
        yield _at(
            rule, "warning", "no operator reads the related tables", f"add `{statement}`", (addition(rule, statement),)
        )


def _times(subject: Subject, tables: dict[str, Rule]) -> Iterator[tuple[Rule, Diagnostic]]:
    validation = subject.compilation.settings.validation
    ordered = validation.column if validation and validation.kind == "time" else None
    timed = {name_of(args[0]): (rule, name_of(args[1])) for rule, args in subject.stated("time_column")}
    static = {name_of(args[0]): rule for rule, args in subject.stated("static")}
    for name, rule in static.items():
        if name in timed:
            _, found = _at(rule, "error", f"{code(name)} is static and has a time column", "keep one", removal(rule))
            yield rule, found._replace(related=(Label(timed[name][0].head_span, "its time column"),))
    if ordered and MAIN in timed and timed[MAIN][1] != ordered:
        message = f"validation takes each row's time from {code(ordered)}"
        yield _at(timed[MAIN][0], "error", message, "a row has one time", removal(timed[MAIN][0]))
    if ordered or MAIN in timed:
        for name, rule in tables.items():
            if name not in (*timed, *static, MAIN) and not any(map(subject.may_be_unread, ("static", "time_column"))):
                advice = f'add `time_column({show(name)}, "COLUMN").`, or `static({show(name)}).` if it has none'
                yield _at(rule, "error", f"nothing says when the rows of {code(name)} became known", advice)
    elif not subject.may_be_unread("validation"):
        advice = f'give the rows a time with `validation(time("COLUMN", 5)).` or `time_column({MAIN}, "COLUMN").`'
        for rule, _ in subject.stated("horizon"):
            yield _at(rule, "error", "a horizon needs a time to count back from", advice)
        for rule, _ in list(timed.values())[: not subject.stated("horizon")]:
            yield _at(rule, "warning", "all related rows count, even those that came after the target", advice)


def _primitives(subject: Subject) -> Iterator[Diagnostic]:
    for rule, args in subject.written("primitive", "-primitive", "forbidden_primitive"):
        name, *kinds = getattr(args[0], "args", args) if rule.logic.name == "-primitive" else args
        if type(name) is not str:
            continue
        if name not in PRIMITIVES:
            advice = "a run needs Python code to register it; `hamletc show dfs` lists the built-in ones"
            meant, uses = subject.speller.closest(name, PRIMITIVES), [use_of(name, rule, 0)]
            yield unknown("primitive", "warning", f"there is no built-in primitive {code(name)}", uses, meant, advice)
        elif kinds and type(kinds[0]) is str and kinds[0] not in PRIMITIVES[name].kinds:
            message = f"{code(name)} does not apply to {code(kinds[0])}"
            advice = f"it applies to {listed(PRIMITIVES[name].kinds, 6)}"
            yield Diagnostic("primitive", "error", message, rule.head_span, help=advice)
