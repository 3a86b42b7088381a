"""A search under rules, as a scikit-learn estimator."""

import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from hamlet_core.analysis import Analysis, Options, analyze_source
from hamlet_core.api import Location, as_source
from hamlet_core.data.dataset import dataset_from_frame, profile_frame
from hamlet_core.data.names import as_frame
from hamlet_core.errors import HamletError
from hamlet_core.knowledge.profile import DataRequest, TableProfile, Task
from hamlet_core.search.run import RunOptions, run_search

STANDARD = 'use("hamlet:standard").'


class InputError(HamletError, ValueError):
    """A fault in the rules or the data, of the type that scikit-learn's callers expect."""


class _HamletEstimator(BaseEstimator):  # type: ignore[misc]
    _task: ClassVar[Task]

    def __init__(
        self,
        rules: Location = STANDARD,
        *,
        budget: float | None = None,
        trials: int | None = None,
        metric: str | None = None,
        policy: Location | None = None,
        allow_import: Collection[str] = (),
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.rules = rules
        self.budget = budget
        self.trials = trials
        self.metric = metric
        self.policy = policy
        self.allow_import = allow_import
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Search the pipelines that the rules allow for this data, and keep the best. Nothing is written to disk."""
        X, y = self._table(X, fitting=True), self._target(y)
        check_consistent_length(X, y)
        jobs = 0 if self.n_jobs is None else None if self.n_jobs < 0 else self.n_jobs
        packages = [self.allow_import] if isinstance(self.allow_import, str) else self.allow_import
        with as_input_errors():
            analysis = self._analyze(X, y)
            dataset = dataset_from_frame(X, y, analysis.settings)
            doubts = [f"{d.span.place}: {d.message}" for d in analysis.diagnostics if d.severity == "warning"]
            for message in (*doubts, *dataset.warnings):
                warnings.warn(message, stacklevel=2)
            result = run_search(analysis, RunOptions(jobs=jobs, store=False, allow_import=packages), dataset=dataset)
        self.model_ = replace(result.model, recipe=result.model.recipe._replace(table=None))
        self.best_pipeline_ = result.best.configuration.pipeline
        self.best_score_ = result.summary.score
        self.estimate_ = result.estimate
        self.trials_ = [entry.as_json() for entry in result.entries]
        return self

    def predict(self, X: Any) -> Any:
        """A label or a value for each row."""
        check_is_fitted(self, "model_")
        with as_input_errors():
            return self.model_.predict(self._table(X, fitting=False))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.non_deterministic = self.trials is None  # how far a search gets in its time varies
        return tags

    def _table(self, X: Any, fitting: bool) -> Any:
        """A data frame's columns match by name, so their order and any extra ones do not matter."""
        named = hasattr(X, "columns")
        X = as_frame(X) if named else check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
        if named and not fitting and hasattr(self, "feature_names_in_"):
            return X
        validate_data(self, X, reset=fitting, skip_check_array=True)
        return X.to_numpy(dtype=object) if named and not fitting else X

    def _target(self, y: Any) -> pd.Series:
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        values = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
        if self._task == "classification":
            values = pd.Series(values).infer_objects().to_numpy()
            check_classification_targets(values)
        return pd.Series(values, name=getattr(y, "name", None))

    def _analyze(self, X: Any, y: pd.Series) -> Analysis:
        def profile(request: DataRequest) -> TableProfile:
            return profile_frame(X, y, self._task, categorical=request.categorical, numeric=request.numeric)

        seed = self.random_state
        if seed is not None and not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31 - 1)
        policy = Path(self.policy) if self.policy else None
        # Naming a table, though none is read, replaces the file's own and makes the compiler ask for a profile.
        options = Options(Path("X"), "y", policy, metric=self.metric, budget=self.budget, trials=self.trials, seed=seed)
        analysis = analyze_source(as_source(self.rules), options, profile)
        errors = [d for d in analysis.diagnostics if d.severity == "error"]
        if errors:
            raise HamletError("\n".join(("" if d.code == "data" else f"{d.span.place}: ") + d.message for d in errors))
        if analysis.settings.task != self._task:
            raise HamletError(
                f"the rules are for {analysis.settings.task}, but {type(self).__name__} does {self._task}"
            )
        return analysis


class HamletClassifier(ClassifierMixin, _HamletEstimator):  # type: ignore[misc]
    """Finds the best classifier that the rules allow. docs/models.md lists the parameters and attributes."""

    _task = "classification"

    @property
    def classes_(self) -> Any:
        """The labels, sorted."""
        return np.sort(self.model_.classes)

    def predict_proba(self, X: Any) -> Any:
        """A probability for each row and each of `classes_`."""
        check_is_fitted(self, "model_")
        with as_input_errors():
            return self.model_.predict_proba(self._table(X, fitting=False))[:, np.argsort(self.model_.classes)]


class HamletRegressor(RegressorMixin, _HamletEstimator):  # type: ignore[misc]
    """Finds the best regressor that the rules allow. docs/models.md lists the parameters and attributes."""

    _task = "regression"


@contextmanager
def as_input_errors() -> Iterator[None]:
    try:
        yield
    except HamletError as error:
        raise InputError(str(error)) from None
