"""`unknown-step` and `unknown-operator`: a name that is no part of the search space."""

from collections.abc import Collection, Iterator

from hamlet_core.checks.fixes import addition
from hamlet_core.checks.misnaming import Use, one_of, unknown, use_of
from hamlet_core.checks.subject import Subject
from hamlet_core.checks.wording import code
from hamlet_core.knowledge.catalog import OPERATORS
from hamlet_core.knowledge.profile import TASKS
from hamlet_core.knowledge.rules import Rule
from hamlet_core.syntax.diagnostic import Diagnostic, Severity
from hamlet_core.syntax.terms import Items, show

# Where steps and operators are named, and as what. A name's first mention in this order words its diagnostic.
_PLACES = (
    ("operator", 1, "declared"),
    ("operator", 0, "step"),
    ("mandatory", 0, "part"),
    ("forbidden", 0, "part"),
    ("mandatory_order", 0, "step"),
    *((name, 1, "algorithm") for name in ("mandatory", "forbidden", "mandatory_order")),
    ("only", 0, "algorithm"),
    ("restrict", 0, "operator"),
    *((name, 0, "tuned") for name in ("hyperparameter", "domain", "implementation")),
)
_USUAL_STEPS = frozenset({*TASKS, *(spec.step for spec in OPERATORS.values())})

_Mention = tuple[Rule, int, str]


def check(subject: Subject) -> Iterator[Diagnostic]:
    """A file that declares no space at all is left to `no-algorithm`."""
    steps, declared = subject.names("step", 0), subject.names("operator", 1)
    if not steps and not declared:
        return
    real = {*OPERATORS, *subject.names("implementation", 0)}
    in_space = {*steps, *TASKS, *real.intersection(declared)}
    valid = {"declared": real, "tuned": in_space | OPERATORS.keys()}
    mentions: dict[str, list[_Mention]] = {}
    for predicate, position, role in _PLACES:
        known = steps if (predicate, position) == ("operator", 0) else valid.get(role, in_space)
        for rule, args in subject.written(predicate):
            term = args[position]
            for name in term.items if type(term) is Items else (term,):
                if name not in known and type(name) is str:
                    mentions.setdefault(name, []).append((rule, position, role))
    echoes: set[str | None] = set()  # names that are missing only because their declaration is misspelt
    for name, found in mentions.items():
        if name not in echoes and not subject.may_be_unread(name):
            uses = [use_of(name, rule, position) for rule, position, _ in found]
            rule, _, role = found[0]
            if role == "declared":
                echoes.add(meant := subject.speller.closest(name, real))
                advice = f'for an estimator of your own, add `implementation({show(name)}, "package.module.Class").`'
                yield unknown("unknown-operator", "error", f"unknown operator {code(name)}", uses, meant, advice)
                continue
            is_step = role == "step" or (role == "part" and name not in OPERATORS)
            diagnostic = _step(subject, name, uses, rule, role) if is_step else _operator(subject, name, uses, role)
            is_needed = any(other.logic.name in ("mandatory", "only") for other, _, _ in found)
            if is_needed and subject.leaves_nothing:
                diagnostic = diagnostic._replace(severity="error", notes=("no pipeline is left",))
            yield diagnostic


def _step(subject: Subject, name: str, uses: list[Use], rule: Rule, role: str) -> Diagnostic:
    steps = subject.names("step", 0)
    meant = subject.speller.closest(name, steps)
    if not meant and role == "part" and (operator := subject.speller.closest(name, subject.names("operator", 1))):
        found = unknown("unknown-operator", "warning", f"unknown operator {code(name)}", uses, operator, "")
        return _with_effect(found, rule)
    if name in _USUAL_STEPS and meant in _USUAL_STEPS:
        meant = None
    if meant and name in _USUAL_STEPS and meant not in subject.names("operator", 0):  # the declaration has the slip
        slips = [use_of(meant, other, 0) for other, (step,) in subject.written("step") if step == meant]
        if slips:
            message = f"{code(meant)} is declared, but the rules speak of {code(name)}"
            return unknown("unknown-step", "warning", message, slips, name, "")
    message = f"the step {code(name)} is not declared" if name in _USUAL_STEPS else f"unknown step {code(name)}"
    found = unknown("unknown-step", "warning", message, uses, meant, one_of(steps, "steps"))
    if rule.logic.name == "operator":
        declare = addition(rule, f"step({show(name)}).")
        advice = found.help if meant else f"add `step({show(name)}).`"
        return found._replace(label="its operators are never used", help=advice, fixes=(*found.fixes, declare))
    return _with_effect(found, rule)


def outside_the_space(subject: Subject, name: str, uses: list[Use]) -> Diagnostic:
    """The diagnostic for an operator of the catalog that no statement declares."""
    spec, task = OPERATORS[name], subject.space.task
    advice = f"to bring it in, add `operator({task if spec.is_learner else spec.step or 'STEP'}, {name}).`"
    if task not in spec.estimators:
        advice = f"it works only for {next(iter(spec.estimators))}"
    return unknown("unknown-operator", "warning", f"{code(name)} is not in the search space", uses, None, advice)


def _operator(subject: Subject, name: str, uses: list[Use], role: str) -> Diagnostic:
    if name in OPERATORS:
        return outside_the_space(subject, name, uses)
    declared: Collection[str] = subject.names("operator", 1)
    severity: Severity = "error"
    if role == "algorithm":
        declared = [*subject.space.algorithms, subject.space.task]
    elif name in subject.names("implementation", 0):
        severity = "warning"
    meant = subject.speller.closest(name, declared)
    advice = one_of(subject.space.algorithms, "algorithms") if role == "algorithm" else ""
    advice = advice or f"declare it with `operator(STEP, {show(name)}).`"
    return unknown("unknown-operator", severity, f"unknown operator {code(name)}", uses, meant, advice)


def _with_effect(found: Diagnostic, rule: Rule) -> Diagnostic:
    """The constraint keeps its literal meaning."""
    if rule.logic.name != "mandatory":
        return found._replace(label="no pipeline has it")
    return found._replace(label="no pipeline has it, so none can meet this rule")
