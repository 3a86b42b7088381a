"""A clause's meaning, and a rule: that meaning at its place in a file."""

from enum import IntEnum
from typing import NamedTuple

from hamlet_core.syntax.source import Source, Span
from hamlet_core.syntax.terms import (
    Compound,
    Predicate,
    Term,
    show,
)
from hamlet_core.syntax.tree import Clause, Flaw, Kind, Node

ALIASES = {"lightboost": "lightgbm"}  # other spellings of operators


class Origin(IntEnum):
    """Where a statement comes from, weakest first."""

    BUILT_IN = 0  # the lifting rules, and the facts that the data yields
    SHIPPED = 1
    LEARNED = 2
    USER = 3
    COMMAND_LINE = 4
    POLICY = 5


class Logic(NamedTuple):
    """What a clause says, in one spelling. It holds no place, so it is kept while the file is edited."""

    clause: Clause
    kind: Kind
    label: str | None
    head: Term
    name: str  # of the head's predicate, with a leading `-` if negated
    premises: tuple[Term, ...]
    assumed: tuple[Term, ...]
    tests: tuple[Compound, ...]
    ground: bool
    flaws: tuple[Flaw, ...]  # a clause with any is left out of the argumentation
    about: Predicate  # the head's, without its sign
    reads: tuple[Predicate, ...]  # the same for the premises and assumptions


class Rule:
    """A fact or rule at its place. Two rules are equal only if they are the same object."""

    __slots__ = ("logic", "origin", "source", "start")

    def __init__(self, logic: Logic, source: Source, start: int, origin: Origin) -> None:
        self.logic = logic
        self.source = source
        self.start = start
        self.origin = origin

    def __repr__(self) -> str:
        return f"Rule({self.span.text!r})"

    @property
    def label(self) -> str | None:
        """None for a fact."""
        return self.logic.label

    @property
    def title(self) -> str:
        """What messages call it: its label, or the fact itself."""
        return self.logic.label or show(self.logic.head)

    @property
    def span(self) -> Span:
        """The whole statement."""
        return Span(self.source, self.start, self.start + self.logic.clause.end)

    @property
    def head_span(self) -> Span:
        """The conclusion."""
        head = self.logic.clause.head
        return Span(self.source, self.start + head.start, self.start + head.end)

    def span_of(self, node: Node) -> Span:
        """A node of this rule's clause."""
        return Span(self.source, self.start + node.start, self.start + node.end)

    def argument_span(self, *path: int) -> Span:
        """An argument of the conclusion, or an item of it, or as near to that as the text has one."""
        return self.span_of(self.logic.clause.head.descend(path))
