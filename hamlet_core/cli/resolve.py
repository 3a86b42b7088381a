"""`hamletc resolve`: the coherent ways to settle the open conflicts."""

import argparse
import json

from hamlet_core.cli.results import load_results
from hamlet_core.cli.rulefile import add_rule_options
from hamlet_core.cli.searching import seconds, whole
from hamlet_core.explanation.tree import Explanation
from hamlet_core.resolution.alternatives import MOST, SECONDS, resolve
from hamlet_core.resolution.wording import as_json, tree
from hamlet_core.search.leaderboard import comparable_runs, leaderboard

EXAMPLE = "hamletc resolve churn.hamlet"


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the options."""
    add_rule_options(parser)
    add = parser.add_argument
    add("--most", metavar="N", type=whole(1), default=MOST, help=f"alternatives of one group (default: {MOST})")
    add("--time", metavar="S", type=seconds, default=SECONDS, help=f"seconds for one group (default: {SECONDS:g})")
    add("--json", action="store_true", help="print the groups as JSON")


def run(args: argparse.Namespace) -> int:
    """List each group's alternatives. The rule file is left as it is."""
    analysis = load_results(args)
    runs = comparable_runs(analysis)
    metric = runs[-1].metric if runs else analysis.settings.metric
    choices = resolve(analysis, leaderboard(analysis), args.most, args.time)
    if args.json:
        print(json.dumps({"metric": metric, "groups": list(map(as_json, choices))}, indent=1))
        return 0
    number = 0
    for number, choice in enumerate(choices, 1):
        print("\n" * (number > 1) + str(Explanation(None, (tree(choice, f"group {number}", metric),))), flush=True)
    if not number:
        print("There is no open conflict.")
    return 0
