"""From a program to labelled arguments and the search space. The checks read the result."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import cast

from hamlet_core.argumentation.arguments import Claim, build_arguments
from hamlet_core.argumentation.framework import Framework
from hamlet_core.argumentation.inference import DerivationLimit, infer
from hamlet_core.argumentation.preferences import Preferences
from hamlet_core.argumentation.status import Status
from hamlet_core.errors import LimitError
from hamlet_core.knowledge.assembly import Assembly
from hamlet_core.knowledge.dormancy import Dormancy
from hamlet_core.knowledge.interpretation import canonical
from hamlet_core.knowledge.lifting import lifting_rules
from hamlet_core.knowledge.priorities import Priorities, priorities
from hamlet_core.knowledge.profile import TableProfile
from hamlet_core.knowledge.program import Program
from hamlet_core.knowledge.relations import DFS, LISTED, relations_from
from hamlet_core.knowledge.rules import Rule
from hamlet_core.knowledge.settings import Settings, settings_from
from hamlet_core.knowledge.values import SINGLE_VALUED, Stated, Values, choose
from hamlet_core.knowledge.vocabulary import CONSTRAINTS, LIFTED, misfit
from hamlet_core.space.configuration import DomainKind
from hamlet_core.space.conflicts import MAX_CONFLICTS, conflicts
from hamlet_core.space.constraints import Constraint, constraint_of
from hamlet_core.space.declarations import DECLARING, MAX_OPERATORS, declare
from hamlet_core.space.guards import TOO_TIED
from hamlet_core.space.orderings import MAX_STEPS
from hamlet_core.space.space import Space
from hamlet_core.syntax.diagnostic import Diagnostic
from hamlet_core.syntax.source import Source, Span
from hamlet_core.syntax.terms import Compound, Term, name_of, parts, predicate, show

# These shape the argumentation, and are no arguments themselves.
DIRECTIVES = frozenset({"use", "sup", "conflict"})


@dataclass(frozen=True, eq=False, repr=False)
class Compilation:
    """All that follows from the rules. `complete` is false where a limit cut the work short."""

    root: Source
    program: Program
    priorities: Priorities
    framework: Framework
    values: Values
    settings: Settings
    profile: TableProfile | None
    space: Space
    dormancy: Dormancy
    complete: bool

    @property
    def path(self) -> Path | None:
        """The rule file, where the text came from one."""
        return self.root.path

    @cached_property
    def unfired(self) -> list[Rule]:
        """The sound rules that give no argument, dormant ones included."""
        fired = self.framework.by_rule
        return [rule for rule in self.program.rules if rule not in fired and rule.logic.name not in DIRECTIVES]

    @cached_property
    def dormant(self) -> dict[Rule, str]:
        """The rules that wait for data or for the other task, each with the reason."""
        return self.dormancy.among(self.unfired, self.framework.claims)


def compile_program(assembly: Assembly) -> tuple[Compilation, list[Diagnostic]]:
    """Always gives a result, with the diagnostics that arose on the way."""
    program, root, stated, profile = assembly
    ranking, diagnostics = priorities(program)
    dormancy = Dormancy(program, stated.task, profile is not None)
    claims, complete, arisen = _argue(assembly, dormancy)
    if complete and not all(rule.logic.ground for rule in program.stating("operator")):
        # Only now is it known which task these operators serve, and so which constraints lie dormant.
        derived = [conclusion for conclusion in claims if predicate(conclusion)[0] == "operator"]
        guessed, dormancy = dormancy, Dormancy(program, stated.task, profile is not None, derived)
        if dormancy.foreign != guessed.foreign:
            claims, complete, arisen = _argue(assembly, dormancy)
    diagnostics += arisen

    named: dict[str, list[Claim]] = {}
    for conclusion, claim in claims.items():
        if type(conclusion) is Compound:
            named.setdefault(conclusion.name, []).append(claim)
    constraints = {
        claim: cast(Constraint, constraint_of(claim.conclusion))
        for name, group in named.items()
        if name in CONSTRAINTS
        for claim in group
    }
    conflicting = list(islice(_constraint_conflicts(named, constraints, program), MAX_CONFLICTS + 1))
    if len(conflicting) > MAX_CONFLICTS:
        message = f"over {MAX_CONFLICTS:,} pairs of different constraints conflict"
        diagnostics.append(Diagnostic("limit", "error", message, claims[conflicting[-1][1]].best.stated_by.head_span))
        conflicting, constraints, complete = [], {}, False
    declared_conflicts = (parts(rule.logic.head) for rule in program.stating("conflict"))
    framework = Framework(
        claims,
        conflicting,
        [(parts(one)[0], parts(other)[0]) for one, other in declared_conflicts],
        Preferences(ranking, LIFTED.keys() - program.labels.keys()),
    )

    values = _values([claim for name in named if name in SINGLE_VALUED for claim in named[name]], program)
    settings = settings_from(values, stated.task, stated.data, stated.ignored)
    accepted = (c for name in DECLARING for c in named.get(name, ()) if c.status is Status.ACCEPTED)
    space = Space(declare(settings.task, (cast(Compound, c.conclusion) for c in accepted), values), constraints)
    if DFS in space.domains:
        said = (c.conclusion for name in LISTED for c in named.get(name, ()) if c.status is Status.ACCEPTED)
        settings = settings._replace(deep=relations_from(values, said, settings, space.domains[DFS]))
    if too_large := _past_limits(space, named, root):
        diagnostics.append(too_large)
        space, complete = Space(declare(settings.task, (), values), {}), False
    result = Compilation(root, program, ranking, framework, values, settings, profile, space, dormancy, complete)
    return result, diagnostics


def _argue(assembly: Assembly, dormancy: Dormancy) -> tuple[dict[Term, Claim], bool, list[Diagnostic]]:
    malformed: dict[Rule, Diagnostic] = {}

    def admit(rule: Rule, conclusion: Term) -> Term | None:
        conclusion = canonical(conclusion)
        if wrong := misfit(conclusion):
            message = f"`{rule.title}` concludes `{show(conclusion)[:80]}`, which is malformed"
            span = rule.argument_span(*wrong[0])
            malformed.setdefault(rule, Diagnostic("malformed", "error", message, span, f"expected {wrong[1]}"))
            return None
        return None if dormancy.is_foreign(conclusion, rule) else conclusion

    program = assembly.program
    rules = [rule for rule in program.rules if rule.logic.name not in DIRECTIVES and not dormancy.at_once(rule)]
    try:
        claims = build_arguments(infer([*rules, *lifting_rules(assembly.settings.task)], admit))
    except DerivationLimit as error:
        rule = error.rule
        span = rule.span if rule.source in program.sources else Span(assembly.root, 0, 0)
        advice = "add a premise that stops it, such as a comparison"
        message = f"`{rule.title}` derives too much"
        limit = Diagnostic("limit", "error", message, span, str(error), help=advice)
        return build_arguments(infer([rule for rule in rules if not rule.logic.premises], admit)), False, [limit]
    return claims, True, list(malformed.values())


def _values(claims: list[Claim], program: Program) -> Values:
    """Before the labelling every argument counts as accepted, so this also tells what might be."""
    arguments = (a for claim in claims for a in claim.arguments if a.status is Status.ACCEPTED)
    return choose((Stated(cast(Compound, a.conclusion), a.stated_by) for a in arguments), program)


def _constraint_conflicts(
    named: dict[str, list[Claim]], constraints: dict[Claim, Constraint], program: Program
) -> Iterator[tuple[Term, Term]]:
    step_of: dict[str, str] = {}
    for claim in named.get("operator", ()):
        step, operator = map(name_of, parts(claim.conclusion))
        step_of.setdefault(operator, step)
    for claim in named.get("step", ()):  # a name that is both means the step
        step_of.pop(name_of(parts(claim.conclusion)[0]), None)
    kinds = _values(named.get("hyperparameter", []) if "restrict" in named else [], program)

    def kind_of(operator: str, hyperparameter: str) -> DomainKind:
        return cast(DomainKind, kinds.get("hyperparameter", operator, hyperparameter) or "choice")

    return conflicts({claim.conclusion: c for claim, c in constraints.items()}, step_of, kind_of)


def _past_limits(space: Space, named: dict[str, list[Claim]], root: Source) -> Diagnostic | None:
    for name, count, most in ("step", len(space.steps), MAX_STEPS), ("operator", len(space.domains), MAX_OPERATORS):
        if count > most:
            span = named[name][-1].best.stated_by.head_span
            return Diagnostic("limit", "error", f"a space may have at most {most:,} {name}s", span)
    try:
        space.counts()
    except LimitError as error:
        tying = (c for c, constraint in space.constraints.items() if len(constraint.items) > 1)
        culprit = next(reversed(named["requires"]) if str(error) == TOO_TIED else tying, None)
        span = culprit.best.stated_by.head_span if culprit else Span(root, 0, 0)
        advice = "put the steps in one `mandatory_order`, or declare fewer steps"
        return Diagnostic("limit", "error", str(error), span, help=advice)
    return None
