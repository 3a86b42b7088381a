"""How diagnostics name things. The phrases that explanations use too are in explanation/wording.py."""

from hamlet_core.argumentation.arguments import Argument
from hamlet_core.explanation.wording import saying, shortened
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.syntax.diagnostic import Label
from hamlet_core.syntax.tree import Kind

MAX_RELATED = 8


def code(text: str) -> str:
    """Text from a rule file, marked as such and cut to a readable length."""
    return f"`{shortened(text)}`"


def named(rule: Rule) -> str:
    """What a sentence calls a rule."""
    return "the data" if rule.origin is Origin.BUILT_IN else code(rule.title)


def marked(argument: Argument) -> Label:
    """The conclusion of the argument's rule, and what it asks for before any lifting."""
    stated = argument.derivation.premises[0] if argument.rule.logic.kind is Kind.LIFT else argument
    return Label(argument.stated_by.head_span, saying(stated.conclusion))
