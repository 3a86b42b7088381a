"""Timing contenders side by side, and printing the result as a Markdown table."""

import ctypes
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

HAMLETC = str(Path(sys.executable).with_name("hamletc"))


class Cost(NamedTuple):
    """What one process took."""

    seconds: float
    peak_bytes: int
    cpu_seconds: float


def side_by_side(contenders: Mapping[str, Callable[[], object]], rounds: int = 7) -> dict[str, float]:
    """Median seconds of each. They take turns, so that a change in the machine's pace hits all alike."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, contender in contenders.items():
            start = time.perf_counter()
            contender()
            times[name].append(time.perf_counter() - start)
    return {name: statistics.median(seconds) for name, seconds in times.items()}


def process(*command: object, cwd: Path | None = None) -> Cost:
    """Run a command, which must succeed, to its end. The CPU time counts its workers; the peak is the largest's."""
    start, words = time.perf_counter(), [str(word) for word in command]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, cwd=cwd) as child:
        assert child.stderr
        messages = child.stderr.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed:\n{messages.decode()}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - start, peak, usage.ru_utime + usage.ru_stime)


def within(pid: int, work: Callable[[], object] | None = None) -> Cost:
    """What a living process takes for some work, or else has taken so far, without its children. It needs Linux."""
    clock, entry = ctypes.c_int(), Path("/proc", str(pid))
    ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock))
    seconds = cpu_before = 0.0
    if work:
        (entry / "clear_refs").write_text("5")  # the peak starts again from the present size
        cpu_before, start = time.clock_gettime(clock.value), time.perf_counter()
        work()
        seconds = time.perf_counter() - start
    cpu = time.clock_gettime(clock.value) - cpu_before
    return Cost(seconds, 1024 * int((entry / "status").read_text().partition("VmHWM:")[2].split()[0]), cpu)


def duration(seconds: float) -> str:
    """Three digits, with a unit."""
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Rows appear as they are measured."""
    print()
    print("|", " | ".join(header), "|")
    print("|", " | ".join("---" for _ in header), "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
