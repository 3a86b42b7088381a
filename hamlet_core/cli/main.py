"""The entry point. It imports only the subcommand that was asked for, to start quickly."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from hamlet_core.errors import HamletError

# Each name is a module of this package with `EXAMPLE`, `configure(parser)` and `run(args) -> int`.
COMMANDS = {
    "init": "write a starter rule file for a table",
    "check": "report mistakes and open conflicts",
    "compile": "list the arguments, the pipeline counts and the search space",
    "explain": "say why a pipeline, a rule or a conclusion has its status",
    "resolve": "list the coherent ways to settle the open conflicts",
    "graph": "draw the Problem Graph",
    "show": "print a shipped rule file, an operator or a model's recipe",
    "fmt": "give rule files the one layout",
    "run": "search the pipelines that the rules allow",
    "synth": "build and score every pipeline that a plan and the preconditions allow",
    "trials": "list the trials so far, best first",
    "recommend": "learn rules from the trials",
    "audit": "measure what each of your rules gains or costs",
    "predict": "apply a saved model to a table",
    "refit": "fit a saved model's pipelines again",
    "export": "write a model as a plain scikit-learn script",
    "report": "write one self-contained page about the rules and the results",
    "af": "solve abstract argumentation frameworks, and tune the solver",
    "lsp": "start the language server on stdio",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run one subcommand and return its exit status."""
    if argv is None:  # the process is ours; collecting while libraries load, and at exit, finds next to nothing
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # whatever the locale, as in the files that we write
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        args = parse_arguments(sys.argv[1:] if argv is None else argv)
        status: int = args.handler(args)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has all it wants. Python's last flush must not complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except HamletError as error:
        print(f"error: {error}", file=sys.stderr)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        print(f"error: {place}{error.strerror or error}", file=sys.stderr)
    return 1


class _Parser(argparse.ArgumentParser):
    """It keeps an example on one line, so that it can be copied. Subcommands inherit the class."""

    def __init__(self, **options: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, **options)


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    """The options, with the command's `handler` and `parser`. A wrong call exits with 2."""
    parser = _Parser(
        prog="hamletc",
        description="AutoML that a data scientist can argue with.",
        epilog="example: hamletc init churn.csv --target churn && hamletc run churn.hamlet",
    )
    parser.add_argument("-V", "--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command")
    asked = argv[0] if argv and argv[0] in COMMANDS else None
    for name in [asked] if asked else COMMANDS:
        summary = COMMANDS[name]
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if asked:
            module = import_module(f"hamlet_core.cli.{name}")
            command.epilog = f"example: {module.EXAMPLE}"
            command.set_defaults(handler=module.run, parser=command)
            module.configure(command)
    args, unknown = parser.parse_known_args(argv)
    if unknown:  # argparse would show the usage of hamletc, not that of the command
        getattr(args, "parser", parser).error(f"unrecognized arguments: {' '.join(unknown)}")
    if args.version:
        args.handler = _print_version
    elif not args.command:
        parser.print_help(sys.stderr)
        parser.exit(2)
    return args


def _print_version(_: argparse.Namespace) -> int:
    from importlib.metadata import version

    print(f"hamletc {version('hamletc')}")
    return 0
