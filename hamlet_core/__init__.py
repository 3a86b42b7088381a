"""HAMLET: AutoML that a data scientist can argue with.

Each name here is imported when it is first used, so that `hamletc check` never loads scikit-learn.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hamlet_core.analysis import Analysis
    from hamlet_core.api import analyze
    from hamlet_core.argumentation.status import Status
    from hamlet_core.errors import DataError, HamletError
    from hamlet_core.estimators import HamletClassifier, HamletRegressor
    from hamlet_core.knowledge.conditions import register_condition
    from hamlet_core.knowledge.primitives import register_primitive
    from hamlet_core.search.model import load
    from hamlet_core.space.configuration import Pipeline
    from hamlet_core.synthesis.deep.transformer import DeepFeatures
    from hamlet_core.synthesis.run import synthesize

_HOMES = {
    "Analysis": "analysis",
    "DataError": "errors",
    "DeepFeatures": "synthesis.deep.transformer",
    "HamletClassifier": "estimators",
    "HamletError": "errors",
    "HamletRegressor": "estimators",
    "Pipeline": "space.configuration",
    "Status": "argumentation.status",
    "analyze": "api",
    "load": "search.model",
    "register_condition": "knowledge.conditions",
    "synthesize": "synthesis.run",
    "register_primitive": "knowledge.primitives",
}
__all__ = [
    "Analysis",
    "DataError",
    "DeepFeatures",
    "HamletClassifier",
    "HamletError",
    "HamletRegressor",
    "Pipeline",
    "Status",
    "analyze",
    "load",
    "register_condition",
    "register_primitive",
    "synthesize",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
