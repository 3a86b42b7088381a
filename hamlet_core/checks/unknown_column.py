"""`unknown-column`: a column that the table does not have."""

from collections.abc import Iterator

from hamlet_core.checks.misnaming import one_of, unknown, use_of
from hamlet_core.checks.subject import Subject
from hamlet_core.checks.wording import code
from hamlet_core.knowledge.headers import name_key
from hamlet_core.knowledge.relations import MAIN
from hamlet_core.knowledge.rules import Origin
from hamlet_core.syntax.diagnostic import Diagnostic, Severity
from hamlet_core.syntax.terms import name_of, parts, quote


def check(subject: Subject) -> Iterator[Diagnostic]:
    """A misspelt `ignore` would let the column reach the model, so it is an error."""
    compilation = subject.compilation
    if (profile := compilation.profile) is None:
        return
    columns = dict.fromkeys([*(column.name for column in profile.columns), profile.target])
    present = set(map(name_key, columns))
    by_letters = {_letters(column): column for column in columns}
    related = [name for name in subject.names("table", 0) if name != MAIN]  # a run looks for their columns
    said = subject.written("ignore", "categorical", "numeric")
    named = [(rule, args[0]) for rule, args in said if not name_of(args[0]).startswith(tuple(f"{t}." for t in related))]
    named += [(rule, args[1]) for rule, args in subject.written("key", "link", "time_column") if args[0] == MAIN]
    if (validation := compilation.values.chosen.get(("validation",))) and len(parts(validation.term.args[0])) == 2:
        named.append((validation.rule, parts(validation.term.args[0])[0]))
    for rule, term in named:
        name = name_of(term)
        if name_key(name) in present:
            continue
        meant = by_letters.get(_letters(name))
        severity: Severity = "error"
        if rule.logic.name != "validation" and (rule.source is not compilation.root or rule.origin is Origin.POLICY):
            if not meant:  # a shared file serves many tables
                continue
            severity = "warning"
        meant = meant or subject.speller.closest(name, columns)
        message = f"the table has no column {code(name)}"
        joins, advice = rule.logic.name in ("key", "link", "time_column"), one_of(columns, "columns")
        if related and not joins and rule.logic.name != "validation":
            advice = f"for a column of a related table, write {code(quote(f'{related[0]}.{name}'))}"
        yield unknown("unknown-column", severity, message, [use_of(name, rule, int(joins))], meant, advice)


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
