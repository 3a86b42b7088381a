"""From fitted pipelines to predictions, and from those to a CSV file.

Exported scripts embed this module, so it imports nothing of ours.
"""

import csv
import re
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, TextIO

import numpy as np

_BATCH_ROWS = 16_384  # steps may widen a table many times over
_FORMULA = re.compile(r"=.|[-+@].*\w[(|!]", re.DOTALL)


def outputs(pipeline: Any, X: Any, classes: int) -> Any:
    """A probability for each row and class, or with no classes, a value for each row."""
    result = np.zeros((len(X), classes) if classes else len(X))
    with warnings.catch_warnings(action="ignore"):
        for start in range(0, len(X), _BATCH_ROWS):
            rows = slice(start, start + _BATCH_ROWS)
            if classes:  # the pipeline may never have met a rare class
                result[rows, np.asarray(pipeline.classes_, dtype=int)] = pipeline.predict_proba(X[rows])
            else:
                result[rows] = np.ravel(pipeline.predict(X[rows]))
    return result


def blend(members: Sequence[tuple[Any, float]], X: Any, classes: int) -> Any:
    """The weighted mean of the pipelines' outputs."""
    total = sum(weight for _, weight in members)
    return sum(weight / total * outputs(pipeline, X, classes) for pipeline, weight in members)


def decide(probabilities: Any, positive: int | None = None, threshold: float | None = None) -> Any:
    """Each row's likeliest class. With a threshold, the positive class is chosen exactly where it reaches that."""
    if threshold is not None:
        probabilities = probabilities.copy()
        probabilities[:, positive] = np.where(probabilities[:, positive] >= threshold, np.inf, -np.inf)
    return probabilities.argmax(axis=1)


def as_text(label: str) -> str:
    """A label that a spreadsheet would run as a formula gets a leading apostrophe. `+` and `-1` stay as they are."""
    return f"'{label}" if _FORMULA.match(label) else label


def write_csv(file: TextIO, columns: Mapping[str, Any]) -> None:
    """Write named arrays of one length as a table."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(columns)
    for start in range(0, len(columns["prediction"]), _BATCH_ROWS):
        block = [column[start : start + _BATCH_ROWS].tolist() for column in columns.values()]
        writer.writerows(zip(*block, strict=True))
