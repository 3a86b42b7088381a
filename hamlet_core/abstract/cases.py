"""A small or sparse part under assumptions: what follows from them, how it falls apart, and how to split it in cases.

It all rests on one fact. The extensions in which an argument is out are those of the framework without it that hold
one of its attackers. So an argument that is taken to be in or out leaves the framework, and only such a need stays.
Sets of arguments are masks.
"""

from collections.abc import Iterator
from heapq import heappop, heappush
from typing import NamedTuple

from hamlet_core.abstract.framework import Semantics
from hamlet_core.abstract.reduction import Part

_WIDEST = 40  # neighbours; past this, the order of elimination hardly matters and is slow to find


class Case(NamedTuple):
    """The extensions of the live arguments that hold nothing banned, and a member of each need."""

    live: int
    barred: int  # attacked by themselves, or by an argument that left undecided: no admissible set has them
    banned: int  # these, and those only assumed not to be in, which still count against maximality
    needs: frozenset[int]


class Step(NamedTuple):
    """A way to go on from a case: take these arguments to be in, out and not in."""

    accept: int = 0
    reject: int = 0
    ban: int = 0


class Outcome(NamedTuple):
    """Where a step leads."""

    accepted: int
    undecided: list[tuple[int, int]]  # sets that left undecided, each with those of its members that were not barred
    rest: list[Case]  # independent of each other


def _bits(mask: int) -> Iterator[int]:
    while mask:
        at = mask.bit_length() - 1
        yield at
        mask ^= 1 << at


def _union(masks: list[int], chosen: int) -> int:
    union = 0
    while chosen:
        at = chosen.bit_length() - 1
        union |= masks[at]
        chosen ^= 1 << at
    return union


def _elimination_ranks(neighbours: list[int]) -> list[int]:
    """Take out the argument with the fewest neighbours and join those, over and over. The last to go separate best."""
    neighbours = neighbours.copy()
    queue = sorted((mask.bit_count(), at) for at, mask in enumerate(neighbours))
    ranks: dict[int, int] = {}
    while queue:
        degree, at = heappop(queue)
        if at not in ranks and degree == neighbours[at].bit_count():
            ranks[at] = len(ranks)
            for other in _bits(neighbours[at] if degree <= _WIDEST else 0):
                neighbours[other] = (neighbours[other] | neighbours[at]) & ~(1 << other | 1 << at)
                heappush(queue, (neighbours[other].bit_count(), other))
    return [ranks[at] for at in range(len(neighbours))]


