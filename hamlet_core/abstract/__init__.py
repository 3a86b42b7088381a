"""Abstract argumentation: a solver for any framework of arguments and attacks, and its tuner.

Nothing here knows about rule files. The SAT solver is imported when a framework first needs it.
"""

from hamlet_core.abstract.configuration import Configuration
from hamlet_core.abstract.formats import read, write
from hamlet_core.abstract.framework import Framework
from hamlet_core.abstract.limits import OutOfTime
from hamlet_core.abstract.solver import Solver, Verdict

__all__ = ["Configuration", "Framework", "OutOfTime", "Solver", "Verdict", "read", "write"]
