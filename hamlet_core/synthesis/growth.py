"""Growing the tree in lockstep: all pipelines take their next step together, and ask the data on the way."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from hamlet_core.search.evaluation import Job, Outcome, Problem, evaluate
from hamlet_core.search.operators import Builder
from hamlet_core.search.preconditions import need_for, unmet
from hamlet_core.search.traits import NO_EFFECT, Shape, cost
from hamlet_core.space.configuration import Stage
from hamlet_core.synthesis.crew import Crew
from hamlet_core.synthesis.sharing import Failure, decide, extend
from hamlet_core.synthesis.tree import Node, Objection

T = TypeVar("T")
R = TypeVar("R")


def grow(root: Node, builder: Builder, shape: Shape, crew: Crew) -> None:
    """Work that several branches have in common is one task. A branch that leads to no model is never fitted.

    No step may use up the time, which would leave many prefixes and no model. What does not fit in its share waits
    for another pass.
    """
    growth = _Growth(builder, crew)
    depth = max(len(node.stages) for node in root.walk())
    while True:
        level = [root]
        for later in range(depth, -1, -1):
            waiting = _in_turns([node for node in level if node.state == "open"], shape)
            ready = growth.consult(waiting, 1 / (later + 2))
            growth.extend([node for node in ready if not node.is_model], 1 / (later + 1))
            growth.score([node for node in ready if node.is_model])
            level = [child for node in level if node.state == "ok" for child in node.children if child.is_growing]
        if crew.must_end or not root.is_growing:
            return


def model_key(stages: Sequence[Stage]) -> str:
    """Equal for pipelines that differ only in steps which do nothing."""
    return repr([stage[1:] for stage in stages if stage.operator not in NO_EFFECT])


def score(problem: Problem, job: Job) -> Outcome:
    """The predictions stay in the worker, as a wide tree's would fill the memory."""
    return evaluate(problem, job)._replace(outputs=None)


def _in_turns(nodes: Sequence[Node], shape: Shape) -> list[Node]:
    """Wherever the time ends, each operator has had about as much of it, for its cheapest branches."""
    prices = {node: cost(node.configuration, shape) for node in nodes}
    spent, turns = defaultdict[str, float](float), {}
    for node in sorted(nodes, key=prices.__getitem__):
        turns[node] = spent[node.label] = spent[node.label] + prices[node]
    return sorted(nodes, key=turns.__getitem__)


@dataclass
class _Growth:
    """`share` is the part of the time left in which tasks are begun."""

    builder: Builder
    crew: Crew
    results: dict[object, dict[Hashable, Any]] = field(default_factory=dict)  # by function, then by task

    def consult(self, nodes: Sequence[Node], share: float) -> list[Node]:
        """Those that may go on. A condition and its `not` are one question."""
        keys, questions = {}, {}
        for node in nodes:
            for claim, condition in node.asked.items():
                earlier = node.stages[:-1]
                key = keys[node, claim] = self.builder.key(earlier), condition.name, repr(condition.args)
                if key not in questions:
                    questions[key] = earlier, need_for(len(earlier), condition)
        verdicts = self._once(decide, questions, share)
        for (node, claim), key in keys.items():
            if key not in verdicts:
                continue
            verdict, condition = verdicts[key], node.asked.pop(claim)
            if isinstance(verdict, Failure):
                _fail(node, verdict._replace(reason=f"{condition} cannot be decided: {verdict.reason}"))
            elif verdict.holds != condition.wanted:
                node.object(Objection(f"requires {unmet(condition, verdict)}", claim.best.stated_by, claim.status))
        return [node for node in nodes if node.state == "open" and not node.asked]

    def extend(self, nodes: Sequence[Node], share: float) -> None:
        results = self._once(extend, {self.builder.key(node.stages): node.stages for node in nodes}, share)
        for node in nodes:
            result = results.get(self.builder.key(node.stages))
            if isinstance(result, Failure):
                _fail(node, result)
            elif result:
                node.state, (node.columns, node.names) = "ok", result

    def score(self, nodes: Sequence[Node]) -> None:
        results = self._once(score, {model_key(node.stages): Job(node.configuration) for node in nodes}, 1.0)
        for node in nodes:
            result = results.get(model_key(node.stages))
            if isinstance(result, Failure):
                _fail(node, result)
            elif result and result.state != "ok":
                _fail(node, Failure(result.reason))
            elif result:
                node.state, node.outcome, node.trials = "ok", result, 1

    def _once(self, function: Callable[[Any, T], R], tasks: Mapping[Any, T], share: float) -> dict[Any, R | Failure]:
        known = self.results.setdefault(function, {})
        known |= self.crew.run(function, {key: task for key, task in tasks.items() if key not in known}, share)
        return known


def _fail(node: Node, failure: Failure) -> None:
    if node.state != "cut":
        node.state, node.children = "timeout" if failure.timed_out else "failed", []
        node.objections.append(Objection(failure.reason))
