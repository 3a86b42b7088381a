"""A smallest set of `sup` statements after which the grounded labelling is a given extension.

The grounded labelling accepts one argument after another, each once it is stronger than the rivals that are left. So
the search goes through the orders in which the extension's arguments could be accepted, gathers who must then outrank
whom, and looks for the fewest statements that imply as much. Lower bounds cut both searches short.
"""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from itertools import chain, permutations, product
from typing import Literal, NamedTuple

from hamlet_core.abstract.limits import Check, OutOfTime
from hamlet_core.argumentation.arguments import Argument, Claim, Link
from hamlet_core.argumentation.framework import Labeller
from hamlet_core.argumentation.preferences import Ordering, Preferences
from hamlet_core.argumentation.status import Status
from hamlet_core.compilation import Compilation
from hamlet_core.knowledge.priorities import has_cycle
from hamlet_core.knowledge.rules import Origin
from hamlet_core.resolution.groups import Group, Labelling, Position
from hamlet_core.resolution.ranking import Pair, Ranking
from hamlet_core.resolution.supports import Pieces, ties
from hamlet_core.syntax.tree import Kind

MAX_WORK = 100_000  # in labels, pairs and supports looked at, for one extension
_WORK_PER_ARGUMENT = 50  # on top of that

Obstacle = Literal["policy", "side-effect", "circle", "outright", "limit"]
_Pairs = frozenset[Pair]
_Branches = Iterator["_Branches"]


class Means(NamedTuple):
    """The statements, or why there are none. `limit` and `side-effect` do not prove that there can be none."""

    pairs: tuple[Pair, ...]
    smallest: bool  # it is proved that no fewer will do
    obstacle: Obstacle | None


class _Spent(Exception):
    pass


def means(compilation: Compilation, group: Group, target: Labelling, check: Check) -> Means:
    """Every other argument of the file keeps its status."""
    return _Search(compilation, group, target, check).run()


