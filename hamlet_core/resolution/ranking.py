"""An order of labels, and how many more `sup` statements it must take to extend it."""

from collections.abc import Callable, Collection, Iterable

from hamlet_core.argumentation.preferences import Preferences, closure
from hamlet_core.resolution.supports import Pieces

Pair = tuple[str, str]  # winner and loser
Spend = Callable[[int], None]


class Ranking:
    """What some `sup` statements imply. `spend` is told of all work."""

    def __init__(self, pairs: list[Pair], spend: Spend) -> None:
        spend(len(pairs))
        self.pairs = pairs
        preferences = Preferences(pairs, ())
        self._beats, self._beaten_by = preferences.beats, preferences.beaten_by
        self._pieces = Pieces(pairs)
        self._spend = spend
        self._above: dict[str, set[str]] = {}
        self._below: dict[str, set[str]] = {}

    def above(self, label: str) -> set[str]:
        """The label and all that outrank it."""
        return self._reached(label, self._beaten_by, self._above)

    def below(self, label: str) -> set[str]:
        """The label and all that it outranks."""
        return self._reached(label, self._beats, self._below)

    def lacking(self, pairs: Collection[Pair]) -> list[Pair]:
        """The pairs that do not hold yet, less those that one statement and another of the pairs imply."""
        self._spend(len(pairs))
        kept = (
            (winner, loser)
            for winner, loser in sorted(pairs)
            if not any((winner, higher) in pairs for higher in self._beaten_by.get(loser, ()))
            and not any((lower, loser) in pairs for lower in self._beats.get(winner, ()))
        )
        return [(winner, loser) for winner, loser in kept if loser not in self.below(winner)]

    def fewest(self, lacking: Collection[Pair]) -> int:
        """A lower bound on the statements that make these pairs hold.

        One must end at or above each loser, one must start at or below each winner, and each joins at most two pieces.
        """
        self._spend(len(lacking))
        joined = Pieces()
        return max(
            self.entries({loser for _, loser in lacking}),
            _disjoint(map(self.below, sorted({winner for winner, _ in lacking}))),
            sum(joined.join(*map(self._pieces.of, pair)) for pair in lacking),
        )

    def entries(self, losers: set[str]) -> int:
        """A lower bound on the statements that give each of these a new superior."""
        highest = (loser for loser in sorted(losers) if losers.isdisjoint(self._beaten_by.get(loser, ())))
        return _disjoint(map(self.above, highest))

    def _reached(self, label: str, edges: dict[str, list[str]], known: dict[str, set[str]]) -> set[str]:
        if label not in known:
            known[label] = {label, *closure(label, edges)}
            self._spend(len(known[label]))
        self._spend(1 + len(known[label]) // 32)
        return known[label]


def _disjoint(sets: Iterable[set[str]]) -> int:
    """How many of the sets a greedy choice keeps apart."""
    count, taken = 0, set[str]()
    for members in sorted(sets, key=len):
        if taken.isdisjoint(members):
            count += 1
            taken |= members
    return count
