"""`implied`: a constraint that the others already enforce."""

from collections.abc import Iterator
from itertools import combinations

from hamlet_core.argumentation.arguments import Argument, Claim
from hamlet_core.argumentation.status import Status
from hamlet_core.checks.fixes import removal
from hamlet_core.checks.subject import Subject, is_editable
from hamlet_core.checks.wording import MAX_RELATED, named
from hamlet_core.errors import LimitError
from hamlet_core.explanation.wording import listed
from hamlet_core.knowledge.rules import Rule
from hamlet_core.knowledge.vocabulary import CONSTRAINTS
from hamlet_core.space.blame import blame
from hamlet_core.space.constraints import Constraint, narrow
from hamlet_core.syntax.diagnostic import Diagnostic
from hamlet_core.syntax.terms import predicate

_MAX_WORK = 10_000  # in constraints applied, for one analysis; the latest rules are examined first
_COST_OF_A_REGION = 10


def check(subject: Subject) -> Iterator[Diagnostic]:
    """The hint says that the rule can go. So it must take no part in a dispute, and the others must always hold."""
    rules = [rule for name in CONSTRAINTS for rule in subject.program.stating(name) if is_editable(rule)]
    framework = subject.framework
    at_odds = {argument.stated_by for claim in framework.rivals for argument in claim.arguments}
    at_odds.update([argument.stated_by for argument in subject.disputed])
    rules = [rule for rule in rules if rule not in at_odds and _stands_alone(subject, rule)]
    if not rules or subject.leaves_nothing:
        return
    prover = _Prover(subject)
    # Other rules may read a kind of constraint, and then it does more than constrain.
    read = {name for name, _ in subject.read if name in CONSTRAINTS}
    read.update(predicate(claim.conclusion)[0] for claims in subject.framework.one_way.values() for claim in claims)
    for rule in sorted(rules, key=subject.rank, reverse=True):
        if prover.work > _MAX_WORK:
            return
        try:
            reasons = prover.reasons(rule) if rule.logic.name not in read else None
        except LimitError:
            return
        if reasons:
            prover.dropped.add(rule)
            labels = {argument.stated_by: subject.marked(argument) for argument in reasons}
            message = f"{named(rule)} already follows from {listed(map(named, labels))}"
            related = tuple(labels.values())[:MAX_RELATED]
            yield Diagnostic("implied", "hint", message, rule.head_span, "adds nothing", related, fixes=removal(rule))


def _stands_alone(subject: Subject, rule: Rule) -> bool:
    """Whether it fires, in one way, and no other statement names it."""
    framework, preferences = subject.framework, subject.framework.preferences
    label = rule.label
    is_named = label in preferences.beats or label in preferences.beaten_by or label in framework.undercutters
    return rule.logic.ground and rule in framework.by_rule and not is_named


class _Prover:
    """A constraint is implied where the others leave no configuration that breaks it."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.space = subject.space
        self.dropped: set[Rule] = set()  # of two rules that say the same, only one can go
        self.work = 0

    def reasons(self, rule: Rule) -> list[Argument] | None:
        """Arguments of other rules that do all this one's work, none of which is needless for the part it does."""
        found: list[Argument] = []
        for argument in self.subject.framework.by_rule[rule]:
            constraint = self.space.constraints[argument.claim]
            if constraint.kind == "restrict":
                return self._narrower(rule, constraint) if constraint.items[0] in self.space.domains else None
            for algorithm in self._algorithms(constraint):
                others = self._others(rule, algorithm)
                for breach in _breaches(constraint):
                    needed = self._excluding(algorithm, others, breach) if others and self.work < _MAX_WORK else None
                    if not needed:
                        return None
                    found += needed
        return found

    def _algorithms(self, constraint: Constraint) -> list[str]:
        """Those on which the constraint bears. For one that is out anyway, only a ban can be implied."""
        kind, items, scope, _ = constraint
        if kind == "only":
            return [algorithm for algorithm in self.space.algorithms if algorithm not in items]
        names = [algorithm for algorithm in self.space.algorithms if scope in (None, algorithm)]
        return [algorithm for algorithm in names if not items or not self.space.allowed(algorithm).empty]

    def _others(self, rule: Rule, algorithm: str) -> list[Argument]:
        others = []
        for claim in self.space.bearing_on(algorithm, Status.ACCEPTED):
            self.work += 1
            if argument := self._always(claim, rule):
                others.append(argument)
        return others

    def _always(self, claim: Claim, rule: Rule) -> Argument | None:
        """Another rule's argument for the claim that needs no premise, from a file that is at least as binding."""
        for argument in claim.arguments:
            other = argument.stated_by
            self.work += 1
            is_firm = argument.status is Status.ACCEPTED and other.origin >= rule.origin and not other.logic.clause.body
            if is_firm and other is not rule and other not in self.dropped:
                return argument
        return None

    def _excluding(self, algorithm: str, others: list[Argument], breach: list[Constraint]) -> list[Argument] | None:
        """A minimal set of the others that rules the breach out, if they do."""
        by_claim = {argument.claim: argument for argument in others}
        self.work += len(others) + _COST_OF_A_REGION
        if not self.space.region(algorithm, by_claim, breach).empty:
            return None
        self.work += len(others) + 4 * _COST_OF_A_REGION
        return [by_claim[claim] for claim in blame(self.space, [algorithm], list(by_claim), breach)]

    def _narrower(self, rule: Rule, restriction: Constraint) -> list[Argument] | None:
        operator, name = restriction.items
        declared = self.space.domains[operator].get(name)
        for argument in self._others(rule, ""):
            other = self.space.constraints[argument.claim]
            if declared and (other.kind, other.items) == ("restrict", restriction.items):
                left = narrow(declared, other.values)
                if left and narrow(left, restriction.values) == left:
                    return [argument]
        return None


def _breaches(constraint: Constraint) -> Iterator[list[Constraint]]:
    """Each way to break the constraint, as constraints."""
    kind, items, _, _ = constraint
    if kind == "mandatory":
        yield from ([Constraint("forbidden", (item,))] for item in items)
    elif kind == "mandatory_order":
        for earlier, later in combinations(items, 2):
            yield [Constraint("mandatory", (earlier, later)), Constraint(kind, (later, earlier))]
    else:
        yield [Constraint("mandatory", items)] if kind == "forbidden" else []
