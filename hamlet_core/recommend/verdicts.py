"""What an audit found, as it is printed, stored and shown in hovers. This needs only the standard library."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from hamlet_core.analysis import Analysis
from hamlet_core.explanation.wording import listed
from hamlet_core.knowledge.rules import Rule
from hamlet_core.recommend.preferences import open_conflicts
from hamlet_core.recommend.records import Finding, in_figures, labels_in, read_statements, written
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
    breaks: tuple[str, ...]  # the audited rules that defeat that pipeline

    @property
    def warns(self) -> bool:
        """Whether the defeated pipeline is clearly ahead, be the lead proven or not."""
        return self.gain < 0 and self.verdict in ("costs", "unproven")


class Verdict(NamedTuple):
    """One rule's comparisons, or with None those of all the audited rules together."""

    rule: str | None
    conclusion: str | None
    comparisons: list[Comparison]
    untested: str | None  # why there are none

    @property
    def title(self) -> str:
        """Such as `trees: forbidden([normalization], dt)`."""
        return f"{self.rule}: {self.conclusion}" if self.rule else "all these rules together"

    @property
    def notable(self) -> list[Comparison]:
        """For a rule on several algorithms, the overall one and the clear ones. For any other verdict, all."""
        is_whole = not self.rule or len(self.comparisons) == 2
        return [c for c in self.comparisons if is_whole or not c.algorithm or c.verdict == "gains" or c.warns]

    def breaking(self, comparison: Comparison) -> str:
        """Such as `breaks c8 and c10`, unless that is just the rule itself."""
        return "" if comparison.breaks == (self.rule,) else f"breaks {listed(comparison.breaks)}"

    def as_json(self) -> dict[str, Any]:
        """As `hamletc audit --json` prints it."""
        sides = [{"allowed": c.allowed._asdict(), "defeated": c.defeated._asdict()} for c in self.comparisons]
        return self._asdict() | {"comparisons": [c._asdict() | s for c, s in zip(self.comparisons, sides, strict=True)]}


class Weighing(NamedTuple):
    """An open conflict: each way to settle it, with the best that it allows, and the way that the data favours."""

    ways: dict[str, Best | None]
    favoured: Finding | None

    @property
    def outcome(self) -> str:
        """Such as `the data favours sup(a, b)`."""
        return f"the data favours {self.favoured.conclusion if self.favoured else 'neither side clearly'}"

    def as_json(self) -> dict[str, Any]:
        """As `hamletc audit --json` prints it."""
        sides = [{"conclusion": way, "best": best and best._asdict()} for way, best in self.ways.items()]
        return {"sides": sides} | {key: getattr(self.favoured, key, None) for key in ("conclusion", "gain", "interval")}


class Audit(NamedTuple):
    """`verdicts` has one for each rule and, if there are several, a last one for them all."""

    metric: str
    trials: int
    verdicts: list[Verdict]
    conflicts: list[Weighing]
    is_current: bool = True  # false once the constraints have changed

    def as_json(self) -> dict[str, Any]:
        """As `hamletc audit --json` prints it."""
        rules, conflicts = [one.as_json() for one in self.verdicts], [one.as_json() for one in self.conflicts]
        return {"metric": self.metric, "trials": self.trials, "rules": rules, "conflicts": conflicts}

    def about(self, rule: Rule) -> list[str]:
        """Sentences on the rule by itself, on what it costs together with others, and on its open conflicts."""
        own = [v for v in self.verdicts if (v.rule, v.conclusion) == (rule.label, show(rule.logic.head))]
        joint = [c for v in self.verdicts if not v.rule for c in v.comparisons if c.warns]
        found = [*(c for verdict in own for c in verdict.notable), *(c for c in joint if rule.label in c.breaks)]
        return [
            *(f"Untested: {verdict.untested}" for verdict in own if verdict.untested),
            *dict.fromkeys(self._sentence(rule, comparison) for comparison in found),
            *self._on_conflicts(rule),
        ]

    def _sentence(self, rule: Rule, c: Comparison) -> str:
        others = listed(f"`{label}`" for label in c.breaks if label != rule.label)
        scope = f"{f'For {c.algorithm}' if c.algorithm else 'Overall'}{f', together with {others}' * bool(others)}"
        return (
            f"{scope}, {_WORDS[c.verdict]}: {in_figures(self.metric, c.gain, c.interval)}. The best allowed pipeline "
            f"scored {figure(c.allowed.score)}, and the best defeated one {figure(c.defeated.score)}: "
            f"`{c.defeated.operators}`"
        )

    def _on_conflicts(self, rule: Rule) -> Iterator[str]:
        for conflict in self.conflicts:
            if any(rule.label in labels_in(read_statements(f"{way}.")) for way in conflict.ways):
                bests = (f"{figure(best.score)} under `{way}`" for way, best in conflict.ways.items() if best)
                yield f"In its open conflict, {conflict.outcome}. The best scores were {listed(bests) or 'none'}"


