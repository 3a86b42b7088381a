"""Cubes where arguments have many attackers.

There a few choices end a branch, so a cheap branch matters more than a good choice. Each branch has a row with a bit
for each argument, and tables give the attacks of eight arguments at a time.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hamlet_core.abstract.cubes import Branches, CubeSearch, Expansion, masks
from hamlet_core.abstract.limits import Check
from hamlet_core.abstract.reduction import Part

Sets = NDArray[np.uint64]  # one in each row, with a bit for each argument

_BATCH = 1024


class _Branches(NamedTuple):
    chosen: Sets
    allowed: Sets  # may still be chosen
    threats: Sets  # must still be attacked
    open: Sets  # neither chosen nor attacked

    def rows(self, rows: NDArray[np.intp]) -> "_Branches":
        return _Branches(*(sets.take(rows, axis=0) for sets in self))


class DenseCubes(CubeSearch):
    """Each branch takes the threat with the fewest answers, and has a child for each."""

    def __init__(self, part: Part, stable: bool, given: list[int], check: Check) -> None:
        self._check = check
        size = len(part)
        attacks = np.zeros((size, size), bool)
        attacks[part.sources, part.targets] = True
        order = np.argsort(-(attacks | attacks.T).sum(axis=0), kind="stable")  # the most telling choices first
        self._places = np.argsort(order)
        attacks = attacks[order][:, order]
        itself = np.eye(size, dtype=bool)
        answers = attacks | itself if stable else attacks  # there every argument is a threat, which choosing it ends
        self._attackers = _packed(attacks.T)
        self._answerers = _packed(answers.T)
        self._untouched = _packed(~(attacks | itself))
        self._compatible = _packed(~(attacks | attacks.T | itself))
        self._later = _packed(~np.tri(size, dtype=bool))
        self._answered = _by_byte(_packed(answers), np.bitwise_or)
        self._answer_counts = _by_byte(answers.astype(np.uint8), np.add)
        nothing, everything = _packed(np.zeros((1, size), bool)), _packed(np.ones((1, size), bool))
        root = _Branches(nothing, _packed(~attacks.diagonal()[None]), everything if stable else nothing, everything)
        self._itself = _packed(itself)
        for at in self._places[given]:
            root = root.rows(np.flatnonzero(_any(root.allowed & self._itself[at])))
            root = self._choose(root, np.full(len(root.chosen), at))
        super().__init__(root if root.threats.any() else self._children(root, root.allowed)[1], _BATCH)

    def _expand(self, batch: Branches) -> Expansion:
        self._check()
        branches, size = _Branches(*batch), len(self._places)
        # Answer the threat with the fewest answers. A count past 128 wraps around, which only makes for a poor choice.
        counts = _look_up(self._answer_counts, branches.allowed, np.add)
        counts -= 1
        counts &= 127
        counts |= _unpacked(~branches.threats, size) * np.uint8(128)
        options = branches.allowed & self._answerers.take(counts.argmin(axis=1), axis=0)
        admissible = ~_any(branches.threats)
        options[admissible] = 0
        cubes = masks(_unpacked(branches.chosen[admissible])[:, self._places])
        return Expansion(cubes, *self._children(branches, options))

    def _children(self, branches: _Branches, options: Sets) -> tuple[int, _Branches]:
        rows, choices = np.divmod(np.flatnonzero(_unpacked(options).view(bool)), options.shape[1] * 64)
        children = branches.rows(rows)
        # The branch of each option rules out the earlier ones, so that no set is met twice.
        children.allowed[:] &= ~options.take(rows, axis=0) | self._later.take(choices, axis=0)
        return len(rows), self._pruned(self._choose(children, choices))

    def _choose(self, branches: _Branches, choices: NDArray[np.intp]) -> _Branches:
        still_open = branches.open & self._untouched.take(choices, axis=0)
        return _Branches(
            branches.chosen | self._itself.take(choices, axis=0),
            branches.allowed & self._compatible.take(choices, axis=0),
            (branches.threats | self._attackers.take(choices, axis=0)) & still_open,
            still_open,
        )

    def _pruned(self, branches: _Branches) -> _Branches:
        """An argument that nothing allowed attacks ends the branch if it is a threat, and bars its victims if not."""
        for is_last in (False, True):
            safe = branches.open & ~_look_up(self._answered, branches.allowed, np.bitwise_or)
            alive = np.flatnonzero(~_any(safe & branches.threats))
            branches = branches.rows(alive)
            if not is_last:
                branches.allowed[:] &= ~_look_up(self._answered, safe.take(alive, axis=0), np.bitwise_or)
        return branches


def _packed(flags: NDArray[np.bool_]) -> Sets:
    padded = np.pad(flags, ((0, 0), (0, -flags.shape[1] % 64)))
    return np.ascontiguousarray(np.packbits(padded, axis=1, bitorder="little")).view(np.uint64)


def _unpacked(sets: Sets, size: int | None = None) -> NDArray[np.uint8]:
    return np.unpackbits(sets.view(np.uint8), axis=1, count=size, bitorder="little")


def _any(sets: Sets) -> NDArray[np.bool_]:
    found = sets[:, 0].copy()
    for word in sets.T[1:]:  # reducing along so short an axis is several times slower
        found |= word
    return found.astype(bool)


def _by_byte(rows: NDArray[Any], fold: np.ufunc) -> NDArray[Any]:
    """For each byte of a set and each value of it, the rows of its members folded into one."""
    eights = np.pad(rows, ((0, -len(rows) % 8), (0, 0))).reshape(-1, 8, rows.shape[1])
    tables = np.zeros((len(eights), 256, rows.shape[1]), rows.dtype)
    for bit in range(8):
        tables[:, 1 << bit : 2 << bit] = fold(tables[:, : 1 << bit], eights[:, bit, None])
    return tables


def _look_up(tables: NDArray[Any], sets: Sets, fold: np.ufunc) -> NDArray[Any]:
    """For each set, the rows of its members folded into one."""
    values = sets.view(np.uint8).T[: len(tables)].astype(np.intp, order="C")
    total: NDArray[Any] = tables[0].take(values[0], axis=0)
    for table, value in zip(tables[1:], values[1:], strict=True):
        fold(total, table.take(value, axis=0), out=total)
    return total
