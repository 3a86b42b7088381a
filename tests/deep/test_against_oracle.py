"""Random schemas, with loops, gaps, orphans and equal times, against the plain meaning of each feature's name."""

from random import Random

import numpy as np
import pandas as pd
import pytest

from hamlet_core import DeepFeatures
from hamlet_core.synthesis.deep import engine, groups
from tests.deep.oracle import World

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

MORE = ("median", "product", "difference", "ratio", "absolute", "distinct")


def random_world(seed):
    rng = Random(seed)
    names = ["main", "a", "b", "c"][: rng.randint(2, 4)]
    pairs = [rng.sample([name, rng.choice(names[:at])], 2) for at, name in enumerate(names) if at]
    pairs += [rng.choices(names, k=2) for _ in range(rng.randint(0, 2))]
    links = [(child, f"to{at}", parent) for at, (child, parent) in enumerate(pairs)]
    timed = {name for name in names if rng.random() < (0.8 if name == "main" else 0.55)}
    sizes = {name: rng.randint(4, 9) for name in names}

    def cell(*options):
        return None if rng.random() < 0.12 else rng.choice(options)

    tables = {}
    for name in names:
        rows = tables[name] = []
        for at in range(sizes[name]):
            row = {"id": at, "x": cell(-2.5, 0, 1, 3, 7.25), "w": rng.randint(-3, 3), "kind": cell("p", "q", "r")}
            row |= {"y": rng.random(), "secret": rng.random()} | ({"t": cell(*range(8))} if name in timed else {})
            rows.append(row | {k: cell(*range(sizes[parent] + 1)) for child, k, parent in links if child == name})
        rows[0] |= {k: 0 for child, k, _ in links if child == name}
        rows[0]["x"], rows[1]["x"] = 1, 3
        if name in timed:
            rows[0]["t"], rows[1]["t"] = 0, 1
    if rng.random() < 0.5:  # one customer at several times
        tables["main"][-1]["id"] = tables["main"][-2]["id"] = 0
    return World(tables, links, timed, rng.choice([0, 0, 1, 2]) if "main" in timed else 0)


def transformer(world, **options):
    rules = [f'key({name}, "id").' for name in world.tables] + [f"primitive({name}, numeric)." for name in MORE]
    rules += [f'link({child}, "{column}", {parent}).' for child, column, parent in world.links]
    rules += [f'time_column({name}, "t").' if name in world.timed else f"static({name})." for name in world.tables]
    rules += ['dataset("unread.csv", "y"). ignore("secret").', f"horizon({world.horizon})." * bool(world.horizon)]
    tables = {name: pd.DataFrame(rows) for name, rows in world.tables.items()}
    return tables.pop("main"), DeepFeatures("\n".join(rules), tables=tables, **options)


def compare(world, names, matrix, rows):
    expected = np.array([[world.feature(name, row) for name in names] for row in rows], dtype=float)
    wrong = ~np.isclose(matrix, expected, rtol=1e-9, atol=1e-7, equal_nan=True)
    assert not wrong.any(), [(names[at], row, matrix[row, at], expected[row, at]) for row, at in np.argwhere(wrong)[:3]]


def deep_sample(deep, seed, count):
    """The cap keeps the shallow features, so take some from all over a long list."""
    features = deep.blueprint_.features
    deep.blueprint_ = deep.blueprint_.keeping(Random(seed).sample(features, min(count, len(features))))
    return deep.get_feature_names_out()


@pytest.mark.parametrize("seed", range(24))
def test_each_feature_is_what_its_name_says(seed, monkeypatch):
    if seed % 3 == 0:
        monkeypatch.setattr(groups, "ROWS_AT_ONCE", 5)
        monkeypatch.setattr(engine, "_CELLS_AT_ONCE", 40)
    world = random_world(seed)
    main, deep = transformer(world, depth=3, max_features=2000)
    everything = deep.fit(main).get_feature_names_out()
    assert len(set(everything)) == len(everything)
    assert not [name for name in everything if "secret" in name or "y" in name]
    names = deep_sample(deep, seed, 80)
    compare(world, names, deep.transform(main), world.tables["main"])
    # New rows, in another batch, meet the same history.
    fresh = [row | {"t": 9, "x": 2.0} for row in world.tables["main"][2::-1]]
    compare(world, names, deep.transform(pd.DataFrame(fresh)), fresh)


@pytest.mark.parametrize("seed", range(100, 106))
def test_nothing_from_the_cutoff_on_and_no_target_changes_a_feature(seed):
    world = random_world(seed)
    if "main" not in world.timed:
        world.timed.add("main")
        for at, row in enumerate(world.tables["main"]):
            row["t"] = at
    main, deep = transformer(world, depth=3, max_features=2000)
    deep_sample(deep.fit(main), seed, 80)
    asked = main.assign(t=4 + world.horizon)
    before = deep.transform(asked)
    tables = {}
    for name, rows in world.tables.items():
        table = pd.DataFrame(rows).assign(y=0, secret=-1)
        if name in world.timed:
            future = ~(table["t"] < 4)
            table.loc[future, ["x", "w", "kind"]] = [1e6, -1000, "p"]
            table = table if seed % 2 else table[~future]
        tables[name] = table
    assert np.allclose(deep.transform(asked.assign(y=1, secret=5), tables), before, equal_nan=True)
