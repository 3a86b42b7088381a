"""EE-PR against pygarg and an answer-set encoding on clingo, on frameworks that are chosen by the peers' time alone.

Each ladder is a family and a degree. Its frameworks grow while the peers keep up, and the ladders share the time
equally. A framework counts if clingo ends within the cut-off and neither peer within a second.
"""

import os
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from queue import PriorityQueue
from statistics import fmean
from threading import Timer
from typing import NamedTuple

from benchmarks.timing import HAMLETC, duration, print_table
from hamlet_core.abstract import write
from hamlet_core.abstract.generation import FAMILIES, generate

ENCODING = Path(__file__).with_name("frameworks.lp")
SHORTEST = 1.0  # seconds; a framework that a peer solves sooner measures little but start-up
MOST_EXTENSIONS = 200_000  # more would only use up the cut-off
PATIENCE = 3  # pygarg's losses, after which a Barabási–Albert ladder goes on without it

# The family, the degree, and a number of arguments that takes the peers about a second.
LADDERS = [
    ("ba", 2, 170),
    ("ba", 4, 170),
    ("ba", 6, 170),
    ("er", 12, 340),
    ("er", 20, 210),
    ("er", 60, 185),
    ("ws", 12, 600),
    ("ws", 20, 290),
    ("ws", 60, 190),
]


class Listing(NamedTuple):
    """A solver's run that ended in time."""

    seconds: float
    extensions: int


class Case(NamedTuple):
    """A framework that counts."""

    arguments: int
    winner: str
    peer: float  # the winner's seconds
    ours: float  # tenfold if cut off


@dataclass(order=True)
class Ladder:
    """The one on which the peers have spent least goes next."""

    spent: float
    family: str
    degree: int
    size: float
    seed: int
    cases: list[Case] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)


def command(solver: str, path: Path) -> list[object]:
    """Each prints every preferred extension."""
    maximal = "--heuristic=Domain", "--dom-mod=true,show", "--enum-mode=domRec"
    commands: dict[str, list[object]] = {
        "hamletc": [HAMLETC, "af", "solve", "-p", "EE-PR", "-f", path],
        "clingo": [sys.executable, "-m", "clingo", ENCODING, path, 0, *maximal],
        "pygarg": [sys.executable, "-m", "pygarg", "-p", "EE-PR", "-fo", "apx", "-f", path],
    }
    return commands[solver]


def count(path: Path, seconds: float) -> int | None:
    """The preferred extensions, unless the time runs out."""
    call = [HAMLETC, "af", "solve", "-p", "CE-PR", "-f", str(path), "--timeout", str(seconds)]
    result = subprocess.run(call, capture_output=True, text=True)
    assert result.stdout or "no complete answer" in result.stderr, result.stderr
    return int(result.stdout) if result.stdout else None


def enumeration(folder: Path, cutoff: float, seed: int, minutes: float) -> None:
    """Two frameworks at a time, each on a core of its own. Standard error gets a line for each."""
    ladders = [Ladder(0, *shape, seed) for shape in LADDERS]
    idle: PriorityQueue[Ladder] = PriorityQueue()
    for ladder in ladders:
        idle.put(ladder)
    end = time.monotonic() + 60 * minutes

    def work(core: int) -> None:
        os.sched_setaffinity(0, {core})  # this thread, and so its children
        while (limit := min(cutoff, (end - time.monotonic()) / 2)) > 2 * SHORTEST:
            ladder = idle.get()
            _climb(ladder, folder / f"{core}.apx", limit, cutoff)
            idle.put(ladder)

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, sorted(os.sched_getaffinity(0))[:2]))
    header = ["Family", "Degree", "Arguments", "Frameworks", "The better peer's times", "Its PAR10", "Our PAR10"]
    print_table([*header, "Ratio", "Worst ratio"], _summaries(ladders))
    cases = [case for ladder in ladders for case in ladder.cases]
    print(f"\nCut off at {cutoff:g} s, which hamletc was on {sum(case.ours > cutoff for case in cases)}.", end=" ")
    print(f"pygarg was the better peer on {sum(case.winner == 'pygarg' for case in cases)}.", end=" ")
    left_out = sum((ladder.left_out for ladder in ladders), Counter[str]())
    print(f"Left out: {', '.join(f'{number} {why}' for why, number in left_out.items()) or 'none'}.")


