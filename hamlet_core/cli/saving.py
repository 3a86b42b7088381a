"""What the commands on saved models share."""

import argparse
import sys
from collections.abc import Mapping
from pathlib import Path

from hamlet_core.errors import HamletError


def add_import_option(parser: argparse.ArgumentParser) -> None:
    """Permission for classes from outside the supported libraries."""
    parser.add_argument(
        "--allow-import",
        metavar="PACKAGE",
        action="append",
        default=[],
        help="let an `implementation` come from this package; may be repeated",
    )


def refuse_overwriting(output: Path | None, inputs: Mapping[str, Path | str | None]) -> None:
    """Raise HamletError if the output is one of the inputs, which are given by what they are."""
    for what, path in inputs.items():
        if output and path and output.exists() and Path(path).exists() and output.samefile(path):
            raise HamletError(f"{output} is the {what} itself; give -o another file")


def warn(message: str) -> None:
    """Print a warning."""
    print(f"warning: {message}", file=sys.stderr)
