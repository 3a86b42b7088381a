"""`hamletc graph`: draw the Problem Graph."""

import argparse
from pathlib import Path

from hamlet_core.cli.rulefile import add_rule_options, analyze_file, report
from hamlet_core.cli.saving import wrote
from hamlet_core.files import write_bytes
from hamlet_core.graph.dot import MAX_DRAWN_NODES
from hamlet_core.graph.formats import FORMATS, render
from hamlet_core.graph.full import MAX_NODES

EXAMPLE = "hamletc graph churn.hamlet -o churn.svg"

_ENDINGS = " ".join(f".{format}" for format in FORMATS)


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the options."""
    add_rule_options(parser)
    parser.add_argument("-o", "--output", metavar="OUT", type=Path, required=True, help=f"the file: {_ENDINGS}")
    limits = f"up to {MAX_DRAWN_NODES:,} in a picture, and {MAX_NODES:,} in .graphml or .apx"
    parser.add_argument("--full", action="store_true", help=f"draw every argument and pipeline: {limits}")


def run(args: argparse.Namespace) -> int:
    """A file with errors is still drawn, as the picture may show what is wrong."""
    format = args.output.suffix.lower().removeprefix(".")
    if format not in FORMATS:
        args.parser.error(f"cannot tell the format of {args.output}; end its name in one of {_ENDINGS}")
    if args.output.exists() and args.file.exists() and args.output.samefile(args.file):
        args.parser.error(f"{args.output} is the rule file itself")
    analysis = analyze_file(args.file, args)
    report(analysis)
    if analysis.complete:
        write_bytes(args.output, render(analysis, format, args.full))
        wrote(args.output)
    return 0 if analysis.ok else 1
