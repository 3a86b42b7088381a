"""One statement's text to its tree, with the grammar in grammar/hamlet.lark."""

import re
from functools import cache
from math import isfinite
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken

from hamlet_core.syntax import mistakes
from hamlet_core.syntax.terms import ASSUMPTION, Compound, Items, Term, Text, Variable, negate, unquote
from hamlet_core.syntax.tree import Clause, Flaw, Kind, Node

MAX_NESTING = 100
MAX_STATEMENT_LENGTH = 100_000
_MAX_DIGITS = 100
_TERMINALS = ("COMMENT", "STRING", "ARROW", "NUMBER", "COMPARISON", "NAME", "VARIABLE", "OPEN", "CLOSE")
_UNCLOSED = r"""(?P<UNCLOSED>["'][^\r\n]*)|(?P<ENDLESS>/\*[\s\S]*)"""


class _Refused(Exception):
    def __init__(self, flaw: Flaw) -> None:
        self.flaw = flaw


def _leaf(term: Term, token: Any) -> Node:
    return Node(term, token.start_pos, token.end_pos)


def _branch(term: Term, start: int, end: int, children: list[Node]) -> Node:
    depth = 1 + max([child.depth for child in children], default=0)
    if depth > MAX_NESTING:
        raise _Refused(Flaw("limit", f"terms are nested more than {MAX_NESTING} deep", start, start + 1))
    return Node(term, start, end, tuple(children), depth)


class _Builder(Transformer[Token, Clause]):
    """Runs inside the parser, which is much quicker than walking a finished tree."""

    def fact(self, parts: list[Any]) -> Clause:
        head, dot = parts
        return Clause(Kind.FACT, None, (), head, dot.end_pos)

    def rule(self, parts: list[Any]) -> Clause:
        label, body, arrow, head, dot = parts
        kind = Kind.STRICT if arrow.value == "->" else Kind.DEFEASIBLE
        return Clause(kind, _leaf(label.value, label), body, head, dot.end_pos)

    def premises(self, parts: list[Node]) -> tuple[Node, ...]:
        return () if len(parts) == 1 and parts[0].term == Items(()) else tuple(parts)

    def comparison(self, parts: list[Any]) -> Node:
        left, sign, right = parts
        return _branch(Compound(sign.value, (left.term, right.term)), left.start, right.end, [left, right])

    def assumption(self, parts: list[Any]) -> Node:
        tilde, inner, close = parts
        return _branch(Compound(ASSUMPTION, (inner.term,)), tilde.start_pos, close.end_pos, [inner])

    def prolog(self, parts: list[Node]) -> Node:
        return parts[1]

    def atom(self, parts: list[Token]) -> Node:
        return _leaf(parts[0].value, parts[0])

    def variable(self, parts: list[Any]) -> Node:
        [token] = parts
        return _leaf(Variable(token.value, token.end_pos if token.value == "_" else 0), token)

    def string(self, parts: list[Token]) -> Node:
        return _leaf(Text(unquote(parts[0].value)), parts[0])

    def number(self, parts: list[Any]) -> Node:
        [token] = parts
        if len(token) > _MAX_DIGITS or not isfinite(float(token)):
            raise _Refused(Flaw("limit", "this number is too large", token.start_pos, token.end_pos))
        return _leaf(int(token) if token.lstrip("-").isdigit() else float(token), token)

    def items(self, parts: list[Any]) -> Node:
        opening, *items, close = parts
        return _branch(Items(tuple([item.term for item in items])), opening.start_pos, close.end_pos, items)

    def compound(self, parts: list[Any]) -> Node:
        name, *args, close = parts
        term = Compound(name.value, tuple([arg.term for arg in args]))
        return _branch(term, name.start_pos, close.end_pos, args)

    def negation(self, parts: list[Any]) -> Node:
        minus, inner = parts
        term = negate(inner.term)
        if inner.children and term is inner.children[0].term:  # `--p` is `p`
            return inner.children[0]  # type: ignore[no-any-return]
        return _branch(term, minus.start_pos, inner.end, [inner])


@cache
def grammar() -> Lark:
    """The parser. The wheel holds the grammar inside the package; a checkout holds it beside."""
    package = Path(__file__).parents[1]
    folder = package if (package / "grammar").is_dir() else package.parent
    text = (folder / "grammar" / "hamlet.lark").read_text(encoding="utf-8")
    return Lark(text, start="statement", parser="lalr", transformer=_Builder(), maybe_placeholders=False)


@cache
def token_pattern() -> re.Pattern[str]:
    """Finds the tokens and comments of any text, well-formed or not. `lastgroup` names the grammar's terminal."""
    patterns = {terminal.name: terminal.pattern.to_regexp() for terminal in grammar().terminals}
    return re.compile("|".join([*(f"(?P<{name}>{patterns[name]})" for name in _TERMINALS), _UNCLOSED, r"\S"]))


def parse_clause(text: str) -> Clause | Flaw:
    """The tree of one statement, or what is wrong with it."""
    if len(text) > MAX_STATEMENT_LENGTH:
        return Flaw("limit", f"this statement is over {MAX_STATEMENT_LENGTH:,} characters long", 0, 1)
    try:
        clause: Clause = grammar().parse(text)  # type: ignore[assignment]
    except _Refused as refused:
        return refused.flaw
    except UnexpectedToken as error:
        return mistakes.unexpected_token(text, error)
    except UnexpectedCharacters as error:
        return mistakes.unexpected_character(text, error.pos_in_stream or 0)
    return clause
