"""Constraints as records, and the domains that they narrow."""

from typing import Any, NamedTuple

from hamlet_core.knowledge.conditions import NOT, STRUCTURAL, Condition
from hamlet_core.knowledge.rules import ALIASES
from hamlet_core.knowledge.vocabulary import CONSTRAINTS
from hamlet_core.space.configuration import Domain, DomainKind, Value
from hamlet_core.syntax.terms import Compound, Items, Term, Text, name_of, parts, predicate

_CONSTANTS: dict[str, Value] = {"true": True, "false": False, "none": None}


class Constraint(NamedTuple):
    """`kind` is the predicate. `scope` is an algorithm or the task, and None for the other kinds.

    `items` are steps and operators; the algorithms of `only`; the operator and hyperparameter of `restrict`.
    A `requires` has its subject as the one item, and its Condition as the one value.
    """

    kind: str
    items: tuple[str, ...]
    scope: str | None = None
    values: tuple[Value, ...] = ()


def value_of(term: Term) -> Value:
    """The Python value that an estimator is given."""
    if type(term) is Items:
        return tuple(map(value_of, term.items))
    if type(term) is str:
        return _CONSTANTS.get(term, term)
    if type(term) is Text:
        return term.value
    assert isinstance(term, int | float)
    return term


def values_of(term: Term) -> tuple[Value, ...]:
    """The values of a list."""
    assert type(term) is Items
    return tuple(map(value_of, term.items))


def condition_of(term: Term) -> Condition:
    """The condition that a well-formed term states."""
    name, args = predicate(term)[0], parts(term)
    if name == NOT:
        inner = condition_of(args[0])
        return inner._replace(wanted=not inner.wanted)
    if name in STRUCTURAL:
        return Condition(name, (ALIASES.get(subject := name_of(args[0]), subject),))
    return Condition(name, tuple(map(value_of, args)))


def constraint_of(conclusion: Term) -> Constraint | None:
    """The constraint that a well-formed conclusion states, if it is one."""
    if type(conclusion) is not Compound or conclusion.name not in CONSTRAINTS:
        return None
    kind, args = conclusion
    if kind == "restrict":
        return Constraint(kind, (name_of(args[0]), name_of(args[1])), None, values_of(args[2]))
    if kind == "requires":
        return Constraint(kind, (name_of(args[0]),), None, (condition_of(args[1]),))
    return Constraint(kind, args[0].items, args[1] if len(args) > 1 else None)  # type: ignore[arg-type, union-attr]


def make_domain(kind: DomainKind, values: tuple[Value, ...]) -> Domain | None:
    """A domain, or None where the values make none of this kind: empty, reversed or not numbers."""
    domain = Domain(kind, values)
    if kind == "choice":
        return domain if values else None
    if len(values) != 2 or not all(type(v) in ((int,) if domain.integral else (int, float)) for v in values):
        return None
    low, high = domain.bounds
    return domain if low <= high and (low > 0 or not kind.startswith("log")) else None


def narrow(domain: Domain, *restrictions: tuple[Any, ...]) -> Domain | None:
    """What `restrict` with each of these lists of values leaves of a domain, if anything."""
    if domain.kind == "choice":
        allowed = [Domain("choice", values) for values in restrictions]
        return make_domain("choice", tuple(value for value in domain.values if all(a.holds(value) for a in allowed)))
    if {*map(len, restrictions)} != {2}:
        return None
    lows, highs = zip(domain.values, *restrictions, strict=True)
    if not {*map(type, lows + highs)} <= ({int} if domain.integral else {int, float}):
        return None
    return make_domain(domain.kind, (max(lows), min(highs)))
