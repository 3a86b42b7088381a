"""Which classes a rule file may have built. The package is judged by its name, before anything is imported."""

from collections.abc import Collection
from typing import Any

from hamlet_core.errors import HamletError
from hamlet_core.knowledge.profile import Task
from hamlet_core.search.calls import resolve

SUPPORTED = ("sklearn", "imblearn", "lightgbm", "xgboost", "catboost")
_NOT_LIBRARY = ("tests", "testing", "conftest", "externals")


def require_permission(operator: str, path: str, allowed: Collection[str]) -> None:
    """Raise HamletError unless the class is a public one of a supported library, or its package is allowed."""
    if any(path.startswith(f"{package}.") for package in allowed):
        return
    package, *inner = path.split(".")
    if package in SUPPORTED and not any(part.startswith("_") or part in _NOT_LIBRARY for part in inner):
        return
    raise HamletError(
        f"`{operator}` is implemented by {path}, which is not a public class of {', '.join(SUPPORTED)}. "
        f"Importing it runs its code; if you trust it, add `--allow-import {package}`"
    )


def estimator_class(operator: str, path: str, allowed: Collection[str], task: Task | None) -> Any:
    """Import a user's class: a learner for the task or, with None, a transformer or sampler."""
    require_permission(operator, path, allowed)
    about = f"`{operator}` is implemented by {path}, which"
    try:
        found = resolve(path)
    except Exception as error:  # importing runs the package's own code
        absent = isinstance(error, ModuleNotFoundError) and error.name == path.partition(".")[0]
        advice = "; install it, or put its folder in PYTHONPATH" if absent else ""
        raise HamletError(f"{about} cannot be imported: {error}{advice}") from error
    if not isinstance(found, type) or not (hasattr(found, "fit") and hasattr(found, "get_params")):
        raise HamletError(f"{about} is not an estimator class: one with `fit` and `get_params`")
    if task is None:
        if not (hasattr(found, "transform") or hasattr(found, "fit_resample")):
            raise HamletError(f"{about} has neither `transform` nor `fit_resample`, so it cannot be a step")
        return found
    other = "RegressorMixin" if task == "classification" else "ClassifierMixin"
    if not hasattr(found, "predict") or issubclass(found, resolve(f"sklearn.base.{other}")):
        raise HamletError(f"{about} is not a {'classifier' if task == 'classification' else 'regressor'}")
    return found
