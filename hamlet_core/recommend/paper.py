"""The miner of the HAMLET paper, section 4.3: steps that are frequent among an algorithm's good or bad trials."""

from collections.abc import Iterable

from hamlet_core.explanation.wording import counted
from hamlet_core.knowledge.metrics import ceiling
from hamlet_core.recommend.patterns import frequent_sets, ordered_pairs
from hamlet_core.recommend.records import Finding, NoAdvice
from hamlet_core.space.configuration import Pipeline
from hamlet_core.syntax.terms import Compound, Items

GOOD = 0.7, 1.0
BAD = 0.0, 0.3
MIN_SUPPORT = 0.5

Steps = tuple[str, ...]


def mine(scored: Iterable[tuple[Pipeline, float]], metric: str) -> list[Finding]:
    """All the rules, by falling support; among equals, those that rest on more trials come first."""
    if ceiling(metric) != 1:
        raise NoAdvice(
            f"the paper's method calls scores from {GOOD[0]} to 1 good and from 0 to {BAD[1]} bad, but `{metric}` "
            "is not on that scale; it needs a run with a metric such as balanced_accuracy or r2"
        )
    bands: dict[tuple[str, tuple[float, float]], list[Steps]] = {}
    for (steps, algorithm), score in scored:
        for low, high in (GOOD, BAD):
            if low <= score <= high:
                bands.setdefault((algorithm, (low, high)), []).append(steps)
    ranked = []
    for (algorithm, band), trials in bands.items():
        sets = frequent_sets(trials, MIN_SUPPORT)
        patterns = [("mandatory" if band == GOOD else "forbidden", *found) for found in sets]
        if band == GOOD:
            patterns += [("mandatory_order", *found) for found in ordered_pairs(trials, MIN_SUPPORT)]
        for kind, steps, times in patterns:
            seen = f"{times:,} of {counted(len(trials), f'{algorithm} trial')}"
            evidence = f"Untested: seen in {seen} with {metric} from {band[0]:g} to {band[1]:g}"
            finding = Finding(Compound(kind, (Items(steps), algorithm)), "paper", times / len(trials), evidence)
            ranked.append(((-finding.support, -times, finding.conclusion), finding))
    return [finding for _, finding in sorted(ranked, key=lambda entry: entry[0])]
