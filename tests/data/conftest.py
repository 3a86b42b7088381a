import csv
import datetime
import io
import random

import pytest

from hamlet_core.data.dataset import load_dataset
from hamlet_core.knowledge.profile import DataRequest
from hamlet_core.knowledge.settings import Settings


@pytest.fixture
def save(tmp_path):
    """Writes text, or rows, to a file."""

    def write(content, name="table.csv", **dialect):
        if not isinstance(content, str):
            text = io.StringIO()
            csv.writer(text, lineterminator="\n", **dialect).writerows(content)
            content = text.getvalue()
        (tmp_path / name).write_bytes(content.encode())
        return tmp_path / name

    return write


@pytest.fixture
def load():
    def read(path, target="y", task="classification", categorical=(), numeric=(), **settings):
        request = DataRequest(path, target, task, frozenset(categorical), frozenset(numeric))
        return load_dataset(Settings(task, "accuracy", request, **settings))

    return read


@pytest.fixture
def orders():
    """A header and rows of typed values, with a column of each kind. None is a gap."""
    rng = random.Random(1)
    header = ["order id", "placed", "city", "amount [€]", "rate", "zip", "member", "qty", "comment", "y"]
    words = ["late", "fine", "box", '"broken"', "arrived;", "very", "good,", "thanks", "never", "again"]
    return header, [
        [
            1000 + at,
            datetime.date(2023, 1, 1) + datetime.timedelta(rng.randrange(500)),
            rng.choice(["Zürich", "São Paulo", "Coeur d'Alene", "Washington, DC"]),
            round(rng.uniform(-500, 25000), 2),
            rng.choice([round(rng.random(), 3)] * 5 + [None]),
            rng.choice(["02134", "10001", "00501"]),
            rng.random() < 0.5,
            rng.choice([1, 2, 3, 5, 8, None]),
            " ".join(rng.choices(words, k=6)),
            rng.choice(["kept", "returned", "None"]),
        ]
        for at in range(60)
    ]
