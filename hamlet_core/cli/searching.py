"""What the commands that train have in common: their options' types, their output file, and Ctrl-C."""

import argparse
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import isfinite
from pathlib import Path

from hamlet_core.analysis import Analysis
from hamlet_core.cli.saving import refuse_overwriting, refuse_replacing
from hamlet_core.errors import HamletError

_MOST_JOBS = 256


def add_search_options(parser: argparse.ArgumentParser) -> None:
    """Those that replace the rule file's settings, and the workers."""
    add = parser.add_argument
    add("--time", metavar="S", type=seconds, help="seconds for the whole command (default: the file's, or 60)")
    add("--trials", metavar="N", type=whole(1), help="stop after N trials; without --time, the result repeats exactly")
    add("--seed", metavar="K", type=whole(0), help="the seed of the folds, the search and the estimators")
    add("--metric", metavar="M", help="a scikit-learn scorer name, in place of the file's")
    add_jobs_option(parser)


def add_jobs_option(parser: argparse.ArgumentParser) -> None:
    """How many trials run at once."""
    parser.add_argument(
        "--jobs", metavar="J", type=whole(1, _MOST_JOBS), help="worker processes (default: one a core, up to 8)"
    )


def check_output(output: Path, analysis: Analysis, what: str = "model", option: str = "-o") -> None:
    """Raise HamletError now, rather than after the search, if the file cannot be written or is an input."""
    refuse_overwriting(output, {"table": analysis.settings.data and analysis.settings.data.path})
    refuse_overwriting(
        output, {f"table `{t.name}`": t.path for t in deep.tables} if (deep := analysis.settings.deep) else {}
    )
    for source in analysis.program.sources:
        refuse_overwriting(output, {"rule file": source.path})
    refuse_replacing(output, what, option)
    if output.is_dir():
        raise HamletError(f"{output} is a folder; give {option} the name of a file")
    if not output.parent.is_dir():
        raise HamletError(f"cannot save the {what}: there is no folder {output.parent}")
    if not os.access(output if output.exists() else output.parent, os.W_OK):
        raise HamletError(f"cannot save the {what}: {output} may not be written; give {option} another file")


@contextmanager
def stopping(stop: threading.Event, searching: Callable[[], bool]) -> Iterator[None]:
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


def seconds(text: str) -> float:
    """An option's type: a time."""
    try:
        if isfinite(number := float(text)) and number > 0:
            return int(number) if number.is_integer() else number
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a number of seconds above 0, not {text!r}")


def whole(least: int, most: int | None = None) -> Callable[[str], int]:
    """An option's type: a whole number in a range."""

    def read(text: str) -> int:
        if text.isdecimal() and least <= int(text) <= (most or int(text)):
            return int(text)
        wanted = f"from {least} to {most}" if most else f"of at least {least}"
        raise argparse.ArgumentTypeError(f"expected a whole number {wanted}, not {text!r}")

    return read
