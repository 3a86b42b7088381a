"""Work that the server hands to a child process: `python -m hamlet_lsp.chores` does one chore and ends.

Each imports what it needs when called, since the server imports this module only to name them.
"""

import os
import pickle
import sys
import threading
from pathlib import Path
from typing import NamedTuple

from hamlet_core.analysis import Analysis, Options, analyze_source
from hamlet_core.data.profiling import profile_table
from hamlet_core.errors import HamletError
from hamlet_core.files import write_bytes, write_text
from hamlet_core.knowledge.profile import DataRequest, TableProfile
from hamlet_core.streams import take_stdin
from hamlet_core.syntax.source import Source, overlay


class Rules(NamedTuple):
    """All that is needed to repeat an analysis in another process."""

    root: Source
    options: Options
    texts: dict[Path, str]

    @classmethod
    def of(cls, analysis: Analysis) -> "Rules":
        """With the text of every file as it was analysed, saved or not."""
        texts = {source.path: source.text for source in analysis.program.sources if source.path}
        return cls(analysis.root, analysis.options, texts)

    def analyse(self) -> Analysis:
        """This waits for the table's facts."""

        return analyze_source(self.root, self.options, profile_table, reader=overlay(self.texts))


def profile(request: DataRequest) -> TableProfile:
    """Read a table, and leave its profile in the cache."""
    return profile_table(request)


def columns(path: Path) -> list[str]:
    """The names of a table's columns."""
    from hamlet_core.data.reading import read_table

    return list(read_table(path).columns)


def draw_graph(rules: Rules, full: bool, output: Path) -> None:
    """Write the Problem Graph as SVG."""
    from hamlet_core.graph.formats import render

    write_bytes(output, render(rules.analyse(), "svg", full=full))


def write_report(rules: Rules, output: Path) -> None:
    """Write the page about the rules and the results."""
    from hamlet_core.report.page import render_report

    write_text(output, render_report(rules.analyse()))


def _end_with_server(stdin: int) -> None:
    os.read(stdin, 1)
    os._exit(1)


def main() -> None:
    """The chore comes on stdin and its result goes to stdout, both pickled."""
    answer = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    chore, arguments, keywords = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_server, args=(take_stdin(),), daemon=True).start()
    try:
        result = chore(*arguments, **keywords)
    except (HamletError, OSError) as error:
        sys.exit(f"error: {error}")
    with answer:
        pickle.dump(result, answer)


if __name__ == "__main__":
    main()
