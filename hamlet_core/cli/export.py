"""`hamletc export`: write a model, or a rule file's best one, as a plain scikit-learn script."""

import argparse
import sys
from contextlib import suppress
from pathlib import Path

from hamlet_core.analysis import Analysis
from hamlet_core.cli.results import load_results
from hamlet_core.cli.rulefile import add_context_options
from hamlet_core.cli.saving import add_import_option, refuse_overwriting, refuse_replacing, related_files, warn, wrote
from hamlet_core.errors import HamletError
from hamlet_core.files import write_text
from hamlet_core.search.leaderboard import Entry, comparable_runs, leaderboard
from hamlet_core.search.modelfile import Recipe, is_model, read_recipe
from hamlet_core.search.records import Summary

EXAMPLE = "hamletc export churn.hamlet -o churn_model.py"


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the options."""
    parser.add_argument("file", metavar="FILE|MODEL", type=Path, help="a rule file that has been run, or a model")
    parser.add_argument("-o", "--output", metavar="OUT.py", type=Path, help="default: standard output")
    add_context_options(parser)
    add_import_option(parser)


def run(args: argparse.Namespace) -> int:
    """Write the script."""
    from hamlet_core.search.export import script

    if not is_model(args.file):
        recipe = _best(load_results(args), args.allow_import)
    elif args.policy or args.target is not None:
        args.parser.error(f"--policy and --target go with a rule file, and {args.file} is a model")
    else:
        recipe = read_recipe(args.file)
    if args.data:
        recipe = recipe._replace(table=str(args.data.resolve()))
    refuse_overwriting(args.output, {"input": args.file, "training table": recipe.table, "policy": args.policy})
    refuse_overwriting(args.output, related_files(recipe, []))
    refuse_replacing(args.output, "script")
    if (fewest := min(part.rows for part in recipe.parts)) < recipe.rows:
        warn(
            f"The model learned from {fewest:,} of the {recipe.rows:,} rows. The script learns from all, "
            "so it predicts as the model does after `hamletc refit`."
        )
    if args.output is None or str(args.output) == "-":
        print(script(recipe), end="")
    else:
        write_text(args.output, script(recipe))
        wrote(args.output)
    return 0


def _best(analysis: Analysis, allowed: list[str]) -> Recipe:
    """The last run's model, if today's rules would still hand it back, and else the best trial's."""
    entries = [entry for entry in leaderboard(analysis) if entry.eligible]
    if not entries:
        raise HamletError("no finished trial may win under today's rules and data; run `hamletc run` on this file")
    run = comparable_runs(analysis)[-1]
    if run.summary and (saved := _saved(run.summary, entries)):
        return saved

    from hamlet_core.data.dataset import load_dataset
    from hamlet_core.search.model import make_model
    from hamlet_core.search.operators import Builder
    from hamlet_core.search.refit import fit_on_all

    best = entries[0].trial
    print(
        f"note: No saved model is current, so the best trial is used: {best.configuration.pipeline}.", file=sys.stderr
    )
    dataset = load_dataset(analysis.settings)
    builder = Builder(dataset.task, run.conditions["seed"], analysis.space.implementations, frozenset(allowed))
    return make_model(analysis, dataset, [(fit_on_all(builder, best.configuration, dataset), 1)], best.threshold).recipe


def _saved(summary: Summary, eligible: list[Entry]) -> Recipe | None:
    configurations = {entry.trial.id: entry.configuration for entry in eligible}
    if summary.model and summary.best == eligible[0].trial.id:
        with suppress(HamletError):  # it may have been moved, or replaced by another run's
            recipe = read_recipe(Path(summary.model))
            members = [configurations.get(member.trial) for member in summary.members]
            if members == [part.configuration for part in recipe.parts] and recipe.scores.get("score") == summary.score:
                return recipe
    return None
