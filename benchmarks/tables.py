"""Time and peak memory of loading a table and of predicting it, as the rows grow.

    python -m benchmarks.tables [--rows 10000 100000 1000000]

Each contender is a whole process, imports included. `pandas.read_csv` only parses, so it is the floor; the
scikit-learn recipe also turns the table into numbers, though it has to be told what each column is.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from benchmarks.timing import HAMLETC, duration, print_table, process

_ROUNDS = 3

# A process of its own writes the table: a child's peak memory counts from its parent's.
MAKE = """
import sys, numpy as np, pandas as pd
rows, rng = int(sys.argv[2]), np.random.default_rng(0)
table = pd.DataFrame({f"x{at}": rng.normal(100, 30, rows).round(2) for at in range(8)})
table["x7"] = table["x7"].mask(rng.random(rows) < 0.05)
table["customer"] = [f"C-{number:08}" for number in rng.permutation(rows)]
table["calls"] = rng.poisson(3, rows)
table["joined"] = np.datetime64("2020-01-01") + rng.integers(1500, size=rows)
table["region"] = rng.choice([f"region {letter}" for letter in "abcdefghijkl"], rows)
table["plan"] = rng.choice(["basic", "plus", "family"], rows)
table["churn"] = np.where(table["x0"] + 10 * table["calls"] + rng.normal(0, 30, rows) > 170, "yes", "no")
table.to_csv(sys.argv[1], index=False)
"""
_READ_CSV = "import sys, pandas; pandas.read_csv(sys.argv[1])"
_LOAD = """
import sys, pathlib
from hamlet_core.data.dataset import load_dataset
from hamlet_core.knowledge.profile import DataRequest
from hamlet_core.knowledge.settings import Settings
load_dataset(Settings("classification", "accuracy", DataRequest(pathlib.Path(sys.argv[1]), "churn")))
"""
_READ_WITH_DATES = """
import sys, joblib, pandas as pd
table = pd.read_csv(sys.argv[1], parse_dates=["joined"]).drop(columns="customer")
joined, y = table.pop("joined").dt, table.pop("churn")
table = table.assign(year=joined.year, month=joined.month, day=joined.day, weekday=joined.weekday)
"""
_ENCODER = """
from sklearn.compose import make_column_transformer
from sklearn.preprocessing import OneHotEncoder
encoder = make_column_transformer(
    (OneHotEncoder(handle_unknown="ignore", sparse_output=False), ["region", "plan"]), remainder="passthrough"
)
"""
_RECIPE_LOAD = _READ_WITH_DATES + _ENCODER + "encoder.fit_transform(table)"
_RECIPE_FIT = f"""{_READ_WITH_DATES}{_ENCODER}
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
joblib.dump(make_pipeline(encoder, SimpleImputer(), DecisionTreeClassifier(max_depth=6)).fit(table, y), sys.argv[2])
"""
_RECIPE_PREDICT = f"""{_READ_WITH_DATES}
pd.DataFrame({{"prediction": joblib.load(sys.argv[2]).predict(table)}}).to_csv(sys.argv[3], index=False)
"""
# The same small model on both sides, so that the time is the table's.
_RULES = """
step(imputation). operator(imputation, simple_imputer).
step(classification). operator(classification, dt).
hyperparameter(dt, max_depth, choice). domain(dt, max_depth, [6]).
fill :=> mandatory([imputation], dt).
dataset("training.csv", "churn").
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    sizes = parser.parse_args().rows
    python = (sys.executable, "-c")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["HAMLET_CACHE_DIR"] = name
        tables = {rows: folder / f"{rows}.csv" for rows in sizes}
        training, rules, ours, theirs, out = map(
            folder.joinpath, ["training.csv", "rules.hamlet", "ours.joblib", "theirs.joblib", "out.csv"]
        )
        for rows, table in [(5000, training), *tables.items()]:
            process(*python, MAKE, table, rows)
        header = ["Rows", "Contender", "Time", "Peak memory", "Time / hamletc's"]
        loading = {
            rows: {
                "hamletc: load": (*python, _LOAD, table),
                "pandas.read_csv alone": (*python, _READ_CSV, table),
                "read_csv, ColumnTransformer": (*python, _RECIPE_LOAD, table),
            }
            for rows, table in tables.items()
        }
        print_table(header, _compare(loading))
        rules.write_text(_RULES)
        process(HAMLETC, "run", rules, "--trials", 1, "-o", ours)
        process(*python, _RECIPE_FIT, training, theirs)
        predicting = {
            rows: {
                "hamletc predict": (HAMLETC, "predict", ours, table, "-o", out),
                "read_csv, Pipeline.predict, to_csv": (*python, _RECIPE_PREDICT, table, theirs, out),
            }
            for rows, table in tables.items()
        }
        print_table(header, _compare(predicting))


def _compare(contests: Mapping[int, Mapping[str, Sequence[object]]]) -> Iterator[list[str]]:
    """The median of rounds in which the contenders take turns. The first contender is ours."""
    for rows, commands in contests.items():
        rounds = [[process(*command) for command in commands.values()] for _ in range(_ROUNDS)]
        costs = [sorted(own)[_ROUNDS // 2] for own in zip(*rounds, strict=True)]
        for name, (seconds, peak, _) in zip(commands, costs, strict=True):
            yield [f"{rows:,}", name, duration(seconds), f"{peak / 1e6:,.0f} MB", f"{seconds / costs[0].seconds:.2f}"]


if __name__ == "__main__":
    main()
