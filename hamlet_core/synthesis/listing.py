"""The scored tree in words, for the terminal and the picture alike."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from hamlet_core.argumentation.status import Status
from hamlet_core.explanation.wording import counted, printable
from hamlet_core.search.wording import figure, operators_in, values_in
from hamlet_core.synthesis.result import Synthesis
from hamlet_core.synthesis.tree import Node, Objection, State

Tone = Literal["plain", "faint", "best", "undecided", "cut"]
Line = list[tuple[str, Tone]]

_STATES: dict[State, str] = {"cut": "cut", "failed": "failed", "timeout": "timed out", "open": "not reached"}


def lines(result: Synthesis) -> Iterator[Line]:
    """The tree, and then what it comes to."""
    rows = list(_rows(result.root, "", ""))
    width = max(len(lead) + len(label(result, node)) for lead, node in rows)
    for lead, node in rows:
        tone, remarks = tone_of(result, node), "; ".join(remarks_on(result, node))
        name = label(result, node).ljust(width - len(lead) + 2 if remarks else 0)
        yield [(lead, "faint"), (name, tone), (remarks, "faint" if tone == "plain" and not node.is_model else tone)]
    yield []
    yield [(tally(result), "plain")]
    if best := result.best:
        chain = operators_in(best.configuration)
        yield [(printable(f"best: {chain}, {result.analysis.settings.metric} {figure(best.score)}"), "best")]
        for stage in best.stages:
            if stage.values:
                yield [(printable(f"  {stage.operator}: {values_in(stage)}"), "plain")]


def label(result: Synthesis, node: Node) -> str:
    """The operator, or for the root, the table."""
    data = result.analysis.settings.data
    return printable(node.label or (data.path.name if data else "data"))


def tone_of(result: Synthesis, node: Node) -> Tone:
    """How the node should look."""
    if node.state in ("cut", "failed", "timeout"):
        return "cut"
    if node is result.best:
        return "best"
    return "faint" if node.state == "open" else "undecided" if node.status is Status.UNDECIDED else "plain"


def remarks_on(result: Synthesis, node: Node) -> list[str]:
    """Its score or its columns, and all that stands against it."""
    remarks = []
    if node.state == "open" and not any(node.pipelines()):
        remarks.append("not fitted, as it leads to no model")
    elif node.state == "open":
        remarks.append(_STATES["open"])
    elif node.outcome:
        remarks.append(figure(node.score))
        remarks += ["best"] * (node is result.best) + [counted(node.trials, "trial")] * (node.trials > 1)
        remarks += ["under a floor"] * (node.status is Status.ACCEPTED and not result.may_win(node))
        remarks += ["undecided"] * (node.status is Status.UNDECIDED and not node.objections)
    elif node.state == "ok":
        remarks.append(counted(node.columns, "column") + (f": {', '.join(node.names)}" if node.names else ""))
    return [printable(remark) for remark in (*remarks, *(_objection(node, found) for found in node.objections))]


def tally(result: Synthesis) -> str:
    """How many pipelines there are, how they did on the whole, and how many branches ended otherwise."""
    scores = [node.score for node in result.pipelines if node.score is not None]
    mean = f", mean {result.analysis.settings.metric} {figure(sum(scores) / len(scores))}" if scores else ""
    states = Counter(node.state for node in result.root.walk() if node.is_model or node.state != "open")
    others = [
        f"{states[state]:,} {'branch' if states[state] == 1 else 'branches'} {words}"
        for state, words in _STATES.items()
        if states[state]
    ]
    return "; ".join([f"{counted(len(scores), 'pipeline')} scored{mean}", *others])


def _objection(node: Node, objection: Objection) -> str:
    text, rule, status = objection
    where = f" ({f'{rule.label}, ' if rule.label else ''}{rule.span.place})" if rule else ""
    return f"{_STATES[node.state] if status is Status.ACCEPTED else 'undecided'}: {text}{where}"


def _rows(node: Node, lead: str, rail: str) -> Iterator[tuple[str, Node]]:
    yield lead, node
    for child in node.children:
        branch, below = ("└─ ", "   ") if child is node.children[-1] else ("├─ ", "│  ")
        yield from _rows(child, rail + branch, rail + below)
