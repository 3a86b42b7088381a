"""How well `hamletc run` uses its workers, and what it needs for a million rows.

    python -m benchmarks.scaling [--only workers|large] [--time 20] [--seeds 3] [--rows 1000000]

Every figure is of the real command, with the rules that `hamletc init` writes, on a generated table. The workers note
when each fit begins and its predictions end, and the process tree is sampled from outside.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
import psutil

from benchmarks.tables import MAKE
from benchmarks.timing import HAMLETC, duration, print_table, process

_SMALL = 5000  # rows
_LARGE_BUDGET = 60
_SAMPLING = 0.1  # seconds
_BUSY = 0.05  # of its worker's CPU time since the first fit, which a thread must have to count as computing

_SITE = """
import os, sys, time
if "hamlet_core.search.worker" in sys.orig_argv:
    from hamlet_core.search.evaluation import Problem
    log, outputs = open(os.path.join(os.path.dirname(__file__), f"{os.getpid()}.fits"), "w", 1), Problem.outputs

    def timed(*args, **keywords):
        print(time.time(), file=log)
        try:
            return outputs(*args, **keywords)
        finally:
            print(time.time(), file=log)

    Problem.outputs = timed
"""


@dataclass
class Watch:
    """One run, as seen from outside. Times are seconds since 1970."""

    began: float
    ended: float = 0.0
    peak: int = 0  # resident bytes, summed over the tree, so that shared libraries count in each process
    last_seen: dict[int, float] = field(default_factory=dict)  # by worker
    threads: dict[int, dict[int, float]] = field(default_factory=lambda: defaultdict(dict))  # their CPU seconds
    loading: dict[int, float] = field(default_factory=dict)  # each thread's CPU seconds before the first fit
    fits: list[tuple[float, float]] = field(default_factory=list)
    result: dict[str, Any] = field(default_factory=dict)
    trials: list[dict[str, Any]] = field(default_factory=list)

    def sample(self, command: psutil.Process, site: Path) -> None:
        """Look at the command and its workers."""
        resident = 0
        for member in (command, *command.children(recursive=True)):
            with suppress(psutil.Error), member.oneshot():
                resident += member.memory_info().rss
                if member is not command:
                    self.last_seen[member.pid] = time.time()
                    spent = {thread.id: thread.user_time + thread.system_time for thread in member.threads()}
                    log = site / f"{member.pid}.fits"
                    (self.threads[member.pid] if log.exists() and log.stat().st_size else self.loading).update(spent)
        self.peak = max(self.peak, resident)

    def shares(self, jobs: int) -> tuple[float, float]:
        """The part of the workers' time that went to fits: from the first to the last, and over the whole command."""
        fitting = sum(end - start for start, end in self.fits)
        searching = max(end for _, end in self.fits) - min(self.fits)[0]
        return fitting / jobs / searching, fitting / jobs / (self.ended - self.began)

    def thread_counts(self) -> tuple[int, int]:
        """The most threads that one worker had, and the most that computed in one."""
        spent = [[cpu - self.loading.get(at, 0) for at, cpu in threads.items()] for threads in self.threads.values()]
        return max(map(len, spent)), max(sum(each > _BUSY * sum(times) for each in times) for times in spent)


