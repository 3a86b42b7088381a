"""From values to places in a chart. Places are percentages, so charts fit any width while their text keeps its size."""

from collections.abc import Iterable, Sequence
from math import ceil, floor, log10
from typing import NamedTuple

_TICKS = 5
_MARGIN = 0.03
_COLUMNS, _ROWS = 125, 50  # a chart has at most one dot in each cell of this grid


class Scale(NamedTuple):
    """An axis. Values beyond it are drawn at its ends."""

    low: float
    high: float

    def at(self, value: float) -> float:
        """How far along the axis a value lies."""
        return round(100 * min(1.0, max(0.0, (value - self.low) / (self.high - self.low))), 2)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """The places and labels of a few round values."""
        rough = (self.high - self.low) / _TICKS
        power = floor(log10(rough))
        step = next(step for factor in (1, 2, 5, 10) if (step := factor * 10.0**power) >= rough)
        values = [n * step for n in range(ceil(self.low / step), floor(self.high / step) + 1)]
        last, first = floor(log10(step) + 1e-9), floor(log10(max(-self.low, self.high)))  # the digits that matter
        form = f",.{max(0, -last)}f" if last >= -5 and first < 6 else f".{max(0, first - last)}e"
        return [(self.at(value), format(value, form) if value else "0") for value in values]


def spanning(values: Sequence[float]) -> Scale:
    """The axis that holds all the values."""
    low, high = min(values), max(values)
    size = max(abs(low), abs(high))
    margin = _MARGIN * (high - low) if high - low > 1e-9 * size else _MARGIN * (size or 1)
    return Scale(low - margin, high + margin)


def for_scores(scores: Sequence[float]) -> Scale:
    """An axis that a few dreadful scores, such as an r2 of minus a million, cannot flatten."""
    ranked = sorted(scores)
    best, poor = ranked[-1], ranked[len(ranked) // 5]
    least = poor - 4 * (best - poor) if poor < best else ranked[0]
    return spanning([score for score in ranked if score >= least])


def dots(places: Iterable[tuple[float, float]]) -> str:
    """An SVG path whose round line caps are the dots. Of those that would cover each other, one is drawn."""
    cells = {(round(x * _COLUMNS / 100), round(y * _ROWS / 100)): (x, y) for x, y in places}
    return "".join(f"M{x:.1f} {100 - y:.1f}h0" for x, y in cells.values())
