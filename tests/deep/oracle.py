"""What a feature's name means, worked out slowly on lists of dictionaries. It shares no code with the engine."""

import re
import statistics
from dataclasses import dataclass
from math import inf

AGGREGATIONS = {
    "sum": sum,
    "distinct": lambda values: len(set(values)),
    "mean": lambda values: statistics.fmean(values) if values else None,
    "share": lambda values: statistics.fmean(values) if values else None,
    "median": lambda values: statistics.median(values) if values else None,
    "max": lambda values: max(values, default=None),
    "min": lambda values: min(values, default=None),
    "std": lambda values: statistics.stdev(values) if len(values) > 1 else None,
}
TRANSFORMS = {
    "product": lambda a, b: a * b,
    "difference": lambda a, b: a - b,
    "ratio": lambda a, b: a / b if b else None,
    "absolute": abs,
}
TABLE = r"(\w+)(?:\[(\w+)\])?"


@dataclass
class World:
    """Each table's key is `id`, and its time, if it is in `timed`, is `t`. None is a gap."""

    tables: dict
    links: list  # child, column, parent
    timed: set
    horizon: int = 0

    def feature(self, name, row):
        now = row["t"] if "main" in self.timed else inf
        return self.value(name, "main", row, -inf if now is None else now - self.horizon, now)

    def value(self, name, table, row, cutoff, now):
        if (call := re.fullmatch(rf"(\w+)\({TABLE}(?:\.(.*))?\)", name)) and call[2] in self.tables:
            how, child, column, inner = call.groups()
            [link] = [k for k in self.links if (k[0], k[2]) == (child, table) and column in (None, k[1])]
            rows = [r for r in self.tables[child] if r[link[1]] is not None and r[link[1]] == row["id"]]
            rows = [r for r in rows if self.counts(self.known_at(child, r, link), cutoff)]
            if how == "count":
                return len(rows)
            if how == "last":
                rows = sorted(rows, key=lambda r: -inf if r["t"] is None else r["t"])[-1:]
            values = [v for r in rows if (v := self.value(inner, child, r, cutoff, now)) is not None]
            if how.startswith("time_since"):
                return now - (max if how.endswith("last") else min)(values) if values else None
            return AGGREGATIONS["max" if how == "last" else how](values)
        if step := re.fullmatch(rf"{TABLE}\.(.*)", name):
            parent, column, inner = step.groups()
            [link] = [k for k in self.links if (k[0], k[2]) == (table, parent) and column in (None, k[1])]
            found = [r for r in self.parents(link, row) if self.counts(self.own_time(parent, r), cutoff)]
            return self.value(inner, parent, found[0], cutoff, now) if found else None
        if call := re.fullmatch(r"(\w+)\((.*)\)", name):
            cells = [row[column] for column in call[2].split(", ")]
            if None in cells or (call[1] == "time_since" and now is None):
                return None
            return now - cells[0] if call[1] == "time_since" else TRANSFORMS[call[1]](*cells)
        column, is_level, level = name.partition("=")
        return float(row[column] == level) if is_level and row[column] is not None else row[column]

    def counts(self, time, cutoff):
        return "main" not in self.timed or time == -inf or time < cutoff

    def parents(self, link, row):
        return [r for r in self.tables[link[2]] if r["id"] is not None and r["id"] == row[link[1]]]

    def own_time(self, table, row):
        return -inf if table not in self.timed else inf if row["t"] is None else row["t"]

    def has_time(self, table, seen):
        above = (parent for child, _, parent in self.links if child == table)
        return table not in seen and (table in self.timed or any(self.has_time(t, {table, *seen}) for t in above))

    def known_at(self, table, row, came, seen=()):
        """A static row is known once every row that it links to is, apart from the one that led to it."""
        time, seen = self.own_time(table, row), {table, *seen}
        for link in self.links if table not in self.timed else ():
            if link[0] == table and link != came and row[link[1]] is not None and self.has_time(link[2], seen):
                time = max(
                    time, min((self.known_at(link[2], r, None, seen) for r in self.parents(link, row)), default=inf)
                )
        return time
