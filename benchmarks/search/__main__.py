"""Run what the results file lacks, then print the tables and draw the plot. Stop it at any time; it resumes."""

import argparse
import json
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from benchmarks.search import tables
from benchmarks.search.contenders import CONTENDERS, Case, prepare
from benchmarks.search.summary import LONG, SHORT, summarise

FULL = [("hamlet", SHORT), ("hamlet", LONG), ("flaml", LONG), ("autogluon", LONG), ("lightgbm", 0), ("linear", 0)]
FULL += [("hamlet-pkb", SHORT), ("paper-pkb", LONG)]
QUICK = [("hamlet", SHORT), ("flaml", SHORT), ("autogluon", SHORT), ("lightgbm", 0), ("linear", 0)]
KEY = ("table", "seed", "contender", "budget", "cores")


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.search", description=__doc__)
    about = "a folder of CSV files, each with a `class` or a `target` column (default: twelve tables from a package)"
    parser.add_argument("data", type=Path, nargs="?", help=about)
    parser.add_argument("--rules", type=Path, help="the original HAMLET's pkb.txt, to compare with the paper's method")
    parser.add_argument("--quick", action="store_true", help="ten minutes: one seed, and short budgets only")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--cores", type=int, help="for each contender; cases share out the rest (default: all)")
    parser.add_argument("--only", nargs="+", metavar="NAME[@SECONDS]", help="run only these contenders")
    parser.add_argument("--tables", nargs="+", metavar="NAME", help="run only these tables")
    parser.add_argument("--again", action="store_true", help="repeat our own cases, and keep the peers' results")
    parser.add_argument("--results", type=Path, default=Path("build/search.jsonl"))
    return parser.parse_args()


def _read(path: Path) -> dict[tuple[Any, ...], dict[str, Any]]:
    """A later line replaces an earlier one for the same case."""
    results = map(json.loads, path.read_text().splitlines() if path.exists() else [])
    return {tuple(result[name] for name in KEY): result for result in results}


def main() -> None:
    options = _options()
    available = sorted(os.sched_getaffinity(0))
    cores = options.cores or len(available)
    shares = [available[start : start + cores] for start in range(0, len(available) - cores + 1, cores)]
    free: SimpleQueue[list[int]] = SimpleQueue()
    for share in shares:
        free.put(share)
    gathered, done = tables.gather(options.data) if options.data else tables.others(), _read(options.results)
    names = options.tables or list(gathered)
    plan = QUICK if options.quick else FULL
    if options.only:
        asked = [entry.partition("@")[::2] for entry in options.only]
        plan = [entry for entry in plan if (entry[0], "") in asked] + [(n, int(s)) for n, s in asked if s]
    cases = [
        (table, seed, contender, budget, cores)
        for seed in range(1 if options.quick else options.seeds)
        for table in names
        for contender, budget in plan
        if not contender.endswith("-pkb") or (options.rules and gathered[table].task == "classification")
    ]
    missing = [case for case in cases if case not in done or (options.again and case[2].startswith("hamlet"))]

    def run(key: tuple[str, int, str, int, int]) -> None:
        name, seed, contender, budget, _ = key
        table, share = gathered[name], free.get()
        try:
            with tempfile.TemporaryDirectory() as folder:
                truth = tables.split(table, seed, Path(folder))
                rules = options.rules and options.rules.resolve()
                outcome = CONTENDERS[contender](Case(Path(folder), table.task, budget, seed, share, rules))
                score = tables.score(table, truth, Path(folder))
        except RuntimeError as error:  # the case stays missing, and the next pass tries it again
            print(*key[:4], error, file=sys.stderr)
            return
        finally:
            free.put(share)
        with options.results.open("a") as file:
            file.write(json.dumps({**dict(zip(KEY, key, strict=True)), "score": score, **outcome._asdict()}) + "\n")
        print(*key[:4], f"{score:.4f} in {outcome.seconds:.1f} s", file=sys.stderr)

    options.results.parent.mkdir(parents=True, exist_ok=True)
    for contender in {case[2] for case in missing}:
        prepare(contender)
    with ThreadPoolExecutor(len(shares)) as pool:
        list(pool.map(run, missing))
    results = [r for r in _read(options.results).values() if r["cores"] == cores and r["table"] in names]
    summarise(results, options.results.with_suffix(".svg"))


if __name__ == "__main__":
    main()
