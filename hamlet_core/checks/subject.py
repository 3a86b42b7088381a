"""What the checks examine: a compilation, and the findings that several of them need."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from hamlet_core.argumentation.arguments import Argument
from hamlet_core.argumentation.status import Status
from hamlet_core.checks.opposition import Opposition
from hamlet_core.compilation import Compilation
from hamlet_core.explanation.wording import saying
from hamlet_core.knowledge.profile import TASKS
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.syntax.diagnostic import Label
from hamlet_core.syntax.spelling import Speller
from hamlet_core.syntax.terms import Predicate, Term, parts, variables

_SHIPPED = Origin.SHIPPED  # an enum's member is slow to look up


def is_editable(rule: Rule) -> bool:
    """Whether the user can change it. No diagnostic points at anything else."""
    return rule.origin > _SHIPPED


class Subject:
    """One compilation under the checks."""

    def __init__(self, compilation: Compilation) -> None:
        self.compilation = compilation
        self.program = compilation.program
        self.framework = compilation.framework
        self.space = compilation.space
        self.opposition = Opposition(compilation.framework)
        self.speller = Speller()
        self._saying = cache(saying)
        self._marks: dict[Argument, Label] = {}
        self._stated: dict[str, list[tuple[Rule, tuple[Term, ...]]]] = {}
        self._names: dict[tuple[str, int], dict[str, None]] = {}

    def stated(self, predicate: str) -> list[tuple[Rule, tuple[Term, ...]]]:
        """The arguments of each conclusion of a built-in predicate, whether or not its rule fires or stands."""
        if predicate not in self._stated:
            found = self._stated[predicate] = []
            for rule in self.program.stating(predicate):
                if rule.logic.ground:
                    found.append((rule, parts(rule.logic.head)))
                else:
                    found += [(rule, parts(head)) for head in self._instances(rule)]
        return self._stated[predicate]

    def written(self, *predicates: str) -> Iterator[tuple[Rule, tuple[Term, ...]]]:
        """The same, from the files that the user can change."""
        return (entry for name in predicates for entry in self.stated(name) if entry[0].origin > _SHIPPED)

    def names(self, predicate: str, position: int) -> dict[str, None]:
        """The names that stand at a position of a predicate, in order."""
        if (predicate, position) not in self._names:
            terms = (args[position] for _, args in self.stated(predicate))
            self._names[predicate, position] = {term: None for term in terms if type(term) is str}
        return self._names[predicate, position]

    def marked(self, argument: Argument) -> Label:
        """The conclusion of the argument's rule, and what it asks for before any lifting."""
        if argument not in self._marks:
            stated = argument if argument.rule is argument.stated_by else argument.derivation.premises[0]
            self._marks[argument] = Label(argument.stated_by.head_span, self._saying(stated.conclusion))
        return self._marks[argument]

    def culprit(self, rules: Iterable[Rule]) -> Rule:
        """The one of some rules to report on: the user's own before any other, and the latest of those."""
        return max(rules, key=self.rank)

    def rank(self, rule: Rule) -> tuple[bool, bool, int, int]:
        """Orders statements from the shipped ones, through the policy's, to the last line of the user's file."""
        return is_editable(rule), rule.origin is not Origin.POLICY, self.program.order.get(rule.source, -1), rule.start

    @cached_property
    def knows_task(self) -> bool:
        """Whether the task is settled, rather than a default that a table may yet overturn."""
        is_stated = any(rule.origin is not Origin.BUILT_IN for rule in self.program.stating("task"))
        return bool(self.compilation.profile) or is_stated or sum(task in self.names("step", 0) for task in TASKS) == 1

    @cached_property
    def leaves_nothing(self) -> bool:
        """Whether there are algorithms, and every pipeline of theirs is defeated."""
        return bool(self.space.algorithms) and all(self.space.allowed(name).empty for name in self.space.algorithms)

    @cached_property
    def read(self) -> set[Predicate]:
        """The predicates that some premise or assumption asks about, with either sign."""
        return {key for rule in self.program.rules for key in rule.logic.reads}

    @cached_property
    def disputed(self) -> list[Argument]:
        """The arguments that are not accepted."""
        accepted = Status.ACCEPTED
        return [argument for argument in self.framework.arguments if argument.status is not accepted]

    @cached_property
    def undecided(self) -> list[Argument]:
        """Those of them that are not defeated either."""
        defeated = Status.DEFEATED
        return [argument for argument in self.disputed if argument.status is not defeated]

    def may_be_unread(self, name: str) -> bool:
        """Whether a broken statement or a missing file might declare the name, so that its absence is an echo."""
        return self.lacks_a_file or name in self._unread_words

    @cached_property
    def lacks_a_file(self) -> bool:
        """Whether a file, or the rest of one, could not be read."""
        cut_short = any(found.code in ("include", "limit") for found in self.program.diagnostics)
        return cut_short or ("use" in self._unread_words and "hamlet" in self._unread_words)

    @cached_property
    def _unread_words(self) -> set[str]:
        words: set[str] = set()
        for file in self.program.files:
            if file.diagnostics:
                sound = [rule for rule in file.rules if not rule.logic.flaws]
                for gap in {bisect_right(sound, d.span.start, key=lambda r: r.start) for d in file.diagnostics}:
                    start = sound[gap - 1].span.end if gap else 0
                    end = sound[gap].start if gap < len(sound) else None
                    words.update(re.findall(r"\w+", re.sub(r"(?m)^[ \t]*[%#].*", "", file.source.text[start:end])))
        return words

    def _instances(self, rule: Rule) -> list[Term]:
        arguments = self.framework.by_rule.get(rule, ())
        return list(dict.fromkeys(a.conclusion for a in arguments if a.rule is rule)) or [rule.logic.head]


def is_ground(term: Term) -> bool:
    """Whether no variable is left in it."""
    return next(variables(term), None) is None
