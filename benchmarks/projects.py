"""A seeded project of any size: a table, a rule file about it, and a history of trials.

Its shapes are unlike those of `rule_files` and `tables`, on which the product was tuned.
"""

import csv
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from random import Random

from hamlet_core.search.store import Store, store_path
from hamlet_core.space.configuration import Configuration

TARGET = "late"
_QUICK = ("dt", "lr", "lightgbm")  # so that the time of a search is not all the estimators'
_SPARE = ("minmax", "power_transformer", "quantile_transformer", "iterative_imputer", "smote", "pca")
_CARGO = ("glass", "grain", "steel, rolled", 'pipes 2"', "café", "timber", "wool", "paper", "salt", "fruit")


def write_table(path: Path, rows: int) -> None:
    """Shipments: keys, numbers with gaps, categories few and many, dates, and text that needs quotes."""
    rng = Random(0)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        sensors = [f"sensor {n}" for n in range(6)]
        writer.writerow(["id", "sent", "depot", "carrier", "cargo", "insured", "weight", "km", *sensors, TARGET])
        for row in range(rows):
            sent, carrier = date(2021, 1, 1) + timedelta(rng.randrange(900)), rng.randrange(5)
            weight, km = rng.lognormvariate(3, 1), rng.randrange(10, 3000)
            readings = [rng.gauss(0, 1) for _ in sensors]
            risk = km / 1500 + readings[0] * readings[1] + (carrier == 3) + (sent.weekday() > 4) + rng.gauss(0, 0.7)
            facts = [f"S{row:07}", sent, f"D{int(rng.paretovariate(0.5)) % 150}", "ABCDE"[carrier], rng.choice(_CARGO)]
            numbers = ["" if rng.random() < 0.04 else f"{number:.3f}" for number in (weight, km, *readings)]
            writer.writerow([*facts, rng.random() < 0.3, *numbers, "yes" if risk > 2.5 else "no"])


def rules(table: Path, statements: int) -> str:
    """Studies of six statements each, with variables, assumptions, undercuts and constraints that mostly differ."""
    rng = Random(0)
    head = ['use("hamlet:standard").', f'dataset("{table.name}", "{TARGET}").', "trials(4)."]
    head += ["validation(holdout(0.3)).", f"quick :=> only([{', '.join(_QUICK)}]).", ""]
    shared = ["credible : sample(S, N), N > 100, ~(withdrawn(S)) => credible(S).", ""]
    return "\n".join([*head, *shared, *(line for n in range(statements // 6) for line in _study(n, rng))])


def _study(n: int, rng: Random) -> Iterator[str]:
    study, algorithm = f"study{n}", rng.choice(_QUICK)
    yield f"% Study {n}, of {rng.randrange(2015, 2025)}"
    yield f"sample({study}, {rng.randrange(101, 9000)})."
    yield f"trust{n} : credible({study}) => trusted({study})."
    limits = f"[{rng.uniform(0.01, 0.05):.4f}, {rng.uniform(0.2, 0.3):.4f}]"
    yield f"rate{n} : trusted({study}), missing_values => restrict(lightgbm, learning_rate, {limits})."
    spare = ", ".join(sorted(rng.sample(_SPARE, rng.choice((1, 1, 2)))))
    yield f"skip{n} : trusted({study}), n_rows(N), N > {n} => forbidden([{spare}], lr)."
    if n % 10 == 7:  # an open conflict of its own
        yield f"doubt{n} :=> -trusted({study})."
        yield f"unsure{n} : -trusted({study}) => forbidden([rebalancing], {algorithm})."
    elif n % 10 == 8:
        yield f"flawed({study})."
        yield f"retract{n} : flawed({study}) -> undercut(trust{n})."
    else:
        yield f"replicate{n} : trusted({study}) => replicated({study})."
        yield f"leaf{n} : replicated({study}) => restrict(dt, min_samples_leaf, [1, {rng.randrange(20, 100)}])."
    yield ""


def add_history(rule_file: Path, trials: int) -> None:
    """Fill the store up to that many trials, with pruned variations of those that a run has left."""
    rng = Random(0)
    with Store(store_path(rule_file)) as store:
        real = [trial for trial in store.trials(store.runs()[-1].fingerprint) if trial.score]
        for number in range(store.count(), trials):
            trial, nudge = rng.choice(real), 1 - rng.random() / 100
            *steps, last = trial.configuration.stages
            values = tuple((name, value * nudge if isinstance(value, float) else value) for name, value in last.values)
            varied = Configuration((*steps, last._replace(values=values)))
            score = trial.score * nudge
            store.add_trial(trial._replace(configuration=varied, state="pruned", score=score, number=number), None)
