"""Two searches differ by luck and effort too. So a side has lost only once it has tried the winner's pipeline."""

from random import Random

from hamlet_core.recommend.lab import Lab, score_of
from hamlet_core.recommend.sides import Side, added, counterparts, projected
from hamlet_core.search.records import Trial
from hamlet_core.space.configuration import Configuration

_MIRRORED = 4


def mirrors(lab: Lab, start: Configuration, side: Side) -> list[Configuration]:
    """A few of the side's nearest configurations, always the same. One that gives the same model comes first."""

    def near(configuration: Configuration) -> list[Configuration]:
        return list(filter(lab.can_run, counterparts(configuration, side, lab.space, lab.shape)))

    found, region = near(start), side.within.get(start.pipeline.algorithm)
    if not found and region:  # an order is broken only where both its steps are present
        longer = {frozenset(one.stages): one for one in reversed(list(added(start, lab.space, region)))}
        found = [mirror for one in longer.values() for mirror in near(one)]
    if not found and region and not region.empty:  # several rules stand between
        inside = list(projected(start, region, lab.shape))
        found = [one for one in inside if side.holds(one) and lab.can_run(one)] or near(inside[0])
    Random(0).shuffle(found)
    found.sort(key=lambda one: (lab.key(one) != lab.key(start), len(one.stages)))
    return list({lab.key(one): one for one in found}.values())[:_MIRRORED]


def is_fair(lab: Lab, winner: Trial, loser: Trial, side: Side) -> bool:
    """Whether the loser's side has tried the winner's mirrors, which exist, and none that was cut short led."""
    results = [lab.result(mirror) for mirror in mirrors(lab, winner.configuration, side)]
    bar = score_of(loser) + lab.difference([(winner, loser)]).error
    return bool(results) and all(result and result.state != "timeout" and score_of(result) <= bar for result in results)
