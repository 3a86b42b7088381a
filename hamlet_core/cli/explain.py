"""`hamletc explain`: why a pipeline, a rule or a conclusion has its status."""

import argparse
import sys

from hamlet_core.cli.messages import print_diagnostics
from hamlet_core.cli.rulefile import add_rule_options, analyze_file
from hamlet_core.explanation.query import explain

EXAMPLE = "hamletc explain churn.hamlet 'pipeline([normalization], dt)'"


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the options."""
    add_rule_options(parser)
    parser.add_argument(
        "query",
        metavar="QUERY",
        help="a pipeline, a rule's label, a conclusion or an algorithm; put `--` before one that starts with `-`",
    )


def run(args: argparse.Namespace) -> int:
    """A file with errors still gets an answer, as that may show what is wrong."""
    analysis = analyze_file(args.file, args)
    print_diagnostics([d for d in analysis.diagnostics if d.severity == "error"], sys.stderr)
    if analysis.complete:
        print(explain(analysis, args.query))
    return 0 if analysis.ok else 1
