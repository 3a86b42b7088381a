"""The scored tree as Graphviz."""

from textwrap import wrap

import graphviz

from hamlet_core.errors import LimitError
from hamlet_core.graph.dot import FONT, FONT_LIST, INK, LOOKS, MUTED, escaped
from hamlet_core.graph.formats import picture
from hamlet_core.synthesis.listing import label, remarks_on, tally, tone_of
from hamlet_core.synthesis.result import Synthesis
from hamlet_core.synthesis.tree import Node

MAX_DRAWN_NODES = 2_000

_COLUMNS = 62  # characters in a line of a node
_LOOKS = {
    "best": LOOKS["accepted"],
    "undecided": LOOKS["undecided"],
    "cut": LOOKS["defeated"],
    "faint": LOOKS["dormant"],
    "plain": LOOKS["dormant"]._replace(sign="", outline="solid", fill="white"),
}


def draw(result: Synthesis, format: str) -> bytes:
    """The tree as `dot`, `svg`, `png` or `pdf`. The way to the best pipeline is drawn in bold."""
    ids = {node: f"node{number}" for number, node in enumerate(result.root.walk())}
    if format != "dot" and len(ids) > MAX_DRAWN_NODES:
        raise LimitError(f"the tree has {len(ids):,} nodes, and a picture holds {MAX_DRAWN_NODES:,}; write .dot")
    font = {"fontname": FONT if format == "dot" else FONT_LIST, "fontcolor": INK}
    dot = graphviz.Digraph("Synthesis")
    title = f"<<b>{escaped(' > '.join(result.plan))}</b><br/>{escaped(tally(result))}<br/> >"
    dot.attr(rankdir="LR", ordering="out", nodesep="0.08", ranksep="0.6", pad="0.3", bgcolor="white")
    dot.attr(splines="line", label=title, labelloc="t", fontsize="12", **font)
    dot.attr("node", shape="box", fontsize="11", margin="0.1,0.04", height="0.25", **font)
    dot.attr("edge", arrowhead="none", color=_LOOKS["plain"].colour, tailport="e", headport="w")
    winning = {node for node in ids if result.best and result.best in node.walk()}
    lines = {node: _lines(result, node) for node in ids}
    widths: dict[int, float] = {}  # in points; the nodes of one step are equally wide, so that they line up
    for node, (name, score, notes) in lines.items():
        width = max([6.3 * len(f"{name} {score}"), *(4.6 * len(note) for note in notes)])
        widths[len(node.stages)] = max(width, widths.get(len(node.stages), 0))
    for node, name in ids.items():
        look = _LOOKS[tone_of(result, node)]
        colour, pen = (_LOOKS["best"].colour, "2") if node in winning else (look.colour, "1")
        text = _label(*lines[node], widths[len(node.stages)])
        style = f"rounded,filled,{look.outline}"
        dot.node(name, text, style=style, color=colour, fillcolor=look.fill, penwidth=pen)
        for child in node.children:
            edge = {"color": colour, "penwidth": pen} if child in winning else {}
            dot.edge(name, ids[child], style="dashed" if tone_of(result, child) == "cut" else None, **edge)
    return dot.source.encode() if format == "dot" else picture(dot.source, format)


def _lines(result: Synthesis, node: Node) -> tuple[str, str, list[str]]:
    """The name, the score beside it, and the small print below."""
    remarks = remarks_on(result, node)
    name = f"{_LOOKS[tone_of(result, node)].sign} {label(result, node)}".strip()
    return name, remarks.pop(0) if node.outcome else "", wrap("; ".join(remarks), _COLUMNS)


def _label(name: str, score: str, notes: list[str], width: float) -> str:
    small = (f'<br/><font point-size="9.5" color="{MUTED}">{escaped(note)}</font>' for note in notes)
    text = f"<b>{escaped(name)}</b>   {escaped(score)}{''.join(small)}"
    cell = f'<td align="left" balign="left" width="{width:.0f}">{text}</td>'
    return f'<<table border="0" cellspacing="0" cellpadding="0"><tr>{cell}</tr></table>>'
