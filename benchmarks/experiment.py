"""The HAMLET paper's experiment (section 5) at a reduced budget: baseline, PKB, IKA and PKB+IKA.

Budgets are numbers of trials, and times are CPU time in this one process, so a busy machine changes little.
"""

import argparse
import json
import sys
import tempfile
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple
from unittest.mock import patch

import pandas as pd
from matplotlib.figure import Figure
from sklearn.datasets import load_iris
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import train_test_split

from benchmarks.timing import print_table
from hamlet_core import analysis as analysing
from hamlet_core import analyze
from hamlet_core.files import write_text
from hamlet_core.knowledge.rules import Origin
from hamlet_core.recommend import adviser
from hamlet_core.recommend.rounds import run_rounds
from hamlet_core.search.events import Progress, Remark
from hamlet_core.search.pool import InlinePool
from hamlet_core.search.run import RunOptions, run_search

ROUNDS = 4
SETTINGS = {"baseline": "#59636e", "PKB": "#0072b2", "IKA": "#e69f00", "PKB+IKA": "#009e73"}  # and their colours
SPACE = 'use("hamlet:paper").\ndataset("train.csv", "class").\n'
# The constraints of the paper's preliminary knowledge base.
PKB = """
fill_first : step(S), S \\= imputation, S \\= classification => mandatory_order([imputation, S], classification).
dt_bins :=> mandatory([discretization], dt).
dt_columns :=> forbidden([features], dt).
knn_needs :=> mandatory([normalization, features], knn).
nn_needs :=> mandatory([normalization], nn).
gaps : missing_values => mandatory([imputation], classification).
skew : unbalanced_dataset => mandatory([rebalancing], classification).
"""


class Result(NamedTuple):
    """One setting on one table. Times are CPU seconds."""

    test: float
    curve: list[tuple[float, float]]  # the time, and the best validation score by then
    learned: int
    total: float
    argumentation: float
    verification: float


@contextmanager
def stopwatches() -> Iterator[Counter[str]]:
    """The CPU time in each stage from text to the labelled space and its diagnostics, and in testing advice."""
    spent = Counter[str]()

    def timed(function: Callable[..., Any], account: str) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            start = time.process_time()
            result = function(*arguments)
            spent[account] += time.process_time() - start
            return result

        return call

    stages = [(analysing, name, "argumentation") for name in ("assemble", "compile_program", "run_checks")]
    with ExitStack() as stack:
        for module, name, account in [*stages, (adviser, "verify_advice", "verification")]:
            stack.enter_context(patch.object(module, name, timed(getattr(module, name), account)))
        yield spent


def measure(setting: str, train: pd.DataFrame, test: pd.DataFrame, trials: int, seed: int) -> Result:
    """One search on a fresh store, and its model's score on the test rows."""
    with tempfile.TemporaryDirectory() as folder:
        train.to_csv(Path(folder, "train.csv"), index=False)
        (path := Path(folder, "rules.hamlet")).write_text(SPACE + PKB * ("PKB" in setting))
        read = analyze(path, trials=trials, seed=seed)  # reading the table is no argumentation
        curve, start = [], time.process_time()

        def follow(event: Remark | Progress) -> None:
            if isinstance(event, Progress) and event.best:
                curve.append((time.process_time() - start, event.best.score))

        with stopwatches() as spent:
            analysis = analysing.analyze_source(read.root, read.options, lambda _: read.profile)
            if "IKA" in setting:
                analysis, result = run_rounds(analysis, RunOptions(), ROUNDS, InlinePool(), follow, Event())
            else:
                result = run_search(analysis, RunOptions(jobs=0), on_progress=follow)
        total = time.process_time() - start
    with warnings.catch_warnings(action="ignore"):  # test rows have categories that the sample lacks
        predicted = pd.Series(result.model.predict(test.drop(columns="class"))).astype(str)
    score = balanced_accuracy_score(test["class"].astype(str), predicted)
    learned = sum(rule.origin is Origin.LEARNED for rule in analysis.program.rules)
    return Result(score, curve, learned, total, spent["argumentation"], spent["verification"])


