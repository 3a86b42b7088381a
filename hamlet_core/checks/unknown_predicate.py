"""`unknown-predicate`: a premise that nothing concludes, or a conclusion that nothing reads."""

from collections.abc import Iterator

from hamlet_core.checks.misnaming import Use, unknown
from hamlet_core.checks.subject import Subject, is_editable
from hamlet_core.checks.wording import code
from hamlet_core.explanation.wording import counted
from hamlet_core.knowledge.rules import Rule
from hamlet_core.knowledge.vocabulary import LIFTED, VOCABULARY
from hamlet_core.syntax.diagnostic import Diagnostic
from hamlet_core.syntax.mistakes import NEGATIONS
from hamlet_core.syntax.source import Span
from hamlet_core.syntax.terms import ASSUMPTION, NEGATION, Compound, Predicate, parts, predicate, unsigned
from hamlet_core.syntax.tree import Node

_LIKE_A_KEYWORD = 0.8  # users name their own predicates freely, so only a near miss is taken for a slip


def check(subject: Subject) -> Iterator[Diagnostic]:
    """Signs are set aside here: `-p` with only `p` stated is for `never-fires`."""
    program = subject.program
    read = {unsigned(item) for _, args in subject.stated("conflict") for side in args for item in parts(side)}
    read |= subject.read
    if all(name in VOCABULARY for name, _ in read ^ {rule.logic.about for rule in program.rules}):
        return
    concluded: dict[Predicate, list[Rule]] = {}
    for name, rules in program.by_name.items():
        if name.lstrip(NEGATION) not in VOCABULARY:
            for rule in rules:
                concluded.setdefault(rule.logic.about, []).append(rule)
    wanted: dict[Predicate, dict[Rule, None]] = {}
    for rule in program.rules:
        for key in rule.logic.reads:
            if key not in concluded and key[0] not in VOCABULARY and is_editable(rule):
                wanted.setdefault(key, {})[rule] = None
    arities = {name: len(signature.parameters) for name, signature in VOCABULARY.items()} | dict(concluded.keys())
    by_arity: dict[int, list[str]] = {}
    for name, arity in arities.items():
        by_arity.setdefault(arity, []).append(name)
    for (name, arity), users in wanted.items():
        if subject.may_be_unread(name):
            continue
        meant = None if name in arities else subject.speller.closest(name, by_arity.get(arity, ()), 0.75)
        read.add((meant, arity) if meant else (name, arities.get(name, 0)))
        needed = any((name, arity) in map(unsigned, rule.logic.premises) for rule in users)
        if needed or meant:  # to assume the absence of what is never stated is usual
            uses = [use for rule in users for node in rule.logic.clause.body for use in _uses(rule, node, name, arity)]
            advice = f"elsewhere it has {counted(arities[name], 'argument')}" if name in arities else ""
            advice = NEGATIONS if name == "not" else advice or "state it as a fact, or conclude it with a rule"
            found = unknown("unknown-predicate", "warning", f"nothing concludes {code(name)}", uses, meant, advice)
            yield found._replace(label="so this rule never applies" if needed else "")
    for key, rules in concluded.items():
        if key not in read and is_editable(rules[-1]) and (unread := _unread(subject, *key, rules)):
            yield unread


def _unread(subject: Subject, name: str, arity: int, rules: list[Rule]) -> Diagnostic | None:
    program = subject.program
    is_label = not arity and (name in program.labels or name in LIFTED)
    if is_label or subject.may_be_unread(name) or (name in program.by_name and NEGATION + name in program.by_name):
        return None
    uses = [use for rule in rules if is_editable(rule) for use in _uses(rule, rule.logic.clause.head, name, arity)]
    if not arity and name not in program.by_name and (meant := subject.speller.closest(name, program.labels, 0.75)):
        return unknown("unknown-label", "warning", f"no rule is labelled {code(name)}", uses, meant, "")
    keywords = [word for word, signature in VOCABULARY.items() if len(signature.parameters) == arity]
    meant = subject.speller.closest(name, keywords, _LIKE_A_KEYWORD)
    if not meant and not arity:  # a note for later, such as `small.`
        return None
    message = f"{code(name)} is not built in, and no rule asks for it"
    advice = "use it as a premise, or remove it"
    found = unknown("unknown-predicate", "warning" if meant else "hint", message, uses, meant, advice)
    return found._replace(label="so this has no effect")


def _uses(rule: Rule, node: Node, name: str, arity: int) -> Iterator[Use]:
    while type(node.term) is Compound and node.term.name in (NEGATION, ASSUMPTION):
        node = node.children[0]
    if predicate(node.term) == (name, arity):
        start = rule.start + node.start
        yield Use(Span(rule.source, start, start + len(name)))
