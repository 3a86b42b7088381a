"""What decides an argument's status, without the words."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hamlet_core.argumentation.arguments import Argument, Claim, Derivation
from hamlet_core.argumentation.framework import Defeat, Framework
from hamlet_core.argumentation.status import Status
from hamlet_core.knowledge.rules import Origin
from hamlet_core.knowledge.vocabulary import VOCABULARY
from hamlet_core.syntax.tree import Kind


class Fault(NamedTuple):
    """An argument that is attacked directly, and how many rules lie between it and the one asked about."""

    argument: Argument
    distance: int


def opposite(status: Status) -> Status:
    """The best status that an attacker of this status leaves its target."""
    return Status(Status.ACCEPTED - status)


def members(premise: Claim | Argument) -> list[Argument]:
    """The arguments that can serve as the premise."""
    return premise.arguments if isinstance(premise, Claim) else [premise]


def best_of_each(arguments: Iterable[Argument]) -> list[Argument]:
    """The best of the arguments for each conclusion."""
    best: dict[Claim, Argument] = {}
    for argument in arguments:
        if argument.status > best.setdefault(argument.claim, argument).status:
            best[argument.claim] = argument
    return list(best.values())


def best_way(framework: Framework, argument: Argument) -> Derivation:
    """The first derivation whose premises and assumptions stand best."""

    def standing(way: Derivation) -> Status:
        refuted = (opposite(framework.claims[term].status) for term in way.assumed if term in framework.claims)
        return min([*(premise.status for premise in way.premises), *refuted], default=Status.ACCEPTED)

    return max(argument.derivations, key=standing)


def attacks(framework: Framework, argument: Argument) -> Iterator[Defeat]:
    """The direct attacks that count against the argument's best derivation."""
    assumed = best_way(framework, argument).assumed
    return (d for d in framework.defeats(argument) if d.kind != "assumption" or d.attacker.conclusion in assumed)


def decisive(framework: Framework, argument: Argument) -> Iterator[Defeat]:
    """The direct attacks that hold a defeated or undecided argument to its status."""
    return (d for d in attacks(framework, argument) if opposite(d.attacker.status) is argument.status)


def weak_premises(framework: Framework, argument: Argument) -> list[Claim | Argument]:
    """The premises that hold a defeated or undecided argument to its status."""
    return [premise for premise in best_way(framework, argument).premises if premise.status is argument.status]


def nearest_fault(framework: Framework, argument: Argument) -> Fault | None:
    """The argument itself, or the nearest that it rests on, whose status comes from a direct attack."""
    queue, seen = [Fault(argument, 0)], set[Claim | Argument]()
    for fault in queue:
        if any(decisive(framework, fault.argument)):
            return fault
        for way in fault.argument.derivations:
            for premise in way.premises:
                if premise.status is argument.status and premise not in seen:
                    seen.add(premise)
                    queue += [Fault(a, fault.distance + 1) for a in members(premise) if a.status is argument.status]
    return None


def is_background(argument: Argument) -> bool:
    """Whether it stands and tells a reader nothing: the task, a declaration, or a shipped file's own premise."""
    logic, origin = argument.rule.logic, argument.rule.origin
    is_given = logic.name in ("task", "step", "operator") or (origin is Origin.SHIPPED and logic.name not in VOCABULARY)
    return is_given and (logic.kind is Kind.FACT or (origin is Origin.SHIPPED and argument.status is Status.ACCEPTED))


def unlifted(argument: Argument) -> Argument:
    """The task-wide argument behind a lifted one, or else the argument itself."""
    return argument.derivations[0].premises[0].best if argument.rule.logic.kind is Kind.LIFT else argument
