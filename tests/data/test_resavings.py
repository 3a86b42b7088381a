"""However a table is saved, training and prediction see the numbers of the clean file."""

import csv
import datetime
import io
import random

import duckdb
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

NUMBERS = {
    "plain": str,
    "exponent": "{:.10e}".format,
    "thousands": "{:,}".format,
    "accounting": lambda number: f"({-number:,})" if number < 0 else f"{number:,}",
}
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y%m%d", "%Y-%m-%d 00:00:00"]


def resaved(header, rows, rng):
    """The table's text under a random choice of habits."""

    def maybe():
        return rng.random() < 0.3

    separator, gap = rng.choice(",;\t|"), rng.choice(["", "NA", "?", "N/A", "NULL", "#N/A"])
    number, date, truth = rng.choice(list(NUMBERS.values())), rng.choice(DATES), rng.choice([str.upper, str.lower])
    marks = str.maketrans(".,", ",.") if maybe() else {}
    pad = " " if maybe() else ""

    def cell(value):
        if isinstance(value, bool):
            return truth(str(value))
        if isinstance(value, float):
            return number(value).translate(marks)
        if isinstance(value, datetime.date):
            return value.strftime(date)
        return gap if value is None else str(value)

    table = [header, *([cell(value) for value in row] for row in rows)]
    table = [[f"{pad}{text}{pad}" for text in row] + [""] * (len(pad) and len(gap) == 2) for row in table]
    for _ in range(rng.choice([0, 0, 3])):
        table.insert(rng.randrange(1, len(table) + 1), rng.choice([[], [""] * len(header)]))
    if maybe():
        table += [[], ["Source: the shop"] + [""] * rng.choice([0, len(table[0]) - 1])]
    if maybe():
        table[:0] = rng.choice([[["Orders, by day"], []], [["Exported", "2024-05-01"], ["By", "sales"], []]])
    text = io.StringIO()
    quoting = csv.QUOTE_ALL if maybe() else csv.QUOTE_MINIMAL
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=rng.choice(["\n", "\r\n"])).writerows(table)
    return "\ufeff" * maybe() + f"sep={separator}\n" * maybe() + text.getvalue()


def assert_same(dataset, clean):
    assert_allclose(dataset.X, clean.X)
    assert dataset.labels == clean.labels == ("None", "kept", "returned")
    assert dataset.y.tolist() == clean.y.tolist()
    assert dataset.profile == clean.profile


@pytest.fixture
def clean(orders, save, load):
    return load(save([orders[0], *orders[1]], "clean.csv"))


@pytest.mark.parametrize("seed", range(60))
def test_training_and_prediction(seed, orders, clean, save, load):
    header, rows = orders
    rng = random.Random(seed)
    path = save(resaved(header, rows, rng))
    dataset = load(path)
    assert_same(dataset, clean)
    assert_allclose(clean.encoding.transform(clean.encoding.read(path)), clean.X)
    assert_allclose(dataset.encoding.transform(dataset.encoding.read(path.with_name("clean.csv"))), clean.X)


@pytest.mark.parametrize("seed", range(30))
def test_a_few_rows_are_read_with_the_habits_of_training(seed, orders, save, load):
    """One or two rows rarely show the decimal mark or the order of day and month."""
    header, rows = orders
    dataset = load(save(resaved(header, rows, random.Random(seed))))
    some = slice(seed, seed + 1 + seed % 2)
    path = save(resaved(header, rows[some], random.Random(seed)), "new.csv")
    assert_allclose(dataset.encoding.transform(dataset.encoding.read(path)), dataset.X[some])


@pytest.mark.parametrize(
    "retype",
    [
        lambda frame: frame,
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype("category"),
        lambda frame: frame.astype("string"),
        lambda frame: frame.assign(placed=pd.to_datetime(frame["placed"]), member=frame["member"].astype(int)),
        lambda frame: frame.iloc[:, ::-1].assign(extra=1).set_axis(range(100, 40, -1)),
        lambda frame: frame.rename(columns=lambda name: f" {name.upper().replace(' ', '_')} "),
        lambda frame: frame.drop(columns="y").to_numpy(),
    ],
)
def test_data_frames(retype, clean, tmp_path):
    warnings = []
    matrix = clean.encoding.transform(retype(pd.read_csv(tmp_path / "clean.csv")), warnings.append)
    assert_allclose(matrix, clean.X)
    assert not warnings


def test_parquet(orders, clean, tmp_path, load):
    path = tmp_path / "orders [2024]*.parquet"
    duckdb.from_df(pd.DataFrame(orders[1], columns=orders[0])).write_parquet(str(path))
    path.with_name("orders 2.parquet").write_text("what the name would match as a pattern")
    assert_same(load(path), clean)
    assert_allclose(clean.encoding.transform(clean.encoding.read(path)), clean.X)


def test_gzip(clean, tmp_path, load):
    pd.read_csv(tmp_path / "clean.csv", dtype=str, keep_default_na=False).to_csv(tmp_path / "t.csv.gz", index=False)
    assert load(tmp_path / "t.csv.gz").fingerprint == clean.fingerprint


def test_arff(save, load):
    path = save(
        "% a comment\n@RELATION r\n@ATTRIBUTE\t'the size' INTEGER\n@attribute code {1,2,3}\n"
        "@attribute day date yyyy-MM-dd\n@attribute y {None,'a b'}\n@data\n"
        "1.5,1,2024-01-05,None\n?,2,2024-02-06,'a b'\n3,3,2024-03-07,None\n4,1,2024-04-08,'a b'\n",
        "table.arff",
    )
    dataset = load(path)
    assert [column.kind for column in dataset.profile.columns] == ["numeric", "categorical", "date"]
    assert dataset.labels == ("None", "a b")
    assert_allclose(dataset.X[:, 0], [1.5, np.nan, 3, 4])
