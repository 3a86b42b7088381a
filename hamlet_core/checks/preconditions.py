"""`unknown-condition` and `never-added`: a `requires` that cannot be decided, or that can never be met."""

from collections.abc import Iterator
from itertools import combinations
from math import inf

from hamlet_core.argumentation.arguments import Claim
from hamlet_core.argumentation.status import Status
from hamlet_core.checks.misnaming import Use, unknown
from hamlet_core.checks.subject import Subject, is_editable
from hamlet_core.checks.wording import code, named
from hamlet_core.explanation.wording import listed
from hamlet_core.knowledge.conditions import CONDITIONS, Condition, innermost
from hamlet_core.space.hierarchy import Place
from hamlet_core.space.requirements import condition_in
from hamlet_core.syntax.diagnostic import Diagnostic
from hamlet_core.syntax.source import Span
from hamlet_core.syntax.terms import predicate

_MAX_COMPARED = 40  # conditions on one operator


def check(subject: Subject) -> Iterator[Diagnostic]:
    """An unknown condition is only a warning, as code that the checks never run may register it."""
    mentions: dict[str, list[Use]] = {}
    for rule, (_, condition) in subject.written("requires"):
        name = predicate(innermost(condition))[0]
        if name and name not in CONDITIONS:
            nodes = (node for node in rule.logic.clause.head.children[1].walk() if predicate(node.term)[0] == name)
            spans = (Span(rule.source, rule.start + n.start, rule.start + n.start + len(name)) for n in nodes)
            use = next(map(Use, spans), Use(rule.argument_span(1), spelled=False))
            mentions.setdefault(name, []).append(use)
    for name, uses in mentions.items():
        advice = "one of your own must be registered with `register_condition` before a search"
        meant = subject.speller.closest(name, CONDITIONS)
        yield unknown("unknown-condition", "warning", f"unknown condition {code(name)}", uses, meant, advice)
    yield from _never_added(subject)


def _never_added(subject: Subject) -> Iterator[Diagnostic]:
    """The counts leave the data aside, and a step may go without its operator, so `impossible` misses these."""
    space = subject.space
    asked: dict[Place, dict[Claim, Condition]] = {}
    for claim, constraint in space.constraints.items() if subject.stated("requires") else ():
        if constraint.kind == "requires" and claim.status is Status.ACCEPTED:
            condition = condition_in(constraint)
            for place in space.hierarchy.places(constraint.items[0]):
                if (condition.on_data or place[0] != space.task) and len(asked.setdefault(place, {})) < _MAX_COMPARED:
                    asked[place][claim] = condition
    stuck: dict[tuple[Claim, Claim], list[str]] = {}
    for (step, operator), conditions in asked.items():
        if pair := next(((a, b) for a, b in combinations(conditions, 2) if _clash(conditions[a], conditions[b])), None):
            stuck.setdefault(pair, []).append(operator or step)
    for pair, operators in stuck.items():
        first, last = sorted((claim.best for claim in pair), key=lambda argument: subject.rank(argument.stated_by))
        if is_editable(last.stated_by):
            who = listed(dict.fromkeys(named(argument.stated_by) for argument in (first, last)))
            message = f"{listed(dict.fromkeys(operators))} can never be added: nothing meets both conditions of {who}"
            advice = "all `requires` on an operator must hold; remove one, or `undercut` it"
            related = (subject.marked(first),)
            yield Diagnostic("never-added", "warning", message, *subject.marked(last), related, help=advice)


def _clash(one: Condition, other: Condition) -> bool:
    if one[:2] == other[:2]:
        return one.wanted != other.wanted
    (what, low, high), (same, least, most) = _range(one), _range(other)
    return bool(what) and what == same and max(low, least) > min(high, most)


def _range(condition: Condition) -> tuple[str, float, float]:
    """The counts of columns or rows that meet a condition on one of them."""
    side, _, what = condition.name.partition("_")
    if side not in ("min", "max") or what not in ("features", "rows"):
        return "", 0, inf
    (bound,) = condition.args
    if side == "min":
        return (what, bound, inf) if condition.wanted else (what, 0, bound - 1)
    return (what, 0, bound) if condition.wanted else (what, bound + 1, inf)
