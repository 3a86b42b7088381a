"""The shape of every "unknown name" diagnostic: one for each name, with a fix that changes all its uses."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from hamlet_core.checks.wording import MAX_RELATED, code
from hamlet_core.explanation.wording import listed
from hamlet_core.knowledge.rules import ALIASES, Origin, Rule
from hamlet_core.syntax.diagnostic import Diagnostic, Edit, Fix, Label, Severity
from hamlet_core.syntax.source import Span
from hamlet_core.syntax.terms import Text, Variable, name_of, parts, show

_MAX_OFFERED = 12


class Use(NamedTuple):
    """A place where a name is used. It is not `spelled` there if a variable stands for it."""

    span: Span
    spelled: bool = True


def use_of(name: str, rule: Rule, position: int) -> Use:
    """The name within an argument of a rule's conclusion."""
    head = rule.logic.clause.head
    respelled = len(head.children) != len(parts(rule.logic.head))  # `mandatory([], A)` is read as `only([A])`
    for node in (head if respelled else head.children[position]).walk():
        if not node.children and type(node.term) is not Variable:
            written = name_of(node.term)
            if name in (written, ALIASES.get(written)):
                return Use(rule.span_of(node), rule.origin is not Origin.COMMAND_LINE)
    return Use(rule.argument_span(position), spelled=False)


def renaming(uses: Iterable[Use], name: str) -> tuple[Fix, ...]:
    """The fix that writes the name at each use, in quotes where there were quotes."""
    spans = dict.fromkeys(span for span, spelled in uses if spelled)
    edits = tuple(Edit(span, show(Text(name) if span.text[0] in "\"'" else name)) for span in spans)
    return (Fix(f"Change to {code(name)}", edits),) if edits else ()


def one_of(names: Collection[str], noun: str) -> str:
    """The valid names, where they are few enough to read."""
    if not 0 < len(names) <= _MAX_OFFERED:
        return ""
    return f"the {noun} are {listed(names, _MAX_OFFERED)}"


def unknown(kind: str, severity: Severity, message: str, uses: list[Use], meant: str | None, advice: str) -> Diagnostic:
    """`advice` is given where no name is close enough to be the one that was meant."""
    first, *others = dict.fromkeys(use.span for use in uses)
    return Diagnostic(
        kind,
        severity,
        message,
        first,
        related=tuple([Label(span, "also here") for span in others[:MAX_RELATED]]),
        help=f"did you mean {code(meant)}?" if meant else advice,
        fixes=renaming(uses, meant) if meant else (),
    )
