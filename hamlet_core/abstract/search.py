"""Extensions of one part, found by a SAT solver that keeps what it learns from call to call."""

from collections.abc import Collection, Iterator
from itertools import repeat

from hamlet_core.abstract.configuration import Configuration
from hamlet_core.abstract.encodings import complete_clauses, stable_clauses
from hamlet_core.abstract.framework import Semantics
from hamlet_core.abstract.limits import Check
from hamlet_core.abstract.oracle import Oracle
from hamlet_core.abstract.ordering import reorder
from hamlet_core.abstract.reduction import Part

_LARGEST_FOR_CUBES = 1000  # arguments; the tables take space quadratic in this
_BRANCHES_PER_IMPORT = 300_000  # the credit at which it pays to import NumPy


class Search:
    """Good for one question, as it blocks what it has found. Sets of arguments are masks over `self.part`."""

    def __init__(self, part: Part, semantics: Semantics, configuration: Configuration, check: Check) -> None:
        self.part = part = reorder(part, configuration)
        self._size = len(part)
        self._semantics = semantics
        self._check = check
        self._branches_per_slice = _share_of_cubes(part) if configuration["cubes"] else 0
        self._oracle = Oracle(configuration, check)
        stable = semantics == "stable"
        self._oracle.add_all(stable_clauses(part) if stable else complete_clauses(part, configuration["encoding"]))
        if configuration["phase"] != "solver":
            sign = 1 if configuration["phase"] == "in" else -1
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
        """A largest complete extension that holds this one. It and its subsets are blocked from now on."""
        size = self._size
        while True:
            self._oracle.add([-literal for literal in model[:size] if literal < 0])
            inside = [literal for literal in model[:size] if literal > 0]
            is_stable = len(inside) + sum(literal > 0 for literal in model[size : 2 * size]) == size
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
                    yield from self._models([at + 1 for at in cube], *assumptions)
        # The cubes are done, and they cover all but the given set itself.
        exactly = [variable if variable in given else -variable for variable in range(1, self._size + 1)]
        while (model := self._oracle.attempt([*assumptions, *exactly])) is not False:
            if model:
                yield model

    def _cube_turns(self, given: list[int]) -> Iterator[tuple[list[list[int]], bool]]:
        """The cubes to go through after each slice in which the SAT solver got nowhere, and whether they are the last.

        The SAT solver may be quicker by far, so it first gets a share of what the cubes are expected to cost, and then
        keeps that share, in case they cost more.
        """
        if not self._branches_per_slice:
            yield from repeat(([], False))
        waited = int(_BRANCHES_PER_IMPORT / self._branches_per_slice)
        yield from repeat(([], False), waited)
        from hamlet_core.abstract.cubes import CubeSearch

        search = CubeSearch(self.part, self._semantics == "stable", [variable - 1 for variable in given], self._check)
        credit = (waited + 1) * self._branches_per_slice - search.cost()
        while credit < 0:
            yield [], False
            credit += self._branches_per_slice
        cubes, credit = [], self._branches_per_slice
        for spent, found in search.batches():
            cubes += found
            credit -= spent
            if credit < 0:
                yield cubes, False
                cubes, credit = [], self._branches_per_slice
        yield cubes, True

    def _mask(self, model: list[int]) -> int:
        return int("".join(["1" if literal > 0 else "0" for literal in model[self._size - 1 :: -1]]), 2)


def _share_of_cubes(part: Part) -> float:
    """The denser a framework, the likelier cubes win. They get as long as the SAT solver at 9 attacks an argument."""
    return min(60_000 * (len(part.sources) / len(part) / 9) ** 4, 3e6) if len(part) <= _LARGEST_FOR_CUBES else 0
