"""`hamletc synth`: every pipeline that a plan and the preconditions allow, scored."""

import argparse
import json
import re
import threading
import time
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from hamlet_core.cli.rulefile import add_rule_options, load
from hamlet_core.cli.run_display import Display
from hamlet_core.cli.saving import add_import_option, warn, wrote
from hamlet_core.cli.searching import add_search_options, check_output, stopping
from hamlet_core.files import write_bytes
from hamlet_core.search.pool import open_pool

if TYPE_CHECKING:
    from hamlet_core.synthesis.result import Synthesis

EXAMPLE = "hamletc synth circles.hamlet --plan feature_generation,reduction,classification --graph tree.svg"

_ENDINGS = (".dot", ".svg", ".png", ".pdf")
_STYLES = {"plain": "", "faint": "dim", "best": "bold green", "undecided": "yellow", "cut": "red"}


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the options."""
    add_rule_options(parser)
    add = parser.add_argument
    add("--plan", metavar="STEP,STEP,…", type=_plan, help="steps, operators or parents, in place of the file's `plan`")
    add("--no-data-conditions", action="store_true", help="leave aside each `requires` that asks about the data")
    add_search_options(parser)
    add_import_option(parser)
    add("--graph", metavar="OUT", type=Path, help=f"also draw the tree: {' '.join(_ENDINGS)}")
    add("-o", "--output", metavar="MODEL", type=Path, help="save the best pipeline, fitted on all rows")
    add("--json", action="store_true", help="print the result as JSON")


def run(args: argparse.Namespace) -> int:
    """Print the tree even where no pipeline may win, as it says why."""
    if args.graph and args.graph.suffix.lower() not in _ENDINGS:
        args.parser.error(f"cannot tell the format of {args.graph}; end its name in one of {' '.join(_ENDINGS)}")
    if args.graph and args.output and args.graph.resolve() == args.output.resolve():
        args.parser.error("--graph and -o name the same file")
    stop, display = threading.Event(), Display()
    with stopping(stop, lambda: display.searching), closing(display):
        result = _synthesize(args, display, stop)
    if args.json:
        saved = str(args.output) if args.output and result.best else None
        print(json.dumps(result.as_json() | {"model": saved}, indent=1))
    else:
        _print(result)
    if result.ending == "time":
        warn("The time ran out before every pipeline was scored; give a longer --time.")
    if args.output and result.best:
        result.model.save(args.output)
        wrote(args.output)
    if args.graph:
        from hamlet_core.synthesis.drawing import draw

        write_bytes(args.graph, draw(result, args.graph.suffix.lower()[1:]))
        wrote(args.graph)
    if stop.is_set():
        return 130
    result.require_best()
    return 0


def _synthesize(args: argparse.Namespace, display: Display, stop: threading.Event) -> "Synthesis":
    started = time.time()
    # The workers import their libraries while this process reads the table and imports its own.
    with closing(open_pool(args.jobs)) as pool:
        analysis = load(args, metric=args.metric, budget=args.time, trials=args.trials, seed=args.seed, plan=args.plan)
        for what, option, path in ("model", "-o", args.output), ("graph", "--graph", args.graph):
            if path:
                check_output(path, analysis, what, option)
        from hamlet_core.synthesis.run import synthesize

        return synthesize(
            analysis,
            data_conditions=not args.no_data_conditions,
            allow_import=args.allow_import,
            on_progress=display.show,
            stop=stop,
            pool=pool,
            started=started,
        )


def _print(result: "Synthesis") -> None:
    from rich.console import Console
    from rich.text import Text

    from hamlet_core.synthesis.listing import lines

    texts = (Text.assemble(*((text, _STYLES[tone]) for text, tone in line)) for line in lines(result))
    Console(highlight=False).print(Text("\n").join(texts), soft_wrap=True)


def _plan(text: str) -> list[str]:
    """As typed, or as copied from a `plan([…])`."""
    words = [word.strip().strip("\"'") for word in re.split(r"[,>]", text.strip().strip("[]"))]
    if not any(words):
        raise argparse.ArgumentTypeError("expected steps with commas between, such as normalization,classification")
    return list(filter(None, words))
