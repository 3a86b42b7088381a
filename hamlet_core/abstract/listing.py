"""Every extension of a part that has many and does not fall apart, by taking the search for sparse cubes to its end."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from hamlet_core.abstract.cases import Cases
from hamlet_core.abstract.cubes import masks
from hamlet_core.abstract.framework import Semantics
from hamlet_core.abstract.limits import Check
from hamlet_core.abstract.reduction import Part
from hamlet_core.abstract.sparse_cubes import ALLOWED, OPEN, Links, Rows, SparseCubes

_REMEMBERED = 2**16  # sets of undecided arguments


class Listing(SparseCubes):
    """Its cubes are complete labellings, each once: the mask of what is in, and above it that of the undecided."""

    _WORK_PER_CUBE = 3

    def __init__(self, part: Part, semantics: Semantics, check: Check) -> None:
        self._semantics = semantics
        self._cases = Cases(part, semantics)
        both = enumerate(zip(part.attackers, part.victims, strict=True))
        # One that attacks itself is its own excuse for staying undecided.
        self._unanswered = Links(set(attackers) - (set(victims) - {at}) for at, (attackers, victims) in both)
        super().__init__(part, semantics == "stable", (), check)

    def extensions(self) -> Iterator[int]:
        """As masks. The search is for sets that are not empty, and the part must have no unattacked argument."""
        size, could_grow = len(self._numbers), lru_cache(_REMEMBERED)(self._has_admissible_set)
        is_empty_one = self._semantics != "stable"
        for _, cubes in self.batches():
            for cube in cubes:
                if self._semantics != "preferred" or not could_grow(cube >> size):
                    is_empty_one = self._semantics == "complete"
                    yield cube & ~(-1 << size)
        if is_empty_one:
            yield 0

    def _ends(self, states: Rows, is_due: Rows) -> tuple[Rows, list[int]]:
        is_over = (states.max(axis=0) <= OPEN) & (is_due == 0)  # no threat, and nothing left to choose
        complete = states.T[is_over]
        return is_over, masks(np.hstack([complete == ALLOWED, complete == OPEN]))

    def _new_threats(self, standing: Rows, allowed: Rows) -> Rows:
        """A preferred extension leaves an argument undecided only with an attacker that it does not attack in turn."""
        if self._semantics != "preferred":
            return super()._new_threats(standing, allowed)
        undecidable = standing
        for _ in range(2):
            undecidable = undecidable & self._unanswered.fold(undecidable)
        return standing & ~(undecidable | allowed)

    def _has_admissible_set(self, among: int) -> bool:
        for found in self._cases.seek_admissible(among, among & ~self._cases.whole.barred):
            if found:
                return True
            self._check()
        return False
