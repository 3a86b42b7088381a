"""Judging findings against the rules, whichever method found them. It is cheap enough for an editor."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from itertools import islice
from typing import Any

from hamlet_core.analysis import Analysis
from hamlet_core.argumentation.status import Status
from hamlet_core.errors import LimitError
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.recommend.preferences import open_conflicts, settled
from hamlet_core.recommend.records import TOP, Finding, Recommendation
from hamlet_core.space.blame import blame
from hamlet_core.space.configuration import Configuration, DomainKind
from hamlet_core.space.conflicts import conflicts
from hamlet_core.space.constraints import Constraint
from hamlet_core.space.region import Region
from hamlet_core.space.space import Space
from hamlet_core.syntax.terms import name_of, negate, parts


def screen(analysis: Analysis, findings: Iterable[Finding]) -> Iterator[Recommendation]:
    """Judge each finding alone. Those that name something that has left the space, or pass its limits, are dropped."""
    space = analysis.space
    names = {None, *space.operators, *space.domains, *(name for step in space.domains.values() for name in step)}
    for finding in findings:
        if finding.is_preference:
            yield from _judge_preference(analysis, finding)
        elif names.issuperset([finding.constraint.scope, *finding.constraint.items]):
            try:
                yield _judge(analysis, finding)
            except LimitError:
                continue


def shortlist(recommendations: Iterable[Recommendation]) -> list[Recommendation]:
    """The first ten that are new and would leave a pipeline."""
    return list(islice((r for r in recommendations if not r.known and not r.empties), TOP))


def compatible(
    analysis: Analysis, recommendations: Iterable[Recommendation], *, clashing: bool = False
) -> list[Recommendation]:
    """Those that can be adopted together; the earlier of two that exclude each other is kept.

    One that clashes with the file's rules is left out, unless `clashing` says that the user chose it.
    """
    space = analysis.space
    kept: list[Recommendation] = []
    for candidate in recommendations:
        if candidate.known or (candidate.clashes and not clashing):
            continue
        if candidate.is_preference:
            kept.append(candidate)
            continue
        rules = [other for other in kept if not other.is_preference]
        adopted = [other.constraint for other in rules]
        if candidate.constraint in adopted or _conflicting(space, candidate, adopted):
            continue
        together = [*rules, candidate]
        alone = (_accepted(space, name, [candidate]).empty for name in space.algorithms)
        joint = [_accepted(space, name, together).empty for name in space.algorithms]
        before = (_accepted(space, name, rules).empty for name in space.algorithms)
        loses_algorithm = any(now and not (a or b) for now, a, b in zip(joint, alone, before, strict=True))
        if not all(joint) and not loses_algorithm:
            kept.append(candidate)
    return kept


def defeats(space: Space, finding: Finding, configuration: Configuration) -> bool:
    """Whether the finding attacks a configuration of the space."""
    if finding.is_preference:  # it changes only what is undecided
        return False
    algorithm = configuration.pipeline.algorithm
    return not Region(space.declared, algorithm, [_on(space, algorithm, finding.constraint)]).allows(configuration)


def narrowed(
    space: Space, algorithm: str, constraints: Iterable[Constraint], least: Status = Status.ACCEPTED
) -> Region:
    """What is left of an algorithm by these constraints, and by the space's own of at least this status."""
    return Region(space.declared, algorithm, _standing(space, algorithm, constraints, least))


def implies(space: Space, given: Constraint | None, other: Constraint) -> bool:
    """Whether the other constraint has nothing left to attack, under the rules and the given one."""
    return not any(
        attacks(space, name, _standing(space, name, [given] if given else []), [_on(space, name, other)])
        for name in space.algorithms
        if other.scope in (None, space.task, name)
    )


def attacks(space: Space, algorithm: str, standing: Sequence[Constraint], more: Sequence[Constraint]) -> bool:
    """Whether more constraints take away any pipeline, operator or value that the standing ones leave in use."""

    def region(*also: Constraint) -> Region:
        return Region(space.declared, algorithm, [*standing, *also])

    wide, narrow = region(), region(*more)
    if wide.empty or wide.count != narrow.count:
        return not wide.empty
    lost = [name for step in space.steps for name in wide.operators(step) if name not in narrow.operators(step)]
    lost += [name for name in space.domains if wide.domains(name) != narrow.domains(name)]
    # An operator is of no use if its step is forbidden, and neither are its values.
    return any(not region(Constraint("mandatory", (name,), algorithm)).empty for name in lost)


def _standing(
    space: Space, algorithm: str, also: Iterable[Constraint], least: Status = Status.ACCEPTED
) -> list[Constraint]:
    own = [space.constraints[claim] for claim in space.bearing_on(algorithm, least)]
    return [*own, *(_on(space, algorithm, one) for one in also)]


