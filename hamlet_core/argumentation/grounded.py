"""The grounded labelling, in time linear in the size of the graph.

It works on supports: a node stands if, in one of its supports, all that it needs stand and all
that speak against it fall. An abstract argument has one support, which needs nothing and lists
its attackers. A node with several supports is a whole family of arguments at once, and gets the
best label among them.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import TypeVar

from hamlet_core.argumentation.status import Status

N = TypeVar("N", bound=Hashable)
Support = tuple[N, Collection[N], Collection[N]]  # the node, what it needs, what speaks against it


def label(supports: Sequence[Support[N]]) -> dict[N, Status]:
    """The status of each node. Every node that is mentioned must have a support of its own."""
    needed_by: defaultdict[N, list[int]] = defaultdict(list)
    opposes: defaultdict[N, list[int]] = defaultdict(list)
    alive: defaultdict[N, int] = defaultdict(int)
    waiting = []  # for each support, how many conditions are open; negative once it has failed
    for index, (node, needs, against) in enumerate(supports):
        alive[node] += 1
        waiting.append(len(needs) + len(against))
        for other in needs:
            needed_by[other].append(index)
        for other in against:
            opposes[other].append(index)
    labels = dict.fromkeys(alive, Status.UNDECIDED)
    news = [(node, Status.ACCEPTED) for (node, _, _), count in zip(supports, waiting, strict=True) if not count]
    while True:
        while news:
            node, status = news.pop()
            if labels[node] is not Status.UNDECIDED:
                continue
            labels[node] = status
            met, failed = (needed_by, opposes) if status is Status.ACCEPTED else (opposes, needed_by)
            for index in met.get(node, ()):
                waiting[index] -= 1
                if not waiting[index]:
                    news.append((supports[index][0], Status.ACCEPTED))
            for index in failed.get(node, ()):
                if waiting[index] > 0:
                    waiting[index] = -1
                    owner = supports[index][0]
                    alive[owner] -= 1
                    if not alive[owner]:
                        news.append((owner, Status.DEFEATED))
        if needed_by:
            news = [(node, Status.DEFEATED) for node in _unfounded(supports, waiting, needed_by, labels)]
        if not news:
            return labels


def _unfounded(
    supports: Sequence[Support[N]], waiting: list[int], needed_by: dict[N, list[int]], labels: dict[N, Status]
) -> Iterable[N]:
    """Open nodes that only a circle of needs holds up. No finite argument is left for them."""
    open_nodes = {node for node, status in labels.items() if status is Status.UNDECIDED}
    lacking = {
        index: sum(other in open_nodes for other in needs)
        for index, (node, needs, _) in enumerate(supports)
        if waiting[index] > 0 and node in open_nodes
    }
    ready = [index for index, count in lacking.items() if not count]
    while ready:
        node = supports[ready.pop()][0]
        if node in open_nodes:
            open_nodes.remove(node)
            for index in needed_by.get(node, ()):
                if index in lacking:
                    lacking[index] -= 1
                    if not lacking[index]:
                        ready.append(index)
    return open_nodes
