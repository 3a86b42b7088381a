"""The options that every command on a rule file shares."""

import argparse
import shlex
import sys
from pathlib import Path
from typing import Any

from hamlet_core.analysis import Analysis
from hamlet_core.api import analyze
from hamlet_core.checks.conflict import without_mirrors
from hamlet_core.cli.excerpt import visible
from hamlet_core.cli.messages import print_diagnostics
from hamlet_core.errors import HamletError
from hamlet_core.knowledge.rulefile import read_rules
from hamlet_core.knowledge.rules import Origin
from hamlet_core.syntax.source import read_source

_TABLES = (".csv", ".tsv", ".parquet", ".pq", ".arff")


def add_rule_options(parser: argparse.ArgumentParser) -> None:
    """The rule file, and what goes with it."""
    parser.add_argument("file", metavar="FILE", type=Path, help="the rule file")
    add_context_options(parser)


def add_context_options(parser: argparse.ArgumentParser) -> None:
    """The table and the policy."""
    add = parser.add_argument_group("table and policy").add_argument
    add("--data", metavar="FILE", type=Path, help="the table, in place of the file's `dataset`")
    add("--target", metavar="COLUMN", help="the column to predict")
    add("--policy", metavar="FILE", type=Path, help="rules that nothing may outrank or replace")


def analyze_file(file: Path, args: argparse.Namespace, **overrides: Any) -> Analysis:
    """Analyse a file under the shared options, and print nothing."""
    if file.name.lower().removesuffix(".gz").endswith(_TABLES) and file.is_file() and not _holds_rules(file):
        command = shlex.join(["hamletc", "init", str(file), "--target", args.target or "COLUMN"])
        raise HamletError(f"{file} looks like a table, not a rule file; `{command}` writes one for it")
    return analyze(file, data=args.data, target=args.target, policy=args.policy, **overrides)


def _holds_rules(file: Path) -> bool:
    """A rule file may have any extension, so the content decides."""
    try:
        return not any(found.code == "syntax" for found in read_rules(read_source(file), Origin.USER).diagnostics)
    except HamletError:
        return False


def report(analysis: Analysis) -> None:
    """Print the errors and warnings to stderr."""
    print_diagnostics([d for d in analysis.diagnostics if d.severity != "hint"], sys.stderr)


def load(args: argparse.Namespace, *, brief: bool = False, **overrides: Any) -> Analysis:
    """The analysis of the command's rule file. Stops at errors; `brief` gives all warnings one line."""
    analysis = analyze_file(args.file, args, **overrides)
    if brief and analysis.ok:
        _mention_warnings(analysis)
    else:
        report(analysis)
    if not analysis.ok:
        raise HamletError(f"cannot go on until the errors in {args.file} are mended")
    return analysis


def _mention_warnings(analysis: Analysis) -> None:
    if found := [d for d in without_mirrors(analysis.diagnostics) if d.severity == "warning"]:
        more = f" (and {len(found) - 1:,} more)" if found[1:] else ""
        print(f"warning[{found[0].code}]: {visible(found[0].message)}{more}; see `hamletc check`\n", file=sys.stderr)
