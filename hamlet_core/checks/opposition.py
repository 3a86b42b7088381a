"""Who stands against an argument, found without trying every pair of many rules against many."""

from collections.abc import Iterator
from itertools import islice

from hamlet_core.argumentation.arguments import Argument, Claim
from hamlet_core.argumentation.framework import Defeat, Framework
from hamlet_core.argumentation.status import Status
from hamlet_core.checks.wording import MAX_RELATED
from hamlet_core.space.orderings import bits

_MAX_SCANNED = 64


class Opposition:
    """The framework's defeats, by the status of the attacker."""

    def __init__(self, framework: Framework) -> None:
        self._framework = framework
        self._members: dict[tuple[Claim, Status], list[Argument]] = {}
        self._groups: dict[tuple[Claim, Status], tuple[int, dict[int, list[Argument]]]] = {}
        self._equals: dict[tuple[Claim, int], tuple[Argument, ...]] = {}

    def members(self, claim: Claim, status: Status) -> list[Argument]:
        """The claim's arguments of this status."""
        if (claim, status) not in self._members:
            self._members[claim, status] = [argument for argument in claim.arguments if argument.status is status]
        return self._members[claim, status]

    def defeats(self, argument: Argument, status: Status) -> Iterator[Defeat]:
        """The direct defeats by arguments of this status."""
        yield from self.outright(argument, status)
        yield from (Defeat(attacker, "rebut") for attacker in self.rebuttals(argument, status))

    def outright(self, argument: Argument, status: Status) -> Iterator[Defeat]:
        """The defeats that no preference averts."""
        framework = self._framework
        for claim in framework.undercutting(argument):
            yield from (Defeat(attacker, "undercut") for attacker in self.members(claim, status))
        for assumed in argument.derivation.assumed if argument.rule.logic.assumed else ():
            if assumed in framework.claims:
                yield from (Defeat(a, "assumption") for a in self.members(framework.claims[assumed], status))
        for claim in framework.one_way.get(argument.claim, ()) if argument.last else ():
            yield from (Defeat(attacker, "one-way") for attacker in self.members(claim, status))

    def rebuttals(self, argument: Argument, status: Status) -> Iterator[Argument]:
        """The arguments of this status for a conflicting conclusion that are not weaker."""
        ordering = self._framework.ordering
        for rival in self._framework.rivals.get(argument.claim, ()) if argument.last else ():
            if rival.status >= status:
                present, groups = self._by_strength(rival, status)
                for strength in bits(present & ~ordering.weaker_than(ordering.strength(argument))):
                    yield from groups[strength]

    def equals(self, argument: Argument) -> tuple[Argument, ...]:
        """The first few undecided rivals of an undecided argument that are neither weaker nor stronger."""
        if argument.claim not in self._framework.rivals:
            return ()
        ordering = self._framework.ordering
        key = argument.claim, ordering.strength(argument)
        if key not in self._equals:
            rivals = islice(self.rebuttals(argument, Status.UNDECIDED), _MAX_SCANNED)
            equal = (rival for rival in rivals if not ordering.is_weaker(argument, rival))
            self._equals[key] = tuple(islice(equal, MAX_RELATED + 1))
        return self._equals[key]

    def _by_strength(self, claim: Claim, status: Status) -> tuple[int, dict[int, list[Argument]]]:
        if (claim, status) not in self._groups:
            groups: dict[int, list[Argument]] = {}
            for argument in self.members(claim, status):
                groups.setdefault(self._framework.ordering.strength(argument), []).append(argument)
            self._groups[claim, status] = sum(1 << strength for strength in groups), groups
        return self._groups[claim, status]
