"""Definition, references, highlights and links."""

from lsprotocol import types

from hamlet_core.knowledge.vocabulary import DATA_COUNTS, DATA_FLAGS
from hamlet_core.syntax.source import Span
from hamlet_lsp.documents import stamp_of
from hamlet_lsp.includes import target_of
from hamlet_lsp.outline import Found
from hamlet_lsp.protocol import Json
from hamlet_lsp.symbols import declares, occurrences, project_files, symbol_of
from hamlet_lsp.view import View
from hamlet_lsp.words import KEYWORD, PATHS, VARIABLE


def definition(view: View, params: types.DefinitionParams) -> list[Json] | None:
    """A path leads to its file, and a column or a fact of the data to the `dataset` statement."""
    if not (found := view.outline.at(view.offset(params.position))):
        return None
    if target := _target(view, found):
        start = {"line": 0, "character": 0}
        return [{"uri": target, "range": {"start": start, "end": start}}]
    if not (symbol := symbol_of(view, found.word)):
        return None
    if symbol.kind == "column" or (symbol.kind == KEYWORD and symbol.name in DATA_FLAGS | DATA_COUNTS):
        stated = view.analysis.values.chosen.get(("dataset",))
        return _locations(view, [stated.rule.head_span] if stated else [])
    places = occurrences(view, found, symbol, project_files(view))
    homes = places[:1] if symbol.kind == VARIABLE else [place for place in places if declares(place.word, symbol)]
    return _locations(view, [home.span for home in homes])


def references(view: View, params: types.ReferenceParams) -> list[Json] | None:
    """In every file of the workspace that can see the symbol."""
    found = view.outline.at(view.offset(params.position))
    if not found or not (symbol := symbol_of(view, found.word)):
        return None
    places = occurrences(view, found, symbol)
    everything = params.context.include_declaration
    return _locations(view, [place.span for place in places if everything or not declares(place.word, symbol)])


def highlights(view: View, params: types.DocumentHighlightParams) -> list[Json] | None:
    """A declaration counts as a write."""
    found = view.outline.at(view.offset(params.position))
    if not found or not (symbol := symbol_of(view, found.word)) or symbol.kind == KEYWORD:
        return None
    kinds = types.DocumentHighlightKind.Read.value, types.DocumentHighlightKind.Write.value
    return [
        {"range": view.session.positions.plain_range(place.span), "kind": kinds[declares(place.word, symbol)]}
        for place in occurrences(view, found, symbol, [view.source])
    ]


def links(view: View, params: types.DocumentLinkParams) -> list[types.DocumentLink]:
    """Included files, shipped ones too, and the tables."""
    candidates = dict.fromkeys(found for word in ("use", "dataset", "table") for found in view.outline.containing(word))
    return [
        types.DocumentLink(view.range(Span(view.source, found.span.start + 1, found.span.end - 1)), target)
        for found in candidates
        if (target := _target(view, found))
    ]


def _target(view: View, found: Found) -> str | None:
    word = found.word
    path = target_of(word.name, view.source) if word.role in PATHS and word.token == "STRING" and word.name else None
    if path and (document := view.session.texts.buffers.get(path)):
        return document.uri
    return path.as_uri() if path and stamp_of(path) else None


def _locations(view: View, spans: list[Span]) -> list[Json]:
    uris = {source: view.uri_of(source) for source in {span.source for span in spans}}
    return [{"uri": uris[span.source], "range": view.session.positions.plain_range(span)} for span in spans]
