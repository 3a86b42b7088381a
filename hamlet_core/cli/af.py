"""`hamletc af`: abstract argumentation. `solve` is here, and the other commands load only when they are asked for."""

import argparse
import gc
import sys
from collections.abc import Callable

from hamlet_core.abstract.answers import TASKS, answer, needs_argument
from hamlet_core.abstract.configuration import Configuration
from hamlet_core.abstract.formats import FORMATS, parse, read
from hamlet_core.abstract.framework import Framework
from hamlet_core.abstract.generation import FAMILIES, MIXED
from hamlet_core.abstract.limits import deadline
from hamlet_core.errors import HamletError

EXAMPLE = "hamletc af solve -p EE-PR -f debate.apx"


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the four commands."""
    actions = parser.add_subparsers(title="commands", metavar="COMMAND", dest="action", required=True)
    for name, (summary, example, add_options) in _ACTIONS.items():
        description, epilog = f"{summary[0].upper()}{summary[1:]}.", f"example: hamletc af {name} {example}"
        action = actions.add_parser(name, help=summary, description=description, epilog=epilog)
        action.set_defaults(parser=action)
        add_options(action)


def run(args: argparse.Namespace) -> int:
    """Run the one that was named."""
    if args.action == "solve":
        _solve(args)
    else:
        from hamlet_core.cli import af_tools

        getattr(af_tools, args.action)(args)
    return 0


def read_framework(args: argparse.Namespace) -> Framework[str]:
    """That of -f and -fo."""
    return parse(sys.stdin.buffer.read(), args.format, "<stdin>") if args.file == "-" else read(args.file, args.format)


def _solve(args: argparse.Namespace) -> None:
    if args.formats or args.problems:
        print(f"[{','.join(FORMATS if args.formats else TASKS)}]")
        return
    if not args.task and not args.file:  # ICCMA asks a solver that is called bare to say what it is
        from importlib.metadata import version

        print(f"hamletc af {version('hamletc')}\nHAMLET")
        args.parser.print_usage(sys.stderr)
        return
    if not args.task or not args.file:
        args.parser.error("both -p TASK and -f FILE are required")
    if needs_argument(args.task) and args.argument is None:
        args.parser.error(f"{args.task} is about one argument; name it with -a")
    in_time, known = deadline(args.timeout), list[str]()

    def send() -> None:
        text = "".join(known)
        known.clear()
        print(text, end="", flush=True)

    def check() -> None:
        send()  # what is known goes out before more work, yet not at a system call for each extension
        in_time()

    configuration = Configuration.read(args.config) if args.config else None
    gc.disable()  # it would walk the many lists of a large framework again and again, and find nothing to free
    try:
        framework = read_framework(args)
        if needs_argument(args.task) and args.argument not in framework.arguments:
            raise HamletError(f"{args.file} has no argument `{args.argument}`")
        for text in answer(framework, args.task, args.argument, configuration, check):
            known.append(text)
    finally:
        gc.enable()
    send()


def _number(kind: Callable[[str], float], low: float, high: float = float("inf")) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= (value := kind(text)) <= high or value == float("inf"):
            raise argparse.ArgumentTypeError(
                f"must be {f'at least {low:g}' if high > 1e99 else f'from {low:g} to {high:.0f}'}"
            )
        return value

    return number


_SECONDS, _SHARE, _SEED = _number(float, 0.001), _number(float, 0, 1), _number(int, 0, 2**31 - 1)


def _input_options(parser: argparse.ArgumentParser, required: bool) -> None:
    parser.add_argument("-f", dest="file", required=required, help="the framework; - for standard input")
    parser.add_argument("-fo", dest="format", choices=FORMATS, help="its format (default: told from the content)")
    parser.add_argument("--config", metavar="FILE", help="a configuration from `af tune` (default: the shipped one)")


def _task_option(parser: argparse.ArgumentParser, default: str | None) -> None:
    summary = "DC, DS, SE, EE or CE, then -GR, -CO, -PR or -ST" + f" (default: {default})" * bool(default)
    parser.add_argument("-p", dest="task", metavar="TASK", type=str.upper, choices=TASKS, default=default, help=summary)


def _solve_options(parser: argparse.ArgumentParser) -> None:
    _task_option(parser, None)
    _input_options(parser, required=False)
    parser.add_argument("-a", dest="argument", help="the argument that DC and DS ask about")
    parser.add_argument("--timeout", metavar="S", type=_SECONDS, help="give up after this many seconds, with status 1")
    parser.add_argument("--formats", action="store_true", help="list the formats")
    parser.add_argument("--problems", action="store_true", help="list the tasks")


def _reorder_options(parser: argparse.ArgumentParser) -> None:
    _input_options(parser, required=True)
    parser.add_argument("-o", "--output", metavar="FILE", help="where to write it (default: standard output)")
    parser.add_argument(
        "--to", choices=FORMATS, help="the format to write (default: by the extension of -o or -f, or apx)"
    )


def _generate_options(parser: argparse.ArgumentParser) -> None:
    titles = ", ".join(f"{name} ({family.title})" for name, family in FAMILIES.items())
    add = parser.add_argument
    add("family", metavar="FAMILY", choices=[*FAMILIES, MIXED], help=f"{titles} or {MIXED}")
    add("-n", "--arguments", metavar="N", type=_number(int, 1), help="how many (default: drawn by the seed)")
    add("--degree", metavar="D", type=_number(int, 0), help="mean number of neighbours (default: drawn by the seed)")
    add("--mutual", metavar="P", type=_SHARE, help="the share of neighbours that attack each other")
    add("--rewiring", metavar="P", type=_SHARE, default=0.3, help="for ws, the share of edges moved (default: 0.3)")
    add("--self-attacks", metavar="P", type=_SHARE, default=0.0, help="the share that attack themselves (default: 0)")
    add("--seed", metavar="K", type=_SEED, default=0, help="default: 0")
    add("--count", metavar="N", type=_number(int, 1), help="write this many, with seeds from K up, into the folder -o")
    add("-o", "--output", metavar="PATH", help="where to write it (default: standard output)")
    add("-fo", "--to", dest="to", choices=FORMATS, help="the format to write (default: by the extension of -o, or apx)")


def _tune_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sets", metavar="SET", nargs="*", help="a folder of frameworks, or a family (default: ba er ws mixed)")
    add("-o", "--output", metavar="FOLDER", default="tuning", help="for the results, and to resume (default: tuning)")
    _task_option(parser, "CE-PR")
    add("--time", metavar="S", type=_SECONDS, default=300.0, help="CPU seconds to tune on each set (default: 300)")
    add("--cutoff", metavar="S", type=_SECONDS, default=2.0, help="CPU seconds for one run (default: 2)")
    add("--instances", metavar="N", type=_number(int, 2), default=60, help="to generate of a family (default: 60)")
    add("--test-share", metavar="P", type=_SHARE, default=0.4, help="the share kept for testing (default: 0.4)")
    add("--seed", metavar="K", type=_SEED, default=0, help="default: 0")
    add("--untuned", action="store_true", help="take the untuned values as the default, not the shipped configuration")


_ACTIONS = {
    "solve": ("answer an ICCMA task", "-p DC-PR -f debate.apx -a b", _solve_options),
    "generate": ("make seeded random frameworks", "ws -n 200 --degree 16 -o ws.apx", _generate_options),
    "reorder": ("list a framework in a configuration's order", "-f in.apx -o out.apx", _reorder_options),
    "tune": ("configure the solver with SMAC, and report the gain", "frameworks/ --time 600", _tune_options),
}
