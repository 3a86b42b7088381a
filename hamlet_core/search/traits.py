"""What can be told of a configuration without fitting it: whether it must fail, what it equals, what it costs."""

from collections.abc import Hashable, Iterator
from math import comb, log2
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hamlet_core.knowledge.catalog import OPERATORS
from hamlet_core.knowledge.relations import DFS
from hamlet_core.search.keywords import kept_columns
from hamlet_core.space.configuration import Configuration
from hamlet_core.synthesis.deep.layout import Layout

if TYPE_CHECKING:
    from hamlet_core.data.dataset import Dataset

_IMPUTERS = ("simple_imputer", "iterative_imputer", "knn_imputer")
_AFFINE = ("standard", "minmax", "robust_scaler")
_REWEIGHTING = ("class_weights", "prior_correction")
_TREES = ("dt", "rf", "extra_trees", "ada_boost", "lightgbm", "xgboost", "catboost")
NO_EFFECT = (None, "function_transformer", "ordinal_encoder")


class Shape(NamedTuple):
    """A table, as far as the choice of operators goes."""

    rows: int
    features: int
    classes: int = 0  # 0 for regression
    gaps: bool = False
    balanced: bool = False  # every class has as many rows
    indicators: int = 0  # how many of the features stand for a category or a word
    exact: bool = True  # false once a step has made `features` a guess
    deep: Layout | None = None  # the features that `dfs` could add


class _Visit(NamedTuple):
    operator: str
    values: dict[str, Any]
    shape: Shape  # of the data that reaches it


def shape_of(dataset: "Dataset") -> Shape:
    """The shape of a whole data set."""
    deep = dataset.deep.layout if dataset.deep else None
    own = dataset.X[:, : deep.own] if deep else dataset.X
    gaps = bool(np.isnan(own.min(initial=0)))
    counts = {count for _, count in dataset.profile.classes}
    plans = dataset.encoding.plans
    indicators = sum(len(plan["features"]) for plan in plans if plan["kind"] not in ("numeric", "date"))
    return Shape(len(own), max(1, own.shape[1]), len(dataset.labels), gaps, len(counts) == 1, indicators, deep=deep)


def obstacle(configuration: Configuration, shape: Shape) -> str | None:
    """Why the configuration is sure to fail on this data, if it is."""
    changing = [visit.operator for visit in _visits(configuration, shape) if visit.operator not in _REWEIGHTING]
    if DFS in changing[1:]:
        return f"{DFS} reads the tables themselves, so it cannot follow {changing[0]}"
    if shape.deep and not shape.deep.own and changing[0] != DFS:
        return f"the main table has no column to learn from, and no {DFS} adds any"
    for operator, values, reaching in _visits(configuration, shape):
        copes = operator not in OPERATORS or OPERATORS[operator].accepts_gaps or "nan_euclidean" in values.values()
        if reaching.gaps and not copes:
            return f"the table has gaps, and no imputation comes before {operator}"
    return None


def canonical(configuration: Configuration, shape: Shape) -> Hashable:
    """Equal for configurations that give the same model on this data, up to rounding and ties."""
    visits = [_plain(visit) for visit in _visits(configuration, shape)]
    *steps, learner = [visit for visit in visits if not _is_idle(visit)]
    kept = [learner]
    for visit in reversed(steps):
        following = kept[0]
        if visit.operator in _AFFINE and _is_f_test(following):  # the test ignores scale, so the two commute
            at = 1
            following = kept[1]
        else:
            at = 0
        blind = following.operator in (*_TREES, "kbins") and not following.values.get("linear_tree")
        if visit.operator not in _REWEIGHTING and not (visit.operator in _AFFINE and blind):
            kept.insert(at, visit)
    kept += [visit for visit in steps if visit.operator in _REWEIGHTING]  # they act on the learner, wherever they are
    return tuple((visit.operator, repr(sorted(visit.values.items()))) for visit in kept)


