"""Rules and constraints in plain words."""

from collections.abc import Iterable, Sequence

from hamlet_core.argumentation.arguments import Argument
from hamlet_core.knowledge.profile import TASKS
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.space.constraints import Constraint, constraint_of
from hamlet_core.syntax.source import Span
from hamlet_core.syntax.terms import Compound, Term, parts, show

MAX_NAMED = 8
MAX_MERGED = 100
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
        case "requires":
            return f"allows {items[0]} only where {shortened(str(constraint.values[0]))}"
    values = [repr(v).lower() if v is None or isinstance(v, bool) else str(v) for v in constraint.values]
    return f"narrows {items[1]} of {items[0]} to [{shortened(', '.join(values))}]"


def saying(conclusion: Term) -> str:
    """What a rule with this conclusion does."""
    if constraint := constraint_of(conclusion):
        return in_words(constraint)
    if type(conclusion) is Compound and conclusion.name == "undercut":
        return f"switches off {code(conclusion.args[0])}"
    if type(conclusion) is Compound and conclusion.name == "isa":
        return "puts {} below {}".format(*map(show, conclusion.args))
    return f"concludes {code(conclusion)}"


def saying_all(conclusions: Sequence[Term]) -> str:
    """What a rule with variables does. Sentences that differ in one word are made one."""
    first, *others = sentences = [saying(conclusion).split(" ") for conclusion in conclusions[:MAX_MERGED]]
    if len(conclusions) <= MAX_MERGED and all(len(other) == len(first) for other in others):
        columns = [dict.fromkeys(column) for column in zip(*sentences, strict=True)]
        if sum(len(column) > 1 for column in columns) <= 1:
            return " ".join(map(listed, columns))
    return f"{' '.join(first)}, and {len(conclusions) - 1:,} more like it"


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
    """The algorithm that the argument is about, if it is a constraint on one."""
    constraint = constraint_of(argument.conclusion)
    return show(constraint.scope) if constraint and constraint.scope and constraint.scope not in TASKS else None


def cases(arguments: Sequence[Argument]) -> dict[Argument, str]:
    """What tells one rule's arguments apart: the algorithm where that is all, else the conclusion."""
    is_uniform = len({parts(argument.conclusion)[:1] for argument in arguments}) == 1
    return {a: (scope_of(a) if is_uniform else None) or shortened(show(a.conclusion)) for a in arguments}


def listed(words: Iterable[str], most: int = MAX_NAMED) -> str:
    """The words as in "a, b and c", with a count in place of those past the most."""
    named = list(words)
    if len(named) > most:
        named[most - 1 :] = [f"{len(named) - most + 1:,} more"]
    return f"{', '.join(named[:-1])} and {named[-1]}" if len(named) > 1 else "".join(named)


def counted(number: int, noun: str) -> str:
    """The number with its noun, as in "1,956 pipelines"."""
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('ss') else 's'}"


def shortened(text: str) -> str:
    """The text, or its start."""
    return text if len(text) <= MAX_TERM_LENGTH else text[: MAX_TERM_LENGTH - 1] + "…"


def printable(text: str) -> str:
    """The text with control and invisible characters spelled out, as the language spells them."""
    return text if text.isprintable() else "".join(c if c.isprintable() else f"\\u{{{ord(c):x}}}" for c in text)
