"""What mining found, and what that means under the rules as they are now."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, cast

from hamlet_core.errors import HamletError
from hamlet_core.knowledge.rulefile import read_rules
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.knowledge.vocabulary import CONSTRAINTS
from hamlet_core.search.wording import figure
from hamlet_core.space.configuration import Value
from hamlet_core.space.constraints import Constraint, constraint_of
from hamlet_core.syntax.source import Source
from hamlet_core.syntax.terms import Compound, Items, Term, Text, name_of, show

TOP = 10
VERIFIED = "verified"
UNTESTED = "These rules describe the trials so far. They were not tested, and may only reflect what was tried often."


class NoAdvice(HamletError):
    """The method cannot be applied to these trials. The message says why."""


@dataclass(frozen=True)
class Finding:
    """A constraint or a `sup` that the trials suggest. It can be stored while the rules change."""

    term: Compound
    method: str
    support: float
    evidence: str  # one line
    gain: float | None = None  # None unless a comparison measured it
    interval: tuple[float, float] | None = None  # of the gain
    defeats_best: bool = False
    more: tuple[Compound, ...] = ()  # the other `sup`, where a conflict takes several
    score: float | None = None  # for a `sup`, that of the best pipeline on its side

    @property
    def conclusion(self) -> str:
        """As it is written in a rule file."""
        return written(self.terms)

    @property
    def terms(self) -> tuple[Compound, ...]:
        """Its one constraint, or each `sup`."""
        return self.term, *self.more

    @property
    def is_preference(self) -> bool:
        """Whether it settles a conflict, in which case it has no constraint."""
        return self.term.name == "sup"

    @property
    def constraint(self) -> Constraint:
        """What the term states."""
        return cast(Constraint, constraint_of(self.term))

    @property
    def tested(self) -> bool:
        """Whether the claim was checked, as opposed to only describing the trials."""
        return self.gain is not None


@dataclass(frozen=True, kw_only=True)
class Recommendation(Finding):
    """A finding, with what adding it to one analysis's rules would do."""

    known: bool  # the rules state it, or leave nothing for it to attack
    removed: int  # pipelines that may be tried now, and that it attacks
    clashes: tuple[Rule, ...]  # it conflicts with these, or leaves an algorithm no pipeline together with them
    empties: bool  # no accepted pipeline would be left

    @property
    def cautions(self) -> list[str]:
        """What to know before adopting it."""
        rivals = ", ".join(f"`{rule.title}` ({PurePath(rule.span.place).name})" for rule in self.clashes)
        said = {
            "already follows from the rules": self.known,
            f"{'overrules' if self.is_preference else 'clashes with'} {rivals}": self.clashes,
            "would leave no accepted pipeline": self.empties,
            "would defeat the best pipeline so far": self.defeats_best,
        }
        return [caution for caution, holds in said.items() if holds]

    def as_json(self) -> dict[str, Any]:
        """The form that the command line and the server give out."""
        plain = "conclusion support gain interval method tested evidence removed known empties defeats_best cautions"
        return {key: getattr(self, key) for key in plain.split()} | {"clashes": [rule.title for rule in self.clashes]}


def term_of(constraint: Constraint) -> Compound:
    """The conclusion that states a constraint on steps, or a `restrict`."""
    kind, items, scope, values = constraint
    if kind == "restrict":
        return Compound(kind, (*items, _as_term(values)))
    return Compound(kind, (Items(items), scope or ""))


def read_statements(text: str) -> tuple[Compound, ...]:
    """What is read here may be written into the user's rules, so all but a constraint or `sup` raises ValueError."""
    file = read_rules(Source("", text), Origin.USER)
    names = [rule.logic.name for rule in file.rules if not rule.logic.flaws and not rule.label]
    fits = set(names) == {"sup"} or (len(names) == 1 and names[0] in CONSTRAINTS)
    if not fits or file.diagnostics or len(names) < len(file.rules):
        raise ValueError(text)
    return tuple(cast(Compound, rule.logic.head) for rule in file.rules)


def written(terms: Iterable[Compound]) -> str:
    """Statements as a rule file has them, but for the last full stop."""
    return ". ".join(map(show, terms))


def labels_in(preferences: Iterable[Compound]) -> frozenset[str]:
    """The rules that these `sup` rank. Both ways to settle a conflict have the same."""
    return frozenset(name_of(label) for term in preferences for label in term.args)


def signed(gain: float) -> str:
    """Such as `+0.2100`."""
    return "+" * (gain > 0) + figure(gain)


def in_figures(metric: str, gain: float, interval: tuple[float, float]) -> str:
    """Such as `r2 +0.2100 (0.1500 to 0.2700)`."""
    return f"{metric} {signed(gain)} ({figure(interval[0])} to {figure(interval[1])})"


def _as_term(value: Value) -> Term:
    if isinstance(value, tuple):
        return Items(tuple(map(_as_term, value)))
    if value is None or isinstance(value, bool):
        return str(value).lower()
    return Text(value) if isinstance(value, str) else value
