"""Constraints as records, and which pairs of them conflict."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import combinations, product
from typing import NamedTuple

from hamlet_core.knowledge.vocabulary import CONSTRAINTS
from hamlet_core.space.configuration import Domain, DomainKind, Value
from hamlet_core.syntax.terms import Compound, Items, Term, Text, name_of

_CONSTANTS: dict[str, Value] = {"true": True, "false": False, "none": None}


class Constraint(NamedTuple):
    """`kind` is the predicate. `scope` is an algorithm or the task, and None for `only` and `restrict`.

    `items` are steps and operators; the algorithms of `only`; the operator and hyperparameter of `restrict`.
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


def constraint_of(conclusion: Term) -> Constraint | None:
    """The constraint that a well-formed conclusion states, if it is one."""
    if type(conclusion) is not Compound or conclusion.name not in CONSTRAINTS:
        return None
    kind, args = conclusion
    if kind == "restrict":
        return Constraint(kind, (name_of(args[0]), name_of(args[1])), None, values_of(args[2]))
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


def narrow(domain: Domain, values: tuple[Value, ...]) -> Domain | None:
    """What `restrict` with these values leaves of a domain, if anything."""
    if domain.kind == "choice":
        allowed = Domain("choice", values)
        return make_domain("choice", tuple(value for value in domain.values if allowed.holds(value)))
    wanted = make_domain("randint" if domain.integral else "uniform", values)
    if wanted is None:
        return None
    (low, high), (least, most) = domain.bounds, wanted.bounds
    return make_domain(domain.kind, (max(low, least), min(high, most)))


def conflicts(
    constraints: Mapping[Term, Constraint],
    step_of: Mapping[str, str],
    kind_of: Callable[[str, str], DomainKind],
) -> Iterator[tuple[Term, Term]]:
    """Pairs of conclusions that conflict both ways. Each is found through an index, not by trying all pairs."""
    groups: defaultdict[str, list[tuple[Term, Constraint]]] = defaultdict(list)
    for entry in constraints.items():
        groups[entry[1].kind].append(entry)
    yield from _presence(groups["mandatory"], groups["forbidden"], step_of)
    yield from _order(groups["mandatory_order"])
    yield from _algorithms(groups["only"], groups["forbidden"])
    yield from _restrictions(groups["restrict"], kind_of)


_Entries = Iterable[tuple[Term, Constraint]]


def _presence(mandatory: _Entries, forbidden: _Entries, step_of: Mapping[str, str]) -> Iterator[tuple[Term, Term]]:
    bans: defaultdict[tuple[str | None, str], list[tuple[Term, tuple[str, ...]]]] = defaultdict(list)
    for term, ban in forbidden:
        if ban.items:
            bans[ban.scope, ban.items[0]].append((term, ban.items))
    pinned: defaultdict[tuple[str | None, str], defaultdict[str, list[Term]]] = defaultdict(lambda: defaultdict(list))
    for term, need in mandatory:
        present = dict.fromkeys(need.items)
        for item in need.items:
            if item in step_of:
                present[step_of[item]] = None
                pinned[need.scope, step_of[item]][item].append(term)
        for item in present:
            for other, items in bans.get((need.scope, item), ()):
                if len(items) == 1 or all(banned in present for banned in items):
                    yield term, other
    for by_operator in pinned.values():
        for first, second in combinations(by_operator.values(), 2):
            yield from (pair for pair in product(first, second) if pair[0] is not pair[1])


def _order(orders: _Entries) -> Iterator[tuple[Term, Term]]:
    stating: defaultdict[tuple[str | None, str, str], list[Term]] = defaultdict(list)
    for term, order in orders:
        for earlier, later in combinations(order.items, 2):
            for other in stating.get((order.scope, later, earlier), ()):
                yield other, term
            stating[order.scope, earlier, later].append(term)


def _algorithms(lists: _Entries, forbidden: _Entries) -> Iterator[tuple[Term, Term]]:
    listed = [(term, frozenset(only.items)) for term, only in lists]
    for (one, first), (other, second) in combinations(listed, 2):
        if first.isdisjoint(second):
            yield one, other
    bans = {frozenset([ban.scope]): term for term, ban in forbidden if not ban.items}
    yield from ((term, bans[algorithms]) for term, algorithms in listed if algorithms in bans)


def _restrictions(entries: _Entries, kind_of: Callable[[str, str], DomainKind]) -> Iterator[tuple[Term, Term]]:
    groups: defaultdict[tuple[str, ...], list[tuple[Term, Domain]]] = defaultdict(list)
    for term, restriction in entries:
        is_choice = kind_of(*restriction.items) == "choice"
        if domain := make_domain("choice" if is_choice else "uniform", restriction.values):
            groups[restriction.items].append((term, domain))
    for group in groups.values():
        for (one, first), (other, second) in combinations(group, 2):
            if narrow(first, second.values) is None:
                yield one, other
