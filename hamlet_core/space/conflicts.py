"""Which pairs of constraints conflict."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations, product

from hamlet_core.space.configuration import DomainKind, Value
from hamlet_core.space.constraints import Constraint, make_domain
from hamlet_core.space.orderings import bits
from hamlet_core.syntax.terms import Term

MAX_CONFLICTS = 200_000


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
    yield from _disjoint_sets(listed)
    bans = {frozenset([ban.scope]): term for term, ban in forbidden if not ban.items}
    yield from ((term, bans[algorithms]) for term, algorithms in listed if algorithms in bans)


def _restrictions(entries: _Entries, kind_of: Callable[[str, str], DomainKind]) -> Iterator[tuple[Term, Term]]:
    groups: defaultdict[tuple[str, ...], list[tuple[Term, tuple[Value, ...]]]] = defaultdict(list)
    for term, restriction in entries:
        groups[restriction.items].append((term, restriction.values))
    for key, group in groups.items():
        if kind_of(*key) == "choice":  # `true` is not the number 1
            yield from _disjoint_sets([(t, {(type(v) is bool, v) for v in values}) for t, values in group if values])
        else:
            ranges = ((term, make_domain("uniform", values)) for term, values in group)
            yield from _disjoint_ranges([(term, domain.bounds) for term, domain in ranges if domain])


def _disjoint_sets(entries: Sequence[tuple[Term, Iterable[Hashable]]]) -> Iterator[tuple[Term, Term]]:
    holders: defaultdict[Hashable, int] = defaultdict(int)
    for index, (term, members) in enumerate(entries):
        apart = (1 << index) - 1
        for member in members:
            apart &= ~holders[member]
            holders[member] |= 1 << index
        yield from ((entries[earlier][0], term) for earlier in bits(apart))


def _disjoint_ranges(entries: list[tuple[Term, tuple[float, float]]]) -> Iterator[tuple[Term, Term]]:
    entries.sort(key=lambda entry: entry[1][1])
    highs = [high for _, (_, high) in entries]
    for term, (low, _) in entries:
        yield from ((lower, term) for lower, _ in entries[: bisect_left(highs, low)])
