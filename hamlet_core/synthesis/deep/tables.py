"""The tables as arrays: which columns may become features, and the same columns of a fresh table."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hamlet_core.data.cells import Floats, Parsed, Words, decimal_mark, loose, numbers, refuse_doubt, words
from hamlet_core.data.columns import Column, merge_spellings, read_column
from hamlet_core.data.dates import dates
from hamlet_core.data.names import as_frame, distinct_names, listed, places_of
from hamlet_core.data.reading import read_table
from hamlet_core.data.target import did_you_mean
from hamlet_core.data.transform import LARGEST, Warn, cells_for, misfit, unreadable_warning
from hamlet_core.errors import DataError
from hamlet_core.knowledge.headers import matching, name_key
from hamlet_core.knowledge.profile import ColumnKind
from hamlet_core.knowledge.relations import MAIN, Relations, Table
from hamlet_core.syntax.spelling import Speller
from hamlet_core.synthesis.deep.clock import has_zone, period_of
from hamlet_core.synthesis.deep.joins import key_words, padded_twins

_MOST_LEVELS = 8  # of one column get an indicator
_GLANCE = 1000  # rows

# How a table was read in training, as plain data. "columns" has a plan for each column that may become a feature,
# "time" one for the time column, and "keys" the header of each key by its name in the rules. "period" and "zoned" are
# what `clock` found of the times, and "exact" says that leading zeros tell the table's keys apart.
Schema = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Rows:
    """One table's cells. Numbers and dates are floats, with NaN for a gap."""

    size: int
    cells: dict[str, Floats | Words]
    keys: dict[str, pd.Series]
    times: Floats | None


def keys_of(table: Table, relations: Relations) -> list[str]:
    """The table's own key if a link needs it, and its columns that link to other tables."""
    own = [table.key] if table.key and any(link.parent == table.name for link in relations.links) else []
    return [*own, *(link.column for link in relations.links if link.child == table.name)]


def is_named(table: str, column: str, names: Collection[str]) -> bool:
    """Whether the names have the column, bare for every table or as `table.column`. `age.1` is a second `age`."""
    stem, dot, number = column.rpartition(".")
    spellings = {column, stem if dot and number.isdecimal() else column}
    return not {name_key(lead + name) for name in spellings for lead in ("", f"{table}.")}.isdisjoint(
        map(name_key, names)
    )


def frame_of(source: Any, keys: Collection[str], schema: Schema | None = None) -> pd.DataFrame:
    """A table given as a path or a data frame."""
    if not isinstance(source, str | PathLike):
        return as_frame(source)
    worded = [name for name, plan in schema["columns"].items() if "style" not in plan] if schema else []
    return read_table(Path(source), expected=keys, text=[*keys, *worded], marks=schema["marks"] if schema else None)


