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
from hamlet_core.synthesis.deep.engine import Engine
from hamlet_core.synthesis.deep.features import Feature, list_features
from hamlet_core.synthesis.deep.tables import Schema, frame_of, keys_of, survey_table


def synthesise(
    relations: Relations,
    frame: pd.DataFrame,
    sources: Mapping[str, Any],
    warn: Warn,
    rows: Indices | None = None,
    present: Collection[str] | None = None,
) -> tuple[Blueprint, Floats]:
    """The features of the main table, or of some of its rows.

    With `present`, the caller has the table's own columns already, and the features of those names.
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
    features = list_features(relations, schemas)
    if present is not None:
        features = (f for f in features if f.name not in present and (f.path or not f.how.startswith("<")))
    chosen, costly = list(islice(features, relations.max_features)), set[Feature]()
    engine.costly = costly
    matrix = engine.compute(chosen, np.arange(len(frame)) if rows is None else rows)
    kept = [costly.isdisjoint(feature.parts()) for feature in chosen]
    if dropped := [feature.name for feature, is_kept in zip(chosen, kept, strict=True) if not is_kept]:
        warn(f"Left out {listed(dropped, 3)}: each row's time would need another pass over too many related rows.")
        chosen, matrix = list(compress(chosen, kept)), matrix[:, kept]
    return Blueprint(relations, schemas, ()).keeping(chosen), matrix


def _refuse_mixed_times(relations: Relations, schemas: Mapping[str, Schema]) -> None:
    now = schemas[MAIN]["time"]
    if not now:
        return
    held = {"date": "dates", "numeric": "plain numbers"}
    about = f'"{MAIN}.{now["name"]}" holds {held[now["kind"]]}'
    for name, schema in schemas.items():
        if (time := schema["time"]) and time["kind"] != now["kind"]:
            raise DataError(
                f'{about} and "{name}.{time["name"]}" holds {held[time["kind"]]}, so they cannot be compared'
            )
    if relations.dated is not None and relations.dated != (now["kind"] == "date"):
        form = "horizon(7)`, in that column's unit" if relations.dated else "horizon(days(7))`, with a unit"
        raise DataError(f"{about}, so write the horizon as in `{form}")
