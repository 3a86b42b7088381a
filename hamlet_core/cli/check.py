"""`hamletc check`: the diagnostics of some rule files."""

import argparse
import sys
from collections import Counter
from pathlib import Path

from hamlet_core.checks.conflict import without_mirrors
from hamlet_core.cli.messages import print_diagnostics
from hamlet_core.cli.rulefile import add_context_options, analyze_file
from hamlet_core.errors import HamletError
from hamlet_core.explanation.wording import counted, listed, printable
from hamlet_core.syntax.diagnostic import Diagnostic
from hamlet_core.syntax.source import Source, Span

EXAMPLE = "hamletc check churn.hamlet --strict"


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the options."""
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+", help="the rule files, each checked by itself")
    add_context_options(parser)
    parser.add_argument("--strict", action="store_true", help="exit with 1 on warnings too")
    parser.add_argument("--no-hints", action="store_true", help="report only errors and warnings")
    parser.add_argument("--format", choices=("text", "json", "sarif"), default="text", help="default: text")
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="short for --format json")


def run(args: argparse.Namespace) -> int:
    """Check every file, even after one that cannot be read."""
    found = _gather(args)
    if args.format == "text":
        print_diagnostics([diagnostic for diagnostic in found if diagnostic.code != "file"], sys.stdout)
        print(_summary(found, len(args.files)))
    else:
        import json

        from hamlet_core.cli.records import as_json, as_sarif

        print(json.dumps(as_json(found) if args.format == "json" else as_sarif(found), indent=1))
    failing = ("error", "warning") if args.strict else ("error",)
    return int(any(diagnostic.severity in failing for diagnostic in found))


def _gather(args: argparse.Namespace) -> list[Diagnostic]:
    """A file that several others include is reported once."""
    found: list[Diagnostic] = []
    seen: set[object] = set()
    for path in args.files:
        try:
            diagnostics = analyze_file(path, args).diagnostics
        except HamletError as error:
            print(f"error: {printable(str(error))}", file=sys.stderr)
            diagnostics = (Diagnostic("file", "error", str(error), Span(Source(str(path), "", path.absolute()), 0, 0)),)
        for diagnostic in diagnostics:
            key = diagnostic.span.source.path, diagnostic.span.start, diagnostic.message
            if key not in seen and not (args.no_hints and diagnostic.severity == "hint"):
                seen.add(key)
                found.append(diagnostic)
    return found


def _summary(found: list[Diagnostic], files: int) -> str:
    counts = Counter(diagnostic.severity for diagnostic in without_mirrors(found))
    totals = [counted(counts[severity], severity) for severity in ("error", "warning", "hint") if counts[severity]]
    return f"Checked {counted(files, 'file')}: {listed(totals) or 'no problems'}."