class _Search:
    def __init__(self, compilation: Compilation, group: Group, target: Labelling, check: Check) -> None:
        self.compilation, self.group, self.target, self.check = compilation, group, target, check
        self.framework = framework = compilation.framework
        self.work = MAX_WORK + _WORK_PER_ARGUMENT * (len(group.nodes) + len(group.labels))
        stated = [(winner, loser) for winner in group.labels for loser in framework.preferences.beats.get(winner, ())]
        self.ranking = Ranking(stated, self._spend)
        rules = {name: found for name in group.labels if (found := compilation.program.labels.get(name))}
        self.nameable = dict.fromkeys(n for n in rules if any(r.logic.kind is Kind.DEFEASIBLE for r in rules[n]))
        self.lifts = {name for name in group.labels if name in framework.preferences.built_in}
        origins = {name: found[0].origin for name, found in rules.items()}
        self.policy = {name for name, origin in origins.items() if origin is Origin.POLICY}
        # Only an order that comes from origins or from a lifting rule can be turned round by a `sup`.
        self.may_reverse = bool(self.lifts) or len(set(origins.values())) > 1
        self.wanted = {node for argument, node in group.nodes.items() if target[argument] is Status.ACCEPTED}
        self.best: list[Pair] | None = None
        self.bound = float("inf")  # a set is of interest only if it is smaller
        self.mendable: list[list[Pair]] = []  # rejected sets whose side effects more statements might undo
        self.obstacles: set[Obstacle] = set()
        self.seen: set[tuple[_Pairs, frozenset[int]]] = set()

    def run(self) -> Means:
        stack = [self._mend(), self._accept(self.group.opening, frozenset())]
        with suppress(_Spent, OutOfTime):
            while stack:  # depth first, and deeper than recursion may go
                self.check()
                if (branches := next(stack[-1], None)) is None:
                    stack.pop()
                else:
                    stack.append(branches)
        is_exact = not stack and all(len(pairs) + 2 >= self.bound for pairs in self.mendable)
        if self.best is not None:
            return Means(tuple(self.best), is_exact, None)
        ranked: tuple[Obstacle, ...] = ("policy", "side-effect", "circle")
        met = [obstacle for obstacle in ranked if obstacle in self.obstacles]
        return Means((), False, "limit" if stack else met[0] if met else "outright")

    def _spend(self, work: int) -> None:
        self.work -= work
        if self.work < 0:
            raise _Spent

    def _accept(self, position: Position, needed: _Pairs, winners: tuple[Argument, ...] = ()) -> _Branches:
        """Let the winners in, and all that the needed pairs let in with them. Then try each that could come next."""
        nodes = self.group.nodes
        while True:
            self._spend(len(nodes) + len(position.supports))
            position = position.after(winners)[0] if winners else position
            ready = [argument for argument in position.ready if nodes[argument] in self.wanted]
            winners = tuple(a for a in ready if all(self._beats(a, b, needed) for b in self._threats(position, a)))
            if not winners:
                break
        if (needed, position.open) in self.seen:
            return
        self.seen.add((needed, position.open))
        if not (waiting := position.open & self.wanted):
            lacking = self.ranking.lacking(needed)
            if all(loser in self.nameable for _, loser in lacking) and not self._try(lacking):
                return  # any set that implies these has their side effects too
            yield self._imply(needed, [], len(lacking) + 1)
            return
        # It makes no difference which of two unconnected pieces is settled first.
        pieces = Pieces(ties(support for support in position.supports if support[0] > 0))
        by_piece: dict[Hashable, list[Argument]] = {pieces.of(node): [] for node in sorted(waiting)}
        for argument in ready:
            by_piece[pieces.of(nodes[argument])].append(argument)
        fewest = min(by_piece.values(), key=len)
        forced = self._forced(position, needed, [own[0] for own in by_piece.values() if len(own) == 1])
        if fewest and forced:
            yield from self._step(position, needed.union(*forced.values()), tuple(forced))
        else:
            yield from self._moves(position, needed, fewest)

    def _forced(self, position: Position, needed: _Pairs, alone: list[Argument]) -> dict[Argument, _Pairs]:
        """Where only one argument can come next, and in only one way, there is nothing to choose."""
        ways = {a: [self._ways(a, last, needed) for last in set(self._threats(position, a))] for a in alone}
        return {a: frozenset(chain(*chain(*own))) for a, own in ways.items() if all(len(one) == 1 for one in own)}

    def _step(self, position: Position, needed: _Pairs, winners: tuple[Argument, ...]) -> _Branches:
        self._spend(len(needed) + len(self.ranking.pairs))
        if has_cycle([*self.ranking.pairs, *needed]):
            self.obstacles.add("circle")
        elif self.ranking.fewest(self.ranking.lacking(needed)) < self.bound:
            yield self._accept(position, needed, winners)

    def _moves(self, position: Position, needed: _Pairs, ready: list[Argument]) -> _Branches:
        alike: dict[tuple[Claim, int], list[Argument]] = {}
        for argument in ready:
            alike.setdefault((argument.claim, self.framework.ordering.strength(argument)), []).append(argument)
        losers = {loser for _, loser in self.ranking.lacking(needed)}
        rivals = {claim: sum(map(len, position.opposing(claim))) for claim in {claim for claim, _ in alike}}
        for (claim, _), winners in sorted(alike.items(), key=lambda item: rivals[item[0][0]]):
            threats = list(dict.fromkeys(self._threats(position, winners[0])))
            sure = {rule.title for last in threats if len(last) == 1 for rule, lift in last if lift not in self.lifts}
            self._spend(len(losers) + len(self.framework.rivals[claim]))
            least = self.ranking.entries(losers | sure)
            for winner in winners:
                if least >= self.bound:
                    break
                for picked in product(*(self._ways(winner, last, needed) for last in threats)):
                    yield from self._step(position, needed.union(*picked), (winner,))

    def _threats(self, position: Position, argument: Argument) -> Iterator[frozenset[Link]]:
        """The last links of each undecided rival that is not weaker."""
        for rival in chain.from_iterable(position.opposing(argument.claim)):
            self._spend(1)
            if not self.framework.ordering.is_weaker(rival, argument):
                yield rival.last

    def _beats(self, winner: Argument, rival: frozenset[Link], needed: _Pairs) -> bool:
        return any(way <= needed for way in self._outranking(winner, rival))

    def _outranking(self, winner: Argument, rival: frozenset[Link]) -> Iterator[_Pairs]:
        """For each of the rival's last links, the pairs that put it below all of the winner's."""
        for link in sorted(rival, key=lambda link: (link[0].origin, link[0].start, link[1] or "")):
            above = [own[0].title for own in winner.last if not self.framework.ordering.is_below(link, own)]
            names = [link[0].title, *self.lifts.intersection([link[1]])]
            yield from (frozenset(zip(above, picked, strict=True)) for picked in product(names, repeat=len(above)))

    def _ways(self, winner: Argument, rival: frozenset[Link], needed: _Pairs) -> list[_Pairs]:
        ways = []
        for way in self._outranking(winner, rival):
            self._spend(len(way))
            if way <= needed:
                return [way]
            if any(self._is_protected(loser) for _, loser in way):
                self.obstacles.add("policy")
            elif any(loser in self.ranking.above(label) for label, loser in way):
                self.obstacles.add("circle")
            else:
                ways.append(way)
        return ways

    def _is_protected(self, label: str) -> bool:
        """A policy may put a user's rule above one of its own. To outrank that rule is to outrank the policy."""
        return bool(self.policy) and not self.policy.isdisjoint(self.ranking.below(label))

    def _imply(self, needed: _Pairs, added: list[Pair], bound: int) -> _Branches:
        """Through transitivity, fewer statements than there are pairs may do."""
        ranking = Ranking(self.ranking.pairs + added, self._spend) if added else self.ranking
        if not (lacking := ranking.lacking(needed)):
            self._try(added)
            return
        least = len(added) + ranking.fewest(lacking)
        winner, loser = lacking[0]
        # On the way from the winner down to the loser, the last new statement ends at or above the loser.
        ends = ranking.above(loser)
        for lower in sorted(ends, key=lambda label: (label != loser, label)):
            for higher in chain([winner], filter(winner.__ne__, self.nameable)) if lower in self.nameable else ():
                if least >= min(bound, self.bound):
                    return
                if higher not in ranking.below(lower) and higher not in ends and not self._is_protected(lower):
                    yield self._imply(needed, [*added, (higher, lower)], bound)

    def _mend(self) -> _Branches:
        """Last of all, each rejected set with one more statement."""
        for pairs in sorted({tuple(pairs) for pairs in self.mendable}, key=lambda pairs: (len(pairs), pairs)):
            ranking = Ranking([*self.ranking.pairs, *pairs], self._spend)
            for higher, lower in permutations(self.nameable, 2) if len(pairs) + 1 < self.bound else ():
                is_new = higher not in ranking.below(lower) and lower not in ranking.below(higher)
                if is_new and not self._is_protected(lower):
                    self._try([*pairs, (higher, lower)])
                    yield iter(())  # so that the clock is looked at

    def _try(self, pairs: list[Pair]) -> bool:
        """Keep the set if it is the best so far. False if it changes more than it should."""
        if len(pairs) >= self.bound:
            return True
        may_overshoot = any(self.target[argument] is Status.UNDECIDED for argument in self.group.contested)
        if (self.may_reverse or may_overshoot) and not self._gives_target(pairs):
            self.obstacles.add("side-effect")
            if self.may_reverse:
                self.mendable.append(pairs)
            return False
        self.best, self.bound = pairs, len(pairs)
        return True

    def _gives_target(self, pairs: list[Pair]) -> bool:
        framework = self.framework
        self._spend(len(framework.arguments))
        preferences = Preferences([*self.compilation.priorities, *pairs], framework.preferences.built_in)
        labeller = Labeller(framework, Ordering(preferences, (a for c in framework.rivals for a in c.arguments)))
        return all(labeller.labels[labeller.nodes[a]] is self.target.get(a, a.status) for a in labeller.disputed)
