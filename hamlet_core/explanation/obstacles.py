"""Which constraints stand against one pipeline. Its steps may be given as the operators that do them."""

from collections.abc import Sequence

from hamlet_core.argumentation.arguments import Claim
from hamlet_core.argumentation.status import Status
from hamlet_core.errors import HamletError
from hamlet_core.explanation.wording import code, listed
from hamlet_core.space.blame import blame
from hamlet_core.space.configuration import Pipeline
from hamlet_core.space.constraints import Constraint
from hamlet_core.space.space import Space
from hamlet_core.syntax.spelling import Speller

MAX_JOINT_SETS = 3


class Obstacles:
    """Pins a region to one pipeline, so that what is against the pipeline is what empties the region."""

    def __init__(self, space: Space, pipeline: Pipeline) -> None:
        """Raises HamletError where the pipeline is no part of the space."""
        algorithm = self._algorithm = pipeline.algorithm
        if algorithm not in space.algorithms:
            raise unknown(algorithm, f"a {space.task} algorithm", space.algorithms)
        steps = tuple(_step_of(space, item) for item in pipeline.steps)
        if twice := next((step for step in steps if steps.count(step) > 1), None):
            raise HamletError(f"a pipeline has each step at most once, and this one has {code(twice)} twice")
        pins = [Constraint("mandatory", pipeline.steps, algorithm), Constraint("mandatory_order", steps, algorithm)]
        pins += [Constraint("forbidden", (step,), algorithm) for step in space.steps if step not in steps]
        self._space, self._pins = space, pins
        self.bearing = space.bearing_on(algorithm, Status.DEFEATED)

    @property
    def status(self) -> Status:
        """That of the pipeline's best configuration."""
        if self.exclude([claim for claim in self.bearing if claim.status is Status.ACCEPTED]):
            return Status.DEFEATED
        standing = [claim for claim in self.bearing if claim.status is not Status.DEFEATED]
        return Status.UNDECIDED if self.exclude(standing) else Status.ACCEPTED

    def exclude(self, claims: Sequence[Claim]) -> bool:
        """Whether these constraints together leave the pipeline no configuration."""
        return self._space.region(self._algorithm, claims, self._pins).empty

    def minimal(self, claims: Sequence[Claim]) -> list[Claim]:
        """Some of the constraints that exclude it together, none of them needless."""
        return blame(self._space, [self._algorithm], claims, self._pins)

    def standing(self) -> list[list[Claim]]:
        """Sets of constraints that each exclude it, accepted ones first. Most have one member."""
        claims = sorted((c for c in self.bearing if c.status is not Status.DEFEATED), key=lambda c: -c.status)
        rest = dict.fromkeys(claim for claim in claims if not self.exclude([claim]))
        found = [[claim] for claim in claims if claim not in rest]
        for _ in range(MAX_JOINT_SETS):
            if not self.exclude(list(rest)):
                break
            found.append(self.minimal(list(rest)))
            del rest[found[-1][-1]]
        return sorted(found, key=lambda group: -min(claim.status for claim in group))


def unknown(name: str, wanted: str, known: Sequence[str]) -> HamletError:
    """The error for a name in a query that the rules do not have."""
    close = Speller().closest(name, known) or next((other for other in known if other.startswith(name)), None)
    choices = f"; there {'is' if len(known) == 1 else 'are'} {listed(known, 12)}" if known else ""
    return HamletError(f"{code(name)} is not {wanted}" + (f"; did you mean {code(close)}?" if close else choices))


def _step_of(space: Space, item: str) -> str:
    if item in space.steps:
        return item
    steps = [step for step in space.steps if item in space.operators[step]]
    if len(steps) > 1:
        raise HamletError(f"{code(item)} can do {listed(steps)}; name the step in its place")
    if item == space.task or (not steps and item in space.algorithms):
        raise HamletError(f"{code(item)} is no pre-processing step; write `pipeline([Step, …], Algorithm)`")
    if not steps:
        known = [*space.steps, *(name for step in space.steps for name in space.operators[step])]
        raise unknown(item, "a step or an operator of this space", known)
    return steps[0]
