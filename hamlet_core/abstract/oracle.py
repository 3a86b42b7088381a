"""One incremental SAT solver from python-sat, made stoppable."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Literal

import pysolvers
from pysat import solvers

from hamlet_core.abstract.configuration import Configuration
from hamlet_core.abstract.limits import Check

# A slice is counted in work, not time, so that a run repeats exactly.
_CONFLICTS = 3000
_PROPAGATIONS = 3_000_000
_CLAUSES = 50_000
_LEARNT = 2000  # clauses for Ergo to keep, times the root of the slices that have run out


def available(solver: str) -> bool:
    """python-sat has no Ergo on Windows."""
    return solver != "ergo" or bool(solvers.ergo_present)


class Oracle:
    """It works in slices, as CaDiCaL cannot be interrupted and no solver returns to Python for Ctrl-C.

    The slices go to python-sat's extension module directly. Its wrappers would have that module replace the handler of
    Ctrl-C with one that jumps out of the solver at any instruction.
    """

    def __init__(self, configuration: Configuration, check: Check) -> None:
        self._check = check
        self._run_out = 0
        self._name = configuration["solver"] if available(configuration["solver"]) else "cadical"
        self._solver = getattr(solvers, {"glucose": "Glucose42", "cadical": "Cadical195", "ergo": "Ergo"}[self._name])()
        # Ergo's `emulate` resets other options, and Glucose takes only one a call.
        for name, value in sorted(configuration.group(self._name).items(), key=lambda option: option[0] != "emulate"):
            self._solver.configure({name: value})
        self.add = self._solver.add_clause
        self.prefer = self._solver.set_phases

    def add_all(self, clauses: Iterable[Sequence[int]]) -> None:
        """Add clauses for good."""
        remaining = iter(clauses)
        while batch := list(islice(remaining, _CLAUSES)):
            self._check()
            for clause in batch:
                self.add(clause)

    def attempt(self, assumptions: list[int]) -> list[int] | Literal[False] | None:
        """One slice of work. Gives a model (a literal for each variable), False if there is none, or None so far."""
        self._check()
        solver = self._solver
        solver.conf_budget(_CONFLICTS)
        if self._name == "cadical":
            solver.status = {0: None, 1: True, -1: False}[
                pysolvers.cadical195_solve_lim(solver.cadical, assumptions, 0)
            ]
        else:
            solver.prop_budget(_PROPAGATIONS)
            if self._name == "ergo":
                solver.status = pysolvers.ergo_solve_lim(solver.ergo, assumptions, 0, 0)
                if solver.status is None:  # each call resets its room for learnt clauses, which a long proof must grow
                    self._run_out += 1
                    solver.configure({"min-learnts": int(_LEARNT * self._run_out**0.5)})
            else:
                solver.status = pysolvers.glucose421_solve_lim(solver.glucose, assumptions, 0, 0)
        result: list[int] | Literal[False] | None = solver.status and solver.get_model()
        return result
