"""Terms. They are built from plain tuples, so that hashing and comparing them runs at C speed.

An atom is a `str` (`true`, `false` and `none` too) and a number is an `int` or a `float`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple


class Text(NamedTuple):
    """A quoted string."""

    value: str


class Variable(NamedTuple):
    """`serial` tells one `_` from another, and is 0 for a named variable."""

    name: str
    serial: int


class Items(NamedTuple):
    """A list."""

    items: tuple["Term", ...]


class Compound(NamedTuple):
    """`name(args)`. Negation, assumption and comparison are compounds named `-`, `~`, `<` and so on."""

    name: str
    args: tuple["Term", ...]


Term = str | int | float | Text | Variable | Items | Compound
Predicate = tuple[str, int]  # name, with a leading `-` if negated, and arity

NEGATION = "-"
ASSUMPTION = "~"
COMPARISONS = frozenset({"<", "=<", "<=", ">", ">=", "=", "\\="})

_ATOM = re.compile(r"[^\W\d_A-Z]\w*")
_ESCAPE = re.compile(r"""\\u\{([0-9a-fA-F]{1,2})\}|\\([\\"'])""")


def negate(literal: Term) -> Term:
    """`-p` for `p`, and `p` for `-p`."""
    if type(literal) is Compound and literal.name == NEGATION:
        return literal.args[0]
    return Compound(NEGATION, (literal,))


def predicate(literal: Term) -> Predicate:
    """What a literal is about. Anything that is no literal has the empty name."""
    if type(literal) is not Compound:
        return (literal if type(literal) is str else ""), 0
    if literal.name == NEGATION:
        name, arity = predicate(literal.args[0])
        return NEGATION + name, arity
    return literal.name, len(literal.args)


def unsigned(literal: Term) -> Predicate:
    """What a literal is about, whether it affirms or denies it."""
    name, arity = predicate(literal)
    return name.lstrip(NEGATION), arity


def parts(term: Term) -> tuple[Term, ...]:
    """The arguments of a compound or the items of a list."""
    if type(term) is Compound:
        return term.args
    return term.items if type(term) is Items else ()


def variables(term: Term) -> Iterator[Variable]:
    """Every occurrence of a variable."""
    if type(term) is Variable:
        yield term
    for part in parts(term):
        yield from variables(part)


def name_of(term: Term) -> str:
    """The name that a term spells, with or without quotes."""
    if type(term) is Text:
        return term.value
    return term if type(term) is str else show(term)


def quote(text: str) -> str:
    """Any text as a string of the language."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + re.sub(r"[\x00-\x1f\x7f]", lambda m: f"\\u{{{ord(m[0]):x}}}", escaped) + '"'


def unquote(token: str) -> str:
    """The text of a string. A backslash that escapes nothing stays, as in a Windows path."""
    return _ESCAPE.sub(lambda m: m[2] or chr(int(m[1], 16)), token[1:-1])


def show(term: Term) -> str:
    """A term as it is written in a rule file."""
    if type(term) is str:
        return term if _ATOM.fullmatch(term) else quote(term)
    if type(term) is Compound:
        if term.name == NEGATION:
            return NEGATION + show(term.args[0])
        if term.name in COMPARISONS:
            return f"{show(term.args[0])} {term.name} {show(term.args[1])}"
        return f"{term.name}({', '.join(map(show, term.args))})"
    if type(term) is Items:
        return f"[{', '.join(map(show, term.items))}]"
    if type(term) is Text:
        return quote(term.value)
    return term.name if type(term) is Variable else repr(term)
