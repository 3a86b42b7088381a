"""Document symbols and workspace symbols."""

from collections.abc import Iterator
from itertools import islice

from lsprotocol import types
from lsprotocol.types import SymbolKind as Kind

from hamlet_core.explanation.wording import shortened
from hamlet_core.knowledge.rules import Rule
from hamlet_core.syntax.source import Span
from hamlet_core.syntax.terms import name_of, parts, show
from hamlet_lsp.documents import key_of
from hamlet_lsp.protocol import Json
from hamlet_lsp.session import Session
from hamlet_lsp.symbols import fuzzy
from hamlet_lsp.view import View
from hamlet_lsp.words import LABEL, PREDICATE

_MOST_MATCHES = 200
_KINDS = {
    LABEL: Kind.Function.value,
    PREDICATE: Kind.Variable.value,
    "step": Kind.Class.value,
    "operator": Kind.EnumMember.value,
    "hyperparameter": Kind.Property.value,
}
_NAMING_ARGUMENT = {"step": 0, "operator": 1, "hyperparameter": 1}


def document_symbols(view: View, params: types.DocumentSymbolParams) -> list[Json]:
    """One for each statement: a rule by its label, a declaration by what it declares."""
    place = view.session.positions.plain_range
    symbols = []
    for rule in view.rules:
        name, detail, kind, span = _entry(rule)
        symbol: Json = {"name": name.strip() or '""', "kind": kind}
        if view.session.abilities.nested_symbols:
            symbols.append(symbol | {"detail": detail, "range": place(rule.span), "selectionRange": place(span)})
        else:
            symbols.append(symbol | {"location": {"uri": view.uri, "range": place(rule.span)}})
    return symbols


def _entry(rule: Rule) -> tuple[str, str, int, Span]:
    logic, clause = rule.logic, rule.logic.clause
    # The text is quicker to take than the term is to write.
    head = shortened(" ".join(rule.head_span.text.split()))
    if clause.label:
        return rule.title, head, _KINDS[LABEL], rule.span_of(clause.label)
    if logic.name in _NAMING_ARGUMENT and not logic.flaws:
        index, arguments = _NAMING_ARGUMENT[logic.name], parts(logic.head)
        detail = f"{logic.name} of {show(arguments[0])}" if index else logic.name
        return name_of(arguments[index]), detail, _KINDS[logic.name], rule.argument_span(index)
    return head, "", Kind.Constant.value, rule.head_span


async def workspace_symbols(session: Session, params: types.WorkspaceSymbolParams) -> list[Json]:
    """Labels, steps, operators, hyperparameters and predicates: of the workspace, and of what it includes."""
    await session.caught_up()
    return list(islice(_matches(session, params.query), _MOST_MATCHES))


def _matches(session: Session, query: str) -> Iterator[Json]:
    fits, includes = fuzzy(query), session.world.includes
    sources = [session.texts.source(key) for key in includes.sources()]
    sources += [source for p in session.world.projects.values() for source in p.analysis.program.sources if source.path]
    seen = set()
    for source in filter(None, sources):
        if key_of(source) in seen:
            continue
        seen.add(key_of(source))
        outline, uri, named = session.outlines.of(source), session.texts.uri(source), set()
        for start, text in outline.statements:
            for word in outline.words(text) if fits(text) else ():
                identity = word.role, word.name, word.owner.strip("-")
                if word.declares and word.role in _KINDS and word.name and fits(word.name) and identity not in named:
                    named.add(identity)
                    place = session.positions.plain_range(Span(source, start + word.start, start + word.end))
                    location = {"uri": uri, "range": place}
                    container = identity[2] or source.name
                    yield {
                        "name": word.name,
                        "kind": _KINDS[word.role],
                        "location": location,
                        "containerName": container,
                    }
