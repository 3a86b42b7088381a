"""The last mining's findings, kept beside the trials so that an editor can show them without mining."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from hamlet_core.analysis import Analysis
from hamlet_core.errors import HamletError
from hamlet_core.files import write_text
from hamlet_core.knowledge.rules import interpret
from hamlet_core.knowledge.vocabulary import CONSTRAINTS
from hamlet_core.recommend.records import Finding, Recommendation
from hamlet_core.recommend.screening import screen, shortlist
from hamlet_core.search.leaderboard import comparable_runs
from hamlet_core.search.records import Run
from hamlet_core.search.store import store_path
from hamlet_core.syntax.parser import parse_clause
from hamlet_core.syntax.terms import Compound
from hamlet_core.syntax.tree import Clause

FORMAT = 1


def store_findings(analysis: Analysis, run: Run, findings: Iterable[Finding]) -> None:
    """Replace what was stored. It can be mined again, so a full or read-only disk is no reason to fail."""
    if path := _path(analysis):
        entries = [vars(finding) | {"term": finding.conclusion} for finding in findings]
        with suppress(OSError):
            write_text(path, json.dumps({"format": FORMAT, "fingerprint": run.fingerprint, "findings": entries}))


def stored_advice(analysis: Analysis) -> list[Recommendation]:
    """The top ten of what the last mining found and that is still new.

    Findings from other data or settings count as absent, and so does a file that is damaged or of another format.
    """
    if not (path := _path(analysis)):
        return []
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] != FORMAT or stored["fingerprint"] != comparable_runs(analysis)[-1].fingerprint:
            return []
        findings = [_finding(**entry) for entry in stored["findings"]]
    except (HamletError, OSError, ValueError, LookupError, TypeError):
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
    return analysis.path and store_path(analysis.path).with_suffix(".advice.json")


def _finding(term: str, evidence: str, interval: list[float] | None, **rest: Any) -> Finding:
    """What is read here may be written into the user's rules, so nothing but a constraint passes."""
    clause = parse_clause(f"{term}.")
    logic = interpret(clause) if isinstance(clause, Clause) else None
    if not logic or logic.flaws or logic.name not in CONSTRAINTS or not isinstance(logic.head, Compound):
        raise ValueError(term)
    return Finding(
        logic.head, evidence=str(evidence), interval=(interval[0], interval[1]) if interval else None, **rest
    )
