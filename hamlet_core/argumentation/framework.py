"""Who defeats whom, and the labels that follow."""

from collections.abc import Collection, Hashable, Iterable, Iterator
from functools import cached_property
from operator import attrgetter
from typing import Literal, NamedTuple

from hamlet_core.argumentation.arguments import Argument, Claim, Derivation
from hamlet_core.argumentation.grounded import Support, label
from hamlet_core.argumentation.preferences import Ordering, Preferences, Strengths
from hamlet_core.argumentation.status import Status
from hamlet_core.knowledge.rules import Rule
from hamlet_core.syntax.terms import NEGATION, Compound, Term
from hamlet_core.syntax.tree import Kind

DefeatKind = Literal["rebut", "one-way", "undercut", "assumption"]
_ALWAYS = "always"  # the node of all that nothing disputes
_FIRM, _UNRANKED = -1, -2  # in place of a strength: nothing rebuts it; only one-way conflicts do
_status = attrgetter("status")

# Some strengths among a claim's arguments: the lowest, the highest, and a bit for each from the lowest up.
_Part = tuple[Claim, int, int, int]


class Defeat(NamedTuple):
    """A direct defeat, whatever the attacker's own status. `one-way` is a `conflict` declared one way."""

    attacker: Argument
    kind: DefeatKind


class Framework:
    """All arguments, labelled under grounded semantics."""

    def __init__(
        self,
        claims: dict[Term, Claim],
        conflicts: Iterable[tuple[Term, Term]],
        declared: Iterable[tuple[Term, Term]],
        preferences: Preferences,
    ) -> None:
        """`conflicts` hold both ways; each `declared` pair is an attacker and what it attacks."""
        self.claims = claims
        self.preferences = preferences
        self.rivals: dict[Claim, dict[Claim, None]] = {}  # conflict both ways; the inner dict is an ordered set
        self.one_way: dict[Claim, list[Claim]] = {}  # the attackers of each claim
        self.undercutters: dict[str, list[Claim]] = {}  # by the label that they name
        self._find_conflicts(conflicts, dict.fromkeys(declared))
        self.ordering = Ordering(preferences, (a for claim in self.rivals for a in claim.arguments))
        Labeller(self, self.ordering).record()

    @cached_property
    def arguments(self) -> list[Argument]:
        """Every argument, grouped by conclusion."""
        return [argument for claim in self.claims.values() for argument in claim.arguments]

    @cached_property
    def by_rule(self) -> dict[Rule, list[Argument]]:
        """The arguments that each rule states, lifted forms included. A rule that never fires is absent."""
        grouped: dict[Rule, list[Argument]] = {}
        for argument in self.arguments:
            grouped.setdefault(argument.stated_by, []).append(argument)
        return grouped

    def status(self, conclusion: Term) -> Status | None:
        """The best status among a conclusion's arguments, or None if it has none."""
        claim = self.claims.get(conclusion)
        return claim.status if claim else None

    def defeats(self, argument: Argument) -> Iterator[Defeat]:
        """The direct defeats on an argument. Those on its sub-arguments count against it too.

        Many rules against many give a quadratic number in all, so take only what is needed.
        """
        assumed = dict.fromkeys(term for way in argument.derivations for term in way.assumed)
        for claim, kind in self.outright(argument, assumed):
            yield from (Defeat(attacker, kind) for attacker in claim.arguments)
        for claim in self.rivals.get(argument.claim, ()) if argument.last else ():
            yield from (Defeat(a, "rebut") for a in claim.arguments if not self.ordering.is_weaker(a, argument))

    def outright(self, argument: Argument, assumed: Iterable[Term]) -> Iterator[tuple[Claim, DefeatKind]]:
        """The claims that defeat an argument with these assumptions, whatever the preferences."""
        for claim in self.undercutting(argument) if self.undercutters else ():
            yield claim, "undercut"
        for term in assumed:
            if term in self.claims:
                yield self.claims[term], "assumption"
        for claim in self.one_way.get(argument.claim, ()) if argument.last else ():
            yield claim, "one-way"

    def undercutting(self, argument: Argument) -> list[Claim]:
        """The claims that the argument's top rule does not apply."""
        logic = argument.rule.logic
        found = self.undercutters.get(logic.label or "")
        return found if found and logic.kind is Kind.DEFEASIBLE else []

    def _find_conflicts(self, conflicts: Iterable[tuple[Term, Term]], declared: dict[tuple[Term, Term], None]) -> None:
        claims = self.claims
        both_ways = list(conflicts)
        for conclusion, claim in claims.items():
            if type(conclusion) is Compound and conclusion.name in (NEGATION, "undercut"):
                inner = conclusion.args[0]
                if type(inner) is str:
                    self.undercutters.setdefault(inner, []).append(claim)
                if conclusion.name == NEGATION and inner in claims:
                    both_ways.append((conclusion, inner))
        declared = {pair: None for pair in declared if pair[0] in claims and pair[1] in claims}
        both_ways += [(one, other) for one, other in declared if (other, one) in declared]
        for one, other in both_ways:
            first, second = claims[one], claims[other]
            self.rivals.setdefault(first, {})[second] = None
            self.rivals.setdefault(second, {})[first] = None
        for one, other in declared:
            if (other, one) not in declared:
                self.one_way.setdefault(claims[other], []).append(claims[one])


