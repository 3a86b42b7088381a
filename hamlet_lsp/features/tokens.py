"""Semantic tokens. Each statement is encoded once, so an edit costs little more than joining them."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

from lsprotocol import types

from hamlet_core.knowledge.profile import TASKS
from hamlet_core.syntax.parser import MAX_STATEMENT_LENGTH
from hamlet_core.syntax.source import Source
from hamlet_lsp import words
from hamlet_lsp.protocol import Json
from hamlet_lsp.symbols import PARTS
from hamlet_lsp.view import View

_TYPES = "keyword function variable typeParameter type enumMember property string number operator comment"
LEGEND = types.SemanticTokensLegend(_TYPES.split(), ["declaration"])
_INDEX = {name: index for index, name in enumerate(LEGEND.token_types)}
_BY_ROLE = {
    words.KEYWORD: "keyword",
    words.LABEL: "function",
    words.PREDICATE: "variable",
    words.VARIABLE: "typeParameter",
    words.SIGN: "operator",
    words.COMMENT: "comment",
    "hyperparameter": "property",
    "validation": "keyword",
    "condition": "keyword",
    "domain kind": "keyword",
}
_BY_TOKEN = {"STRING": "string", "UNCLOSED": "string", "NUMBER": "number"}
_LINE = re.compile(r"[^\r\n]+")


class _Piece(NamedTuple):
    """The tokens of a statement and the comments before it, counted from their start, and the way on to their end."""

    data: list[int]
    lines: int
    characters: int


class _Known(NamedTuple):
    steps: tuple[str, ...]
    pieces: dict[str, _Piece]
    result: str = ""
    data: list[int] = []  # noqa: RUF012


class Tokens:
    """Remembers each document's last answer, to reuse its pieces and to send only what has changed."""

    def __init__(self) -> None:
        self._known: dict[str, _Known] = {}
        self._serial = count()

    def full(self, view: View, params: object) -> Json:
        """All of them."""
        documents, known = view.session.texts.documents, self._recall(view)
        texts = list(_stretches(view, 0, len(view.outline.statements) + 1))
        pieces = {text: known.pieces.get(text) or _encode(view, text) for text in texts}
        known = _Known(known.steps, pieces, str(next(self._serial)), _join(map(pieces.__getitem__, texts), 0, 0))
        self._known = {uri: other for uri, other in self._known.items() if uri in documents} | {view.uri: known}
        return {"resultId": known.result, "data": known.data}

    def delta(self, view: View, params: types.SemanticTokensDeltaParams) -> Json:
        """One edit of the last answer."""
        known, answer = self._known.get(view.uri), self.full(view, params)
        if known is None or known.result != params.previous_result_id:
            return answer
        old, new = known.data, answer["data"]
        head = _shared(old, new)
        tail = _shared(old[head:][::-1], new[head:][::-1])
        edit = {"start": head, "deleteCount": len(old) - head - tail, "data": new[head : len(new) - tail]}
        return {"resultId": answer["resultId"], "edits": [edit] if old != new else []}

    def range(self, view: View, params: types.SemanticTokensRangeParams) -> Json:
        """Those of the statements that the range touches."""
        outline, positions, known = view.outline, view.session.positions, self._recall(view)
        _, start, end = positions.span(view.source, params.range)
        first = max(0, outline.index_at(start))
        texts = _stretches(view, first, outline.index_at(end) + 2)
        pieces = (known.pieces.get(text) or _encode(view, text) for text in texts)
        return {"data": _join(pieces, *positions.pair(view.source, _end_before(view, first)))}

    def _recall(self, view: View) -> _Known:
        known, steps = self._known.get(view.uri), view.analysis.space.steps
        return known if known and known.steps == steps else _Known(steps, {})


def _end_before(view: View, index: int) -> int:
    start, text = view.outline.statements[index - 1] if index else (0, "")
    return start + len(text)


def _stretches(view: View, first: int, stop: int) -> Iterator[str]:
    """Statements, each with all since the one before. After the last comes the rest of the text."""
    statements, text, end = view.outline.statements, view.source.text, _end_before(view, first)
    for start, statement in statements[first:stop]:
        yield text[end : (end := start + len(statement))]
    if stop > len(statements):
        yield text[end:]


def _encode(view: View, text: str) -> _Piece:
    source, positions = Source("", text), view.session.positions
    data: list[int] = []
    line = character = 0
    for word in words.Scan(text[: 2 * MAX_STATEMENT_LENGTH]).words:
        kind, declares = _INDEX[_type(view, word)], int(word.declares and word.role != words.KEYWORD)
        for part in _LINE.finditer(text, word.start, word.end):  # a token may not span lines
            at_line, at = positions.pair(source, part.start())
            length = positions.units(source, part.end()) - positions.units(source, part.start())
            data += at_line - line, at if at_line > line else at - character, length, kind, declares
            line, character = at_line, at
    end_line, end = positions.pair(source, len(text))
    return _Piece(data, end_line - line, end if end_line > line else end - character)


def _type(view: View, word: words.Word) -> str:
    if kind := _BY_TOKEN.get(word.token) or _BY_ROLE.get(word.role):
        return kind
    if word.name in ("true", "false", "none"):
        return "keyword"
    is_step = word.role == "step" or word.name in TASKS or word.name in view.analysis.space.steps
    return "type" if is_step and word.role != "operator" and word.role in (*PARTS, words.CONSTANT) else "enumMember"


def _join(pieces: Iterable[_Piece], lines: int, characters: int) -> list[int]:
    """`lines` and `characters` are the way from the last token, or from the file's start, to the next piece."""
    joined: list[int] = []
    for data, on_lines, on_characters in pieces:
        if data:
            first = len(joined)
            joined += data
            joined[first] += lines
            if not data[0]:
                joined[first + 1] += characters
            lines = characters = 0
        lines, characters = lines + on_lines, on_characters if on_lines else characters + on_characters
    return joined


def _shared(one: list[int], other: list[int]) -> int:
    """How many numbers they begin with in common, in whole tokens."""
    tokens = range(1, min(len(one), len(other)) // 5 + 1)
    return 5 * bisect_left(tokens, True, key=lambda n: one[: 5 * n] != other[: 5 * n])
