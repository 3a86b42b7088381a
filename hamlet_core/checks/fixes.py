"""Edits that several diagnostics offer."""

from hamlet_core.checks.wording import code
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.syntax.diagnostic import Edit, Fix, deletion
from hamlet_core.syntax.source import Span


def removal(rule: Rule) -> tuple[Fix, ...]:
    """The fix that deletes a statement, and its line if it has one to itself. None where it is in no file."""
    if rule.origin is Origin.COMMAND_LINE:
        return ()
    return (Fix(f"Remove {code(rule.title)}", (deletion(rule.span),)),)


def addition(rule: Rule, statement: str) -> Fix:
    """The fix that writes a statement on the line above a rule."""
    place = Span(rule.source, rule.start, rule.start)
    return Fix(f"Add {code(statement)}", (Edit(place, statement + rule.source.newline),))
