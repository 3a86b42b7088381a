"""Making the features of training again, from fresh tables."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from os.path import exists
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hamlet_core.data.cells import Floats
from hamlet_core.data.names import listed
from hamlet_core.data.reading import read_for
from hamlet_core.data.transform import Warn
from hamlet_core.errors import DataError
from hamlet_core.knowledge.primitives import require_primitives
from hamlet_core.knowledge.relations import MAIN, Relations
from hamlet_core.synthesis.deep.engine import Engine
from hamlet_core.synthesis.deep.features import COLUMN, Feature
from hamlet_core.synthesis.deep.tables import Rows, Schema, frame_of, keys_of, read_again


class Blueprint(NamedTuple):
    """How to make features. It holds no row, and JSON can hold it."""

    relations: Relations
    schemas: dict[str, Schema]
    features: tuple[Feature, ...]

    @property
    def names(self) -> tuple[str, ...]:
        """Such as `mean(orders.amount)`."""
        return tuple(feature.name for feature in self.features)

    @property
    def primitives(self) -> list[tuple[str, str]]:
        """Those of the rules' primitives that the features use."""
        used = {part.how for feature in self.features for part in feature.parts()}
        return [(name, kind) for name, kind in self.relations.primitives if name in used]

    @property
    def keys(self) -> list[str]:
        """The main table's columns that must be read as typed."""
        return list(self.schemas[MAIN]["keys"].values())

    def read(self, path: Path | str, encoding: Mapping[str, Any]) -> pd.DataFrame:
        """Read a main table for the sake of both its own encoding and these features."""
        keys = [{"name": header, "kind": "key"} for header in self.keys]
        return read_for(path, {**encoding, "columns": [*encoding["columns"], *keys]})

    @classmethod
    def from_json(cls, fields: list[Any]) -> "Blueprint":
        """From the list that JSON makes of one."""
        relations, schemas, features = fields
        return cls(Relations.from_json(relations), schemas, tuple(map(Feature.from_json, features)))

    def keeping(self, features: Collection[Feature]) -> "Blueprint":
        """For these features alone. A fresh table need not have the columns that none of them reads."""
        read = {column for feature in features for column in self.columns_of(feature)}
        schemas = {
            name: schema | {"columns": {c: plan for c, plan in schema["columns"].items() if (name, c) in read}}
            for name, schema in self.schemas.items()
        }
        return Blueprint(self.relations, schemas, tuple(features))

    def columns_of(self, feature: Feature) -> set[tuple[str, str]]:
        """The columns whose values a feature reads, each after its table."""
        return {(table, part.name) for table, part in self._parts(feature, MAIN) if part.how == COLUMN}

    def moved(self, paths: Mapping[str, Path]) -> Relations:
        """The same relations and columns, with some tables in other files. A column added since may hold anything."""
        relations = self.relations
        refuse_unknown(paths, relations)
        tables = (
            table._replace(
                path=str(paths[table.name].resolve()) if table.name in paths else table.path,
                columns=table.columns or self.schemas[table.name]["headers"],
            )
            for table in relations.tables
        )
        # The target may have another name now, and its copies the old one.
        ignored = {*relations.ignored, *([relations.target] if relations.target else [])}
        return relations._replace(tables=tuple(tables), ignored=tuple(sorted(ignored)))

    def build(self, frame: pd.DataFrame, sources: Mapping[str, Any], warn: Warn) -> Floats:
        """The features of these rows. `sources` has a path or a frame for each table that is not to be training's."""
        refuse_unknown(sources, self.relations)
        require_primitives(self.primitives)
        asked = read_again(self.schemas[MAIN], frame, warn)
        if asked.times is not None and (timeless := int(np.isnan(asked.times).sum())):
            warn(f"No related row with a time counts for the rows that have no time themselves ({timeless:,}).")
        engine = Engine(self.relations, self.schemas, _Fresh(self, sources, warn), asked, warn)
        return engine.compute(self.features, np.arange(asked.size))

    def _parts(self, feature: Feature, table: str) -> Iterator[tuple[str, Feature]]:
        yield table, feature
        if hop := feature.hop:
            link = self.relations.links[hop[0]]
            table = link.child if hop[1] else link.parent
        for part in feature.inputs:
            yield from self._parts(part, table)


def beside(batches: Iterable[Floats], deep: Floats) -> Iterator[Floats]:
    """Each batch of a table's own columns, with its rows' deep features."""
    start = 0
    for batch in batches:
        yield np.hstack([batch, deep[start : start + len(batch)]])
        start += len(batch)


class _Fresh(dict[str, Rows]):
    """Reads each table when a feature first needs it."""

    def __init__(self, blueprint: Blueprint, sources: Mapping[str, Any], warn: Warn) -> None:
        self.blueprint, self.sources, self.warn = blueprint, sources, warn

    def __missing__(self, name: str) -> Rows:
        relations, schema = self.blueprint.relations, self.blueprint.schemas[name]
        table = next(table for table in relations.tables if table.name == name)
        if name not in self.sources:
            if not (table.path and exists(table.path)):
                gone = f"{table.path} is not here" if table.path else "it was no file in training"
                raise DataError(f"the model needs the table `{name}`, and {gone}; give it with --table {name}=FILE")
            self.warn(f"No fresh table `{name}` was given, so it is read from {table.path}.")
        with about(name):
            frame, warn = frame_of(self.sources.get(name, table.path), keys_of(table, relations), schema), self.warn
            for note in frame.attrs.get("notes", ()):
                told(name, warn)(note)
            self[name] = read_again(schema, frame, told(name, warn))
            if not len(frame):
                told(name, warn)("It has no rows.")
        return self[name]


@contextmanager
def about(table: str) -> Iterator[None]:
    """Name the table in any error about it."""
    try:
        yield
    except DataError as error:
        raise DataError(f"in the table `{table}`: {error}") from error


def told(table: str, warn: Warn) -> Warn:
    """Name the table in each warning about it."""
    return lambda message: warn(f"Table `{table}`: {message}")


def refuse_unknown(sources: Mapping[str, Any], relations: Relations) -> None:
    """Raise DataError for a table that the rules do not have."""
    names = [table.name for table in relations.tables]
    if unknown := [name for name in sources if name not in names]:
        raise DataError(f"there is no table {listed(unknown)}; the tables are {listed(names)}")
