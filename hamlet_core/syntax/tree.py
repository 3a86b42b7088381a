"""The syntax tree. Offsets count from the statement's start, so a tree survives edits around it."""

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from hamlet_core.syntax.diagnostic import Diagnostic, Edit, Fix, Severity
from hamlet_core.syntax.source import Source, Span
from hamlet_core.syntax.terms import Term


class Node(NamedTuple):
    """A term as it was written. `children` are a compound's arguments or a list's items."""

    term: Term
    start: int
    end: int
    children: tuple["Node", ...] = ()
    depth: int = 0

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, in the order of the text."""
        yield self
        for child in self.children:
            yield from child.walk()

    def descend(self, path: tuple[int, ...]) -> "Node":
        """The node that these indices of children lead to, or the last one on the way there."""
        return self.children[path[0]].descend(path[1:]) if path and path[0] < len(self.children) else self


class Kind(Enum):
    """How firmly a statement holds."""

    FACT = "fact"
    STRICT = "strict rule"
    DEFEASIBLE = "defeasible rule"
    LIFT = "built-in rule"  # exactly as strong as the argument for its first premise


class Clause(NamedTuple):
    """One well-formed statement."""

    kind: Kind
    label: Node | None
    body: tuple[Node, ...]
    head: Node
    end: int


class Flaw(NamedTuple):
    """A diagnostic that is not yet tied to a file. `fix` is a title and the text for the flaw's place."""

    code: str
    message: str
    start: int
    end: int
    label: str = ""
    help: str = ""
    fix: tuple[str, str] | None = None
    severity: Severity = "error"

    def at(self, source: Source, offset: int) -> Diagnostic:
        """The diagnostic for a statement that starts at the offset."""
        span = Span(source, offset + self.start, offset + self.end)
        fixes = (Fix(self.fix[0], (Edit(span, self.fix[1]),)),) if self.fix else ()
        return Diagnostic(self.code, self.severity, self.message, span, self.label, help=self.help, fixes=fixes)
