"""The built-in rules that lift a constraint on the task to each of its operators."""

from functools import cache

from hamlet_core.knowledge.profile import Task
from hamlet_core.knowledge.rulefile import read_rules
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.knowledge.vocabulary import LIFTED
from hamlet_core.syntax.source import Source
from hamlet_core.syntax.tree import Kind

BUILT_IN = "<built in>"


@cache
def lifting_rules(task: Task) -> tuple[Rule, ...]:
    """`hc2`, `hc3` and `hc4` for one task."""
    text = "".join(
        f"{label} : {name}(Steps, {task}), operator({task}, A) => {name}(Steps, A).\n" for label, name in LIFTED.items()
    )
    rules = read_rules(Source(BUILT_IN, text), Origin.BUILT_IN).rules
    return tuple(Rule(rule.logic._replace(kind=Kind.LIFT), rule.source, rule.start, rule.origin) for rule in rules)
