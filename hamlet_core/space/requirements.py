"""`requires`, from its statement to the operators that it binds."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import cast

from hamlet_core.knowledge.conditions import Condition
from hamlet_core.space.configuration import Stage
from hamlet_core.space.constraints import Constraint
from hamlet_core.space.declarations import Declarations
from hamlet_core.space.guards import Guards, Option
from hamlet_core.space.hierarchy import Hierarchy, Place

Requirements = dict[Place, list[Condition]]


def condition_in(constraint: Constraint) -> Condition:
    """What a `requires` asks for."""
    return cast(Condition, constraint.values[0])


def asks_the_data(constraint: Constraint) -> bool:
    """Whether it is a `requires` that only the data can decide."""
    return constraint.kind == "requires" and condition_in(constraint).on_data


def binds(hierarchy: Hierarchy, constraint: Constraint, stage: Stage) -> bool:
    """Whether the constraint is a `requires` on this stage's operator."""
    return constraint.kind == "requires" and stage[:2] in hierarchy.places(constraint.items[0])


def is_met(hierarchy: Hierarchy, condition: Condition, earlier: Sequence[Stage]) -> bool:
    """Decide a condition on structure, after these stages."""
    places = hierarchy.places(condition.args[0])
    seen = earlier[-1:] if condition.name == "previous" else earlier
    return any(stage[:2] in places for stage in seen) == condition.wanted


def guards_for(
    declared: Declarations,
    algorithm: str,
    requirements: Requirements,
    operators: Iterable[Sequence[str | None]],
    bans: Iterable[Collection[Place]],
) -> Guards:
    """The conditions as bits. `operators` has those left to each step; in a ban, None stands for any."""
    watched: dict[tuple[str, frozenset[Place]], int] = {}

    def bit(kind: str, places: Iterable[Place]) -> int:
        return watched.setdefault((kind, frozenset(places)), 1 << len(watched))

    def demands(place: Place) -> tuple[int, int]:
        masks = {True: 0, False: 0}
        for name, (subject,), wanted in requirements.get(place, ()):
            masks[wanted] |= bit(name, declared.hierarchy.places(subject))
        return masks[True], masks[False]

    def member(step: str, operator: str | None) -> int:
        return bit(
            "contains", [(step, operator)] if operator else [(step, o) for o in declared.operators[step] or [None]]
        )

    steps = [[(step, name) for name in names] for step, names in zip(declared.steps, operators, strict=True)]
    asked = {place: demands(place) for place in [*chain(*steps), (declared.task, algorithm)]}
    # A ban on steps alone is the orderings' business, and one on a single operator has been applied.
    joint = [ban for ban in bans if len(ban) > 1 and any(operator for _, operator in ban)]
    masks = frozenset(sum({member(*place) for place in ban}) for ban in joint)
    marks = dict.fromkeys(asked, 0)
    for (_, places), mask in watched.items():
        for place in places & marks.keys():
            marks[place] |= mask
    return Guards(
        tuple(tuple(Option(*asked[place], marks[place]) for place in places) for places in steps),
        Option(*asked[declared.task, algorithm], 0),
        sum(mask for (kind, _), mask in watched.items() if kind == "previous"),
        masks,
    )
