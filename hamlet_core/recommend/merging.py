"""From findings about single algorithms to the fewest rules that say the same."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from hamlet_core.recommend.records import Finding, term_of
from hamlet_core.recommend.screening import implies
from hamlet_core.space.constraints import Constraint
from hamlet_core.space.space import Space


def merged(space: Space, findings: Sequence[Finding]) -> list[Finding]:
    """What holds for every algorithm becomes one task-wide rule, and what follows from another is left out."""
    rules = [finding for finding in findings if not finding.is_preference]
    rules += _task_wide(space, rules)
    kept: list[Finding] = []
    for rule in reversed(rules):  # the wider ones are last
        if not any(_covers(space, other, rule) for other in kept):
            kept = [*(other for other in kept if not _covers(space, rule, other)), rule]
    kept.sort(key=lambda finding: (not finding.constraint.items, -(finding.gain or 0), finding.conclusion))
    return [*(finding for finding in findings if finding.is_preference), *kept]


def _covers(space: Space, one: Finding, other: Finding) -> bool:
    """A ban on an algorithm covers nothing: the user may want to keep it, and then needs the other rules."""
    stated = one.constraint
    return (
        bool(stated.items) and implies(space, stated, other.constraint) and not implies(space, None, other.constraint)
    )


def _task_wide(space: Space, findings: Sequence[Finding]) -> Iterator[Finding]:
    groups: dict[Constraint, dict[str, Finding]] = {}
    for finding in findings:
        if (constraint := finding.constraint).scope and constraint.items:
            groups.setdefault(constraint._replace(scope=space.task), {})[constraint.scope] = finding
    for wide, group in groups.items():
        rest = (name for name in space.algorithms if name not in group)
        if len(group) > 1 and all(implies(space, None, wide._replace(scope=name)) for name in rest):
            least = min(group.values(), key=lambda finding: finding.gain or 0)
            evidence = f"{least.evidence}; the least gain of {len(group)} algorithms"
            support = min(finding.support for finding in group.values())
            yield replace(least, term=term_of(wide), evidence=evidence, support=support)