class Cases:
    """The reasoning, for one part and one semantics."""

    def __init__(self, part: Part, semantics: Semantics) -> None:
        self._semantics = semantics
        self._attackers, self._victims = [0] * len(part), [0] * len(part)
        selfish = 0
        for source, target in part.pairs():
            if source == target:
                selfish |= 1 << source
            else:
                self._attackers[target] |= 1 << source
                self._victims[source] |= 1 << target
        both = list(zip(self._attackers, self._victims, strict=True))
        self._neighbours = [attackers | victims for attackers, victims in both]
        self._unanswered = [attackers & ~victims for attackers, victims in both]
        self._rank = _elimination_ranks(self._neighbours)
        self.whole = Case((1 << len(part)) - 1, selfish, selfish, frozenset())

    def split(self, case: Case) -> list[Step]:
        """Steps that share out the case's extensions."""
        live, _, banned, needs = case
        # An undecided argument can leave only when all its attackers have a label, so those come first.
        stuck = self._stuck(live, banned)
        choice = _union(self._attackers, stuck) & live & ~stuck
        # Where only needs hold the pieces together, finish one piece first, so that the rest comes up again unchanged.
        choice = choice or (min(self._pieces(live, ()), key=int.bit_count) if needs else live)
        at = max(_bits(choice), key=self._rank.__getitem__)
        steps = [Step(accept=1 << at), Step(reject=1 << at)]
        if self._undecidable(live, case.barred) >> at & 1:
            steps.append(Step(ban=1 << at | self._attackers[at]))
        return steps

    def follow(self, case: Case, step: Step) -> Outcome | None:
        """All that the step forces, or None for a contradiction."""
        attackers, victims = self._attackers, self._victims
        live, barred, banned = case.live, case.barred, case.banned | step.ban
        accept, reject, needs = step.accept, step.reject, list(case.needs)
        accepted, undecided = 0, []
        changed = live if case is self.whole else _union(victims, step.ban & live)
        while True:
            beaten = _union(victims, accept)
            if accept & (banned | beaten | reject):
                return None
            reject = (reject | _union(attackers, accept)) & live & ~beaten
            needs += [attackers[at] for at in _bits(reject)]
            changed |= _union(victims, (beaten | reject) & live)
            accepted |= accept
            live &= ~(accept | beaten | reject)
            accept = reject = 0
            free = live & ~banned
            needs = [need & free for need in needs if not need & accepted]
            for need in needs:
                if not need:
                    return None
                if not need & (need - 1):
                    accept |= need
            hopeless = 0
            for at in _bits(changed & live):
                if not attackers[at] & free:  # it cannot be out
                    hopeless |= victims[at] & free
                    if self._semantics == "stable" or not (attackers[at] & live or barred >> at & 1):
                        accept |= 1 << at
            banned |= hopeless
            changed = _union(victims, hopeless)
            if accept or hopeless:
                continue
            if not banned & live:
                break
            if reject := banned & live & ~self._undecidable(live, barred):
                continue
            if not (closed := self._closed(live, self._stuck(live, banned))):
                break
            undecided.append((closed, closed & ~barred))
            live &= ~closed
            barred |= _union(victims, closed)
            banned |= barred
        rest = [
            Case(piece, barred & piece, banned & piece, frozenset(need for need in needs if need & piece))
            for piece in self._pieces(live, tuple(needs))
        ]
        return Outcome(accepted, undecided if self._semantics == "preferred" else [], rest)

    def seek_admissible(self, among: int, candidates: int) -> Iterator[bool]:
        """Try for an admissible set of candidates that is not empty, saying after each try whether it is one."""
        tries = [(0, 0, 0, candidates)]  # the set, what it attacks, what attacks it, what may join it
        while tries:
            chosen, beaten, threats, allowed = tries.pop()
            defences = (self._attackers[at] & allowed for at in _bits(threats & among & ~beaten))
            options = min(defences, key=int.bit_count, default=None) if chosen else allowed
            yield options is None
            for at in _bits(options or 0):
                allowed ^= 1 << at
                grown = chosen | 1 << at, beaten | self._victims[at], threats | self._attackers[at]
                tries.append((*grown, allowed & ~self._neighbours[at]))

    def _stuck(self, live: int, banned: int) -> int:
        """Those that can be neither in nor out."""
        free = live & ~banned
        return sum(1 << at for at in _bits(banned & live) if not self._attackers[at] & free)

    def _closed(self, live: int, chosen: int) -> int:
        """The largest subset that nothing else attacks."""
        dropped = sum(1 << at for at in _bits(chosen) if self._attackers[at] & live & ~chosen)
        while dropped:
            chosen &= ~dropped
            dropped = _union(self._victims, dropped) & chosen
        return chosen

    def _undecidable(self, live: int, barred: int) -> int:
        """Those that an extension might leave undecided.

        In a preferred one, such an argument is barred or has an undecided attacker that it does not attack in turn.
        Otherwise it would defend itself, and could be added.
        """
        if self._semantics != "preferred":
            return live if self._semantics == "complete" else 0
        doubtful = live & ~barred
        while doubtful:
            dropped = sum([1 << at for at in _bits(doubtful) if not self._unanswered[at] & live])
            live ^= dropped
            doubtful = _union(self._victims, dropped) & live & ~barred
        return live

    def _pieces(self, live: int, ties: tuple[int, ...]) -> list[int]:
        """The groups that neither attacks nor ties join."""
        pieces = []
        while live:
            piece = edge = live & -live
            while edge:
                edge = _union(self._neighbours, edge) & live & ~piece
                if not edge:
                    for tie in ties:
                        if tie & piece:
                            edge |= tie & ~piece
                piece |= edge
            pieces.append(piece)
            live ^= piece
        return pieces
