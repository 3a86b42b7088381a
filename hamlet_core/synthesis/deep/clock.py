"""What a time column says beyond its values: how long each time lasts, and whether it has a zone."""

import re

import numpy as np
import pandas as pd

from hamlet_core.data.cells import Floats, words

DAY = 86_400
WIDEST_ZONE = 14  # hours from UTC

_MONTHS_IN = {"month": 1, "quarter": 3}
_YEAR_AND_PART = re.compile(r"\w+[-/. ]\w+")
_ZONED = re.compile(r":\d\d.*(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)$", re.IGNORECASE)
_FEW_DATES = 100


def period_of(column: pd.Series, times: Floats) -> str | None:
    """What a date without a time of day stands for in this column, if it has any."""
    late = times % DAY
    texts = words(column.iloc[np.flatnonzero(late == 0)[:_FEW_DATES]]).texts
    if not texts or (all(":" in text for text in texts) and (late > 0).any()):
        return None
    if all("Q" in text.upper() for text in texts):
        return "quarter"
    return "month" if all(map(_YEAR_AND_PART.fullmatch, texts)) else "day"


def period_ends(times: Floats, period: str) -> Floats:
    """An order dated today may have come after a review at ten, and March's usage is known only in April."""
    if period == "day":
        first = np.floor(times / DAY) * DAY
        last = first + DAY
    else:
        months = times.astype("datetime64[s]").astype("datetime64[M]")
        first, last = ((months + n).astype("datetime64[s]").astype(np.float64) for n in (0, _MONTHS_IN[period]))
    return np.where(times == first, last - 1e-3, times)


def has_zone(column: pd.Series, times: Floats) -> bool:
    """Whether the column's first times say which zone they are in."""
    return any(map(_ZONED.search, words(column.iloc[np.flatnonzero(~np.isnan(times))[:_FEW_DATES]]).texts))
