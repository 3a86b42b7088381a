"""What the compiler knows of a table: a small summary, and the facts that it yields."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from hamlet_core.knowledge.headers import matching

Task = Literal["classification", "regression"]
TASKS: tuple[Task, ...] = ("classification", "regression")
ColumnKind = Literal["numeric", "categorical", "date", "text", "identifier", "constant"]

_UNBALANCED_SHARE = 0.666
_MANY_FEATURES = 25


class DataRequest(NamedTuple):
    """A table, and what the rules say about reading it."""

    path: Path
    target: str
    task: Task | None = None  # None: decide from the target
    categorical: frozenset[str] = frozenset()
    numeric: frozenset[str] = frozenset()


class ColumnProfile(NamedTuple):
    """One column other than the target."""

    name: str
    kind: ColumnKind
    missing: int
    distinct: int

    @property
    def usable(self) -> bool:
        """Whether a model could learn from it."""
        return self.kind not in ("identifier", "constant")


class TableProfile(NamedTuple):
    """A table's summary. `rows` counts those that have a target."""

    rows: int
    columns: tuple[ColumnProfile, ...]
    target: str
    task: Task
    classes: tuple[tuple[str, int], ...]  # label and count; empty for regression


# Raises DataError. Returns None where the summary is not known yet, as in an editor.
Profiler = Callable[[DataRequest], TableProfile | None]


def used_columns(profile: TableProfile, left_out: frozenset[str]) -> list[ColumnProfile]:
    """The columns that reach a model. `left_out` holds names as the rules spell them."""
    names = dict.fromkeys(column.name for column in profile.columns)
    unused = {column for name in left_out for column in matching(name, names)}
    return [column for column in profile.columns if column.usable and column.name not in unused]


def data_facts(profile: TableProfile, left_out: frozenset[str]) -> dict[str, bool | int]:
    """The facts that rules can use, over the columns that reach a model."""
    features = used_columns(profile, left_out)
    counts = [count for _, count in profile.classes]
    facts: dict[str, bool | int] = {
        "missing_values": any(column.missing for column in features),
        "categorical_features": any(column.kind == "categorical" for column in features),
        "unbalanced_dataset": bool(counts) and min(counts) / profile.rows < _UNBALANCED_SHARE / len(counts),
        "high_dimensionality": len(features) > _MANY_FEATURES,
        "n_rows": profile.rows,
        "n_features": len(features),
    }
    if counts:
        facts["n_classes"] = len(counts)
    return facts


def as_fact(name: str, value: bool | int) -> str:
    """One of them as it is written in a rule file, without the full stop."""
    return f"{'' if value else '-'}{name}" if isinstance(value, bool) else f"{name}({value})"
