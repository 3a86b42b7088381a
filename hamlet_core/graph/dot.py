"""How the Problem Graph looks. Users' text reaches DOT through `escaped` and `_tooltip` only."""

from collections.abc import Iterable, Mapping
from html import escape
from itertools import pairwise, product
from math import ceil, sqrt
from textwrap import wrap
from typing import Any, NamedTuple

import graphviz

from hamlet_core.errors import LimitError
from hamlet_core.explanation.wording import counted, printable, shortened
from hamlet_core.graph.full import DECLARATIONS, TOO_LARGE
from hamlet_core.graph.parts import Graph
from hamlet_core.space.space import Counts

MAX_DRAWN_NODES = 600
MAX_DRAWN_EDGES = 1_500

_MAX_CURVED = 150  # edges; past that, a quick layout is worth more than a neat one
FONT = "Arial"  # a name whose widths every build of Graphviz knows
FONT_LIST = "Arial,Helvetica,Liberation Sans,sans-serif"  # for builds that look fonts up
INK, MUTED, _FAINT = "#1f2328", "#59636e", "#afb8c1"
_BAR_WIDTH = 190
_COLUMNS = 38  # characters in a line of a node
_POINTS_PER_COLUMN = 5.1

_Attributes = Mapping[str, Any]


class _Look(NamedTuple):
    """A status shows in a sign and in the outline as well as in colour. What is defeated is struck out too."""

    sign: str
    outline: str
    colour: str
    fill: str


LOOKS = {
    "accepted": _Look("✓", "solid", "#1a7f37", "#e9f8ec"),
    "undecided": _Look("?", "dashed", "#b07800", "#fff6d6"),
    "defeated": _Look("✗", "solid", "#cf222e", "#ffefed"),
    "dormant": _Look("–", "dotted", "#818b98", "#f6f8fa"),
}
_ATTACKS = {  # by the status of the attacker
    "accepted": {"color": LOOKS["defeated"].colour, "penwidth": "1.3"},
    "undecided": {"color": LOOKS["undecided"].colour, "penwidth": "1.3", "style": "dashed"},
    "defeated": {"color": _FAINT, "style": "dotted"},
}
_SUPPORT = {"color": "#4a7fc1", "arrowhead": "empty"}


def to_dot(graph: Graph, font: str = FONT) -> str:
    """DOT in which each node's `id` is its key in the graph. Raises LimitError where layout would take too long."""
    nodes, edges = len(graph), graph.number_of_edges()
    if graph.graph["full"] and (nodes > MAX_DRAWN_NODES or edges > MAX_DRAWN_EDGES):
        raise LimitError(
            f"the full graph has {nodes:,} arguments and {edges:,} edges, and a picture holds {MAX_DRAWN_NODES:,} "
            f"and {MAX_DRAWN_EDGES:,}; {TOO_LARGE}, or write .graphml or .apx"
        )
    dot = graphviz.Digraph("Problem Graph")
    dot.attr(rankdir="LR", nodesep="0.16", ranksep="0.45", pad="0.3", bgcolor="white", newrank="true")
    if edges > _MAX_CURVED:
        dot.attr(splines="polyline", nslimit="2", mclimit="0.3")
    dot.attr(fontname=font, fontcolor=INK, fontsize="10", label=_legend(graph), labelloc="b")
    dot.attr("node", shape="box", fontname=font, fontcolor=INK, fontsize="11", margin="0.1,0.05", height="0.3")
    dot.attr("edge", fontname=font, fontcolor=MUTED, fontsize="10", arrowsize="0.75")
    (_place_arguments if graph.graph["full"] else _place_rules)(dot, graph)
    for source, target, attributes in graph.edges(data=True):
        is_mutual = source != target and attributes["kind"] == "attack" and graph[target].get(source) == attributes
        # Drawn once, in the direction that puts rules that say the same in one column.
        if not is_mutual or (graph.nodes[source]["text"], source) < (graph.nodes[target]["text"], target):
            dot.edge(source, target, **_edge(graph, source, target, is_mutual))
    return str(dot.source)


