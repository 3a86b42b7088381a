"""Rules and constraints in plain words."""

from collections.abc import Iterable

from hamlet_core.argumentation.arguments import Argument
from hamlet_core.knowledge.profile import TASKS
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.space.constraints import Constraint, constraint_of
from hamlet_core.syntax.source import Span
from hamlet_core.syntax.terms import Compound, Term, show

MAX_NAMED = 8
MAX_TERM_LENGTH = 160


def in_words(constraint: Constraint) -> str:
    """What a constraint does, to follow a rule's name: "forbids normalization for dt"."""
    items = [show(item) for item in constraint.items]
    scope = "every algorithm" if constraint.scope in TASKS else show(constraint.scope or "")
    match constraint.kind:
        case "mandatory":
            return f"requires {listed(items)} for {scope}"
        case "forbidden" if not items:
            return f"bans {scope}"
        case "forbidden":
            return f"forbids {listed(items)}{' together' * (len(items) > 1)} for {scope}"
        case "mandatory_order":
            return f"puts {' before '.join(items) or 'nothing'}{' in order' * (len(items) < 2)} for {scope}"
        case "only":
            return f"allows only {listed(items)}"
    values = [repr(v).lower() if v is None or isinstance(v, bool) else str(v) for v in constraint.values]
    return f"narrows {items[1]} of {items[0]} to [{shortened(', '.join(values))}]"


def saying(conclusion: Term) -> str:
    """What a rule with this conclusion does."""
    if constraint := constraint_of(conclusion):
        return in_words(constraint)
    if type(conclusion) is Compound and conclusion.name == "undercut":
        return f"switches off {code(conclusion.args[0])}"
    return f"concludes {code(conclusion)}"


def code(term: Term) -> str:
    """A term between backticks."""
    return f"`{shortened(show(term))}`"


def name(rule: Rule) -> str:
    """A rule as the subject of a sentence."""
    if rule.label:
        return f"`{rule.label}`"
    return "the data" if rule.origin is Origin.BUILT_IN and rule.logic.name != "task" else "a fact"


def place(rule: Rule) -> Span | None:
    """Where a reader can find the rule. What the data yields is written nowhere."""
    return None if rule.origin is Origin.BUILT_IN else rule.span


def scope_of(argument: Argument) -> str | None:
    """The algorithm that a task-wide constraint was lifted to, if this argument is such a form."""
    constraint = constraint_of(argument.conclusion) if argument.rule is not argument.stated_by else None
    return show(constraint.scope) if constraint and constraint.scope else None


def listed(words: Iterable[str], most: int = MAX_NAMED) -> str:
    """ "a, b and c", with a count in place of those past the most."""
    named = list(words)
    if len(named) > most:
        named[most - 1 :] = [f"{len(named) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(named[:-1]), *named[-1:]]))


def counted(number: int, noun: str) -> str:
    """ "1 pipeline", "1,956 pipelines"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def shortened(text: str) -> str:
    """The text, or its start."""
    return text if len(text) <= MAX_TERM_LENGTH else text[: MAX_TERM_LENGTH - 1] + "…"


def printable(text: str) -> str:
    """The text with control and invisible characters spelled out, as the language spells them."""
    return text if text.isprintable() else "".join(c if c.isprintable() else f"\\u{{{ord(c):x}}}" for c in text)
