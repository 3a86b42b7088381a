"""The Problem Graph as the content of a file."""

import subprocess
import sys
from io import BytesIO
from pathlib import Path

import networkx as nx

from hamlet_core.compilation import Compilation
from hamlet_core.errors import HamletError, LimitError
from hamlet_core.explanation.wording import printable
from hamlet_core.graph.apx import to_apx
from hamlet_core.graph.dot import FONT_LIST, to_dot
from hamlet_core.graph.parts import Graph
from hamlet_core.graph.problem import problem_graph

FORMATS = ("dot", "svg", "png", "pdf", "graphml", "apx")
MAX_LAYOUT_SECONDS = 60


def render(analysis: Compilation, format: str, full: bool = False) -> bytes:
    """The graph in one of FORMATS. `apx` is always in full, as rules and regions are no arguments."""
    if format not in FORMATS:
        raise ValueError(f"the format must be one of {', '.join(FORMATS)}, not {format!r}")
    if format == "apx":
        return to_apx(analysis).encode()
    graph = problem_graph(analysis, full)
    if format == "graphml":
        return _graphml(graph)
    return to_dot(graph).encode() if format == "dot" else picture(to_dot(graph, FONT_LIST), format)


def picture(dot: str, format: str) -> bytes:
    """In a child process, because a layout holds the interpreter's lock, ignores Ctrl-C and prints notes on fonts."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("layout.py")), format]
    try:
        done = subprocess.run(command, input=dot.encode(), capture_output=True, timeout=MAX_LAYOUT_SECONDS)
    except subprocess.TimeoutExpired:
        raise LimitError(f"Graphviz found no layout in {MAX_LAYOUT_SECONDS} s; write .dot or .graphml") from None
    if done.returncode:
        last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise HamletError(f"Graphviz could not draw the graph ({last or done.returncode}); write .dot or .graphml")
    return done.stdout


def _graphml(graph: Graph) -> bytes:
    """GraphML holds plain values only, and no whole number past 64 bits."""
    for _, attributes in graph.nodes(data=True):
        attributes["text"] += "; ".join(attributes.pop("lines", ()))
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
