"""The tree of all that a plan allows, cut wherever the rules decide that without fitting anything."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from typing import Literal, NamedTuple

from hamlet_core.argumentation.arguments import Claim
from hamlet_core.argumentation.status import Status
from hamlet_core.compilation import Compilation
from hamlet_core.errors import LimitError
from hamlet_core.explanation.wording import saying
from hamlet_core.knowledge.conditions import Condition
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.search.evaluation import Outcome
from hamlet_core.search.scoring import mean_score
from hamlet_core.search.starts import default_values
from hamlet_core.search.traits import Shape, obstacle
from hamlet_core.search.wording import values_in
from hamlet_core.space.configuration import Configuration, Stage
from hamlet_core.space.hierarchy import Place
from hamlet_core.space.plans import levels
from hamlet_core.space.requirements import binds, condition_in, is_met
from hamlet_core.space.space import Space
from hamlet_core.syntax.terms import name_of, parts, predicate
from hamlet_core.syntax.tree import Kind

MAX_NODES = 20_000

# A node that is still `open` at the end was not reached: time ran out, or all below it was cut.
State = Literal["open", "ok", "cut", "failed", "timeout"]


class Objection(NamedTuple):
    """Why a branch is cut, or with an undecided rule, why its pipelines cannot win."""

    text: str
    rule: Rule | None = None
    status: Status = Status.ACCEPTED


@dataclass(eq=False)
class Node:
    """A pipeline so far. The root has no stage, and a node with a model has no children."""

    stages: tuple[Stage, ...] = ()
    label: str = ""
    is_model: bool = False
    children: list["Node"] = field(default_factory=list)
    state: State = "open"
    status: Status = Status.ACCEPTED
    objections: list[Objection] = field(default_factory=list)
    asked: dict[Claim, Condition] = field(default_factory=dict)  # of the data that reaches it, until answered
    columns: int = 0  # of the data that leaves it
    names: Sequence[str] = ()  # of those columns, where they are few and known
    outcome: Outcome | None = None
    trials: int = 0

    @property
    def configuration(self) -> Configuration:
        """Of a node with a model. Tuning leaves the best values here."""
        return Configuration(self.stages)

    @property
    def score(self) -> float | None:
        """The mean over the folds."""
        return mean_score(self.outcome.folds) if self.outcome else None

    @property
    def is_growing(self) -> bool:
        """Whether one of its pipelines has not been reached."""
        return any(node.state == "open" for node in self.pipelines())

    def walk(self) -> Iterator["Node"]:
        """It and all below it, parents first."""
        yield self
        for child in self.children:
            yield from child.walk()

    def pipelines(self) -> Iterator["Node"]:
        """The nodes with a model that are not cut."""
        return (node for node in self.walk() if node.is_model and node.state != "cut")

    def object(self, objection: Objection) -> None:
        """An accepted objection cuts the branch, and an undecided one leaves all of it undecided."""
        self.objections.append(objection)
        if objection.status is Status.ACCEPTED:
            self.state, self.status, self.children = "cut", Status.DEFEATED, []
        for node in self.walk():
            node.status = min(node.status, Status.UNDECIDED)


def branching(analysis: Compilation) -> dict[str, list[str]]:
    """The choices of each operator that an accepted `branch` names."""
    found: dict[str, list[str]] = {}
    for conclusion, claim in analysis.framework.claims.items():
        if claim.status is Status.ACCEPTED and predicate(conclusion)[0] == "branch":
            operator, name = map(name_of, parts(conclusion))
            if (domain := analysis.space.domains.get(operator, {}).get(name)) and domain.kind == "choice":
                found.setdefault(operator, []).append(name)
    return found


def asked_of(space: Space, stage: Stage, data_conditions: bool) -> dict[Claim, Condition]:
    """The stage's conditions on data. No option lifts those of a policy."""
    return {
        claim: condition
        for claim, condition in space.asked_of(stage).items()
        if data_conditions or any(a.status and a.stated_by.origin is Origin.POLICY for a in claim.arguments)
    }


def sprout(analysis: Compilation, plan: Sequence[str], shape: Shape, data_conditions: bool = True) -> Node:
    """The tree of a sound plan, with each operator at its default values."""
    space, branches = analysis.space, branching(analysis)
    requirements = [claim for claim in space.bearing_on("") if space.constraints[claim].kind == "requires"]
    alone = cache(lambda algorithm, claim: space.region(algorithm, [claim]))

    def choices(places: list[Place]) -> Iterator[tuple[Stage, str]]:
        for step, operator in places:
            if operator is None:
                yield Stage(step, None), step
                continue
            defaults = dict(default_values(operator, space.accepted(space.algorithms[0]).domains(operator), shape))
            names = branches.get(operator, [])
            for values in product(*(space.domains[operator][name].values for name in names)):
                fixed = tuple(zip(names, values, strict=True))
                label = f"{operator}({values_in(Stage(step, operator, fixed))})" if fixed else operator
                yield Stage(step, operator, tuple((defaults | dict(fixed)).items())), label

    def consult(node: Node) -> None:
        *earlier, stage = node.stages
        for claim in requirements:
            if binds(space.hierarchy, space.constraints[claim], stage):
                condition = condition_in(space.constraints[claim])
                if not condition.on_data and not is_met(space.hierarchy, condition, earlier):
                    node.object(Objection(f"requires {condition}", claim.best.stated_by, claim.status))
        node.asked = asked_of(space, stage, data_conditions)
        if not node.is_model or node.state == "cut":
            return
        assert stage.operator
        for claim in () if space.accepted(stage.operator).admits(node.stages) else space.bearing_on(stage.operator):
            if space.constraints[claim].kind != "requires" and not alone(stage.operator, claim).admits(node.stages):
                node.object(_from_constraint(claim))
        if node.status is not Status.DEFEATED and (reason := obstacle(node.configuration, shape)):
            node.object(Objection(reason))

    root, size = Node(), 0
    frontier = [root]
    for places in levels(space, plan):
        for stage, label in choices(places):
            if (size := size + len(frontier)) > MAX_NODES:
                raise LimitError(f"the plan has over {MAX_NODES:,} branches; name narrower parents, or fewer steps")
            for parent in frontier:
                child = Node((*parent.stages, stage), label, stage.step == space.task, status=parent.status)
                parent.children.append(child)
                consult(child)
        frontier = [child for parent in frontier for child in parent.children if child.state != "cut"]
        if not frontier:
            break
    for node in reversed(list(root.walk())[1:]):
        _cut_higher(node)
    return root


def _from_constraint(claim: Claim) -> Objection:
    argument = claim.best
    stated = argument.derivation.premises[0] if argument.rule.logic.kind is Kind.LIFT else argument
    return Objection(saying(stated.conclusion), argument.stated_by, claim.status)


def _cut_higher(node: Node) -> None:
    """What cuts each of several children alike is said once, of their parent."""
    if len(node.children) > 1 and all(child.state == "cut" for child in node.children):
        first, *others = node.children
        for objection in first.objections:
            if objection.status is Status.ACCEPTED and all(objection in other.objections for other in others):
                node.object(objection)
