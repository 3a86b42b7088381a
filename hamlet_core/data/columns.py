"""Decide what a column is: numbers, categories, dates, free text, an identifier or a constant."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from hamlet_core.data.cells import Floats, Parsed, Words, holds_numbers, is_gap, is_number, loose, numbers, words
from hamlet_core.data.dates import dates, dates_in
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
_SLIP_SHARE = 0.02  # of the rows; with more in a second spelling, letter case means something
_PADDED_CODE = re.compile(r"0\d{3,}")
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
    if column.dtype == object and pd.api.types.infer_dtype(column) != "string":
        column = column.infer_objects()
    if forced == "numeric" or column.dtype.kind == "m":
        return _measured(name, "numeric", numbers(column, mark))
    if forced == "categorical" or column.dtype.kind == "b":
        return _worded(name, "categorical", words(column))
    if column.dtype.kind == "M":
        return _measured(name, "date", dates(column))
    if holds_numbers(column):
        return _number_column(name, column, numbers(column, mark))
    found = words(column)
    declared = isinstance(column.dtype, pd.CategoricalDtype)
    sample = [text for text in found.texts[:: max(1, len(found.texts) // _SAMPLE)] if not is_gap(text)]
    if not sample:
        return _worded(name, "categorical", found)
    undated = dates(pd.Series(sample)).unreadable.mean()
    numbered = not declared and undated > 0 and 2 * sum(map(is_number, sample)) >= len(sample)
    if numbered and not _are_codes(found, sample):
        read = numbers(column, mark)
        if _mostly_read(found, read, _MEASURE_FROM):
            return _number_column(name, column, read)
    if undated <= 0.5:
        read = dates_in(found)
        if _mostly_read(found, read, 2):
            return _measured(name, "date", read)
    return _worded(name, _kind_of_words(found, sample), found)


def _are_codes(found: Words, sample: list[str]) -> bool:
    """Postcodes and the like repeat, and keep their leading zeros."""
    return 2 * len(found.texts) <= len(found.codes) and any(map(_PADDED_CODE.fullmatch, sample))


def _mostly_read(found: Words, read: Parsed, least_distinct: int) -> bool:
    strays = found.codes[read.unreadable]
    if not len(strays):
        return True
    stray_words = len(np.unique(strays))
    rare = len(strays) <= _STRAY_SHARE * np.count_nonzero(found.codes >= 0)
    if rare and len(strays) == 1:  # a slip of the hand
        return True
    return (rare or stray_words <= _STRAY_WORDS) and len(found.texts) - stray_words > least_distinct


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
    if measured.profile.distinct == 1 and measured.profile.missing:  # 1 or nothing, like a ticked box
        flag = _worded(name, "categorical", words(pd.Series(read.values)))
        return flag if flag.flag else measured
    values = read.values[np.isfinite(read.values)]
    if measured.profile.kind != "numeric" or not _whole(values[:100]) or not _whole(values):
        return measured
    if values.min() >= 1900_01_01 and values.max() <= 2099_12_31 and not (dated := dates(column)).unreadable.any():
        return _measured(name, "date", dated)
    if len(values) < _IDENTIFIER_FROM:
        return measured
    parts = _name_parts(name)
    last = parts[-1] if parts else ""
    distinct = measured.profile.distinct
    # Whole numbers that never repeat may be prices, so it takes the name or a running count as well.
    named = last in _SERIAL_WORDS or (parts[:1] == ["id"])
    counts = distinct == len(values) >= _COUNTER_FROM and np.ptp(values) < 1.1 * distinct
    if (named and distinct > _UNIQUE_SHARE * len(values)) or (counts and last not in _TIME_WORDS):
        return measured._replace(profile=measured.profile._replace(kind="identifier"))
    if is_key(name) and distinct > 2:  # store 7 is not more than store 3
        return _worded(name, "categorical", words(column))
    return measured


def is_key(name: str) -> bool:
    """Whether a column is called like `store_id` or `customerKey`."""
    return not _KEY_WORDS.isdisjoint(_name_parts(name)[-1:])


def _name_parts(name: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _whole(values: Floats) -> bool:
    return bool((values == np.floor(values)).all())


def _measured(name: str, kind: ColumnKind, read: Parsed) -> Column:
    gaps = int(np.count_nonzero(np.isnan(read.values)))
    different = pd.unique(read.values)
    distinct = len(different) - (gaps > 0)
    if not (np.abs(different) <= LARGEST).any():
        distinct = min(distinct, 1)
    return Column(ColumnProfile(name, kind if distinct > 1 else "constant", gaps, distinct), read)


def _worded(name: str, kind: ColumnKind, found: Words) -> Column:
    if kind == "categorical":
        found = merge_spellings(found)
    gaps, distinct = int(np.count_nonzero(found.codes < 0)), len(found.texts)
    if distinct == 1 and len(found.codes) - 1 > gaps > max(1, _FLAG_SHARE * len(found.codes)):
        return Column(ColumnProfile(name, "categorical", 0, 2), found, flag=True)
    return Column(ColumnProfile(name, kind if distinct > 1 else "constant", gaps, distinct), found)


def merge_spellings(found: Words) -> Words:
    """`Yes` and `yes` are one category, under the commoner spelling. Codes (`Aa`, `aa`, `1.10`) stay apart."""
    if len(found.texts) > _MOST_MERGED:
        return found
    texts, counts = found.texts, found.counts()
    commonest: dict[str, int] = {}
    into = np.arange(len(texts))
    for at in sorted(range(len(texts)), key=lambda at: (-counts[at], texts[at])):
        into[at] = commonest.setdefault(loose(texts[at]), at)
    variants = np.flatnonzero(into != np.arange(len(texts)))
    if not len(variants):
        return found
    slips = counts[variants].sum() <= _SLIP_SHARE * len(found.codes)
    for at in variants.tolist():
        text, usual = texts[at], texts[into[at]]
        if is_number(text) and is_number(usual):
            same = text.removesuffix(".0") == usual.removesuffix(".0")
        else:
            same = slips or not (any(map(str.isdigit, text)) or (len(text) < 3 and text.casefold() != "no"))
        into[at] = into[at] if same else at
    kept, codes = np.unique(into, return_inverse=True)
    return Words(np.append(codes, -1)[found.codes], [texts[at] for at in kept])
