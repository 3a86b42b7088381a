"""A table made ready for the search, with what the user should hear before it starts."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hamlet_core.data.cells import Floats, Indices, Parsed, loose, numbers, refuse_doubt, spell, words
from hamlet_core.data.columns import Column
from hamlet_core.data.copies import find_copies
from hamlet_core.data.dates import dates
from hamlet_core.data.encoding import Encoding, fit_encoding
from hamlet_core.data.names import listed
from hamlet_core.data.profiling import take_survey
from hamlet_core.data.remarks import notes_on, warnings_on
from hamlet_core.data.survey import Survey, survey_frame, target_column
from hamlet_core.data.target import did_you_mean, positive_class
from hamlet_core.errors import DataError
from hamlet_core.knowledge.headers import matching
from hamlet_core.knowledge.profile import TableProfile, Task
from hamlet_core.knowledge.settings import Settings

if TYPE_CHECKING:
    from hamlet_core.synthesis.deep.widening import Deep


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows that have a target, as numbers."""

    X: Floats  # NaN for gaps
    y: Floats | Indices  # values, or indices into `labels`
    labels: tuple[str, ...]  # as typed; empty for regression
    label_values: tuple[Any, ...]  # the caller's own objects for a frame, and else the labels
    positive: int | None
    task: Task
    encoding: Encoding
    groups: Indices | None
    times: Floats | None  # NaN where a row has none
    copies: Indices | None  # where rows were entered more than once, the record that each one is
    profile: TableProfile
    fingerprint: str  # of all that a model or a fold sees
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    deep: "Deep | None" = None  # the deep features, which are the last columns of X


def load_dataset(settings: Settings) -> Dataset:
    """Read the table that the settings name. Raises DataError if nothing can be learned from it."""
    if settings.data is None:
        raise DataError('no table is named; add `dataset("file.csv", "target").` or give --data and --target')
    survey = take_survey(settings.data)
    if survey.profile.task != settings.task:
        survey = take_survey(settings.data._replace(task=settings.task))
    return dataset_from_survey(survey, settings)


def dataset_from_frame(
    frame: Any,
    y: Any,
    settings: Settings,
    *,
    categorical: Collection[str] = (),
    numeric: Collection[str] = (),
) -> Dataset:
    """The same from a data frame or an array. Of `settings.data`, only the column kinds are used."""
    if settings.data:
        categorical, numeric = {*categorical, *settings.data.categorical}, {*numeric, *settings.data.numeric}
    survey = survey_frame(frame, y, settings.task, categorical, numeric)
    name, target = survey.profile.target, target_column(y).iloc[survey.target.rows]
    if name in survey.headers and survey.frame[name].tolist() == target.tolist():  # fit(table, table["churn"])
        settings = settings._replace(ignored=settings.ignored | {name})
    dataset = dataset_from_survey(survey, settings, from_file=False)
    if not dataset.labels:
        return dataset
    return replace(dataset, label_values=tuple(target.iloc[np.unique(dataset.y, return_index=True)[1]].tolist()))


def profile_frame(
    frame: Any,
    y: Any,
    task: Task | None = None,
    *,
    categorical: Collection[str] = (),
    numeric: Collection[str] = (),
) -> TableProfile:
    """The profile of a data frame or an array."""
    return survey_frame(frame, y, task, categorical, numeric).profile


def dataset_from_survey(survey: Survey, settings: Settings, *, from_file: bool = True) -> Dataset:
    """Encode a table that has been read."""
    profile, target = survey.profile, survey.target
    _require_variety(survey)
    left_out = _left_out(survey, settings)
    linked = bool(settings.deep and settings.deep.links)
    used = _features(survey, left_out, may_be_none=linked)
    groups, times = _groups(survey, settings), _times(survey, settings)
    # Copies share their group and their time anyway, and related tables tell equal rows apart.
    copies = find_copies(used, target.y) if groups is None and times is None and not linked else None
    positive = positive_class(target, profile.target, settings.positive)
    encoded = fit_encoding(used, profile.rows, timed=times is not None)
    separator, mark = survey.frame.attrs.get("separator"), survey.frame.attrs["decimal"]
    marks = {separator: mark} if separator and mark else {}
    encoding = Encoding(encoded.plans, tuple(survey.headers), marks, encoded.matrix.dtype == np.float32)
    digest = hashlib.sha256(json.dumps([profile.task, target.labels]).encode() + encoded.digest)
    for array in (target.y, groups, times):
        digest.update(b"" if array is None else np.ascontiguousarray(array).data)
    dataset = Dataset(
        X=encoded.matrix,
        y=target.y,
        labels=target.labels,
        label_values=target.labels,
        positive=positive,
        task=profile.task,
        encoding=encoding,
        groups=groups,
        times=times,
        copies=copies,
        profile=profile,
        fingerprint=digest.hexdigest(),
        notes=tuple(notes_on(survey, settings, left_out, positive, copies)),
        warnings=tuple(warnings_on(survey, settings, used, times)),
    )
    if settings.deep is None:
        return dataset
    from hamlet_core.synthesis.deep.widening import widened

    return widened(dataset, survey, settings.deep, from_file)


