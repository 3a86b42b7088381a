"""What an open conflict leaves undecided."""

from collections.abc import Iterable

from hamlet_core.argumentation.arguments import Claim
from hamlet_core.argumentation.status import Status
from hamlet_core.errors import LimitError
from hamlet_core.explanation.wording import counted, listed
from hamlet_core.space.space import Space

_MAX_WORK = 10_000  # in arguments followed and constraints applied, for one analysis
_COST_OF_COUNTING = 20


class Stakes:
    """Counts for the first conflicts of a file. With thousands of them, the later ones go without."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._notes: dict[frozenset[Claim], tuple[str, ...]] = {}
        self._work = 0

    def notes(self, claims: Iterable[Claim]) -> tuple[str, ...]:
        """How many pipelines stay undecided because these claims do."""
        key = frozenset(claims)
        if key not in self._notes and self._work < _MAX_WORK:
            try:
                self._notes[key] = self._describe(self._resting_on(key))
            except LimitError:  # a part of the constraints can be harder to count than all of them
                self._work = _MAX_WORK
        return self._notes.get(key, ())

    def _resting_on(self, claims: frozenset[Claim]) -> set[Claim]:
        found, queue = set(claims), list(claims)
        for claim in queue:
            self._work += len(claim.users)
            fresh = {user.claim for user in claim.users if user.claim.status is Status.UNDECIDED} - found
            found |= fresh
            queue += fresh
        return found

    def _describe(self, claims: set[Claim]) -> tuple[str, ...]:
        space, counts = self._space, {}
        scopes = {space.constraints[claim].scope for claim in claims if claim in space.constraints}
        self._work += len(space.algorithms)
        for algorithm in space.algorithms:
            if None in scopes or algorithm in scopes:
                bearing = space.bearing_on(algorithm)
                self._work += len(bearing) + _COST_OF_COUNTING
                kept = [claim for claim in bearing if claim.status is Status.ACCEPTED or claim in claims]
                spared = space.accepted(algorithm) if len(kept) == len(bearing) else space.region(algorithm, kept)
                if count := space.allowed(algorithm).count - spared.count:
                    counts[algorithm] = count
        total = sum(counts.values())
        noun = f"{listed(counts)} pipeline" if len(counts) == 1 else "pipeline"
        return (f"{counted(total, noun)} stay{'s' * (total == 1)} undecided",) if total else ()
