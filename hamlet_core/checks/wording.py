"""Phrases and small fixes that several diagnostics share."""

from collections.abc import Collection
from itertools import islice

from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.space.constraints import constraint_of
from hamlet_core.syntax.diagnostic import Edit, Fix
from hamlet_core.syntax.source import Span
from hamlet_core.syntax.terms import NEGATION, Compound, Term, parts, show

MAX_RELATED = 8
_MAX_QUOTED = 80
_EVERY = {"classification": "every classifier", "regression": "every regressor"}


def code(text: str) -> str:
    """Text from a rule file, marked as such and cut to a readable length."""
    return f"`{_clip(text)}`"


def listed(words: Collection[str], joint: str = "and", most: int = 5) -> str:
    """`a, b and c`, with a count for what is past the first few."""
    shown = [_clip(word) for word in islice(words, most)]
    if len(words) > most:
        shown.append(f"{len(words) - most:,} more")
    return f"{', '.join(shown[:-1])} {joint} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def counted(number: int, noun: str) -> str:
    """`1 error`, `2 errors`."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def named(rule: Rule) -> str:
    """What a sentence calls a rule."""
    return "the data" if rule.origin is Origin.BUILT_IN else code(rule.title)


def says(conclusion: Term) -> str:
    """What a conclusion asks for, as the rest of a sentence about its rule."""
    if type(conclusion) is Compound and conclusion.name == "undercut":
        return f"sets {code(show(conclusion.args[0]))} aside"
    if type(conclusion) is Compound and conclusion.name == NEGATION:
        return f"denies {code(show(conclusion.args[0]))}"
    constraint = constraint_of(conclusion)
    if constraint is None:
        return f"says {code(show(conclusion))}"
    kind, items, scope, _ = constraint
    who = _EVERY.get(scope or "", _clip(scope or ""))
    if kind == "only":
        return f"allows only {listed(items)}"
    if kind == "restrict":
        return f"keeps {_clip(items[1])} of {_clip(items[0])} within {_clip(show(parts(conclusion)[2]))}"
    if kind == "mandatory":
        return f"needs {listed(items)} for {who}"
    if kind == "mandatory_order":
        return f"puts {_clip(' before '.join(items))} for {who}"
    return f"forbids {listed(items)}{' together' * (len(items) > 1)} for {who}" if items else f"bans {who}"


def removal(rule: Rule) -> tuple[Fix, ...]:
    """The fix that deletes a statement, and its line if it has one to itself. None where it is in no file."""
    if rule.origin is Origin.COMMAND_LINE:
        return ()
    source, start, end = rule.span
    (first, column), (last, past) = source.position(start), source.position(end)
    if not source.line(first)[:column].strip() and not source.line(last)[past:].strip():
        starts = source.line_starts
        start, end = starts[first], starts[last + 1] if last + 1 < len(starts) else len(source.text)
    return (Fix(f"Remove {code(rule.title)}", (Edit(Span(source, start, end), ""),)),)


def addition(rule: Rule, statement: str) -> Fix:
    """The fix that writes a statement on the line above a rule."""
    place = Span(rule.source, rule.start, rule.start)
    return Fix(f"Add {code(statement)}", (Edit(place, statement + rule.source.newline),))


def _clip(text: str) -> str:
    return text if len(text) <= _MAX_QUOTED else text[: _MAX_QUOTED - 2] + "…" + "`" * text.endswith("`")
