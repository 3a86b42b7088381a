"""The operators that rule files may name without an `implementation`. Reading it imports no estimator."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from hamlet_core.knowledge.parameters import COUNT, POSITIVE, ParameterSpec, one_of, real, whole
from hamlet_core.knowledge.profile import TASKS, Task
from hamlet_core.knowledge.relations import LIMITS
from hamlet_core.knowledge.signatures import RESERVED, SIGNATURES

__all__ = ["OPERATORS", "RESERVED", "OperatorSpec", "ParameterSpec"]

_EXTRAS = ("xgboost", "catboost")


class OperatorSpec(NamedTuple):
    """One operator. `step` is the usual one: "classification" for any learner, and None where any will do."""

    step: str | None
    summary: str
    estimators: Mapping[Task, str]  # for each task that it serves; "" where it has no class of its own
    accepts_gaps: bool = False
    own: Mapping[str, ParameterSpec] = MappingProxyType({})  # parameters that the search translates for the class

    @property
    def is_learner(self) -> bool:
        """Whether it does the task, rather than a step before it."""
        return self.step in TASKS

    @property
    def extra(self) -> str | None:
        """The extra of this distribution that installs its library, if it needs one."""
        return next((name for name in _EXTRAS for path in self.estimators.values() if path.startswith(name)), None)

    def parameters(self, task: Task) -> dict[str, ParameterSpec]:
        """What a rule file may tune. For a task that it does not serve, those of the one that it does."""
        path = self.estimators.get(task, next(iter(self.estimators.values())))
        return {**(SIGNATURES[path.rpartition(".")[2]] if path else {}), **self.own}


def _both(path: str) -> dict[Task, str]:
    """`*` stands for Classifier or Regressor."""
    return {"classification": path.replace("*", "Classifier"), "regression": path.replace("*", "Regressor")}


def _step(step: str | None, path: str, summary: str, gaps: bool = False, **own: ParameterSpec) -> OperatorSpec:
    return OperatorSpec(step, summary, _both(path), gaps, own)


def _rebalancer(path: str, summary: str, gaps: bool = False, **own: ParameterSpec) -> OperatorSpec:
    return OperatorSpec("rebalancing", summary, {"classification": path}, gaps, own)


def _learner(paths: str | dict[Task, str], summary: str, gaps: bool = False, **own: ParameterSpec) -> OperatorSpec:
    return OperatorSpec("classification", summary, _both(paths) if isinstance(paths, str) else paths, gaps, own)


_SCALERS = "sklearn.preprocessing."
_OURS = "hamlet_core.search.transformers."

OPERATORS: dict[str, OperatorSpec] = {
    "simple_imputer": _step(
        "imputation", "sklearn.impute.SimpleImputer", "Fills a column's gaps with one value.", gaps=True
    ),
    "iterative_imputer": _step(
        "imputation", "sklearn.impute.IterativeImputer", "Predicts each gap from the other columns.", gaps=True
    ),
    "knn_imputer": _step(
        "imputation", "sklearn.impute.KNNImputer", "Fills each gap from the most similar rows.", gaps=True
    ),
    "standard": _step(
        "normalization", _SCALERS + "StandardScaler", "Gives each column mean 0 and variance 1.", gaps=True
    ),
    "minmax": _step("normalization", _SCALERS + "MinMaxScaler", "Scales each column to lie from 0 to 1.", gaps=True),
    "robust_scaler": _step(
        "normalization", _SCALERS + "RobustScaler", "Scales by median and quartiles, ignoring outliers.", gaps=True
    ),
    "power_transformer": _step(
        "normalization", _SCALERS + "PowerTransformer", "Takes the skew out of each column, then scales.", gaps=True
    ),
    "quantile_transformer": _step(
        "normalization", _SCALERS + "QuantileTransformer", "Replaces each value by its rank.", gaps=True
    ),
    "kbins": _step("discretization", _SCALERS + "KBinsDiscretizer", "Cuts each column into `n_bins` bins."),
    "binarizer": _step("discretization", _SCALERS + "Binarizer", "Turns values above `threshold` to 1, others to 0."),
    "select_k_best": _step(
        "features",
        "sklearn.feature_selection.SelectKBest",
        "Keeps the `k` columns, or the `share` of them, that say most about the target.",
        score_func=one_of("f_test mutual_info"),
        share=real(0, 1, "(]"),
    ),
    "pca": _step("features", "sklearn.decomposition.PCA", "Keeps the directions in which the rows vary most."),
    "whitening": _step(
        "features", "sklearn.decomposition.PCA", "Turns the columns into uncorrelated ones of equal variance."
    ),
    "kernel_pca": _step("features", "sklearn.decomposition.KernelPCA", "Finds curved directions, through a kernel."),
    "polynomial": _step("features", _SCALERS + "PolynomialFeatures", "Adds the products of columns."),
    "gram_matrix": _step(
        "features", _OURS + "GramMatrix", "Replaces the columns by each row's dot products with the training rows."
    ),
    "random_subset": _step(
        "features", _OURS + "RandomSubset", "Keeps `k` columns at random; each `draw` keeps others.", gaps=True
    ),
    "dfs": _step(
        "synthesis",
        "",
        "Adds up to `max_features` deep features, from tables up to `depth` links away. It must come first.",
        gaps=True,
        depth=whole(0, LIMITS["depth"]),
        max_features=whole(1, LIMITS["max_features"]),
    ),
    "ordinal_encoder": _step(
        "encoding", "", "Changes nothing, since categories become numbers before the pipeline.", gaps=True
    ),
    "function_transformer": _step(None, "", "Changes nothing; it stands for skipping its step.", gaps=True),
    "class_weights": _rebalancer("", "Makes every class count the same when the classifier is fitted.", gaps=True),
    "prior_correction": _rebalancer(
        "",
        "Divides each probability by its class's share of the rows, to the power `strength`.",
        gaps=True,
        strength=real(0),
    ),
    "smote": _rebalancer("imblearn.over_sampling.SMOTE", "Adds rows of the rare classes, between neighbours."),
    "near_miss": _rebalancer(
        "imblearn.under_sampling.NearMiss", "Keeps only the common classes' rows nearest to the rarest class."
    ),
    "oversampling": _rebalancer(
        "imblearn.over_sampling.RandomOverSampler", "Repeats rows of the rare classes.", gaps=True
    ),
    "undersampling": _rebalancer(
        "imblearn.under_sampling.RandomUnderSampler", "Drops rows of the common classes at random.", gaps=True
    ),
    "dt": _learner("sklearn.tree.DecisionTree*", "One decision tree.", gaps=True),
    "rf": _learner("sklearn.ensemble.RandomForest*", "A random forest.", gaps=True),
    "extra_trees": _learner("sklearn.ensemble.ExtraTrees*", "A forest whose trees split at random.", gaps=True),
    "ada_boost": _learner("sklearn.ensemble.AdaBoost*", "Small trees, each fitted to the last one's mistakes."),
    "lightgbm": _learner("lightgbm.LGBM*", "Gradient-boosted trees, by LightGBM.", gaps=True),
    "xgboost": _learner("xgboost.XGB*", "Gradient-boosted trees, by XGBoost.", gaps=True),
    "catboost": _learner("catboost.CatBoost*", "Gradient-boosted trees, by CatBoost.", gaps=True),
    "knn": _learner("sklearn.neighbors.KNeighbors*", "Asks the `n_neighbors` nearest training rows."),
    "naive_bayes": _learner({"classification": "sklearn.naive_bayes.GaussianNB"}, "Gaussian naive Bayes."),
    "lda": _learner(
        {"classification": "sklearn.discriminant_analysis.LinearDiscriminantAnalysis"}, "Linear discriminant analysis."
    ),
    "lr": _learner(
        {"classification": "sklearn.linear_model.LogisticRegression", "regression": "sklearn.linear_model.Ridge"},
        "Logistic regression, or ridge regression with a penalty of 1 / `C`.",
        C=POSITIVE,
    ),
    "svm": _learner(
        {"classification": "sklearn.svm.LinearSVC", "regression": "sklearn.svm.LinearSVR"},
        "A linear support vector machine.",
    ),
    "rbf_svm": _learner(
        {"classification": "sklearn.svm.SVC", "regression": "sklearn.svm.SVR"},
        "A support vector machine with a Gaussian kernel, `gamma_factor` times as narrow as usual.",
        gamma_factor=POSITIVE,
    ),
    "nn": _learner(
        "sklearn.neural_network.MLP*",
        "A neural network of `n_hidden_layers` layers, with `n_neurons` in each.",
        n_hidden_layers=COUNT,
        n_neurons=COUNT,
    ),
}
