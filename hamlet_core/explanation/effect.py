"""What one rule does to the pipelines. An editor asks for every rule on screen, so nothing is counted until read."""

from functools import cached_property
from weakref import WeakKeyDictionary

from hamlet_core.argumentation.arguments import Claim
from hamlet_core.argumentation.status import Status
from hamlet_core.compilation import Compilation
from hamlet_core.errors import LimitError
from hamlet_core.explanation.causes import best_of_each
from hamlet_core.explanation.wording import cases, counted, listed
from hamlet_core.knowledge.rules import Rule
from hamlet_core.space.configuration import Pipeline
from hamlet_core.space.requirements import asks_the_data
from hamlet_core.space.space import Space

# Large files state the same few constraints many times over.
_COUNTS: WeakKeyDictionary[Space, dict[frozenset[Claim], int]] = WeakKeyDictionary()


class Effect:
    """One rule's status, and the pipelines that its constraints attack."""

    def __init__(self, analysis: Compilation, rule: Rule) -> None:
        self._analysis = analysis
        self._rule = rule
        self._arguments = analysis.framework.by_rule.get(rule, [])

    @cached_property
    def status(self) -> Status | None:
        """The best among its conclusions. None for a rule that never fires, and for `sup`, `use` and `conflict`."""
        return max((argument.status for argument in self._arguments), default=None)

    @cached_property
    def exceptions(self) -> dict[Status, list[str]]:
        """Where it fares worse: the algorithms of a task-wide rule, or the conclusions of one with variables."""
        worse: dict[Status, list[str]] = {}
        if any(argument.status is not self.status for argument in self._arguments):
            for argument, case in cases(best_of_each(self._arguments)).items():
                if argument.status is not self.status:
                    worse.setdefault(argument.status, []).append(case)
        return worse

    @property
    def defeats(self) -> int:
        """How many pipelines it defeats, whether or not other rules do too."""
        return self._attacked(Status.ACCEPTED)

    @property
    def undecided(self) -> int:
        """How many more it would defeat if it won its open conflicts."""
        return self._attacked(Status.UNDECIDED) - self.defeats

    @cached_property
    def only(self) -> int | None:
        """How many pipelines no other rule defeats. None where that is too hard to count."""
        sole = {
            claim
            for claim in self.constraints(Status.ACCEPTED)
            if all(a.stated_by is self._rule or a.status is not Status.ACCEPTED for a in claim.arguments)
        }
        try:
            return self._analysis.space.freed_without(sole)
        except LimitError:
            return None

    def examples(self, count: int = 3) -> list[Pipeline]:
        """The shortest pipelines that it defeats or, if there are none, that it disputes."""
        least = Status.ACCEPTED if self.defeats else Status.UNDECIDED
        return self._analysis.space.attacked(self.constraints(least), count)[1]

    def constraints(self, least: Status) -> frozenset[Claim]:
        """The constraints that it states with at least this status, lifted forms included."""
        known = self._analysis.space.constraints
        return frozenset(a.claim for a in self._arguments if a.status >= least and a.claim in known)

    @property
    def asks_the_data(self) -> bool:
        """Whether it sets a condition that only a search can decide, and that the counts therefore leave aside."""
        return any(asks_the_data(self._analysis.space.constraints[c]) for c in self.constraints(Status.UNDECIDED))

    @property
    def summary(self) -> str:
        """A few words to show beside the rule. Empty where there is nothing to say, as for a declaration."""
        if self.status is None:
            return "dormant" if self._rule in self._analysis.dormant else "never fires" if self._rule.label else ""
        words = [] if self.status is Status.ACCEPTED else [str(self.status)]
        if self.defeats:
            words.append(f"defeats {counted(self.defeats, 'pipeline')}")
        elif self.undecided:
            words.append(f"would defeat {counted(self.undecided, 'pipeline')}")
        elif not words and self.constraints(Status.ACCEPTED):
            words.append("decided on the data" if self.asks_the_data else "defeats no whole pipeline")
        words += [f"{status} for {listed(where, 3)}" for status, where in self.exceptions.items()]
        return "; ".join(words)

    def _attacked(self, least: Status) -> int:
        claims, space = self.constraints(least), self._analysis.space
        if not claims:
            return 0
        known = _COUNTS.setdefault(space, {})
        if claims not in known:
            known[claims] = space.attacked(claims)[0]
        return known[claims]


def rule_effect(analysis: Compilation, rule: Rule) -> Effect:
    """What the rule does. Making this costs nothing; each figure is worked out when it is read."""
    return Effect(analysis, rule)
