"""`hamletc report`: one self-contained page about the rules and the results."""

import argparse
from pathlib import Path

from hamlet_core.cli.results import load_results
from hamlet_core.cli.rulefile import add_rule_options
from hamlet_core.cli.saving import wrote
from hamlet_core.files import write_text

EXAMPLE = "hamletc report churn.hamlet -o churn.html"


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the options."""
    add_rule_options(parser)
    parser.add_argument("-o", "--output", metavar="OUT.html", type=Path, required=True, help="the page to write")


def run(args: argparse.Namespace) -> int:
    """Write the page."""
    # A slip of the shell's completion must not replace the rule file, the table or a model.
    if args.output.suffix.lower() not in (".html", ".htm"):
        args.parser.error(f"the report is an HTML page, so its name ends in .html, unlike {args.output}")
    analysis = load_results(args)
    from hamlet_core.report.page import render_report  # slow to import, and not needed for --help or a mistake

    write_text(args.output, render_report(analysis))
    wrote(args.output)
    return 0
