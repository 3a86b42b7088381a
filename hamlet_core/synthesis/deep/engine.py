"""Computing features. Each row brings its cutoff along every link, and meets only the rows that lie before it."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hamlet_core.data.cells import Floats, Indices
from hamlet_core.data.transform import LARGEST, Warn
from hamlet_core.knowledge.primitives import PRIMITIVES
from hamlet_core.knowledge.relations import MAIN, Relations
from hamlet_core.synthesis.deep.clock import DAY, period_ends
from hamlet_core.synthesis.deep.entities import blaming, own_values
from hamlet_core.synthesis.deep.features import CLOCKED, Feature, Hop
from hamlet_core.synthesis.deep.groups import Groups, Summary, portions, ranges
from hamlet_core.synthesis.deep.joins import Join, join
from hamlet_core.synthesis.deep.tables import Rows, Schema

MOST_PAIRS = 10_000_000  # of a cutoff and a row, where running totals cannot serve
_PAIRS_FOR_EACH_ROW = 50  # or so many, if that is more
_CELLS_AT_ONCE = 2**25
_END_OF_TIME = np.finfo(np.float64).max
_EXTREMES = {"time_since_last": "max", "time_since_first": "min"}
_ZERO_IF_NONE = ("count", "sum", "distinct")

Columns = dict[Feature, Floats]


class _At(NamedTuple):
    """Rows of a table, each as of a cutoff."""

    name: str
    table: Rows
    rows: Indices
    cutoffs: Floats


class _Children(NamedTuple):
    """A link's child rows by parent, then time. A place is the parent's key times `span`, plus the time's rank."""

    rows: Indices
    bounds: Indices  # where each parent's run starts and ends; the rows that have no parent come first
    places: Indices
    times: Floats  # of all the table's rows, sorted
    span: int