def _place_rules(dot: graphviz.Digraph, graph: Graph) -> None:
    """The regions stand in the last column, all algorithms on top, then those that rules single out, then the rest."""
    regions = [node for node in graph if graph.nodes[node]["kind"] == "region"]
    columns = min(_COLUMNS, _longest(graph, graph))
    for node, attributes in graph.nodes(data=True):
        dot.node(node, **_node(node, attributes, columns))
    with dot.subgraph(graph_attr={"rank": "sink"}, edge_attr={"style": "invis", "minlen": "0"}) as column:
        for node in regions:
            column.node(node)
        attacked = [node for node in regions[1:] if graph.in_degree(node)]
        tiers = [regions[:1], attacked, *([node] for node in regions[1:] if node not in attacked)]
        for upper, lower in pairwise(filter(None, tiers)):
            column.edges(product(upper, lower))


def _place_arguments(dot: graphviz.Digraph, graph: Graph) -> None:
    groups: dict[str, list[str]] = {}
    for node, name in graph.nodes(data="group", default=""):
        groups.setdefault(name, []).append(node)
    for number, (name, members) in enumerate(groups.items()):
        columns = min(2 * _COLUMNS, _longest(graph, members))
        with dot.subgraph(name=f"cluster_{number}" if name else None) as group:
            if name:
                group.attr(label=_html(_font(name, MUTED, 11)), labelloc="t", labeljust="l", tooltip=_tooltip(name))
                group.attr(style="rounded", color="#d1d9e0", margin="10", **{"class": "group"})
            for node in members:
                group.node(node, **_node(node, graph.nodes[node], columns))
            if name == DECLARATIONS:  # in a grid rather than in one long column
                loose = [node for node in members if not graph.degree(node)]
                for left, right in zip(loose, loose[max(12, ceil(3 * sqrt(len(loose)))) :], strict=False):
                    group.edge(left, right, style="invis")
            elif name:
                group.attr(rank="same")


def _longest(graph: Graph, nodes: Iterable[str]) -> int:
    return max([1, *(len(printable(graph.nodes[node]["text"])) for node in nodes)])


def _node(node: str, attributes: _Attributes, columns: int) -> dict[str, str]:
    kind, status, span = attributes["kind"], attributes["status"], attributes["span"]
    look = LOOKS[status]
    is_plain = kind == "region" and status == "accepted"
    written = f"{span.place}: {shortened(' '.join(span.text.split()))}" if span else attributes["text"]
    return {
        "id": node,
        "class": f"{kind} {status}",
        "label": _region_label(attributes) if kind == "region" else _label(attributes, columns),
        "tooltip": _tooltip(f"{status}: {written or attributes['title']}"),
        "style": f"filled,{look.outline}" + ",rounded" * (kind != "fact"),
        "color": _FAINT if is_plain else look.colour,
        "fillcolor": "white" if is_plain else look.fill,
        "penwidth": "1.1",
    }


def _label(attributes: _Attributes, columns: int) -> str:
    """Nodes with a sentence are equally wide, so that they line up."""
    status, title, text = attributes["status"], attributes["title"], attributes["text"]
    look, lines = LOOKS[status], attributes.get("lines", ())
    width = round(columns * _POINTS_PER_COLUMN) if text else 0
    sign = f'<TD WIDTH="14" VALIGN="TOP">{_font(look.sign, look.colour, 11, "B")}</TD>'
    said = _wrapped(text, columns)
    said = f"<S>{said}</S>" if status == "defeated" else said
    if not title:
        return _html(_table([sign + _cell(said, width=width)]))
    tag = ", ".join(filter(None, [attributes.get("origin"), status if status != "accepted" else ""]))
    heading = _cell(f"<B>{_wrapped(title, _COLUMNS)}</B>") + _cell(_font(f"  {tag}", MUTED, 9), "RIGHT")
    rows = [sign + _cell(_table([heading], padding=0))]
    rows += ["<TD></TD>" + _cell(said, width=width)] if text else []
    rows += [f'<TD VALIGN="TOP">{_font("•", MUTED)}</TD>' + _cell(_small(line, INK, _COLUMNS + 16)) for line in lines]
    if note := attributes.get("note"):
        rows.append("<TD></TD>" + _cell(_small(note, MUTED, _COLUMNS + 4)))
    return _html(_table(rows))


