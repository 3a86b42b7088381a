"""Extensions of one part, found by a SAT solver that keeps what it learns from call to call."""

from collections.abc import Collection, Iterator
from itertools import islice, repeat

from hamlet_core.abstract.configuration import Configuration
from hamlet_core.abstract.encodings import ADMISSIBLE, LEANEST, admissible_clauses, complete_clauses, stable_clauses
from hamlet_core.abstract.framework import Semantics, members
from hamlet_core.abstract.limits import Check
from hamlet_core.abstract.oracle import Oracle
from hamlet_core.abstract.ordering import reorder
from hamlet_core.abstract.reduction import Part

_LARGEST_FOR_CUBES = 1000  # arguments; the tables take space quadratic in this
_SETTING_UP = 600_000  # the credit at which it pays to import NumPy and estimate the cubes' work
_SPARSE = 12  # attacks an argument
_MOST_LINKS = 62  # attackers or victims of one argument; sparse cubes count them in six bits


class Search:
    """Good for one question, as it blocks what it has found. Sets of arguments are masks over `self.part`."""

    def __init__(self, part: Part, semantics: Semantics, configuration: Configuration, check: Check) -> None:
        self.part = part = reorder(part, configuration)
        self._size = len(part)
        self._semantics = semantics
        self._check = check
        self._oracle = Oracle(configuration, check)
        stable, encoding, phase = semantics == "stable", configuration["encoding"], configuration["phase"]
        if stable:
            clauses = stable_clauses(part)
        elif encoding == ADMISSIBLE and semantics == "preferred":
            clauses, phase = admissible_clauses(part), "in"  # otherwise a set would grow by one argument a call
        else:
            clauses = complete_clauses(part, LEANEST if encoding == ADMISSIBLE else encoding)
        self._oracle.add_all(clauses)
        if phase != "solver":
            sign = 1 if phase == "in" else -1
            self._oracle.prefer([sign * variable for variable in range(1, self._size + 1)])
            if not stable:
                self._oracle.prefer([-sign * (self._size + variable) for variable in range(1, self._size + 1)])

    def extensions(self, holding: Collection[int] = ()) -> Iterator[int]:
        """Each one that holds all those arguments, once."""
        given = [variable for variable, argument in enumerate(self.part.arguments, 1) if argument in holding]
        # The empty set is preferred only if nothing else is, and finding that out by growing it would search twice.
        only_empty = self._semantics == "preferred" and not given
        if only_empty:
            self._oracle.add(list(range(1, self._size + 1)))
        for model in self._models(given):
            if self._semantics == "preferred":
                model = self._grown(model)
            elif self._semantics == "stable":  # none holds another, so the shorter clause will do
                self._oracle.add([-literal for literal in model[: self._size] if literal > 0])
            else:
                self._oracle.add([-literal for literal in model[: self._size]])
            only_empty = False
            yield self._mask(model)
        if only_empty:
            yield 0

    def lacking(self, argument: int) -> int | None:
        """An extension without the argument, if there is one."""
        variable = self.part.arguments.index(argument) + 1
        if self._semantics != "preferred":
            return next(map(self._mask, self._models([], -variable)), None)
        # What attacks the argument stays without it however it grows. Failing that, only growing tells.
        for assumption in (variable + self._size, -variable):
            for model in self._models([], assumption):
                model = self._grown(self._grown(model, assumption))
                if model[variable - 1] < 0:
                    return self._mask(model)
        return None

    def _grown(self, model: list[int], *assumptions: int) -> list[int]:
        """A largest model that holds this one. It and its subsets are blocked from now on."""
        size, victims = self._size, self.part.victims
        while True:
            self._oracle.add([-literal for literal in model[:size] if literal < 0])
            inside = [literal for literal in model[:size] if literal > 0]
            is_stable = len(inside) + len(set().union(*[victims[variable - 1] for variable in inside])) == size
            if is_stable or not (larger := next(self._models(inside, *assumptions), None)):
                return model
            model = larger

    def _models(self, given: list[int], *assumptions: int) -> Iterator[list[int]]:
        """Models in which the given variables are in, until there is none. The caller blocks each before the next."""
        turns, is_last = self._cube_turns(given), False
        while not is_last:
            model = self._oracle.attempt([*assumptions, *given])
            if model is False:
                return
            if model:
                yield model
            else:
                cubes, is_last = next(turns)
                for cube in cubes:
                    yield from self._models(list(members(cube, range(1, self._size + 1))), *assumptions)
        # The cubes are done, and they cover all but the given set itself.
        exactly = [variable if variable in given else -variable for variable in range(1, self._size + 1)]
        while (model := self._oracle.attempt([*assumptions, *exactly])) is not False:
            if model:
                yield model
        if assumptions or given:  # the SAT solver has not seen the proof, and must not be asked for it again
            self._oracle.add([-literal for literal in (*assumptions, *given)])

    def _cube_turns(self, given: list[int]) -> Iterator[tuple[list[int], bool]]:
        """The cubes to go through after each slice in which the SAT solver got nowhere, and whether they are the last.

        The SAT solver may be quicker by far, so it first gets a share of what the cubes are expected to cost, and then
        keeps that share, in case they cost more.
        """
        if not (share := _share_of_cubes(self.part)):
            yield from repeat(([], False))
        waited = int(_SETTING_UP / share)
        yield from repeat(([], False), waited)
        from hamlet_core.abstract.dense_cubes import DenseCubes
        from hamlet_core.abstract.sparse_cubes import SparseCubes

        kind = SparseCubes if _is_sparse(self.part) else DenseCubes
        search = kind(self.part, self._semantics == "stable", [variable - 1 for variable in given], self._check)
        credit = (waited + 1) * share - search.cost()
        while credit < 0:
            yield [], False
            credit += share
        cubes, credit = [], share
        for spent, found in search.batches():
            cubes += found
            credit -= spent
            if credit < 0:
                yield cubes, False
                cubes, credit = [], share
        yield cubes, True

    def _mask(self, model: list[int]) -> int:
        return int("".join(["1" if literal > 0 else "0" for literal in model[self._size - 1 :: -1]]), 2)


def _share_of_cubes(part: Part) -> float:
    """Their work for each slice of the SAT solver, which is worth about 50,000.

    The denser a framework, the likelier cubes win. But where it has neighbourhoods, what a SAT solver learns is of use.
    """
    if len(part) > _LARGEST_FOR_CUBES:
        return 0
    density = len(part.sources) / len(part)
    share = min(500_000 * (density / 6) ** 2, 2e6)
    return share * min(density / 20, 1) ** 8 if _has_neighbourhoods(part) else share


def _has_neighbourhoods(part: Part) -> bool:
    """Whether an argument's neighbours are each other's clearly more often than by chance."""
    neighbours = [{*one, *other} for one, other in zip(part.attackers, part.victims, strict=True)]
    sample = list(islice(part.pairs(), 0, None, len(part.sources) // 500 + 1))
    shared = sum(len(neighbours[a] & neighbours[b]) for a, b in sample)
    by_chance = sum(len(neighbours[a]) * len(neighbours[b]) for a, b in sample) / len(part)
    return shared - by_chance > 0.08 * sum(len(neighbours[a]) for a, _ in sample)


def _is_sparse(part: Part) -> bool:
    return len(part.sources) <= _SPARSE * len(part) and fits_sparse_cubes(part)


def fits_sparse_cubes(part: Part) -> bool:
    """Whether they can be used at all."""
    return len(part) <= _LARGEST_FOR_CUBES and max(map(len, part.attackers + part.victims)) <= _MOST_LINKS
