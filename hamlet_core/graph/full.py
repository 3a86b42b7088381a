"""The graph as the HAMLET paper draws it: every argument is a node, and so is every pipeline."""

from collections.abc import Iterator
from typing import NamedTuple

from hamlet_core.argumentation.arguments import Argument, Claim
from hamlet_core.argumentation.status import Status
from hamlet_core.compilation import Compilation
from hamlet_core.errors import LimitError
from hamlet_core.explanation.causes import members, opposite
from hamlet_core.explanation.obstacles import Obstacles
from hamlet_core.graph.parts import ATTACK_WORDS, Graph, about, add_edge, new_graph
from hamlet_core.knowledge.vocabulary import CONSTRAINTS, VOCABULARY
from hamlet_core.space.configuration import Pipeline
from hamlet_core.syntax.terms import predicate, show

MAX_NODES = 10_000
MAX_EDGES = 100_000
DECLARATIONS = "declarations"
TOO_LARGE = "leave out `--full` to fold the pipelines into regions"


class Attacked(NamedTuple):
    """A pipeline, and the constraints against it: each alone, and some that only together leave it no operators."""

    pipeline: Pipeline
    status: Status
    alone: list[Claim]
    together: list[Claim]


def full_graph(analysis: Compilation) -> Graph:
    """Raises LimitError past MAX_NODES or MAX_EDGES."""
    framework, ids = analysis.framework, argument_ids(analysis)
    graph = new_graph(analysis, full=True)
    for argument, node in ids.items():
        name = predicate(argument.conclusion)[0]
        title = f"{{{', '.join(argument.rules)}}}" if argument.rules else ""
        graph.add_node(node, **about(argument.stated_by), status=str(argument.status), title=title)
        graph.nodes[node]["text"] = show(argument.conclusion)
        if name in VOCABULARY and name not in CONSTRAINTS and name != "undercut" and _stands_alone(analysis, argument):
            graph.nodes[node]["group"] = DECLARATIONS
    edges = 0

    def link(sources: list[Argument], target: str, kind: str, label: str = "") -> None:
        nonlocal edges
        edges += len(sources)
        check_edges(edges)
        for source in sources:
            add_edge(graph, ids[source], target, kind, source.status, label)

    for argument, node in ids.items():
        for attacker, kind in framework.defeats(argument):
            link([attacker], node, "attack", ATTACK_WORDS[kind])
        for premise in dict.fromkeys(premise for way in argument.derivations for premise in way.premises):
            link(members(premise), node, "support")
    for node, (pipeline, status, alone, together) in pipelines(analysis):
        group = f"{show(pipeline.algorithm)} pipelines"
        graph.add_node(node, kind="pipeline", span=None, status=str(status), title="", text=str(pipeline), group=group)
        for claims, label in ((alone, ""), (together, "together")):
            link([argument for claim in claims for argument in claim.arguments], node, "attack", label)
    return graph


def argument_ids(analysis: Compilation) -> dict[Argument, str]:
    """A name for each argument. Raises LimitError where they and the pipelines are too many."""
    arguments = analysis.framework.arguments
    size = len(arguments) + sum(analysis.space.counts())
    if size > MAX_NODES:
        raise LimitError(f"the full graph has {size:,} arguments, and the limit is {MAX_NODES:,}; {TOO_LARGE}")
    return {argument: f"a{number}" for number, argument in enumerate(arguments, 1)}


def check_edges(count: int) -> None:
    """Raises LimitError past MAX_EDGES."""
    if count > MAX_EDGES:
        raise LimitError(f"the full graph has over {MAX_EDGES:,} edges, which is the limit; {TOO_LARGE}")


def pipelines(analysis: Compilation) -> Iterator[tuple[str, Attacked]]:
    """Every pipeline with its name, numbered as in the paper: by algorithm, shortest first."""
    space, number = analysis.space, 0
    for algorithm in space.algorithms:
        spared = {claim: space.region(algorithm, [claim]) for claim in space.bearing_on(algorithm, Status.DEFEATED)}
        for steps in space.region(algorithm).first(space.per_algorithm):
            pipeline = Pipeline(steps, algorithm)
            status = space.status(pipeline)
            alone = [claim for claim, region in spared.items() if steps not in region]
            together = []
            if status < min((opposite(claim.status) for claim in alone), default=Status.ACCEPTED):
                together = Obstacles(space, pipeline).minimal(space.bearing_on(algorithm, opposite(status)))
            number += 1
            yield f"p{number}", Attacked(pipeline, status, alone, together)


def _stands_alone(analysis: Compilation, argument: Argument) -> bool:
    return not argument.derivations[0].premises and not any(analysis.framework.defeats(argument))