class Engine:
    """`asked` are the rows to make features for. The main table among `tables` is their history."""

    def __init__(
        self, relations: Relations, schemas: Mapping[str, Schema], tables: Mapping[str, Rows], asked: Rows, warn: Warn
    ) -> None:
        self.relations, self.schemas, self.tables, self.asked, self.warn = relations, schemas, tables, asked, warn
        self.timed = asked.times is not None
        self.costly: set[Feature] | None = None  # where this is a set, features past the limit go there, uncomputed
        self._pairs = Counter[Feature]()
        self._joins: dict[tuple[int, Rows, Rows], Join] = {}
        self._children, self._times, self._settled = cache(self._sort), cache(self._dawn), cache(self._settling)
        self._own_times = cache(self._known)

    def compute(self, features: Sequence[Feature], rows: Indices) -> Floats:
        """A column for each feature, with NaN where it has no value."""
        cutoffs = np.full(len(rows), _END_OF_TIME)
        if self.asked.times is not None:  # nothing is known to lie before a row that has no time
            cutoffs = np.nan_to_num(self.asked.times[rows] - self.relations.horizon, nan=-_END_OF_TIME)
        with np.errstate(all="ignore"):
            found = self._values(features, _At(MAIN, self.asked, rows, cutoffs))
        matrix = np.empty((len(rows), len(features)), order="F")
        for at, feature in enumerate(features):
            values = found.pop(feature)
            if self.asked.times is not None and any(part.how in CLOCKED for part in feature.parts()):
                values = (self.asked.times[rows] - values) / (
                    DAY if self.schemas[MAIN]["time"]["kind"] == "date" else 1
                )
            matrix[:, at] = values
        return matrix

    def join(self, link: int, child: Rows | None = None, parent: Rows | None = None, training: bool = False) -> Join:
        """Match the rows of a link's two tables, once."""
        stated = self.relations.links[link]
        child, parent = child or self.tables[stated.child], parent or self.tables[stated.parent]
        if (link, child, parent) not in self._joins:
            key = next(table.key for table in self.relations.tables if table.name == stated.parent)
            exact = self.schemas[stated.parent]["exact"]
            columns = child.keys[stated.column], parent.keys[str(key)]
            found = join(stated, *columns, self.warn, training=training, exact=exact)
            self._joins[link, child, parent] = found
        return self._joins[link, child, parent]

    def _values(self, features: Sequence[Feature], at: _At) -> Columns:
        """A feature that needs the row's time gives only the moment to count from."""
        by_hop: dict[Hop | None, list[Feature]] = {}
        for feature in features:
            by_hop.setdefault(feature.hop, []).append(feature)
        found: Columns = {}
        for hop, some in by_hop.items():
            if hop:
                found |= (self._down if hop[1] else self._up)(hop[0], some, at)
                continue
            for feature in some:
                source = feature.inputs[0] if feature.how in CLOCKED else feature
                values = own_values(source, at.table, self.schemas[at.name], at.rows)
                found[feature] = _bounded(values) if source.inputs else values
        return found

    def _up(self, link: int, features: list[Feature], at: _At) -> Columns:
        name = self.relations.links[link].parent
        table, times = self.tables[name], self._own_times(name)
        parents = self.join(link, child=at.table).parent_rows()[at.rows]
        if table.size < len(parents) and at.cutoffs.min() == at.cutoffs.max():  # quicker than finding those needed
            rows = np.flatnonzero(times < at.cutoffs[0])
            cutoffs, places = at.cutoffs[: len(rows)], _scattered(table.size + 1, rows, np.arange(len(rows)))[parents]
        else:
            seen = np.flatnonzero(np.append(times, np.inf)[parents] < at.cutoffs)
            first, inverse = _distinct_pairs(parents[seen], at.cutoffs[seen])
            rows, cutoffs, places = (
                parents[seen[first]],
                at.cutoffs[seen[first]],
                _scattered(len(parents), seen, inverse),
            )
        inherited = self._values([feature.inputs[0] for feature in features], _At(name, table, rows, cutoffs))
        return {feature: np.append(inherited[feature.inputs[0]], np.nan)[places] for feature in features}

    def _down(self, link: int, features: list[Feature], at: _At) -> Columns:
        children = self._children(link, at.table if self.relations.links[link].parent == MAIN else None)
        keys = self.join(link, parent=at.table).parents[at.rows]
        starts, ends = children.bounds[keys], children.bounds[keys + 1]
        if self.timed:
            ends = np.searchsorted(children.places, keys * children.span + np.searchsorted(children.times, at.cutoffs))
        seen = np.flatnonzero((ends > starts) & (keys >= 0))
        found: Columns = {}
        is_fixed = {path: self._is_fixed(link, path[1:]) for path in {feature.path for feature in features}}
        for fixed in True, False:
            some = [feature for feature in features if is_fixed[feature.path] == fixed]
            if not some:
                continue
            cutoffs = np.full(len(seen), _END_OF_TIME) if fixed else at.cutoffs[seen]
            first, inverse = _distinct_pairs(ends[seen], cutoffs)
            last, sizes = ends[seen[first]], (ends - starts)[seen[first]]
            # Rows whose features no cutoff changes are computed once, however many groups they are in.
            pieces = np.minimum(sizes, np.diff(last, prepend=0)) if fixed else sizes
            columns = {feature: np.full(len(sizes) + 1, np.nan) for feature in some}
            name = self.relations.links[link].child
            wanted = len(sizes) and (fixed or self._affords(some, sizes, self.tables[name]))
            for part in () if not wanted else [slice(0, len(sizes))] if fixed else portions(sizes):
                rows = children.rows[ranges((last - pieces)[part], pieces[part])]
                until = (
                    np.broadcast_to(_END_OF_TIME, len(rows)) if fixed else np.repeat(cutoffs[first][part], sizes[part])
                )
                below = _At(name, self.tables[name], rows, until)
                for feature, values in self._aggregate(some, Groups(pieces[part], sizes[part]), below):
                    columns[feature][part] = values
            places = _scattered(len(at.rows), seen, inverse)
            for feature, values in columns.items():
                values[-1] = 0 if feature.how in _ZERO_IF_NONE else np.nan
                found[feature] = _bounded(values)[places]
        return found

    def _aggregate(self, features: list[Feature], groups: Groups, below: _At) -> Iterator[tuple[Feature, Any]]:
        yield from ((feature, groups.sizes) for feature in features if not feature.inputs)
        ordered = sorted((f for f in features if f.inputs), key=lambda f: (f.path, f.inputs[0].name))
        by_input = [(source, list(some)) for source, some in groupby(ordered, key=lambda f: f.inputs[0])]
        step = max(1, _CELLS_AT_ONCE // len(below.rows))
        for batch in (by_input[start : start + step] for start in range(0, len(by_input), step)):
            inputs = self._values([source for source, _ in batch], below)
            for source, some in batch:
                summary = Summary(groups, inputs[source])
                for feature in some:
                    yield feature, self._summarise(feature, summary, groups, below.table)

    def _summarise(self, feature: Feature, summary: Summary, groups: Groups, table: Rows) -> Any:
        function = (lambda values: values.median()) if feature.how == "median" else PRIMITIVES[feature.how].function
        if function is None:
            return getattr(summary, _EXTREMES.get(feature.how, feature.how))
        if groups.nested and not self._affords([feature], groups.sizes, table):
            return np.nan
        with blaming(feature):
            return summary.apply(function)

    def _affords(self, features: list[Feature], sizes: Indices, table: Rows) -> bool:
        """Meeting rows anew at each cutoff takes quadratic time where one parent has many of both."""
        for feature in features:
            self._pairs[feature] += int(sizes.sum())
        most = max(MOST_PAIRS, _PAIRS_FOR_EACH_ROW * table.size)
        if self.costly is None or max(self._pairs[feature] for feature in features) <= most:
            return True
        self.costly.update(features)
        return False

    def _sort(self, link: int, parent: Rows | None) -> _Children:
        name, joined = self.relations.links[link].child, self.join(link, parent=parent)
        keys, times, own = joined.children, self._times(name, link), self.tables[name].times
        by_time: Indices | slice = slice(None)
        if self.timed or own is not None:  # `last` needs the order even where nothing is cut off
            by_time = np.argsort(times if own is None or self.timed else np.nan_to_num(own, nan=-np.inf), kind="stable")
        bounds, span = np.cumsum(np.bincount(keys + 1, minlength=len(joined.parents) + 1)), len(keys) + 1
        places = np.arange(len(keys))
        places += keys[by_time] * span
        places.sort()
        rows = places % span if isinstance(by_time, slice) else by_time[places % span]
        return _Children(rows, bounds, places, times[by_time], span)

    def _known(self, name: str) -> Floats:
        """When each row became known: always, if there are no cutoffs or it is static, and never if it has no time."""
        table = self.tables[name]
        if table.times is None or not self.timed:
            return np.broadcast_to(-np.inf, table.size)
        period = self.schemas[name]["period"]
        times = period_ends(table.times, period) if period else table.times
        return np.where(np.isnan(times), np.inf, times)

    def _dawn(self, name: str, came: int | None, seen: frozenset[str] = frozenset()) -> Floats:
        """The same, but a static row is no older than those that it links to: an item is not known before its order."""
        times = self._own_times(name)
        for at, link in enumerate(self.relations.links if self.timed and self.tables[name].times is None else ()):
            if link.child == name and at != came and self._is_timed(link.parent, seen | {name}):
                joined, above = self.join(at), self._times(link.parent, None, seen | {name})
                earliest = np.full(len(above) + 1, np.inf)  # the main table may repeat its key
                np.minimum.at(earliest, joined.parents, above)
                earliest[-1] = -np.inf
                times = np.maximum(times, earliest[joined.children])
                times[joined.orphans] = np.inf  # a missing order may be one that is yet to come
        return times

    def _is_timed(self, name: str, seen: frozenset[str]) -> bool:
        above = (link.parent for link in self.relations.links if link.child == name)
        timed = self.schemas[name]["time"] is not None
        return name not in seen and (timed or any(self._is_timed(parent, seen | {name}) for parent in above))

    def _is_fixed(self, link: int, path: tuple[Hop, ...]) -> bool:
        """Whether all that a child's feature reads is known as soon as the child is."""
        if not path or not self.timed:
            return True
        return bool((self._settled(path) <= self._times(self.relations.links[link].child, link)).all())

    def _settling(self, path: tuple[Hop, ...]) -> Floats:
        """For each row where the path starts, the time of the latest row on it."""
        (link, down), rest = path[0], path[1:]
        stated, joined = self.relations.links[link], self.join(link)
        times = self._times(stated.child, link) if down else self._own_times(stated.parent)
        times = np.where(times == np.inf, -np.inf, np.maximum(times, self._settled(rest)) if rest else times)
        if not down:
            return np.append(times, -np.inf)[joined.parent_rows()]
        latest = np.full(len(joined.parents) + 1, -np.inf)
        np.maximum.at(latest, joined.children, times)
        latest[-1] = -np.inf
        return latest[joined.parents]


def _distinct_pairs(numbers: Indices, cutoffs: Floats) -> tuple[Indices, Indices]:
    """One place of each different pair, in the order of `numbers`, and for each place which pair it holds."""
    if not len(numbers):
        return numbers, numbers
    if cutoffs.min() != cutoffs.max():
        codes, values = pd.factorize(cutoffs)
        _, first, inverse = np.unique(numbers * len(values) + codes, return_index=True, return_inverse=True)
        return first, inverse
    place = np.full(numbers.max() + 1, -1)
    place[numbers] = np.arange(len(numbers))
    return place[place >= 0], (np.cumsum(place >= 0) - 1)[numbers]


def _scattered(size: int, seen: Indices, inverse: Indices) -> Indices:
    places = np.full(size, -1)
    places[seen] = inverse
    return places


def _bounded(values: Floats) -> Floats:
    return np.where(np.abs(values) <= LARGEST, values, np.nan)
