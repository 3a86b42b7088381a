"""Run both methods on the same trials, and count what they find and what holds. No figure depends on the clock."""

import argparse
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from pathlib import Path
from threading import Event

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.advice.oracle import MARGIN, Oracle
from benchmarks.advice.tables import SPACE, Planted, planted
from benchmarks.timing import print_table
from hamlet_core import analyze
from hamlet_core.analysis import Analysis
from hamlet_core.recommend.advice import paper_advice
from hamlet_core.recommend.adviser import Adviser
from hamlet_core.recommend.records import Recommendation
from hamlet_core.recommend.screening import implies
from hamlet_core.recommend.storage import all_advice
from hamlet_core.search.run import RunOptions, run_search
from hamlet_core.space.constraints import Constraint
from hamlet_core.space.space import Space

Offers = dict[str, list[Recommendation]]


def offers(source: Planted, seed: int, trials: int, *, shuffled: bool) -> tuple[Analysis, str, Offers]:
    """The algorithm that wins one run, and all that each method then offers."""
    with tempfile.TemporaryDirectory() as folder:
        source.table(np.random.default_rng([seed, 1]), shuffled=shuffled).to_csv(Path(folder, "table.csv"), index=False)
        (path := Path(folder, "rules.hamlet")).write_text(SPACE.replace("TASK", source.task))
        analysis = analyze(path, trials=trials, seed=seed)
        best = run_search(analysis, RunOptions(jobs=0, guest=Adviser(Event()))).best.configuration
        return (
            analysis,
            best.pipeline.algorithm,
            {"verified": all_advice(analysis), "paper": [r for r in paper_advice(analysis) if not r.known]},
        )


def states(rule: Constraint, truth: Constraint, space: Space) -> bool:
    """Whether the rule says the truth, alone or among other things. A ban on the algorithm does not count."""
    return rule.kind == truth.kind and bool(rule.items) and implies(space, rule, truth)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.advice", description=__doc__)
    parser.add_argument("--tables", type=int, default=24)
    parser.add_argument("--trials", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1200, help="that of the first table")
    options = parser.parse_args()
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    kinds = Counter[str]()
    for seed in range(options.seed, options.seed + options.tables):
        source = planted(seed)
        kinds[source.kind] += 1
        analysis, winner, offered = offers(source, seed, options.trials, shuffled=False)
        oracle = Oracle(source, analysis.space, seed)
        for method, rules in offered.items():
            judged = [oracle.judge(rule) for rule in rules]
            truths = source.truth, source.truth._replace(scope=winner)
            found = any(states(rule.constraint, truth, analysis.space) for rule in rules for truth in truths)
            counts[method].update({source.kind: found, "found": found, "offered": len(rules)})
            counts[method].update(holds=sum(j.holds for j in judged), harms=sum(j.loss > MARGIN for j in judged))
            false = [(r.conclusion, j) for r, j in zip(rules, judged, strict=True) if not j.holds]
            listed = "".join(f"\n  {rule} gains {j.gain:.3f}, loses {j.loss:.3f}" for rule, j in false)
            if method == "verified":
                state = "found" if found else "MISSED"
                print(f"{seed} {source.kind}: {state}; {len(rules)} offered{listed}", file=sys.stderr, flush=True)
        for method, rules in offers(source, seed, options.trials, shuffled=True)[-1].items():
            counts[method]["fooled"] += bool(rules)

    def row(title: str, key: str, total: int | None = None) -> list[str]:
        shares = ((own[key], own["offered"] if total is None else total) for own in counts.values())
        return [title, *(f"{part} of {whole} ({part / max(1, whole):.0%})" for part, whole in shares)]

    rows = [row("Truths found", "found", options.tables), *(row(f"… {k}", k, total) for k, total in kinds.items())]
    rows += [row("Rules that hold on fresh data", "holds"), row("Rules that defeat a better pipeline", "harms")]
    print_table(["", *counts], [*rows, row("Runs on shuffled labels that offer a rule", "fooled", options.tables)])


if __name__ == "__main__":
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        main()
