"""The `sup` statements that would settle the open conflicts. `check` offers the same ones as fixes."""

from hamlet_core.analysis import Analysis, with_edits
from hamlet_core.recommend.records import read_statements
from hamlet_core.syntax.diagnostic import append_lines
from hamlet_core.syntax.terms import Compound, show

Preference = tuple[Compound, ...]  # mostly one `sup`; more where a rule has several rivals


def open_conflicts(analysis: Analysis) -> list[tuple[Preference, ...]]:
    """For each conflict that `sup` can settle, the one or two ways to do so."""
    found = (d.fixes for d in analysis.diagnostics if d.code == "conflict" and d.fixes)
    texts = dict.fromkeys(tuple(sorted(fix.edits[0].text.strip() for fix in fixes)) for fixes in found)
    return [tuple(map(read_statements, ways)) for ways in texts]


def settled(analysis: Analysis, preference: Preference) -> Analysis:
    """The analysis with these statements added."""
    return with_edits(analysis, [append_lines(analysis.root, [f"{show(term)}." for term in preference])])
