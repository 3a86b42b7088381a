"""The one layout of a rule file. It moves tokens and comments, and never drops either. See docs/formatting.md."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from hamlet_core.syntax.parser import parse_clause, token_pattern
from hamlet_core.syntax.source import Source
from hamlet_core.syntax.statements import cut
from hamlet_core.syntax.terms import show
from hamlet_core.syntax.tree import Clause

WIDTH = 120
INDENT = 4

_SPELLINGS = {"⇒": "=>", "⟨": "[", "⟩": "]"}
_OPENERS = frozenset("([")
_CLOSERS = frozenset(")]")
_ARROWS = frozenset({"=>", "->"})
_NO_SPACE_AFTER = _OPENERS | {"-", "~"}
_NO_SPACE_BEFORE = _CLOSERS | {",", "."}
_LINE_BREAK = re.compile(r"\r\n?")


@dataclass(slots=True)
class _Token:
    """A token or a comment. `breaks` counts the line breaks before it."""

    text: str
    breaks: int
    is_comment: bool = False
    inline: str = ""  # block comments just before it, on its line
    comments: list["_Token"] = field(default_factory=list)  # those that follow it, and so end its line


class _Line(NamedTuple):
    indent: int
    tokens: list[_Token]


def format_source(source: Source, parsed: Container[str] = ()) -> str:
    """The text in the one layout, with its own line ending. Text with a syntax error comes back as it is.

    `parsed` holds the texts of statements that are known to have none.
    """
    text, meaning = _LINE_BREAK.sub("\n", source.text), cache(_meaning)
    statements = list(cut(text))
    if not all(statement in parsed or meaning(statement) for _, statement in statements):
        return source.text
    starts = [start for start, _ in statements if start and text[start - 1] == "\n"]
    formatted = "".join([_block(text[start:end]) for start, end in pairwise([0, *starts, len(text)])])
    formatted = formatted[:-1] if formatted.endswith("\n\n") else formatted
    # Indenting can take a statement past the length limit, and a file must never come out worse.
    results = statements if formatted == text else list(cut(formatted))
    pairs = zip(statements, results, strict=False)
    if len(results) != len(statements) or any(a != b and meaning(a) != meaning(b) for (_, a), (_, b) in pairs):
        return source.text
    return formatted.replace("\n", source.newline)


def _meaning(statement: str) -> tuple[object, ...] | None:
    clause = parse_clause(statement)
    if not isinstance(clause, Clause):
        return None
    return clause.kind, *(show(node.term) for node in (clause.label, *clause.body, clause.head) if node)


@lru_cache(maxsize=2**16)  # an editor formats at each save, when few have changed
def _block(text: str) -> str:
    """All from one statement that starts a line up to the next. Nothing outside it bears on its layout."""
    lines = _block_lines(text)
    ends_paragraph = bool(lines) and text.count("\n", len(text.rstrip())) > 1
    return "".join([line + "\n" for line in lines]) + "\n" * ends_paragraph


def _block_lines(text: str) -> list[str]:
    start, *tokens = _tokens(text)
    lines = _commented("", start.comments, None)[1:]
    for statement in _split(tokens, "."):
        if statement[0].breaks > 1:
            lines.append("")
        laid_out = _statement_lines(_settled(statement))
        for line, following in zip(laid_out, [*laid_out[1:], None], strict=True):
            depth = max(line.indent, following.indent) if following else None
            lines += _commented(" " * line.indent + _joined(line.tokens), line.tokens[-1].comments, depth)
    return lines[1:] if lines and not lines[0] else lines


def _tokens(text: str) -> list[_Token]:
    """The tokens, each with its comments. The first stands for the start of the line."""
    tokens, end = [_Token("", 0)], 0
    for match in token_pattern().finditer(text):
        breaks, end = text.count("\n", end, match.start()) + (not end), match.end()
        token = _Token(_SPELLINGS.get(match[0]) or match[0].rstrip(), breaks, match.lastgroup == "COMMENT")
        before = tokens[-1].comments
        if token.is_comment:
            before.append(token)
            continue
        inline = []
        while before and not token.breaks and "\n" not in before[-1].text:
            inline.append(before.pop())
            token.breaks = inline[-1].breaks
        if inline:
            token.inline = " ".join(comment.text for comment in reversed(inline))
        tokens.append(token)
    return tokens


def _split(tokens: list[_Token], mark: str) -> Iterator[list[_Token]]:
    """The stretches that end in the mark, outside brackets, and the rest."""
    start = depth = 0
    for end, token in enumerate(tokens, 1):
        depth += (token.text in _OPENERS) - (token.text in _CLOSERS)
        if (token.text == mark and not depth) or end == len(tokens):
            yield tokens[start:end]
            start = end


def _settled(tokens: list[_Token]) -> list[_Token]:
    """The statement without an empty list of premises, and with each comment at a place where a line may end."""
    if [t.text for t in tokens[1:4]] == [":", "[", "]"] and tokens[4].text in _ARROWS:
        tokens = tokens if any(t.inline or t.comments for t in tokens[2:4]) else [*tokens[:2], *tokens[4:]]
    for index, (token, following) in enumerate(pairwise(tokens)):
        if not token.comments:
            continue
        if token.text in _ARROWS and index > 2:
            tokens[index - 1].comments += token.comments
        elif _may_break(token.text, following.text):
            continue
        else:
            following.comments[:0] = token.comments
        token.comments = []
    return tokens


def _may_break(before: str, after: str) -> bool:
    if before in _OPENERS:
        return after not in _CLOSERS
    if before == ":":
        return after not in _ARROWS
    return before == "," or before in _ARROWS or after in _CLOSERS or after in _ARROWS


def _statement_lines(tokens: list[_Token]) -> list[_Line]:
    arrow = next((index for index, token in enumerate(tokens) if token.text in _ARROWS), None)
    if arrow is None or _fits(tokens, 0):
        return _term_lines(tokens, 0)
    if arrow == 2:
        return [_Line(0, tokens[:3]), *_term_lines(tokens[3:], INDENT)]
    if _fits(tokens[:arrow], 0):
        lines = [_Line(0, tokens[:arrow])]
    else:
        lines = [_Line(0, tokens[:2]), *_item_lines(tokens[2:arrow], INDENT)]
    return lines + _term_lines(tokens[arrow:], INDENT)


def _term_lines(tokens: list[_Token], indent: int) -> list[_Line]:
    brackets = None if _fits(tokens, indent) else _brackets_to_open(tokens, indent)
    if brackets is None:
        return [_Line(indent, tokens)]
    start, end = brackets
    inner = tokens[start + 1 : end]
    is_plain = tokens[start].text == "[" and not any(t.comments or t.text in _OPENERS for t in inner)
    items = (_filled_lines if is_plain else _item_lines)(inner, indent + INDENT)
    return [_Line(indent, tokens[: start + 1]), *items, *_term_lines(tokens[end:], indent)]


def _brackets_to_open(tokens: list[_Token], indent: int) -> tuple[int, int] | None:
    """The first outermost pair that holds a comment, else the longest; or the list that is its last argument."""
    opened: list[int] = []
    opener_of, outermost = {}, []
    for index, token in enumerate(tokens):
        if token.text in _OPENERS:
            opened.append(index)
        elif token.text in _CLOSERS and opened and (start := opened.pop()) < index - 1:
            opener_of[index] = start
            if not opened:
                outermost.append((start, index))
    if not outermost:
        return None
    commented = (pair for pair in outermost if any(token.comments for token in tokens[pair[0] : pair[1]]))
    start, end = next(commented, None) or max(outermost, key=lambda pair: pair[1] - pair[0])
    last = opener_of.get(end - 1)
    ends_in_list = last and tokens[start].text == "(" and tokens[last].text == "[" and not tokens[end - 1].comments
    return (last, end - 1) if last and ends_in_list and _fits(tokens[: last + 1], indent) else (start, end)


def _item_lines(tokens: list[_Token], indent: int) -> list[_Line]:
    return [line for item in _split(tokens, ",") for line in _term_lines(item, indent)]


def _filled_lines(tokens: list[_Token], indent: int) -> list[_Line]:
    lines: list[_Line] = []
    room = 0
    for item in _split(tokens, ","):
        needed = 1 + len(_joined(item))
        if needed > room:
            lines.append(_Line(indent, []))
            room = WIDTH - indent + 1
        lines[-1].tokens.extend(item)
        room -= needed
    return lines


def _fits(tokens: list[_Token], indent: int) -> bool:
    if len(tokens) > WIDTH or any(token.comments for token in tokens[:-1]):
        return False
    return indent + len(_joined(tokens)) <= WIDTH


def _joined(tokens: list[_Token]) -> str:
    parts, before = [], "("
    for token in tokens:
        text = token.text
        is_tight = text in _NO_SPACE_BEFORE or text == "(" or (before == ":" and text in _ARROWS)
        if before not in _NO_SPACE_AFTER and (token.inline or not is_tight):
            parts.append(" ")
        if token.inline:
            parts.append(token.inline if text in _NO_SPACE_BEFORE else token.inline + " ")
        parts.append(text)
        before = text
    return "".join(parts)


def _commented(line: str, comments: list[_Token], indent: int | None) -> list[str]:
    """A line and the comments after it. `indent` is None between statements, where blank lines are kept."""
    lines, is_open = [line], True
    for comment in comments:
        if is_open and not comment.breaks:
            lines[-1] += "  " + comment.text
        else:
            lines += [""] * (indent is None and comment.breaks > 1)
            lines.append(" " * (indent or 0) + comment.text)
        is_open = comment.text.startswith("/*")
    return lines
