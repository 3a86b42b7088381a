"""`two-values`: a setting, type or domain that is given twice, with nothing to say which counts."""

from collections.abc import Iterator

from hamlet_core.checks.fixes import removal
from hamlet_core.checks.subject import Subject, is_editable
from hamlet_core.checks.wording import code
from hamlet_core.knowledge.vocabulary import VOCABULARY
from hamlet_core.syntax.diagnostic import Diagnostic, Label
from hamlet_core.syntax.terms import Compound, name_of, show


def check(subject: Subject) -> Iterator[Diagnostic]:
    """The first value stays in force, so that the rest of the file can still be checked."""
    reported = set()
    for first, second in subject.compilation.values.clashes:
        if is_editable(second.rule) and second.rule not in reported:
            reported.add(second.rule)
            if first.rule.source is not second.rule.source:
                advice = "neither file includes the other; state the value in a file that includes both"
            else:
                advice = "keep one of them"
            itself = first.rule is second.rule
            yield Diagnostic(
                "two-values",
                "error",
                f"{what(second.term)} has two values",
                second.rule.head_span,
                f"gives {code(show(first.term))} and {code(show(second.term))}" if itself else "the second",
                () if itself else (Label(first.rule.head_span, "the first"),),
                help=advice,
                fixes=() if itself else (*removal(second.rule), *removal(first.rule)),
            )


def what(statement: Compound) -> str:
    """The thing that a statement gives a value to."""
    name, args = statement
    key = [code(name_of(arg)) for arg in args[: VOCABULARY[name].key]]
    noun = {"hyperparameter": "type", "categorical": "kind", "numeric": "kind", "at_least": "floor"}.get(name, name)
    return " of ".join([f"the {noun}", *reversed(key)]) if key else f"`{name}`"
