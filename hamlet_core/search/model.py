"""A model to take away: fitted pipelines, the encoding ahead of them, and the recipe that made them."""

import hashlib
import json
import pickle
import shlex
import warnings
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hamlet_core.data.encoding import Encoding
from hamlet_core.data.transform import Warn, with_headers
from hamlet_core.errors import DataError, HamletError
from hamlet_core.knowledge.relations import MAIN
from hamlet_core.knowledge.rules import Origin
from hamlet_core.knowledge.settings import Settings
from hamlet_core.search.libraries import installed_versions
from hamlet_core.search.modelfile import Part, Recipe, parse_header, read_blocks, write_model
from hamlet_core.search.operators import Fitted
from hamlet_core.search.outputs import blend, decide
from hamlet_core.synthesis.deep.blueprint import Blueprint, beside
from hamlet_core.synthesis.deep.tables import needed_columns

if TYPE_CHECKING:
    from hamlet_core.analysis import Analysis
    from hamlet_core.data.dataset import Dataset

_ALWAYS_USED = ("hamlet_core", "numpy", "pandas", "scipy", "sklearn")
_DISTRIBUTIONS = {"hamlet_core": "hamletc", "imblearn": "imbalanced-learn", "sklearn": "scikit-learn"}
_PROBES = 16


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Predicts from a data frame or a list of dicts, whose columns match by name, an array, or a table's path."""

    recipe: Recipe
    pipelines: tuple[Any, ...]  # scikit-learn's, one for each of the recipe's parts
    classes: Any  # an array of the labels, in the order of `predict_proba`; empty for regression
    probes: Any  # made-up rows; other library versions must predict the same for them

    def __repr__(self) -> str:
        parts = " + ".join(str(part.configuration.pipeline) for part in self.recipe.parts)
        return f"<Model of {self.recipe.target!r}: {parts}>"

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that a table must have."""
        deep = needed_columns(self.blueprint.schemas[MAIN]) if self.blueprint else ()
        return tuple(dict.fromkeys([*self.recipe.columns, *deep]))

    @cached_property
    def blueprint(self) -> Blueprint | None:
        """How its deep features are made, if it has any."""
        return Blueprint.from_json(self.recipe.deep) if self.recipe.deep else None

    def predict(self, table: Any, tables: Mapping[str, Any] | None = None) -> Any:
        """A label or a value for each row. `tables` has fresh related tables by name, as frames or paths."""
        result = self.outputs(table, tables=tables)
        return self.classes[self.choose(result)] if self.recipe.labels else result

    def predict_proba(self, table: Any, tables: Mapping[str, Any] | None = None) -> Any:
        """A probability for each row and each of `classes`."""
        if not self.recipe.labels:
            raise HamletError(f'the model predicts a number, "{self.recipe.target}", so it has no probabilities')
        return self.outputs(table, tables=tables)

    def outputs(self, table: Any, warn: Warn = warnings.warn, tables: Mapping[str, Any] | None = None) -> Any:
        """Probabilities, or for regression, values. `warn` hears of cells that training did not prepare for."""
        encoding = Encoding.from_dict(self.recipe.encoding)
        frame, blueprint = table, self.blueprint
        if isinstance(table, str | PathLike):
            frame = blueprint.read(Path(table), self.recipe.encoding) if blueprint else encoding.read(Path(table))
        elif isinstance(table, list) and table and isinstance(table[0], Mapping):
            frame = pd.DataFrame(table)
        batches = encoding.batches(frame, warn)
        if blueprint:
            batches = beside(batches, blueprint.build(with_headers(frame, encoding.table), tables or {}, warn))
        elif tables:
            warn("The model has no deep features, so it reads no related table.")
        try:
            result = np.concatenate([self._blend(X) for X in batches])
        except ValueError as error:
            raise DataError(f"the model cannot take this table: {str(error).splitlines()[0]}") from error
        if len(broken := np.nonzero(~np.isfinite(result))[0]):
            raise DataError(
                f"the model has no finite result for row {broken[0] + 1:,}; look for an extreme value there"
            )
        return result

    def choose(self, probabilities: Any) -> Any:
        """Each row's class, as a place in `classes`."""
        return decide(probabilities, self.recipe.positive, self.recipe.threshold)

    def save(self, path: str | PathLike[str]) -> None:
        """Replace the file."""
        learned = self.pipelines, self.classes, self.probes, self._blend(self.probes)
        write_model(Path(path), self.recipe, pickle.dumps(learned, protocol=5))

    def _blend(self, X: Any) -> Any:
        weights = [part.weight for part in self.recipe.parts]
        return blend(list(zip(self.pipelines, weights, strict=True)), X, len(self.recipe.labels))


