"""All that can be configured. The tuner's space and the check of a configuration file both come from this table."""

from typing import NamedTuple

from hamlet_core.abstract.encodings import ADMISSIBLE, ENCODINGS

Value = str | int | float | bool


class Choice(NamedTuple):
    """One of a few values."""

    untuned: Value
    values: tuple[Value, ...]

    def allows(self, value: object) -> bool:
        """Whether it is one of them, and of the same type: 1 is not true."""
        return any(value == known and type(value) is type(known) for known in self.values)

    def __str__(self) -> str:
        return "one of " + ", ".join(str(value).lower() for value in self.values)


class Range(NamedTuple):
    """A number, which is whole if the untuned value is."""

    untuned: float
    low: float
    high: float
    log: bool = False

    def allows(self, value: object) -> bool:
        """Whether it is such a number."""
        return (
            isinstance(value, int | float)
            and type(value) in (int, type(self.untuned))
            and self.low <= value <= self.high
        )

    def __str__(self) -> str:
        return f"a {'whole ' * isinstance(self.untuned, int)}number from {self.low:g} to {self.high:g}"


CRITERIA = ("difference", "made", "mutual", "received", "self")
SAT_SOLVERS = ("glucose", "cadical", "ergo")

# A name that starts with a SAT solver's is one of its own options.
PARAMETERS: dict[str, Choice | Range] = {
    **{f"{kind}.{criterion}": Range(0.0, -1.0, 1.0) for kind in ("arguments", "attacks") for criterion in CRITERIA},
    "attack-order": Choice("file", ("file", "attacker", "target", "same", "inverse")),
    "encoding": Choice("101010", (*ENCODINGS, ADMISSIBLE)),
    "phase": Choice("solver", ("solver", "in", "not-in")),
    "solver": Choice("glucose", SAT_SOLVERS),
    "glucose.rnd-freq": Range(0.0, 0.0, 0.2),
    "glucose.rnd-init-act": Choice(False, (False, True)),
    "cadical.chrono": Choice(1, (0, 1, 2)),
    "cadical.inprocessing": Choice(1, (0, 1)),
    "cadical.reduceint": Range(300, 10, 3000, log=True),
    "cadical.restartint": Range(2, 1, 1000, log=True),
    "cadical.scorefactor": Range(950, 500, 1000),
    "cadical.stabilize": Choice(1, (0, 1)),
    "cadical.stabilizeonly": Choice(0, (0, 1)),
    "ergo.ccmin-mode": Choice(2, (0, 1, 2)),
    "ergo.chrono": Choice(True, (False, True)),
    "ergo.cla-decay": Range(0.999, 0.3, 1.0),
    "ergo.emulate": Choice("g4.2", ("none", "m2.2", "g3", "g4.2")),
    "ergo.phase-saving": Choice(2, (0, 1, 2)),
    "ergo.reduce-by": Range(0.5, 0.2, 0.95),
    "ergo.restart-first": Range(100, 10, 5000, log=True),
    "ergo.restart-policy": Choice("gluc", ("geom", "luby", "arif", "gluc")),
    "ergo.var-decay": Range(0.95, 0.7, 0.999),
}
