"""From the rules and the tables to features."""

from collections.abc import Collection, Mapping
from itertools import compress, islice
from typing import Any

import numpy as np
import pandas as pd

from hamlet_core.data.cells import Floats, Indices
from hamlet_core.data.names import listed
from hamlet_core.data.transform import Warn
from hamlet_core.errors import DataError
from hamlet_core.knowledge.relations import MAIN, Relations
from hamlet_core.synthesis.deep.blueprint import Blueprint, about, refuse_unknown, told
from hamlet_core.synthesis.deep.clock import DAY, WIDEST_ZONE
from hamlet_core.synthesis.deep.engine import Engine
from hamlet_core.synthesis.deep.features import CLOCKED, Feature, list_features
from hamlet_core.synthesis.deep.tables import Schema, frame_of, keys_of, survey_table


def synthesise(
    relations: Relations,
    frame: pd.DataFrame,
    sources: Mapping[str, Any],
    warn: Warn,
    rows: Indices | None = None,
    present: Collection[str] | None = None,
    history: bool = True,
) -> tuple[Blueprint, Floats]:
    """The features of the main table, or of some of its rows.

    With `present`, the caller has the table's own columns already, and the features of those names. Without `history`,
    the frame will not be at hand in predicting.
    """
    refuse_unknown(sources, relations)
    schemas, tables = {}, {}
    for table in relations.tables:
        with about(table.name):
            source = frame if table.name == MAIN else sources.get(table.name, table.path)
            found = frame_of(source, keys_of(table, relations))
            if not len(found):
                raise DataError("it has no rows")
            schemas[table.name], tables[table.name] = survey_table(table, found, relations, told(table.name, warn))
    _refuse_mixed_times(relations, schemas)
    engine = Engine(relations, schemas, tables, tables[MAIN], warn)
    for link in range(len(relations.links)):
        engine.join(link, training=True)
    for name, table_rows in tables.items():
        if engine.timed and name != MAIN and table_rows.times is not None and np.isnan(table_rows.times).any():
            warn(
                f"In the table `{name}`, the rows that have no time never count ({np.isnan(table_rows.times).sum():,})."
            )
    features = list_features(relations, schemas, history)
    if present is not None:
        features = (f for f in features if f.name not in present and (f.path or not f.how.startswith("<")))
    chosen, costly = tuple(islice(features, relations.max_features)), set[Feature]()
    engine.costly = costly
    matrix = engine.compute(chosen, np.arange(len(frame)) if rows is None else rows)
    if dropped := [feature.name for feature in chosen if not costly.isdisjoint(feature.parts())]:
        warn(f"Left out {listed(dropped, 3)}: each row's time would need another pass over too many related rows.")
    blueprint = Blueprint(relations, schemas, chosen)
    late = _late_dates(blueprint, matrix, warn)
    kept = [costly.isdisjoint(f.parts()) and (not f.path or late.isdisjoint(blueprint.columns_of(f))) for f in chosen]
    return blueprint.keeping(list(compress(chosen, kept))), matrix if all(kept) else matrix[:, kept]


def _late_dates(blueprint: Blueprint, matrix: Floats, warn: Warn) -> set[tuple[str, str]]:
    """The related columns in which a row that counts has a date past the cutoff, as an order that was returned has."""
    late = set()
    for feature, days in zip(blueprint.features, matrix.T, strict=True):
        if feature.path and any(part.how in CLOCKED for part in feature.parts()):
            [(table, column)] = blueprint.columns_of(feature)
            time = blueprint.schemas[table]["time"]
            if not (time and time["name"] == column) and (days < blueprint.relations.horizon / DAY).any():
                late.add((table, column))
    for table, column in sorted(late):
        warn(
            f'No feature reads "{table}.{column}": it has dates past the cutoff of rows that would see them, so it may '
            "have been filled in later. Make such events a table of their own, with that time column."
        )
    return late


def _refuse_mixed_times(relations: Relations, schemas: Mapping[str, Schema]) -> None:
    now = schemas[MAIN]["time"]
    if not now:
        return
    held = {"date": "dates", "numeric": "plain numbers"}
    ours = f'"{MAIN}.{now["name"]}"'
    if relations.dated is not None and relations.dated != (now["kind"] == "date"):
        form = "horizon(7)`, in that column's unit" if relations.dated else "horizon(days(7))`, with a unit"
        raise DataError(f"{ours} holds {held[now['kind']]}, so write the horizon as in `{form}")
    for name, schema in schemas.items():
        if not (time := schema["time"]):
            continue
        theirs = f'"{name}.{time["name"]}"'
        if time["kind"] != now["kind"]:
            raise DataError(
                f"{ours} holds {held[now['kind']]} and {theirs} holds {held[time['kind']]}, so they cannot be compared"
            )
        if schema["zoned"] != schemas[MAIN]["zoned"] and relations.horizon < WIDEST_ZONE * 3600:
            zoned, plain = (theirs, ours) if schema["zoned"] else (ours, theirs)
            raise DataError(
                f"{zoned} has a time zone and {plain} has none, so a later row could pass for an earlier one; "
                f"give both a zone or neither, or keep the rows further apart with `horizon(hours({WIDEST_ZONE})).`"
            )
