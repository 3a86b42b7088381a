"""Fitting a model again, outside a search."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path

import sklearn  # noqa: F401  # its thread pools can be limited only once they are loaded
from threadpoolctl import threadpool_limits

from hamlet_core.data.dataset import Dataset, dataset_from_survey
from hamlet_core.data.names import listed
from hamlet_core.data.profiling import take_survey
from hamlet_core.errors import DataError, HamletError
from hamlet_core.knowledge.headers import matching
from hamlet_core.knowledge.primitives import require_primitives
from hamlet_core.knowledge.profile import DataRequest
from hamlet_core.knowledge.relations import MAIN
from hamlet_core.knowledge.settings import Settings, Validation
from hamlet_core.search.model import Model, assemble_model
from hamlet_core.search.modelfile import Recipe
from hamlet_core.search.operators import Builder, Fitted
from hamlet_core.space.configuration import Configuration
from hamlet_core.synthesis.deep.blueprint import Blueprint


def refit(
    recipe: Recipe,
    table: Path | None,
    target: str | None,
    allowed: Collection[str],
    warn: Callable[[str], object],
    tables: Mapping[str, Path] | None = None,
) -> Model:
    """The same pipelines, fitted on the same columns of the model's own table or of another."""
    if table is None and (recipe.table is None or not Path(recipe.table).exists()):
        gone = f"{recipe.table}, which is not here" if recipe.table else "a data frame"
        raise DataError(f"the model learned from {gone}; name the table with --data FILE")
    kinds = {kind: frozenset(columns) for kind, columns in recipe.kinds.items()}
    request = DataRequest(Path(table or str(recipe.table)).resolve(), target or recipe.target, recipe.task, **kinds)
    survey = take_survey(request)
    kind_of = {column.name: column.kind for column in survey.profile.columns}
    found = {name: matching(name, kind_of) for name in recipe.columns}
    if missing := [name for name in found if len(found[name]) != 1]:
        raise DataError(f"{request.path} lacks {listed(missing)}, which the model learned from")
    # Codes stay codes, although this table may hold only those that look like numbers.
    codes = {found[plan["name"]][0] for plan in recipe.encoding["columns"] if plan["kind"] == "categorical"}
    if codes := {name for name in codes if kind_of[name] not in ("categorical", "constant")}:
        request = request._replace(categorical=request.categorical | codes)
        survey = take_survey(request)
    validation = Validation(*recipe.validation) if recipe.validation else None
    if validation and validation.column and not matching(validation.column, kind_of):
        validation = None  # nothing is scored here
    settings = Settings(
        recipe.task,
        recipe.metric,
        request,
        ignored=frozenset(kind_of).difference(*found.values()),
        positive=None if recipe.positive is None else recipe.labels[recipe.positive],
        seed=recipe.seed,
        validation=validation,
        deep=Blueprint.from_json(recipe.deep).moved({**(tables or {}), MAIN: request.path}) if recipe.deep else None,
    )
    require_primitives(settings.deep.primitives if settings.deep else (), allowed)
    dataset = dataset_from_survey(survey, settings)
    same = dataset.fingerprint == recipe.data_hash
    if not same:
        for warning in (
            *dataset.warnings,
            "The data is not what the model first learned from; its scores are dropped.",
        ):
            warn(warning)
    builder = Builder(recipe.task, recipe.seed, recipe.implementations, frozenset(allowed))
    members = [(fit_on_all(builder, part.configuration, dataset, part.power), part.weight) for part in recipe.parts]
    scores = recipe.scores if same else {}
    return assemble_model(
        settings, recipe.rules_hash, recipe.implementations, dataset, members, recipe.threshold, scores
    )


def fit_on_all(builder: Builder, configuration: Configuration, dataset: Dataset, power: float = 1.0) -> Fitted:
    """Fit on every row, on one thread as trials are, so that the result repeats."""
    *steps, last = (stage.operator for stage in configuration.stages if stage.operator)
    builder.check(steps, [last])
    try:
        with threadpool_limits(1):
            return builder.for_dataset(dataset).fit(configuration, dataset.X, dataset.y, power=power)
    except (ValueError, TypeError) as error:
        raise HamletError(f"{configuration.pipeline} cannot be fitted: {str(error).splitlines()[0]}") from error
