"""The part that each word of a statement plays. It needs no parse, so it works on a statement half typed."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from hamlet_core.knowledge.conditions import NOT, STRUCTURAL
from hamlet_core.knowledge.vocabulary import VOCABULARY, Sort
from hamlet_core.syntax.parser import MAX_NESTING, token_pattern
from hamlet_core.syntax.terms import unquote

# Roles beyond the vocabulary's sorts.
KEYWORD, PREDICATE, VARIABLE, CONSTANT = "keyword", "predicate", "variable", "constant"
LABEL, LITERAL, SIGN, COMMENT = "label", "literal", "sign", "comment"
PATHS = ("rule file", "table", "related table")

_BEFORE_COLON = re.compile(r"\s*:")
_BEFORE_BRACKET = re.compile(r"\s*\(")
_DECLARING = {("step", 0), ("operator", 1), ("algorithm", 1), ("hyperparameter", 1), ("table", 0), ("isa", 1)}
_TRANSPARENT = ("", "prolog")  # `~(p)` and `prolog(p)` hold a premise


class Word(NamedTuple):
    """`name` is the text without quotes. `role` is one of the roles above, or the name of a sort."""

    start: int
    end: int
    name: str
    role: str
    token: str  # the grammar's terminal
    owner: str = ""  # the operator of a hyperparameter; `-` before a negated predicate
    declares: bool = False


@dataclass
class Call:
    """A bracket that is still open."""

    name: str
    index: int = 0
    lists: int = 0  # how many `[` are open within the argument
    arguments: dict[int, list[str]] = field(default_factory=dict)  # the words so far

    def first(self, index: int) -> str:
        """The first word of an argument."""
        return self.arguments.get(index, [""])[0]

    @property
    def sort(self) -> Sort | None:
        """What the vocabulary wants in the argument at hand."""
        parameters = VOCABULARY[self.name].parameters if self.name in VOCABULARY else ()
        return parameters[self.index][1] if self.index < len(parameters) else None


class Scan:
    """Reads a statement, or its beginning. Afterwards it tells what is expected next."""

    def __init__(self, text: str) -> None:
        self.words: list[Word] = []
        self.calls: list[Call] = []
        self.in_rule = False
        self.in_head = True
        self._text = text
        previous = ""
        for match in token_pattern().finditer(text):
            self._take(match, previous)
            previous = previous if match.lastgroup == "COMMENT" else match[0]

    @property
    def role(self) -> str:
        """The role that a word would have here."""
        call = next((call for call in reversed(self.calls) if call.name not in _TRANSPARENT), None)
        if call is None:
            return LITERAL
        if call.name in ("group", "time") and call.index == 0 and self.calls[0].name == "validation":
            return "column"
        if call.name in (NOT, *STRUCTURAL) and self.calls[0].name == "requires":
            return "condition" if call.name == NOT else "kin"
        sort = call.sort
        return (sort.item or sort).name if sort else CONSTANT

    def _take(self, match: re.Match[str], previous: str) -> None:
        token, text, call = match.lastgroup or "", match[0], self.calls[-1] if self.calls else None
        if token in ("COMMENT", "ENDLESS"):
            self.words.append(Word(*match.span(), "", COMMENT, token))
        elif token in ("NAME", "VARIABLE", "NUMBER", "STRING", "UNCLOSED"):
            self.words.append(self._word(match, token, previous))
        elif token in ("ARROW", "COMPARISON") or text in "-~":
            self.words.append(Word(*match.span(), text, SIGN, token))
            if token == "ARROW":
                self.in_head, self.calls = True, []
        elif text == "(" and len(self.calls) < MAX_NESTING:
            self.calls.append(Call(previous if previous[-1:].isalnum() or previous.endswith("_") else ""))
        elif call and text == ")":
            self.calls.pop()
        elif call and token in ("OPEN", "CLOSE"):
            call.lists = max(0, call.lists + (1 if token == "OPEN" else -1))
        elif call and text == "," and not call.lists:
            call.index += 1

    def _word(self, match: re.Match[str], token: str, previous: str) -> Word:
        name, (start, end) = match[0], match.span()
        if token == "NAME":
            # These begin a statement, whatever the one before left open.
            if _BEFORE_COLON.match(self._text, end):
                self.calls, self.in_rule, self.in_head = [], True, False
                return Word(start, end, name, LABEL, token, declares=True)
            called = _BEFORE_BRACKET.match(self._text, end)
            if self.calls and called and name in VOCABULARY and self._text[start - 1] in "\r\n":
                self.calls, self.in_rule, self.in_head = [], False, True
        elif token in ("STRING", "UNCLOSED"):
            name = unquote(name if token == "STRING" else name + '"')
        role = VARIABLE if token == "VARIABLE" else self.role
        call = self.calls[-1] if self.calls else None
        if call:
            call.arguments.setdefault(call.index, []).append(name)
        if role == LITERAL and token == "NAME":
            role = KEYWORD if name in VOCABULARY or name in _TRANSPARENT else PREDICATE
            return Word(start, end, name, role, token, "-" * (previous == "-"), self.in_head and not call)
        if call is None or role == VARIABLE:
            return Word(start, end, name, role, token)
        owner = call.first(0) if role == "hyperparameter" else ""
        return Word(start, end, name, role, token, owner, self.in_head and (call.name, call.index) in _DECLARING)
