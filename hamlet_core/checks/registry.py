"""The checks that every analysis runs."""

from collections.abc import Callable, Iterable, Iterator

from hamlet_core.compilation import Compilation
from hamlet_core.syntax.diagnostic import Diagnostic

CHECKS: tuple[Callable[[Compilation], Iterable[Diagnostic]], ...] = ()


def run_checks(compilation: Compilation) -> Iterator[Diagnostic]:
    """What the checks find. After a limit was hit they would only report its echoes."""
    for check in CHECKS if compilation.complete else ():
        yield from check(compilation)
