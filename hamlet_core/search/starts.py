"""Where a search starts: values that usually do well, and the pre-processing that suits each algorithm."""

from collections.abc import Iterator, Mapping, Sequence
from math import sqrt
from random import Random
from typing import NamedTuple

from hamlet_core.knowledge.catalog import OPERATORS
from hamlet_core.knowledge.metrics import METRICS
from hamlet_core.search.traits import Shape, canonical, obstacle
from hamlet_core.space.configuration import Configuration, Domain, Stage, Value
from hamlet_core.space.region import Region, Steps
from hamlet_core.space.space import Space

Values = Mapping[str, Value]
Wish = tuple[str, ...]  # operators that would do, the best first

_UNLIMITED = 10**6
MANY_ROWS = 10_000
_FILL: Wish = ("simple_imputer", "iterative_imputer", "knn_imputer")
_SCALE: Wish = ("standard", "minmax", "robust_scaler", "power_transformer", "quantile_transformer")
_UNSKEW: Wish = ("power_transformer", "quantile_transformer", *_SCALE)
_WHITEN: Wish = ("whitening",)
_WEIGH: Wish = ("class_weights", "prior_correction", "smote", "oversampling", "undersampling", "near_miss")
_CORRECT: Wish = ("prior_correction", *_WEIGH)
# For a step that the rules demand: what loses least.
_MILDEST: Wish = ("function_transformer", *_FILL, *_SCALE, "kbins", "select_k_best", "pca", *_WEIGH)
_USUAL_ORDER = ("synthesis", "imputation", "encoding", "normalization", "discretization", "features", "rebalancing")
_SHAPES_COMPARED = 12


class Start(NamedTuple):
    """An algorithm, the values that differ from its defaults, and the steps that it would like."""

    algorithm: str
    values: Values | None = None
    wishes: tuple[Wish, ...] = ()
    balance: Wish | None = None  # where the metric calls for it; None for the algorithm's usual way


def default_values(
    operator: str, domains: Mapping[str, Domain], shape: Shape, changes: Values | None = None
) -> tuple[tuple[str, Value], ...]:
    """A value in each domain: the nearest to the one that usually does well, or else the middle or first one."""
    wanted = {**_defaults(operator, shape), **(changes or {})}
    return tuple((name, _nearest(domains[name], wanted, name, shape)) for name in sorted(domains))


def starting_points(space: Space, shape: Shape, metric: str) -> list[Configuration]:
    """Distinct configurations that are not defeated, most promising first. Accepted ones are preferred."""
    rebalance = bool(shape.classes) and not shape.balanced and metric in METRICS and METRICS[metric].balanced
    starts = list(_starts(shape))
    known = {start.algorithm for start in starts}
    starts += [Start(name, wishes=(_SCALE,)) for name in space.algorithms if name not in known]
    if shape.deep:  # the first start that the space has is also tried without, to show what deep features add
        plain = [start for start in starts if start.algorithm in space.algorithms][: bool(shape.deep.own)]
        starts = [start._replace(wishes=(("dfs",), *start.wishes)) for start in starts]
        starts[2:2] = plain
    found: dict[object, Configuration] = {}
    for start in starts:
        if start.algorithm not in space.algorithms:
            continue
        wishes = list(start.wishes)
        if shape.gaps and start.algorithm not in ("lightgbm", "xgboost", "catboost"):
            wishes.insert(0, _FILL)
        if rebalance:
            usual = _WEIGH if start.algorithm in ("rbf_svm", "svm", "lr", "dt", "lightgbm") else _CORRECT
            wishes.append(start.balance or usual)
        region = space.accepted(start.algorithm)
        region = space.allowed(start.algorithm) if region.empty else region
        if not region.empty:
            configuration = _configure(space, region, start._replace(wishes=tuple(wishes)), shape)
            found.setdefault(canonical(configuration, shape), configuration)
    return list(found.values())


def insertions(steps: Steps, step: str) -> list[Steps]:
    """The steps with one more, at each place."""
    return [(*steps[:at], step, *steps[at:]) for at in range(len(steps) + 1)]