def _require_variety(survey: Survey) -> None:
    name, target = survey.profile.target, survey.target
    if len(target.y) == 1:
        raise DataError(f'only one row has a target "{name}" (1 sample), so there is nothing to learn')
    if not np.ptp(target.y):
        what = f'one class, "{target.labels[0]}"' if target.labels else f"one value, {spell(target.y[0])}"
        raise DataError(f'the target "{name}" has only {what}, so there is nothing to learn')
    counts = sorted(count for _, count in survey.profile.classes)
    if counts and counts[-2] < 2:
        lone = [label for label, count in survey.profile.classes if count == 1]
        raise DataError(
            f'the target "{name}" needs two classes of at least two rows to learn and to validate; '
            f"there is only one row of {listed(lone, 5)}"
        )


def _left_out(survey: Survey, settings: Settings) -> set[str]:
    """`ignore("age")` still holds when the header is saved as `Age`, and for a second column called `age`."""
    named = {column for name in settings.left_out for column in matching(name, survey.headers)}
    return named | {column for column, header in survey.headers.items() if header in named}


def _features(survey: Survey, left_out: set[str], may_be_none: bool) -> list[Column]:
    used = [c for c in survey.columns if c.profile.usable and c.profile.name not in left_out]
    if not used and not may_be_none:
        reasons = [
            f'"{column.name}" is {"left out by the rules" if column.usable else _UNUSABLE[column.kind]}'
            for column in survey.profile.columns[:5]
        ]
        raise DataError(f"no column is left to learn from: {', '.join(reasons) or 'there is only the target'}")
    for column in used:
        if isinstance(column.cells, Parsed):
            refuse_doubt(column.profile.name, column.cells.doubt)
    return used


_UNUSABLE = {"identifier": "an identifier", "constant": "constant"}


def _validation_column(survey: Survey, settings: Settings, kind: str) -> Column | None:
    if not settings.validation or settings.validation.kind != kind:
        return None
    name = spell(settings.validation.column)
    columns = {column.profile.name: column for column in survey.columns}
    if name == survey.profile.target and name not in columns:
        raise DataError(f'`validation({kind}(…))` names the target "{name}"; it needs another column')
    found = matching(name, columns)
    if len(found) != 1:
        hint = did_you_mean(name, list(columns), "columns")
        raise DataError(f'`validation({kind}(…))` names "{name}", but the table has no such column; {hint}')
    return columns[found[0]]


def _groups(survey: Survey, settings: Settings) -> Indices | None:
    column = _validation_column(survey, settings, "group")
    if column is None:
        return None
    # Joining two groups costs little, and parting one leaks. So spellings that look alike are one group,
    # and so are the rows without any.
    found = words(survey.frame[column.profile.name])
    alike = pd.factorize(np.array([*map(loose, found.texts), ""], dtype=object))[0]
    return pd.factorize(alike[found.codes])[0]


def _times(survey: Survey, settings: Settings) -> Floats | None:
    column = _validation_column(survey, settings, "time")
    if column is None:
        return None
    name = column.profile.name
    cells = column.cells
    if not isinstance(cells, Parsed):
        cells = min(dates(survey.frame[name]), numbers(survey.frame[name]), key=lambda c: c.unreadable.sum())
    if np.isnan(cells.values).all() or cells.unreadable.mean() > 0.5:
        texts = words(survey.frame[name]).texts
        raise DataError(f'time validation needs dates or numbers, but "{name}" holds {listed(texts, 3)}')
    refuse_doubt(name, cells.doubt)
    return cells.values
