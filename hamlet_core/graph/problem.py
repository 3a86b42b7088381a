"""The Problem Graph as a networkx object. docs/graph.md lists the attributes of its nodes and edges."""

from hamlet_core.compilation import Compilation
from hamlet_core.graph.folded import folded_graph
from hamlet_core.graph.full import full_graph
from hamlet_core.graph.parts import Graph


def problem_graph(analysis: Compilation, full: bool = False) -> Graph:
    """Rules and regions of pipelines or, in full, every argument. Only the full graph can raise LimitError."""
    return full_graph(analysis) if full else folded_graph(analysis)
