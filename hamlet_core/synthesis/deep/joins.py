"""Matching a child table's rows with its parent's, and saying what is wrong with the keys."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hamlet_core.data.cells import GAPS, Indices, Words, words
from hamlet_core.data.names import listed
from hamlet_core.data.transform import Warn
from hamlet_core.errors import DataError
from hamlet_core.knowledge.relations import MAIN, Link

_POINTED = re.compile(r"(-?\d+)[.,]0+")
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?e\+\d\d", re.IGNORECASE)
_FEW_KEYS = 1000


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


def join(link: Link, child: pd.Series, parent: pd.Series, warn: Warn, *, training: bool, exact: bool) -> Join:
    """Raises DataError where a key is ambiguous, or where training finds no match. `exact` tells `07` from `7`."""
    if child.dtype == parent.dtype == np.int64:
        parents, keys = pd.factorize(parent)
        children, stated = keys.get_indexer(pd.Index(child)), np.ones(len(child), dtype=bool)
    else:
        gaps = _gaps_among(parent)
        given, known = key_words(child, gaps), key_words(parent, gaps)
        for table, column, texts in (link.child, child, given.texts), (link.parent, parent, known.texts):
            _refuse_rounded(f"{table}.{column.name}", texts)
        children = np.append(_places(given.texts, known.texts, exact), -1)[given.codes]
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
        warn(f"In {_how_many(orphans)}, {source} has a value that {target} lacks: {_some(child, orphans)}.")
    if (parents < 0).any():
        warn(f"In {_how_many(parents < 0)}, the key {target} is missing, so nothing in `{link.child}` links there.")
    return Join(children, parents, orphans)


def key_words(column: pd.Series, gaps: frozenset[str] = GAPS) -> Words:
    """A key's distinct texts. pandas saves `7` as `7.0` beside a gap, and a table put together of two has both."""
    found = words(column, gaps)
    joined = "".join(found.texts)
    if ".0" not in joined and ",0" not in joined:
        return found
    plain = [match[1] if (match := _POINTED.fullmatch(text)) else text for text in found.texts]
    codes, texts = pd.factorize(np.array(plain, dtype=object))
    return Words(np.append(codes, -1)[found.codes], texts.tolist())


def padded_twins(column: pd.Series) -> list[str]:
    """Two keys that differ only in their leading zeros, if there are any."""
    seen: dict[str, str] = {}
    for text in filter(str.isdecimal, key_words(column).texts) if column.dtype.kind == "O" else ():
        if seen.setdefault(text.lstrip("0"), text) != text:
            return [seen[text.lstrip("0")], text]
    return []


def _gaps_among(keys: pd.Series) -> frozenset[str]:
    """Beside `EU` and `APAC`, `NA` is a place."""
    if keys.dtype.kind != "O":
        return GAPS
    codes = all(text.isalpha() and text.isupper() for text in words(keys.head(_FEW_KEYS)).texts)
    return GAPS - {"NA"} if codes and keys.isin(["NA"]).any() else GAPS


def _places(given: list[str], known: list[str], exact: bool) -> Indices:
    """A spreadsheet saves `007` as `7`."""
    places = pd.Index(known, dtype=object).get_indexer(pd.Index(given, dtype=object))
    if not exact and (lost := [at for at in np.flatnonzero(places < 0).tolist() if given[at].isdecimal()]):
        numbered: dict[str, int] = {}
        for at, number in enumerate(text.lstrip("0") for text in known):
            numbered[number] = -1 if number in numbered else at
        places[lost] = [numbered.get(given[at].lstrip("0"), -1) for at in lost]
    return places


def _refuse_rounded(name: str, texts: list[str]) -> None:
    if rounded := next(filter(_ROUNDED.fullmatch, texts[:_FEW_KEYS]), None):
        raise DataError(f'the key "{name}" holds "{rounded}", a long number that was rounded; save the keys as text')


def _some(column: pd.Series, rows: NDArray[np.bool_]) -> str:
    return listed(words(column[rows], frozenset()).texts, 3)


def _how_many(rows: NDArray[np.bool_]) -> str:
    return "1 row" if rows.sum() == 1 else f"{rows.sum():,} rows"