def _starts(shape: Shape) -> Iterator[Start]:
    # Unit variance would make a rare category's indicator outweigh every other column in a distance.
    even = ("minmax", *_SCALE) if 2 * shape.indicators > shape.features else _SCALE
    firm = 100 if shape.classes else 10  # a regression's noise makes a large C slow, and overfit
    bagged: Values = {"subsample": 0.7, "colsample_bytree": 0.6, "min_child_samples": 5}
    shallow: Values = {"n_estimators": 200, "num_leaves": 6, "colsample_bytree": 0.5}
    if shape.rows > MANY_ROWS:  # these two differ in one value, so that a gain shows which way to go on
        for leaves in (24, 80):
            yield Start("lightgbm", {"num_leaves": leaves, "min_child_samples": 10, "colsample_bytree": 0.8})
    elif shape.classes:
        yield Start("lightgbm", {**bagged, "learning_rate": 0.05, "reg_lambda": 3.0}, balance=_CORRECT)
    else:
        yield Start("lightgbm", {**bagged, "learning_rate": 0.08, "n_estimators": 300, "num_leaves": 24})
    yield Start("lr", wishes=(_SCALE,))
    yield Start("rbf_svm", wishes=(even,))
    yield Start("extra_trees")
    yield Start("rbf_svm", {"C": firm, "gamma_factor": 0.3}, (_SCALE,))
    if shape.rows > MANY_ROWS:
        yield Start("lightgbm", {**bagged, "n_estimators": 300, "learning_rate": 0.05, "num_leaves": 100})
    yield Start("nn", wishes=(_SCALE,))
    yield Start("rbf_svm", {"C": firm / 10}, (_SCALE, _WHITEN))
    yield Start("lightgbm", {**shallow, "learning_rate": 0.04 if shape.rows <= MANY_ROWS else 0.15})
    yield Start("rf", {"min_samples_leaf": 3})
    if shape.rows <= MANY_ROWS:
        yield Start("lightgbm")
    deep: Values = {"n_hidden_layers": 2, "n_neurons": 64, "solver": "adam", "alpha": 0.05}
    yield Start("nn", {**deep, "max_iter": max(20, min(100, 50_000 // shape.rows))}, (_UNSKEW,))
    if shape.classes:
        yield Start("rf", {"min_samples_leaf": 8, "n_estimators": 50}, balance=_WEIGH)
    yield Start("lr", {"C": 0.1}, (_UNSKEW,))
    yield Start("nn", None if shape.classes or shape.rows > MANY_ROWS else {"alpha": 10.0}, (_SCALE, _WHITEN))
    yield Start("lr", {"C": 100}, (_SCALE, _WHITEN))
    yield Start("catboost")
    yield Start("xgboost")
    yield Start("knn", wishes=(even,))
    yield Start("lightgbm", {"n_estimators": 300, "num_leaves": 64, "extra_trees": True, "colsample_bytree": 0.8})
    yield Start("rbf_svm", {"C": 3}, (_UNSKEW,))
    yield from map(Start, ("dt", "ada_boost", "naive_bayes", "lda"))


def _defaults(operator: str, shape: Shape) -> Values:
    """A fraction stands for that share of the columns where the domain holds counts."""
    tree: Values = {"max_depth": _UNLIMITED, "max_leaf_nodes": _UNLIMITED, "min_samples_split": 2}
    boosting: Values = {"n_estimators": 100, "learning_rate": 0.1, "subsample": 1.0, "colsample_bytree": 1.0}
    small = shape.rows <= MANY_ROWS
    match operator:
        case "simple_imputer":  # a median takes several copies of the table
            return {"strategy": "median" if small else "mean", "add_indicator": True}
        case "lightgbm":
            leaf = max(2, min(20, shape.rows // 25))
            sizes = {"num_leaves": 16, "max_depth": _UNLIMITED, "min_child_samples": leaf}
            return {**boosting, **sizes, "reg_lambda": 0.1, "reg_alpha": 0.0, "extra_trees": False}
        case "xgboost" | "catboost":
            return {**boosting, "iterations": 200, "max_depth": 6, "depth": 6}
        case "rf" | "extra_trees":
            share = max(0.3 if small else 0.1, shape.features**-0.5) * (1 if shape.classes else 2)
            sizes = {"n_estimators": 100 if small else 50, "min_samples_leaf": 1 + shape.rows // (5 * MANY_ROWS)}
            return {**tree, **sizes, "max_features": min(1.0, round(share, 2)), "bootstrap": operator == "rf"}
        case "dt":
            return {**tree, "max_depth": 8, "min_samples_leaf": 5, "max_features": 1.0, "splitter": "best"}
        case "nn":
            fitting: Values = {"solver": "lbfgs" if small else "adam", "max_iter": 120 if small else 15}
            layers = {"n_hidden_layers": 1, "n_neurons": 32 if small else 64, "activation": "relu"}
            return {**fitting, **layers, "alpha": 1.0 if small else 0.001, "learning_rate_init": 0.003}
    return _CONSTANT_DEFAULTS.get(operator, {})


_CONSTANT_DEFAULTS: dict[str, Values] = {
    "dfs": {"depth": 2, "max_features": 100},
    "standard": {"with_mean": True, "with_std": True},
    "robust_scaler": {"with_centering": True, "with_scaling": True},
    "kbins": {"n_bins": 8, "strategy": "quantile"},
    "binarizer": {"threshold": 0.5},
    "select_k_best": {"k": 1.0, "share": 0.8},
    "pca": {"n_components": 0.99},
    "prior_correction": {"strength": 1.0},
    "smote": {"k_neighbors": 5},
    "near_miss": {"n_neighbors": 3},
    "ada_boost": {"n_estimators": 50, "learning_rate": 1.0},
    "knn": {"n_neighbors": 10, "weights": "distance", "metric": "euclidean"},
    "naive_bayes": {"var_smoothing": 1e-9},
    "lr": {"C": 1.0},
    "svm": {"C": 1.0},
    "rbf_svm": {"C": 1.0, "gamma_factor": 1.0, "epsilon": 0.1},
}


def _nearest(domain: Domain, wanted: Values, name: str, shape: Shape) -> Value:
    value = wanted.get(name)
    numbers = [v for v in domain.values if isinstance(v, int | float) and not isinstance(v, bool)]
    counts = domain.integral or (domain.kind == "choice" and all(type(number) is int for number in numbers))
    if counts and isinstance(value, float) and name in ("k", "n_components", "max_features"):
        value = round(value * shape.features)
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if domain.kind == "choice":
        if isinstance(value, int | float) and is_number and numbers:
            unlimited = value == _UNLIMITED and None in domain.values
            return None if unlimited else min(numbers, key=lambda number: abs(number - value))
        return value if name in wanted and domain.holds(value) else domain.values[0]
    low, high = domain.bounds
    middle = sqrt(low * high) if domain.kind.startswith("log") else (low + high) / 2
    inside = min(high, max(low, value if isinstance(value, int | float) and is_number else middle))
    return round(inside) if domain.integral else float(inside)


def _configure(space: Space, region: Region, start: Start, shape: Shape) -> Configuration:
    """The configuration of the region that comes nearest to the start."""
    wished: dict[str, str] = {}
    for wish in start.wishes:
        wished |= next(({step: name} for name, step in _offers(space, region, wish)), {})
    prefer = {step: name for name, step in reversed(list(_offers(space, region, _MILDEST)))} | wished
    filling = [step for _, step in _offers(space, region, _FILL)][:1] if shape.gaps else []

    def rank(step: str) -> int:
        usual = OPERATORS[prefer[step]].step if step in prefer else step
        return _USUAL_ORDER.index(usual) if usual in _USUAL_ORDER else 2

    def configured(steps: Steps) -> Configuration:
        names = region.assign(steps, Random(0), prefer)
        stages = [
            Stage(step, name, default_values(name, region.domains(name), shape) if name else ())
            for step, name in zip(steps, names, strict=True)
        ]
        values = default_values(start.algorithm, region.domains(start.algorithm), shape, start.values)
        return Configuration((*stages, Stage(space.task, start.algorithm, values)))

    def disorder(steps: Steps) -> int:
        return sum(rank(early) > rank(late) for at, early in enumerate(steps) for late in steps[at:])

    def extended(steps: Steps, extra: Sequence[str]) -> Steps:
        for step in (step for step in extra if step not in steps):
            options = sorted(insertions(steps, step), key=disorder)
            steps = next((option for option in options if option in region), steps)
        return steps

    shortest = region.first(_SHAPES_COMPARED)
    shortest += [usual for usual in [tuple(sorted(shortest[0], key=rank))] if usual in region]
    shapes = dict.fromkeys(extended(steps, [*extra, *wished]) for steps in shortest for extra in ((), filling))
    ranked = sorted(shapes, key=lambda steps: (len(wished.keys() - steps), len(steps), disorder(steps)))
    return next((c for c in map(configured, ranked) if not obstacle(c, shape)), None) or configured(ranked[0])


def _offers(space: Space, region: Region, wish: Wish) -> Iterator[tuple[str, str]]:
    """The wished operators that the region has, each with its step."""
    return ((name, step) for name in wish for step in space.steps if name in region.operators(step))
