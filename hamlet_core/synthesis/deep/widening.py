"""A data set with its deep features. They never read the target, so one computation serves every fold."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from hamlet_core.data.cells import Floats, Parsed
from hamlet_core.data.columns import Column
from hamlet_core.data.copies import find_copies
from hamlet_core.data.leaks import giveaways
from hamlet_core.data.names import listed
from hamlet_core.data.survey import Survey
from hamlet_core.errors import DataError
from hamlet_core.knowledge.profile import ColumnProfile
from hamlet_core.knowledge.relations import DFS, MAIN, Relations
from hamlet_core.space.configuration import Configuration
from hamlet_core.synthesis.deep.blueprint import Blueprint
from hamlet_core.synthesis.deep.features import is_cut
from hamlet_core.synthesis.deep.layout import Layout
from hamlet_core.synthesis.deep.synthesiser import synthesise
from hamlet_core.synthesis.deep.tables import frame_of, is_named, keys_of

if TYPE_CHECKING:
    from hamlet_core.data.dataset import Dataset

_COMPARED = 32  # deep features that rows must share to be copies


class Deep(NamedTuple):
    """What was added to a data set."""

    blueprint: Blueprint
    layout: Layout
    plain_fingerprint: str  # of the data set without it

    @property
    def names(self) -> tuple[str, ...]:
        """The deep features' names."""
        return self.layout.names

    def needed_by(self, configurations: Iterable[Configuration]) -> Blueprint | None:
        """For the features that some of the configurations use. None if none has `dfs`."""
        counts = [self.layout.taken(s.values) for one in configurations for s in one.stages if s.operator == DFS]
        return self.blueprint.keeping(self.blueprint.features[: max(counts)]) if counts else None


def widened(dataset: "Dataset", survey: Survey, relations: Relations, from_file: bool) -> "Dataset":
    """Append the deep features, less those that are constant or equal to an earlier one."""
    main, warnings = relations.tables[0], list[str]()
    relations = relations._replace(target=survey.profile.target)
    if from_file and relations.links:  # again, for the keys as typed; and rows with no target are history too
        frame, rows = frame_of(main.path, keys_of(main, relations)), survey.target.rows
    else:
        frame, rows = survey.frame, None
    if not from_file:
        relations = relations._replace(tables=(main._replace(path=None), *relations.tables[1:]))
    present = set(dataset.encoding.feature_names)
    blueprint, matrix = synthesise(relations, frame, {}, warnings.append, rows, present, history=from_file)
    digests: dict[bytes, int] = {}
    for at, column in enumerate(matrix.T):
        known = column[~np.isnan(column)]
        if len(known) and np.ptp(known):
            digests.setdefault(hashlib.sha256(column.tobytes()).digest(), at)
    ranks = list(digests.values())
    if not ranks and not dataset.X.shape[1]:
        raise DataError("no column is left to learn from, and no deep feature varies")
    blueprint, matrix = blueprint.keeping([blueprint.features[at] for at in ranks]), matrix[:, ranks]
    layout = Layout(
        dataset.X.shape[1], blueprint.names, tuple(len(feature.path) for feature in blueprint.features), tuple(ranks)
    )
    fingerprint = hashlib.sha256(json.dumps([dataset.fingerprint, layout]).encode() + b"".join(digests))
    X = np.concatenate([dataset.X, matrix], axis=1, out=np.empty((len(matrix), layout.own + len(ranks))))
    copies, notes = dataset.copies, list(_notes(blueprint))
    # Rows that the main table cannot tell apart may have different relatives, so copies are looked for only now.
    if relations.links and dataset.groups is None and dataset.times is None:
        compared = X[:, : layout.own + _COMPARED].T
        copies = find_copies([_column("", values, len(pd.unique(values))) for values in compared], dataset.y)
        notes += [] if copies is None else ["Rows that are equal in their deep features too stay in one fold."]
    return replace(
        dataset,
        X=X,
        copies=copies,
        deep=Deep(blueprint, layout, dataset.fingerprint),
        fingerprint=fingerprint.hexdigest(),
        notes=(*dataset.notes, *notes),
        warnings=(*dataset.warnings, *warnings, *_leaks(blueprint, matrix, survey)),
    )


def _notes(blueprint: Blueprint) -> Iterator[str]:
    relations, names = blueprint.relations, blueprint.names
    if names:
        yield f"`dfs` can add {len(names):,} feature{'s' * (len(names) > 1)}: {listed(names, 3)}."
    else:
        yield "`dfs` has no feature to add: no primitive makes anything of these tables that varies."
    for table in relations.tables[1:]:
        for header in blueprint.schemas[table.name]["headers"]:
            if is_named(table.name, header, [str(relations.target)]):
                yield f'Column "{table.name}.{header}" has the name of the target, so no feature reads it.'
    for link in relations.links:
        if link.parent != MAIN and is_cut(link, relations):
            yield f'The link from "{link.child}.{link.column}" is ignored, so it is not followed to `{link.parent}`.'


def _column(name: str, values: Floats, distinct: int = 0) -> Column:
    return Column(ColumnProfile(name, "numeric", 0, distinct), Parsed(values, np.zeros(len(values), dtype=bool)))


def _leaks(blueprint: Blueprint, matrix: Floats, survey: Survey) -> Iterator[str]:
    columns = [_column(name, values) for name, values in zip(blueprint.names, matrix.T, strict=True)]
    if names := giveaways(columns, survey.target):
        yield (
            f"A deep feature alone predicts the target almost perfectly, so it may give it away (a leak): "
            f'{listed(names, 3)}. If its column is not known at the time of prediction, add `ignore("TABLE.COLUMN").`'
        )
