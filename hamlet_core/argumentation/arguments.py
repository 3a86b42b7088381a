"""Arguments, kept as families: those with the same conclusion, top rule and last links are one node."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from hamlet_core.argumentation.inference import DerivationLimit, Inference
from hamlet_core.argumentation.status import Status
from hamlet_core.knowledge.rules import Rule
from hamlet_core.syntax.terms import Term, show
from hamlet_core.syntax.tree import Kind

MAX_DERIVATIONS = 500_000
MAX_RULES_LISTED = 100

Link = tuple[Rule, str | None]  # a defeasible rule, and the built-in rule that lifted its conclusion
_STRICT: frozenset[Link] = frozenset()
_UNTIL_LABELLED = Status.ACCEPTED


class Claim:
    """The arguments for one conclusion, with the best status among them."""

    __slots__ = ("arguments", "conclusion", "status", "users")

    def __init__(self, conclusion: Term) -> None:
        self.conclusion = conclusion
        self.arguments: list[Argument] = []
        self.status = _UNTIL_LABELLED
        self.users: list[Argument] = []  # the arguments that have it as a premise

    def __repr__(self) -> str:
        return f"Claim({show(self.conclusion)}, {self.status})"

    @property
    def best(self) -> "Argument":
        """The first of the arguments that give the claim its status."""
        return next(argument for argument in self.arguments if argument.status is self.status)


class Derivation(NamedTuple):
    """One way to build an argument. A premise is any argument of a claim, or one given argument."""

    premises: tuple["Claim | Argument", ...]
    assumed: tuple[Term, ...]


_OUTRIGHT = Derivation((), ())


class Argument:
    """`rule` is the top rule, and `last` the last defeasible links; it is empty for a strict argument."""

    __slots__ = ("claim", "conclusion", "derivations", "last", "rule", "stated_by", "status")

    def __init__(self, claim: Claim, conclusion: Term, rule: Rule, last: frozenset[Link], stated_by: Rule) -> None:
        self.claim = claim
        self.conclusion = conclusion
        self.rule = rule
        self.last = last
        self.stated_by = stated_by  # the top rule, or for a lifted argument the rule that was lifted
        self.derivations: list[Derivation] = []
        self.status = _UNTIL_LABELLED

    def __repr__(self) -> str:
        return f"Argument({self.rule.title}: {show(self.conclusion)}, {self.status})"

    @property
    def best(self) -> "Argument":
        """Itself, so that both kinds of premise read alike."""
        return self

    @property
    def derivation(self) -> Derivation:
        """The first derivation whose premises stand best."""
        if len(self.derivations) == 1:
            return self.derivations[0]
        return max(self.derivations, key=lambda d: min((p.status for p in d.premises), default=Status.ACCEPTED))

    @property
    def rules(self) -> list[str]:
        """The labels of the rules in one derivation, ending with the top rule; at most the nearest hundred."""
        chain, seen = [self], {self}
        for argument in chain:
            premises = argument.derivation.premises
            for premise in reversed(premises[:1] if argument.rule.logic.kind is Kind.LIFT else premises):
                if len(chain) < MAX_RULES_LISTED and (sub := premise.best) not in seen:
                    seen.add(sub)
                    chain.append(sub)
        labels = dict.fromkeys(argument.rule.label for argument in chain)
        return [label for label in reversed(labels) if label]


def build_arguments(inferences: list[Inference]) -> dict[Term, Claim]:
    """The claims, in the order in which they were first concluded."""
    return _Builder().run(inferences)


class _Builder:
    def __init__(self) -> None:
        self.claims: dict[Term, Claim] = {}
        self.known: dict[tuple[Claim, Rule, Rule, frozenset[Link]], Argument] = {}
        self.fresh: list[Argument] = []
        self.derivations = 0

    def run(self, inferences: list[Inference]) -> dict[Term, Claim]:
        claims = self.claims
        # The strength of these depends on the arguments for their premises, so they wait for each.
        inheriting: defaultdict[Claim, list[tuple[Inference, Claim, int]]] = defaultdict(list)
        defeasible, lift = Kind.DEFEASIBLE, Kind.LIFT
        for inference in inferences:
            rule, conclusion, premises, assumed = inference
            claim = claims.get(conclusion)
            if claim is None:
                claim = claims[conclusion] = Claim(conclusion)
            kind = rule.logic.kind
            if premises and kind is not defeasible:
                for position, premise in enumerate(premises[:1] if kind is lift else premises):
                    inheriting[claims[premise]].append((inference, claim, position))
                continue
            last = frozenset([(rule, None)]) if kind is defeasible else _STRICT
            if not premises and not assumed:
                self._new(claim, inference, last, rule).derivations.append(_OUTRIGHT)
                continue
            used = tuple([claims[premise] for premise in premises])
            if rule.logic.ground:  # most rules: one inference, and so one argument
                argument = self._new(claim, inference, last, rule)
                argument.derivations.append(Derivation(used, assumed))
                for source in used:
                    source.users.append(argument)
            else:
                self._add(claim, inference, last, used, rule)
        strands: defaultdict[Claim, dict[frozenset[Link], Claim]] = defaultdict(dict)
        for argument in self.fresh:  # the list grows as it is read
            if waiting := inheriting.get(argument.claim):
                self._pass_on(argument, waiting, strands)
        return claims

    def _pass_on(
        self,
        argument: Argument,
        waiting: list[tuple[Inference, Claim, int]],
        strands: defaultdict[Claim, dict[frozenset[Link], Claim]],
    ) -> None:
        # A strand is the part of a claim whose arguments share their last links: a strict rule cannot tell them apart.
        own = strands[argument.claim]
        is_new = argument.last not in own
        strand = own.setdefault(argument.last, Claim(argument.conclusion))
        strand.arguments.append(argument)
        for inference, claim, position in waiting:
            rule = inference.rule
            if rule.logic.kind is Kind.LIFT:
                last = frozenset([(link, rule.logic.label) for link, _ in argument.last])
                rest = [self.claims[premise] for premise in inference.premises[1:]]
                self._add(claim, inference, last, (argument, *rest), argument.stated_by)
            elif is_new:
                choices = [strands[self.claims[premise]] for premise in inference.premises]
                choices[position] = {argument.last: strand}
                for last, used in _combinations(choices):
                    self.derivations += (len(used) + len(last)) // 4
                    self._add(claim, inference, last, used, rule)

    def _add(
        self,
        claim: Claim,
        inference: Inference,
        last: frozenset[Link],
        premises: tuple[Claim | Argument, ...],
        stated_by: Rule,
    ) -> None:
        key = claim, stated_by, inference.rule, last
        argument = self.known.get(key)
        if argument is None:
            argument = self.known[key] = self._new(claim, inference, last, stated_by)
        argument.derivations.append(Derivation(premises, inference.assumed))
        for premise in inference.premises:
            self.claims[premise].users.append(argument)
        self.derivations += 1
        if self.derivations > MAX_DERIVATIONS:
            raise DerivationLimit(stated_by, f"it takes the file past {MAX_DERIVATIONS:,} different arguments")

    def _new(self, claim: Claim, inference: Inference, last: frozenset[Link], stated_by: Rule) -> Argument:
        argument = Argument(claim, inference.conclusion, inference.rule, last, stated_by)
        claim.arguments.append(argument)
        self.fresh.append(argument)
        return argument


def _combinations(
    choices: list[dict[frozenset[Link], Claim]],
) -> Iterator[tuple[frozenset[Link], tuple[Claim, ...]]]:
    if all(choices):
        for picked in product(*(choice.items() for choice in choices)):
            yield _STRICT.union(*(last for last, _ in picked)), tuple(strand for _, strand in picked)