def draw(results: dict[str, dict[str, Result]], output: Path) -> None:
    """A column for each table, and a row for each of the paper's Figures 5, 6 and 8."""
    figure = Figure(figsize=(3.3 * len(results), 8.5), layout="constrained")
    grid = figure.subplots(3, len(results), squeeze=False)
    for (table, own), (scores, curves, times) in zip(results.items(), grid.T, strict=True):
        scores.bar_label(
            scores.bar(list(own), [r.test for r in own.values()], color=list(SETTINGS.values())), fmt="%.3f"
        )
        scores.set(title=table, ylim=(0, 1.08))
        for setting, result in own.items():
            curves.step(*zip(*result.curve, strict=True), where="post", color=SETTINGS[setting], label=setting)
        curves.set(xlabel="CPU seconds")
        below = [0.0] * len(own)
        parts = {
            ("search", "#c8d1da"): [r.total - r.verification - r.argumentation for r in own.values()],
            ("testing advice", "#56b4e9"): [r.verification for r in own.values()],
            ("argumentation", "#d55e00"): [r.argumentation for r in own.values()],
        }
        for (label, colour), seconds in parts.items():
            bars = times.bar(list(own), seconds, bottom=below, color=colour, label=label)
            below = [one + other for one, other in zip(below, seconds, strict=True)]
        times.bar_label(bars, [f"{r.argumentation / r.total:.2%}" for r in own.values()], color="#d55e00")
        times.set(ylim=(0, 1.15 * max(below)))
    for axes, label in zip(
        grid[:, 0], ["balanced accuracy on test rows", "best validation score", "CPU seconds"], strict=True
    ):
        axes.set_ylabel(label)
    grid[1, 0].legend(loc="lower right")
    figure.legend(*grid[2, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    output.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(output, dpi=80)


def _results(table: str, options: argparse.Namespace) -> Iterator[tuple[str, Result]]:
    frame = pd.read_csv(options.data / f"{table}.csv")
    size = min(options.rows, int(0.7 * len(frame)))
    train, test = train_test_split(frame, train_size=size, random_state=options.seed, stratify=frame["class"])
    for setting in SETTINGS:
        kept = options.resume and options.resume / f"{table}-{setting}-{options.trials}-{size}-{options.seed}.json"
        if kept and kept.exists():
            yield setting, Result(*json.loads(kept.read_text()))
            continue
        _warm_up()
        result = measure(setting, train, test, options.trials, options.seed)
        if kept:
            kept.parent.mkdir(parents=True, exist_ok=True)
            write_text(kept, json.dumps(result))
        print(f"{table}, {setting}: {result.test:.3f} in {result.total:.0f} s", file=sys.stderr, flush=True)
        yield setting, result


@cache
def _warm_up() -> None:
    """So that no setting pays for the imports."""
    frame = load_iris(as_frame=True).frame.rename(columns={"target": "class"})
    measure("IKA", frame, frame, 2 * ROUNDS, 0)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.experiment", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of CSV files, each with a `class` column")
    parser.add_argument("--tables", nargs="+", default=["wilt", "adult", "vehicle", "credit-g"], metavar="NAME")
    parser.add_argument("--trials", type=int, default=48, help="for each setting, over all rounds (the paper: 500)")
    parser.add_argument("--rows", type=int, default=1500, help="the most to learn from; the others are test rows")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", type=Path, default=Path("build/experiment.png"))
    parser.add_argument("--resume", type=Path, metavar="FOLDER", help="keep each result here, and reuse those it has")
    options = parser.parse_args()
    results = {table: dict(_results(table, options)) for table in options.tables}
    rows = [
        [
            table,
            *(f"{r.test:.3f} ({r.curve[-1][1]:.3f})" for r in own.values()),
            f"{own['IKA'].learned}, {own['PKB+IKA'].learned}",
            f"{max(r.argumentation / r.total for r in own.values()):.2%}",
        ]
        for table, own in results.items()
    ]
    print_table(["Table", *SETTINGS, "Rules learned", "Argumentation, at most"], rows)
    every = [result for own in results.values() for result in own.values()]
    argued, total = sum(r.argumentation for r in every), sum(r.total for r in every)
    print(f"\nArgumentation took {argued:.2f} of {total:.0f} CPU seconds ({argued / total:.2%}).")
    draw(results, options.plot)


if __name__ == "__main__":
    main()
