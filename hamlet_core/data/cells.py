"""What a cell holds, however it was spelled: a gap, a number or a word.

Exported scripts embed this module (see `portable`).
"""

import re
import unicodedata
from collections import Counter
from decimal import Decimal
from itertools import islice
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hamlet_core.errors import DataError

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

GAPS = frozenset(
    {"", "?", "NA", "N/A", "n/a", "NaN", "nan", "-nan", "NaT", "NULL", "null", "<NA>", "\\N"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}
)
# Among numbers or dates these are gaps too. Among words they may be a category.
_WEAK_GAPS = frozenset({"none", "na", "n.a.", "nil", "missing", "unknown", "-", "--", "–", "—", "."})
_WEAK_GAPS |= {gap.casefold() for gap in GAPS}
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00\u200b\ufeff]")
_PUNCTUATION = str.maketrans("‘’“”–—−", "''\"\"---")
_PLAIN = re.compile(r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf|infinity)", re.IGNORECASE)
_PLAIN_COMMA = re.compile(r"-?\d+,(?:\d\d?|\d{4,})")  # three digits after it could be thousands
_DRESSED = re.compile(
    r"(?P<sign>[+-]?)(?P<currency>[$€£¥₹]?) ?(?P<inner>[+-]?)"
    r"(?P<body>[.,]?\d(?:[\d.,' ]*\d)?)(?P<exponent>(?:[eE][+-]?\d+)?)(?P<after>-?)"
    r"(?P<unit> ?[%$€£¥₹]| ?°[CF]?| [^\W\d_][\w/]{0,11})?"
)
_DURATION = re.compile(r"(\d{1,3}):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
_BODY = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:(?:[,' ]\d{3})+|(?:,\d\d)+,\d{3}))(?:\.\d+)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?"),
}
_TO_PLAIN = {".": str.maketrans("", "", ",' "), ",": str.maketrans(",", ".", ".' ")}
_TRUTH = {"false": "0", "true": "1"}
_LONGEST_NUMBER = 400  # characters
_MARK_SAMPLE = 300  # cells
_PROOFS_ENOUGH = 5


class Words(NamedTuple):
    """A column as its distinct texts. Work on a column is done once for each of them."""

    codes: Indices  # for each row, an index into `texts`, or -1 for a gap
    texts: list[str]

    def spread(self, values: Any) -> Floats:
        """One value for each text becomes one for each row, with NaN in the gaps."""
        return np.append(np.asarray(values, dtype=np.float64), np.nan)[self.codes]

    def counts(self) -> Indices:
        """How many rows hold each text."""
        return np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]


class Parsed(NamedTuple):
    """A column read as numbers or as dates."""

    values: Floats
    unreadable: NDArray[np.bool_]  # cells that hold something else; their value is NaN
    style: str | None = None  # the decimal mark or the order of day and month, where the column shows it
    unit: str = ""
    doubt: str | None = None  # a cell that can be read in two ways, where nothing says which


def spell(value: object) -> str:
    """A typed value as a file would hold it, without padding."""
    if isinstance(value, float | np.floating):
        return str(int(value)) if float(value).is_integer() and abs(float(value)) < 1e16 else str(value)
    if isinstance(value, np.ndarray):
        value = value.tolist()
    text = str(value)
    if not _is_simple(text):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).replace("\xa0", " ")
    return text.strip()


def one_line(text: str, most: int = 60) -> str:
    """A user's text, made safe for a comment or a terminal."""
    shown = "".join(letter if letter.isprintable() else " " for letter in text[:most])
    return shown if len(text) <= most else f"{shown[:-1]}…"


def loose(text: str) -> str:
    """What stays of a word when a program saves it again: `TRUE` is `true`, and `01` is `1.0`."""
    text = " ".join(_plain_letters(text).casefold().split())
    if text.isdecimal():
        return text.lstrip("0") or "0"
    text = _TRUTH.get(text) or text.removesuffix(".") or text
    point, comma, unit = _readings(text)
    number = comma if point != point else point
    return text if number != number or unit else spell(number)


