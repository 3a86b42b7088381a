"""Growing the tree in lockstep: all pipelines take their next step together, and ask the data on the way."""

from collections.abc import Sequence

from hamlet_core.search.evaluation import Job, Outcome, Problem, evaluate
from hamlet_core.search.operators import Builder
from hamlet_core.search.preconditions import need_for, unmet
from hamlet_core.space.configuration import Stage
from hamlet_core.synthesis.crew import Crew
from hamlet_core.synthesis.sharing import Failure, decide, extend
from hamlet_core.synthesis.tree import Node, Objection

_NO_EFFECT = (None, "function_transformer", "ordinal_encoder")


def grow(root: Node, builder: Builder, crew: Crew) -> None:
    """Work that several branches have in common is one task. A branch that leads to no model is never fitted."""
    level = [root]
    while level:
        _extend([node for node in level if not node.is_model], builder, crew)
        _score([node for node in level if node.is_model], crew)
        level = [child for node in level if node.state == "ok" for child in node.children if any(child.pipelines())]
        level = _consult(level, builder, crew)


def model_key(stages: Sequence[Stage]) -> str:
    """Equal for pipelines that differ only in steps which do nothing."""
    return repr([stage[1:] for stage in stages if stage.operator not in _NO_EFFECT])


def _consult(level: Sequence[Node], builder: Builder, crew: Crew) -> list[Node]:
    """The nodes that may go on. A condition and its `not` are one question."""
    keys, questions = {}, {}
    for node in level:
        *earlier, _ = node.stages
        for claim, condition in node.asked.items():
            key = keys[node, claim] = builder.key(earlier), condition.name, repr(condition.args)
            if key not in questions:
                questions[key] = earlier, need_for(len(earlier), condition)
    verdicts = crew.run(decide, questions)
    for (node, claim), key in keys.items():
        verdict, condition = verdicts.get(key), node.asked[claim]
        if isinstance(verdict, Failure):
            _fail(node, verdict._replace(reason=f"{condition} cannot be decided: {verdict.reason}"))
        elif verdict and verdict.holds != condition.wanted:
            node.object(Objection(f"requires {unmet(condition, verdict)}", claim.best.stated_by, claim.status))
    return [node for node in level if node.state == "open" and all(keys[node, c] in verdicts for c in node.asked)]


def _extend(nodes: Sequence[Node], builder: Builder, crew: Crew) -> None:
    results = crew.run(extend, {builder.key(node.stages): node.stages for node in nodes})
    for node in nodes:
        result = results.get(builder.key(node.stages))
        if isinstance(result, Failure):
            _fail(node, result)
        elif result:
            node.state, (node.columns, node.names) = "ok", result


def _score(nodes: Sequence[Node], crew: Crew) -> None:
    results = crew.run(score, {model_key(node.stages): Job(node.configuration) for node in nodes})
    for node in nodes:
        result = results.get(model_key(node.stages))
        if isinstance(result, Failure):
            _fail(node, result)
        elif result and result.state != "ok":
            _fail(node, Failure(result.reason))
        elif result:
            node.state, node.outcome, node.trials = "ok", result, 1


def score(problem: Problem, job: Job) -> Outcome:
    """The predictions stay in the worker, as a wide tree's would fill the memory."""
    return evaluate(problem, job)._replace(outputs=None)


def _fail(node: Node, failure: Failure) -> None:
    if node.state != "cut":
        node.state, node.children = "timeout" if failure.timed_out else "failed", []
        node.objections.append(Objection(failure.reason))
