"""Counting pipelines under conditions on structure, which make a step's operators depend on what came before.

Each thing that a condition or a ban watches for is a bit, and a memory is the bits that a choice of operators has set.
A pipeline counts once however many choices it has, so a state holds the set of all the memories that its steps allow.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from hamlet_core.errors import LimitError
from hamlet_core.space.orderings import Lengths, Orderings, State, bits

MAX_WORK = 600_000  # for one question; it takes about a second
TOO_TIED = "`previous` and `contains` tie too many steps together to count the pipelines"


class Option(NamedTuple):
    """One operator of a step: the bits that must be set before it, those that must not, and those that it sets."""

    needs: int
    shuns: int
    marks: int

    def fits(self, memory: int) -> bool:
        """Whether its conditions hold."""
        return memory & self.needs == self.needs and not memory & self.shuns


class Guards(NamedTuple):
    """`options` has those of each step. `fleeting` bits last for one step. No memory may hold all of a ban's bits."""

    options: tuple[tuple[Option, ...], ...]
    last: Option
    fleeting: int
    bans: frozenset[int]

    def after(self, memory: int, option: Option) -> int | None:
        """The memory once the operator has been added, if it may be."""
        if not option.fits(memory):
            return None
        memory = memory & ~self.fleeting | option.marks
        return None if any(memory & ban == ban for ban in self.bans) else memory


class Guarded(NamedTuple):
    """The fields of a State, and the memories."""

    available: int
    required: int
    exclusions: frozenset[int]
    memories: frozenset[int]


class GuardedOrderings:
    """What `Orderings` answers, for the orderings that have a choice of operators which meets the guards."""

    def __init__(self, plain: Orderings, guards: Guards) -> None:
        self._plain, self._guards = plain, guards
        self._known: dict[Guarded, Lengths] = {}
        self._dead: set[Guarded] = set()
        self._work = 0

    def place(self, state: Guarded, step: int) -> Guarded | None:
        """What may follow once the step has been placed next."""
        rest = self._plain.place(State(*state[:3]), step)
        if rest is None:
            return None
        options = self._guards.options[step]
        self._work += 1 + len(options) * len(state.memories) * (4 + len(self._guards.bans)) // 12
        reached = {self._guards.after(memory, option) for memory in state.memories for option in options}
        memories = frozenset([memory for memory in reached if memory is not None])
        return Guarded(*rest, memories) if memories else None

    def ends(self, state: Guarded) -> bool:
        """Whether the algorithm may come next."""
        return not state.required and any(map(self._guards.last.fits, state.memories))

    def possible(self, state: Guarded) -> bool:
        """Whether any ordering is left."""
        self._begin()
        return self._reaches_an_end(state)

    def lengths(self, state: Guarded | None) -> Lengths:
        """How many orderings of each length may follow."""
        self._begin()
        return self._count(state) if state else ()

    def choose(self, steps: Sequence[int], costs: Sequence[Sequence[float]]) -> tuple[int, ...] | None:
        """The cheapest options, one for each step, that are valid together."""
        best: dict[int, tuple[float, tuple[int, ...]]] = {0: (0, ())}
        for step, prices in zip(steps, costs, strict=True):
            earlier, best = best, {}
            for memory, (spent, chosen) in earlier.items():
                for index, price in enumerate(prices):
                    reached = self._guards.after(memory, self._guards.options[step][index])
                    if reached is not None and (reached not in best or spent + price < best[reached][0]):
                        best[reached] = spent + price, (*chosen, index)
        whole = [way for memory, way in best.items() if self._guards.last.fits(memory)]
        return min(whole)[1] if whole else None

    def _begin(self) -> None:
        self._work = 0
        if len(self._known) + len(self._dead) > MAX_WORK // 4:
            self._known, self._dead = {}, set()

    def _reaches_an_end(self, state: Guarded) -> bool:
        if self.ends(state):
            return True
        if state not in self._dead and self._is_hopeful(state):
            if any(self._reaches_an_end(rest) for rest, _ in self._moves(state)):
                return True
            self._dead.add(state)
        return False

    def _is_hopeful(self, state: Guarded) -> bool:
        """False where the algorithm, or a required step, needs something that is out of reach in any order."""
        if not self._plain.possible(State(*state[:3])):
            return False
        guards, within, lasting = self._guards, 0, ~self._guards.fleeting
        for memory in state.memories:
            within, lasting = within | memory, lasting & memory

        options = [option for step in bits(state.available) for option in guards.options[step]]
        lately = {marks & guards.fleeting for marks in (*state.memories, *(option.marks for option in options))}

        def may_fit(option: Option) -> bool:
            just_before = Option(option.needs & guards.fleeting, option.shuns, 0)
            is_in_reach = not option.needs & (~within | option.shuns) and not option.shuns & lasting
            return is_in_reach and any(map(just_before.fits, lately))

        while fresh := [option for option in options if option.marks & ~within and may_fit(option)]:
            for option in fresh:
                within |= option.marks
        self._work += len(options)
        return may_fit(guards.last) and all(any(map(may_fit, guards.options[s])) for s in bits(state.required))

    def _count(self, state: Guarded) -> Lengths:
        known = self._known.get(state)
        if known is None:
            counts = [int(self.ends(state))] + [0] * state.available.bit_count()
            for rest, alike in self._moves(state):
                for length, count in enumerate(self._count(rest), 1):
                    counts[length] += alike * count
            known = self._known[state] = tuple(counts)
        return known

    def _moves(self, state: Guarded) -> Iterator[tuple[Guarded, int]]:
        """Steps that nothing tells apart lead to the same counts, so one is placed for all of them."""
        if self._work > MAX_WORK:
            raise LimitError(TOO_TIED)
        excluded = 0
        for exclusion in state.exclusions:
            excluded |= exclusion
        kinds: dict[object, list[int]] = {}
        for step in bits(state.available):
            is_tied = self._plain.tied(step) & state.available or excluded >> step & 1
            kind = step if is_tied else (frozenset(self._guards.options[step]), state.required >> step & 1)
            kinds.setdefault(kind, []).append(step)
        self._work += 2 * state.available.bit_count()
        for steps in kinds.values():
            if rest := self.place(state, steps[0]):
                yield rest, len(steps)


@lru_cache(maxsize=32)
def guarded(plain: Orderings, guards: Guards) -> GuardedOrderings:
    """Shared, so that algorithms under the same conditions reuse each other's counts."""
    return GuardedOrderings(plain, guards)
