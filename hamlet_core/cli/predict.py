"""`hamletc predict`: apply a saved model to a table."""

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
from hamlet_core.explanation.wording import counted
from hamlet_core.files import replacing
from hamlet_core.knowledge.primitives import require_primitives

EXAMPLE = "hamletc predict model.joblib new.csv -o predictions.csv"


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the options."""
    parser.add_argument("model", metavar="MODEL", type=Path, help="a file that `hamletc run` saved")
    parser.add_argument("data", metavar="DATA", type=Path, help="a CSV, TSV, Parquet or ARFF file")
    parser.add_argument("-o", "--output", metavar="OUT", type=Path, help="the CSV to write (default: standard output)")
    parser.add_argument("--proba", action="store_true", help="add a `proba_LABEL` column for each class")
    parser.add_argument("--raw", action="store_true", help="leave labels that look like spreadsheet formulas as typed")
    add_table_option(parser)
    add_import_option(parser)


def run(args: argparse.Namespace) -> int:
    """Write one row for each of the table's, in order."""
    import numpy as np

    from hamlet_core.search.model import load
    from hamlet_core.search.outputs import as_text, write_csv

    model = load(args.model)
    labels = model.recipe.labels
    refuse_overwriting(args.output, {"model": args.model, "table": args.data, "training table": model.recipe.table})
    refuse_overwriting(args.output, related_files(model.recipe, args.table))
    require_primitives(model.blueprint.primitives if model.blueprint else (), args.allow_import)
    refuse_replacing(args.output, "table")
    if args.proba and not labels:
        raise HamletError(f"{args.model} is a regression model, so it has no probabilities; leave --proba out")
    result = model.outputs(args.data, warn, dict(args.table))
    columns = {"prediction": result}
    if labels:
        shown = labels if args.raw else list(map(as_text, labels))
        if shown != labels:
            warn("Labels that a spreadsheet would run as formulas get a leading apostrophe; --raw leaves it out.")
        columns["prediction"] = np.array(shown, dtype=object)[model.choose(result)]
    if args.proba:
        columns |= {f"proba_{label}": result[:, at] for at, label in enumerate(labels)}
        if model.recipe.tilted:
            print(f"note: {model.recipe.tilted}", file=sys.stderr)
    if args.output is None or str(args.output) == "-":
        write_csv(sys.stdout, columns)
        return 0
    with replacing(args.output) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, columns)
    print(f"Wrote {counted(len(result), 'prediction')} to {args.output}.", file=sys.stderr)
    return 0
