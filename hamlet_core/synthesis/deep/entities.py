"""The features that a row has by itself."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from hamlet_core.data.cells import Floats, Indices, Words, loose
from hamlet_core.data.dates import date_part
from hamlet_core.errors import HamletError
from hamlet_core.knowledge.primitives import PRIMITIVES
from hamlet_core.synthesis.deep.features import COLUMN, LEVEL, Feature
from hamlet_core.synthesis.deep.tables import Rows, Schema

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "product": np.multiply,
    "difference": np.subtract,
    "ratio": np.divide,
    "absolute": np.abs,
    "length": lambda texts: list(map(len, texts)),
    **{part: partial(date_part, part=part) for part in ("year", "month", "day", "weekday", "hour")},
}


def own_values(feature: Feature, table: Rows, schema: Schema, rows: Indices) -> Floats:
    """A feature that follows no link. A category's value is a number that only tells it from the others."""
    columns = [table.cells[part.name] for part in feature.parts() if part.how == COLUMN]
    cells = columns[0]
    if feature.how == COLUMN:
        return (
            np.append(np.arange(len(cells.texts)), np.nan)[cells.codes[rows]]
            if isinstance(cells, Words)
            else cells[rows]
        )
    if feature.how == LEVEL:
        assert isinstance(cells, Words) and feature.detail is not None
        plan = schema["columns"][feature.inputs[0].name]
        return np.append(_is_level(cells, feature.detail, plan), 0.0 if plan["flag"] else np.nan)[cells.codes[rows]]
    known = np.logical_and.reduce([c.codes[rows] >= 0 if isinstance(c, Words) else ~np.isnan(c[rows]) for c in columns])
    rows, result = rows[known], np.full(len(rows), np.nan)
    arrays = [np.array(c.texts, dtype=object)[c.codes[rows]] if isinstance(c, Words) else c[rows] for c in columns]
    function = PRIMITIVES[feature.how].function or _FUNCTIONS[feature.how]
    with blaming(feature):
        result[known] = np.asarray(function(*arrays), dtype=np.float64).reshape(len(rows)) if len(rows) else []
    return result


@contextmanager
def blaming(feature: Feature) -> Iterator[None]:
    """A registered function may raise anything."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        message = f"the primitive `{feature.how}` must give one number for each row or group, but {feature.name} fails"
        raise HamletError(f"{message}: {type(error).__name__}: {error}") from error


def _is_level(cells: Words, level: str, plan: dict[str, Any]) -> list[bool]:
    """`TRUE` is `true` in a table that was saved again, unless training took the two for different categories."""
    wanted, others = loose(level), set(plan["levels"])
    return [text == level or (text not in others and loose(text) == wanted) for text in cells.texts]
