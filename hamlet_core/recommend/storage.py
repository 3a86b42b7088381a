"""The verified findings, kept beside the trials so that an editor can show them without training."""

import json
from collections.abc import Sequence
from contextlib import suppress
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

from hamlet_core.analysis import Analysis
from hamlet_core.argumentation.status import Status
from hamlet_core.errors import HamletError
from hamlet_core.files import write_text
from hamlet_core.recommend.merging import merged
from hamlet_core.recommend.preferences import settled
from hamlet_core.recommend.records import Finding, Recommendation, labels_in, read_statements
from hamlet_core.recommend.screening import defeats, screen, shortlist
from hamlet_core.search.conditions import conditions_of, still_hold
from hamlet_core.search.leaderboard import Entry, comparable_runs, leaderboard
from hamlet_core.search.store import store_path

FORMAT = 1
KINDS = ADVICE, AUDIT = "advice", "audit"
_KEPT = "conclusion", "method", "support", "evidence", "gain", "interval", "score"


class Tested(NamedTuple):
    """What verification has found on one run's data and folds."""

    findings: list[Finding]
    run: int  # the last whose trials were mined
    untested: int  # candidates that had no turn


def store_tested(analysis: Analysis, fingerprint: str, tested: Tested) -> None:
    """Replace what was stored. It can be found again, so a full or read-only disk is no reason to fail."""
    with suppress(OSError):
        write_record(analysis, ADVICE, tested._asdict() | {"fingerprint": fingerprint})


def read_tested(analysis: Analysis, fingerprint: str) -> Tested | None:
    """Findings from other data or settings count as absent, and so does a file that is damaged."""
    stored = read_record(analysis, ADVICE)
    with suppress(LookupError, ValueError, TypeError):
        if stored["fingerprint"] == fingerprint:
            return Tested(stored["findings"], int(stored["run"]), int(stored["untested"]))
    return None


def read_audit(analysis: Analysis) -> dict[str, Any]:
    """The last audit. Empty unless it was made on today's data and settings."""
    stored = read_record(analysis, AUDIT)
    with suppress(LookupError, TypeError, AttributeError):
        if still_hold(stored["conditions"], conditions_of(analysis), analysis.settings.left_out):
            return stored
    return {}


def all_advice(analysis: Analysis, entries: Sequence[Entry] | None = None) -> list[Recommendation]:
    """The stored findings, judged by today's rules. `entries` is the leaderboard, for a caller that has it."""
    runs = comparable_runs(analysis)
    tested = read_tested(analysis, runs[-1].fingerprint) if runs else None
    found = [*(tested.findings if tested else ()), *read_audit(analysis).get("findings", ())]
    if not found:
        return []
    # A run and an audit may settle one conflict in opposite ways. The side with the better pipeline has it.
    found.sort(key=lambda finding: -inf if finding.score is None else finding.score)
    findings = {labels_in(f.terms) if f.is_preference else f.term: f for f in found}.values()
    entries = leaderboard(analysis) if entries is None else entries
    space, best = analysis.space, next(iter(entries), None)
    # Screening first drops those that name what has left the space.
    rules = merged(space, [one for one in screen(analysis, findings) if not _is_overtaken(analysis, one, entries)])
    harmless = (rule for rule in rules if not (best and best.eligible and defeats(space, rule, best.configuration)))
    return [one for one in screen(analysis, harmless) if not one.known and not one.empties]


def stored_advice(analysis: Analysis, entries: Sequence[Entry] | None = None) -> list[Recommendation]:
    """The top ten. A store that cannot be read gives none."""
    try:
        return shortlist(all_advice(analysis, entries))
    except HamletError:
        return []


def advice_stamp(analysis: Analysis) -> tuple[int, ...]:
    """A value that changes whenever the stored findings or the audit do."""
    stamps = []
    for path in filter(None, (_path(analysis, kind) for kind in KINDS)):
        with suppress(OSError):
            stamps.append(path.stat().st_mtime_ns)
    return tuple(stamps)


def write_record(analysis: Analysis, kind: str, record: dict[str, Any]) -> None:
    """Keep a record with `findings` beside the trials."""
    if path := _path(analysis, kind):
        findings = [{key: getattr(finding, key) for key in _KEPT} for finding in record["findings"]]
        path.parent.mkdir(exist_ok=True)
        write_text(path, json.dumps(record | {"format": FORMAT, "findings": findings}))


def read_record(analysis: Analysis, kind: str) -> dict[str, Any]:
    """Empty where the file is absent, damaged or of another format."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        if (path := _path(analysis, kind)) and (stored := json.loads(path.read_bytes()))["format"] == FORMAT:
            return dict(stored, findings=[_finding(**entry) for entry in stored["findings"]])
    return {}


def _is_overtaken(analysis: Analysis, finding: Finding, entries: Sequence[Entry]) -> bool:
    """A `sup` is void once a trial that it would defeat has matched the best of its own side."""
    disputed = (e for e in entries if e.status is Status.UNDECIDED and e.state == "ok" and not e.under_floor)
    if finding.score is None or not (ahead := [e for e in disputed if (e.score or 0) >= finding.score]):
        return False
    space = settled(analysis, finding.terms).space
    return any(space.status(entry.configuration) is Status.DEFEATED for entry in ahead)


def _path(analysis: Analysis, kind: str) -> Path | None:
    return analysis.path and store_path(analysis.path).with_suffix(f".{kind}.json")


def _finding(
    conclusion: str, method: str, support: float, evidence: str, gain: float, interval: Any, score: float | None
) -> Finding:
    term, *more = read_statements(f"{conclusion}.")
    low, high = map(float, interval)
    figures = float(gain), (low, high), False, tuple(more), None if score is None else float(score)
    return Finding(term, str(method), float(support), str(evidence), *figures)
