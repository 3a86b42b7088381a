"""The part of a graph of supports that a labelling leaves open, and its independent pieces."""

from collections.abc import Hashable, Iterable, Iterator, Mapping

from hamlet_core.argumentation.grounded import N, Support
from hamlet_core.argumentation.status import Status

Supports = list[Support[int]]


def remainder(supports: Iterable[Support[N]], labels: Mapping[N, Status]) -> list[Support[N]]:
    """The supports of undecided nodes that have not failed, with only their undecided conditions."""
    defeated, undecided, accepted = Status
    return [
        (node, [n for n in needs if labels[n] is undecided], [n for n in against if labels[n] is undecided])
        for node, needs, against in supports
        if labels[node] is undecided
        and all(labels[n] is not defeated for n in needs)
        and all(labels[n] is not accepted for n in against)
    ]


def ties(supports: Iterable[Support[N]]) -> Iterator[tuple[N, N]]:
    """Each node with each of its conditions."""
    return ((node, other) for node, needs, against in supports for other in (*needs, *against))


class Pieces:
    """What some ties join, directly or through others. Importing networkx would take longer than most files."""

    def __init__(self, pairs: Iterable[tuple[Hashable, Hashable]] = ()) -> None:
        self._parent: dict[Hashable, Hashable] = {}
        for one, other in pairs:
            self.join(one, other)

    def of(self, member: Hashable) -> Hashable:
        """The same for all members of one piece."""
        parent = self._parent
        while member in parent:
            above = parent[member]
            parent[member] = parent.get(above, above)
            member = parent[member]
        return member

    def join(self, one: Hashable, other: Hashable) -> bool:
        """Whether they were apart until now."""
        one, other = self.of(one), self.of(other)
        if one != other:
            self._parent[other] = one
        return one != other