def cost(configuration: Configuration, shape: Shape) -> float:
    """Modelled seconds on one core, to fit on `shape.rows` rows and predict a quarter as many. Only ratios matter."""
    return sum(0.001 + _seconds(*visit) for visit in _visits(configuration, shape))


def _visits(configuration: Configuration, shape: Shape) -> Iterator[_Visit]:
    for _, operator, values in configuration.stages:
        if operator and operator not in NO_EFFECT:
            visit = _Visit(operator, dict(values), shape)
            yield visit
            shape = _leaving(*visit)


def _leaving(operator: str, values: dict[str, Any], shape: Shape) -> Shape:
    features = shape.features
    if operator not in OPERATORS:
        return shape._replace(gaps=False, balanced=False, exact=False)
    if operator == DFS and shape.deep:
        return shape._replace(features=max(1, shape.deep.own + shape.deep.taken(values.items())))
    if operator in _IMPUTERS:
        return shape._replace(gaps=False, exact=shape.exact and not (shape.gaps and values.get("add_indicator")))
    match operator, values:
        case "select_k_best", _:
            return shape._replace(features=_selected(values, features))
        case "pca" | "whitening", {"n_components": int(count)}:
            return shape._replace(features=min(count, features))
        case "kernel_pca", _:
            return shape._replace(features=values.get("n_components", 50) or shape.rows, exact=False)
        case "gram_matrix", _:
            return shape._replace(features=shape.rows, exact=False)
        case "random_subset", _:
            return shape._replace(features=min(values.get("k") or features, features), exact=False)
        case "polynomial", _:
            degree = int(np.max(values.get("degree", 2)))
            return shape._replace(features=comb(features + degree, degree), exact=False)
        case "kbins", {"encode": "onehot" | "onehot-dense"}:
            added = (features - shape.indicators) * (int(np.max(values.get("n_bins", 5))) - 1)
            return shape._replace(features=features + max(0, added), exact=False)
        case "pca" | "whitening", _:
            return shape._replace(exact=False)
        case "smote" | "oversampling", _ if not shape.balanced:
            return shape._replace(rows=int(1.7 * shape.rows))
        case "near_miss" | "undersampling", _ if not shape.balanced:
            return shape._replace(rows=max(2, shape.rows // 2))
    return shape


def _selected(values: dict[str, Any], features: int) -> int:
    wanted = kept_columns(values["share"], features) if "share" in values else values.get("k", 10)
    return min(wanted, features) if type(wanted) is int else features


def _plain(visit: _Visit) -> _Visit:
    """Values that the data clips, or that other values make moot, take one form."""
    operator, values, shape = visit
    if operator == "select_k_best" and shape.exact:
        values = {"k": _selected(values, shape.features), "score_func": values.get("score_func", "f_test")}
    if operator == DFS and shape.deep:
        values = {"features": shape.deep.taken(values.items())}
    for name in ("n_components", "max_features"):
        if shape.exact and operator in ("pca", "whitening", *_TREES) and type(values.get(name)) is int:
            values = values | {name: min(values[name], shape.features)}
    match operator, values:
        case "knn", {"metric": "minkowski"} if values.get("p", 2) == 2:
            values = values | {"metric": "euclidean"}
        case "nn", _ if values.get("solver") != "sgd":
            moot = ("learning_rate", "learning_rate_init" if values.get("solver") == "lbfgs" else "")
            values = {name: value for name, value in values.items() if name not in moot}
        case "dt" | "rf" | "extra_trees", {"max_depth": int(depth), "max_leaf_nodes": int(leaves)}:
            values = values | {"max_depth": min(depth, leaves - 1), "max_leaf_nodes": min(leaves, 2 ** min(depth, 62))}
    return _Visit(operator, values, shape)


def _is_f_test(visit: _Visit) -> bool:
    return visit.operator == "select_k_best" and visit.values.get("score_func", "f_test") == "f_test"


def _is_idle(visit: _Visit) -> bool:
    operator, values, shape = visit
    match operator, values:
        case ("standard", {"with_mean": False, "with_std": False}) | (
            "robust_scaler",
            {"with_centering": False, "with_scaling": False},
        ):
            return True
        case "select_k_best", {"k": count}:
            return shape.exact and count == shape.features
    # After a user's own step, nothing is known of the gaps.
    return (operator in _IMPUTERS and not shape.gaps and shape.exact) or (operator in _REWEIGHTING and shape.balanced)


def _seconds(operator: str, values: dict[str, Any], shape: Shape) -> float:
    """The constants are rough fits to timings of the libraries."""
    rows, features = max(2, shape.rows), shape.features
    cells, outputs = rows * features, shape.classes if shape.classes > 2 else 1
    dense = features - 0.8 * min(shape.indicators, features)  # trees are quick on columns that are mostly zero
    match operator:
        case "lightgbm" | "xgboost" | "catboost":
            rounds = values.get("n_estimators", values.get("iterations", 1000 if operator == "catboost" else 100))
            leaves = min(values.get("num_leaves", 31), 1 + rows / max(1, values.get("min_child_samples", 20)))
            used = dense * values.get("colsample_bytree", 1)
            tree = 5e-5 + rows * (3e-8 + 1.2e-9 * used * log2(leaves + 1)) + leaves * (3e-6 + 1e-6 * used)
            return float(1e-7 * cells + rounds * outputs * tree)
        case "dt" | "rf" | "extra_trees":
            trees = 1 if operator == "dt" else values.get("n_estimators", 100)
            tried = values.get("max_features", "sqrt" if shape.classes and trees > 1 else None) or features
            tried = features**0.5 if type(tried) is str else tried * features if type(tried) is float else tried
            depth = min(log2(2 + rows / max(1, values.get("min_samples_leaf", 1))), values.get("max_depth") or 64)
            depth = min(depth, log2(values.get("max_leaf_nodes") or rows))
            each = 1.2e-8 if operator == "extra_trees" else 3.5e-9 * log2(rows) * dense / features
            return float(trees * (8e-4 + rows * depth * (3e-8 + each * min(tried, features))))
        case "ada_boost":
            return float(values.get("n_estimators", 50) * (2e-3 + 1e-7 * rows * dense))
        case "rbf_svm":
            firmness = max(1, values.get("C", 1))
            return float(
                rows**2 * (1.2e-8 + 4e-10 * features) * (firmness**0.2 if shape.classes else 2 * firmness**0.6)
            )
        case "nn":
            width, layers = values.get("n_neurons", 100), values.get("n_hidden_layers", 1)
            weights = width * (features + (layers - 1) * width + outputs)
            batches = 1 if values.get("solver") == "lbfgs" else 1 + rows / 200
            epoch = batches * 1.5e-4 * (1 + layers) + rows * (2e-10 * weights + 8e-9 * width * layers)
            return float(values.get("max_iter", 200) * epoch)
        case "knn" | "knn_imputer" | "smote" | "near_miss":
            return 1e-7 * cells + rows**2 * (3e-10 + 2e-11 * features) * (4 if "manhattan" in values.values() else 1)
        case "kernel_pca":
            return 1e-7 * rows**2
        case "lr" | "svm":
            return (0.005 + 1.5e-7 * cells * outputs**0.75) if shape.classes else 2e-8 * cells
        case "simple_imputer":
            return cells * (3e-8 if values.get("strategy", "mean") == "mean" else 1.2e-7)
        case "iterative_imputer":
            return 0.003 * features + 5e-8 * cells * features
        case "power_transformer":
            return 0.004 * features + 1e-6 * cells
        case "quantile_transformer" | "kbins":
            return 4e-4 * features + 1.5e-7 * cells
        case "pca" | "whitening" | "lda" | "polynomial":
            return cells * (1e-8 + 2e-10 * features)
    return 2e-8 * cells if operator in OPERATORS else 0.05 + 2e-6 * cells