def _judge_preference(analysis: Analysis, finding: Finding) -> Iterator[Recommendation]:
    """It lapses with its conflict. As it overrules one of the user's rules, it counts as a clash."""
    terms = finding.terms
    if any(terms in ways for ways in open_conflicts(analysis)):
        now, then = analysis.space.counts(), settled(analysis, terms).space.counts()
        losers = tuple(analysis.program.labels[name_of(term.args[1])][0] for term in terms)
        removed, empties = then.defeated - now.defeated, not then.accepted
        yield Recommendation(**_fields(finding), known=False, removed=removed, clashes=losers, empties=empties)


def _fields(finding: Finding) -> dict[str, Any]:
    return {field.name: getattr(finding, field.name) for field in fields(Finding)}


def _judge(analysis: Analysis, finding: Finding) -> Recommendation:
    space, constraint = analysis.space, finding.constraint
    touched = _touched(space, finding)
    after = {name: narrowed(space, name, [constraint]) for name in touched}
    known = implies(space, None, constraint) or _is_stated(space, constraint, touched)
    lost = [] if known else [name for name in touched if _accepted(space, name, [finding]).empty]
    rules = [] if known else [*_rivals(analysis, finding), *_accomplices(space, finding, lost)]
    return Recommendation(
        **_fields(finding),
        known=known,
        removed=sum(space.allowed(name).count - after[name].count for name in touched),
        clashes=tuple(dict.fromkeys(rules)),
        empties=not known and all(name in lost or space.accepted(name).empty for name in space.algorithms),
    )


def _touched(space: Space, finding: Finding) -> list[str]:
    return [name for name in space.algorithms if finding.constraint.scope in (None, space.task, name)]


def _on(space: Space, algorithm: str, constraint: Constraint) -> Constraint:
    """A task-wide constraint as the built-in rules would lift it."""
    return constraint._replace(scope=algorithm) if constraint.scope == space.task else constraint


def _accepted(space: Space, algorithm: str, findings: Sequence[Finding]) -> Region:
    bearing = [finding.constraint for finding in findings if algorithm in _touched(space, finding)]
    return narrowed(space, algorithm, bearing, Status.UNDECIDED) if bearing else space.accepted(algorithm)


def _is_stated(space: Space, constraint: Constraint, algorithms: Sequence[str]) -> bool:
    """Whether the user has written it, even if it does not stand: writing it again would not help."""

    def meaning(c: Constraint) -> Constraint:
        return c if c.kind == "mandatory_order" else c._replace(items=tuple(sorted(c.items)))

    claims = (claim for scope in (*algorithms, space.task) for claim in space.bearing_on(scope, Status.DEFEATED))
    return any(
        argument.rule.origin >= Origin.USER
        for claim in claims
        if meaning(space.constraints[claim]) == meaning(constraint)
        for argument in claim.arguments
    )


def _conflicting(space: Space, finding: Finding, others: Sequence[Constraint]) -> set[int]:
    """The positions of the others with which the language says that the finding conflicts."""
    step_of = {name: step for step, names in space.operators.items() for name in names if name not in space.operators}

    def kind_of(operator: str, name: str) -> DomainKind:
        domain = space.domains.get(operator, {}).get(name)
        return domain.kind if domain else "choice"

    found = set()
    for algorithm in _touched(space, finding):
        own = _on(space, algorithm, finding.constraint)
        for position, other in enumerate(_on(space, algorithm, other) for other in others):
            if any(one != two for one, two in conflicts({0: own, 1: other}, step_of, kind_of)):
                found.add(position)
    return found


def _rivals(analysis: Analysis, finding: Finding) -> Iterator[Rule]:
    """The rules that still stand and that conflict with it: as constraints, by negation or by declaration."""
    space, claims = analysis.space, analysis.framework.claims
    standing = [claim for name in _touched(space, finding) for claim in space.bearing_on(name)]
    rivals = [standing[at] for at in sorted(_conflicting(space, finding, [space.constraints[c] for c in standing]))]
    opposed = [negate(finding.term)]
    for rule in analysis.program.stating("conflict"):
        sides = [parts(side)[0] for side in parts(rule.logic.head)]
        if finding.term in sides:
            opposed += [side for side in sides if side != finding.term]
    rivals += [claims[term] for term in opposed if term in claims]
    return (claim.best.stated_by for claim in rivals if claim.status is not Status.DEFEATED)


def _accomplices(space: Space, finding: Finding, lost: Sequence[str]) -> Iterator[Rule]:
    """The rules together with which it leaves one of these algorithms no pipeline."""
    for algorithm in lost:
        if not space.accepted(algorithm).empty:
            new = [_on(space, algorithm, finding.constraint)]
            yield from (claim.best.stated_by for claim in blame(space, [algorithm], space.bearing_on(algorithm), new))
