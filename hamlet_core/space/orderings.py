"""Counting the orderings of subsets of steps that meet some conditions, without listing them.

Steps are bits. Placing a step first rules out those that had to precede it, and what is left falls
into groups that no condition ties together. Each group is counted alone, once, and the groups'
orderings are interleaved by binomial coefficients.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from math import comb, factorial
from typing import NamedTuple

from hamlet_core.errors import LimitError

MAX_STEPS = 64
MAX_WORK = 600_000

Lengths = tuple[int, ...]  # how many orderings there are of each length, from 0


class State(NamedTuple):
    """What may still follow. No ordering holds all the steps of an exclusion."""

    available: int
    required: int
    exclusions: frozenset[int]


def bits(mask: int) -> Iterator[int]:
    """The numbers of the set bits, lowest first."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def settle(available: int, required: int, exclusions: Iterable[int]) -> State | None:
    """A state in its simplest form, or None where plainly no ordering is left."""
    wide = []
    for exclusion in exclusions:
        exclusion &= ~required  # those will be there anyway
        if not exclusion:
            return None
        if exclusion & (exclusion - 1):
            wide.append(exclusion)
        else:
            available &= ~exclusion
    if required & ~available:
        return None
    return State(available, required, frozenset([e for e in wide if not e & ~available]))


class Orderings:
    """`before[s]` holds the steps that may not come after step `s`."""

    def __init__(self, before: tuple[int, ...]) -> None:
        self._before = before
        self._tied = list(before)
        for step, earlier in enumerate(before):
            for other in bits(earlier):
                self._tied[other] |= 1 << step
        self._known: dict[State, Lengths] = {}
        self._work = 0

    def place(self, state: State, step: int) -> State | None:
        """What may follow once the step has been placed next."""
        bit = 1 << step
        available, required, exclusions = state
        if not available & bit:
            return None
        available &= ~(bit | self._before[step])
        return settle(available, required & ~bit, [exclusion & ~bit for exclusion in exclusions])

    def tied(self, step: int) -> int:
        """The steps that may not come after this one, or before it."""
        return self._tied[step]

    def ends(self, state: State) -> bool:
        """Whether the algorithm may come next."""
        return not state.required

    def possible(self, state: State) -> bool:
        """Whether any ordering is left. If one is, so is one of the required steps alone."""
        left = state.required
        while free := sum(1 << step for step in bits(left) if not self._before[step] & left):
            left ^= free
        return not left

    def lengths(self, state: State | None) -> Lengths:
        """How many orderings of each length may follow."""
        self._work = 0
        if len(self._known) > MAX_WORK // 4:
            self._known.clear()
        return self._count(state) if state else ()

    def _count(self, state: State) -> Lengths:
        known = self._known.get(state)
        if known is None:
            groups, loose = self._groups(state)
            if groups == [state.available]:
                known = self._count_group(state)
            else:
                known = _loose(loose.bit_count(), (loose & state.required).bit_count())
                for group in groups:
                    own = frozenset([exclusion for exclusion in state.exclusions if exclusion & group])
                    known = _interleave(known, self._count(State(group, state.required & group, own)))
            self._known[state] = known
        return known

    def _count_group(self, state: State) -> Lengths:
        size = state.available.bit_count()
        self._work += size * (1 + len(state.exclusions) // 8)
        if self._work > MAX_WORK:
            raise LimitError("the constraints tie too many steps together to count the pipelines")
        counts = [int(not state.required)] + [0] * size
        for step in bits(state.available):
            if rest := self.place(state, step):
                for length, count in enumerate(self._count(rest), 1):
                    counts[length] += count
        return tuple(counts)

    def _groups(self, state: State) -> tuple[list[int], int]:
        """The groups of steps that conditions tie together, and the steps that none mentions."""
        groups, loose, left = [], 0, state.available
        while left:
            group = fresh = left & -left
            while fresh:
                reached = 0
                for step in bits(fresh):
                    reached |= self._tied[step]
                for exclusion in state.exclusions:
                    if exclusion & fresh:
                        reached |= exclusion
                fresh = reached & left & ~group
                group |= fresh
            left ^= group
            if group & (group - 1):
                groups.append(group)
            else:
                loose |= group
        return groups, loose


@lru_cache(maxsize=32)
def orderings(before: tuple[int, ...]) -> Orderings:
    """Shared, so that algorithms, and versions of a file being edited, reuse each other's counts."""
    return Orderings(before)


@lru_cache(maxsize=1024)
def _loose(steps: int, required: int) -> Lengths:
    optional = steps - required
    return tuple(comb(optional, n - required) * factorial(n) if n >= required else 0 for n in range(steps + 1))


def _interleave(first: Lengths, second: Lengths) -> Lengths:
    counts = [0] * (len(first) + len(second) - 1)
    for i, left in enumerate(first):
        if left:
            for j, right in enumerate(second):
                counts[i + j] += left * right * comb(i + j, i)
    return tuple(counts)
