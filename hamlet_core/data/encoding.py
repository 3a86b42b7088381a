"""Turn columns into numbers ahead of the pipeline. The target plays no part, so it cannot leak."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hamlet_core.data.cells import Floats, Parsed, Words, loose
from hamlet_core.data.columns import Column
from hamlet_core.data.dates import date_part
from hamlet_core.data.reading import read_for
from hamlet_core.data.transform import LARGEST, Warn, encode, fill_block, tokens

# Categories and texts share this many features, and fewer where the matrix would pass _MOST_CELLS.
_MOST_FEATURES = 512
_MOST_CELLS = 48_000_000
_FEWEST_EACH = 4
_MOST_INDICATORS = 64
_MOST_WORDS = 256
_MOST_LEVELS = 10_000
_TEXTS_COUNTED = 20_000


@dataclass(frozen=True)
class Encoding:
    """How each column becomes numbers. It is plain data, so that a script or a JSON file can hold it."""

    plans: tuple[dict[str, Any], ...]
    table: tuple[str, ...]  # every column seen in training, used or not, in the order of a bare array

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that a table must have."""
        return tuple(plan["name"] for plan in self.plans)

    @property
    def feature_names(self) -> tuple[str, ...]:
        """A readable name for each column of the result."""
        return tuple(name for plan in self.plans for name in plan["features"])

    def read(self, path: Path | str) -> pd.DataFrame:
        """Read a file to be transformed."""
        return read_for(path, self.to_dict())

    def transform(self, frame: Any, warn: Warn = lambda _: None) -> Floats:
        """One row for each of the table's. `warn` hears of unreadable cells, and of new gaps being filled."""
        return encode(frame, self.to_dict(), warn)

    def to_dict(self) -> dict[str, Any]:
        """Lists, dictionaries, strings and finite numbers only."""
        return {"columns": list(self.plans), "table": list(self.table)}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Encoding":
        """The inverse of `to_dict`."""
        return cls(tuple(data["columns"]), tuple(data["table"]))


def fit_encoding(columns: Sequence[Column], table: Sequence[str], rows: int) -> tuple[Encoding, Floats]:
    """The encoding of these columns, and their matrix."""
    room = _room_each(columns, rows)
    plans = [_plan(column, room) for column in columns]
    matrix = np.empty((rows, sum(len(plan["features"]) for plan in plans)))
    start = 0
    for column, plan in zip(columns, plans, strict=True):
        block = matrix[:, start : start + len(plan["features"])]
        start += len(plan["features"])
        fill_block(block, plan, column.cells.values if isinstance(column.cells, Parsed) else column.cells)
        plan["typical"] = None if column.profile.missing else _typical(column, block)
    return Encoding(tuple(plans), tuple(table)), matrix


def _room_each(columns: Sequence[Column], rows: int) -> int:
    """The most features for one column, when narrow columns leave their share to the wide ones."""
    left = min(_MOST_FEATURES, _MOST_CELLS // rows)
    wishes = sorted(
        _MOST_WORDS if column.profile.kind == "text" else min(column.profile.distinct, _MOST_INDICATORS)
        for column in columns
        if isinstance(column.cells, Words)
    )
    for served, wish in enumerate(wishes):
        share = left // (len(wishes) - served)
        if wish > share:
            return max(_FEWEST_EACH, share)
        left -= wish
    return _MOST_WORDS


def _typical(column: Column, block: Floats) -> list[float]:
    if isinstance(column.cells, Parsed):
        return [float(np.median(feature)) for feature in block.T]
    if column.profile.kind == "text":
        return [float(block[:, 0].mean())] + [0.0] * (block.shape[1] - 1)
    texts, counts = column.cells.texts, column.cells.counts()
    # pandas reads the word `None` as a gap, so where that is a category, a gap is most likely that word.
    code = min(range(len(texts)), key=lambda at: (texts[at] != "None", -counts[at], texts[at]))
    return [float(value) for value in block[(column.cells.codes == code).argmax()]]


def _plan(column: Column, room: int) -> dict[str, Any]:
    name, kind, cells = column.profile.name, column.profile.kind, column.cells
    plan: dict[str, Any] = {"name": name, "kind": kind}
    if isinstance(cells, Words):
        if column.flag:
            return plan | {"kind": "flag", "features": [f"{name}={cells.texts[0]}"]}
        return plan | (_text_plan if kind == "text" else _category_plan)(name, cells, room)
    plan |= {"style": cells.style, "unit": cells.unit, "untidy": bool(cells.unreadable.any())}
    values = cells.values[np.abs(cells.values) <= LARGEST]
    if kind == "numeric":
        return plan | {"features": [name], "range": [float(values.min()), float(values.max())]}
    parts = [part for part in ("year", "month", "day", "weekday", "hour") if np.ptp(date_part(values, part))]
    parts = parts or ["year"]
    return plan | {"features": [f"{part}({name})" for part in parts], "parts": parts}


def _category_plan(name: str, cells: Words, room: int) -> dict[str, Any]:
    room = min(room, _MOST_INDICATORS)
    counts = cells.counts()
    many = len(counts) > room
    kept = np.flatnonzero(counts > 1) if many else np.arange(len(counts))  # one row teaches nothing
    keys = {at: (loose(cells.texts[at]), cells.texts[at]) for at in kept.tolist()}
    # Ties go by spelling. The order of the rows would give the target away in a table sorted by it.
    order = sorted(keys, key=lambda at: (-counts[at], keys[at]))[:_MOST_LEVELS]
    levels = [cells.texts[at] for at in order]
    indicators = min(room - 2, len(levels)) if many else len(levels)
    features = [f"{name}={level}" for level in levels[:indicators]]
    if not many:
        features = features[1:] if len(levels) == 2 else features
        return {"features": features, "levels": levels, "indicators": indicators, "counts": None}
    place = {at: rank for rank, at in enumerate(sorted(order, key=keys.__getitem__))}
    return {
        "features": [*features, f"frequency({name})", f"order({name})"],
        "levels": levels,
        "indicators": indicators,
        "counts": counts[order].tolist(),
        "places": [place[at] for at in order],
    }


def _text_plan(name: str, cells: Words, room: int) -> dict[str, Any]:
    texts = cells.texts[:: max(1, len(cells.texts) // _TEXTS_COUNTED)]
    counts = Counter(word for text in texts for word in set(tokens(text)))
    # A word tells rows apart best when about half of them have it.
    spread = {word: min(count, len(texts) - count) for word, count in counts.items()}
    ranked = sorted((word for word in spread if spread[word] > 1), key=lambda word: (-spread[word], word))
    chosen = ranked[: min(room - 1, max(8, len(cells.codes) // 5))]
    return {"features": [f"length({name})", *(f"{name} has {word}" for word in chosen)], "words": chosen}