def survey_table(table: Table, frame: pd.DataFrame, relations: Relations, warn: Warn) -> tuple[Schema, Rows]:
    """Decide what each column is. The target and the ignored columns are dropped here, so nothing can reach them."""
    for note in frame.attrs.get("notes", ()) if table.name != MAIN else ():
        warn(note)
    frame = frame.set_axis(distinct_names(frame.columns), axis=1)
    mark, headers = decimal_mark(frame), list(frame.columns)
    _find_named(table.name, headers, [*relations.ignored, *relations.categorical, *relations.numeric], warn)
    target = [relations.target] if relations.target else []
    keys = {name: _header(name, headers, target) for name in keys_of(table, relations)}
    own_key = _header(table.key, headers, target) if table.key else None
    hidden = [*relations.ignored, *target, *([f"{MAIN}.{relations.group}"] if relations.group else [])]
    linking = {keys[link.column] for link in relations.links if link.child == table.name}
    time = _time(_header(table.time, headers, target), frame, mark) if table.time else None
    plans: dict[str, dict[str, Any]] = {}
    cells: dict[str, Floats | Words] = {}
    for name in headers:
        if is_named(table.name, name, hidden) or name == own_key or not _is_offered(table, name):
            continue
        if name in linking:
            plans[name] = {"kind": "key"}
            continue
        forced: dict[ColumnKind, Collection[str]] = {"numeric": relations.numeric, "categorical": relations.categorical}
        kind = next((kind for kind, names in forced.items() if is_named(table.name, name, names)), None)
        column = time if time and time.profile.name == name else _column(name, frame[name], mark, kind)
        if column.profile.usable:
            plans[name] = _plan(column)
            cells[name] = _cells(column, frame[name], warn if table.name != MAIN else lambda _: None)
    cells |= {name: _key_words(frame[name]) for name in plans if name in linking}
    separator = frame.attrs.get("separator")
    schema: Schema = {"columns": plans, "time": time and _plan(time), "keys": keys, "headers": headers}
    schema["marks"] = {separator: mark} if separator and mark else {}
    times = _finite(time.cells) if time and isinstance(time.cells, Parsed) else None
    dated = (frame[schema["time"]["name"]], times) if times is not None and schema["time"]["kind"] == "date" else None
    schema["period"], schema["zoned"] = dated and period_of(*dated), dated and has_zone(*dated)
    schema["exact"] = own_key is not None and _judge_key(table, frame[own_key], table.key in keys, warn)
    return schema, Rows(len(frame), cells, {name: frame[header] for name, header in keys.items()}, times)


def read_again(schema: Schema, frame: pd.DataFrame, warn: Warn) -> Rows:
    """Read a fresh table as training read its own."""
    time, mark = schema["time"], decimal_mark(frame)
    needed = needed_columns(schema)
    places = places_of(needed, schema["headers"], frame)
    found = {name: frame.iloc[:, at] for name, at in zip(needed, places, strict=True)}
    parsed = {plan["name"]: plan for plan in (time, *schema["columns"].values()) if plan and "style" in plan}
    numeric = {name: _finite(cells_for(plan, found[name], mark, warn)) for name, plan in parsed.items()}
    cells: dict[str, Floats | Words] = {
        name: numeric[name] if name in numeric else _words_of(plan["kind"], found[name])
        for name, plan in schema["columns"].items()
    }
    keys = {name: found[header] for name, header in schema["keys"].items()}
    times = numeric[time["name"]] if time else None
    if (
        times is not None
        and not np.isnan(times).all()
        and has_zone(found[time["name"]], times) != bool(schema["zoned"])
    ):
        change = "no time zone here, and had one" if schema["zoned"] else "a time zone here, and had none"
        warn(f'Column "{time["name"]}" has {change} in training; times without one count as UTC.')
    return Rows(len(frame), cells, keys, times)


def needed_columns(schema: Mapping[str, Any]) -> list[str]:
    """The columns that a fresh table must have."""
    time = [schema["time"]["name"]] if schema["time"] else []
    return list(dict.fromkeys([*schema["keys"].values(), *time, *schema["columns"]]))


def _is_offered(table: Table, header: str) -> bool:
    return table.columns is None or bool(matching(header, table.columns))


def _judge_key(table: Table, key: pd.Series, is_linked: bool, warn: Warn) -> bool:
    """Whether `07` and `7` are two keys of the main table. Of those, a batch to predict for may show only one."""
    if table.name == MAIN and is_linked and (twins := padded_twins(key)):
        warn(f'The key "{key.name}" holds both {listed(twins)}; they count as different keys.')
        return True
    if table.name != MAIN and not is_linked and pd.Index(key).has_duplicates:
        found = key_words(key)
        if twice := [found.texts[at] for at in np.flatnonzero(found.counts() > 1)]:
            warn(f'The key "{key.name}" repeats {listed(twice, 3)}; each of those rows counts.')
    return False


def _find_named(table: str, headers: list[str], named: list[str], warn: Warn) -> None:
    """A misspelt `ignore` would let the column reach the model. But a shared file may name one that is absent."""
    for lead, _, column in (name.partition(".") for name in named):
        if name_key(lead) == name_key(table) and column and not matching(column, headers):
            if meant := Speller().closest(column, headers):
                raise DataError(f'the rules name "{lead}.{column}", but the column is called "{meant}"')
            warn(f'The rules name "{lead}.{column}", but there is no such column.')