def make_model(
    analysis: "Analysis",
    dataset: "Dataset",
    members: Sequence[tuple[Fitted, float]],
    threshold: float | None = None,
    scores: Mapping[str, float] | None = None,
) -> Model:
    """A blend of fitted pipelines, each with its weight."""
    texts = [
        file.source.text for file in analysis.program.files if file.origin not in (Origin.BUILT_IN, Origin.COMMAND_LINE)
    ]
    rules_hash = hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()
    implementations = analysis.space.implementations
    return assemble_model(analysis.settings, rules_hash, implementations, dataset, members, threshold, scores or {})


def assemble_model(
    settings: Settings,
    rules_hash: str,
    implementations: Mapping[str, str],
    dataset: "Dataset",
    members: Sequence[tuple[Fitted, float]],
    threshold: float | None,
    scores: Mapping[str, float],
) -> Model:
    """The same, where the rules are no longer at hand."""
    total = sum(weight for _, weight in members)
    parts = [_part(fitted, float(weight / total)) for fitted, weight in members]
    operators = {stage.operator for part in parts for stage in part.configuration.stages}
    packages = {path.partition(".")[0] for part in parts for path in part.imports}
    data = settings.data
    blueprint = dataset.deep.needed_by(part.configuration for part in parts) if dataset.deep else None
    recipe = Recipe(
        task=dataset.task,
        target=dataset.profile.target,
        labels=list(dataset.labels),
        positive=dataset.positive,
        threshold=None if threshold is None else float(threshold),
        parts=parts,
        implementations={name: path for name, path in implementations.items() if name in operators},
        seed=settings.seed,
        metric=settings.metric,
        scores={name: float(score) for name, score in scores.items()},
        table=str(data.path) if data else None,
        rows=len(dataset.y),
        kinds={"categorical": sorted(data.categorical), "numeric": sorted(data.numeric)} if data else {},
        validation=list(settings.validation) if settings.validation else None,
        encoding=dataset.encoding.to_dict(),
        rules_hash=rules_hash,
        data_hash=dataset.deep.plain_fingerprint if dataset.deep and not blueprint else dataset.fingerprint,
        libraries=installed_versions(sorted({_DISTRIBUTIONS.get(name, name) for name in (*_ALWAYS_USED, *packages)})),
        deep=json.loads(json.dumps(blueprint)),
    )
    # Each cell comes from another row, so the probes are valid input but nobody's record.
    rows = np.random.default_rng(0).integers(len(dataset.X), size=(_PROBES, dataset.X.shape[1]))
    probes = np.take_along_axis(dataset.X, rows, axis=0)
    return Model(recipe, tuple(fitted.pipeline for fitted, _ in members), _classes(dataset), probes)


def load(path: str | PathLike[str]) -> Model:
    """Load a saved model. It holds a pickle, which can run code, so load only files that you trust."""
    header, pickled = read_blocks(Path(path), 2)
    return restore(header, pickled, str(path))


def restore(header: bytes, pickled: bytes, name: str = "MODEL") -> Model:
    """The model from the two blocks of its file. Model files name this function."""
    recipe, checksum = parse_header(header, name)
    refit = f"run `hamletc refit {shlex.quote(name)}` to fit the same pipelines again"
    if zlib.crc32(pickled) != checksum:
        raise HamletError(f"{name} is damaged, but its recipe is whole; {refit}")
    installed = installed_versions(recipe.libraries)
    changes = [
        f"{library} {then} (here: {installed.get(library, 'not installed')})"
        for library, then in recipe.libraries.items()
        if installed.get(library) != then
    ]
    try:
        with warnings.catch_warnings(action="ignore"):  # the probes settle what version warnings only suspect
            pipelines, classes, probes, expected = pickle.loads(pickled)
        model = Model(recipe, pipelines, classes, probes)
        if not changes or np.allclose(model._blend(probes), expected, rtol=1e-5, atol=1e-7, equal_nan=True):
            return model
        cause = "it no longer predicts what it did"
    except Exception as error:  # unpickling runs other libraries' code, which may raise anything
        cause = f"{type(error).__name__}: {error}"
    remedy = f"It was saved with {', '.join(changes)}. Install those versions, or" if changes else "Mend that, or"
    raise HamletError(f"{name} cannot be used here: {cause}\n{remedy} {refit}")


def _part(fitted: Fitted, weight: float) -> Part:
    code = {name: call.source(indent=16) for name, call in fitted.code}
    imports = sorted({path for _, call in fitted.code for path in call.paths()})
    return Part(fitted.configuration, weight, fitted.rows, code, imports, fitted.power)


def _classes(dataset: "Dataset") -> Any:
    """A frame's own values. A file's labels are strings, unless all are booleans or numbers as Python writes them."""
    labels = dataset.label_values
    if labels is dataset.labels:
        for read in ({"False": False, "True": True}.__getitem__, int, float):
            try:
                values = np.array([read(label) for label in labels])
            except (KeyError, ValueError):
                continue
            if tuple(map(str, values.tolist())) == labels and "nan" not in labels:
                return values
    plain = len({type(label) for label in labels}) == 1 and isinstance(labels[0], int | float)
    return np.array(labels, dtype=None if plain else object)
