"""Hover. A name is described; anywhere else in a rule, the rule is."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice

from lsprotocol import types

from hamlet_core.explanation.effect import rule_effect
from hamlet_core.explanation.reasons import rule_reasons
from hamlet_core.explanation.tree import Reason
from hamlet_core.explanation.wording import counted, printable
from hamlet_core.knowledge.catalog import OPERATORS
from hamlet_core.knowledge.rules import Rule
from hamlet_core.knowledge.vocabulary import CONSTRAINTS, LIFTED, VOCABULARY
from hamlet_core.syntax.terms import show
from hamlet_lsp import descriptions, preconditions
from hamlet_lsp.documents import key_of
from hamlet_lsp.includes import target_of
from hamlet_lsp.markup import Block, Bullets, Code, code, render
from hamlet_lsp.outline import Found
from hamlet_lsp.symbols import NAME, symbol_of
from hamlet_lsp.view import View
from hamlet_lsp.words import CONSTANT, KEYWORD, LABEL, PREDICATE

_EXAMPLES = 5
_MOST_REASONS = 16
_MOST_CLAIMS = 8


def hover(view: View, params: types.HoverParams) -> types.Hover | None:
    """The word that concludes a constraint shows the rule, and then itself."""
    offset, rules = view.offset(params.position), view.rules
    index = bisect_right(rules, offset, key=lambda rule: rule.start) - 1
    rule = rules[index] if index >= 0 and offset <= rules[index].span.end else None
    found = view.outline.at(offset)
    blocks = list(_of_word(view, found, rule)) if found else []
    if found and any(block and block[0] for block in blocks):
        span = found.span
    elif rule and _argues(rule):
        blocks, span = list(_of_rule(view, rule)), rule.span
    else:
        return None
    return types.Hover(render(blocks, view.session.abilities.hover_markdown), view.range(span))


def _argues(rule: Rule) -> bool:
    """Plain declarations and settings have no status worth telling."""
    logic = rule.logic
    return not logic.flaws and bool(logic.label or logic.name in CONSTRAINTS or logic.name not in VOCABULARY)


def _of_word(view: View, found: Found, rule: Rule | None) -> Iterator[Block]:
    word, space = found.word, view.analysis.space
    kind, name, owner = symbol_of(view, word) or (word.role, word.name, "")
    concludes = rule if word.declares and rule and _argues(rule) else None
    if kind == LABEL:
        yield from _of_rule(view, concludes) if concludes and word.role == LABEL else _of_label(view, name)
    elif kind == KEYWORD and name in VOCABULARY:
        if concludes:
            yield from _of_rule(view, concludes)
            yield f"{code(descriptions.signature(name))}: {VOCABULARY[name].summary}"
        else:
            yield from descriptions.keyword(view, name)
            yield from descriptions.table(view) if name == "dataset" else ()
    elif kind == PREDICATE:
        yield from _of_rule(view, concludes) if concludes else _of_predicate(view, name)
    elif kind == NAME and name in space.operators and word.role != "operator":
        yield from descriptions.step(view, name)
    elif kind == NAME and (name in space.domains or (name in OPERATORS and word.role != CONSTANT)):
        yield from descriptions.operator(view, name)
        yield from preconditions.requirements(view, name)
    elif kind == NAME and name in space.hierarchy.children:
        yield from preconditions.parent(view, name)
    elif kind == "condition":
        yield from preconditions.condition(name)
    elif kind == "hyperparameter":
        yield from descriptions.hyperparameter(view, owner, name)
    elif kind == "rule file":
        yield from _of_file(view, name)
    else:
        yield from descriptions.argument(view, kind, name)


def _of_label(view: View, label: str) -> Iterator[Block]:
    rules = view.analysis.program.labels.get(label, [])
    if label in LIFTED and not rules:
        yield f"The built-in rule that lifts a {code(LIFTED[label])} on the task to each of its algorithms."
    for rule in [rule for rule in rules if not rule.logic.flaws][:2]:
        yield from _of_rule(view, rule)


def _of_rule(view: View, rule: Rule) -> Iterator[Block]:
    effect, reason = rule_effect(view.analysis, rule), rule_reasons(view.analysis, rule)
    yield Code([rule.span.text if "\n" not in rule.span.text else f"{rule.title} … {show(rule.logic.head)}."])
    yield printable(reason.text) + ("" if view.holds(rule.source) else f" ({rule.span.place})")
    yield Bullets(list(islice(_reasons(view, reason, ""), _MOST_REASONS)))
    if effect.defeats:
        said = {None: "", 0: "; other rules defeat them too", effect.defeats: ", which no other rule does"}
        alone = said.get(effect.only) if effect.only in said else f"; no other rule defeats {effect.only:,} of them"
        more = f" It would defeat {effect.undecided:,} more if it won its conflicts." if effect.undecided else ""
        yield f"Defeats {counted(effect.defeats, 'pipeline')}{alone}.{more}"
    elif effect.undecided:
        yield f"Would defeat {counted(effect.undecided, 'pipeline')} if it won its conflicts."
    if total := effect.defeats or effect.undecided:
        examples = list(map(str, effect.examples(_EXAMPLES)))
        yield Code(examples + [f"% and {total - len(examples):,} more"] * (total > len(examples)))
    results = view.session.results.get(view.project.key)
    if results and results.audit and (audited := results.audit.about(rule)):
        yield "Audit:" if results.audit.is_current else "Audit, from before the rules were changed:"
        yield Bullets(list(map(printable, audited)))


def _reasons(view: View, reason: Reason, indent: str) -> Iterator[str]:
    for child in reason.children:
        place = f" ({child.span.place})" if child.span else ""
        yield indent + printable(child.text + place)
        yield from _reasons(view, child, indent + "  ")


def _of_predicate(view: View, name: str) -> Iterator[Block]:
    analysis = view.analysis
    rules = [*analysis.program.stating(name), *analysis.program.stating(f"-{name}")]
    claims = list({a.claim: None for rule in rules for a in analysis.framework.by_rule.get(rule, ())})
    lines = [f"{code(show(c.conclusion))} is {c.status} ({c.best.stated_by.span.place})" for c in claims[:_MOST_CLAIMS]]
    if len(claims) > _MOST_CLAIMS:
        lines.append(f"and {len(claims) - _MOST_CLAIMS:,} more")
    yield Bullets(lines) if lines else f"Nothing concludes {code(name)}."


def _of_file(view: View, written: str) -> Iterator[Block]:
    path = target_of(written, view.source)
    for file in view.analysis.program.files:
        if key_of(file.source) == path:
            labelled = sum(rule.label is not None for rule in file.rules)
            yield code(path)
            yield f"{counted(len(file.rules) - labelled, 'fact')} and {counted(labelled, 'rule')}"
