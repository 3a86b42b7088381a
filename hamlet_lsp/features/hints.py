"""Inlay hints: what each rule does, after its full stop."""

from bisect import bisect_left, bisect_right

from lsprotocol import types

from hamlet_core.explanation.effect import rule_effect
from hamlet_core.explanation.wording import counted
from hamlet_core.knowledge.profile import data_facts
from hamlet_core.knowledge.rules import Rule
from hamlet_lsp.protocol import Json
from hamlet_lsp.view import View


def inlay_hints(view: View, params: types.InlayHintParams) -> list[Json]:
    """Only the rules in the range are counted."""
    positions, rules = view.session.positions, view.rules
    _, start, end = positions.span(view.source, params.range)
    hints = []
    for rule in rules[bisect_left(rules, start, key=_end) : bisect_right(rules, end, key=_end)]:
        if not rule.logic.flaws and (label := _label(view, rule)):
            line, character = positions.pair(view.source, _end(rule))
            hints.append({"position": {"line": line, "character": character}, "label": label, "paddingLeft": True})
    return hints


def _end(rule: Rule) -> int:
    return rule.start + rule.logic.clause.end


def _label(view: View, rule: Rule) -> str:
    analysis = view.analysis
    if rule.logic.name != "dataset":
        return rule_effect(analysis, rule).summary if analysis.complete else ""
    if not analysis.profile or analysis.values.chosen["dataset",].rule is not rule:
        return ""
    facts = data_facts(analysis.profile, analysis.settings.left_out)
    sizes = {"row": "n_rows", "feature": "n_features"}
    classes = [f"{facts['n_classes']} classes"] if "n_classes" in facts else []
    return ", ".join([*(counted(facts[fact], noun) for noun, fact in sizes.items()), *classes])
