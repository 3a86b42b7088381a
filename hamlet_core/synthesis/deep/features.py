"""Which features there are: each a small tree of primitives, with a readable name."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import combinations, islice, zip_longest
from typing import Any, NamedTuple

from hamlet_core.knowledge.primitives import PRIMITIVES, require_primitives
from hamlet_core.knowledge.relations import LIMITS, MAIN, Link, Relations
from hamlet_core.synthesis.deep.tables import Schema, is_named

COLUMN, LEVEL, PARENT = "<column>", "<level>", "<parent>"
CLOCKED = frozenset({"time_since", "time_since_last", "time_since_first"})  # these need the row's time

Hop = tuple[int, bool]  # a link's place, and whether it is followed down, from parent to child


class Feature(NamedTuple):
    """A column, a category's indicator, a parent's feature, or a primitive applied to `inputs`."""

    name: str
    how: str  # COLUMN, LEVEL, PARENT or a primitive
    kind: str  # of its values: a kind of column, or LEVEL
    inputs: tuple["Feature", ...] = ()
    link: int | None = None  # crossed on the way to the inputs
    detail: str | None = None  # the category

    @property
    def hop(self) -> Hop | None:
        """The first link that it follows."""
        return None if self.link is None else (self.link, self.how != PARENT)

    @property
    def path(self) -> tuple[Hop, ...]:
        """All the links that it follows. There are as many as it is deep."""
        return tuple(hop for part in self.parts() if (hop := part.hop))

    def parts(self) -> Iterator["Feature"]:
        """Itself, and all that it is made of."""
        yield self
        for feature in self.inputs:
            yield from feature.parts()

    @classmethod
    def from_json(cls, fields: list[Any]) -> "Feature":
        """From the list that JSON makes of one."""
        name, how, kind, inputs, link, detail = fields
        return cls(name, how, kind, tuple(map(cls.from_json, inputs)), link, detail)


def is_cut(link: Link, relations: Relations) -> bool:
    """A parent's columns describe the column that links to it, so an ignored one is not followed there."""
    key = next(table.key for table in relations.tables if table.name == link.parent)
    return is_named(link.child, link.column, relations.ignored) or is_named(link.parent, key or "", relations.ignored)


def list_features(relations: Relations, schemas: Mapping[str, Schema], history: bool) -> Iterator[Feature]:
    """The main table's features: the shallow before the deep, and at each depth the plain before the elaborate.

    The order does not depend on `depth` or `max_features`, so each of those cuts the one list short.
    `history` says that the main rows of training will be at hand in predicting, so that a path may return to them.
    """
    lister = _Lister(relations, schemas, history)
    for depth in range(relations.depth + 1):
        yield from filter(lister.is_output, lister.features(MAIN, depth, None, True))


class _Lister:
    def __init__(self, relations: Relations, schemas: Mapping[str, Schema], history: bool) -> None:
        self.relations, self.schemas = relations, schemas
        self.rank = {name: at for at, name in enumerate(PRIMITIVES)}
        require_primitives(relations.primitives)
        # Registered primitives share one rank, so the order of their registration does not matter.
        self.rank |= {name: self.rank["last"] for name in PRIMITIVES if PRIMITIVES[name].function}
        self.allowed = sorted(map(tuple, relations.primitives), key=lambda pair: (self.rank[pair[0]], pair))
        self.now = schemas[MAIN]["time"]
        self.may_return = history and self.now
        self.clock = self.now and self.now["name"] in schemas[MAIN]["columns"] and self.now["kind"]
        self.features = cache(self._features)

    def is_output(self, feature: Feature) -> bool:
        while feature.how == PARENT:
            feature = feature.inputs[0]
        if feature.how in (COLUMN, LEVEL):
            return feature.kind in ("numeric", LEVEL) and ("identity", _as_stated(feature.kind)) in self.allowed
        return True

    def _features(self, table: str, depth: int, came: Hop | None, top: bool) -> list[Feature]:
        """Those that cross exactly so many links. `top` says that no aggregation is waiting for them."""
        if not depth:
            return list(self._own(table, came, top))
        branches = []
        for at, link in enumerate(self.relations.links):
            # Without times, a training row would be among its own relatives, and a new row would not.
            if link.parent == table and (link.child != MAIN or self.may_return):
                branches.append(self._aggregates(at, link, depth, top))
            if link.child == table and link.parent != MAIN and came != (at, True) and not is_cut(link, self.relations):
                inherited = self.features(link.parent, depth - 1, (at, False), top)
                label = self._label(link, link.parent)
                branches.append([Feature(f"{label}.{f.name}", PARENT, f.kind, (f,), at) for f in inherited])
        return list(
            islice(filter(None, (f for row in zip_longest(*branches) for f in row)), 2 * LIMITS["max_features"])
        )

    def _own(self, table: str, came: Hop | None, top: bool) -> Iterator[Feature]:
        schema = self.schemas[table]
        back = schema["keys"][self.relations.links[came[0]].column] if came and came[1] else None
        columns = [Feature(name, COLUMN, plan["kind"]) for name, plan in schema["columns"].items() if name != back]
        for column in columns:
            yield column
            for level in schema["columns"][column.name].get("levels", ()):
                yield Feature(f"{column.name}={level}", LEVEL, LEVEL, (column,), detail=level)
        for name, kind in self.allowed:
            if PRIMITIVES[name].aggregates or name == "identity" or (name in CLOCKED and not top):
                continue
            fitting = [column for column in columns if self._takes(name, kind, column, schema)]
            if name in CLOCKED and table == MAIN:
                fitting = [column for column in fitting if column.name != self.now["name"]]
            for inputs in islice(combinations(fitting, PRIMITIVES[name].inputs), LIMITS["max_features"]):
                yield Feature(f"{name}({', '.join(f.name for f in inputs)})", name, "numeric", inputs)

    def _aggregates(self, at: int, link: Link, depth: int, top: bool) -> list[Feature]:
        label, schema = self._label(link, link.child), self.schemas[link.child]
        inputs, found = self.features(link.child, depth - 1, (at, True), False), []
        for name, kind in self.allowed:
            untimed = name == "last" and not schema["time"]
            if not PRIMITIVES[name].aggregates or (name in CLOCKED and not top) or untimed:
                continue
            if kind == "rows" and depth == 1:
                found.append(Feature(f"{name}({label})", name, "numeric", (), at))
            fitting: Iterable[Feature] = (f for f in inputs if self._takes(name, kind, f, schema))
            found += [Feature(f"{name}({label}.{f.name})", name, "numeric", (f,), at) for f in fitting]
        return sorted(found, key=lambda feature: sum(self.rank.get(part.how, 0) for part in feature.parts()))

    def _takes(self, name: str, kind: str, feature: Feature, schema: Schema) -> bool:
        if name in CLOCKED:  # where times are plain numbers, only the time columns are on that scale
            is_time = feature.how == COLUMN and schema["time"] and feature.name == schema["time"]["name"]
            return feature.kind == self.clock and (self.clock == "date" or bool(is_time))
        return feature.kind == (LEVEL if name == "share" else kind)

    def _label(self, link: Link, table: str) -> str:
        alike = [other for other in self.relations.links if {other.child, other.parent} == {link.child, link.parent}]
        return f"{table}[{link.column}]" if len(alike) > 1 or link.child == link.parent else table


def _as_stated(kind: str) -> str:
    return "categorical" if kind == LEVEL else kind
