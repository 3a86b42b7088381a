"""The part of the page that needs no run: each rule with its effect."""

from pathlib import PurePath
from typing import NamedTuple

from hamlet_core.analysis import Analysis
from hamlet_core.argumentation.status import Status
from hamlet_core.explanation.effect import Effect, rule_effect
from hamlet_core.explanation.reasons import rule_reasons
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.knowledge.vocabulary import CONSTRAINTS

MAX_RULES = 100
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
    kept = set(sorted(effects, key=lambda r: effects[r].status not in (Status.DEFEATED, Status.UNDECIDED))[:MAX_RULES])
    return RuleTable([_row(analysis, r, effects[r]) for r in effects if r in kept], len(effects) - len(kept))


def _row(analysis: Analysis, rule: Rule, effect: Effect) -> RuleRow:
    status = effect.summary if effect.status is None else str(effect.status)
    reasons = []
    if rule in analysis.dormant:
        reasons = [analysis.dormant[rule]]
    elif effect.exceptions or effect.status in (Status.DEFEATED, Status.UNDECIDED):
        reasons = [reason.text for _, reason in rule_reasons(analysis, rule).walk()][1 : 1 + _MAX_REASONS]
    # A page gets passed on, so it names files without their folders.
    return RuleRow(" ".join(rule.span.text.split()), PurePath(rule.span.place).name, status, effect, reasons)
