"""Statements that have one value: settings, and a hyperparameter's type and domain."""

from collections.abc import Iterable
from typing import NamedTuple

from hamlet_core.knowledge.program import Program, locate
from hamlet_core.knowledge.rules import Rule
from hamlet_core.knowledge.vocabulary import VOCABULARY
from hamlet_core.syntax.terms import Compound, Term, name_of, show

SINGLE_VALUED = frozenset(name for name, signature in VOCABULARY.items() if signature.key is not None)


class Stated(NamedTuple):
    """A conclusion, and the rule that gives it."""

    term: Compound
    rule: Rule


class Values(NamedTuple):
    """The value in force for each key, such as `("metric",)` or `("domain", "knn", "weights")`."""

    chosen: dict[tuple[str, ...], Stated]
    clashes: list[tuple[Stated, Stated]]  # the one in force, and another that it does not replace
    replaced: list[tuple[Stated, Stated]]  # the one in force, and a different one that gave way

    def get(self, *key: str) -> Term | None:
        """The last argument of the statement in force."""
        stated = self.chosen.get(key)
        return stated.term.args[-1] if stated else None

    def columns(self, kind: str) -> frozenset[str]:
        """Those that are said to be `categorical`, or `numeric`."""
        return frozenset(key[1] for key, stated in self.chosen.items() if stated.term.name == kind)


def choose(statements: Iterable[Stated], program: Program) -> Values:
    """A file replaces what the files that it includes say, and a stronger origin a weaker one."""
    groups: dict[tuple[str, ...], list[Stated]] = {}
    for stated in statements:
        name, args = stated.term
        key = ("column" if name in ("categorical", "numeric") else name, *args[: VOCABULARY[name].key])
        groups.setdefault(tuple(map(name_of, key)), []).append(stated)
    values = Values({}, [], [])
    for key, group in groups.items():
        winner = group[0]
        for stated in group[1:]:
            if program.replaces(stated.rule, winner.rule):
                winner = stated
        values.chosen[key] = winner
        for stated in group:
            if stated is not winner and _meaning(stated) != _meaning(winner):
                gave_way = program.replaces(winner.rule, stated.rule)
                (values.replaced if gave_way else values.clashes).append((winner, stated))
    return values


def _meaning(stated: Stated) -> tuple[object, ...]:
    name, args = stated.term
    if name == "dataset":
        return locate(name_of(args[0]), stated.rule.source), name_of(args[1])
    if name == "table":
        return (locate(name_of(args[1]), stated.rule.source),)
    last = args[-1]
    return name, last if isinstance(last, int | float) else name_of(last) if name != "domain" else show(last)
