"""Writes the made-up tables of shop.hamlet into the folder `shop` beside this file.

Each customer is reviewed on one day. Whether they then stop buying depends on how often and how recently they had
ordered, and on how many of their items came late. The customers' own table says little about any of that.
"""

from pathlib import Path

import numpy as np
import pandas as pd

START = np.datetime64("2023-01-01")


def make_tables(customers=3000, seed=0):
    """The customers, their orders, and the items of those orders."""
    rng = np.random.default_rng(seed)
    joined, reviewed = rng.integers(0, 200, customers), rng.integers(365, 730, customers)
    age = rng.integers(18, 80, customers)
    lateness = rng.beta(1, 3, customers)

    buyer = np.repeat(np.arange(customers), rng.poisson(rng.gamma(3, 5, customers)))
    placed = rng.integers(joined[buyer], 900)
    order = np.repeat(np.arange(len(buyer)), 1 + rng.poisson(2, len(buyer)))
    late = rng.random(len(order)) < lateness[buyer[order]]

    past = placed < reviewed[buyer]
    latest = joined.copy()
    np.maximum.at(latest, buyer[past], placed[past])
    habit = np.log1p(np.bincount(buyer[past], minlength=customers))
    risk = 9 * lateness + (reviewed - latest) / 60 - 1.2 * habit - (age - 50) / 50 - 1.8
    churned = rng.random(customers) < 1 / (1 + np.exp(-risk))
    # Those who leave order nothing after their review. Features that looked past it would give the answer away.
    kept = past | ~churned[buyer]

    tables = {
        "customers": {
            "customer_id": 1000 + np.arange(customers),
            "joined": START + joined,
            "reviewed": START + reviewed,
            "age": age,
            "region": rng.choice(["north", "south", "east", "west"], customers),
            "churned": np.where(churned, "yes", "no"),
        },
        "orders": {
            "order_id": np.arange(len(buyer)),
            "customer_id": 1000 + buyer,
            "placed": START + placed,
            "channel": rng.choice(["web", "app", "phone"], len(buyer), p=[0.5, 0.4, 0.1]),
            "postage": rng.choice([0, 3.5, 7.9], len(buyer)),
        },
        "items": {
            "order_id": order,
            "price": rng.lognormal(3, 0.8, len(order)).round(2),
            "quantity": rng.geometric(0.6, len(order)),
            "delivery": np.where(late, "late", "on time"),
        },
    }
    rows = {"customers": slice(None), "orders": kept, "items": kept[order]}
    return {name: pd.DataFrame(columns).iloc[rows[name]] for name, columns in tables.items()}


if __name__ == "__main__":
    folder = Path(__file__).with_name("shop")
    folder.mkdir(exist_ok=True)
    for name, table in make_tables().items():
        table.to_csv(folder / f"{name}.csv", index=False)
        print(f"Wrote {len(table):,} rows to {folder / name}.csv")
