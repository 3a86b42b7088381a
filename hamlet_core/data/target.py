"""Read the column to be predicted: the task, the classes as typed, and the rows that have no answer."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from hamlet_core.data.cells import (
    GAPS,
    Floats,
    Indices,
    Parsed,
    Words,
    holds_numbers,
    is_gap,
    is_number,
    loose,
    numbers,
    refuse_doubt,
    spell,
    words,
)
from hamlet_core.data.names import listed
from hamlet_core.data.transform import LARGEST, misfit
from hamlet_core.errors import DataError
from hamlet_core.knowledge.profile import Task
from hamlet_core.syntax.spelling import Speller

MOST_CLASSES = 1000
_MOST_NUMBERED_CLASSES = 20
_CLASS_NAMES = frozenset({"class", "label", "category"})
_ANSWERS = frozenset({"yes", "no", "y", "n", "true", "false", "t", "f"})
_NO_LABEL = frozenset({"", "?"})


class Target(NamedTuple):
    """The target of the rows that have one."""

    task: Task
    rows: Indices  # their places in the table
    y: Floats | Indices
    labels: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def nearest(name: str, names: Sequence[str], what: str) -> tuple[str | None, str]:
    """For a name that is not among `names`: the one that may have been meant, and the end of a message."""
    meant = Speller().closest(name, names)
    return meant, f'did you mean "{meant}"?' if meant else f"its {what} are {listed(names)}"


def did_you_mean(name: str, names: Sequence[str], what: str) -> str:
    """The end of that message alone."""
    return nearest(name, names, what)[1]


def read_target(
    name: str, column: pd.Series, task: Task | None, mark: str | None, gaps: Sequence[str] | None
) -> Target:
    """Read a target. `gaps` are the file's words for a gap, or None where the values did not come as text."""
    if not task and (isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind == "b"):
        task = "classification"
    read = None if task == "classification" else numbers(column, mark)
    target = _values(name, column, read) if read and (task or _is_measure(name, read)) else _classes(name, column, gaps)
    if not len(target.rows):
        raise DataError(f'the target "{name}" has no values')
    lost = len(column) - len(target.rows)
    if not lost:
        return target
    first = np.setdiff1d(np.arange(len(column)), target.rows, assume_unique=True)[0] + 1
    rows = f"Row {first:,} has" if lost == 1 else f"{lost:,} rows, from row {first:,}, have"
    missing = f'{rows} a missing target "{name}" and will be left out.'
    return target._replace(warnings=(missing, *target.warnings))


def _is_measure(name: str, read: Parsed) -> bool:
    """Whether the numbers are quantities, not the names of classes."""
    values = read.values[np.isfinite(read.values)]
    distinct = len(pd.unique(values))
    if read.unreadable.any():
        return distinct > _MOST_NUMBERED_CLASSES and _few_strays(read)
    most = MOST_CLASSES if name.casefold() in _CLASS_NAMES else _MOST_NUMBERED_CLASSES
    repeated = distinct <= most and 3 * distinct <= len(values)
    return distinct > 2 and (not repeated or bool((values % 1).any()))


def _few_strays(read: Parsed) -> bool:
    return bool(read.unreadable.sum() <= 0.1 * np.isfinite(read.values).sum())


def _values(name: str, column: pd.Series, read: Parsed) -> Target:
    refuse_doubt(name, read.doubt)
    warnings = []
    if read.unreadable.any():
        row = int(read.unreadable.argmax())
        cause = misfit(column.iloc[row], row, "a number")
        if not _few_strays(read):
            raise DataError(f'regression needs numbers, but in the target "{name}", {cause}')
        warnings.append(f'In the target "{name}", {cause}; such cells count as missing.')
    if (np.abs(read.values) > LARGEST).any():
        warnings.append("Infinite targets count as missing.")
    rows = np.flatnonzero(np.abs(read.values) <= LARGEST)
    return Target("regression", rows, read.values[rows], warnings=tuple(warnings))


def _classes(name: str, column: pd.Series, gaps: Sequence[str] | None) -> Target:
    found = words(column, frozenset({""}) if gaps is None else _NO_LABEL)
    absent = set() if gaps is None else _gap_words(found, gaps)
    labels = [text for text in found.texts if text not in absent]
    if len(labels) > MOST_CLASSES:
        advice = "say `task(regression).`" if is_number(labels[0]) else "is it the right column?"
        raise DataError(f'the target "{name}" has {len(labels):,} classes, and the limit is {MOST_CLASSES:,}; {advice}')
    labels.sort()
    if (gaps is not None or holds_numbers(column)) and all(map(is_number, labels)):
        values = numbers(pd.Series(labels, dtype=object)).values
        labels = [labels[at] for at in np.argsort(values, kind="stable")]
    index = {label: at for at, label in enumerate(labels)}
    y = found.spread([index.get(text, np.nan) for text in found.texts])
    rows = np.flatnonzero(~np.isnan(y))
    notes = [
        f'"{label}" in "{name}" is taken for a class; empty those cells if they are gaps.'
        for label in labels
        if label in GAPS and gaps is not None
    ]
    spellings = Counter(map(loose, labels))
    alike = [label for label in labels if spellings[loose(label)] > 1]
    warnings = [f"The labels {listed(alike)} look alike, but are separate classes."] if alike else []
    return Target("classification", rows, y[rows].astype(np.intp), tuple(labels), tuple(notes), tuple(warnings))


def _gap_words(found: Words, gaps: Sequence[str]) -> set[str]:
    """`NA` may be North America. It is a gap where it is rare among answers, or marks the table's gaps."""
    others = [text for text in found.texts if not is_gap(text)]
    if len(others) < 2:
        return set()
    closed = all(is_number(text) or text.casefold() in _ANSWERS for text in others)
    shares = found.counts() / len(found.codes)
    return {
        text
        for text, share in zip(found.texts, shares, strict=True)
        if text in GAPS and (text.startswith("#") or (closed and share < 0.2) or (text in gaps and share < 0.1))
    }


def positive_class(target: Target, name: str, asked: str | None) -> int | None:
    """The class that `positive` names, or else the rarer of two."""
    if asked is None:
        counts = np.bincount(target.y.astype(np.intp)) if len(target.labels) == 2 else None
        return None if counts is None else int(counts[1] <= counts[0])
    if target.task == "regression":
        raise DataError(f'`positive` names a class, but "{name}" is a regression target')
    exact = [at for at, label in enumerate(target.labels) if label == spell(asked)]
    found = exact or [at for at, label in enumerate(target.labels) if loose(label) == loose(asked)]
    if len(found) != 1:
        hint = did_you_mean(asked, target.labels, "classes")
        raise DataError(f'`positive` names "{asked}", but the target "{name}" has no such class; {hint}')
    return found[0]
