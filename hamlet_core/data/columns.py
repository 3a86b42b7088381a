"""Decide what a column is: numbers, categories, dates, free text, an identifier or a constant."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from hamlet_core.data.cells import Parsed, Words, holds_numbers, is_gap, is_number, loose, numbers, words
from hamlet_core.data.dates import dates
from hamlet_core.data.transform import LARGEST, tokens
from hamlet_core.knowledge.profile import ColumnKind, ColumnProfile

_SAMPLE = 300  # distinct texts that are tried before a whole column is read as numbers or dates
_MEASURE_FROM = 20  # distinct numbers; with fewer, a word among them is one more category
_STRAY_SHARE = 0.05  # of a column's cells may be unreadable
_STRAY_WORDS = 3  # or any share, if they are this few distinct words ("unknown", "refused")
_UNIQUE_SHARE = 0.9
_IDENTIFIER_FROM = 10  # rows
_COUNTER_FROM = 50  # rows
_MOST_MERGED = 10_000  # categories
_FLAG_SHARE = 0.05
_KEY_WORDS = frozenset({"id", "uid", "uuid", "guid", "key"})
_SERIAL_WORDS = _KEY_WORDS | {"index", "idx", "no", "nr", "number", "row", "rownames", "phone", "unnamed"}
_TIME_WORDS = frozenset({"t", "x", "time", "step", "day", "week", "month", "year", "period", "age"})


class Column(NamedTuple):
    """A column, read as what it was taken for."""

    profile: ColumnProfile
    cells: Parsed | Words
    flag: bool = False  # one value, or else a gap, like a box that is ticked or not


def read_column(name: str, column: pd.Series, mark: str | None, forced: ColumnKind | None = None) -> Column:
    """Read a column as its cells suggest, or as `forced` says. `mark` is the table's decimal mark."""
    if forced == "numeric":
        return _measured(name, "numeric", numbers(column, mark))
    if forced == "categorical" or column.dtype.kind == "b":
        return _worded(name, "categorical", words(column))
    if column.dtype.kind == "M":
        return _measured(name, "date", dates(column))
    if column.dtype.kind == "m":
        return _worded(name, "categorical", words(column))
    if holds_numbers(column):
        return _number_column(name, column, numbers(column, mark))
    found = words(column)
    declared = isinstance(column.dtype, pd.CategoricalDtype)
    sample = [text for text in found.texts[:: max(1, len(found.texts) // _SAMPLE)] if not is_gap(text)]
    if sample and not declared and 2 * sum(map(is_number, sample)) >= len(sample):
        read = numbers(column, mark)
        if _mostly_read(found, read, _MEASURE_FROM):
            return _number_column(name, column, read)
    if sample and dates(pd.Series(sample)).unreadable.mean() <= 0.5:
        read = dates(column)
        if _mostly_read(found, read, 2):
            return _measured(name, "date", read)
    return _worded(name, _kind_of_words(found, sample), found)


def _mostly_read(found: Words, read: Parsed, least_distinct: int) -> bool:
    strays = found.codes[read.unreadable]
    if not len(strays):
        return True
    stray_words = len(np.unique(strays))
    few = len(strays) <= _STRAY_SHARE * np.count_nonzero(found.codes >= 0) or stray_words <= _STRAY_WORDS
    return few and len(found.texts) - stray_words > least_distinct


def _kind_of_words(found: Words, sample: list[str]) -> ColumnKind:
    distinct, present = len(found.texts), np.count_nonzero(found.codes >= 0)
    if not sample or present < _IDENTIFIER_FROM:
        return "categorical"
    # Codes such as 382-4657 or a UUID have several parts too, but no spaces between words.
    prose = [text for text in sample if " " in text or not text.isascii()]
    length = sum(sum(map(str.isalpha, tokens(text))) for text in prose) / len(sample)
    if (length >= 2.5 and distinct > present / 2) or (length >= 4 and distinct > 100):
        return "text"
    return "identifier" if distinct > _UNIQUE_SHARE * present else "categorical"


def _number_column(name: str, column: pd.Series, read: Parsed) -> Column:
    measured = _measured(name, "numeric", read)
    values = read.values[np.isfinite(read.values)]
    if measured.profile.kind != "numeric" or len(values) < _IDENTIFIER_FROM or (values % 1).any():
        return measured
    parts = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    last = parts[-1] if parts else ""
    distinct = measured.profile.distinct
    # Whole numbers that never repeat may be prices, so it takes the name or a running count as well.
    named = last in _SERIAL_WORDS or (parts[:1] == ["id"])
    counts = distinct == len(values) >= _COUNTER_FROM and np.ptp(values) < 1.1 * distinct
    if (named and distinct > _UNIQUE_SHARE * len(values)) or (counts and last not in _TIME_WORDS):
        return measured._replace(profile=measured.profile._replace(kind="identifier"))
    if last in _KEY_WORDS and distinct > 2:  # store 7 is not more than store 3
        return _worded(name, "categorical", words(column))
    return measured


def _measured(name: str, kind: ColumnKind, read: Parsed) -> Column:
    present = read.values[~np.isnan(read.values)]
    distinct = len(pd.unique(present))
    if not (np.abs(present) <= LARGEST).any():
        distinct = min(distinct, 1)
    return _settled(ColumnProfile(name, kind, len(read.values) - len(present), distinct), read, len(present))


def _worded(name: str, kind: ColumnKind, found: Words) -> Column:
    if kind == "categorical" and len(found.texts) <= _MOST_MERGED:
        found = _merged(found)
    present = int(np.count_nonzero(found.codes >= 0))
    return _settled(ColumnProfile(name, kind, len(found.codes) - present, len(found.texts)), found, present)


def _merged(found: Words) -> Words:
    """`Yes` and `yes` are one category, under the commoner spelling. Codes (`Aa`, `aa`, `1.10`) stay apart."""
    counts = found.counts()
    commonest: dict[str, int] = {}
    into = np.arange(len(counts))
    for at in sorted(range(len(counts)), key=lambda at: (-counts[at], found.texts[at])):
        text = found.texts[at]
        first = commonest.setdefault(loose(text), at)
        is_code = any(map(str.isdigit, text)) or (len(text) < 3 and text.casefold() != "no")
        if not is_code or text.removesuffix(".0") == found.texts[first].removesuffix(".0"):
            into[at] = first
    kept, codes = np.unique(into, return_inverse=True)
    return Words(np.append(codes, -1)[found.codes], [found.texts[at] for at in kept])


def _settled(profile: ColumnProfile, cells: Parsed | Words, present: int) -> Column:
    if profile.distinct > 1:
        return Column(profile, cells)
    ticked = isinstance(cells, Words) and present > 1
    if ticked and profile.missing > max(1, _FLAG_SHARE * (present + profile.missing)):
        return Column(ColumnProfile(profile.name, "categorical", 0, 2), cells, flag=True)
    return Column(profile._replace(kind="constant"), cells)