def _region_label(attributes: _Attributes) -> str:
    counts = {status: attributes[status] for status in Counts._fields if attributes[status]}
    total = sum(counts.values())
    widths = {status: max(3, _BAR_WIDTH * count // total) for status, count in counts.items()}
    bar = "".join(
        f'<TD FIXEDSIZE="TRUE" WIDTH="{width}" HEIGHT="6" BGCOLOR="{LOOKS[status].colour}"></TD>'
        for status, width in widths.items()
    )
    heading = _cell(f"<B>{_wrapped(attributes['title'], _COLUMNS)}</B>")
    heading += _cell(_font(f"  {attributes['text']}", MUTED, 9), "RIGHT")
    figures = [
        _font(f"{LOOKS[status].sign} {count:,} {status}", LOOKS[status].colour) for status, count in counts.items()
    ]
    rows = ["".join(map(_cell, figures[at : at + 2], ("LEFT", "RIGHT"))) for at in range(0, len(figures), 2)]
    return _html(_table([heading, _cell(_table([bar], padding=0), span=2), *rows]))


def _edge(graph: Graph, source: str, target: str, is_mutual: bool) -> dict[str, str]:
    attributes = graph.edges[source, target]
    kind, status, label = attributes["kind"], attributes["status"], attributes["label"]
    names = [graph.nodes[node]["title"] or graph.nodes[node]["text"] for node in (source, target)]
    look = {"class": f"{kind} {status}", **(_ATTACKS[status] if kind == "attack" else _SUPPORT)}
    look["tooltip"] = _tooltip(f"{shortened(names[0])} {kind}s {shortened(names[1])}")
    if label:
        look["label"] = _html(_table([_cell(_wrapped(label, _COLUMNS // 2))], padding=2))
    if is_mutual:
        look["dir"] = "both"
    if graph.nodes[target]["kind"] == "pipeline" and status != "defeated":  # a faint arrowhead must not hide another
        look["headport"] = "w"
    return look


def _legend(graph: Graph) -> str:
    statuses = {attributes["status"] for attributes in graph.nodes.values()}
    keys = [
        f'<TD BORDER="1" STYLE="{look.outline}" COLOR="{look.colour}" CELLPADDING="3">'
        f"{_font(f' {look.sign} {status} ', look.colour, 10)}</TD>"
        for status, look in LOOKS.items()
        if status != "dormant" or status in statuses
    ]
    used = {(attributes["kind"], attributes["status"]) for _, _, attributes in graph.edges(data=True)}
    arrows = [
        ("──▶ attacks", _ATTACKS["accepted"]["color"], True),
        ("╌╌▶ attacks, undecided", _ATTACKS["undecided"]["color"], ("attack", "undecided") in used),
        ("···▶ attacks in vain", MUTED, ("attack", "defeated") in used),
        ("──▷ supports", _SUPPORT["color"], True),
    ]
    keys += [_cell(_font(f" {text}", colour, 10)) for text, colour, is_used in arrows if is_used]
    rows = ['<TD HEIGHT="8"></TD>', "".join(keys)]
    if omitted := graph.graph["omitted"]:
        text = f"Not drawn, for lack of room: {counted(omitted, 'more rule')}. The pipeline counts include them."
        rows.append(_cell(_font(text, INK, 12, "B"), "CENTER", len(keys)))
    return _html(_table(rows, spacing=5))


def _table(rows: list[str], padding: int = 1, spacing: int = 0) -> str:
    cells = "".join(f"<TR>{row}</TR>" for row in rows)
    return f'<TABLE BORDER="0" CELLBORDER="0" CELLPADDING="{padding}" CELLSPACING="{spacing}">{cells}</TABLE>'


def _cell(content: str, align: str = "LEFT", span: int = 1, width: int = 0) -> str:
    return f'<TD ALIGN="{align}" BALIGN="LEFT" COLSPAN="{span}" WIDTH="{width}">{content}</TD>'


def _small(text: str, colour: str, columns: int) -> str:
    return f'<FONT COLOR="{colour}" POINT-SIZE="10">{_wrapped(text, columns)}</FONT>'


def _font(text: str, colour: str = INK, size: int = 10, tag: str = "") -> str:
    content = f"<{tag}>{escaped(text)}</{tag}>" if tag else escaped(text)
    return f'<FONT COLOR="{colour}" POINT-SIZE="{size}">{content}</FONT>'


def _html(content: str) -> str:
    return f"<{content}>"


def _wrapped(text: str, columns: int) -> str:
    return "<BR/>".join(map(escaped, wrap(printable(shortened(text)), columns, break_on_hyphens=False))) or " "


def escaped(text: str) -> str:
    """Graphviz expands backslashes, as in `\\N`, in HTML-like labels too."""
    return escape(printable(text)).replace("\\", "\\\\")


def _tooltip(text: str) -> str:
    """Graphviz reads the backslashes of a tooltip twice."""
    return escaped(printable(text).replace("\\", "\\\\"))
