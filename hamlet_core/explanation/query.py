"""Answering a question about a pipeline, a rule label, a conclusion or an algorithm."""

from collections.abc import Callable

from hamlet_core.analysis import Analysis
from hamlet_core.argumentation.arguments import Argument
from hamlet_core.argumentation.status import Status
from hamlet_core.compilation import DIRECTIVES
from hamlet_core.errors import HamletError
from hamlet_core.explanation.causes import decisive, nearest_fault
from hamlet_core.explanation.effect import rule_effect
from hamlet_core.explanation.pipelines import explain_algorithm, explain_pipeline
from hamlet_core.explanation.reasons import Reasoner, some
from hamlet_core.explanation.remedies import Blocker, Goal, remedies
from hamlet_core.explanation.tree import Explanation, Reason
from hamlet_core.explanation.wording import code, counted, printable, shortened
from hamlet_core.knowledge.interpretation import canonical
from hamlet_core.knowledge.rules import ALIASES, Rule
from hamlet_core.knowledge.vocabulary import LIFTED
from hamlet_core.space.configuration import Pipeline
from hamlet_core.syntax.parser import parse_clause
from hamlet_core.syntax.spelling import Speller
from hamlet_core.syntax.terms import Compound, Items, Term, Variable, name_of, negate, parts, predicate, show, variables
from hamlet_core.syntax.tree import Clause, Kind

_FORMS = "ask about a pipeline, as in `pipeline([normalization], dt)`, a rule's label or a conclusion"
_MAX_MATCHES = 8
_MAX_COMPARED = 2_000


def explain(analysis: Analysis, query: str | Pipeline) -> Explanation:
    """Why the subject has its status. Raises HamletError for a query that names nothing in the rules."""
    if isinstance(query, Pipeline):
        return explain_pipeline(analysis, query)
    term = _parse(query)
    if predicate(term)[0] == "pipeline":
        return explain_pipeline(analysis, _pipeline(term))
    if type(term) is str and term in analysis.program.labels:
        return _explain_label(analysis, term)
    if term in analysis.framework.claims:
        claim = analysis.framework.claims[term]
        goal = _goal(lambda trial: trial.framework.claims[term].arguments if term in trial.framework.claims else [])
        return Explanation(claim.status, (Reasoner(analysis).of_claim(claim),), remedies(analysis, goal))
    if type(term) is str and ALIASES.get(term, term) in analysis.space.algorithms:
        return explain_algorithm(analysis, ALIASES.get(term, term))
    return _explain_unconcluded(analysis, term)


def _parse(query: str) -> Term:
    clause = parse_clause(query.strip().strip("`").removesuffix(".") + ".")
    if isinstance(clause, Clause) and clause.kind is Kind.FACT:
        term = clause.head.term
        return term.name if type(term) is Variable else canonical(term)
    why = "it is a whole rule" if isinstance(clause, Clause) else clause.message if query.strip() else "it is empty"
    raise HamletError(printable(f"cannot read the query `{shortened(query)}`: {why}; {_FORMS}"))


def _pipeline(term: Term) -> Pipeline:
    """The paper writes a pipeline without steps as `pipeline(dt)`."""
    *steps, algorithm = parts(term) or (Items(()),)
    if len(steps) > 1 or type(algorithm) is Items or any(type(items) is not Items for items in steps):
        raise HamletError("a pipeline is a list of steps and an algorithm, as in `pipeline([normalization], dt)`")
    *names, last = (ALIASES.get(name, name) for name in map(name_of, (*(parts(steps[0]) if steps else ()), algorithm)))
    return Pipeline(tuple(names), last)


def _explain_label(analysis: Analysis, label: str) -> Explanation:
    rules, reasoner = analysis.program.labels[label], Reasoner(analysis)
    reasons = some(rules, lambda rule: _with_effect(analysis, rule, reasoner.of_rule(rule)), "rule")
    if claim := analysis.framework.claims.get(label):
        reasons.append(reasoner.of_claim(claim))

    def stated(trial: Analysis) -> list[Argument]:
        by_rule = trial.framework.by_rule
        return [a for rule in trial.program.labels.get(label, ()) for a in by_rule.get(rule, ()) if a.rule is rule]

    status = max((argument.status for argument in stated(analysis)), default=None)
    return Explanation(status, tuple(reasons), remedies(analysis, _goal(stated)))


