"""`no-column`: a table of which nothing would reach a model."""

from collections.abc import Iterator

from hamlet_core.checks.subject import Subject
from hamlet_core.checks.wording import MAX_RELATED, code
from hamlet_core.explanation.wording import listed
from hamlet_core.knowledge.headers import name_key
from hamlet_core.knowledge.profile import used_columns
from hamlet_core.syntax.diagnostic import Diagnostic, Label
from hamlet_core.syntax.terms import name_of

_MESSAGE = "no column is left to learn from"


def check(subject: Subject) -> Iterator[Diagnostic]:
    """Related tables may yet give features. In a table of one row every column is constant, and a run says why."""
    compilation = subject.compilation
    profile, settings = compilation.profile, compilation.settings
    if profile is None or profile.rows < 2 or used_columns(profile, settings.left_out):
        return
    if subject.stated("link") or subject.may_be_unread("link"):
        return
    kinds = {"identifier": "an identifier", "constant": "constant"}
    idle = [f"{code(column.name)} is {kinds[column.kind]}" for column in profile.columns if not column.usable]
    notes = (listed(idle, 4),) if idle else ()
    usable = {name_key(column.name) for column in profile.columns if column.usable}
    rules = [rule for rule, (name,) in subject.stated("ignore") if name_key(name_of(name)) in usable]
    if not usable <= set(map(name_key, settings.ignored)):
        rules.append(compilation.values.chosen["validation",].rule)
    if rules:
        last = subject.culprit(rules)
        others = [Label(rule.head_span, "leaves a column out") for rule in rules if rule is not last]
        label, advice = "leaves out the last one", "let at least one column through"
        yield Diagnostic(
            "no-column", "error", _MESSAGE, last.head_span, label, tuple(others[-MAX_RELATED:]), notes, advice
        )
        return
    names = [column.name for column in profile.columns if column.kind == "identifier"]
    advice = "to use an identifier all the same, call it `numeric` or `categorical`" if names else ""
    span = compilation.values.chosen["dataset",].rule.argument_span(0)
    yield Diagnostic(
        "no-column", "error", _MESSAGE, span, notes=notes or ("the table has only the target",), help=advice
    )
