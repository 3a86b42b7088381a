"""The longest plan of examples/circles.hamlet, with shared prefixes and without.

    python -m benchmarks.synthesis [--data circles.tsv --target y] [--rounds N]

Without sharing, each candidate is built from the table on its own, and scored if its conditions hold. It either fits
its steps again for each condition and for the model, as the paper's system does, or keeps them for its own use.
All run in this process, on one thread, on a table that has been read, and must agree.

Most of the time goes to LightGBM on Gram matrices. Sharing saves one such fit of four, so the rest is shown apart.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import partial, wraps
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
from lightgbm import LGBMClassifier
from threadpoolctl import threadpool_limits

from benchmarks.timing import duration, print_table
from hamlet_core import Analysis, analyze, synthesize
from hamlet_core.data.dataset import Dataset, load_dataset
from hamlet_core.data.folds import make_folds
from hamlet_core.search.evaluation import Job, Problem, evaluate
from hamlet_core.search.preconditions import needs_of
from hamlet_core.search.preparation import make_builder, make_problem
from hamlet_core.search.scoring import mean_score
from hamlet_core.search.traits import shape_of
from hamlet_core.space.configuration import Configuration
from hamlet_core.synthesis.tree import sprout

RULES = Path(__file__).parent.parent / "examples" / "circles.hamlet"
PLAN = ("feature_generation", "feature_generation", "reduction", "classification")

Scores = dict[Configuration, float | None]


class Timing(NamedTuple):
    """One contender's turn. `rest` is the seconds outside LightGBM's fits."""

    scores: Scores
    seconds: float
    rest: float


class Forgetful(Problem):
    """Keeps no prefix at all."""

    @contextmanager
    def prefixes(self, rung: int) -> Iterator[None]:
        yield None


def with_sharing(analysis: Analysis, dataset: Dataset) -> Scores:
    """As `hamletc synth` does it."""
    return {node.configuration: node.score for node in synthesize(analysis, jobs=0, dataset=dataset).pipelines}


def without_sharing(analysis: Analysis, dataset: Dataset, kind: type[Problem]) -> Scores:
    """The same candidates, each with a problem of its own."""
    problem = make_problem(analysis, dataset, make_folds(dataset, analysis.settings), make_builder(analysis))
    given = {part.name: getattr(problem, part.name) for part in fields(problem) if part.init}
    del given["verdicts"]
    scores = {}
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for node in sprout(analysis, PLAN, shape_of(dataset)).pipelines():
            job = Job(node.configuration, needs=needs_of(analysis.space, node.configuration))
            if (outcome := evaluate(kind(**given), job)).state != "pruned":
                scores[node.configuration] = mean_score(outcome.folds)
    return scores


def timed(contender: Callable[[], Scores]) -> Timing:
    """One turn, with a clock on LightGBM's fits too."""
    fit, fits = LGBMClassifier.fit, list[float]()

    @wraps(fit)
    def clocked(*arguments: Any, **options: Any) -> Any:
        start = perf_counter()
        fitted = fit(*arguments, **options)
        fits.append(perf_counter() - start)
        return fitted

    with patch.object(LGBMClassifier, "fit", clocked):
        start = perf_counter()
        scores = contender()
        seconds = perf_counter() - start
    return Timing(scores, seconds, seconds - sum(fits))


def main() -> None:
    """Time each in turn, and print the ratios."""
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, help="a table in place of the generated one")
    parser.add_argument("--target")
    parser.add_argument("--rounds", type=int, default=2)
    args = parser.parse_args()
    analysis, short = (analyze(RULES, data=args.data, target=args.target, plan=plan) for plan in (PLAN, PLAN[2:]))
    dataset = load_dataset(analysis.settings)
    with_sharing(short, dataset)  # pays for the imports
    contenders = {
        "Shared by all pipelines": partial(with_sharing, analysis, dataset),
        "Kept within one pipeline": partial(without_sharing, analysis, dataset, Problem),
        "Never kept": partial(without_sharing, analysis, dataset, Forgetful),
    }
    rounds = [[timed(contender) for contender in contenders.values()] for _ in range(args.rounds)]
    shared, *others = (turn.scores for turns in rounds for turn in turns)
    for other in others:
        # PCA's third component of a Gram matrix of rank 2 is rounding noise, so scores may differ a little.
        if other.keys() != shared.keys() or any(abs((other[c] or 0) - (shared[c] or 0)) > 0.03 for c in shared):
            raise SystemExit("they do not agree on the pipelines and their scores")
    times = np.median([[(turn.seconds, turn.rest) for turn in turns] for turns in rounds], axis=0)
    rows = (
        (
            name,
            len(shared),
            duration(whole),
            f"{whole / times[0, 0]:.1f}x",
            duration(rest),
            f"{rest / times[0, 1]:.1f}x",
        )
        for name, (whole, rest) in zip(contenders, times, strict=True)
    )
    print_table(["Prefixes are", "Pipelines", "Time", "Ratio", "Outside LightGBM's fits", "Ratio"], rows)


if __name__ == "__main__":
    main()
