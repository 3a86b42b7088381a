"""Extensions of one part, found by a SAT solver that keeps what it learns from call to call."""

from collections.abc import Iterator, Sequence

from hamlet_core.abstract.configuration import Configuration
from hamlet_core.abstract.encodings import complete_clauses, stable_clauses
from hamlet_core.abstract.framework import Semantics
from hamlet_core.abstract.limits import Check
from hamlet_core.abstract.oracle import Oracle
from hamlet_core.abstract.ordering import reorder
from hamlet_core.abstract.reduction import Part


class Search:
    """Good for one question, as it blocks what it has found. Sets of arguments are masks over `self.part`."""

    def __init__(self, part: Part, semantics: Semantics, configuration: Configuration, check: Check) -> None:
        self.part = part = reorder(part, configuration)
        self._size = len(part)
        self._semantics = semantics
        self._oracle = Oracle(configuration, check)
        stable = semantics == "stable"
        self._oracle.add_all(stable_clauses(part) if stable else complete_clauses(part, configuration["encoding"]))
        if configuration["phase"] != "solver":
            sign = 1 if configuration["phase"] == "in" else -1
            self._oracle.prefer([sign * variable for variable in range(1, self._size + 1)])

    def extensions(self) -> Iterator[int]:
        """Each once."""
        while model := self._oracle.model([]):
            if self._semantics == "preferred":
                model = self._grown(model)
            elif self._semantics == "stable":  # none holds another, so the shorter clause will do
                self._oracle.add([-literal for literal in model[: self._size] if literal > 0])
            else:
                self._oracle.add([-literal for literal in model[: self._size]])
            yield self._mask(model)

    def holding(self, arguments: Sequence[int]) -> int | None:
        """An extension with all these arguments, if there is one."""
        wanted = set(arguments)
        for variable, argument in enumerate(self.part.arguments, 1):
            if argument in wanted:
                self._oracle.add([variable])
        return next(self.extensions(), None)

    def lacking(self, argument: int) -> int | None:
        """An extension without the argument, if there is one."""
        variable = self.part.arguments.index(argument) + 1
        if self._semantics != "preferred":
            self._oracle.add([-variable])
            return next(self.extensions(), None)
        # What attacks the argument stays without it however it grows. Failing that, only growing tells.
        for assumption in (variable + self._size, -variable):
            while model := self._oracle.model([assumption]):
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
            if is_stable or not (larger := self._oracle.model([*assumptions, *inside])):
                return model
            model = larger

    def _mask(self, model: list[int]) -> int:
        return int("".join(["1" if literal > 0 else "0" for literal in model[self._size - 1 :: -1]]), 2)
