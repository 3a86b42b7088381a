"""The diagnostic for a `use`, a `dataset` or a `table` whose file cannot be read."""

import os
from collections.abc import Iterable
from pathlib import Path

from hamlet_core.errors import HamletError, UnknownTarget
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.syntax.diagnostic import Diagnostic, replacement
from hamlet_core.syntax.spelling import Speller
from hamlet_core.syntax.terms import name_of, parts, quote


def unreadable(code: str, rule: Rule, error: HamletError, path: Path, shipped: Iterable[str] = ()) -> Diagnostic:
    """It points at the path or at the target. A misspelt path may have meant a file beside it, or a shipped one."""
    position = int(isinstance(error, UnknownTarget) or rule.logic.name == "table")
    span, written, advice = rule.argument_span(position), name_of(parts(rule.logic.head)[position]), ""
    if isinstance(error, UnknownTarget):
        meant = error.meant
    elif meant := _closest(written, [*shipped, *_neighbours(written, path)]):
        advice = f"did you mean `{quote(meant)}`?"
    fixes = (replacement(span, quote(meant)),) if meant and rule.origin is not Origin.COMMAND_LINE else ()
    return Diagnostic(code, "error", str(error), span, help=advice, fixes=fixes)


def _closest(written: str, known: list[str]) -> str | None:
    """A file's ending, or the `hamlet:` before a shipped name, is easily left out."""
    whole = (name for name in known if written in (os.path.splitext(name)[0], name.partition(":")[2]))
    return next(whole, None) or Speller().closest(written, known, likeness=0.8)


def _neighbours(written: str, path: Path) -> list[str]:
    """Where the path leads nowhere, the files of its kind in its folder, written as it is."""
    if os.path.exists(path):
        return []
    lead = written.removesuffix(path.name)
    names = next(os.walk(path.parent), ("", [], []))[2]
    return [lead + name for name in names if Path(name).suffix.lower() == path.suffix.lower() or not path.suffix]
