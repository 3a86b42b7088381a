"""Completion and hover within the statements about related tables."""

from collections.abc import Iterator
from pathlib import Path

from hamlet_core.knowledge.primitives import KINDS, PRIMITIVES
from hamlet_core.knowledge.relations import MAIN
from hamlet_core.knowledge.vocabulary import TIME_UNITS
from hamlet_core.syntax.terms import name_of, parts, show
from hamlet_lsp.includes import target_of
from hamlet_lsp.markup import Block, Code, code, listing
from hamlet_lsp.view import View
from hamlet_lsp.words import Call

SORTS = ("table name", "primitive", "column kind", "horizon")


def offers(view: View, sort: str, call: Call) -> Iterator[tuple[str, str]]:
    """The words that may stand there, each with what it means."""
    if sort == "table name" and call.name != "table":
        yield MAIN, "The table of `dataset`."
        for rule in view.analysis.program.stating("table"):
            name, path = map(name_of, parts(rule.logic.head))
            yield name, code(path)
    elif sort == "primitive":
        yield from ((name, primitive.summary) for name, primitive in PRIMITIVES.items())
    elif sort == "column kind":
        primitive = PRIMITIVES.get(call.first(0))
        yield from ((kind, KINDS[kind]) for kind in (primitive.kinds if primitive else KINDS))
    elif sort == "horizon":
        yield from ((unit, f"So many {unit}, as in `{unit}(2)`.") for unit in TIME_UNITS)


def path_of(view: View, table: str) -> Path | None:
    """The file of the main table, or of a related one."""
    if table == MAIN:
        return view.analysis.settings.data.path if view.analysis.settings.data else None
    stated = view.analysis.values.chosen.get(("table", table))
    return target_of(name_of(stated.term.args[1]), stated.rule.source) if stated else None


def describe(view: View, sort: str, name: str) -> Iterator[Block]:
    """For a table, all that the rules say of it."""
    program = view.analysis.program
    if sort == "table name":
        yield "The table that has the target." if name == MAIN else "A related table."
        said = (
            rule.logic.head for about in ("table", "key", "time_column", "static") for rule in program.stating(about)
        )
        links = (rule.logic.head for rule in program.stating("link"))
        heads = [*(head for head in said if parts(head)[0] == name), *(k for k in links if name in parts(k)[::2])]
        yield Code([f"{show(head)}." for head in heads[:12]])
    elif sort == "primitive" and name in PRIMITIVES:
        deep = view.analysis.settings.deep
        used = [kind for primitive, kind in (deep.primitives if deep else ()) if primitive == name]
        yield PRIMITIVES[name].summary
        yield f"It takes {listing(PRIMITIVES[name].kinds)}; these rules apply it to {listing(used) or 'nothing'}."
    elif sort == "column kind":
        yield KINDS.get(name, "")
