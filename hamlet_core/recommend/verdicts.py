"""What an audit found, as it is printed, stored and shown in hovers. This needs only the standard library."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from hamlet_core.analysis import Analysis
from hamlet_core.knowledge.rules import Rule
from hamlet_core.recommend.records import Finding, in_figures
from hamlet_core.recommend.storage import AUDIT, read_audit, write_record
from hamlet_core.search.records import Run
from hamlet_core.search.wording import figure
from hamlet_core.syntax.terms import show

_WORDS = {
    "gains": "it gains",
    "costs": "it costs",
    "harmless": "it is harmless",
    "unclear": "no clear effect",
    "unproven": "unproven, as one side was searched less",
}


class Best(NamedTuple):
    """The best that was found on one side."""

    operators: str
    score: float


class Comparison(NamedTuple):
    """The best allowed pipeline against the best defeated one, of one algorithm or, with None, of any."""

    algorithm: str | None
    verdict: str  # a key of _WORDS
    gain: float
    interval: tuple[float, float]
    allowed: Best
    defeated: Best


class Verdict(NamedTuple):
    """One rule's comparisons, or with None those of all the audited rules together."""

    rule: str | None
    conclusion: str | None
    comparisons: list[Comparison]

    @property
    def notable(self) -> list[Comparison]:
        """The overall one and the clear ones. A rule on one algorithm has that algorithm's, whatever it says."""
        is_single = len(self.comparisons) == 2
        return [c for c in self.comparisons if is_single or not c.algorithm or c.verdict in ("gains", "costs")]

    def as_json(self) -> dict[str, Any]:
        """As `hamletc audit --json` prints it."""
        sides = [{"allowed": c.allowed._asdict(), "defeated": c.defeated._asdict()} for c in self.comparisons]
        return self._asdict() | {"comparisons": [c._asdict() | s for c, s in zip(self.comparisons, sides, strict=True)]}


class Audited(NamedTuple):
    """The stored verdicts. `is_current` is false once the constraints have changed."""

    metric: str
    verdicts: list[Verdict]
    is_current: bool

    def about(self, rule: Rule) -> list[str]:
        """A sentence for each notable comparison. None remains once the rule says something else."""
        own = (v for v in self.verdicts if (v.rule, v.conclusion) == (rule.label, show(rule.logic.head)))
        return [
            f"{f'For {c.algorithm}' if c.algorithm else 'Overall'}, {_WORDS[c.verdict]}: "
            f"{in_figures(self.metric, c.gain, c.interval)}. The best allowed pipeline scored "
            f"{figure(c.allowed.score)}, and the best defeated one {figure(c.defeated.score)}: `{c.defeated.operators}`"
            for verdict in own
            for c in verdict.notable
        ]


def store_audit(analysis: Analysis, run: Run, verdicts: Sequence[Verdict], findings: Sequence[Finding]) -> None:
    """Replace the verdicts on these rules, and keep those on others if nothing has changed."""
    earlier, judged = stored_audit(analysis), {None, *(verdict.rule for verdict in verdicts)}
    same = earlier and earlier.is_current and read_audit(analysis)["conditions"] == run.conditions
    kept = [verdict for verdict in earlier.verdicts if verdict.rule not in judged] if earlier and same else []
    record = {"conditions": run.conditions, "metric": run.metric, "constraints": _digest(analysis)}
    with suppress(OSError):  # the results are printed all the same
        write_record(analysis, AUDIT, record | {"verdicts": [*kept, *verdicts], "findings": findings})


def stored_audit(analysis: Analysis) -> Audited | None:
    """The last audit on today's data and settings. A damaged file counts as absent."""
    stored = read_audit(analysis)
    with suppress(LookupError, TypeError, ValueError):
        verdicts = [
            Verdict(rule, stated, [_comparison(*c) for c in found]) for rule, stated, found in stored["verdicts"]
        ]
        return Audited(stored["metric"], verdicts, stored["constraints"] == _digest(analysis))
    return None


def _comparison(algorithm: str | None, verdict: str, gain: float, interval: list[float], *sides: Any) -> Comparison:
    if verdict not in _WORDS:
        raise ValueError(verdict)
    low, high = map(float, interval)
    return Comparison(algorithm, verdict, float(gain), (low, high), *(Best(str(o), float(s)) for o, s in sides))


def _digest(analysis: Analysis) -> str:
    stated = sorted(f"{show(claim.conclusion)} {claim.status}" for claim in analysis.space.constraints)
    return hashlib.sha256("\n".join(stated).encode()).hexdigest()