class Labeller:
    """Turns the disputed part of a framework into supports. What nothing disputes stays accepted.

    Attackers are gathered under shared nodes, so that many rules against many need no edge per pair.
    """

    def __init__(self, framework: Framework, ordering: Ordering) -> None:
        """Another ordering than the framework's own tells what would follow from other preferences."""
        self.framework = framework
        self.ordering = ordering
        self.supports: list[Support[Hashable]] = [(_ALWAYS, (), ())]
        self.nodes: dict[Hashable, Hashable] = {}  # for each argument, claim or set of attackers seen so far
        self.by_strength: dict[Claim, Strengths] = {}
        self.disputed = self._disputed()
        self._build()
        self.labels = label(self.supports)

    def record(self) -> None:
        """Give each argument and claim its status."""
        labels, nodes = self.labels, self.nodes
        for argument in self.disputed:
            argument.status = labels[nodes[argument]]
        strands = (node for node in nodes if type(node) is Claim)
        for claim in {*strands, *(argument.claim for argument in self.disputed)}:
            claim.status = max(map(_status, claim.arguments))

    def node(self, premise: Claim | Argument) -> Hashable:
        """The node that stands for an argument, or for any argument of a claim."""
        if node := self.nodes.get(premise):
            return node
        return self._any_argument(premise, premise.arguments) if type(premise) is Claim else _ALWAYS

    def _build(self) -> None:
        framework, nodes = self.framework, self.nodes
        rivals, one_way, strength = framework.rivals, framework.one_way, self.ordering.strength
        # Arguments that are built alike and attacked alike share the first one's node.
        kinds: dict[tuple[Claim, int, tuple[Claim, ...], tuple[Derivation, ...]], Argument] = {}
        for argument in self.disputed:
            claim = argument.claim
            rebuttable = argument.last and (claim in rivals or claim in one_way)
            rank = _FIRM if not rebuttable else strength(argument) if claim in rivals else _UNRANKED
            undercutters = tuple(framework.undercutting(argument)) if framework.undercutters else ()
            nodes[argument] = kinds.setdefault((claim, rank, undercutters, tuple(argument.derivations)), argument)
        for (claim, rank, undercutters, derivations), argument in kinds.items():
            against = [] if rank == _FIRM else self._opposition(claim, rank)
            if undercutters:
                against += map(self.node, undercutters)
            for premises, assumed in derivations:
                needs = [node for node in map(self.node, premises) if node is not _ALWAYS] if premises else ()
                refuting = [self.node(framework.claims[t]) for t in assumed if t in framework.claims] if assumed else []
                self.supports.append((argument, needs, against + refuting))

    def _disputed(self) -> dict[Argument, None]:
        framework, claims = self.framework, self.framework.claims
        found = [a for claim in (*framework.rivals, *framework.one_way) for a in claim.arguments if a.last]
        for argument in framework.arguments:
            logic = argument.rule.logic
            if (logic.label in framework.undercutters and logic.kind is Kind.DEFEASIBLE) or (
                logic.assumed and any(term in claims for way in argument.derivations for term in way.assumed)
            ):
                found.append(argument)
        spread: set[Claim] = set()
        for argument in found:  # the list grows as it is read
            if argument.claim not in spread:
                spread.add(argument.claim)
                found += argument.claim.users
        return dict.fromkeys(found)

    def _any_argument(self, key: Hashable, arguments: list[Argument]) -> Hashable:
        if len(arguments) == 1:  # most claims
            return self.nodes.setdefault(key, self.nodes.get(arguments[0], _ALWAYS))
        return self._any_of(key, {self.nodes.get(argument, _ALWAYS) for argument in arguments})

    def _any_of(self, key: Hashable, members: Collection[Hashable]) -> Hashable:
        """A node that stands if one of the members does."""
        if _ALWAYS in members:
            node: Hashable = _ALWAYS
        elif len(members) == 1:
            [node] = members
        else:
            node = len(self.supports)
            for member in members:
                self.supports.append((node, (member,), ()))
        self.nodes[key] = node
        return node

    def _opposition(self, claim: Claim, strength: int) -> list[Hashable]:
        """One node for all that rebuts arguments of this conclusion and strength, or none."""
        framework = self.framework
        if node := self.nodes.get((claim, strength)):
            return [node]
        members = list(map(self.node, framework.one_way[claim])) if claim in framework.one_way else []
        for rival in framework.rivals.get(claim, ()):
            if rival not in self.by_strength:
                self.by_strength[rival] = self.ordering.by_strength(rival.arguments)
            everything = self.by_strength[rival][0]
            if not (weaker := everything & self.ordering.weaker_than(strength)):
                members.append(self.node(rival))
            elif weaker != everything:
                members.append(self._some(_part(rival, 0, everything ^ weaker)))
        return [self._any_of((claim, strength), members)] if members else []

    def _some(self, part: _Part) -> Hashable:
        """The node for some of a claim's arguments. Halving makes large sets share their parts."""
        nodes = self.nodes
        if node := nodes.get(part):
            return node
        claim, low, high, bits = part
        if low == high:
            return self._any_argument(part, self.by_strength[claim][1][low])
        rest = bits ^ 1 << high - low  # along a chain of preferences, each set is the one before and one more
        if node := nodes.get((claim, low, low + rest.bit_length() - 1, rest)):
            return self._any_of(part, (node, self._some((claim, high, high, 1))))
        shift = (low ^ high).bit_length() - 1
        middle = high >> shift << shift
        lower = bits & ((1 << middle - low) - 1)
        halves = (claim, low, low + lower.bit_length() - 1, lower), _part(claim, middle, bits >> middle - low)
        return self._any_of(part, [nodes.get(half) or self._some(half) for half in halves])


def _part(claim: Claim, first: int, bits: int) -> _Part:
    """The lowest of the bits stands for the strength `first`."""
    skipped = (bits & -bits).bit_length() - 1
    return claim, first + skipped, first + bits.bit_length() - 1, bits >> skipped
