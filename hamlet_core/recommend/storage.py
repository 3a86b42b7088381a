"""The last mining's findings, kept beside the trials so that an editor can show them without mining."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hamlet_core.analysis import Analysis
from hamlet_core.files import write_text
from hamlet_core.knowledge.rules import interpret
from hamlet_core.knowledge.vocabulary import CONSTRAINTS
from hamlet_core.recommend.records import Finding, Recommendation
from hamlet_core.recommend.screening import screen, shortlist
from hamlet_core.syntax.parser import parse_clause
from hamlet_core.syntax.terms import Compound
from hamlet_core.syntax.tree import Clause

FORMAT = 1


def store_findings(analysis: Analysis, findings: Iterable[Finding]) -> None:
    """Replace what was stored for this rule file."""
    if path := _path(analysis):
        entries = [vars(finding) | {"term": finding.conclusion} for finding in findings]
        write_text(path, json.dumps({"format": FORMAT, "findings": entries}, indent=1))


def stored_advice(analysis: Analysis) -> list[Recommendation]:
    """The top ten of what the last mining found and that is still new.

    The file is only a copy of what the trials give, so one that is damaged or of another format counts as absent.
    """
    path = _path(analysis)
    try:
        stored = json.loads(path.read_bytes()) if path else {}
        findings = [_finding(**entry) for entry in stored["findings"]] if stored["format"] == FORMAT else []
    except (OSError, ValueError, LookupError, TypeError):
        return []
    return shortlist(screen(analysis, findings))


def advice_stamp(analysis: Analysis) -> int | None:
    """A value that changes whenever the stored findings do."""
    path = _path(analysis)
    try:
        return path.stat().st_mtime_ns if path else None
    except OSError:
        return None


def _path(analysis: Analysis) -> Path | None:
    return analysis.path and analysis.path.parent / ".hamlet" / f"{analysis.path.name}.advice.json"


def _finding(term: str, evidence: str, interval: list[float] | None, **rest: Any) -> Finding:
    """What is read here may be written into the user's rules, so nothing but a constraint passes."""
    clause = parse_clause(f"{term}.")
    logic = interpret(clause) if isinstance(clause, Clause) else None
    if not logic or logic.flaws or logic.name not in CONSTRAINTS or not isinstance(logic.head, Compound):
        raise ValueError(term)
    return Finding(
        logic.head, evidence=str(evidence), interval=(interval[0], interval[1]) if interval else None, **rest
    )
