"""Which constraints, together, leave no pipeline."""

from collections.abc import Callable, Sequence

from hamlet_core.argumentation.arguments import Claim
from hamlet_core.errors import LimitError
from hamlet_core.space.constraints import Constraint
from hamlet_core.space.space import Space


def blame(
    space: Space, algorithms: Sequence[str], claims: Sequence[Claim], also: Sequence[Constraint] = ()
) -> list[Claim]:
    """A set of the claims that, with `also`, leaves these algorithms no pipeline, and from which none can be dropped.

    All the claims together must leave none. Earlier claims are preferred. Halving (QuickXplain) takes
    a number of checks that grows only with the logarithm of the number of claims.
    """

    def leaves_none(chosen: list[Claim]) -> bool:
        return all(space.region(algorithm, chosen, also).empty for algorithm in algorithms)

    try:
        return _needed(leaves_none, [], list(claims), True)
    except LimitError:  # a part of the constraints can be harder to decide than all of them
        return list(claims)


def _needed(
    leaves_none: Callable[[list[Claim]], bool], kept: list[Claim], candidates: list[Claim], kept_grew: bool
) -> list[Claim]:
    if kept_grew and leaves_none(kept):
        return []
    if len(candidates) <= 1:
        return candidates
    early, late = candidates[: len(candidates) // 2], candidates[len(candidates) // 2 :]
    from_late = _needed(leaves_none, kept + early, late, True)
    return _needed(leaves_none, kept + from_late, early, bool(from_late)) + from_late
