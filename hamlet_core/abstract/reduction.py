"""What can be settled without search, and the independent parts that are left."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from hamlet_core.abstract.framework import Framework
from hamlet_core.argumentation.grounded import label
from hamlet_core.argumentation.status import Status

Part = Framework[int]  # its arguments are positions in the framework that it was cut from


class Reduction(NamedTuple):
    """Every extension is the grounded one together with an extension of each part."""

    grounded: list[int]
    parts: list[Part]  # smallest first


def grounded_labels(framework: Framework[Any]) -> dict[int, Status]:
    """The status of each position."""
    return label([(at, (), attackers) for at, attackers in enumerate(framework.attackers)])


def reduce(framework: Framework[Any]) -> Reduction:
    """Take out what the grounded labelling decides, and split the rest where no attack joins it."""
    labels = grounded_labels(framework)
    unseen = {at for at, status in labels.items() if status is Status.UNDECIDED}
    groups = []
    for at in labels:
        if at in unseen:
            groups.append(_take_reachable(at, unseen, framework.attackers, framework.victims))
    grounded = [at for at, status in labels.items() if status is Status.ACCEPTED]
    return Reduction(grounded, _cut(framework, sorted(groups, key=len)))


def upstream(framework: Framework[Any], position: int) -> Part:
    """The argument and all that a path of attacks leads from to it. Only stable semantics looks at anything else."""
    return _cut(framework, [_take_reachable(position, set(range(len(framework))), framework.attackers)])[0]


def _take_reachable(start: int, unseen: set[int], *links: Sequence[Iterable[int]]) -> list[int]:
    unseen.remove(start)
    group = [start]
    for at in group:  # the list grows as it is read
        for neighbours in links:
            found = unseen.intersection(neighbours[at])
            unseen -= found
            group += found
    return sorted(group)


def _cut(framework: Framework[Any], groups: list[list[int]]) -> list[Part]:
    """An attack between two arguments of the groups must lie within one."""
    if len(groups) == 1 and len(groups[0]) == len(framework):
        return [Framework(groups[0], framework.sources, framework.targets)]
    attacks: list[tuple[list[int], list[int]]] = [([], []) for _ in groups]
    owner, inner = [-1] * len(framework), [0] * len(framework)
    for number, group in enumerate(groups):
        for place, at in enumerate(group):
            owner[at], inner[at] = number, place
    for source, target in framework.pairs() if groups else ():
        if owner[source] == owner[target] >= 0:
            sources, targets = attacks[owner[source]]
            sources.append(inner[source])
            targets.append(inner[target])
    return [Framework(group, *ends) for group, ends in zip(groups, attacks, strict=True)]