def words(column: pd.Series, gaps: frozenset[str] = GAPS) -> Words:
    """The column's distinct texts, in order of first appearance."""
    try:
        codes, values = pd.factorize(column)
    except TypeError:  # lists or records in the cells
        codes, values = pd.factorize(column.map(spell, na_action="ignore"))
    texts = values.tolist()
    simple = pd.api.types.infer_dtype(values) == "string" and _is_simple(joined := "".join(texts))
    if simple and gaps.isdisjoint(texts) and (" " not in joined or list(map(str.strip, texts)) == texts):
        return Words(codes, texts)
    index: dict[str, int] = {}
    spelled = map(str.strip if simple else spell, texts)
    merged = [-1 if text in gaps else index.setdefault(text, len(index)) for text in spelled]
    return Words(np.array([*merged, -1], dtype=np.intp)[codes], list(index))


def is_gap(text: str) -> bool:
    """Whether the text, found among numbers or dates, says that there is none."""
    return text.casefold() in _WEAK_GAPS


def is_number(text: str) -> bool:
    """Whether the text is a number with either decimal mark."""
    point, comma, _ = _readings(text)
    return point == point or comma == comma


def holds_numbers(column: pd.Series) -> bool:
    """Whether the column is typed as real numbers or truth values already."""
    return column.dtype.kind in "iufb"


def mark_shown(texts: list[str]) -> str | None:
    """The decimal mark that the texts prove: `1,5` and `1.234,5` do, and `1,234` does not."""
    readings = (_readings(text) for text in texts[:_MARK_SAMPLE] if not text.isdecimal())
    proofs = (reading for reading in readings if (reading[0] == reading[0]) != (reading[1] == reading[1]))
    return _proven_mark(list(islice(proofs, _PROOFS_ENOUGH)))


def decimal_mark(frame: pd.DataFrame) -> str | None:
    """The decimal mark of a table, for those of its columns that do not show their own."""
    marks = set()
    for _, column in frame.head(1000).select_dtypes(exclude="number").items():
        texts = [text for text in words(column[~_typed(column)]).texts if not is_gap(text)]
        if all(map(is_number, texts[:10])):
            marks.add(mark_shown(texts))
    marks = (marks | {frame.attrs.get("decimal")}) - {None}
    return marks.pop() if len(marks) == 1 else frame.attrs.get("decimal")


def numbers(column: pd.Series, mark: str | None = None) -> Parsed:
    """Read a column as numbers. `mark` settles `1,234` and `1.234` where the column itself does not."""
    if holds_numbers(column):
        return Parsed(column.to_numpy(np.float64, na_value=np.nan), np.zeros(len(column), dtype=bool))
    if column.dtype.kind == "m":
        return numbers(column.dt.total_seconds())
    typed = _typed(column)
    if not typed.any():
        return numbers_in(words(column), mark)
    read = numbers_in(words(column.mask(typed)), mark)
    read.values[typed] = column[typed].astype(np.float64)
    return read


def numbers_in(found: Words, mark: str | None) -> Parsed:
    """The same for a column's texts."""
    if mark_shown(found.texts) == "." and all(map(_PLAIN.fullmatch, found.texts)):
        return Parsed(found.spread(list(map(float, found.texts))), np.zeros(len(found.codes), dtype=bool), ".")
    readings = [_readings(text) for text in found.texts]
    shown = _proven_mark(readings)
    mark = shown or mark
    units = Counter(unit for _, _, unit in readings if unit)
    unit = units.most_common(1)[0][0] if units else ""
    values = [
        np.nan if own not in ("", unit) else comma if point != point or (mark == "," and comma == comma) else point
        for point, comma, own in readings
    ]
    bare = [at for at, (_, _, own) in enumerate(readings) if unit == "%" and not own and abs(values[at]) > 0]
    if 2 * sum(abs(values[at]) > 1 for at in bare) > len(bare):  # 15 beside 12% has only lost its sign
        for at in bare:
            values[at] /= 100
    return parsed(found, values, shown, unit, None if mark else _doubtful(found.texts, readings))


