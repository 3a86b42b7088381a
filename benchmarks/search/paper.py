"""The HAMLET paper's search: BlendSearch over the whole space, rejecting defeated pipelines after sampling them.

It builds pipelines and folds with our code, so that only the search differs. Folds run on all the cores.
"""

import json
import logging
import sys
import time
from contextlib import suppress
from functools import cache
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from flaml import BlendSearch, tune
from pebble import ProcessPool
from sklearn.metrics import balanced_accuracy_score

from hamlet_core import Status, analyze
from hamlet_core.data.dataset import load_dataset
from hamlet_core.data.folds import make_folds
from hamlet_core.search.operators import Builder
from hamlet_core.space.configuration import Configuration, Domain, Stage
from hamlet_core.space.space import Space


@cache
def _problem() -> tuple[Any, ...]:
    analysis = analyze(Path("rules.hamlet"))
    dataset = load_dataset(analysis.settings)
    builder = Builder(analysis.space.task, analysis.settings.seed)
    return analysis, dataset, make_folds(dataset, analysis.settings).splits, builder


def _fold_score(configuration: Configuration, fold: int) -> float:
    _, dataset, splits, builder = _problem()
    train, test = splits[fold]
    fitted = builder.fit(configuration, dataset.X[train], dataset.y[train])
    predicted = fitted.outputs(dataset.X[test], len(dataset.labels)).argmax(axis=1)
    return float(balanced_accuracy_score(dataset.y[test], predicted))


def _sampler(domain: Domain) -> Any:
    if domain.kind == "choice":
        return tune.choice(list(domain.values))
    low, high = domain.bounds
    return getattr(tune, domain.kind)(low, high + domain.integral)


def _search_space(space: Space) -> dict[str, Any]:
    choices: dict[str, Any] = {"order": tune.choice([" ".join(order) for order in permutations(space.steps)])}
    for step, operators in space.operators.items():
        options = [{"operator": o, **{name: _sampler(d) for name, d in space.domains[o].items()}} for o in operators]
        choices[step] = tune.choice(options if step == space.task else [{"operator": ""}, *options])
    return choices


def _configuration(point: dict[str, Any], task: str) -> Configuration:
    stages = []
    for step in [*point["order"].split(), task]:
        values = {name: value.item() if isinstance(value, np.generic) else value for name, value in point[step].items()}
        if operator := values.pop("operator"):
            stages.append(Stage(step, operator, tuple(sorted(values.items()))))
    return Configuration(tuple(stages))


def main(deadline: float, cores: int) -> None:
    """Writes curve.json: when each best validation score was reached. Prints the time at which the model was ready."""
    logging.disable()
    analysis, dataset, splits, builder = _problem()
    space, found = analysis.space, []

    def objective(point: dict[str, Any]) -> dict[str, float]:
        configuration = _configuration(point, space.task)
        if space.status(configuration.pipeline) is not Status.DEFEATED:
            folds = [pool.schedule(_fold_score, (configuration, fold)) for fold in range(len(splits))]
            with suppress(Exception):  # a pipeline that fails, or that the deadline cuts off, scores nothing
                score = float(np.mean([fold.result(max(0, deadline - time.time())) for fold in folds]))
                found.append((score, time.time(), configuration))
                return {"score": score}
            for fold in folds:
                fold.cancel()
        return {"score": 0.0}

    with ProcessPool(cores) as pool:
        seconds = deadline - time.time()
        goal = {"metric": "score", "mode": "max", "time_budget_s": seconds, "num_samples": -1}
        searcher = BlendSearch(space=_search_space(space), seed=analysis.settings.seed, **goal)
        tune.run(objective, search_alg=searcher, verbose=0, **goal)
    Path("curve.json").write_text(json.dumps([(when, score) for score, when, _ in found]))
    test = dataset.encoding.transform(dataset.encoding.read(Path("test.csv")))
    predicted = np.zeros(len(test), dtype=int)
    if found:
        fitted = builder.fit(max(found, key=lambda trial: trial[0])[2], dataset.X, dataset.y)
        predicted = fitted.outputs(test, len(dataset.labels)).argmax(axis=1)
    pd.DataFrame({"prediction": np.array(dataset.labels)[predicted]}).to_csv("predictions.csv", index=False)
    print(f"\n{time.time()}")


if __name__ == "__main__":
    main(float(sys.argv[1]), int(sys.argv[2]))
