"""The scikit-learn scorers that apply to one target column. Higher is better in all of them."""

from typing import Literal, NamedTuple

from hamlet_core.knowledge.profile import Task


class Metric(NamedTuple):
    """One scorer."""

    task: Task
    summary: str
    needs: Literal["labels", "probabilities", "values"]
    binary: bool = False  # it is for two classes, and refers to the positive one
    balanced: bool = False  # a rare class counts for more than its rows, so rebalancing tends to help


def _labels(summary: str, binary: bool = False, balanced: bool = False) -> Metric:
    return Metric("classification", summary, "labels", binary, balanced)


def _probabilities(summary: str, binary: bool = False) -> Metric:
    return Metric("classification", summary, "probabilities", binary)


def _values(summary: str) -> Metric:
    return Metric("regression", summary, "values")


def _averaged(name: str, title: str, summary: str, balanced: bool) -> dict[str, Metric]:
    return {
        name: _labels(summary, binary=True, balanced=balanced),
        f"{name}_macro": _labels(f"{title}, averaged over the classes.", balanced=balanced),
        f"{name}_micro": _labels(f"{title}, counted over all classes at once."),
        f"{name}_weighted": _labels(f"{title}, averaged over the classes by their size."),
    }


METRICS: dict[str, Metric] = {
    "balanced_accuracy": _labels("The share of each class that is predicted right, averaged.", balanced=True),
    "accuracy": _labels("The share of rows that are predicted right."),
    **_averaged("f1", "F1", "The harmonic mean of the positive class's precision and recall.", True),
    **_averaged("precision", "Precision", "The share of the rows called positive that are.", False),
    **_averaged("recall", "Recall", "The share of the positive rows that are found.", True),
    **_averaged("jaccard", "The Jaccard index", "Rows both positive and called so, among those that are either.", True),
    "matthews_corrcoef": _labels("The correlation between true and predicted classes.", balanced=True),
    "positive_likelihood_ratio": _labels("Recall over the false positive rate.", binary=True),
    "neg_negative_likelihood_ratio": _labels("Minus the miss rate over specificity.", binary=True, balanced=True),
    "roc_auc": _probabilities("The chance that a positive row ranks above a negative one.", binary=True),
    "roc_auc_ovr": _probabilities("ROC AUC of each class against the rest, averaged."),
    "roc_auc_ovr_weighted": _probabilities("ROC AUC of each class against the rest, averaged by class size."),
    "roc_auc_ovo": _probabilities("ROC AUC of each pair of classes, averaged."),
    "roc_auc_ovo_weighted": _probabilities("ROC AUC of each pair of classes, averaged by class size."),
    "average_precision": _probabilities("Precision, averaged over the levels of recall.", binary=True),
    "top_k_accuracy": _probabilities("The share of rows whose class is one of the two likeliest."),
    "neg_log_loss": _probabilities("The mean logarithm of the true class's probability."),
    "neg_brier_score": _probabilities("Minus the mean squared error of the probabilities."),
    "d2_log_loss_score": _probabilities("The share of the log loss that is explained."),
    "d2_brier_score": _probabilities("The share of the Brier score that is explained."),
    "rand_score": _labels("The share of pairs of rows that are rightly put together or apart."),
    "adjusted_rand_score": _labels("The Rand index, with chance at 0."),
    "mutual_info_score": _labels("The information that true and predicted classes share."),
    "normalized_mutual_info_score": _labels("Mutual information, scaled to at most 1."),
    "adjusted_mutual_info_score": _labels("Mutual information, with chance at 0 and at most 1."),
    "homogeneity_score": _labels("How far each predicted class holds one true class."),
    "completeness_score": _labels("How far each true class gets one predicted class."),
    "v_measure_score": _labels("The harmonic mean of homogeneity and completeness."),
    "fowlkes_mallows_score": _labels("The geometric mean of precision and recall over pairs of rows."),
    "r2": _values("One minus the squared error over the target's variance."),
    "explained_variance": _values("One minus the errors' variance over the target's."),
    "d2_absolute_error_score": _values("The share of the absolute error that is explained."),
    "neg_mean_absolute_error": _values("Minus the mean absolute error."),
    "neg_median_absolute_error": _values("Minus the median absolute error."),
    "neg_mean_absolute_percentage_error": _values("Minus the mean error relative to the true value."),
    "neg_mean_squared_error": _values("Minus the mean squared error."),
    "neg_root_mean_squared_error": _values("Minus the root of the mean squared error."),
    "neg_mean_squared_log_error": _values("Minus the mean squared error of log(1 + value)."),
    "neg_root_mean_squared_log_error": _values("Minus the root of the mean squared error of log(1 + value)."),
    "neg_mean_poisson_deviance": _values("Minus the mean Poisson deviance; for counts."),
    "neg_mean_gamma_deviance": _values("Minus the mean gamma deviance; for positive amounts."),
    "neg_max_error": _values("Minus the largest error."),
}


DEFAULT_METRICS: dict[Task, str] = {"classification": "balanced_accuracy", "regression": "r2"}


def ceiling(name: str) -> float:
    """The score that no model can pass."""
    if name in ("positive_likelihood_ratio", "mutual_info_score"):
        return float("inf")
    return 0 if name.startswith("neg_") else 1


class Misfit(NamedTuple):
    """Why a metric cannot score a target, and the form of it that could."""

    message: str
    advice: str
    averaged: str | None = None


def misfit(name: str, task: Task, classes: int, names_a_class: bool) -> Misfit | None:
    """None if the metric suits the target, as far as its task and its number of classes tell."""
    metric = METRICS[name]
    if metric.task != task:
        return Misfit(f"`{name}` scores {metric.task}, but the task is {task}", usual_metrics(task))
    if not metric.binary or classes <= 2 or names_a_class:
        return None
    averaged = next((name + ending for ending in ("_macro", "_ovr") if name + ending in METRICS), None)
    advice = 'name the class with `positive("…").`' + (f", or use `{averaged}`" if averaged else "")
    return Misfit(f"`{name}` is about one class, and the target has {classes}", advice, averaged)


def usual_metrics(task: Task) -> str:
    """Advice for one who has named no fit metric."""
    if task == "regression":
        return "name a scikit-learn scorer for regression, such as `r2` or `neg_mean_absolute_error`"
    return "name a scikit-learn scorer for classification, such as `balanced_accuracy`, `f1_macro` or `neg_log_loss`"
