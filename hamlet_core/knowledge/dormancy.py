"""Rules that are sound but do not apply: they are about the other task, or about data that is not there."""

from collections.abc import Collection, Iterable

from hamlet_core.knowledge.profile import TASKS, Task
from hamlet_core.knowledge.program import Program
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.knowledge.vocabulary import DATA_COUNTS, DATA_FLAGS, LIFTED
from hamlet_core.syntax.terms import NEGATION, Compound, Term, parts, predicate

NO_DATA = "it asks about the data, and no table has been read"
OTHER_TASK = "it is about the other task"
_SCOPED = frozenset(LIFTED.values())


class Dormancy:
    """Decides which rules lie dormant for one task, with or without data."""

    def __init__(self, program: Program, task: Task, has_data: bool, derived: Iterable[Term] = ()) -> None:
        """`derived` holds the `operator` conclusions of rules with variables, once they are known."""
        other = TASKS[1 - TASKS.index(task)]
        operators = [*map(parts, derived), *(parts(rule.logic.head) for rule in program.stating("operator"))]
        own = {task, *(name for step, name in operators if step != other)}
        self.foreign = {other, *(name for step, name in operators if step == other and type(name) is str)} - own
        self._other_task = Compound("task", (other,))
        names = () if has_data else (*DATA_FLAGS, *DATA_COUNTS)
        self._unknown = {sign + name for name in names for sign in ("", NEGATION)} - program.by_name.keys()

    def is_foreign(self, conclusion: Term, rule: Rule) -> bool:
        """Whether a rule's conclusion or premise is a constraint on the other task alone."""
        if type(conclusion) is not Compound:
            return False
        if conclusion.name == "only":  # else declaring a policy's algorithms for the other task would lift its list
            return rule.origin is not Origin.POLICY and self.foreign.issuperset(parts(conclusion.args[0]))
        return conclusion.name in _SCOPED and conclusion.args[1] in self.foreign

    def at_once(self, rule: Rule) -> str | None:
        """Why a rule must not even be tried. Left alone, it would conclude something."""
        if self.is_foreign(rule.logic.head, rule):
            return OTHER_TASK
        if rule.logic.assumed and any(predicate(term)[0] in self._unknown for term in rule.logic.assumed):
            return NO_DATA
        return None

    def among(self, unfired: Iterable[Rule], concluded: Collection[Term]) -> dict[Rule, str]:
        """Those of the rules that never fired which lie dormant, by themselves or through a premise."""
        dormant: dict[Rule, str] = {}
        waiting: dict[Term, list[Rule]] = {}
        for rule in unfired:
            lacking = [premise for premise in rule.logic.premises if premise not in concluded]
            if any(premise == self._other_task or self.is_foreign(premise, rule) for premise in lacking):
                dormant[rule] = OTHER_TASK
            elif any(predicate(premise)[0] in self._unknown for premise in lacking):
                dormant[rule] = NO_DATA
            elif reason := self.at_once(rule):
                dormant[rule] = reason
            else:
                for premise in lacking:
                    waiting.setdefault(predicate(premise)[0], []).append(rule)
        queue = list(dormant)
        for rule in queue:
            for follower in waiting.pop(rule.logic.name, ()):
                if follower not in dormant:
                    dormant[follower] = dormant[rule]
                    queue.append(follower)
        return dormant
