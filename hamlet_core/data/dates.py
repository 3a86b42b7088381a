"""Dates and times, however they were spelled, as seconds since 1970 in UTC.

Exported scripts embed this module (see `portable`).
"""

import re

import numpy as np
import pandas as pd

from hamlet_core.data.cells import Floats, Parsed, Words, parsed, words

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:length]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for length in (3, 4, None)}
_CLOCK = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?):(?P<rest>\d\d(?::\d\d(?:[.,]\d+)?)?) ?(?P<half>[AP]M)?"
    r" ?(?P<zone>Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FULL_YEAR = r"(?P<year>(?:19|20)\d\d)"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)" + _CLOCK,
        r"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)" + _YEAR + _CLOCK,
        r"(?:[a-z]{3,9},? )?(?P<day>\d\d?)\.?[- /]?(?P<month>[a-z]{3,9})\.?,?[- /]?" + _YEAR + _CLOCK,
        r"(?:[a-z]{3,9},? )?(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? " + _YEAR + _CLOCK,
        _FULL_YEAR + r"(?P<month>\d\d)(?P<day>\d\d)",
        _FULL_YEAR + r"[-/](?P<month>\d\d)",
        _FULL_YEAR + r"[- ]?Q(?P<quarter>[1-4])",
        r"Q(?P<quarter>[1-4])[- /]" + _FULL_YEAR,
        r"(?P<month>[a-z]{3,9}|\d\d?)[- /]" + _FULL_YEAR,
        r"(?P<month>\d\d)\." + _FULL_YEAR,
    )
]
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?(?:Z|[+-]\d\d:\d\d)?)?")
_SHORT_DATE = re.compile(r"(\d\d)[-/.](?:0\d|1[012])[-/.]([0-2]\d|3[01])(?!\d)")
_CENTURY_TURNS = 69  # as in POSIX: 68 is 2068, and 69 is 1969


def dates(column: pd.Series, order: str | None = None) -> Parsed:
    """Read a column as dates. `order`, "day" or "month" first, settles `01/02/2024` if the column cannot."""
    if column.dtype.kind == "M":
        return Parsed(_seconds(column), np.zeros(len(column), dtype=bool))
    return dates_in(words(column), order)


def dates_in(found: Words, order: str | None = None) -> Parsed:
    """The same for a column's texts."""
    if all(map(_ISO_DATE.fullmatch, found.texts)):
        return parsed(found, _seconds(pd.Series(found.texts, dtype=object)), None, "", None)
    both = pd.DataFrame(map(_iso, found.texts), dtype=object)
    day_first, month_first = _seconds(both[0]), _seconds(both[1])
    lead = int(np.isfinite(day_first).sum() - np.isfinite(month_first).sum())
    shown = "day" if lead > 0 else "month" if lead < 0 else None
    differing = np.flatnonzero(np.abs(day_first - month_first) > 0)
    doubt = found.texts[differing[0]] if len(differing) and not shown else None
    if doubt and re.match(r"\d+\.", doubt):  # nobody writes the month first with dots
        shown, doubt = "day", None
    values = month_first if (shown or order) == "month" else day_first
    return parsed(found, values, shown, "", None if order else doubt or _year_first(found.texts))


def _year_first(texts: list[str]) -> str | None:
    """A date such as 24-01-31, where the last number varies as days do and the first as years do."""
    short = [match for match in map(_SHORT_DATE.match, texts) if match]
    firsts, lasts = {match[1] for match in short}, {match[2] for match in short}
    return short[0].string if 2 * len(short) > len(texts) and len(lasts) > max(12, len(firsts)) else None


def date_part(seconds: Floats, part: str) -> Floats:
    """One number about each date: its year with a fraction, or its month, day, weekday or hour."""
    if part == "year":
        return 1970 + seconds / (365.2425 * 86400)
    if part == "hour":
        return seconds % 86400 / 3600
    if part == "weekday":
        return (seconds // 86400 + 3) % 7
    days = np.nan_to_num(seconds // 86400).astype(np.int64).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    count = months.astype(np.int64) % 12 if part == "month" else (days - months).astype(np.int64)
    return np.where(np.isnan(seconds), np.nan, count + 1.0)


def _seconds(stamps: pd.Series) -> Floats:
    instants = pd.to_datetime(stamps, format="ISO8601", utc=True, errors="coerce")
    micro = instants.dt.tz_localize(None).to_numpy().astype("datetime64[us]")
    return np.where(np.isnat(micro), np.nan, micro.astype(np.int64) / 1e6)


def _iso(text: str) -> tuple[str | None, str | None]:
    """The text in ISO 8601, read with the day first and with the month first. None if it is no date."""
    if _ISO_DATE.fullmatch(text):
        return text, text
    match = next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)
    if not match:
        return None, None
    part = match.groupdict()
    year = int(part["year"])
    if len(part["year"]) == 2:
        year += 2000 if year < _CENTURY_TURNS else 1900
    clock = _iso_clock(part) if part.get("hour") else ""
    if "first" in part:
        if part["mark"] == "." and len(part["year"]) == 2 and len(text) < len("01.02.24"):
            return None, None  # a version, such as 1.2.10
        first, second = part["first"].zfill(2), part["second"].zfill(2)
        return f"{year:04}-{second}-{first}{clock}", f"{year:04}-{first}-{second}{clock}"
    name = part.get("month") or str(3 * int(part["quarter"]) - 2)
    month = int(name) if name.isdecimal() else _MONTHS.get(name.lower())
    date = f"{year:04}-{month:02}-{int(part.get('day') or 1):02}{clock}" if month else None
    return date, date


def _iso_clock(part: dict[str, str]) -> str:
    hour = int(part["hour"])
    if part["half"]:
        hour = hour % 12 + (12 if part["half"].upper() == "PM" else 0)
    zone = part["zone"] if part["zone"] and part["zone"][0] in "+-" else ""
    return f"T{hour:02}:{part['rest'].replace(',', '.')[:12]}{zone}"
