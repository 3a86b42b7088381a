"""`hamletc af solve` against pygarg and an answer-set encoding on clingo, as whole processes.

python -m benchmarks.frameworks [--cutoff S] [--seeds N] [--seed K] [--only enumerate|count|start|load]
"""

import argparse
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.timing import HAMLETC, duration, print_table, process, side_by_side
from hamlet_core.abstract import Solver, read, write
from hamlet_core.abstract.formats import FORMATS
from hamlet_core.abstract.generation import FAMILIES, generate

ENCODING = Path(__file__).with_suffix(".lp")
SHORTEST = 1.0  # seconds; a framework that a peer solves sooner measures little but start-up

# Family, arguments and degree: from sparse to dense, at sizes that mostly take the peers seconds.
SHAPES = [
    ("ba", 0, 4),
    ("er", 320, 16),
    ("er", 230, 32),
    ("er", 200, 70),
    ("ws", 400, 20),
    ("ws", 250, 32),
    ("ws", 210, 60),
]
BA_EXTENSIONS = range(100_000, 400_000)


def contenders(path: Path) -> dict[str, list[object]]:
    """Each prints every preferred extension."""
    maximal = "--heuristic=Domain", "--dom-mod=true,show", "--enum-mode=domRec"
    return {
        "hamletc": [HAMLETC, "af", "solve", "-p", "EE-PR", "-f", path],
        "clingo": [sys.executable, "-m", "clingo", ENCODING, path, 0, *maximal],
        "pygarg": [sys.executable, "-m", "pygarg", "-p", "EE-PR", "-fo", "apx", "-f", path],
    }


def enumerate_with(name: str, command: list[object], output: Path, cutoff: float) -> tuple[float, int] | None:
    """The seconds and the number of extensions, unless it is cut off."""
    start = time.perf_counter()
    try:
        with output.open("wb") as file:
            subprocess.run(list(map(str, command)), stdout=file, timeout=cutoff, check=name != "clingo")
    except subprocess.TimeoutExpired:
        return None
    seconds, text = time.perf_counter() - start, output.read_bytes()
    if name == "clingo":
        summary = re.search(rb"^Models +: (\d+)$", text[-1000:], re.MULTILINE)
        assert summary, "clingo did not finish its search"
        return seconds, int(summary[1])
    return seconds, text.count(b"\n")


def frameworks(seeds: range) -> Iterator[tuple[str, str, str]]:
    """The family, a description and the text of each."""
    for family, size, degree in SHAPES:
        for seed in seeds:
            if family == "ba":  # time goes with the number of extensions, which size sets only to within powers of ten
                for turn in range(3):
                    tries = (
                        generate("ba", 1000 * seed + 300 * turn + at, arguments=170, degree=degree) for at in range(300)
                    )
                    framework = next(one for one in tries if Solver(one).count() in BA_EXTENSIONS)
                    yield family, f"{len(framework)}, {degree}", write(framework)
            else:
                yield family, f"{size}, {degree}", write(generate(family, seed, arguments=size, degree=degree))


def enumeration(folder: Path, cutoff: float, seeds: range) -> None:
    """EE-PR, framework by framework, then PAR10 over those that take the better peer from a second to the cut-off."""
    path = folder / "framework.apx"
    names = list(contenders(path))
    kept: list[tuple[str, list[float]]] = []

    def rows() -> Iterator[list[object]]:
        for family, shape, text in frameworks(seeds):
            path.write_text(text)
            results = [enumerate_with(name, call, folder / "out", cutoff) for name, call in contenders(path).items()]
            counts = {result[1] for result in results if result}
            assert len(counts) <= 1, f"the solvers disagree: {results}"
            penalised = [result[0] if result else 10 * cutoff for result in results]
            if is_kept := SHORTEST <= min(penalised[1:]) <= cutoff:
                kept.append((family, penalised))
            times = (duration(result[0]) if result else "cut off" for result in results)
            yield [family, shape, f"{counts.pop():,}" if counts else "?", *times, "yes" if is_kept else "no"]

    def summaries() -> Iterator[list[object]]:
        for family in (*FAMILIES, "all"):
            if chosen := [times for its, times in kept if family in (its, "all")]:
                par10 = [fmean(column) for column in zip(*chosen, strict=True)]
                yield [family, len(chosen), *map(duration, par10), f"{par10[0] / min(par10[1:]):.2f}x"]

    print_table(["Family", "Arguments, degree", "Extensions", *names, "Counted"], rows())
    print_table([f"PAR10, cut off at {cutoff:g} s", "Frameworks", *names, "To the better peer"], summaries())


def counting(folder: Path, cutoff: float, seeds: range) -> None:
    """CE-PR where no peer can list the extensions."""

    def rows() -> Iterator[list[object]]:
        for degree in (2, 4):
            for seed in range(seeds.start, seeds.start + 3 * len(seeds)):
                (folder / "ba.apx").write_text(write(generate("ba", seed, arguments=650, degree=degree)))
                call = [HAMLETC, "af", "solve", "-p", "CE-PR", "-f", str(folder / "ba.apx"), "--timeout", str(cutoff)]
                start = time.perf_counter()
                count = subprocess.run(call, stdout=subprocess.PIPE).stdout
                yield [degree, seed, f"{int(count):.2e}" if count else "cut off", duration(time.perf_counter() - start)]

    print_table(["Barabási–Albert, 650 arguments: degree", "Seed", "Extensions", "CE-PR"], rows())


def starting(folder: Path, *_: object) -> None:
    """A small framework, which is still large enough for the SAT solver."""
    path = folder / "small.apx"
    path.write_text(write(generate("ws", arguments=30, degree=8)))
    ours, bare = side_by_side(
        {
            "ours": lambda: process(*contenders(path)["hamletc"]),
            "bare": lambda: process(sys.executable, "-c", "import pysat.solvers"),
        }
    ).values()
    row = "30 arguments", duration(ours), duration(bare), f"{ours / bare:.2f}x"
    print_table(["EE-PR", "hamletc", "`import pysat.solvers`", "Ratio"], [row])


def loading(folder: Path, *_: object) -> None:
    """About 200,000 attacks."""
    framework = generate("er", arguments=2000, degree=191)
    path = folder / "large"

    def rows() -> Iterator[list[object]]:
        for format in FORMATS:
            path.write_text(write(framework, format))
            ours, bare = side_by_side({"ours": lambda: read(path), "bare": lambda: path.read_text().split()}).values()
            yield [format, duration(ours), duration(bare), f"{ours / bare:.1f}x"]

    print_table([f"{len(framework.sources):,} attacks", "Loading", "`read_text().split()`", "Ratio"], rows())


def main() -> None:
    """Print the tables."""
    parts = {"enumerate": enumeration, "count": counting, "start": starting, "load": loading}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cutoff", type=float, default=12.0, help="seconds for one solver on one framework")
    parser.add_argument("--seeds", type=int, default=1, help="frameworks of each shape")
    parser.add_argument("--seed", type=int, default=100, help="the first; the tuner's start at a million")
    parser.add_argument("--only", choices=parts, action="append")
    args = parser.parse_args()
    with TemporaryDirectory() as folder:
        for name in args.only or parts:
            parts[name](Path(folder), args.cutoff, range(args.seed, args.seed + args.seeds))


if __name__ == "__main__":
    main()
