"""Which of two arguments is weaker: the last-link elitist ordering.

Links that `sup` cannot tell apart share a rank. Each rank, and each set of ranks that an argument
ends in, is one bit, so that one argument is compared with thousands by a few integer operations.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import count

from hamlet_core.argumentation.arguments import Argument, Link
from hamlet_core.knowledge.rules import Origin

_Rank = tuple[str | None, Origin, str | None]  # label if any `sup` names it, origin, lifting rule


Strengths = tuple[int, dict[int, list[Argument]]]  # the bits of some arguments, and the arguments by their strength


class Preferences:
    """The `sup` statements, closed under transitivity. They must have no cycle."""

    def __init__(self, pairs: Iterable[tuple[str, str]], built_in: Collection[str]) -> None:
        self.beats: defaultdict[str, list[str]] = defaultdict(list)
        self.beaten_by: defaultdict[str, list[str]] = defaultdict(list)
        for winner, loser in pairs:
            self.beats[winner].append(loser)
            self.beaten_by[loser].append(winner)
        self.built_in = built_in  # the lifting rules whose names no rule of the file shadows

    def chain(self, winner: str, loser: str) -> list[str] | None:
        """The labels from winner down to loser, where `sup` statements lead from one to the other."""
        parent, queue = {winner: winner}, [winner]
        for label in queue:
            for lower in self.beats.get(label, ()):
                if lower not in parent:
                    parent[lower] = label
                    queue.append(lower)
            if loser in parent:
                break
        if loser not in parent or loser == winner:
            return None
        path = [loser]
        while path[-1] != winner:
            path.append(parent[path[-1]])
        return path[::-1]


class Ordering:
    """The strengths of some arguments."""

    def __init__(self, preferences: Preferences, arguments: Iterable[Argument]) -> None:
        self._preferences = preferences
        self._bits: dict[frozenset[_Rank], int] = {}
        self._strengths: dict[frozenset[Link], int] = {}
        for argument in arguments:
            if argument.last not in self._strengths:
                ranks = frozenset(map(self._rank, argument.last))
                self._strengths[argument.last] = self._bits.setdefault(ranks, len(self._bits))
        self._members = list(self._bits)
        # A rank has the bit of the strength that holds it alone, or else a spare one.
        self._ranks = {rank: bit for ranks, bit in self._bits.items() if len(ranks) == 1 for rank in ranks}
        spare = count(len(self._bits))
        self._holding: defaultdict[_Rank, int] = defaultdict(int)  # the strengths that hold it among others
        for ranks, bit in self._bits.items():
            for rank in ranks if len(ranks) > 1 else ():
                self._holding[rank] |= 1 << bit
                if rank not in self._ranks:
                    self._ranks[rank] = next(spare)
        # The ranks of each label, origin and lifting rule. There are many labels, so theirs are kept as numbers.
        self._of_label: dict[str | None, list[int]] = {}
        self._of_origin: defaultdict[Origin, int] = defaultdict(int)
        self._lifted_by: defaultdict[str, int] = defaultdict(int)
        for (label, origin, lifted_by), bit in self._ranks.items():
            self._of_label.setdefault(label, []).append(bit)
            self._of_origin[origin] |= 1 << bit
            if lifted_by:
                self._lifted_by[lifted_by] |= 1 << bit
        self._under = self._reach(preferences.beats)
        named = preferences.beaten_by.keys() & preferences.built_in
        self._over_lifted = {name: closure(name, preferences.beaten_by) for name in named}
        self._weaker: dict[int, int] = {}
        self._everything = sum(self._of_origin.values())
        self._under_origin = {o: sum(bits for other, bits in self._of_origin.items() if other < o) for o in Origin}

    def strength(self, argument: Argument) -> int:
        """The number of the argument's bit. Arguments with the same number compare alike."""
        return self._strengths[argument.last]

    def by_strength(self, arguments: Iterable[Argument]) -> Strengths:
        """Grouped, so that they are compared with another all at once."""
        present, groups = 0, dict[int, list[Argument]]()
        for argument in arguments:
            if (strength := self._strengths[argument.last]) not in groups:
                present |= 1 << strength
                groups[strength] = []
            groups[strength].append(argument)
        return present, groups

    def weaker_than(self, strength: int) -> int:
        """The bits of the strengths that are weaker: they hold a rank below each of this one's."""
        if strength not in self._weaker:
            below = self._everything
            for rank in self._members[strength]:  # the first one's number is shared, as it may be a long one
                below = self._below(rank) if below is self._everything else below & self._below(rank)
            for rank, holders in self._holding.items():
                if below >> self._ranks[rank] & 1:
                    below |= holders
            self._weaker[strength] = below
        return self._weaker[strength]

    def is_weaker(self, argument: Argument, other: Argument) -> bool:
        """Whether the first is weaker than the second."""
        return bool(self.weaker_than(self.strength(other)) >> self.strength(argument) & 1)

    def is_below(self, link: Link, other: Link) -> bool:
        """The same for two of the arguments' last links."""
        return bool(self._below(self._rank(other)) >> self._ranks[self._rank(link)] & 1)

    @cached_property
    def _over(self) -> dict[str, int]:
        return self._reach(self._preferences.beaten_by)

    def _rank(self, link: Link) -> _Rank:
        rule, lifted_by = link
        label, sups = rule.logic.label, self._preferences
        named = label in sups.beats or label in sups.beaten_by
        return label if named else None, rule.origin, lifted_by if lifted_by in sups.built_in else None

    def _below(self, rank: _Rank) -> int:
        """The ranks below this one, by the first that orders them: `sup`, `sup` on a lifting rule, origin."""
        label, origin, lifted_by = rank
        under, lower_origin = self._under.get(label or "", 0), self._under_origin[origin]
        if not lower_origin and not self._over_lifted:
            return under
        over = self._over.get(label or "", 0)
        policy = self._of_origin.get(Origin.POLICY, 0)
        under_lifted = sum(self._lifted_by[name] for name, above in self._over_lifted.items() if label in above)
        over_lifted = self._over.get(lifted_by, 0) if lifted_by else 0
        if origin is Origin.POLICY:
            over_lifted &= policy
        else:
            under_lifted &= ~policy
        by_lifting = under_lifted ^ over_lifted  # where it points both ways, it orders nothing
        return under | ~over & (under_lifted & by_lifting | lower_origin & ~by_lifting)

    def _reach(self, edges: dict[str, list[str]]) -> dict[str, int]:
        """For each label, the ranks of all labels that the edges lead to."""
        reached: dict[str, int] = {}
        stack = list(edges)
        while stack:
            label = stack[-1]
            if label in reached:
                stack.pop()
            elif waiting := [other for other in edges[label] if other in edges and other not in reached]:
                stack += waiting
            else:
                bits = 0
                for other in edges[label]:
                    bits = bits | reached.get(other, 0) if bits else reached.get(other, 0)
                    for bit in self._of_label.get(other, ()):
                        bits |= 1 << bit
                reached[stack.pop()] = bits
        return reached


def closure(start: str, edges: dict[str, list[str]]) -> set[str]:
    """The labels that one or more edges lead to."""
    found: set[str] = set()
    stack = [start]
    while stack:
        fresh = set(edges.get(stack.pop(), ())) - found
        found |= fresh
        stack += fresh
    return found
