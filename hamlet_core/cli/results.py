"""The analysis by which a command judges stored trials."""

import argparse
import shlex
import sys
from pathlib import Path

from hamlet_core.analysis import Analysis
from hamlet_core.cli.excerpt import visible
from hamlet_core.cli.rulefile import analyze_file, load
from hamlet_core.errors import HamletError
from hamlet_core.search.leaderboard import comparable_runs, open_store


def load_results(args: argparse.Namespace) -> Analysis:
    """Rules depend on the table's task and facts. So a file that names no table is given the latest run's."""
    if args.data or args.target is not None:
        return load(args, brief=True)
    analysis = analyze_file(args.file, args)
    with open_store(analysis) as store:
        runs = store.runs()
    if runs and (given := runs[-1].conditions.get("given")):
        table, target = given
        options = visible(shlex.join(["--data", table, "--target", target]))
        if analysis.settings.data is None:
            if not Path(table).exists():
                raise HamletError(f"the latest run was given {options}, which is not there now; give both anew")
            print(f"note: Using {options}, as the latest run did.", file=sys.stderr)
            args.data, args.target = Path(table), target
        elif runs[-1] not in comparable_runs(analysis):
            print(f"note: The latest run was given {options}; add that to use its trials.", file=sys.stderr)
    return load(args, brief=True)


def as_latest_run(analysis: Analysis, args: argparse.Namespace) -> Analysis:
    """With the `--metric` and `--seed` of the run that the trials come from, for training on the same folds."""
    for run in comparable_runs(analysis)[-1:]:
        if given := {name: run.conditions[name] for name in run.conditions["options"]}:
            return analyze_file(args.file, args, **given)
    return analysis
