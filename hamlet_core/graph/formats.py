"""The Problem Graph as the content of a file."""

from io import BytesIO

import networkx as nx

from hamlet_core.compilation import Compilation
from hamlet_core.explanation.wording import printable
from hamlet_core.graph.apx import to_apx
from hamlet_core.graph.dot import to_dot
from hamlet_core.graph.parts import Graph
from hamlet_core.graph.problem import problem_graph

FORMATS = ("dot", "svg", "png", "pdf", "graphml", "apx")

_PNG_DPI = 144
_PNG_INCHES = 50  # a larger picture is scaled down, as its pixels are all held in memory


def render(analysis: Compilation, format: str, full: bool = False) -> bytes:
    """The graph in one of FORMATS. `apx` is always in full, as rules and regions are no arguments."""
    if format not in FORMATS:
        raise ValueError(f"the format must be one of {', '.join(FORMATS)}, not {format!r}")
    if format == "apx":
        return to_apx(analysis).encode()
    graph = problem_graph(analysis, full)
    if format == "graphml":
        return _graphml(graph)
    dot = to_dot(graph)
    return dot.encode() if format == "dot" else _picture(dot, format)


def _picture(dot: str, format: str) -> bytes:
    from pygraphviz import AGraph  # loads the Graphviz libraries that its wheel holds

    picture = AGraph(string=dot)
    if format == "png":
        picture.graph_attr.update(dpi=_PNG_DPI, size=_PNG_INCHES)
    content: bytes = picture.draw(format=format, prog="dot")
    picture.close()
    return content


def _graphml(graph: Graph) -> bytes:
    """GraphML holds plain values only, and no whole number past 64 bits."""
    for _, attributes in graph.nodes(data=True):
        if span := attributes.pop("span"):
            attributes.update(file=span.source.name, line=span.source.position(span.start)[0] + 1)
    is_huge = graph.graph["accepted"] + graph.graph["undecided"] + graph.graph["defeated"] >= 2**63
    for attributes in (graph.graph, *graph.nodes.values(), *graph.edges.values()):
        for key, value in attributes.items():
            if isinstance(value, str) or (is_huge and key in ("accepted", "undecided", "defeated")):
                attributes[key] = printable(str(value))
    content = BytesIO()
    nx.write_graphml_xml(graph, content)
    return content.getvalue()
