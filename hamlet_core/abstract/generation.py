"""Seeded random frameworks on three graph models."""

from random import Random
from typing import NamedTuple

from hamlet_core.abstract.framework import Framework
from hamlet_core.errors import HamletError, LimitError

MAX_SIZE = 10_000_000  # arguments and attacks together


class Family(NamedTuple):
    """A graph model, and the ranges that a framework's size and degree are drawn from unless they are given."""

    title: str
    arguments: tuple[int, int]
    degree: tuple[int, int]  # mean number of neighbours
    mutual: float  # the share of neighbours that attack each other


# The solver takes a fraction of a second at these sizes, so that tuning on them takes minutes.
FAMILIES = {
    "ba": Family("Barabási–Albert", (250, 650), (2, 4), 0.3),
    "er": Family("Erdős–Rényi", (140, 200), (12, 28), 0.05),
    "ws": Family("Watts–Strogatz", (160, 260), (14, 24), 0.1),
}
MIXED = "mixed"


def generate(
    family: str,
    seed: int = 0,
    *,
    arguments: int | None = None,
    degree: int | None = None,
    mutual: float | None = None,
    rewiring: float = 0.3,
    self_attacks: float = 0.0,
) -> Framework[str]:
    """Each edge of the graph becomes an attack in a random direction, or in both. `mixed` takes turns by seed."""
    import networkx as nx

    if family != MIXED and family not in FAMILIES:
        raise HamletError(f"the family is one of {', '.join([*FAMILIES, MIXED])}, not {family!r}")
    random = Random(f"{family} {seed}")
    if family == MIXED:
        family = list(FAMILIES)[seed % len(FAMILIES)]
    usual = FAMILIES[family]
    size = random.randint(*usual.arguments) if arguments is None else arguments
    degree = min(random.randint(*usual.degree), size - 1) if degree is None else degree
    if not 0 <= degree < size:
        raise HamletError(f"the degree must be less than the number of arguments, but is {degree} for {size}")
    if size + size * degree // 2 > MAX_SIZE:
        raise LimitError(
            f"{size:,} arguments of degree {degree:,} are past the limit of {MAX_SIZE:,} with their attacks"
        )
    if family == "er":
        edges = nx.fast_gnp_random_graph(size, degree / max(size - 1, 1), random).edges
    elif family == "ws":
        edges = nx.watts_strogatz_graph(size, degree, rewiring, random).edges
    else:
        edges = (nx.barabasi_albert_graph(size, (degree + 1) // 2, random) if degree else nx.empty_graph(size)).edges
    attacks = [(at, at) for at in range(size) if random.random() < self_attacks]
    for a, b in sorted(edges):
        if random.random() < (usual.mutual if mutual is None else mutual):
            attacks += [(a, b), (b, a)]
        else:
            attacks.append((a, b) if random.random() < 0.5 else (b, a))
    attacks.sort()
    return Framework([f"a{at + 1}" for at in range(size)], [a for a, _ in attacks], [b for _, b in attacks])