def store_audit(analysis: Analysis, run: Run, audit: Audit) -> None:
    """If nothing has changed, an earlier verdict stays until there is a new comparison to replace it."""
    earlier = stored_audit(analysis)
    same = earlier and earlier.is_current and read_audit(analysis)["conditions"] == run.conditions
    verdicts = {verdict.title: verdict for verdict in earlier.verdicts} if earlier and same else {}
    verdicts |= {one.title: one for one in audit.verdicts if one.comparisons or one.title not in verdicts}
    record = {
        "conditions": run.conditions,
        "metric": audit.metric,
        "trials": audit.trials,
        "constraints": _digest(analysis),
        "verdicts": sorted(verdicts.values(), key=lambda verdict: not verdict.rule),
        "conflicts": [conflict.ways for conflict in audit.conflicts],
        "findings": [conflict.favoured for conflict in audit.conflicts if conflict.favoured],
    }
    with suppress(OSError):  # the results are printed all the same
        write_record(analysis, AUDIT, record)


def stored_audit(analysis: Analysis) -> Audit | None:
    """The last audit on today's data and settings, less what is about rules that now say something else."""
    stored = read_audit(analysis)
    with suppress(LookupError, TypeError, ValueError, AttributeError):  # a damaged file counts as absent
        verdicts = [
            Verdict(rule, stated, [_comparison(*c) for c in found], untested)
            for rule, stated, found, untested in stored["verdicts"]
        ]
        labels, favoured = analysis.program.labels, {finding.conclusion: finding for finding in stored["findings"]}
        same = [v for v in verdicts if any(show(r.logic.head) == v.conclusion for r in labels.get(v.rule or "", ()))]
        for joint in (verdict for verdict in verdicts if not verdict.rule):
            if found := [c for c in joint.comparisons if {verdict.rule for verdict in same}.issuperset(c.breaks)]:
                same.append(joint._replace(comparisons=found))
        still_open = [set(map(written, ways)) for ways in open_conflicts(analysis)]
        conflicts = [
            Weighing(
                {way: best and _best(*best) for way, best in ways.items()},
                next((favoured[way] for way in ways if way in favoured), None),
            )
            for ways in stored["conflicts"]
            if set(ways) in still_open
        ]
        is_current = stored["constraints"] == _digest(analysis)
        return Audit(str(stored["metric"]), int(stored["trials"]), same, conflicts, is_current)
    return None


def _comparison(algorithm: str | None, verdict: str, gain: float, interval: Any, *rest: Any) -> Comparison:
    if verdict not in _WORDS:
        raise ValueError(verdict)
    (low, high), (allowed, defeated, breaks) = map(float, interval), rest
    sides = _best(*allowed), _best(*defeated)
    return Comparison(algorithm, verdict, float(gain), (low, high), *sides, tuple(map(str, breaks)))


def _best(operators: str, score: float) -> Best:
    return Best(str(operators), float(score))


def _digest(analysis: Analysis) -> str:
    stated = sorted(f"{show(claim.conclusion)} {claim.status}" for claim in analysis.space.constraints)
    return hashlib.sha256("\n".join(stated).encode()).hexdigest()