def _climb(ladder: Ladder, path: Path, limit: float, cutoff: float) -> None:
    """One framework. `limit` is the peers' cut-off, which shrinks when the time for the benchmark is nearly up."""
    size, seed, is_ba = round(ladder.size), ladder.seed, ladder.family == "ba"
    path.write_text(write(generate(ladder.family, seed, arguments=size, degree=ladder.degree)))
    ladder.seed += 1
    if is_ba and (count(path, 1) or 0) > MOST_EXTENSIONS:
        ladder.left_out[f"with over {MOST_EXTENSIONS:,} extensions"] += 1
        ladder.size *= 0.95
        return
    clingo = _listed("clingo", path, limit)
    ladder.spent += clingo.seconds if clingo else limit
    ladder.size *= 1.05 if clingo and clingo.seconds < cutoff / 2 else 0.9
    if not clingo:
        ladder.left_out["on which clingo was cut off"] += 1
        return
    is_hopeless = is_ba and [case.winner for case in ladder.cases[-PATIENCE:]] == ["clingo"] * PATIENCE
    pygarg = None if is_hopeless or clingo.seconds < SHORTEST else _listed("pygarg", path, clingo.seconds)
    winner, peer = ("pygarg", pygarg) if pygarg else ("clingo", clingo)
    if peer.seconds < SHORTEST:
        ladder.left_out[f"that a peer solved within {SHORTEST:g} s"] += 1
        return
    ours = _listed("hamletc", path, cutoff)
    name = f"{ladder.family} -n {size} --degree {ladder.degree} --seed {seed}"
    assert all(one.extensions == clingo.extensions for one in (ours, pygarg) if one), f"the solvers disagree on {name}"
    ladder.cases.append(Case(size, winner, peer.seconds, ours.seconds if ours else 10 * cutoff))
    times = f"{winner} {duration(peer.seconds)}, hamletc {duration(ours.seconds) if ours else 'cut off'}"
    print(f"{name}: {times}; extensions: {clingo.extensions:,}", file=sys.stderr, flush=True)


def _listed(solver: str, path: Path, cutoff: float) -> Listing | None:
    output = path.with_suffix(".out")
    with output.open("wb") as file:
        start = time.perf_counter()
        with subprocess.Popen(list(map(str, command(solver, path))), stdout=file) as child:
            timer = Timer(cutoff, child.kill)  # waiting with a timeout would poll, and add up to 50 ms
            timer.start()
            child.wait()
            seconds = time.perf_counter() - start
            timer.cancel()
    if seconds >= cutoff:
        return None
    text = output.read_bytes()
    if solver == "clingo":
        summary = re.search(rb"^Models +: (\d+)$", text[-1000:], re.MULTILINE)
        assert summary, "clingo did not finish its search"
        return Listing(seconds, int(summary[1]))
    assert not child.returncode, f"{solver} failed"
    return Listing(seconds, text.count(b"\n"))


def _summaries(ladders: list[Ladder]) -> Iterator[list[object]]:
    for ladder in ladders:
        if ladder.cases:
            yield [FAMILIES[ladder.family].title, ladder.degree, *_summary(ladder.cases)]
    if cases := [case for ladder in ladders for case in ladder.cases]:
        yield ["All", "", *_summary(cases)]


def _summary(cases: Sequence[Case]) -> list[object]:
    sizes, _, peers, ours = zip(*cases, strict=True)
    return [
        f"{min(sizes)} to {max(sizes)}",
        len(cases),
        f"{min(peers):.1f} to {max(peers):.1f} s",
        duration(fmean(peers)),
        duration(fmean(ours)),
        f"{sum(ours) / sum(peers):.2f}x",
        f"{max(case.ours / case.peer for case in cases):.2f}x",
    ]
