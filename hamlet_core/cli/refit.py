"""`hamletc refit`: fit a saved model's pipelines again, under today's libraries or on newer data."""

import argparse
import sys
from pathlib import Path

from hamlet_core.cli.saving import (
    add_import_option,
    add_table_option,
    refuse_overwriting,
    refuse_replacing,
    related_files,
    warn,
)
from hamlet_core.errors import HamletError
from hamlet_core.search.modelfile import read_recipe

EXAMPLE = "hamletc refit model.joblib --data churn.csv -o new.joblib"


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the options."""
    parser.add_argument("model", metavar="MODEL", type=Path, help="a file that `hamletc run` saved")
    parser.add_argument("--data", metavar="FILE", type=Path, help="the table (default: the one it learned from)")
    parser.add_argument("--target", metavar="COLUMN", help="the column to predict, if it has another name there")
    parser.add_argument("-o", "--output", metavar="OUT", type=Path, help="default: MODEL, if the data is the same")
    add_table_option(parser)
    add_import_option(parser)


def run(args: argparse.Namespace) -> int:
    """Only the header is read, so this works where the pickled part does not."""
    from hamlet_core.search.refit import refit

    recipe = read_recipe(args.model)
    refuse_overwriting(args.output, {"table": args.data, "training table": recipe.table})
    refuse_overwriting(args.output, related_files(recipe, args.table))
    refuse_replacing(args.output, "model")
    model = refit(recipe, args.data, args.target, args.allow_import, warn, dict(args.table))
    if args.output is None and model.recipe.data_hash != recipe.data_hash:
        raise HamletError(f"other data makes another model, so {args.model} was kept; name a file with -o")
    output = args.output or args.model
    model.save(output)
    print(f"Fitted on {model.recipe.rows:,} rows of {model.recipe.table}, and saved as {output}.", file=sys.stderr)
    return 0
