"""Deep features against Featuretools: the same features, equal values, and the time that each takes.

    python -m benchmarks.deep_features [--rows 1000000] [--rounds 3]

Featuretools pins an older pandas, so the first run installs it into .tools/featuretools. Each side runs in a fresh
process and is timed from data frames in memory to the finished matrix, without its imports.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from benchmarks.timing import duration, print_table

ROOT = Path(__file__).parent.parent
PEER = ROOT / ".tools" / "featuretools"
AGGREGATIONS = {name: name for name in ("count", "sum", "mean", "std", "min", "max")} | {"distinct": "num_unique"}
RULES = """
step(synthesis). operator(synthesis, dfs).
key(main, "customer_id"). key(orders, "order_id"). key(items, "item_id"). key(products, "product_id").
link(orders, "customer_id", main). link(items, "order_id", orders). link(items, "product_id", products).
primitive(identity, numeric). primitive(count, rows). primitive(distinct, categorical).
primitive(sum, numeric). primitive(mean, numeric). primitive(std, numeric).
primitive(min, numeric). primitive(max, numeric).
ignore("orders.placed"). ignore("items.shipped"). ignore("reviewed").
"""
TIMED = """
time_column(main, "reviewed"). time_column(orders, "placed"). time_column(items, "shipped"). static(products).
"""


def make_tables(rows, cutoffs, keys):
    """Customers, orders, `rows` items and products, with gaps. With `cutoffs`, so many different review days."""
    rng = np.random.default_rng(0)
    customers, orders, products = max(20, rows // 50), rows // 5, max(20, rows // 500)
    start, day = np.datetime64("2024-01-01T00:00:00"), np.timedelta64(86_400, "s")
    placed, order = rng.integers(0, 365, orders), rng.integers(0, orders, rows)
    columns = {
        "main": {
            "customer_id": np.arange(customers),
            "age": rng.integers(18, 90, customers),
            "reviewed": start + day * (365 - rng.integers(0, cutoffs or 1, customers) * (240 // (cutoffs or 1))),
        },
        "orders": {
            "order_id": np.arange(orders),
            "customer_id": rng.integers(0, customers, orders),
            "placed": start + day * placed,
            "postage": rng.gamma(2, 2, orders),
            "channel": pd.Categorical(rng.choice(["web", "app", "phone"], orders)),
        },
        "items": {
            "item_id": np.arange(rows),
            "order_id": order,
            "product_id": rng.integers(0, products, rows),
            "shipped": start + day * (placed[order] + rng.integers(0, 30, rows)),
            "price": np.where(rng.random(rows) < 0.02, np.nan, rng.lognormal(3, 1, rows)),
            "quantity": rng.integers(1, 9, rows),
        },
        "products": {"product_id": np.arange(products), "weight": rng.gamma(2, 1, products)},
    }
    for table in columns.values() if keys == "text" else ():
        table |= {name: [f"{name[0]}-{n:07}" for n in table[name].tolist()] for name in table if name.endswith("_id")}
    return {name: pd.DataFrame(table) for name, table in columns.items()}


def with_hamlet(tables, timed, _):
    from hamlet_core import DeepFeatures

    start = time.perf_counter()
    main = tables.pop("main")
    deep = DeepFeatures(RULES + TIMED * timed, tables=tables, depth=3)
    matrix = deep.fit_transform(main)
    return time.perf_counter() - start, matrix, deep.blueprint_


def with_featuretools(tables, timed, blueprint):
    """It is handed the very features that HAMLET listed, and so spends nothing on finding them."""
    import featuretools as ft

    primitives = ft.primitives.get_aggregation_primitives()
    primitives["num_unique"].default_value = 0  # over no rows; its own choice is a gap
    (_, links, *_), _, features = blueprint
    keys = {"main": "customer_id", "orders": "order_id", "items": "item_id", "products": "product_id"}
    times = {"orders": "placed", "items": "shipped"} if timed else {}
    cutoffs = tables["main"][["customer_id", "reviewed"]].rename(columns={"reviewed": "time"})
    start = time.perf_counter()
    entities = ft.EntitySet("shop")
    for name, table in tables.items():
        entities.add_dataframe(table, name, index=keys[name], time_index=times.get(name))
    for child, column, parent in links:
        entities.add_relationship(parent, keys[parent], child, column)

    def translated(feature, table):
        name, how, _, inputs, link, _ = feature
        if how == "<column>":
            return ft.IdentityFeature(entities[table].ww[name])
        child, _, parent = links[link]
        if how == "<parent>":
            return ft.DirectFeature(translated(inputs[0], parent), table)
        base = translated(inputs[0], child) if inputs else ft.IdentityFeature(entities[child].ww[keys[child]])
        return ft.AggregationFeature(base, table, primitives[AGGREGATIONS[how]])

    wanted = [translated(feature, "main") for feature in features]
    options = {"cutoff_time": cutoffs, "include_cutoff_time": False} if timed else {}
    matrix = ft.calculate_feature_matrix(wanted, entities, **options).sort_index()
    return time.perf_counter() - start, matrix.astype("Float64").to_numpy(float, na_value=np.nan), blueprint


def work(side, rows, cutoffs, keys, folder):
    """One side's turn, in its own process."""
    warnings.simplefilter("ignore")
    listing = Path(folder, "features.json")
    contender = with_hamlet if side == "hamlet" else with_featuretools
    blueprint = json.loads(listing.read_text()) if side != "hamlet" else None
    seconds, matrix, blueprint = contender(make_tables(int(rows), int(cutoffs), keys), int(cutoffs) > 0, blueprint)
    listing.write_text(json.dumps(blueprint))
    np.save(Path(folder, side), matrix)
    print(seconds)


