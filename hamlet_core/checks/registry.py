"""The checks that every analysis runs."""

from collections.abc import Iterator

from hamlet_core.checks import conflict, defeated
from hamlet_core.checks.subject import Subject
from hamlet_core.compilation import Compilation
from hamlet_core.syntax.diagnostic import Diagnostic

CHECKS = (conflict.check, defeated.check)


def run_checks(compilation: Compilation) -> Iterator[Diagnostic]:
    """What the checks find. After a limit was hit they would only report its echoes."""
    subject = Subject(compilation)
    for check in CHECKS if compilation.complete else ():
        yield from check(subject)
