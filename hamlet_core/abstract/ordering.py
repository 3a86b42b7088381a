"""Listing the arguments and attacks of a framework in another order, which changes a solver's time and no answer."""

from collections.abc import Callable
from typing import Any

from hamlet_core.abstract.configuration import Configuration
from hamlet_core.abstract.framework import A, Framework

_MEASURES: dict[str, Callable[[int, list[int], list[int]], int]] = {
    "difference": lambda at, attackers, victims: len(attackers) - len(victims),
    "made": lambda at, attackers, victims: len(victims),
    "mutual": lambda at, attackers, victims: bool(set(attackers).intersection(victims) - {at}),
    "received": lambda at, attackers, victims: len(attackers),
    "self": lambda at, attackers, victims: at in attackers,
}


def reorder(framework: Framework[A], configuration: Configuration) -> Framework[A]:
    """The same framework in the configuration's order. What the criteria leave tied keeps its order."""
    order = _ranked(framework, configuration.group("arguments"))
    place = _places(order)
    sources, targets = [place[at] for at in framework.sources], [place[at] for at in framework.targets]
    selector = configuration["attack-order"]
    if selector != "file":
        if selector in ("attacker", "target"):
            rank = _places(_ranked(framework, configuration.group("attacks")))
            keys = [rank[at] for at in (framework.sources if selector == "attacker" else framework.targets)]
        else:
            keys = [source * len(order) + target for source, target in zip(sources, targets, strict=True)]
        attacks = sorted(range(len(keys)), key=keys.__getitem__, reverse=selector == "inverse")
        sources, targets = [sources[at] for at in attacks], [targets[at] for at in attacks]
    return Framework([framework.arguments[at] for at in order], sources, targets)


def _ranked(framework: Framework[Any], weights: dict[str, float]) -> list[int]:
    order = list(range(len(framework)))
    # Sorting is stable, so the criterion with precedence is applied last.
    for criterion in sorted(weights, key=lambda name: (-abs(weights[name]), name))[::-1]:
        if weights[criterion]:
            values = list(map(_MEASURES[criterion], range(len(order)), framework.attackers, framework.victims))
            order.sort(key=values.__getitem__, reverse=weights[criterion] > 0)
    return order


def _places(order: list[int]) -> list[int]:
    return sorted(range(len(order)), key=order.__getitem__)
