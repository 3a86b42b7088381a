"""`hamletc fmt`: give rule files the one layout."""

import argparse
import sys
from codecs import BOM_UTF8
from difflib import unified_diff
from pathlib import Path

from hamlet_core.cli.messages import print_diagnostics
from hamlet_core.cli.rulefile import add_context_options
from hamlet_core.errors import HamletError
from hamlet_core.files import write_bytes
from hamlet_core.knowledge.rulefile import read_rules
from hamlet_core.knowledge.rules import Origin
from hamlet_core.syntax.formatter import format_source
from hamlet_core.syntax.source import read_source

EXAMPLE = "hamletc fmt --check churn.hamlet"


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the options."""
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+", help="the rule files, changed in place")
    parser.add_argument("--check", action="store_true", help="change nothing; exit 1 if a file would change")
    parser.add_argument("--diff", action="store_true", help="like --check, and print what would change")
    add_context_options(parser)  # a script may give every command the same ones; the layout depends on none


def run(args: argparse.Namespace) -> int:
    """One bad file does not stop the others."""
    status = 0
    for path in args.files:
        try:
            status |= _format_file(path, args)
        except HamletError as error:
            print(f"error: {error}", file=sys.stderr)
            status = 1
    return status


def _format_file(path: Path, args: argparse.Namespace) -> int:
    source = read_source(path)
    formatted = format_source(source)
    if formatted == source.text:
        if errors := [d for d in read_rules(source, Origin.USER).diagnostics if d.code in ("syntax", "limit")]:
            print_diagnostics(errors, sys.stderr)
            raise HamletError(f"{path} has syntax errors, so it is left as it is")
        return 0
    if args.diff:
        print(
            *unified_diff(source.text.splitlines(), formatted.splitlines(), f"{path}", f"{path}", lineterm=""), sep="\n"
        )
    if args.check or args.diff:
        print(f"would reformat {path}", file=sys.stderr if args.diff else sys.stdout)
        return 1
    if not path.is_file():
        raise HamletError(f"{path} is not a plain file, so it cannot be changed in place")
    mark = BOM_UTF8 if path.read_bytes().startswith(BOM_UTF8) else b""
    write_bytes(path, mark + formatted.encode())
    print(f"reformatted {path}")
    return 0
