"""Deep feature synthesis as a scikit-learn transformer."""

import warnings
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from hamlet_core.analysis import analyze_source
from hamlet_core.api import Location, as_source
from hamlet_core.data.names import as_frame
from hamlet_core.errors import HamletError
from hamlet_core.estimators import as_input_errors
from hamlet_core.knowledge.relations import DEFAULTS, LIMITS, MAIN, Relations
from hamlet_core.syntax.source import Source
from hamlet_core.syntax.terms import show
from hamlet_core.synthesis.deep.synthesiser import synthesise


class DeepFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Makes features of each row of X, the table `main`, from its own columns and from related tables.

    `rules` is a rule file, or its text. `tables` has data frames or paths by name; they add to the file's `table`
    statements, or replace them. The result has NaN where a feature has no value. See docs/deep-features.md.
    """

    def __init__(
        self,
        rules: Location = "",
        *,
        tables: Mapping[str, Any] | None = None,
        depth: int = DEFAULTS["depth"],
        max_features: int = DEFAULTS["max_features"],
    ) -> None:
        self.rules = rules
        self.tables = tables
        self.depth = depth
        self.max_features = max_features

    def fit(self, X: Any, y: Any = None) -> Self:
        """Decide which features there are. Of `y` only the name is used: no feature reads a column called that."""
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """The same as `fit` and then `transform`, with one reading of the tables."""
        frame, given = self._frame(X, True), dict(self.tables or {})
        with as_input_errors():
            relations = self._relations()
            if (name := getattr(y, "name", None)) is not None:
                named = {"ignored": (*relations.ignored, str(name))} if relations.target else {"target": str(name)}
                relations = relations._replace(**named)
            self.blueprint_, matrix = synthesise(relations, frame, given, warnings.warn)
        paths = {table.name: table.path for table in relations.tables}
        # A link that leads back to the main table finds the rows of `fit` there, not those being transformed.
        loops = relations.tables[0].time and relations.links
        self.sources_ = paths | {MAIN: frame if loops else None} | given
        return matrix

    def transform(self, X: Any, tables: Mapping[str, Any] | None = None) -> Any:
        """The features of these rows. `tables` are fresh ones, to be read in place of those of `fit`."""
        check_is_fitted(self, "blueprint_")
        with as_input_errors():
            return self.blueprint_.build(self._frame(X, False), {**self.sources_, **(tables or {})}, warnings.warn)

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """Such as `mean(orders.amount)`."""
        check_is_fitted(self, "blueprint_")
        return np.array(self.blueprint_.names, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _frame(self, X: Any, fitting: bool) -> pd.DataFrame:
        if hasattr(X, "columns") and not fitting and hasattr(self, "feature_names_in_"):
            return as_frame(X)  # its columns match by name
        X = (
            as_frame(X)
            if hasattr(X, "columns")
            else check_array(X, dtype=None, ensure_all_finite=False, estimator=self)
        )
        validate_data(self, X, reset=fitting, skip_check_array=True)
        frame = as_frame(X)
        return frame if fitting else frame.set_axis(self.blueprint_.schemas[MAIN]["headers"], axis=1)

    def _relations(self) -> Relations:
        for name, least in ("depth", 0), ("max_features", 1):
            value = getattr(self, name)
            if not isinstance(value, int | np.integer) or not least <= value <= LIMITS[name]:
                raise HamletError(f"{name} must be a whole number from {least} to {LIMITS[name]}, not {value!r}")
        source = as_source(self.rules)
        analysis = analyze_source(source)
        unstated = (name for name in self.tables or () if name != MAIN and not analysis.values.get("table", name))
        added = [f'table({show(name)}, "given").' for name in unstated]
        added += [] if analysis.settings.deep else ['use("hamlet:deep").']
        if added:
            analysis = analyze_source(Source(source.name, "\n".join([source.text, *added]), source.path))
        if errors := [f"{d.span.place}: {d.message}" for d in analysis.diagnostics if d.severity == "error"]:
            raise HamletError("\n".join(errors))
        if analysis.settings.deep is None:
            raise HamletError("the rules leave `dfs` out of the space")
        return analysis.settings.deep._replace(depth=int(self.depth), max_features=int(self.max_features))
