"""The rows around the data that a spreadsheet saves like any other: units above, totals and notes below.

Exported scripts embed this module (see `portable`).
"""

import re

import numpy as np
import pandas as pd

from hamlet_core.data.cells import is_gap, is_number, numbers, spell

_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum):?", re.IGNORECASE)
_DASHES = re.compile(r":?[-–—]+:?")
_ROWS_COMPARED = 50
_MOST_NOTES = 10  # rows


def without_margins(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """The rows of data. The frame's index skips the file's blank rows; `notes` hears what is left out."""
    start = _notes_start(frame)
    if start < len(frame):
        notes.append(f'Left out the note below the table: "{spell(frame.iloc[start, 0])[:60]}".')
        frame = frame.iloc[:start]
    if len(frame) > 3 and _is_units(frame.head(_ROWS_COMPARED)):
        notes.append("Left out the row of units below the header.")
        frame = frame.iloc[1:]
    if len(frame) > 3 and _is_totals(frame):
        notes.append("Left out the last row, which holds totals.")
        frame = frame.iloc[:-1]
    return frame


def _filled(row: pd.Series) -> dict[int, str]:
    return {at: text for at, cell in enumerate(row) if not pd.isna(cell) and (text := spell(cell))}


def _notes_start(frame: pd.DataFrame) -> int:
    """Notes follow a blank row, and fill only the first of several columns."""
    start = len(frame)
    for at in range(len(frame) - 1, max(0, len(frame) - 1 - _MOST_NOTES), -1):
        cells = _filled(frame.iloc[at])
        if frame.shape[1] < 3 or list(cells) != [0] or is_number(cells[0]):
            break
        if frame.index[at] - frame.index[at - 1] > 1:
            start = at
    return start


def _is_units(top: pd.DataFrame) -> bool:
    """Whether the first row has no number, and words or dashes that stand above numbers only there."""
    cells = _filled(top.iloc[0])
    if top.shape[1] == 1 or any(map(is_number, cells.values())):
        return False
    units = others = 0
    for at, first in cells.items():
        rest = list(_filled(top.iloc[1:, at]).values())
        above_numbers = any(map(is_number, rest)) and all(is_number(cell) or is_gap(cell) for cell in rest)
        if _DASHES.fullmatch(first):
            units += above_numbers and first not in rest and all(map(_DASHES.fullmatch, cells.values()))
        elif not is_gap(first):
            units += above_numbers
            others += not above_numbers
    return units > others


def _is_totals(frame: pd.DataFrame) -> bool:
    last = {at: cell for at, cell in _filled(frame.iloc[-1]).items() if not is_gap(cell)}
    label = next((at for at, cell in last.items() if _TOTAL.fullmatch(cell)), None)
    if label is None or (frame.iloc[:-1, label] == last[label]).any():
        return False
    del last[label]
    sums = [numbers(frame.iloc[:, at]).values for at, cell in last.items() if is_number(cell)]
    return not last or any(np.isclose(np.nansum(column[:-1]), column[-1], rtol=1e-3) for column in sums)
