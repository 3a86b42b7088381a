"""Who stands against an argument, found without trying every pair of many rules against many."""

from collections.abc import Iterator
from itertools import islice

from hamlet_core.argumentation.arguments import Argument, Claim
from hamlet_core.argumentation.framework import Defeat, Framework
from hamlet_core.argumentation.preferences import Strengths
from hamlet_core.argumentation.status import Status
from hamlet_core.checks.wording import MAX_RELATED
from hamlet_core.space.orderings import bits

_MAX_SCANNED = 64


class Opposition:
    """The framework's defeats, by the status of the attacker."""

    def __init__(self, framework: Framework) -> None:
        self._framework = framework
        self._members: dict[tuple[Claim, Status], list[Argument]] = {}
        self._groups: dict[tuple[Claim, Status], Strengths] = {}
        self._equals: dict[tuple[Claim, int], tuple[Argument, ...]] = {}

    def members(self, claim: Claim, status: Status) -> list[Argument]:
        """The claim's arguments of this status."""
        if (claim, status) not in self._members:
            self._members[claim, status] = [argument for argument in claim.arguments if argument.status is status]
        return self._members[claim, status]

    def defeats(self, argument: Argument, status: Status) -> Iterator[Defeat]:
        """The direct defeats by arguments of this status."""
        yield from self.outright(argument, status)
        for attacker in self.rebuttals(argument, status):
            yield Defeat(attacker, "rebut")

    def outright(self, argument: Argument, status: Status) -> Iterator[Defeat]:
        """The defeats that no preference averts."""
        assumed = argument.derivation.assumed if argument.rule.logic.assumed else ()
        for claim, kind in self._framework.outright(argument, assumed):
            yield from (Defeat(attacker, kind) for attacker in self.members(claim, status))

    def rebuttals(self, argument: Argument, status: Status) -> Iterator[Argument]:
        """The arguments of this status for a conflicting conclusion that are not weaker."""
        for _, group in self._rebutting(argument, status):
            yield from group

    def equals(self, argument: Argument) -> tuple[Argument, ...]:
        """The first few undecided rivals of an undecided argument that are neither weaker nor stronger."""
        if argument.claim not in self._framework.rivals:
            return ()
        ordering = self._framework.ordering
        key = argument.claim, ordering.strength(argument)
        if key not in self._equals:
            found, own = list[Argument](), 1 << key[1]
            for strength, group in islice(self._rebutting(argument, Status.UNDECIDED), _MAX_SCANNED):
                if not ordering.weaker_than(strength) & own:
                    found += group[: MAX_RELATED + 1]
                    if len(found) > MAX_RELATED:
                        break
            self._equals[key] = tuple(found[: MAX_RELATED + 1])
        return self._equals[key]

    def _rebutting(self, argument: Argument, status: Status) -> Iterator[tuple[int, list[Argument]]]:
        ordering = self._framework.ordering
        for rival in self._framework.rivals.get(argument.claim, ()) if argument.last else ():
            if rival.status >= status:
                if (rival, status) not in self._groups:
                    self._groups[rival, status] = ordering.by_strength(self.members(rival, status))
                present, groups = self._groups[rival, status]
                weaker = present & ordering.weaker_than(ordering.strength(argument))
                if weaker:
                    yield from ((strength, groups[strength]) for strength in bits(present ^ weaker))
                else:
                    yield from groups.items()
