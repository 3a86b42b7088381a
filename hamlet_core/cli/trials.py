"""`hamletc trials`: the leaderboard."""

import argparse
import json
import sys

from hamlet_core.analysis import Analysis
from hamlet_core.argumentation.status import Status
from hamlet_core.cli.results import load_results
from hamlet_core.cli.rulefile import add_rule_options
from hamlet_core.cli.tables import aligned
from hamlet_core.explanation.wording import counted
from hamlet_core.search.leaderboard import Entry, comparable_runs, leaderboard, open_store
from hamlet_core.search.wording import figure, operators_in, values_in

EXAMPLE = "hamletc trials churn.hamlet --all"

_SHOWN = 20


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the options."""
    add_rule_options(parser)
    parser.add_argument("--all", action="store_true", help=f"list every trial, not only the first {_SHOWN}")
    parser.add_argument("--values", action="store_true", help="show the hyperparameters")
    parser.add_argument("--json", action="store_true", help="print every trial as JSON")


def run(args: argparse.Namespace) -> int:
    """List the trials that are comparable under today's data and settings, as today's rules judge them."""
    analysis = load_results(args)
    entries = leaderboard(analysis)
    if args.json:
        print(json.dumps([entry.as_json() for entry in entries], indent=1))
    elif entries:
        shown = entries if args.all else entries[:_SHOWN]
        print("\n".join(_table(shown, comparable_runs(analysis)[-1].metric, args.values)))
        if len(shown) < len(entries):
            print(f"and {len(entries) - len(shown):,} more; --all lists them")
    if not entries:
        print(_why_none(analysis), file=sys.stderr)
    return 0


def _why_none(analysis: Analysis) -> str:
    with open_store(analysis) as store:
        count = store.count()
    if count:
        return f"No trial fits today's data and settings; the store holds {counted(count, 'other')}."
    return "There are no trials yet; `hamletc run` makes them."


def _table(entries: list[Entry], metric: str, values: bool) -> list[str]:
    rows = [("", metric, "seconds", "state", "pipeline", "")]
    for place, entry in enumerate(entries, 1):
        trial = entry.trial
        numbers = str(place) if entry.eligible else "", figure(trial.score), f"{trial.seconds:.2f}"
        rows.append((*numbers, trial.state, operators_in(trial.configuration), _remark(entry, values)))
    return aligned(rows, ">>><<<")


def _remark(entry: Entry, values: bool) -> str:
    trial = entry.trial
    lost_race = trial.state == "pruned" and not trial.reason
    remarks = [
        "" if entry.status is Status.ACCEPTED else str(entry.status),
        "under a floor" if entry.under_floor else "",
        f"after {counted(len(trial.folds), 'fold') if trial.folds else 'a sample'}" if lost_race else "",
        trial.reason,
        *(f"{stage.operator}: {values_in(stage)}" for stage in trial.configuration.stages if values and stage.values),
    ]
    return "; ".join(filter(None, remarks))
