"""A backtracking search for admissible sets that works on thousands of branches at once, in NumPy.

On frameworks without structure a SAT solver learns little from a conflict, and a branch here costs a small share of
one. The search only prunes: it leaves a few sets, the cubes, and the SAT solver finds the extensions around each.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Branches = tuple[NDArray[Any], ...]  # each has a row for each branch

_SAMPLE = 256
_HOPELESS = 1e11


class Expansion(NamedTuple):
    """What became of some branches."""

    cubes: list[int]  # masks
    work: float  # a unit is about a twentieth of a SAT solver's conflict
    children: Branches  # those that may lead somewhere


class CubeSearch(ABC):
    """Every extension that holds the given positions, and more, holds one of the cubes."""

    _WORK_PER_CUBE = 300  # a call of the SAT solver

    def __init__(self, start: Branches, batch: int) -> None:
        self._start = start
        self._batch = batch

    def cost(self) -> float:
        """About how much work the search takes, from following a sample of its branches down."""
        random = np.random.default_rng(0)
        branches, weight, total = self._start, 1.0, 0.0
        while count := len(branches[0]):
            if count > _SAMPLE:
                weight *= count / _SAMPLE
                branches = _rows(branches, random.choice(count, _SAMPLE, replace=False))
            cubes, work, branches = self._expand(branches)
            total += weight * (work + self._WORK_PER_CUBE * len(cubes))
            if total > _HOPELESS:
                return float("inf")
        return total

    def batches(self) -> Iterator[tuple[float, list[int]]]:
        """For each batch, its work and its cubes."""
        stack = [self._start] if len(self._start[0]) else []
        while stack:
            taken, room = [], self._batch
            while stack and room:
                if len((branches := stack.pop())[0]) > room:
                    stack.append(_rows(branches, slice(-room)))
                    branches = _rows(branches, slice(-room, None))
                taken.append(branches)
                room -= len(branches[0])
            cubes, work, children = self._expand(tuple(map(np.concatenate, zip(*taken, strict=True))))
            if len(children[0]):
                stack.append(children)
            yield work + self._WORK_PER_CUBE * len(cubes), cubes

    @abstractmethod
    def _expand(self, batch: Branches) -> Expansion:
        """Take each branch one choice further, unless it is a cube."""


def masks(flags: NDArray[Any]) -> list[int]:
    """Each row as an integer, with its first column in the lowest bit."""
    return [int.from_bytes(row.tobytes(), "little") for row in np.packbits(flags, axis=1, bitorder="little")]


def _rows(branches: Branches, rows: slice | NDArray[np.intp]) -> Branches:
    return tuple(array[rows] for array in branches)
