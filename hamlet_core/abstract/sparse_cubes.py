"""Cubes where arguments have few attackers.

There a choice has long chains of consequences, and a good choice is worth far more than it costs. Each argument has a
row with a bit, or a byte, for each branch, so that following one attack in all branches is one operation on a row.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hamlet_core.abstract.cubes import Branches, CubeSearch, Expansion, masks
from hamlet_core.abstract.limits import Check
from hamlet_core.abstract.reduction import Part

Rows = NDArray[Any]  # one for each argument

# An argument's state in a branch. A chosen one stays allowed, and a beaten one has none of these.
ALLOWED = 1
OPEN = 64  # neither chosen nor attacked by a chosen one
THREAT = 128  # open, but must be attacked

_BATCH = 2**19  # bytes of states
_UNFINISHED = 1 / 16  # of the branches; the last few chains of consequences are not worth waiting for


def _weights(threat: float, other: float, power: int) -> bytes:
    """By an open argument's state, with the number of its free answers in the low bits."""
    table = bytearray(256)
    for answers in range(1, OPEN):
        table[OPEN + THREAT + answers] = round(threat / answers**power)
        table[OPEN + answers] = round(other / answers**power)
    return bytes(table)


_LOSING_AN_ANSWER = _weights(96, 11.5, 2)
_BECOMING_A_THREAT = _weights(0, 16, 1)


def _opening_order(part: Part) -> list[int]:
    """First those without which much else is indefensible, so that the later branches have little left to choose."""
    attacks = np.zeros((len(part), len(part)), np.float32)
    attacks[part.sources, part.targets] = 1
    free, order = np.ones(len(part), np.float32), []
    while free.any():
        answers, victims = free @ attacks, attacks @ free
        if (lost := np.flatnonzero(free * ((answers == 0) @ attacks))).size:
            free[lost] = 0
            continue
        scarcity = 1 / np.maximum(answers, 1)
        scores = (answers + victims + 10 * scarcity @ attacks) * (attacks @ (victims * scarcity**2))
        order.append(int((free * (scores + 1)).argmax()))
        free[order[-1]] = 0
    return list(dict.fromkeys([*order, *range(len(part))]))


class Links:
    """A list of arguments for each argument. They are kept by column, longest list first, so that none is padded."""

    def __init__(self, lists: Iterable[Iterable[int]]) -> None:
        distinct = [sorted(set(linked)) for linked in lists]
        order = sorted(range(len(distinct)), key=lambda at: -len(distinct[at]))
        self._places = np.argsort(order)
        columns = zip_longest(*(distinct[at] for at in order))
        self._columns = [np.array([at for at in column if at is not None]) for column in columns]

    def fold(self, rows: Rows, fold: np.ufunc = np.bitwise_or) -> Rows:
        """For each argument, the rows of its list folded into one."""
        total = np.zeros_like(rows)
        for linked in self._gathered(rows):
            head = total[: len(linked)]
            fold(head, linked, head)
        return total.take(self._places, 0)

    def one_and_two(self, bits: Rows) -> tuple[Rows, Rows]:
        """Where at least one of its list has a bit, and where at least two have."""
        one, two = np.zeros_like(bits), np.zeros_like(bits)
        for linked in self._gathered(bits):
            head = one[: len(linked)]
            two[: len(linked)] |= head & linked
            head |= linked
        return one.take(self._places, 0), two.take(self._places, 0)

    def _gathered(self, rows: Rows) -> Iterator[Rows]:
        scratch = np.empty_like(rows)
        return (rows.take(column, 0, scratch[: len(column)], "clip") for column in self._columns)


