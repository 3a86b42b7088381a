"""`hamletc lsp`: the language server."""

import argparse
from importlib import import_module

EXAMPLE = "hamletc lsp"


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the options."""
    parser.add_argument("--stdio", action="store_true", help="accepted because many editors pass it")


def run(args: argparse.Namespace) -> int:
    """Serve until the editor ends. The server is named, not imported: the core does not depend on it."""
    status: int = import_module("hamlet_lsp.stdio").serve()
    return status
