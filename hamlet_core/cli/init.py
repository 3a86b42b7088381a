"""`hamletc init`: look at a table, say what it holds, and write a starter rule file."""

import argparse
import os
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from hamlet_core.cli.tables import aligned
from hamlet_core.errors import HamletError
from hamlet_core.files import write_text

if TYPE_CHECKING:
    from hamlet_core.knowledge.profile import TableProfile

EXAMPLE = "hamletc init churn.csv --target churn"

_MOST_COLUMNS = 60


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", type=Path, help="a CSV, TSV, Parquet or ARFF file")
    parser.add_argument("--target", metavar="COLUMN", required=True, help="the column to predict")
    parser.add_argument("--task", choices=("classification", "regression"), help="default: decided from the target")
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        type=Path,
        help="the rule file to write, or - for standard output (default: DATA's name with .hamlet, here)",
    )
    parser.add_argument("--force", action="store_true", help="replace FILE if it exists")


def run(args: argparse.Namespace) -> int:
    from hamlet_core.data.dataset import dataset_from_survey
    from hamlet_core.data.profiling import take_survey
    from hamlet_core.data.starter import starter_rules, starter_settings
    from hamlet_core.knowledge.profile import DataRequest

    data: Path = args.data
    output: Path = args.output or Path(f"{Path(data.name.removesuffix('.gz')).stem}.hamlet")
    piped = str(output) == "-"
    if not piped and os.path.lexists(output):
        if data.exists() and output.exists() and output.samefile(data):
            raise HamletError(f"{output} is the table itself; give -o another file")
        if not args.force:
            raise HamletError(f"{output} exists already; give -o another file, or --force to replace it")
    survey = take_survey(DataRequest(data, args.target, args.task))
    dataset = dataset_from_survey(survey, starter_settings(survey))
    text = starter_rules(survey, dataset, _seen_from(output.parent, data))
    if piped:
        print(text, end="")
    else:
        write_text(output, text)
    print(_summary(data, dataset.profile), file=sys.stderr if piped else sys.stdout, flush=True)
    for note in (*survey.frame.attrs.get("notes", ()), *survey.target.notes):
        print(f"note: {note}", file=sys.stderr)
    for warning in dataset.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    if not piped:
        print(f"\nWrote {output}. Next: hamletc run {shlex.quote(str(output))}")
    return 0


def _seen_from(folder: Path, data: Path) -> str:
    """The table's path relative to the rule file's real folder, since `..` does not retrace a link."""
    table = data.parent.resolve() / data.name
    if table.anchor != folder.resolve().anchor:  # another drive
        return table.as_posix()
    return Path(os.path.relpath(table, folder.resolve())).as_posix()


def _summary(data: Path, profile: "TableProfile") -> str:
    from hamlet_core.data.cells import one_line
    from hamlet_core.data.remarks import treatment
    from hamlet_core.data.starter import target_summary

    lines = [f"{data.name}: {profile.rows:,} rows", target_summary(profile), ""]
    # On a wide table, the ordinary columns make room for those that were treated specially.
    ranked = sorted(profile.columns, key=lambda column: treatment(column) in ("numeric", "categorical"))
    shown = set(ranked[:_MOST_COLUMNS])
    rows = [
        (one_line(column.name, 40), f"{column.distinct:,}", f"{column.missing:,}", treatment(column))
        for column in profile.columns
        if column in shown
    ]
    lines += aligned([("column", "distinct", "gaps", "taken for"), *rows], "<>><", "  ")
    rest = [treatment(column) for column in ranked[_MOST_COLUMNS:]]
    lines += [f"  and {rest.count(how):,} more: {how}" for how in dict.fromkeys(rest)]
    return "\n".join(lines)
