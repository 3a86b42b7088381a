"""`hamletc af generate`, `af reorder` and `af tune`."""

import argparse
import sys
from importlib.util import find_spec
from pathlib import Path

from hamlet_core.abstract import generation, ordering
from hamlet_core.abstract.configuration import Configuration
from hamlet_core.abstract.formats import format_of, write
from hamlet_core.cli.af import read_framework
from hamlet_core.cli.saving import refuse_overwriting, refuse_replacing, warn
from hamlet_core.errors import HamletError
from hamlet_core.files import write_text


def generate(args: argparse.Namespace) -> None:
    """Write one framework, or a folder of them."""
    if args.count and not args.output:
        args.parser.error("--count needs -o FOLDER")
    format = args.to or (not args.count and format_of(args.output or "")) or "apx"
    shape = {name: getattr(args, name) for name in ("arguments", "degree", "mutual", "rewiring", "self_attacks")}
    for seed in range(args.seed, args.seed + (args.count or 1)):
        text = write(generation.generate(args.family, seed, **shape), format)
        if args.count:
            Path(args.output).mkdir(parents=True, exist_ok=True)
        _put(text, f"{args.output}/{args.family}-{seed}.{format}" if args.count else args.output)


def reorder(args: argparse.Namespace) -> None:
    """Write the framework in the order that the solver would use."""
    refuse_overwriting(args.output and Path(args.output), {"framework": args.file, "configuration": args.config})
    configuration = Configuration.read(args.config) if args.config else Configuration.default()
    reordered = ordering.reorder(read_framework(args), configuration)
    format = args.to or format_of(args.output or "") or args.format or format_of(args.file) or "apx"
    text = write(reordered, format)
    if format == "i23":  # it has no names, only positions
        header, _, attacks = text.partition("\n")
        if moved := [f"# {at} was {name}\n" for at, name in enumerate(reordered.arguments, 1) if name != str(at)]:
            warn("i23 knows an argument only by its position, so they are renumbered; the comments give the old names")
        text = "".join([header, "\n", *moved, attacks])
    _put(text, args.output)


def tune(args: argparse.Namespace) -> None:
    """Tune on each set, and print the report."""
    if not find_spec("smac"):
        raise HamletError("`af tune` needs SMAC, which is the extra `tune`: in a clone, pip install '.[tune]'")
    from hamlet_core.abstract.tuning.instances import instance_set

    families = [*generation.FAMILIES, generation.MIXED]
    for name in args.sets:
        if name in families and Path(name).is_dir():
            raise HamletError(f"`{name}` is both a family and a folder; write ./{name} for the folder, or rename it")
    sources = args.sets or families
    sets = [instance_set(source, args.instances, args.test_share, args.seed) for source in sources]

    from hamlet_core.abstract.tuning.report import report  # after the sets are checked, as SMAC takes seconds to import
    from hamlet_core.abstract.tuning.study import Settings, study

    default = Configuration() if args.untuned else Configuration.default()
    settings, folder = Settings(args.task, args.cutoff, args.time, args.seed, default), Path(args.output)
    try:
        results = study(sets, settings, folder, _say)
    except KeyboardInterrupt:
        _say(f"interrupted; the same command goes on from the runs in {folder}")
        raise
    text = report(results, settings)
    write_text(folder / "report.md", text)
    print(text, end="")
    for result in results:
        name = result.instances.name
        if not any(run.solved for run in result.runs):
            warn(f"no run on {name} ended within the cut-off, so nothing was learned; raise --cutoff")
        elif sum(run.par10 for run in result.tests[name]) >= sum(run.par10 for run in result.default_tests):
            warn(f"on the test frameworks of {name}, the tuned configuration is no better than the default")
    _say(f"to use one: hamletc af solve --config {folder / f'{sets[-1].name}.json'} -p TASK -f FILE")


def _put(text: str, output: str | None) -> None:
    if output and output != "-":
        refuse_replacing(Path(output), "framework")
        write_text(Path(output), text)
    else:
        sys.stdout.write(text)


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
