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
    defeated, undecided, accepted = Status
    labels = dict.fromkeys(alive, undecided)
    news = [(node, accepted) for (node, _, _), count in zip(supports, waiting, strict=True) if not count]
    while True:
        while news:
            node, status = news.pop()
            if labels[node] is not undecided:
                continue
            labels[node] = status
            met, failed = (needed_by, opposes) if status is accepted else (opposes, needed_by)
            for index in met.get(node, ()):
                waiting[index] -= 1
                if not waiting[index]:
                    news.append((supports[index][0], accepted))
            for index in failed.get(node, ()):
                if waiting[index] > 0:
                    waiting[index] = -1
                    owner = supports[index][0]
                    alive[owner] -= 1
                    if not alive[owner]:
                        news.append((owner, defeated))
        if needed_by:
            news = [(node, defeated) for node in _unfounded(supports, waiting, needed_by, labels)]
        if not news:
            return labels


def _unfounded(
    supports: Sequence[Support[N]], waiting: list[int], needed_by: dict[N, list[int]], labels: dict[N, Status]
) -> Iterable[N]:
    """Open nodes that only a circle of needs holds up. No finite argument is left for them."""
    undecided = Status.UNDECIDED
    lacking: dict[int, int] = {}  # for each live support, how many of its needs are open
    for node, needers in needed_by.items():
        if labels[node] is undecided:
            for index in needers:
                if waiting[index] > 0:
                    lacking[index] = lacking.get(index, 0) + 1
    if not lacking:
        return ()
    doubtful = {node for node, status in labels.items() if status is undecided}
    ready = [index for index, count in enumerate(waiting) if count > 0 and index not in lacking]
    for index in ready:  # the list grows as it is read
        node = supports[index][0]
        if node in doubtful:
            doubtful.remove(node)
            for other in needed_by.get(node, ()):
                if other in lacking:
                    lacking[other] -= 1
                    if not lacking[other]:
                        ready.append(other)
    return doubtful