def _header(name: str, headers: list[str], target: list[str]) -> str:
    found = matching(name, headers)
    if matching(name, target):
        raise DataError(f'"{name}" is the target, so it cannot be a key, a link or a time column')
    if len(found) != 1:
        raise DataError(f'there is no column "{name}"; {did_you_mean(name, headers, "columns")}')
    return found[0]


def _column(name: str, cells: pd.Series, mark: str | None, forced: ColumnKind | None) -> Column:
    """Fractions that differ are measurements whatever follows, and counting a million distinct ones is slow."""
    if cells.dtype.kind == "f" and not forced:
        head = read_column(name, cells.head(_GLANCE), mark)
        if head.profile.kind == "numeric" and (cells.head(_GLANCE) % 1 > 0).any():
            return head._replace(cells=numbers(cells))
    return read_column(name, cells, mark, forced)


def _time(name: str, frame: pd.DataFrame, mark: str | None) -> Column:
    column = read_column(name, frame[name], mark)
    if column.profile.kind not in ("date", "numeric") or not isinstance(column.cells, Parsed):
        # One date for all rows looks like a constant, and a running number like an identifier.
        readings: dict[ColumnKind, Parsed] = {"date": dates(frame[name]), "numeric": numbers(frame[name], mark)}
        kind = min(readings, key=lambda kind: readings[kind].unreadable.sum())
        column = Column(column.profile._replace(kind=kind), readings[kind])
    assert isinstance(column.cells, Parsed)
    if np.isnan(column.cells.values).all() or column.cells.unreadable.mean() > 0.5:
        texts = listed(words(frame[name]).texts, 3)
        raise DataError(f'a time column needs dates or numbers, but "{name}" holds {texts}')
    refuse_doubt(name, column.cells.doubt)
    return column


def _plan(column: Column) -> dict[str, Any]:
    profile, cells = column.profile, column.cells
    plan: dict[str, Any] = {"name": profile.name, "kind": profile.kind}
    if isinstance(cells, Parsed):
        return plan | {"style": cells.style, "unit": cells.unit, "untidy": bool(cells.unreadable.any())}
    if profile.kind == "text":
        return plan
    counts = cells.counts()
    common = np.flatnonzero(counts >= np.sort(counts)[-_MOST_LEVELS:][0]).tolist()
    order = sorted(common, key=lambda at: (-counts[at], loose(cells.texts[at]), cells.texts[at]))
    levels = [cells.texts[at] for at in order[:_MOST_LEVELS]]
    return plan | {"levels": levels[1:] if len(counts) == 2 else levels, "flag": column.flag}


def _cells(column: Column, raw: pd.Series, warn: Warn) -> Floats | Words:
    name, cells = column.profile.name, column.cells
    if isinstance(cells, Words):
        return cells
    refuse_doubt(name, cells.doubt)
    if cells.unreadable.any():
        at, wanted = int(cells.unreadable.argmax()), "a date" if column.profile.kind == "date" else "a number"
        warn(unreadable_warning(name, misfit(raw.iloc[at], at, wanted), int(cells.unreadable.sum())))
    return _finite(cells)


def _words_of(kind: str, column: pd.Series) -> Floats | Words:
    if kind == "key":
        return _key_words(column)
    return merge_spellings(words(column)) if kind == "categorical" else words(column)


def _key_words(column: pd.Series) -> Floats | Words:
    """Whole numbers need no spelling in order to be told apart."""
    if column.dtype == np.int64 and column.abs().max() < 2**53:
        return column.to_numpy(np.float64)
    return key_words(column)


def _finite(cells: Parsed | Words) -> Floats:
    assert isinstance(cells, Parsed)
    return np.where(np.abs(cells.values) <= LARGEST, cells.values, np.nan)
