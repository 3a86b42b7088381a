"""The line above a file: its totals, and the commands."""

from lsprotocol import types

from hamlet_core.explanation.wording import counted
from hamlet_core.search.wording import figure
from hamlet_lsp.descriptions import totals
from hamlet_lsp.view import View

RUN, CANCEL, INSERT_ADVICE = "hamlet.run", "hamlet.cancel", "hamlet.insertAdvice"
SHOW_GRAPH, SHOW_RESULTS = "hamlet.showGraph", "hamlet.showResults"


def commands(view: View) -> list[types.Command]:
    """Those that apply now."""
    running = view.project.key in view.session.runs
    titles = {CANCEL: "Cancel AutoML"} if running else {RUN: "Run AutoML"}
    titles |= {SHOW_GRAPH: "Show graph", SHOW_RESULTS: "Show results"}
    return [_command(view, title, command) for command, title in titles.items()]


def code_lenses(view: View, params: types.CodeLensParams) -> list[types.CodeLens]:
    """A lens must have a command, so the totals lead to the graph and the best score to the results."""
    session = view.session
    lenses = [_command(view, _totals(view), SHOW_GRAPH), *commands(view)]
    results = session.results.get(view.project.key)
    if results and (best := results.best()):
        title = f"best {results.metric} {figure(best.score)} in {counted(len(results.entries), 'trial')}"
        lenses.append(_command(view, title, SHOW_RESULTS))
    if results and results.advice and session.abilities.apply_edit:
        lenses.append(_command(view, f"Insert recommended rules ({len(results.advice)})", INSERT_ADVICE))
    top = types.Range(types.Position(0, 0), types.Position(0, 0))
    return [types.CodeLens(top, command) for command in lenses]


def _command(view: View, title: str, name: str) -> types.Command:
    return types.Command(title=title, command=name, arguments=[view.uri])


def _totals(view: View) -> str:
    analysis = view.analysis
    text = totals(analysis.space.counts())
    text = text if view.holds(analysis.root) else f"in {analysis.root.name}, {text}"
    return f"{text} (reading the table…)" if view.project.awaited else text
