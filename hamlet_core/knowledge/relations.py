"""What the rules say about related tables, and about the features to be made of them."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from hamlet_core.knowledge.program import locate
from hamlet_core.knowledge.values import Values
from hamlet_core.knowledge.vocabulary import TIME_UNITS
from hamlet_core.space.configuration import Domain
from hamlet_core.syntax.terms import Compound, name_of

if TYPE_CHECKING:
    from hamlet_core.knowledge.settings import Settings

MAIN = "main"  # the table that has the target
DFS = "dfs"
LIMITS = {"depth": 4, "max_features": 2000}
DEFAULTS = {"depth": 2, "max_features": 200}
LISTED = ("link", "static", "primitive", "forbidden_primitive")  # the statements that may be made many times


class Table(NamedTuple):
    """One table. The main one has no path where it is a data frame."""

    name: str
    path: str | None
    key: str | None = None
    time: str | None = None
    static: bool = False
    columns: tuple[str, ...] | None = None  # the only ones that features may read; None for all


class Link(NamedTuple):
    """The child's column holds the parent's key."""

    child: str
    column: str
    parent: str


class Relations(NamedTuple):
    """Plain data, so that a model file can hold it. The main table comes first."""

    tables: tuple[Table, ...]
    links: tuple[Link, ...]
    horizon: float
    dated: bool | None  # whether the horizon is in seconds, or in a numeric time column's unit; None if there is none
    primitives: tuple[tuple[str, str], ...]  # each with a kind of column that it applies to
    target: str | None
    ignored: tuple[str, ...]
    group: str | None  # the column that keeps folds apart; it may be followed, but is no feature
    categorical: tuple[str, ...]
    numeric: tuple[str, ...]
    depth: int  # the most that any configuration asks for
    max_features: int

    @classmethod
    def from_json(cls, fields: list[Any]) -> "Relations":
        """From the list that JSON makes of one."""
        tables, links, *rest = fields
        return cls(tuple(Table(*table) for table in tables), tuple(Link(*link) for link in links), *rest)


def relations_from(
    values: Values, accepted: Iterable[Any], settings: "Settings", domains: Mapping[str, Domain]
) -> Relations:
    """`accepted` holds the conclusions of the LISTED statements."""
    said: dict[str, list[tuple[str, ...]]] = {}
    for name, args in accepted:
        said.setdefault(name, []).append(tuple(map(name_of, args)))
    data, validation = settings.data, settings.validation
    kind, column = (validation.kind, validation.column) if validation else (None, None)

    def named(statement: str, table: str) -> str | None:
        return None if (term := values.get(statement, table)) is None else name_of(term)

    now = column if kind == "time" else named("time_column", MAIN)
    tables = [Table(MAIN, str(data.path) if data else None, named("key", MAIN), now)]
    for (statement, *names), (term, rule) in values.chosen.items():
        if statement == "table" and (name := names[0]) != MAIN:
            path, static = str(locate(name_of(term.args[1]), rule.source)), (name,) in said.get("static", ())
            tables.append(Table(name, path, named("key", name), named("time_column", name), static))
    horizon: Any = values.get("horizon")
    dated = type(horizon) is Compound
    kinds = [(stated.term.name, key[1]) for key, stated in values.chosen.items() if key[0] == "column"]
    banned = {name for (name,) in said.get("forbidden_primitive", ())}
    # A caller with a data frame replaces `dataset`, and may not say what its target is called.
    former = {name_of(old.term.args[1]) for _, old in values.replaced if old.term.name == "dataset"}
    former -= {data.target} if data else set()
    return Relations(
        tuple(sorted(tables, key=lambda table: (table.name != MAIN, table.name))),
        tuple(sorted(Link(*link) for link in said.get("link", ()))),
        horizon.args[0] * TIME_UNITS[horizon.name] if dated else horizon or 0,
        dated if horizon else None,
        tuple(sorted((name, kind) for name, kind in said.get("primitive", ()) if name not in banned)),
        data.target if data else None,
        tuple(sorted(settings.ignored | former)),
        column if kind == "group" else None,
        tuple(sorted(name for kind, name in kinds if kind == "categorical")),
        tuple(sorted(name for kind, name in kinds if kind == "numeric")),
        _most("depth", domains),
        _most("max_features", domains),
    )


def _most(name: str, domains: Mapping[str, Domain]) -> int:
    values = domains[name].values if name in domains else ()
    return min(LIMITS[name], max((value for value in values if type(value) is int), default=DEFAULTS[name]))
