"""The search space: what is declared, less what the labelled constraints attack."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from hamlet_core.argumentation.arguments import Claim
from hamlet_core.argumentation.status import Status
from hamlet_core.knowledge.conditions import Condition
from hamlet_core.space.configuration import Configuration, Pipeline, Stage
from hamlet_core.space.constraints import Constraint
from hamlet_core.space.declarations import Declarations
from hamlet_core.space.region import Region
from hamlet_core.space.requirements import asks_the_data, binds, condition_in


class Counts(NamedTuple):
    """How many pipelines have each status."""

    accepted: int
    undecided: int
    defeated: int


class Space:
    """Pipelines attack nothing, so every question about them is answered from the constraints alone."""

    def __init__(self, declared: Declarations, constraints: dict[Claim, Constraint]) -> None:
        self.declared = declared
        self.task, self.steps, self.operators, self.domains, self.implementations, self.hierarchy = declared
        self.algorithms = declared.operators[declared.task]
        self.constraints = constraints  # all that have an argument, whatever its status
        self._regions: dict[tuple[str, Status], Region] = {}

    def accepted(self, algorithm: str) -> Region:
        """The algorithm's accepted pipelines."""
        return self._region(algorithm, Status.UNDECIDED)

    def allowed(self, algorithm: str) -> Region:
        """The algorithm's pipelines that may be tried: the accepted and the undecided ones."""
        return self._region(algorithm, Status.ACCEPTED)

    def region(self, algorithm: str, claims: Iterable[Claim] = (), also: Iterable[Constraint] = ()) -> Region:
        """The algorithm's pipelines that none of these attacks, whatever their status. No rule need state `also`."""
        return Region(self.declared, algorithm, [*(self.constraints[claim] for claim in claims), *also])

    def bearing_on(self, algorithm: str, least: Status = Status.UNDECIDED) -> list[Claim]:
        """The constraints of at least this status that could attack the algorithm's pipelines."""
        claims = (*self._by_scope.get(None, ()), *self._by_scope.get(algorithm, ()))
        return [claim for claim in claims if claim.status >= least]

    def asked_of(self, stage: Stage) -> dict[Claim, Condition]:
        """The conditions on data, accepted or undecided, that the stage's operator must meet."""
        binding = (claim for claim in self._on_data if binds(self.hierarchy, self.constraints[claim], stage))
        return {claim: condition_in(self.constraints[claim]) for claim in binding}

    def status(self, point: Pipeline | Configuration) -> Status:
        """Defeated also stands for anything that is outside the space."""
        algorithm = (point.pipeline if isinstance(point, Configuration) else point).algorithm
        if algorithm not in self.algorithms or not _holds(self.allowed(algorithm), point):
            return Status.DEFEATED
        return Status.ACCEPTED if _holds(self.accepted(algorithm), point) else Status.UNDECIDED

    def counts(self, algorithm: str | None = None) -> Counts:
        """For one algorithm, or for all."""
        names = [algorithm] if algorithm else self.algorithms
        accepted = sum(self.accepted(name).count for name in names)
        allowed = sum(self.allowed(name).count for name in names)
        return Counts(accepted, allowed - accepted, self.per_algorithm * len(names) - allowed)

    @cached_property
    def per_algorithm(self) -> int:
        """How many pipelines each algorithm has before any constraint."""
        return self.region("").count

    def attacked(self, claims: Collection[Claim], first: int = 0) -> tuple[int, list[Pipeline]]:
        """How many pipelines these constraints attack between them, and the first few."""
        scopes = {self.constraints[claim].scope for claim in claims}
        total, examples = 0, list[Pipeline]()
        for algorithm in self.algorithms:
            if None in scopes or algorithm in scopes:
                spared = self.region(algorithm, claims)
                total += self.per_algorithm - spared.count
                if len(examples) < first:
                    found = self.region(algorithm).first(first - len(examples), without=spared)
                    examples += [Pipeline(steps, algorithm) for steps in found]
        return total, examples

    def freed_without(self, claims: Collection[Claim]) -> int:
        """How many defeated pipelines only these constraints defeat."""
        scopes = {self.constraints[claim].scope for claim in claims}
        return sum(
            self.region(name, (c for c in self.bearing_on(name, Status.ACCEPTED) if c not in claims)).count
            - self.allowed(name).count
            for name in self.algorithms
            if None in scopes or name in scopes
        )

    @cached_property
    def _on_data(self) -> list[Claim]:
        return [claim for claim in self.bearing_on("") if asks_the_data(self.constraints[claim])]

    @cached_property
    def _by_scope(self) -> dict[str | None, list[Claim]]:
        grouped: dict[str | None, list[Claim]] = {}
        for claim, constraint in self.constraints.items():
            grouped.setdefault(constraint.scope, []).append(claim)
        return grouped

    def _region(self, algorithm: str, least: Status) -> Region:
        if (algorithm, least) not in self._regions:
            claims = self.bearing_on(algorithm, least)
            same = least is Status.UNDECIDED and all(claim.status is Status.ACCEPTED for claim in claims)
            self._regions[algorithm, least] = self.allowed(algorithm) if same else self.region(algorithm, claims)
        return self._regions[algorithm, least]


def _holds(region: Region, point: Pipeline | Configuration) -> bool:
    return region.allows(point) if isinstance(point, Configuration) else point.steps in region
