"""`impossible`: accepted constraints that together leave an algorithm, or the whole space, no pipeline."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from hamlet_core.argumentation.arguments import Argument, Claim
from hamlet_core.argumentation.status import Status
from hamlet_core.checks.subject import Subject, is_editable
from hamlet_core.checks.wording import code, named
from hamlet_core.errors import LimitError
from hamlet_core.explanation.wording import listed
from hamlet_core.knowledge.rules import Rule
from hamlet_core.space.blame import blame
from hamlet_core.space.constraints import Constraint, narrow
from hamlet_core.syntax.diagnostic import Diagnostic

_MAX_BLAMED = 30  # algorithms, each searched for its own causes
_MAX_SHOWN = 16  # rules

_Blamed = dict[Rule, Argument]


def check(subject: Subject) -> Iterator[Diagnostic]:
    """An algorithm that a rule bans outright is no complaint, unless it was the last."""
    space = subject.space
    empty = [algorithm for algorithm in space.algorithms if space.allowed(algorithm).empty]
    if subject.leaves_nothing:
        accepted = [claim for claim in space.constraints if claim.status is Status.ACCEPTED]
        if found := _report(subject, _blame(subject, empty, accepted), empty):
            yield found
        return
    groups: dict[frozenset[Rule], tuple[_Blamed, list[str]]] = {}
    for algorithm in islice((name for name in empty if not _is_banned(subject, name)), _MAX_BLAMED):
        blamed = _blame(subject, [algorithm], space.bearing_on(algorithm, Status.ACCEPTED))
        groups.setdefault(frozenset(blamed), (blamed, []))[1].append(algorithm)
    yield from filter(None, (_report(subject, *group) for group in groups.values()))


def _is_banned(subject: Subject, algorithm: str) -> bool:
    space = subject.space
    for claim in space.bearing_on(algorithm, Status.ACCEPTED):
        kind, items, _, _ = space.constraints[claim]
        if kind == "forbidden" and {algorithm, space.task}.issuperset(items):
            return True
        if kind == "only" and algorithm not in items:
            return True
        is_lifted = kind == "mandatory" and claim.best.rule is not claim.best.stated_by
        if is_lifted and any(item != algorithm and item in space.algorithms for item in items):
            return True  # as in `mandatory([knn], classification)`
    return False


def _blame(subject: Subject, algorithms: Sequence[str], claims: list[Claim]) -> _Blamed:
    """A set that is minimal in rules too, although one rule may give many claims, and many rules one."""
    space, by_rule = subject.space, subject.framework.by_rule
    blamed = {claim.best.stated_by: claim.best for claim in blame(space, algorithms, claims)}
    for rule in list(blamed) if len(blamed) <= _MAX_SHOWN else ():
        arguments = (argument for other in blamed if other is not rule for argument in by_rule[other])
        rest = [argument.claim for argument in arguments if argument.status is Status.ACCEPTED]
        with suppress(LimitError):
            if all(space.region(algorithm, rest).empty for algorithm in algorithms):
                del blamed[rule]
    return blamed


def _report(subject: Subject, blamed: _Blamed, algorithms: list[str]) -> Diagnostic | None:
    space, rivals = subject.space, subject.framework.rivals
    claims = [argument.claim for argument in blamed.values()]
    labels = {rule: subject.marked(blamed[rule]) for rule in sorted(blamed, key=subject.rank)}
    rule, everything = subject.culprit(labels), subject.leaves_nothing
    contradicts = any(rival.status is Status.ACCEPTED for claim in claims for rival in rivals.get(claim, ()))
    if not is_editable(rule) or contradicts or any(_has_own_diagnostic(subject, space.constraints[c]) for c in claims):
        return None
    who = listed(map(named, labels)) + (" together leave" if len(labels) > 1 else " leaves")
    notes = [f"{code(item)} is not in the search space for this task and table" for item in _absent(subject, claims)]
    advice = "remove or loosen one of them" if len(labels) > 1 else "remove or loosen it"
    if shipped := next((other for other in labels if not is_editable(other) and other.label), None):
        advice += f"; `undercut({shipped.label}).` turns off the shipped one"
    return Diagnostic(
        "impossible",
        "error" if everything else "warning",
        f"{who} no pipeline {'at all' if everything else 'for ' + listed(algorithms)}",
        *labels.pop(rule),
        tuple(labels.values())[:_MAX_SHOWN],
        tuple(notes[:1]),
        advice,
    )


def _absent(subject: Subject, claims: list[Claim]) -> Iterator[str]:
    space = subject.space
    for kind, items, _, _ in map(space.constraints.__getitem__, claims):
        if kind in ("mandatory", "only"):
            yield from (item for item in items if item not in space.operators and item not in space.domains)


def _has_own_diagnostic(subject: Subject, constraint: Constraint) -> bool:
    """Whether it names something unknown, or is a `restrict` that leaves nothing by itself."""
    kind, items, _, values = constraint
    if kind == "restrict":
        declared = subject.space.domains.get(items[0], {}).get(items[1])
        return declared is not None and narrow(declared, values) is None and not subject.leaves_nothing
    steps, operators = subject.names("step", 0), subject.names("operator", 1)
    if kind == "only":
        return any(item not in operators for item in items) and not any(i in subject.space.algorithms for i in items)
    return kind == "mandatory" and any(item not in steps and item not in operators for item in items)
