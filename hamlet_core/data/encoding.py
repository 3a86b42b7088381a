"""Turn columns into numbers ahead of the pipeline. The target plays no part, so it cannot leak."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hamlet_core.data.cells import Floats, Words, loose
from hamlet_core.data.columns import Column
from hamlet_core.data.dates import date_part
from hamlet_core.data.reading import read_for
from hamlet_core.data.transform import LARGEST, Block, Warn, assemble, encode, encode_columns, features, tokens

# Categories and texts share this many features, and fewer where the matrix would pass _MOST_CELLS.
_MOST_FEATURES = 512
_MOST_CELLS = 48_000_000
_FEWEST_EACH = 4
_MOST_INDICATORS = 64
_MOST_WORDS = 256
_MOST_LEVELS = 10_000
_TEXTS_COUNTED = 20_000
_ROWS_FOR_MEDIAN = 50_000
_BATCH = 32_768  # rows
_MANY_CELLS = 10_000_000  # from which single precision is worth its halving of the memory
_LARGEST_SINGLE = 1e15  # squares must not overflow
_COARSEST = 1e-4  # rounding, as a share of the distance between a column's quartiles


@dataclass(frozen=True)
class Encoding:
    """How each column becomes numbers. It is plain data, so that a script or a JSON file can hold it."""

    plans: tuple[dict[str, Any], ...]
    table: tuple[str, ...]  # every column seen in training, used or not, in the order of a bare array
    marks: dict[str, str] = field(default_factory=dict)  # the training file's separator, and its decimal mark
    single: bool = False  # whether the numbers have single precision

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
        """One row for each of the table's. `warn` hears of whatever was not as in training."""
        return encode(frame, self.to_dict(), warn)

    def batches(self, frame: Any, warn: Warn = lambda _: None) -> Iterator[Floats]:
        """The same a few rows at a time, which spares the memory of the whole. There is at least one batch."""
        blocks, rows = encode_columns(frame, self.to_dict(), warn)
        for start in range(0, max(1, rows), _BATCH):
            yield assemble(blocks, start, min(rows, start + _BATCH), self.single)

    def to_dict(self) -> dict[str, Any]:
        """Lists, dictionaries, strings and finite numbers only."""
        return {"columns": list(self.plans), "table": list(self.table), "marks": self.marks, "single": self.single}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Encoding":
        """The inverse of `to_dict`."""
        return cls(tuple(data["columns"]), tuple(data["table"]), data["marks"], data.get("single", False))


class Encoded(NamedTuple):
    """The training rows as numbers, and how they came to be."""

    plans: tuple[dict[str, Any], ...]
    matrix: Floats
    digest: bytes  # of both


def fit_encoding(columns: Sequence[Column], rows: int, *, timed: bool) -> Encoded:
    """Encode these columns. `timed` says that later rows must tell nothing about earlier ones."""
    room = _room_each(columns, rows)
    plans = tuple(_plan(column, room, timed) for column in columns)
    blocks = [features(plan, column.cells) for plan, column in zip(plans, columns, strict=True)]
    digest = hashlib.sha256()
    for column, plan, block in zip(columns, plans, blocks, strict=True):
        plan["typical"] = None if column.profile.missing else _typical(column, block)
        digest.update(json.dumps(plan["features"]).encode())
        digest.update(np.ascontiguousarray(block.table).data)
        digest.update(b"" if block.codes is None else block.codes.astype(np.int32).data)
    single = rows * sum(len(plan["features"]) for plan in plans) >= _MANY_CELLS and all(map(_bears_rounding, blocks))
    digest.update(b"single" if single else b"")
    return Encoded(plans, assemble(blocks, 0, rows, single), digest.digest())


