"""The grounded labelling, in time linear in the size of the graph.

It works on supports: a node stands if, in one of its supports, all that it needs stand and all
that speak against it fall. An abstract argument has one support, which needs nothing and lists
its attackers. A node with several supports is a whole family of arguments at once, and gets the
best label among them.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from typing import TypeVar

from hamlet_core.argumentation.status import Status

N = TypeVar("N", bound=Hashable)
Support = tuple[N, Collection[N], Collection[N]]  # the node, what it needs, what speaks against it


def label(supports: Sequence[Support[N]]) -> dict[N, Status]:
    """The status of each node. Each must have a support that does not, through others, need the node itself."""
    needed_by: defaultdict[N, list[int]] = defaultdict(list)
    opposes: defaultdict[N, list[int]] = defaultdict(list)
    alive: defaultdict[N, set[int]] = defaultdict(set)
    waiting = []  # for each support, how many conditions are open; negative once it has failed
    for index, (node, needs, against) in enumerate(supports):
        alive[node].add(index)
        waiting.append(len(needs) + len(against))
        for other in needs:
            needed_by[other].append(index)
        for other in against:
            opposes[other].append(index)
    defeated, undecided, accepted = Status
    labels = dict.fromkeys(alive, undecided)
    news = [(node, accepted) for (node, _, _), count in zip(supports, waiting, strict=True) if not count]
    while news:
        weakened = set()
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
                    alive[owner].remove(index)
                    if alive[owner]:
                        weakened.add(owner)
                    else:
                        news.append((owner, defeated))
        suspects = [node for node in weakened if labels[node] is undecided]
        news = [(node, defeated) for node in _unfounded(suspects, supports, alive, needed_by, labels)]
    return labels


def _unfounded(
    suspects: list[N],
    supports: Sequence[Support[N]],
    alive: dict[N, set[int]],
    needed_by: dict[N, list[int]],
    labels: dict[N, Status],
) -> set[N]:
    """Which of the suspects, and of what rests on them, only a circle of needs holds up: no finite argument is left."""
    doubtful = set(suspects)
    lacking: defaultdict[int, int] = defaultdict(int)  # for each live support, how many of its needs are in doubt
    for node in suspects:  # the list grows as it is read
        for index in needed_by.get(node, ()):
            owner = supports[index][0]
            if index in alive[owner] and labels[owner] is Status.UNDECIDED:
                lacking[index] += 1
                if owner not in doubtful:
                    doubtful.add(owner)
                    suspects.append(owner)
    founded = [node for node in suspects if any(index not in lacking for index in alive[node])]
    for node in founded:  # so does this one
        if node in doubtful:
            doubtful.remove(node)
            for index in needed_by.get(node, ()):
                if index in lacking:
                    lacking[index] -= 1
                    if not lacking[index]:
                        founded.append(supports[index][0])
    return doubtful
