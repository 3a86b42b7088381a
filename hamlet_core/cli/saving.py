"""What the commands on saved models share."""

import argparse
import sys
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from hamlet_core.errors import HamletError
from hamlet_core.knowledge.relations import Relations
from hamlet_core.search.modelfile import Recipe, is_model


def add_import_option(parser: argparse.ArgumentParser) -> None:
    """Permission for classes from outside the supported libraries."""
    parser.add_argument(
        "--allow-import",
        metavar="PACKAGE",
        action="append",
        default=[],
        help="let an `implementation` come from this package; may be repeated",
    )


def add_table_option(parser: argparse.ArgumentParser) -> None:
    """Fresh related tables, as pairs of a name and a path."""

    def named_file(text: str) -> tuple[str, Path]:
        name, _, path = text.partition("=")
        if not name or not path:
            raise argparse.ArgumentTypeError(f"expected NAME=FILE, as in orders=orders.csv, not {text!r}")
        return name, Path(path).expanduser()

    parser.add_argument(
        "--table",
        metavar="NAME=FILE",
        type=named_file,
        action="append",
        default=[],
        help="a related table, in place of the file that training read; may be repeated",
    )


def related_files(recipe: Recipe, given: list[tuple[str, Path]]) -> dict[str, Path | str | None]:
    """The related tables of training and of the command line, by what they are."""
    if twice := [name for name, count in Counter(name for name, _ in given).items() if count > 1]:
        raise HamletError(f"--table names `{twice[0]}` twice")
    trained = Relations.from_json(recipe.deep[0]).tables[1:] if recipe.deep else ()
    return {f"training table `{t.name}`": t.path for t in trained} | {f"table `{name}`": path for name, path in given}


def refuse_overwriting(output: Path | None, inputs: Mapping[str, Path | str | None]) -> None:
    """Raise HamletError if the output is one of the inputs, which are given by what they are."""
    for what, path in inputs.items():
        if output and path and output.exists() and Path(path).exists() and output.samefile(path):
            raise HamletError(f"{output} is the {what} itself; give -o another file")


def refuse_replacing(output: Path | None, what: str, option: str = "-o") -> None:
    """Raise HamletError if the output would take the place of a rule file or a model, and is not one itself."""
    if output and output.is_file():
        found = "model" if is_model(output) else "rule file" if output.suffix == ".hamlet" else what
        if found != what:
            raise HamletError(f"{output} is a {found}, and the {what} would replace it; give {option} another file")


def wrote(output: Path) -> None:
    """Say that a file was written."""
    print(f"Wrote {output}.", file=sys.stderr)


def warn(message: str) -> None:
    """Print a warning."""
    print(f"warning: {message}", file=sys.stderr)
