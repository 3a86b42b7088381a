"""`catalog-name`: an `implementation` for an operator that the catalog already has."""

from collections.abc import Iterator

from hamlet_core.checks.fixes import removal
from hamlet_core.checks.subject import Subject
from hamlet_core.knowledge.catalog import OPERATORS
from hamlet_core.syntax.diagnostic import Diagnostic


def check(subject: Subject) -> Iterator[Diagnostic]:
    """A rule about `dt` must mean the same in every file."""
    for rule, (name, _) in subject.written("implementation"):
        if name in OPERATORS:
            message = f"`{name}` is in the catalog, so it cannot have another implementation"
            advice = f"give your operator a name of its own, such as `my_{name}`"
            yield Diagnostic("catalog-name", "error", message, rule.argument_span(0), help=advice, fixes=removal(rule))
