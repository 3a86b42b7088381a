"""Gathering what the page shows, and filling in its template."""

import base64
import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from pathlib import PurePath
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from hamlet_core.analysis import Analysis
from hamlet_core.checks.conflict import without_mirrors
from hamlet_core.errors import HamletError
from hamlet_core.explanation.wording import counted, listed, printable, shortened
from hamlet_core.graph.formats import render
from hamlet_core.knowledge.metrics import METRICS
from hamlet_core.recommend.records import signed
from hamlet_core.recommend.storage import stored_advice
from hamlet_core.recommend.verdicts import stored_audit
from hamlet_core.report.predictions import confusion, residuals
from hamlet_core.report.rules import rule_table
from hamlet_core.report.scales import spanning
from hamlet_core.report.scores import charts
from hamlet_core.search.leaderboard import Entry, comparable_runs, open_store, rank
from hamlet_core.search.records import Run
from hamlet_core.search.wording import figure, values_in


def render_report(analysis: Analysis) -> str:
    """The whole page. It has no script and loads nothing."""
    runs = comparable_runs(analysis)
    with open_store(analysis) as store:
        stored = store.count()
        # From the runs already read, so that one that starts meanwhile cannot bring trials without a run.
        trials = [t for t in store.trials(runs[-1].fingerprint) if t.run <= runs[-1].id] if runs else []
    entries = rank(analysis, trials, runs[-1].metric) if runs else []
    metric = runs[-1].metric if runs else analysis.settings.metric
    failures = Counter(entry.trial.reason for entry in entries if entry.trial.reason and entry.score is None)
    return (
        _environment()
        .get_template("page.html")
        .render(
            analysis=analysis,
            space=analysis.space,
            problems=[d for d in without_mirrors(analysis.diagnostics) if d.severity != "hint"],
            written=datetime.now().astimezone(),
            metric=metric,
            metric_summary=METRICS[metric].summary if metric in METRICS else "",
            own_rules=rule_table(analysis, shipped=False),
            shipped_rules=rule_table(analysis, shipped=True),
            **_graph(analysis),
            runs=runs,
            entries=entries,
            stored=stored,
            states=Counter(entry.state for entry in entries),
            failures=failures.most_common(5),
            charts=charts(entries, runs, analysis.space.steps),
            model=_model(analysis, runs, entries),
            advice=stored_advice(analysis, entries),
            audit=stored_audit(analysis),
        )
    )


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("hamlet_core.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": figure,
        "signed": signed,
        "whole": "{:,}".format,
        "counted": counted,
        "listed": listed,
        "text": lambda text: printable(shortened(str(text))),
        "file": lambda path: printable(PurePath(path).name),
        "values": values_in,
    }
    return environment


def _graph(analysis: Analysis) -> dict[str, str]:
    """As an image, where nothing in it can run, load or restyle the page. Tooltips name folders, so they go."""
    try:
        svg = re.sub(rb' xlink:title="[^"]*"', b"", render(analysis, "svg"))
    except HamletError as error:
        return {"graph": "", "graph_note": str(error)}
    return {"graph": base64.b64encode(svg).decode()}


def _model(analysis: Analysis, runs: Sequence[Run], entries: Sequence[Entry]) -> dict[str, Any] | None:
    """What the last finished run handed back."""
    run = next((run for run in reversed(runs) if run.summary), None)
    if run is None or (summary := run.summary) is None:
        return None
    with open_store(analysis) as store:
        outcomes = store.outcomes(run.id)
    eligible = {entry.trial.id for entry in entries if entry.eligible}
    return {
        "run": run,
        "summary": summary,
        "scale": spanning([summary.baseline, *summary.estimate[:3]]),
        "stands": all(member.trial in eligible for member in summary.members),
        "confusion": confusion(*outcomes, run.labels) if outcomes and run.labels else None,
        "residuals": residuals(*outcomes) if outcomes and not run.labels else None,
    }