def _doubtful(texts: list[str], readings: list[tuple[float, float, str]]) -> str | None:
    """`1,234` is in doubt. `1.234` is not, unless it is spelled like `1.200` beside `980`."""
    twofold = [text for text, (point, comma, _) in zip(texts, readings, strict=True) if abs(point - comma) > 0]
    uneven = any(text.isdecimal() and int(text[:4]) for text in texts)
    return next((text for text in twofold if "," in text or (uneven and re.search(r"\.\d\d0", text))), None)


def _typed(column: pd.Series) -> NDArray[np.bool_]:
    """The cells that hold a number as such, among texts. No decimal mark applies to them."""
    if column.dtype != object or pd.api.types.infer_dtype(column) == "string":
        return np.zeros(len(column), dtype=bool)
    return np.array([isinstance(cell, Real | Decimal) and not isinstance(cell, bool) for cell in column], dtype=bool)


def parsed(found: Words, values: Any, style: str | None, unit: str, doubt: str | None) -> Parsed:
    """Spread the values of a column's texts over its rows, and tell gaps from what could not be read."""
    failed = [value != value and not is_gap(text) for text, value in zip(found.texts, values, strict=True)]
    return Parsed(found.spread(values), found.spread(failed) == 1, style, unit, doubt)


def refuse_doubt(name: str, doubt: str | None) -> None:
    """Stop, rather than guess, where a column's cells can be read in two ways."""
    if doubt and is_number(doubt):
        raise DataError(
            f'column "{name}" holds "{doubt}", and nothing in the table shows whether that has decimals or '
            "thousands; save it with commas between cells, a decimal point and no thousands separator"
        )
    if doubt:
        raise DataError(
            f'column "{name}" holds "{doubt}", and no date in it shows whether the day, the month or the '
            "year comes first; save the dates as YYYY-MM-DD"
        )


def _is_simple(text: str) -> bool:
    return text.isascii() and text.isprintable()


def _plain_letters(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_PUNCTUATION)


def _proven_mark(readings: list[tuple[float, float, str]]) -> str | None:
    points = sum(point == point and comma != comma for point, comma, _ in readings)
    commas = sum(comma == comma and point != point for point, comma, _ in readings)
    return None if points == commas else "." if points > commas else ","


def _readings(text: str) -> tuple[float, float, str]:
    """The text's value with a decimal point and with a decimal comma (NaN if it has none), and its unit."""
    if len(text) > _LONGEST_NUMBER:
        return np.nan, np.nan, ""
    text = _plain_letters(text)
    if _PLAIN.fullmatch(text):
        if "." not in text:
            return float(text), float(text), ""
        grouped = text[-4:-3] == "." and _BODY[","].fullmatch(text.lstrip("+-"))
        return float(text), float(text.replace(".", "")) if grouped else np.nan, ""
    if _PLAIN_COMMA.fullmatch(text):
        return np.nan, float(text.replace(",", ".")), ""
    if clock := _DURATION.fullmatch(text):
        seconds = 3600 * int(clock[1]) + 60 * int(clock[2]) + float(clock[3] or 0)
        return seconds, seconds, "h:mm"
    bracketed = text.startswith("(") and text.endswith(")")
    match = _DRESSED.fullmatch(text[1:-1] if bracketed else text)
    if not match:
        return np.nan, np.nan, ""
    sign = "-" if bracketed or "-" in (match["sign"], match["inner"], match["after"]) else ""
    unit = match["currency"] or (match["unit"] or "").strip().casefold()
    scale = 100 if unit == "%" else 1
    point, comma = (
        float(sign + match["body"].translate(_TO_PLAIN[mark]) + match["exponent"]) / scale
        if _BODY[mark].fullmatch(match["body"])
        else np.nan
        for mark in ".,"
    )
    return point, comma, unit.removesuffix("s") if len(unit) > 3 else unit  # 1 year, 2 years
