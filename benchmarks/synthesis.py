"""The longest plan of examples/circles.hamlet, with shared prefixes and without.

    python -m benchmarks.synthesis [--data circles.tsv --target y] [--rounds N]

Without sharing, each candidate is built from the table on its own: its steps are fitted once, its conditions are
judged on them, and its model is scored if they hold. Both run in this process, on one thread, and must agree.
"""

import argparse
import warnings
from dataclasses import replace
from math import isclose
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.timing import duration, print_table, side_by_side
from hamlet_core import Analysis, analyze, synthesize
from hamlet_core.data.dataset import load_dataset
from hamlet_core.data.folds import make_folds
from hamlet_core.search.evaluation import Job, evaluate
from hamlet_core.search.preconditions import needs_of
from hamlet_core.search.preparation import make_builder, make_problem
from hamlet_core.search.scoring import mean_score
from hamlet_core.search.traits import shape_of
from hamlet_core.space.configuration import Configuration
from hamlet_core.synthesis.tree import sprout

RULES = Path(__file__).parent.parent / "examples" / "circles.hamlet"
PLAN = ("feature_generation", "feature_generation", "reduction", "classification")

Scores = dict[Configuration, float | None]


def with_sharing(analysis: Analysis) -> Scores:
    """As `hamletc synth` does it."""
    return {node.configuration: node.score for node in synthesize(analysis, jobs=0).pipelines}


def without_sharing(analysis: Analysis) -> Scores:
    """The same candidates, each with a problem that remembers nothing."""
    dataset = load_dataset(analysis.settings)
    problem = make_problem(analysis, dataset, make_folds(dataset, analysis.settings), make_builder(analysis))
    scores = {}
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for node in sprout(analysis, PLAN, shape_of(dataset)).pipelines():
            job = Job(node.configuration, needs=needs_of(analysis.space, node.configuration))
            if (outcome := evaluate(replace(problem, verdicts={}), job)).state != "pruned":
                scores[node.configuration] = mean_score(outcome.folds)
    return scores


def main() -> None:
    """Time both, and print the ratio."""
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, help="a table in place of the generated one")
    parser.add_argument("--target")
    parser.add_argument("--rounds", type=int, default=1)
    args = parser.parse_args()
    analysis = analyze(RULES, data=args.data, target=args.target, plan=PLAN)
    with_sharing(analyze(RULES, data=args.data, target=args.target, plan=PLAN[-1:]))  # pays for the imports
    shared, apart = Scores(), Scores()
    seconds = side_by_side(
        {
            "shared": lambda: shared.update(with_sharing(analysis)),
            "apart": lambda: apart.update(without_sharing(analysis)),
        },
        args.rounds,
    )
    if shared.keys() != apart.keys() or not all(isclose(shared[c] or 0, apart[c] or 0, abs_tol=1e-6) for c in shared):
        raise SystemExit("the two do not agree on the pipelines and their scores")
    row = len(shared), *map(duration, seconds.values()), f"{seconds['apart'] / seconds['shared']:.1f}x"
    print_table(["Pipelines", "Shared prefixes", "Each on its own", "Ratio"], [row])


if __name__ == "__main__":
    main()
