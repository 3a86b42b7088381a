"""Which rows a trial learns from, and on which it is scored."""

import hashlib
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from hamlet_core.data.cells import Floats, Indices
from hamlet_core.errors import DataError
from hamlet_core.knowledge.profile import TableProfile
from hamlet_core.knowledge.settings import Settings, Validation

if TYPE_CHECKING:
    from hamlet_core.data.dataset import Dataset

Split = tuple[Indices, Indices]

LARGE = 20_000  # rows, from which some can be spared for an untouched holdout
_MIDDLING = 8000
_SPLIT_ONCE = 25_000  # rows, from which one split scores on over 5,000 of them
_COMMON = 1000  # rows in the rarest class, from which that split scores on over 200 of them
_HUGE = 200_000
_HOLDOUT_PARTS = 7  # one of which is held out
_MOST_BALANCED_GROUPS = 1000  # balancing classes over groups is slow, and chance does it for more


@dataclass(frozen=True, eq=False)
class Folds:
    """Row indices into a dataset. No split touches the holdout."""

    splits: list[Split]  # training rows and test rows
    holdout: Indices | None
    development: Indices  # the rows from which a model may learn if it is to be scored on the holdout
    description: str
    fingerprint: str


def default_validation(profile: TableProfile) -> Validation:
    """Fewer folds for more rows, which cost more and vary less."""
    rows = profile.rows
    rarest = min((count for _, count in profile.classes), default=rows)
    if rows >= _HUGE or (rows >= _SPLIT_ONCE and rarest >= _COMMON):
        return Validation("holdout", share=0.15 if rows >= _HUGE else 0.25)
    return Validation("kfold", folds=5 if rows < _MIDDLING else 3)


def make_folds(dataset: "Dataset", settings: Settings) -> Folds:
    """Split the rows as `validation` says. The same data and seed give the same folds."""
    validation = settings.validation or default_validation(dataset.profile)
    if validation.kind == "holdout" and not 0 < validation.share < 1:
        raise DataError(f"`holdout` takes a share between 0 and 1, not {validation.share}")
    if validation.kind != "holdout" and validation.folds < (1 if validation.kind == "time" else 2):
        raise DataError(f"`{validation.kind}` needs more folds than {validation.folds}")
    rng = np.random.default_rng(settings.seed % 2**64)
    if dataset.times is not None:
        splits, holdout, description = _by_time(dataset, dataset.times, validation)
        inside = ~np.isnan(dataset.times)
    else:
        if dataset.groups is not None:
            splits, holdout, description = _by_group(dataset, dataset.groups, validation, rng)
        elif dataset.copies is not None:
            splits, holdout, description = _by_record(dataset, dataset.copies, validation, rng)
        else:
            splits, holdout, description = _shuffled(dataset, validation, rng)
        inside = np.ones(len(dataset.y), dtype=bool)
    if holdout is not None:
        inside[holdout] = False
        which = "the final period" if dataset.times is not None else "a holdout"
        description += f", and {which} of {len(holdout):,} rows kept for the estimate"
    digest = hashlib.sha256()
    for rows in [*(rows for split in splits for rows in split), *([] if holdout is None else [holdout])]:
        digest.update(rows.astype("<i8").tobytes() + b"|")
    return Folds(splits, holdout, np.flatnonzero(inside), description, digest.hexdigest())


def _shuffled(
    dataset: "Dataset", validation: Validation, rng: np.random.Generator
) -> tuple[list[Split], Indices | None, str]:
    # Dealing out rows that are shuffled within each class, or within each tenth of a
    # regression target, gives every fold its share of each.
    strata = dataset.y.astype(np.intp) if dataset.labels else _tenths(dataset.y.astype(np.float64))
    order = rng.permutation(len(strata))
    order = order[np.argsort(strata[order], kind="stable")]
    # A class's only row is never scored: a model that has not met the class can only be wrong.
    lone = np.bincount(strata)[strata] == 1 if dataset.labels else np.zeros(len(strata), dtype=bool)
    order = order[~lone[order]]
    holdout = None
    if len(strata) >= LARGE:
        spare = (np.arange(len(order)) % _HOLDOUT_PARTS == 0) & (np.bincount(strata)[strata[order]] >= 20)
        holdout, order = np.sort(order[spare]), order[~spare]
    if validation.kind == "holdout":
        tests = [_share_of(order, strata if dataset.labels else None, validation.share)]
        description = f"one {'stratified ' if dataset.labels else ''}split that scores on {len(tests[0]):,} rows"
    else:
        # A fold with one class, or one value, has no score.
        most = int(np.sort(np.bincount(strata[order]))[-2]) if dataset.labels else len(order) // 2
        count = min(validation.folds, most)
        if count < 2:
            raise DataError(f"{len(strata)} rows are too few to learn from and to validate on")
        tests = [order[fold::count] for fold in range(count)]
        description = f"{count}-fold {'stratified ' if dataset.labels else ''}cross-validation"
        if count < validation.folds:
            description += f" (the rows are too few for {validation.folds} folds)"
    return _against_rest(np.append(order, np.flatnonzero(lone)), tests), holdout, description


