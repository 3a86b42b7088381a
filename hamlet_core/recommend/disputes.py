"""Open conflicts, each as the two parts of the space that its two `sup` would leave."""

import time
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile
from typing import NamedTuple

from hamlet_core.analysis import Analysis
from hamlet_core.argumentation.status import Status
from hamlet_core.recommend.preferences import Preference, open_conflicts, settled
from hamlet_core.recommend.records import written
from hamlet_core.recommend.sides import Side
from hamlet_core.space.space import Space

_TIME_SHARE = 0.25


class Option(NamedTuple):
    """One way to settle a conflict."""

    terms: Preference
    side: Side  # what only this way allows; where that is nothing, all that it allows
    is_sound: bool  # the file would have no error

    @property
    def conclusion(self) -> str:
        """As it is written in a rule file."""
        return written(self.terms)


Dispute = tuple[Option, Option]


def disputes(analysis: Analysis, most: int, due: float) -> list[Dispute]:
    """The first conflicts that can go either way, and that bear on pipelines.

    Each takes two analyses, so on a large file this stops once a share of the time until `due` has gone.
    """
    until = time.time() + _TIME_SHARE * (due - time.time())
    two_way = islice((ways for ways in open_conflicts(analysis) if len(ways) == 2), 2 * most)
    timely = chain(islice(two_way, 1), takewhile(lambda _: time.time() < until, two_way))
    return list(islice(_disputes(analysis, timely), most))


def _disputes(analysis: Analysis, conflicts: Iterable[tuple[Preference, ...]]) -> Iterator[Dispute]:
    for ways in conflicts:
        one, other = (settled(analysis, way) for way in ways)
        # A conflict about what is declared leads to another space, on which nothing can be compared.
        if _declared(one.space) == _declared(other.space) == _declared(analysis.space):
            sides = _side(one.space, other.space), _side(other.space, one.space)
            if all(side.within for side in sides):
                yield Option(ways[0], sides[0], one.ok), Option(ways[1], sides[1], other.ok)


def _declared(space: Space) -> object:
    return space.task, space.operators, space.domains, space.implementations


def _side(own: Space, other: Space) -> Side:
    within, without = {}, {}
    for name in own.algorithms:
        mine, theirs = ({claim.conclusion for claim in s.bearing_on(name, Status.ACCEPTED)} for s in (own, other))
        if mine != theirs and not own.allowed(name).empty:
            within[name] = own.allowed(name)
            if theirs - mine:
                without[name] = other.allowed(name)
    return Side(within, without)