class SparseCubes(CubeSearch):
    """Each branch chooses an argument or rules it out, and then draws the consequences."""

    def __init__(self, part: Part, stable: bool, given: Sequence[int], check: Check) -> None:
        self._check = check
        self._attackers = self._answerers = Links(part.attackers)
        self._victims = self._answered = Links(part.victims)
        if stable:  # there every argument is a threat, which choosing it ends
            self._answerers = Links([at, *linked] for at, linked in enumerate(part.attackers))
            self._answered = Links([at, *linked] for at, linked in enumerate(part.victims))
        size = len(part)
        self._work = (6 * size + len(part.sources)) / 550
        self._numbers = np.arange(size, dtype=np.uint16)[:, None]
        threats = set(range(size)) if stable else {other for at in given for other in part.attackers[at]}
        is_admissible = threats <= {other for at in given for other in (at, *part.victims[at])}
        # Then a branch for each argument that could be the first to join, which rules out the earlier ones.
        others = [at for at in _opening_order(part) if at not in given]
        roots = len(others) if is_admissible else 1
        allowed, forced = np.ones((size, roots), bool), np.zeros((size, roots), bool)
        if is_admissible:
            allowed[others], forced[others] = np.tri(roots, dtype=bool), np.eye(roots, dtype=bool)
        allowed[[source for source, target in part.pairs() if source == target]] = False
        forced[list(given)] = True
        everything = np.ones_like(allowed)
        planes = allowed, everything, everything & stable, forced, everything[0]
        super().__init__(self._follow(*(np.packbits(plane, -1) for plane in planes)), _BATCH // size)

    def _expand(self, batch: Branches) -> Expansion:
        self._check()
        states, is_due = np.ascontiguousarray(batch[0].T), batch[1]
        is_over, cubes = self._ends(states, is_due)
        allowed, unsettled, threats = (np.packbits(states & flag, 1) for flag in (ALLOWED, OPEN, THREAT))
        alive, ready = np.packbits(~is_over), ~np.packbits(is_due)
        choice = np.packbits(self._choices(states) == self._numbers, 1) & ready
        chosen = allowed, unsettled, threats, choice, alive
        ruled_out = allowed & ~choice, unsettled, threats, np.zeros_like(choice), alive & ready
        return Expansion(
            cubes, self._work * len(is_over), self._follow(*map(np.hstack, zip(chosen, ruled_out, strict=True)))
        )

    def _ends(self, states: Rows, is_due: Rows) -> tuple[Rows, list[int]]:
        """Which branches go no further, and their cubes."""
        is_over = states.max(axis=0) < THREAT
        return is_over, masks(states.T[is_over] == ALLOWED)

    def _new_threats(self, standing: Rows, allowed: Rows) -> Rows:
        """Those open arguments that must be attacked though they attack nothing chosen."""
        return np.zeros_like(standing)

    def _choices(self, states: Rows) -> NDArray[np.uint16]:
        """In each branch, the argument whose choice, and whose loss, narrow the rest down most."""
        free = ((states & (ALLOWED | OPEN)) == ALLOWED | OPEN).view(np.uint8)
        kinds = (self._answerers.fold(free, np.add) | (states & (OPEN | THREAT))).tobytes()
        loss, gain = (
            np.frombuffer(kinds.translate(weights), np.uint8).reshape(states.shape)
            for weights in (_LOSING_AN_ANSWER, _BECOMING_A_THREAT)
        )
        need = self._answered.fold(loss, np.add)  # a sum past 255 wraps around, which only makes for a poor choice
        worth = (need // 4 + 1) * free
        reach = self._attackers.fold(worth + gain, np.add) + self._victims.fold(worth, np.add)
        scores = np.multiply((reach | 1) * free, need | 1, dtype=np.uint16)
        choices: NDArray[np.uint16] = ((scores == scores.max(axis=0)) * self._numbers).max(axis=0)
        return choices

    def _follow(self, allowed: Rows, unsettled: Rows, threats: Rows, forced: Rows, alive: Rows) -> Branches:
        """Choose what is forced, and what that forces. Gives the surviving states, and whether more is due in each."""
        for turn in count():
            beaten, hostile = self._attackers.fold(forced), self._victims.fold(forced)
            allowed &= ~(beaten | hostile)
            failed = forced & ~allowed
            unsettled &= ~(forced | beaten)
            threats = (threats | hostile) & unsettled
            one, two = self._answerers.one_and_two(allowed)
            alive &= ~np.bitwise_or.reduce(failed | threats & ~one)
            barred = allowed & self._attackers.fold(unsettled & ~one)  # their attacker has no answer
            allowed ^= barred
            forced = allowed & unsettled & self._answered.fold(threats & ~two)  # a threat's only answer
            standing = unsettled & ~threats
            forced |= standing & ~self._attackers.fold(standing)  # an extension holds all that it defends
            threats |= (new := self._new_threats(standing, allowed))
            due = alive & np.bitwise_or.reduce(forced | barred | new)
            if turn and np.bitwise_count(due).sum() <= 8 * len(alive) * _UNFINISHED:
                break
        states = np.unpackbits(allowed, 1)
        states += np.unpackbits(unsettled, 1) * np.uint8(OPEN)
        states += np.unpackbits(threats, 1) * np.uint8(THREAT)
        survivors = np.flatnonzero(np.unpackbits(alive))
        return states.take(survivors, 1).T, np.unpackbits(due)[survivors]