def _by_record(
    dataset: "Dataset", copies: Indices, validation: Validation, rng: np.random.Generator
) -> tuple[list[Split], Indices | None, str]:
    """Split the records, and let each take its copies along."""

    def rows(records: Indices) -> Indices:
        return np.flatnonzero(np.isin(copies, records))

    firsts = np.unique(copies, return_index=True)[1]
    splits, holdout, description = _shuffled(replace(dataset, y=dataset.y[firsts]), validation, rng)
    splits = [(rows(train), rows(test)) for train, test in splits]
    return splits, None if holdout is None else rows(holdout), description


def _tenths(y: Floats) -> Indices:
    return np.searchsorted(np.quantile(y, np.linspace(0.1, 0.9, 9)), y)


def _share_of(order: Indices, classes: Indices | None, share: float) -> Indices:
    """Evenly spaced rows, with some of each class on either side."""
    if classes is None and len(order) < 4:
        raise DataError(f"{len(order)} rows are too few to learn from and to validate on")
    runs = [order] if classes is None else np.split(order, np.flatnonzero(np.diff(classes[order])) + 1)
    least = 2 if classes is None else 1
    sizes = [min(len(run) - least, max(least, round(share * len(run)))) for run in runs]
    return np.concatenate(
        [run[np.arange(size) * len(run) // size] for run, size in zip(runs, sizes, strict=True) if size]
    )


def _against_rest(rows: Indices, tests: list[Indices]) -> list[Split]:
    rows = np.sort(rows)
    return [(rows[~np.isin(rows, test)], np.sort(test)) for test in tests]


def _by_group(
    dataset: "Dataset", groups: Indices, validation: Validation, rng: np.random.Generator
) -> tuple[list[Split], Indices | None, str]:
    count = int(groups.max()) + 1
    if count < validation.folds:
        raise DataError(
            f'"{validation.column}" has {count} group{"s" if count > 1 else ""}, too few for {validation.folds} folds'
        )
    rows, holdout = np.arange(len(groups)), None
    if len(groups) >= LARGE and count >= _HOLDOUT_PARTS * validation.folds:
        parts = _group_parts(dataset, groups, rows, _HOLDOUT_PARTS, rng)
        holdout = sorted(parts, key=len)[len(parts) // 2]  # not the part that holds one giant group
        rows = np.setdiff1d(rows, holdout, assume_unique=True)
    splits = _against_rest(rows, _group_parts(dataset, groups, rows, validation.folds, rng))
    splits = _learnable(dataset, splits, f'each group of "{validation.column}" is kept whole')
    return splits, holdout, f'{len(splits)} folds that keep each group of "{validation.column}" whole'


def _group_parts(
    dataset: "Dataset", groups: Indices, rows: Indices, count: int, rng: np.random.Generator
) -> list[Indices]:
    """Hand out groups, the largest first, each to the part that has the least of its classes so far."""
    _, group = np.unique(groups[rows], return_inverse=True)
    sizes = np.bincount(group)
    order = rng.permutation(len(sizes))
    order = order[np.argsort(-sizes[order], kind="stable")]
    part = np.empty(len(sizes), dtype=np.intp)
    part[order] = np.arange(len(order)) % count
    classes = dataset.y[rows].astype(np.intp) if dataset.labels else np.zeros(len(rows), dtype=np.intp)
    weights = 1 / np.bincount(classes)[classes]
    balanced = order[:_MOST_BALANCED_GROUPS]
    rank = np.full(len(sizes), len(balanced))
    rank[balanced] = np.arange(len(balanced))
    shares = np.zeros((len(balanced) + 1, classes.max() + 1))
    np.add.at(shares, (rank[group], classes), weights)
    held = np.zeros((count, shares.shape[1]))
    for at, share in zip(balanced, shares, strict=False):
        part[at] = np.lexsort((held.sum(axis=1), held @ share))[0]
        held[part[at]] += share
    return [rows[part[group] == fold] for fold in range(count)]


def _by_time(dataset: "Dataset", times: Floats, validation: Validation) -> tuple[list[Split], Indices | None, str]:
    order = np.argsort(times, kind="stable")[: np.count_nonzero(~np.isnan(times))]
    starts = np.flatnonzero(times[order][1:] != times[order][:-1]) + 1  # where a cut parts no equal times
    periods = validation.folds + 2  # the first is only learned from, and the last is held out
    if len(starts) + 1 < periods:
        raise DataError(
            f'"{validation.column}" has {len(starts) + 1} different time{"s" if len(starts) else ""}, but '
            f"{validation.folds} folds, with a period before them and one after, need {periods}"
        )
    cuts: list[int] = []
    at = -1
    for left in range(periods - 1, 0, -1):
        done = cuts[-1] if cuts else 0
        nearest = int(np.abs(starts - (done + (len(order) - done) / (left + 1))).argmin())
        at = min(max(nearest, at + 1), len(starts) - left)
        cuts.append(int(starts[at]))
    splits = [(order[:start], order[start:end]) for start, end in pairwise(cuts)]
    splits = _learnable(dataset, splits, f'only the past in "{validation.column}" is learned from')
    folds = "1 fold" if len(splits) == 1 else f"{len(splits)} expanding folds"
    return splits, order[cuts[-1] :], f'{folds} in the order of "{validation.column}"'


def _learnable(dataset: "Dataset", splits: list[Split], condition: str) -> list[Split]:
    """Without the splits whose training rows all have the same target."""
    splits = [(train, test) for train, test in splits if len(test) and len(train) and np.ptp(dataset.y[train])]
    if not splits:
        what = "class" if dataset.labels else "target value"
        raise DataError(f"when {condition}, every fold has only one {what} to learn from")
    return splits
