"""What the user should hear about a table before a search starts."""

from collections.abc import Collection, Iterator

import numpy as np

from hamlet_core.data.cells import Floats, Indices, Parsed
from hamlet_core.data.columns import Column, is_key
from hamlet_core.data.folds import default_validation
from hamlet_core.data.leaks import giveaways
from hamlet_core.data.names import listed
from hamlet_core.data.survey import Survey
from hamlet_core.data.transform import LARGEST, misfit, unreadable_warning
from hamlet_core.knowledge.profile import ColumnProfile
from hamlet_core.knowledge.settings import Settings
from hamlet_core.syntax.terms import quote

_MANY_CATEGORIES = 64
_FEWEST_GROUPS = 20
_MOST_WARNINGS = 5  # of one sort


def treatment(column: ColumnProfile) -> str:
    """What a column was taken for, and what becomes of it."""
    if column.kind == "categorical" and column.distinct > _MANY_CATEGORIES:
        return "many categories, of which the rarer share their features"
    if column.kind == "constant" and not column.distinct:
        return "empty, left out"
    return {
        "numeric": "numeric",
        "categorical": "categorical",
        "date": "date, split into its parts",
        "text": "free text, encoded by its common words",
        "identifier": "identifier, left out",
        "constant": "constant, left out",
    }[column.kind]


def notes_on(
    survey: Survey, settings: Settings, left_out: Collection[str], positive: int | None, copies: Indices | None
) -> Iterator[str]:
    """The choices that were made for the user."""
    yield from survey.frame.attrs.get("notes", ())
    yield from survey.target.notes
    treated: dict[str, list[str]] = {}
    for column in survey.profile.columns:
        if column.name not in left_out and treatment(column) not in ("numeric", "categorical"):
            treated.setdefault(treatment(column), []).append(column.name)
    for how, names in treated.items():
        yield f"Column{'s' if len(names) > 1 else ''} {listed(names)}: {how}."
    if copies is not None:
        yield f"Rows that repeat an earlier one ({len(copies) - copies.max() - 1:,}) stay in the same fold as it."
    if positive is not None and settings.positive is None:
        counts = {count for _, count in survey.profile.classes}
        why = "the rarer one" if len(counts) > 1 else "as both are equally common"
        yield f"The positive class is {listed([survey.target.labels[positive]])}, {why}."


def warnings_on(survey: Survey, settings: Settings, used: list[Column], times: Floats | None) -> Iterator[str]:
    """What may make the scores or the model worse than they look."""
    yield from survey.target.warnings
    yield from _rare_classes(survey, settings)
    dated = [column.profile.name for column in used if column.profile.kind == "date"]
    if dated and times is None:
        yield (
            f'Column "{dated[0]}" holds dates, but validation ignores time. If the model is to predict '
            f"later rows, its scores will be too good; add `validation(time({quote(dated[0])}, 5)).`"
        )
    if times is not None and np.isnan(times).any():
        yield f"Validation leaves out the rows that have no time ({np.isnan(times).sum():,})."
    if (key := group_key(survey)) and not (settings.validation and settings.validation.column):
        yield (
            f'Column "{key}" names the same thing in several rows, but validation ignores that. If the model is to '
            f"predict for new ones, its scores will be too good; add `validation(group({quote(key)}, 5)).`"
        )
    for name in giveaways(used, survey.target)[:_MOST_WARNINGS]:
        yield (
            f'Column "{name}" alone predicts the target almost perfectly, so it may give it away (a leak). '
            f"If it is not known at the time of prediction, add `ignore({quote(name)}).`"
        )
    yield from _odd_cells(survey, used)


def group_key(survey: Survey) -> str | None:
    """A column such as `patient_id`, whose values repeat. Ignoring it does not make its rows less alike."""
    keys = [c for c in survey.profile.columns if c.kind == "categorical" and is_key(c.name)]
    keys = [column for column in keys if column.distinct >= _FEWEST_GROUPS]
    return max(keys, key=lambda column: column.distinct).name if keys else None


def _rare_classes(survey: Survey, settings: Settings) -> Iterator[str]:
    folds = max(2, (settings.validation or default_validation(survey.profile)).folds)
    rare = [(label, count) for label, count in survey.profile.classes if count < folds]
    if len(rare) == 1:
        label, count = rare[0]
        rows = "1 row" if count == 1 else f"{count} rows"
        yield f"Class {listed([label])} has only {rows}, too few for {folds} folds; scores say little about it."
    elif rare:
        labels = listed([label for label, _ in rare])
        yield f"Classes {labels} have fewer rows than the {folds} folds; scores say little about them."


def _odd_cells(survey: Survey, used: list[Column]) -> Iterator[str]:
    infinite, unreadable = [], []
    for column in used:
        name, cells = column.profile.name, column.cells
        if not isinstance(cells, Parsed):
            continue
        if (np.abs(cells.values) > LARGEST).any():
            infinite.append(name)
        if cells.unreadable.any():
            at = int(cells.unreadable.argmax())
            wanted = "a date" if column.profile.kind == "date" else "a number"
            cell, row = survey.frame[name].iloc[at], int(survey.target.rows[at])
            unreadable.append(unreadable_warning(name, misfit(cell, row, wanted), int(cells.unreadable.sum())))
    yield from unreadable
    if infinite:
        yield f"Infinite values in {listed(infinite)} count as the column's largest or smallest finite one."
