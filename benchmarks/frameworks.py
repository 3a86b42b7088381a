"""`hamletc af solve` as a whole process: listing against its peers, counting, starting and loading.

python -m benchmarks.frameworks [--minutes M] [--cutoff S] [--seed K] [--only enumerate|count|start|load]
"""

import argparse
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.frameworks_listing import command, count, enumeration
from benchmarks.timing import duration, print_table, process, side_by_side
from hamlet_core.abstract import read, write
from hamlet_core.abstract.formats import FORMATS
from hamlet_core.abstract.generation import generate

COUNTED = 3  # frameworks of each degree


def counting(path: Path, cutoff: float, seed: int) -> None:
    """CE-PR where no peer can list the extensions."""

    def rows() -> Iterator[list[object]]:
        for degree in (2, 4, 6):
            counts, times = [], []
            for own in range(seed, seed + COUNTED):
                path.write_text(write(generate("ba", own, arguments=650, degree=degree)))
                start = time.perf_counter()
                number = count(path, cutoff)
                times.append(duration(time.perf_counter() - start) if number else "cut off")
                counts.append(f"{number:.1e}" if number else "?")
            yield [degree, ", ".join(counts), ", ".join(times)]

    print_table(["Barabási–Albert, 650 arguments: degree", "Extensions", f"`CE-PR`, cut off at {cutoff:g} s"], rows())


def starting(path: Path) -> None:
    """A small framework, which is still large enough for the SAT solver."""
    path.write_text(write(generate("ws", arguments=30, degree=8)))
    ours, bare = side_by_side(
        {
            "ours": lambda: process(*command("hamletc", path)),
            "bare": lambda: process(sys.executable, "-c", "import pysat.solvers"),
        }
    ).values()
    row = "30 arguments", duration(ours), duration(bare), f"{ours / bare:.2f}x"
    print_table(["`EE-PR`", "hamletc", "`import pysat.solvers`", "Ratio"], [row])


def loading(path: Path) -> None:
    """About 200,000 attacks."""
    framework = generate("er", arguments=2000, degree=191)
    texts = {f"`{format}`": write(framework, format) for format in FORMATS}
    texts["`apx`, with a space after each comma"] = texts["`apx`"].replace(",", ", ")

    def rows() -> Iterator[list[object]]:
        for title, text in texts.items():
            path.write_text(text)
            ours, bare = side_by_side({"ours": lambda: read(path), "bare": lambda: path.read_text().split()}).values()
            yield [title, duration(ours), duration(bare), f"{ours / bare:.1f}x"]

    print_table([f"{len(framework.sources):,} attacks", "Loading", "`read_text().split()`", "Ratio"], rows())


def main() -> None:
    """Print the tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=11.0, help="for listing against the peers")
    parser.add_argument("--cutoff", type=float, default=60.0, help="seconds to list; a count gets a tenth")
    parser.add_argument("--seed", type=int, default=100, help="the first; the tuner's start at a million")
    parser.add_argument("--only", choices=("enumerate", "count", "start", "load"), action="append")
    args = parser.parse_args()
    with TemporaryDirectory() as folder:
        path = Path(folder) / "framework"
        parts: dict[str, Callable[[], None]] = {
            "enumerate": lambda: enumeration(path.parent, args.cutoff, args.seed, args.minutes),
            "count": lambda: counting(path, args.cutoff / 10, args.seed),
            "start": lambda: starting(path),
            "load": lambda: loading(path),
        }
        for name in args.only or parts:
            parts[name]()


if __name__ == "__main__":
    main()
