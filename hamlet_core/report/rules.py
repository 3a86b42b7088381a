"""The part of the page that needs no run: each rule with its effect."""

from itertools import islice
from pathlib import PurePath
from typing import NamedTuple

from hamlet_core.analysis import Analysis
from hamlet_core.argumentation.status import Status
from hamlet_core.explanation.effect import Effect, rule_effect
from hamlet_core.explanation.reasons import rule_reasons
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.knowledge.vocabulary import CONSTRAINTS

MAX_RULES = 100
_MAX_EXPLAINED = 15  # each explanation looks at all of the rule's rivals
_MAX_REASONS = 3


class RuleRow(NamedTuple):
    """One rule. `reasons` say why it does not stand, where it does not."""

    text: str
    place: str
    status: str
    effect: Effect
    reasons: list[str]


class RuleTable(NamedTuple):
    """The rules that are shown, and how many more there are."""

    rows: list[RuleRow]
    more: int


def rule_table(analysis: Analysis, *, shipped: bool) -> RuleTable:
    """The labelled rules, constraints and preferences. Of very many, the disputed ones are kept."""
    effects = {
        rule: rule_effect(analysis, rule)
        for rule in analysis.program.rules
        if (rule.origin is Origin.SHIPPED) == shipped and (rule.label or rule.logic.name in (*CONSTRAINTS, "sup"))
    }
    disputed = [r for r, e in effects.items() if e.exceptions or e.status in (Status.DEFEATED, Status.UNDECIDED)]
    kept, explained = set(islice(dict.fromkeys([*disputed, *effects]), MAX_RULES)), disputed[:_MAX_EXPLAINED]
    rows = [_row(analysis, rule, effect, rule in explained) for rule, effect in effects.items() if rule in kept]
    return RuleTable(rows, len(effects) - len(rows))


def _row(analysis: Analysis, rule: Rule, effect: Effect, explain: bool) -> RuleRow:
    status = effect.summary if effect.status is None else str(effect.status)
    reasons = [analysis.dormant[rule]] if rule in analysis.dormant else []
    if explain:
        reasons = [reason.text for _, reason in rule_reasons(analysis, rule).walk()][1 : 1 + _MAX_REASONS]
    # A page gets passed on, so it names files without their folders.
    return RuleRow(" ".join(rule.span.text.split()), PurePath(rule.span.place).name, status, effect, reasons)
