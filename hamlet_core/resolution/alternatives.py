"""The one result that `hamletc resolve` and the editor's actions both render."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hamlet_core.abstract.limits import deadline
from hamlet_core.argumentation.status import Status
from hamlet_core.checks.settling import preferring
from hamlet_core.compilation import Compilation
from hamlet_core.resolution.extensions import preferred
from hamlet_core.resolution.groups import Group, Labelling, find_groups
from hamlet_core.resolution.outcomes import kept, scored, space_under
from hamlet_core.resolution.preferring import Means, means
from hamlet_core.search.leaderboard import Entry
from hamlet_core.space.space import Counts
from hamlet_core.syntax.diagnostic import Fix

MOST = 16  # alternatives of one group
SECONDS = 10.0  # of work on one group


class Alternative(NamedTuple):
    """One preferred extension of a group. The other groups stay as they are."""

    statuses: Labelling  # of the group's arguments
    means: Means
    fix: Fix | None  # writes the statements
    pipelines: Counts | None  # None where they cannot be counted within the limits
    best: Entry | None  # among the trials that remain
    best_at_stake: Entry | None  # among those of them that another alternative defeats


class Choice(NamedTuple):
    """A group's alternatives. Those that `sup` can bring about come first, then those that favour early rules."""

    group: Group
    alternatives: tuple[Alternative, ...]
    cut_off: str | None  # why these are not all


def resolve(
    compilation: Compilation, entries: Sequence[Entry] = (), most: int = MOST, seconds: float = SECONDS
) -> Iterator[Choice]:
    """A choice for each group of open conflicts, worked out as it is asked for. `entries` is the leaderboard."""
    trials = scored(entries)
    for group in find_groups(compilation):
        yield choice(compilation, group, trials, most, seconds)


def choice(compilation: Compilation, group: Group, trials: Sequence[Entry], most: int, seconds: float) -> Choice:
    """`trials` are scored and best first. The seconds are of this thread's work, and half may go on extensions."""
    check = deadline(seconds, time.thread_time)
    found, cut_off = preferred(group, most, deadline(seconds / 2, time.thread_time))
    # Where the only extension is the grounded one, nothing is settled.
    found = [statuses for statuses in found if any(status is not Status.UNDECIDED for status in statuses.values())]
    found.sort(key=lambda statuses: list(statuses.values()), reverse=True)
    spaces = [space_under(compilation, statuses, check) for statuses in found]
    remaining = [kept(compilation, space, trials) if space else None for space in spaces]
    safe = set(range(len(trials))).intersection(*(places for places in remaining if places is not None))
    alternatives = []
    for statuses, space, places in zip(found, spaces, remaining, strict=True):
        how = means(compilation, group, statuses, check)
        best, at_stake = (trials[min(some)] if some else None for some in (places, places and places - safe))
        counts = space.counts() if space else None
        alternatives.append(Alternative(statuses, how, _fix(compilation, how), counts, best, at_stake))
    alternatives.sort(key=lambda alternative: alternative.fix is None)
    return Choice(group, tuple(alternatives), cut_off)


def _fix(compilation: Compilation, how: Means) -> Fix | None:
    rules = compilation.program.labels
    pairs = {(winner, loser): (rules[winner][0], rules[loser][0]) for winner, loser in how.pairs}
    return preferring(pairs, compilation.root) if pairs else None
