"""How diagnostics name things. The phrases that explanations use too are in explanation/wording.py."""

from hamlet_core.explanation.wording import shortened
from hamlet_core.knowledge.rules import Origin, Rule

MAX_RELATED = 8


def code(text: str) -> str:
    """Text from a rule file, marked as such and cut to a readable length."""
    return f"`{shortened(text)}`"


def named(rule: Rule) -> str:
    """What a sentence calls a rule."""
    return "the data" if rule.origin is Origin.BUILT_IN else code(rule.title)
