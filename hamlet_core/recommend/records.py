"""What mining found, and what that means under the rules as they are now."""

from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, cast

from hamlet_core.errors import HamletError
from hamlet_core.knowledge.rules import Rule
from hamlet_core.space.constraints import Constraint, constraint_of
from hamlet_core.syntax.terms import Compound, show

TOP = 10
UNTESTED = "These rules describe the trials so far. They were not tested, and may only reflect what was tried often."


class NoAdvice(HamletError):
    """The method cannot be applied to these trials. The message says why."""


@dataclass(frozen=True)
class Finding:
    """A constraint that the trials suggest. It depends on them alone, so it can be stored while the rules change."""

    term: Compound
    method: str
    support: float
    evidence: str  # one line
    gain: float | None = None  # None unless a comparison measured it
    interval: tuple[float, float] | None = None  # of the gain
    defeats_best: bool = False

    @property
    def conclusion(self) -> str:
        """As it is written in a rule file."""
        return show(self.term)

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
            f"clashes with {rivals}": self.clashes,
            "would leave no accepted pipeline": self.empties,
            "would defeat the best pipeline so far": self.defeats_best,
        }
        return [caution for caution, holds in said.items() if holds]

    def as_json(self) -> dict[str, Any]:
        """The form that the command line and the server give out."""
        plain = "conclusion support gain interval method tested evidence removed known empties defeats_best cautions"
        return {key: getattr(self, key) for key in plain.split()} | {"clashes": [rule.title for rule in self.clashes]}