def peer_python():
    python, ready = PEER / "bin" / "python", PEER / "ready"
    if not ready.exists():
        uv, packages = [sys.executable, "-m", "uv", "--quiet"], ["featuretools==1.31.0", "pandas<3", "setuptools<80"]
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, PEER], check=True)
        subprocess.run([*uv, "pip", "install", "--compile-bytecode", "--python", python, *packages], check=True)
        ready.touch()
    return python


def compare(rows, cutoffs, keys, rounds):
    pythons = {"hamlet": sys.executable, "featuretools": peer_python()}
    seconds = {side: [] for side in pythons}
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(rounds):
            for side, python in pythons.items():
                case = side, str(rows), str(cutoffs), keys, folder
                command = [python, "-m", "benchmarks.deep_features", "--work", *case]
                seconds[side].append(float(subprocess.check_output(command, cwd=ROOT, text=True)))
        ours, theirs = (np.load(Path(folder, f"{side}.npy")) for side in pythons)
        names = [name for name, *_ in json.loads(Path(folder, "features.json").read_text())[2]]
    equal = np.isclose(ours, theirs, rtol=1e-7, atol=1e-7, equal_nan=True).all(axis=0)
    for name in np.array(names)[~equal]:
        print(f"differs: {name}", file=sys.stderr)
    mine, peer = (median(seconds[side]) for side in pythons)
    shown = f"{rows:,}", cutoffs or "none", keys, f"{equal.sum()} of {len(names)}"
    return *shown, duration(mine), duration(peer), f"{peer / mine:.1f}x"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the largest table")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--work", nargs=5, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.work:
        return work(*args.work)
    cases = [(args.rows // 100, 0, "numbers"), (args.rows, 0, "numbers"), (args.rows, 12, "numbers")]
    cases += [(args.rows, 0, "text")]
    header = "Items", "Cutoff times", "Keys", "Features equal", "HAMLET", "Featuretools", "Ratio"
    return print_table(header, (compare(*case, args.rounds) for case in cases))


if __name__ == "__main__":
    main()
