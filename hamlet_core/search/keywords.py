"""From a catalog operator's hyperparameters to its class's keywords, clipped to the data that reaches it."""

from typing import Any

import numpy as np

from hamlet_core.knowledge.profile import Task
from hamlet_core.search.calls import Call

# Where the library's default would not do what the operator's name says, or would not repeat exactly.
_PRESET: dict[str, dict[str, Any]] = {
    "simple_imputer": {"keep_empty_features": True},
    "iterative_imputer": {"keep_empty_features": True, "skip_complete": True},
    "knn_imputer": {"keep_empty_features": True},
    "kbins": {"encode": "ordinal"},
    # Directions with no variance, which one-hot columns always leave, would be blown up from rounding errors.
    "whitening": {"whiten": True, "n_components": 0.999999},
    "kernel_pca": {"kernel": "rbf", "n_components": 50},
    "polynomial": {"include_bias": False},
    "lr": {"max_iter": 300},
    # Left alone, LightGBM ignores `subsample`, and picks its layout by timing both.
    "lightgbm": {"subsample_freq": 1, "force_row_wise": True},
}


def keywords_for(operator: str, values: dict[str, Any], task: Task, seed: int, X: Any, y: Any) -> dict[str, Any]:
    """Names that the catalog adds, such as `n_neurons`, give way to the class's own."""
    keywords = _PRESET.get(operator, {}) | values
    rows, features = X.shape
    match operator:
        case "kbins" if keywords["encode"] == "onehot":
            keywords["encode"] = "onehot-dense"
        case "quantile_transformer":
            _clip(keywords, "n_quantiles", min(rows, keywords.get("subsample") or 10_000), 1000)
        case "select_k_best":
            if "share" in keywords:
                keywords["k"] = kept_columns(keywords.pop("share"), features)
            _clip(keywords, "k", features, 10)
            keywords["score_func"] = _score_function(keywords.get("score_func"), task, seed)
        case "pca" | "whitening":
            _clip(keywords, "n_components", min(rows, features) - (keywords.get("svd_solver") == "arpack"))
        case "kernel_pca":
            _clip(keywords, "n_components", rows)
        case "smote":
            _clip_smote(keywords, np.bincount(y))
        case "near_miss":
            counts = np.bincount(y)
            for name in ("n_neighbors", "n_neighbors_ver3"):
                _clip(keywords, name, int(counts[counts > 0].min()), 3)
        case "knn":
            _clip(keywords, "n_neighbors", rows, 5)
        case "dt" | "rf" | "extra_trees":
            _clip(keywords, "max_features", features)
            _clip(keywords, "max_samples", rows)
        case "lr" if task == "regression" and "C" in keywords:
            keywords.setdefault("alpha", 1 / keywords.pop("C"))
        case "rbf_svm":
            if (factor := keywords.pop("gamma_factor", 1)) != 1:
                keywords.setdefault("gamma", factor / (features * float(X.var()) or 1))
            if task == "classification":
                keywords["decision_function_shape"] = "ovo"
        case "nn" if keywords.keys() & {"n_neurons", "n_hidden_layers"}:
            layers = (keywords.pop("n_neurons", 100),) * keywords.pop("n_hidden_layers", 1)
            keywords.setdefault("hidden_layer_sizes", layers)
    return keywords


def kept_columns(share: float, features: int) -> int:
    """How many columns `select_k_best` keeps for a `share`."""
    return max(1, round(share * features))


def _clip(keywords: dict[str, Any], name: str, most: int, default: int | None = None) -> None:
    value = keywords.get(name, default)
    if type(value) is int and value > most:
        keywords[name] = max(1, most)


def _clip_smote(keywords: dict[str, Any], counts: Any) -> None:
    paired = np.flatnonzero(counts > 1)
    _clip(keywords, "k_neighbors", int(counts[paired].min(initial=counts.max())) - 1, 5)
    if (counts == 1).any():  # a lone row has no neighbour, so its class stays as it is
        keywords["sampling_strategy"] = dict.fromkeys(paired.tolist(), int(counts.max()))


def _score_function(name: str | None, task: Task, seed: int) -> Call:
    ending = "classif" if task == "classification" else "regression"
    if name == "mutual_info":
        function = Call(f"sklearn.feature_selection.mutual_info_{ending}")
        return Call("functools.partial", {"random_state": seed}, (function,))
    return Call(f"sklearn.feature_selection.f_{ending}")
