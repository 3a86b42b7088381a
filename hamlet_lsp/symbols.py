"""What a word names, and where else that is named."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from hamlet_core.knowledge.program import SHIPPED_FOLDER
from hamlet_core.knowledge.rules import ALIASES
from hamlet_core.syntax.source import Source
from hamlet_lsp.documents import key_of
from hamlet_lsp.outline import Found
from hamlet_lsp.view import View
from hamlet_lsp.words import CONSTANT, KEYWORD, LABEL, PREDICATE, VARIABLE, Word

# A step or an operator may also be the argument of a user's predicate, so these share one kind.
NAME = "name"
PARTS = frozenset({"step", "operator", "algorithm", "scope", "step or operator", "kin", "task"})
_OWN_KIND = frozenset({LABEL, PREDICATE, KEYWORD, VARIABLE, "hyperparameter", "column", "metric", "table name"})


class Symbol(NamedTuple):
    """`kind` is NAME or a role. `owner` is the operator of a hyperparameter."""

    kind: str
    name: str
    owner: str = ""


def symbol_of(view: View, word: Word) -> Symbol | None:
    """None for a number, a path or a sign."""
    if word.role in PARTS or (word.role == CONSTANT and word.token == "NAME"):
        return Symbol(NAME, ALIASES.get(word.name, word.name))
    if word.role == "hyperparameter":
        return Symbol(word.role, word.name, ALIASES.get(word.owner, word.owner))
    if word.role == PREDICATE and word.owner and word.name in view.analysis.program.labels:
        return Symbol(LABEL, word.name)  # `-r` undercuts the rule
    return Symbol(word.role, word.name) if word.role in _OWN_KIND else None


def declares(word: Word, symbol: Symbol) -> bool:
    """Whether this is where the symbol comes from. To conclude `-p` is not to conclude `p`."""
    return word.declares and (word.role == "hyperparameter" or not word.owner) and symbol.kind != KEYWORD


def occurrences(view: View, found: Found, symbol: Symbol, sources: list[Source] | None = None) -> list[Found]:
    """Each mention: in the given files, or else in every file that can see the symbol."""
    if symbol.kind == VARIABLE:
        words = view.outline.words(found.statement.text) if symbol.name != "_" else [found.word]
        return [found._replace(word=word) for word in words if symbol_of(view, word) == symbol]
    if sources:
        return list(mentions(view, symbol, sources))
    # A file that mentions the symbol ties together all that include it, whichever of them declares it.
    includes, sources, places = view.world.includes, project_files(view), []
    known = set(map(key_of, sources))
    while fresh := list(mentions(view, symbol, sources)):
        places += fresh
        ties = dict.fromkeys(place.statement.source for place in fresh)
        users = includes.below(user for tie in ties if not is_shipped(tie) for user in includes.above(tie))
        sources = list({key_of(source): source for source in users if key_of(source) not in known}.values())
        known.update(map(key_of, sources))
    return places


def mentions(view: View, symbol: Symbol, sources: list[Source]) -> Iterator[Found]:
    """The words of these files that name the symbol."""
    for source in sources:
        for found in view.session.outlines.of(source).containing(symbol.name):
            name = found.word.name
            if (name == symbol.name or name in ALIASES) and symbol_of(view, found.word) == symbol:
                yield found


def project_files(view: View) -> list[Source]:
    """The document, and the files that are analysed with it."""
    sources, root = view.analysis.program.sources, view.analysis.root
    return [view.source, *(source for source in sources if (source.path or source is root) and not view.holds(source))]


def is_shipped(source: Source) -> bool:
    """Whether it is one of the `hamlet:` files."""
    return source.path is not None and source.path.parent == SHIPPED_FOLDER


def fuzzy(query: str) -> Callable[[str], object]:
    """The test for names that have the query's letters in order, in either case."""
    letters = map(re.escape, query[:100])
    return re.compile("".join(f"[^{letter}]*+{letter}" for letter in letters), re.IGNORECASE).match
