"""Matching a child table's rows with its parent's, and saying what is wrong with the keys."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hamlet_core.data.cells import Indices, words
from hamlet_core.data.names import listed
from hamlet_core.data.transform import Warn
from hamlet_core.errors import DataError
from hamlet_core.knowledge.relations import MAIN, Link

_WHOLE = re.compile(r"0*(\d+)(?:\.0+)?")
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?e\+\d\d", re.IGNORECASE)


class Join(NamedTuple):
    """A number for each row's key, equal where the keys are. It is -1 for a gap, and for a child with no parent."""

    children: Indices
    parents: Indices
    orphans: NDArray[np.bool_]  # the children that name a parent which is not there

    def parent_rows(self) -> Indices:
        """Each child's parent, or -1. Only the main table may repeat its key, and nothing looks up a row of that."""
        rows = np.full(len(self.parents) + 1, -1)
        rows[self.parents] = np.arange(len(self.parents))
        rows[-1] = -1
        return rows[self.children]


def join(link: Link, child: pd.Series, parent: pd.Series, warn: Warn, *, training: bool) -> Join:
    """Raises DataError where a key is ambiguous, or where training finds no match at all."""
    if child.dtype == parent.dtype == np.int64:
        parents, keys = pd.factorize(parent)
        children, stated = keys.get_indexer(pd.Index(child)), np.ones(len(child), dtype=bool)
    else:
        given, known = words(child), words(parent)
        for table, column, texts in (link.child, child, given.texts), (link.parent, parent, known.texts):
            _refuse_rounded(f"{table}.{column.name}", texts)
        children = np.append(_places(given.texts, known.texts), -1)[given.codes]
        parents, stated = known.codes, given.codes >= 0
    source, target = f'"{link.child}.{child.name}"', f'"{link.parent}.{parent.name}"'
    if link.parent != MAIN and (repeated := np.bincount(parents + 1)[1:] > 1).any():
        twice = _some(parent, np.append(repeated, False)[parents])
        raise DataError(f"the key {target} must name one row each, but it repeats {twice}")
    orphans = stated & (children < 0)
    if len(child) and len(parent) and (children < 0).all():
        message = f"no value of {source} ({_some(child, stated)}) is in {target} ({_some(parent, parents >= 0)})"
        if training:
            raise DataError(f"{message}; is that the right link?")
        warn(f"N{message[1:]}, so that link adds nothing.")
    # Rows of other customers than those at hand are no fault.
    elif orphans.any() and (training or link.parent != MAIN):
        count = int(orphans.sum())
        rows = "1 row" if count == 1 else f"{count:,} rows"
        warn(f"In {rows}, {source} has a value that {target} lacks: {_some(child, orphans)}.")
    return Join(children, parents, orphans)


def _places(given: list[str], known: list[str]) -> Indices:
    """A spreadsheet saves `007` as `7`, and pandas saves it as `7.0` beside a gap."""
    places = pd.Index(known, dtype=object).get_indexer(pd.Index(given, dtype=object))
    lost = [(at, match[1]) for at in np.flatnonzero(places < 0).tolist() if (match := _WHOLE.fullmatch(given[at]))]
    if lost:
        numbered: dict[str, int] = {}
        for at, match in enumerate(map(_WHOLE.fullmatch, known)):
            if match:
                numbered[match[1]] = -1 if match[1] in numbered else at
        places[[at for at, _ in lost]] = [numbered.get(number, -1) for _, number in lost]
    return places


def _refuse_rounded(name: str, texts: list[str]) -> None:
    if rounded := next(filter(_ROUNDED.fullmatch, texts[:1000]), None):
        raise DataError(f'the key "{name}" holds "{rounded}", a long number that was rounded; save the keys as text')


def _some(column: pd.Series, rows: NDArray[np.bool_]) -> str:
    return listed(words(column[rows]).texts, 3)
