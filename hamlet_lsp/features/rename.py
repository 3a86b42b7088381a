"""Renaming what the user has named. A rename that would change what the rules mean is refused, with the reason."""

import asyncio
import re
from collections import Counter

from lsprotocol import types

from hamlet_core.analysis import Analysis, with_edits
from hamlet_core.errors import HamletError
from hamlet_core.knowledge.catalog import OPERATORS
from hamlet_core.knowledge.profile import TASKS
from hamlet_core.knowledge.rules import ALIASES
from hamlet_core.knowledge.vocabulary import LIFTED, VOCABULARY
from hamlet_core.syntax.diagnostic import Edit
from hamlet_core.syntax.terms import quote
from hamlet_lsp.documents import key_of
from hamlet_lsp.garbage import free_promptly
from hamlet_lsp.outline import Found
from hamlet_lsp.symbols import NAME, Symbol, is_shipped, mentions, occurrences, project_files, symbol_of
from hamlet_lsp.view import View
from hamlet_lsp.words import LABEL, PREDICATE, VARIABLE, Scan

_KINDS = (LABEL, PREDICATE, VARIABLE, NAME, "hyperparameter")
_BUILT_IN_NAMES = frozenset({*OPERATORS, *ALIASES, *TASKS, "true", "false", "none"})
_RESERVED = {
    NAME: _BUILT_IN_NAMES,
    LABEL: frozenset(LIFTED),
    PREDICATE: frozenset({*VOCABULARY, "prolog", "pipeline"}),
    VARIABLE: frozenset("_"),
}


def prepare_rename(view: View, params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder:
    """Say at once if the word cannot be renamed."""
    found, symbol, _ = _subject(view, params.position)
    return types.PrepareRenamePlaceholder(view.range(found.span), symbol.name)


async def rename(view: View, params: types.RenameParams) -> types.WorkspaceEdit:
    """In every file of the workspace that can see the name."""
    found, symbol, places = _subject(view, params.position)
    new = params.new_name.strip()
    token = "VARIABLE" if symbol.kind == VARIABLE else "NAME"
    bare = [(word.name, word.token) for word in Scan(new).words] == [(new, token)]
    if not bare and not (symbol.kind == "hyperparameter" and re.fullmatch(r"\w+", new)):
        first = "a capital" if symbol.kind == VARIABLE else "a small letter"
        raise HamletError(f"`{new}` is no name here; it takes {first}, then letters, digits and `_`")
    if new != symbol.name and _is_taken(view, found, symbol._replace(name=new), places):
        raise HamletError(f"`{new}` already means something else")
    edits = [Edit(p.span, new if bare and p.word.token != "STRING" else quote(new)) for p in places]
    # A variable can carry a name from one part to another, as in `weak(r). u : weak(R) => undercut(R).`
    if _meaning(await asyncio.to_thread(_analysis_after, view, edits)) != _meaning(view.analysis):
        raise HamletError(f"this would change what the rules mean, as `{symbol.name}` also plays another part in them")
    return view.edit(edits)


def _analysis_after(view: View, edits: list[Edit]) -> Analysis:
    own = {key_of(source): source for source in view.analysis.program.sources}
    moved = [Edit(span._replace(source=own.get(key_of(span.source), span.source)), text) for span, text in edits]
    free_promptly(analysis := with_edits(view.analysis, moved))
    return analysis


def _meaning(analysis: Analysis) -> object:
    """As far as it can be told without names."""
    return analysis.space.counts(), Counter(argument.status for argument in analysis.framework.arguments)


def _subject(view: View, position: types.Position) -> tuple[Found, Symbol, list[Found]]:
    found = view.outline.at(view.offset(position))
    if not found or not (symbol := symbol_of(view, found.word)) or symbol.kind not in _KINDS:
        raise HamletError("only labels, predicates, variables, steps and operators of your own can be renamed")
    own_label = symbol.kind == LABEL and symbol.name in view.analysis.program.labels
    if (symbol.name in _RESERVED.get(symbol.kind, ()) and not own_label) or symbol.owner in OPERATORS:
        raise HamletError(f"`{symbol.name}` is a built-in name")
    places = occurrences(view, found, symbol)
    for source in {place.statement.source for place in places}:
        if is_shipped(source) or (source.path and source.path == view.project.policy and not view.holds(source)):
            raise HamletError(f"`{symbol.name}` belongs to {source.name}")
    return found, symbol, places


def _is_taken(view: View, found: Found, new: Symbol, places: list[Found]) -> bool:
    if new.name in _RESERVED.get(new.kind, ()):
        return True
    if new.kind == VARIABLE:
        return bool(occurrences(view, found, new))
    touched = view.world.includes.below(dict.fromkeys(place.statement.source for place in places))
    # `-p` would turn from a negation into an undercut, or back.
    kinds = (LABEL, PREDICATE) if new.kind in (LABEL, PREDICATE) else (new.kind,)
    return any(any(mentions(view, new._replace(kind=kind), [*project_files(view), *touched])) for kind in kinds)
