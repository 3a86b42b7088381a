"""`hamletc run`: the search."""

import argparse
import json
import threading
import time
from contextlib import closing
from pathlib import Path

from hamlet_core.analysis import Analysis
from hamlet_core.cli.rulefile import add_rule_options, load
from hamlet_core.cli.run_display import Display
from hamlet_core.cli.run_editor import EditorDisplay
from hamlet_core.cli.run_result import as_json, print_result
from hamlet_core.cli.saving import add_import_option
from hamlet_core.cli.searching import add_search_options, check_output, seconds, stopping, whole
from hamlet_core.errors import HamletError
from hamlet_core.recommend.storage import stored_advice
from hamlet_core.search.modelfile import is_model
from hamlet_core.search.pool import open_cluster, open_pool

EXAMPLE = "hamletc run churn.hamlet --time 60"


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the options."""
    add_rule_options(parser)
    add_search_options(parser)
    add = parser.add_argument
    add("--scheduler", metavar="URL", help="run the trials on this Dask cluster; --jobs is then the most at once")
    add("--rounds", metavar="R", type=whole(1, 100), help="split the budget into R rounds, and learn rules after each")
    add("--trial-time", metavar="S", type=seconds, help="stop any one trial after S seconds")
    add_import_option(parser)
    add("-o", "--output", metavar="MODEL", type=Path, help="the model file (default: FILE's name with .joblib)")
    add("--json", action="store_true", help="print the result as JSON")
    add("--editor", action="store_true", help="for editors: take unsaved text on stdin, and report in JSON lines")


def run(args: argparse.Namespace) -> int:
    """Search, save the model and print the result."""
    stop = threading.Event()
    display = EditorDisplay(stop) if args.editor else Display()
    try:
        with stopping(stop, lambda: display.searching):
            _search(args, display, stop)
    except HamletError as error:
        display.failed(error)
        if not stop.is_set():
            return 1
    return 130 if stop.is_set() else 0


def _search(args: argparse.Namespace, display: Display | EditorDisplay, stop: threading.Event) -> None:
    started = time.time()
    # The workers import their libraries while this process reads the table and imports its own.
    pool = open_pool(args.jobs) if args.scheduler is None else open_cluster(args.scheduler, args.jobs, display.show)
    with closing(pool):
        analysis = _analysis(args, display)
        output = args.output or args.file.with_suffix(".joblib")
        # What can be refused at once is, ahead of the slow imports.
        check_output(output, analysis)
        if not args.output and output.exists() and not is_model(output):
            raise HamletError(f"{output} is not a model that hamletc saved; move it, or name the model's file with -o")
        if analysis.ok:
            analysis.require_pipelines()
        from hamlet_core.recommend.adviser import Adviser
        from hamlet_core.recommend.rounds import run_rounds
        from hamlet_core.search.run import RunOptions, run_search

        options = RunOptions(args.jobs, True, output, args.allow_import, args.trial_time, started, args.scheduler)
        with closing(display):
            if args.rounds:
                analysis, result = run_rounds(analysis, options, args.rounds, pool, display.show, stop)
            else:
                options = options._replace(guest=Adviser(stop))
                result = run_search(analysis, options, on_progress=display.show, stop=stop, pool=pool)
    advice = len(stored_advice(analysis))
    if isinstance(display, EditorDisplay):
        display.finished(result, as_json(result, output, advice))
    elif args.json:
        print(json.dumps(as_json(result, output, advice), indent=1))
    else:
        print_result(result, analysis, output, advice, args)


def _analysis(args: argparse.Namespace, display: Display | EditorDisplay) -> Analysis:
    settings = {"metric": args.metric, "budget": args.time, "trials": args.trials, "seed": args.seed}
    return display.analyze(args, settings) if isinstance(display, EditorDisplay) else load(args, **settings)
