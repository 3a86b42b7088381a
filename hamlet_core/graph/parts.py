"""What the folded and the full graph are both made of."""

from typing import TYPE_CHECKING, Any

import networkx as nx

from hamlet_core.argumentation.framework import DefeatKind
from hamlet_core.argumentation.status import Status
from hamlet_core.compilation import Compilation
from hamlet_core.explanation.wording import place
from hamlet_core.knowledge.rules import Rule
from hamlet_core.syntax.tree import Kind

if TYPE_CHECKING:
    Graph = nx.DiGraph[str]
else:
    Graph = nx.DiGraph

ATTACK_WORDS: dict[DefeatKind, str] = {
    "rebut": "",
    "one-way": "",
    "undercut": "switches off",
    "assumption": "refutes an assumption",
}


def new_graph(analysis: Compilation, full: bool) -> Graph:
    """An empty graph that knows its file and the pipeline counts."""
    return Graph(name=analysis.root.name, full=full, omitted=0, **analysis.space.counts()._asdict())


def about(rule: Rule) -> dict[str, Any]:
    """The attributes of a node that stands for this rule, or for an argument that it states."""
    return {"kind": "fact" if rule.logic.kind is Kind.FACT else "rule", "span": place(rule)}


def add_edge(graph: Graph, source: str, target: str, kind: str, status: Status, label: str = "") -> None:
    """`status` is that of what attacks or supports. Where a node does both to another, the attack is shown."""
    if kind == "attack" or not graph.has_edge(source, target):
        graph.add_edge(source, target, kind=kind, status=str(status), label=label)
