"""Who defeats whom, and the labels that follow."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from hamlet_core.argumentation.arguments import Argument, Claim
from hamlet_core.argumentation.grounded import Support, label
from hamlet_core.argumentation.preferences import Ordering, Preferences
from hamlet_core.argumentation.status import Status
from hamlet_core.knowledge.rules import Rule
from hamlet_core.syntax.terms import NEGATION, Compound, Term
from hamlet_core.syntax.tree import Kind

DefeatKind = Literal["rebut", "one-way", "undercut", "assumption"]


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
        _Labeller(self).run()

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
        for claim in self.undercutting(argument):
            yield from (Defeat(attacker, "undercut") for attacker in claim.arguments)
        for assumed in dict.fromkeys(term for way in argument.derivations for term in way.assumed):
            if assumed in self.claims:
                yield from (Defeat(attacker, "assumption") for attacker in self.claims[assumed].arguments)
        if not argument.last:
            return
        for claim in self.one_way.get(argument.claim, ()):
            yield from (Defeat(attacker, "one-way") for attacker in claim.arguments)
        for claim in self.rivals.get(argument.claim, ()):
            yield from (Defeat(a, "rebut") for a in claim.arguments if not self.ordering.is_weaker(a, argument))

    def undercutting(self, argument: Argument) -> list[Claim]:
        """The claims that the argument's top rule does not apply."""
        logic = argument.rule.logic
        return self.undercutters.get(logic.label or "", []) if logic.kind is Kind.DEFEASIBLE else []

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


class _Labeller:
    """Turns the disputed part of a framework into supports. What nothing disputes stays accepted.

    Attackers are gathered under shared nodes, so that many rules against many need no edge per pair.
    """

    def __init__(self, framework: Framework) -> None:
        self.framework = framework
        self.supports: list[Support[Hashable]] = []
        self.made: set[Hashable] = set()
        self.by_strength: dict[Claim, tuple[int, dict[int, list[Argument]]]] = {}
        self.disputed = self._disputed()

    def run(self) -> None:
        framework = self.framework
        for argument in self.disputed:
            against = [self._node(claim) for claim in framework.undercutting(argument)]
            if argument.last and (argument.claim in framework.rivals or argument.claim in framework.one_way):
                against += self._opposition(argument)
            for premises, assumed in argument.derivations:
                refuting = [self._node(framework.claims[term]) for term in assumed if term in framework.claims]
                self.supports.append((argument, [self._node(p) for p in premises], against + refuting))
        for node, status in label(self.supports).items():
            if isinstance(node, Argument | Claim):
                node.status = status
        for claim in {argument.claim for argument in self.disputed}:
            claim.status = max(argument.status for argument in claim.arguments)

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

    def _node(self, node: Claim | Argument) -> Hashable:
        if node not in self.made and node not in self.disputed:
            self._any_of(node, [self._node(a) for a in node.arguments] if isinstance(node, Claim) else None)
        return node

    def _any_of(self, node: Hashable, members: list[Hashable] | None) -> None:
        """Make a node that stands if one of its members does, or always."""
        self.made.add(node)
        self.supports += [(node, (), ())] if members is None else [(node, (m,), ()) for m in members]

    def _opposition(self, argument: Argument) -> list[Hashable]:
        """One node for all that rebuts arguments of this conclusion and strength, or none."""
        framework, claim = self.framework, argument.claim
        rivals = framework.rivals.get(claim)
        strength = framework.ordering.strength(argument) if rivals else -1
        key = "against", claim, strength
        if key in self.made:
            return [key]
        members = [self._node(attacker) for attacker in framework.one_way.get(claim, ())]
        for rival in rivals or ():
            if bits := self._strengths(rival)[0] & ~framework.ordering.weaker_than(strength):
                members.append(self._some(rival, bits))
        if not members:
            return []
        self._any_of(key, members)
        return [key]

    def _strengths(self, claim: Claim) -> tuple[int, dict[int, list[Argument]]]:
        if claim not in self.by_strength:
            groups: defaultdict[int, list[Argument]] = defaultdict(list)
            for argument in claim.arguments:
                groups[self.framework.ordering.strength(argument)].append(argument)
            self.by_strength[claim] = sum(1 << strength for strength in groups), groups
        return self.by_strength[claim]

    def _some(self, claim: Claim, bits: int) -> Hashable:
        """The node for a claim's arguments of these strengths. Halving makes large sets share their parts."""
        everything, groups = self._strengths(claim)
        if bits == everything:
            return self._node(claim)
        low, high = (bits & -bits).bit_length() - 1, bits.bit_length() - 1
        key = claim, low, high, bits >> low
        if key not in self.made:
            if low == high:
                self._any_of(key, [self._node(argument) for argument in groups[low]])
            else:
                shift = (low ^ high).bit_length() - 1
                lower = bits & ((1 << (high >> shift << shift)) - 1)
                self._any_of(key, [self._some(claim, lower), self._some(claim, bits ^ lower)])
        return key
