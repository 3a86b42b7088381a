"""What an alternative leaves of the search space, and what the stored trials say of that."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import cast

from hamlet_core.abstract.limits import Check, OutOfTime
from hamlet_core.argumentation.arguments import Argument, Claim
from hamlet_core.argumentation.status import Status
from hamlet_core.compilation import Compilation
from hamlet_core.errors import LimitError
from hamlet_core.knowledge.values import SINGLE_VALUED, Stated, choose
from hamlet_core.resolution.groups import Labelling
from hamlet_core.search.leaderboard import Entry
from hamlet_core.space.declarations import DECLARING, Declarations, declare
from hamlet_core.space.orderings import MAX_STEPS
from hamlet_core.space.space import Space
from hamlet_core.syntax.terms import Compound, predicate


def space_under(compilation: Compilation, labelling: Labelling, check: Check) -> Space | None:
    """The space with these statuses in place of the arguments' own. None if it cannot be counted in the limits."""
    space = compilation.space
    claims = {argument.claim for argument in labelling}
    declares = any(predicate(claim.conclusion)[0] in (*DECLARING, *SINGLE_VALUED) for claim in claims)
    if not declares and not any(claim in space.constraints for claim in claims):
        return space
    constraints = {_relabelled(c, labelling) if c in claims else c: said for c, said in space.constraints.items()}
    space = Space(_declared(compilation, labelling) if declares else space.declared, constraints)
    try:
        check()
        return space if len(space.steps) <= MAX_STEPS and space.counts() else None
    except (LimitError, OutOfTime):
        return None


def scored(entries: Iterable[Entry]) -> list[Entry]:
    """The trials that could win if the rules let them, best first."""
    complete = (entry for entry in entries if entry.state == "ok" and not entry.under_floor)
    return sorted(complete, key=lambda entry: -cast(float, entry.score))


def kept(compilation: Compilation, space: Space, entries: Sequence[Entry]) -> set[int]:
    """The places of the trials that an alternative's space does not defeat."""

    def status(entry: Entry) -> Status:
        is_settled = entry.status is not Status.UNDECIDED and space.declared is compilation.space.declared
        return entry.status if is_settled or space is compilation.space else space.status(entry.configuration)

    return {at for at, entry in enumerate(entries) if status(entry) is not Status.DEFEATED}


def _relabelled(claim: Claim, labelling: Labelling) -> Claim:
    copy = Claim(claim.conclusion)
    copy.status = max(labelling.get(argument, argument.status) for argument in claim.arguments)
    return copy


def _declared(compilation: Compilation, labelling: Labelling) -> Declarations:
    def accepted(names: Collection[str]) -> Iterator[Argument]:
        arguments = (a for a in compilation.framework.arguments if predicate(a.conclusion)[0] in names)
        return (a for a in arguments if labelling.get(a, a.status) is Status.ACCEPTED)

    stated = (Stated(cast(Compound, a.conclusion), a.stated_by) for a in accepted(SINGLE_VALUED))
    conclusions = dict.fromkeys(cast(Compound, a.conclusion) for a in accepted(DECLARING))
    return declare(compilation.space.task, conclusions, choose(stated, compilation.program))