def _bears_rounding(block: Block) -> bool:
    """Whether single precision keeps the values apart. Whole numbers may be codes, so they must stay exact."""
    values = block.table[~np.isnan(block.table)]
    error = np.abs(values - values.astype(np.float32))
    if not error.any():
        return bool(np.abs(values).max(initial=0) < _LARGEST_SINGLE)
    low, high = np.quantile(values[:: 1 + len(values) // _ROWS_FOR_MEDIAN], [0.25, 0.75])
    fine = np.spacing(np.float32(max(-low, high))) <= _COARSEST * (high - low) or low == high == 0
    return bool(fine and error.max() < 0.5)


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


def _typical(column: Column, block: Block) -> list[float]:
    table, codes = block
    if not isinstance(column.cells, Words) or codes is None:
        some = slice(None, None, 1 + len(table if codes is None else codes) // _ROWS_FOR_MEDIAN)
        return [float(value) for value in np.median(table[some if codes is None else codes[some]], axis=0)]
    if column.profile.kind == "text":
        return [float(table[codes, 0].mean())] + [0.0] * (table.shape[1] - 1)
    texts, counts = column.cells.texts, column.cells.counts()
    # pandas reads the word `None` as a gap, so where that is a category, a gap is most likely that word.
    code = min(range(len(texts)), key=lambda at: (texts[at] != "None", -counts[at], texts[at]))
    return [float(value) for value in table[codes[(column.cells.codes == code).argmax()]]]


def _plan(column: Column, room: int, timed: bool) -> dict[str, Any]:
    name, kind, cells = column.profile.name, column.profile.kind, column.cells
    plan: dict[str, Any] = {"name": name, "kind": "flag" if column.flag else kind}
    if isinstance(cells, Words):
        return plan | (_text_plan(name, cells, room) if kind == "text" else _category_plan(name, cells, room, timed))
    plan |= {"style": cells.style, "unit": cells.unit, "untidy": bool(cells.unreadable.any())}
    values = cells.values[np.abs(cells.values) <= LARGEST]
    if kind == "numeric":
        return plan | {"features": [name], "range": [float(values.min()), float(values.max())]}
    values = pd.unique(values)
    parts = [part for part in ("year", "month", "day", "weekday", "hour") if np.ptp(date_part(values, part))]
    return plan | {"features": [f"{part}({name})" for part in parts or ["year"]], "parts": parts or ["year"]}


def _category_plan(name: str, cells: Words, room: int, timed: bool) -> dict[str, Any]:
    room = min(room, _MOST_INDICATORS)
    texts, counts = cells.texts, cells.counts()
    many = len(texts) > room
    # One row teaches nothing. But under time, that a customer never comes again is for the future to show.
    kept = np.flatnonzero(counts > (1 if many and not timed else 0))
    keys = {at: (loose(texts[at]), texts[at]) for at in kept.tolist()}
    # Ties go by spelling. The order of the rows would give the target away in a table sorted by it.
    order = sorted(keys, key=lambda at: (-counts[at], keys[at]))[:_MOST_LEVELS]
    levels = [texts[at] for at in order]
    indicators = min(room - 2, len(levels)) if many else len(levels)
    names = [f"{name}={level}" for level in levels[:indicators]]
    plan: dict[str, Any] = {"levels": levels, "indicators": indicators}
    if not many:
        return plan | {"features": names[1:] if len(levels) == 2 else names}
    if not timed:
        names.append(f"frequency({name})")
        plan["counts"] = counts[order].tolist()
    place = {at: rank for rank, at in enumerate(sorted(order, key=keys.__getitem__))}
    return plan | {"features": [*names, f"order({name})"], "places": [place[at] for at in order]}


def _text_plan(name: str, cells: Words, room: int) -> dict[str, Any]:
    texts = cells.texts[:: max(1, len(cells.texts) // _TEXTS_COUNTED)]
    counts = Counter(word for text in texts for word in set(tokens(text)))
    # A word tells rows apart best when about half of them have it.
    spread = {word: min(count, len(texts) - count) for word, count in counts.items()}
    ranked = sorted((word for word in spread if spread[word] > 1), key=lambda word: (-spread[word], word))
    chosen = ranked[: min(room - 1, max(8, len(cells.codes) // 5))]
    return {"features": [f"length({name})", *(f"{name} has {word}" for word in chosen)], "words": chosen}