def watch(rules: Path, *options: object) -> Watch:
    """Run the search on a fresh store, without any limit on threads that the caller's shell may have set."""
    shutil.rmtree(rules.with_name(".hamlet"), ignore_errors=True)
    with tempfile.TemporaryDirectory() as name:
        site = Path(name)
        (site / "sitecustomize.py").write_text(_SITE)
        environment = {key: value for key, value in os.environ.items() if not key.endswith("_NUM_THREADS")}
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [name, os.getenv("PYTHONPATH")]))
        environment["HAMLET_CACHE_DIR"] = name
        seen = Watch(time.time())
        with (site / "out").open("w") as out, (site / "err").open("w") as err:
            command = psutil.Popen(
                [HAMLETC, "run", rules, "--json", *map(str, options)], env=environment, stdout=out, stderr=err
            )
            while command.poll() is None:
                with suppress(psutil.Error):
                    seen.sample(command, site)
                time.sleep(_SAMPLING)
        seen.ended = time.time()
        if command.returncode:
            sys.exit(f"the run failed after {duration(seen.ended - seen.began)}:\n{(site / 'err').read_text()}")
        seen.result = json.loads((site / "out").read_text())
        for log in site.glob("*.fits"):
            times = [float(line) for line in log.read_text().split()]
            if len(times) % 2:  # it was killed in mid-fit
                times.append(max(times[-1], seen.last_seen[int(log.stem)]))
            seen.fits += zip(times[::2], times[1::2], strict=True)
    seen.trials = json.loads(subprocess.check_output([HAMLETC, "trials", rules, "--all", "--json"]))
    return seen


def project(folder: Path, rows: int) -> Path:
    """A table, and its starter rule file."""
    table = folder / f"rows{rows}.csv"
    process(sys.executable, "-c", MAKE, table, rows)
    process(HAMLETC, "init", table, "--target", "churn", "-o", table.with_suffix(".hamlet"))
    return table.with_suffix(".hamlet")


def workers(rules: Path, seconds: float, seeds: int) -> Iterator[Sequence[object]]:
    """One worker and two take turns. Shares are medians over the seeds."""
    runs: dict[int, list[Watch]] = {1: [], 2: []}
    for seed in range(seeds):
        for jobs, watches in runs.items():
            watches.append(watch(rules, "--time", seconds, "--jobs", jobs, "--seed", seed))
    alone = sum(seen.result["trials"] for seen in runs[1])
    for jobs, watches in runs.items():
        trials = [seen.result["trials"] for seen in watches]
        shares = [f"{statistics.median(each):.0%}" for each in zip(*(s.shares(jobs) for s in watches), strict=True)]
        threads = map(max, zip(*(seen.thread_counts() for seen in watches), strict=True))
        yield jobs, ", ".join(map(str, trials)), f"{sum(trials) / alone:.2f}x", *shares, *threads


def large(rules: Path) -> Iterator[Sequence[object]]:
    """One run with the default workers and no cached profile of the table."""
    seen, table = watch(rules, "--time", _LARGE_BUDGET), rules.with_suffix(".csv")
    result, complete = seen.result, [trial for trial in seen.trials if trial["eligible"]]
    sizes = {"file": table.stat().st_size, "DataFrame": pd.read_csv(table).memory_usage(deep=True).sum()}
    yield "First fit begins", duration(min(seen.fits)[0] - seen.began)
    yield "First trial that may win ends", duration(min(trial["elapsed"] for trial in complete))
    yield "Command ends, with the model saved", duration(seen.ended - seen.began)
    yield "Trials", f"{len(seen.trials)}, {len(complete)} complete"
    yield f"Holdout {result['metric']}", f"{result['estimate']:.4f} (baseline {result['baseline']:.4f})"
    yield "Model", ", ".join(member["algorithm"] for member in result["members"])
    yield "Peak memory of the process tree", f"{seen.peak / 2**20:,.0f} MiB"
    for name, size in sizes.items():
        yield f"Against the {name}, of {size / 2**20:,.0f} MiB", f"{seen.peak / size:.1f}x"


def main() -> None:
    """Print the two tables."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=["workers", "large"])
    parser.add_argument("--time", type=float, default=20, help="seconds for each run on the small table")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the large table")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if args.only != "large":
            shares = ("Fitting, of the search", "Fitting, of the command")
            header = ("Workers", "Trials, by seed", "Against one", *shares, "Threads in a worker", "Computing")
            print_table(header, workers(project(Path(name), _SMALL), args.time, args.seeds))
        if args.only != "workers":
            print_table((f"{args.rows:,} rows in {_LARGE_BUDGET} s", ""), large(project(Path(name), args.rows)))


if __name__ == "__main__":
    main()
