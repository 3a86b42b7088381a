"""`hamletc run`: the search."""

import argparse
import json
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from math import isfinite
from pathlib import Path

from hamlet_core.analysis import Analysis
from hamlet_core.cli.rulefile import add_rule_options, load
from hamlet_core.cli.run_display import Display
from hamlet_core.cli.run_editor import EditorDisplay
from hamlet_core.cli.run_result import as_json, print_result
from hamlet_core.cli.saving import add_import_option, refuse_overwriting
from hamlet_core.errors import HamletError
from hamlet_core.recommend.advice import refresh_advice
from hamlet_core.search.pool import open_pool

EXAMPLE = "hamletc run churn.hamlet --time 60"

_MOST_JOBS = 256


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the options."""
    add_rule_options(parser)
    add = parser.add_argument
    add("--time", metavar="S", type=_seconds, help="seconds for the whole command (default: the file's, or 60)")
    add("--trials", metavar="N", type=_whole(1), help="stop after N trials; without --time, the run repeats exactly")
    add("--seed", metavar="K", type=_whole(0), help="the seed of the folds, the search and the estimators")
    add("--jobs", metavar="J", type=_whole(1, _MOST_JOBS), help="worker processes (default: one a core, up to 8)")
    add("--metric", metavar="M", help="a scikit-learn scorer name, in place of the file's")
    add("--trial-time", metavar="S", type=_seconds, help="stop any one trial after S seconds")
    add_import_option(parser)
    add("-o", "--output", metavar="MODEL", type=Path, help="the model file (default: FILE's name with .joblib)")
    add("--json", action="store_true", help="print the result as JSON")
    add("--editor", action="store_true", help="take unsaved text on stdin, and report in JSON lines")


def run(args: argparse.Namespace) -> int:
    """Search, save the model and print the result."""
    stop = threading.Event()
    display = EditorDisplay(stop) if args.editor else Display()
    try:
        with _stopping(stop, lambda: display.searching):
            _search(args, display, stop)
    except HamletError as error:
        display.failed(error)
        if not stop.is_set():
            return 1
    return 130 if stop.is_set() else 0


def _search(args: argparse.Namespace, display: Display | EditorDisplay, stop: threading.Event) -> None:
    started = time.time()
    # The workers import their libraries while this process reads the table and imports its own.
    with closing(open_pool(args.jobs)) as pool:
        analysis = _analysis(args, display)
        output = args.output or args.file.with_suffix(".joblib")
        # What can be refused at once is, ahead of the slow imports.
        _check_output(output, analysis)
        if analysis.ok:
            analysis.require_pipelines()
        from hamlet_core.search.run import RunOptions, run_search

        options = RunOptions(args.jobs, True, output, args.allow_import, args.trial_time, started)
        with closing(display):
            result = run_search(analysis, options, on_progress=display.show, stop=stop, pool=pool)
    advice = len(refresh_advice(analysis))
    if isinstance(display, EditorDisplay):
        display.finished(result, as_json(result, output, advice))
    elif args.json:
        print(json.dumps(as_json(result, output, advice), indent=1))
    else:
        print_result(result, analysis, output, advice, args)


def _analysis(args: argparse.Namespace, display: Display | EditorDisplay) -> Analysis:
    settings = {"metric": args.metric, "budget": args.time, "trials": args.trials, "seed": args.seed}
    return display.analyze(args, settings) if isinstance(display, EditorDisplay) else load(args, **settings)


def _check_output(output: Path, analysis: Analysis) -> None:
    refuse_overwriting(output, {"table": analysis.settings.data and analysis.settings.data.path})
    refuse_overwriting(
        output, {f"table `{t.name}`": t.path for t in deep.tables} if (deep := analysis.settings.deep) else {}
    )
    for source in analysis.program.sources:
        refuse_overwriting(output, {"rule file": source.path})
    if output.is_dir():
        raise HamletError(f"{output} is a folder; give -o the name of a file")
    if not output.parent.is_dir():
        raise HamletError(f"cannot save the model: there is no folder {output.parent}")
    if not os.access(output if output.exists() else output.parent, os.W_OK):
        raise HamletError(f"cannot save the model: {output} may not be written; give -o another file")


@contextmanager
def _stopping(stop: threading.Event, searching: Callable[[], bool]) -> Iterator[None]:
    """The first Ctrl-C during a search lets it save its model. Before that, or a second time, it ends the command."""

    def interrupt(*_: object) -> None:
        impatient = stop.is_set() or not searching()
        stop.set()
        if impatient:
            raise KeyboardInterrupt

    before = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _seconds(text: str) -> float:
    try:
        if isfinite(seconds := float(text)) and seconds > 0:
            return int(seconds) if seconds.is_integer() else seconds
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a number of seconds above 0, not {text!r}")


def _whole(least: int, most: int | None = None) -> Callable[[str], int]:
    def read(text: str) -> int:
        if text.isdecimal() and least <= int(text) <= (most or int(text)):
            return int(text)
        wanted = f"from {least} to {most}" if most else f"of at least {least}"
        raise argparse.ArgumentTypeError(f"expected a whole number {wanted}, not {text!r}")

    return read
