"""Diagnostics on a terminal."""

from collections.abc import Iterable
from typing import TextIO

from hamlet_core.syntax.diagnostic import Diagnostic


def print_diagnostics(diagnostics: Iterable[Diagnostic], stream: TextIO) -> None:
    """Print each diagnostic with its place."""
    for diagnostic in diagnostics:
        print(f"{diagnostic.severity}[{diagnostic.code}]: {diagnostic.message}", file=stream)
        print(f"  --> {diagnostic.span.place}", file=stream)
