"""The Problem Graph and the results: as data for an editor with panels, and as files for any other."""

import asyncio
from pathlib import Path
from typing import Any

from lsprotocol import types

from hamlet_core.analysis import Analysis
from hamlet_core.errors import HamletError
from hamlet_core.files import cache_folder
from hamlet_core.search.leaderboard import Entry
from hamlet_core.search.store import store_path
from hamlet_core.search.wording import values_in
from hamlet_core.syntax.source import Span
from hamlet_lsp import chores
from hamlet_lsp.features.advice import insert_one
from hamlet_lsp.protocol import Json
from hamlet_lsp.symbols import is_shipped
from hamlet_lsp.view import View

GRAPH, RESULTS = "hamlet.graph", "hamlet.results"
_MOST_TRIALS = 100


async def graph(view: View, options: Any = None) -> Json:
    """DOT text, and where the rule behind each node is."""
    dot, spans = await asyncio.to_thread(_graph, view.analysis, _is_full(options))
    return {"dot": dot, "nodes": {node: place for node, span in spans.items() if (place := view.location(span))}}


async def results(view: View) -> Json:
    """The top of the leaderboard, and the recommended rules."""
    found = await view.session.results_of(view.project)
    if found.trouble:
        raise HamletError(found.trouble)
    return {
        "metric": found.metric,
        "running": view.project.key in view.session.runs,
        "total": len(found.entries),
        "trials": list(map(_trial, found.entries[:_MOST_TRIALS])),
        "advice": [one.as_json() | {"edit": view.edit(insert_one(view.analysis, one).edits)} for one in found.advice],
    }


async def show_graph(view: View, options: Any = None) -> str:
    """Write an SVG, and have the editor open it."""
    output = _output(view.analysis, ".svg")
    await view.session.children.call(chores.draw_graph, chores.Rules.of(view.analysis), _is_full(options), output)
    return _show(view, output)


async def show_results(view: View) -> str:
    """Write the report, and have the editor open it."""
    output = _output(view.analysis, ".html")
    await view.session.children.call(chores.write_report, chores.Rules.of(view.analysis), output)
    return _show(view, output)


def _is_full(options: Any) -> bool:
    return isinstance(options, dict) and options.get("full") is True


def _graph(analysis: Analysis, full: bool) -> tuple[str, dict[str, Span]]:
    from hamlet_core.graph.dot import to_dot  # networkx would double the time to start
    from hamlet_core.graph.problem import problem_graph

    drawn = problem_graph(analysis, full=full)
    return to_dot(drawn), {node: data["span"] for node, data in drawn.nodes.items() if data.get("span")}


def _trial(entry: Entry) -> Json:
    stages = [
        f"{stage.operator}({values_in(stage)})" if stage.values else stage.operator or stage.step
        for stage in entry.configuration.stages
    ]
    return {
        "pipeline": str(entry.configuration.pipeline),
        "description": " → ".join(stages),
        "score": entry.score,
        "state": entry.state,
        "status": str(entry.status),
        "eligible": entry.eligible,
        "elapsed": entry.elapsed,
    }


def _output(analysis: Analysis, suffix: str) -> Path:
    """Beside the trials; for rules that have no folder of their own, in the user's cache."""
    if analysis.path and analysis.path.parent.is_dir() and not is_shipped(analysis.root):
        output = store_path(analysis.path).with_suffix(suffix)
    else:
        output = cache_folder().absolute() / f"untitled{suffix}"
    output.parent.mkdir(parents=True, exist_ok=True)
    if output.is_symlink():  # a folder that someone else made could aim it at any file
        output.unlink()
    return output


def _show(view: View, output: Path) -> str:
    if view.session.abilities.show_document:
        view.session.window_show_document(types.ShowDocumentParams(output.as_uri(), external=True))
    else:
        view.session.say(f"wrote {output}")
    return output.as_uri()