def _with_effect(analysis: Analysis, rule: Rule, reason: Reason) -> Reason:
    effect = rule_effect(analysis, rule)
    if effect.defeats:
        shares = {None: "", 0: " (other rules defeat them too)", effect.defeats: " (which no other rule defeats)"}
        alone = shares.get(effect.only) if effect.only in shares else f" ({effect.only:,} that no other rule defeats)"
        text = f"it defeats {counted(effect.defeats, 'pipeline')}{alone}"
    elif effect.undecided:
        text = f"it would defeat {counted(effect.undecided, 'pipeline')}"
    else:
        return reason
    examples = tuple(Reason(f"`{pipeline}`") for pipeline in effect.examples())
    text += ", such as" if (effect.defeats or effect.undecided) > len(examples) else ""
    return reason._replace(children=(*reason.children, Reason(text, children=examples)))


def _goal(arguments: Callable[[Analysis], list[Argument]]) -> Goal:
    """Getting one of some arguments accepted."""

    def blockers(trial: Analysis) -> list[Blocker] | None:
        best = max(arguments(trial), key=lambda argument: argument.status, default=None)
        if best and best.status is Status.ACCEPTED:
            return []
        fault = best and nearest_fault(trial.framework, best)
        if not fault:
            return None
        victim = fault.argument
        return [Blocker(d.attacker, lambda winner: winner is victim) for d in decisive(trial.framework, victim)]

    return blockers


def _explain_unconcluded(analysis: Analysis, term: Term) -> Explanation:
    claims, reasoner = analysis.framework.claims, Reasoner(analysis)
    if any(variables(term)) and (found := [claim for c, claim in claims.items() if _may_match(term, c)]):
        reasons = some(found, reasoner.of_claim, "conclusion", _MAX_MATCHES)
        return Explanation(max(claim.status for claim in found), tuple(reasons))
    rules = [rule for rule in analysis.program.stating(predicate(term)[0]) if _may_match(rule.logic.head, term)]
    children = some([rule for rule in rules if rule not in analysis.framework.by_rule], reasoner.of_rule, "rule")
    if negate(term) in claims:
        children.append(reasoner.of_claim(claims[negate(term)]))
    waiting = [rule for rule in analysis.unfired if term in rule.logic.premises]
    children += some(waiting, reasoner.of_rule, "rule")
    if not children and not rules:
        raise _unknown(analysis, term)
    if any(rule.logic.name in DIRECTIVES for rule in rules):
        return Explanation(None, tuple(children))
    return Explanation(None, (Reason(f"nothing concludes {code(term)}", children=tuple(children)),))


def _may_match(one: Term, other: Term) -> bool:
    """Whether the two are the same where neither has a variable."""
    if type(one) is Variable or type(other) is Variable:
        return True
    if type(one) is not type(other) or not parts(one):
        return one == other
    return (
        predicate(one) == predicate(other)
        and len(parts(one)) == len(parts(other))
        and all(map(_may_match, parts(one), parts(other)))
    )


def _unknown(analysis: Analysis, term: Term) -> HamletError:
    space, claims = analysis.space, analysis.framework.claims
    if term in space.steps or any(term in operators for operators in space.operators.values()):
        example = Pipeline(() if term in space.algorithms else (name_of(term),), (*space.algorithms, "dt")[0])
        return HamletError(f"{code(term)} has a status only within a pipeline; ask about `{example}`")
    if term in LIFTED:
        return HamletError(f"{code(term)} is built in, and has no status; ask about a task-wide rule by its own label")
    alike = [conclusion for conclusion in claims if predicate(conclusion)[0] == predicate(term)[0]]
    if type(term) is Compound:
        known = [*map(show, (alike or list(claims))[:_MAX_COMPARED])]
        if Speller().closest(term.name, ["pipeline"]):
            known = [show(Compound("pipeline", term.args))]
    else:
        known = [*analysis.program.labels, *space.algorithms, *(c for c in claims if type(c) is str), *map(show, alike)]
    asked = shortened(show(term))
    close = Speller().closest(name_of(term), known, likeness=0.5 if alike or type(term) is str else 0.7)
    what = "nothing concludes" if type(term) is Compound else "no rule is labelled or concludes"
    return HamletError(f"{what} `{asked}`; " + (f"did you mean `{printable(close)}`?" if close else _FORMS))
