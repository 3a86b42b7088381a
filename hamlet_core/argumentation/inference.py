"""Applying rules until nothing new follows, whatever attacks what."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from hamlet_core.errors import LimitError
from hamlet_core.knowledge.rules import Rule
from hamlet_core.syntax.parser import MAX_NESTING
from hamlet_core.syntax.terms import Compound, Items, Predicate, Term, Variable, parts, predicate
from hamlet_core.syntax.tree import Kind

MAX_INFERENCES = 300_000
MAX_MATCHES = 1_000_000
MAX_TERM_SIZE = 10_000

Binding = dict[Variable, Term]
_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "=<": operator.le,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class DerivationLimit(LimitError):
    """A rule derives without end, or far too much."""

    def __init__(self, rule: Rule, reason: str) -> None:
        super().__init__(reason)
        self.rule = rule


class Inference(NamedTuple):
    """A rule with its variables filled in, all of whose premises can be concluded."""

    rule: Rule
    conclusion: Term
    premises: tuple[Term, ...]
    assumed: tuple[Term, ...]


def infer(rules: Iterable[Rule], admit: Callable[[Rule, Term], Term | None]) -> list[Inference]:
    """Every inference, each after some inference for each of its premises.

    `admit` sees each conclusion that variables went into, and respells it or turns it down.
    """
    return _Chainer(admit).run(rules)


class _Chainer:
    def __init__(self, admit: Callable[[Rule, Term], Term | None]) -> None:
        self.admit = admit
        self.found: list[Inference] = []
        self.watchers: defaultdict[Term, list[Rule]] = defaultdict(list)
        self.lacking: dict[Rule, int] = {}
        # The premises that have to be matched, by predicate and then by their first constant argument, if any.
        self.triggers: dict[Predicate, defaultdict[tuple[object, ...], list[tuple[int, int, Rule]]]] = {}
        self.index: defaultdict[tuple[object, ...], list[Term]] = defaultdict(list)
        self.work = 0

    def run(self, rules: Iterable[Rule]) -> list[Inference]:
        for number, rule in enumerate(rules):
            logic = rule.logic
            if not logic.ground:
                for position, premise in enumerate(logic.premises):
                    arguments = enumerate(_arguments(premise))
                    constant = next(((at, a) for at, a in arguments if type(a) is not Variable and not parts(a)), ())
                    waiting = self.triggers.setdefault(predicate(premise), defaultdict(list))
                    waiting[constant].append((number, position, rule))
            elif logic.tests and not all(_holds(test, {}) for test in logic.tests):
                continue
            elif logic.premises:
                self.lacking[rule] = len(logic.premises)
                for premise in logic.premises:
                    self.watchers[premise].append(rule)
            else:
                self.found.append(Inference(rule, logic.head, (), logic.assumed))
        known: set[Term] = set()
        found, watchers, lacking = self.found, self.watchers, self.lacking
        watched = {name for name, _ in self.triggers}
        for giver, literal, _, _ in found:  # the list grows as it is read
            for rule in watchers.pop(literal, ()):
                lacking[rule] -= 1
                if not lacking[rule]:
                    logic = rule.logic
                    found.append(Inference(rule, logic.head, logic.premises, logic.assumed))
            if giver.logic.ground and giver.logic.name not in watched:
                continue
            if literal not in known and (key := predicate(literal)) in self.triggers:
                known.add(literal)
                self._trigger(key, literal)
        return found

    def _trigger(self, key: Predicate, literal: Term) -> None:
        self.index[key].append(literal)
        waiting = self.triggers[key]
        woken = [*waiting.get((), ())]
        for position, arg in enumerate(_arguments(literal)):
            self.index[key, position, arg].append(literal)
            woken += waiting.get((position, arg), ())
        for _, position, rule in sorted(woken):
            self._join(rule, position, literal)

    def _join(self, rule: Rule, position: int, literal: Term) -> None:
        """Apply a rule in every way that has the newest literal at this position, and at no earlier one."""
        logic = rule.logic
        self._spend(rule, 1)
        first = _match(logic.premises[position], literal, {})
        if first is None:
            return
        ways: list[tuple[Binding, tuple[Term, ...]]] = [(first, ())]
        for place, pattern in enumerate(logic.premises):
            if place == position:
                ways = [(binding, (*used, literal)) for binding, used in ways]
                continue
            ways = [
                (wider, (*used, other))
                for binding, used in ways
                for other in self._candidates(rule, pattern, binding)
                if (place > position or other is not literal)
                and (wider := _match(pattern, other, dict(binding))) is not None
            ]
            if not ways:
                return
        for binding, used in ways:
            if all(_holds(test, binding) for test in logic.tests):
                self._conclude(rule, binding, used)

    def _candidates(self, rule: Rule, pattern: Term, binding: Binding) -> list[Term]:
        key = predicate(pattern)
        fewest = self.index.get(key, [])
        for position, arg in enumerate(_arguments(pattern)):
            value = binding.get(arg) if type(arg) is Variable else None if parts(arg) else arg
            if value is not None:
                fewest = min(fewest, self.index.get((key, position, value), []), key=len)
        self._spend(rule, len(fewest))
        return fewest

    def _conclude(self, rule: Rule, binding: Binding, premises: tuple[Term, ...]) -> None:
        logic = rule.logic
        conclusion: Term | None = _fill(logic.head, binding)
        if logic.kind is not Kind.LIFT and conclusion is not None:
            self._measure(rule, conclusion)
            conclusion = self.admit(rule, conclusion)
        if conclusion is not None:
            assumed = tuple([_fill(term, binding) for term in logic.assumed])
            self.found.append(Inference(rule, conclusion, premises, assumed))
            if len(self.found) > MAX_INFERENCES:
                raise DerivationLimit(rule, f"it takes the file past {MAX_INFERENCES:,} conclusions")

    def _measure(self, rule: Rule, conclusion: Term) -> None:
        level, size = [conclusion], 0
        for _ in range(MAX_NESTING + 1):
            level = [part for term in level for part in parts(term)]
            size += len(level)
            if size > MAX_TERM_SIZE:
                break
            if not level:
                self._spend(rule, size // 8)
                return
        raise DerivationLimit(rule, "its conclusions keep growing")

    def _spend(self, rule: Rule, work: int) -> None:
        self.work += work
        if self.work > MAX_MATCHES:
            raise DerivationLimit(rule, f"its premises were tried in over {MAX_MATCHES:,} ways")


def _arguments(literal: Term) -> tuple[Term, ...]:
    return parts(literal.args[0] if type(literal) is Compound and literal.name == "-" else literal)


def _match(pattern: Term, term: Term, binding: Binding) -> Binding | None:
    if type(pattern) is Variable:
        return binding if binding.setdefault(pattern, term) == term else None
    if type(pattern) is Compound:
        if type(term) is not Compound or term.name != pattern.name:
            return None
    elif type(pattern) is not Items or type(term) is not Items:
        return binding if pattern == term else None
    wanted, given = parts(pattern), parts(term)
    if len(wanted) != len(given):
        return None
    for inner, value in zip(wanted, given, strict=True):
        if _match(inner, value, binding) is None:
            return None
    return binding


def _fill(term: Term, binding: Binding) -> Term:
    if type(term) is Variable:
        return binding[term]
    if type(term) is Compound:
        return Compound(term.name, tuple([_fill(arg, binding) for arg in term.args]))
    return Items(tuple([_fill(item, binding) for item in term.items])) if type(term) is Items else term


def _holds(test: Compound, binding: Binding) -> bool:
    left, right = (_fill(side, binding) for side in test.args)
    if test.name not in _ORDERS:
        return (left == right) == (test.name == "=")
    return isinstance(left, int | float) and isinstance(right, int | float) and _ORDERS[test.name](left, right)
