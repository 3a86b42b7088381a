"""One peer on one split, in the working folder. It imports nothing of ours, so any environment can run it."""

import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd


class Job(NamedTuple):
    X: pd.DataFrame
    y: pd.Series
    classifying: bool
    deadline: float
    seed: int
    cores: int


def flaml(job: Job) -> Any:
    from flaml import AutoML
    from sklearn.metrics import balanced_accuracy_score
    from sklearn.utils.class_weight import compute_sample_weight

    def balanced_error(X: Any, y: Any, estimator: Any, *_: Any, **__: Any) -> tuple[float, dict[str, float]]:
        return 1 - balanced_accuracy_score(y, estimator.predict(X)), {}

    options: dict[str, Any] = {"task": "regression", "metric": "r2"}
    if job.classifying:
        weights = compute_sample_weight("balanced", job.y)
        options = {"task": "classification", "metric": balanced_error, "sample_weight": weights}
    model = AutoML()
    model.fit(job.X, job.y, time_budget=job.deadline - time.time(), seed=job.seed, n_jobs=job.cores, **options)
    return model


def autogluon(job: Job) -> Any:
    from autogluon.tabular import TabularPredictor

    options = {"problem_type": "regression", "eval_metric": "r2"}
    if job.classifying:
        kind = "binary" if job.y.nunique() == 2 else "multiclass"
        options = {"problem_type": kind, "eval_metric": "balanced_accuracy", "sample_weight": "balance_weight"}
    model = TabularPredictor("target", path="autogluon", **options)
    return model.fit(job.X.assign(target=job.y), time_limit=job.deadline - time.time(), num_cpus=job.cores)


def lightgbm(job: Job) -> Any:
    from lightgbm import LGBMClassifier, LGBMRegressor

    options: dict[str, Any] = {"random_state": job.seed, "n_jobs": job.cores}
    model = LGBMClassifier(class_weight="balanced", **options) if job.classifying else LGBMRegressor(**options)
    return _after_plain_preparation(model).fit(job.X, job.y)


def linear(job: Job) -> Any:
    from sklearn.linear_model import LogisticRegression, Ridge

    model = LogisticRegression(class_weight="balanced", max_iter=1000) if job.classifying else Ridge()
    return _after_plain_preparation(model).fit(job.X, job.y)


def _after_plain_preparation(model: Any) -> Any:
    from sklearn.compose import make_column_selector, make_column_transformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    numbers = make_pipeline(SimpleImputer(), StandardScaler()), make_column_selector(dtype_include="number")
    others = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return make_pipeline(make_column_transformer(numbers, remainder=others), model)


PEERS: dict[str, Callable[[Job], Any]] = {peer.__name__: peer for peer in (flaml, autogluon, lightgbm, linear)}


def _read(name: str) -> pd.DataFrame:
    frame = pd.read_csv(name)
    return frame.astype(dict.fromkeys(frame.select_dtypes(exclude=["number", "bool"]), object))


def main(name: str, task: str, deadline: str, seed: str, cores: str) -> None:
    """The last line of output is the time at which the model was ready."""
    X = _read("train.csv")
    y = X.pop("target")
    model = PEERS[name](Job(X, y, task == "classification", float(deadline), int(seed), int(cores)))
    ready = time.time()
    pd.DataFrame({"prediction": model.predict(_read("test.csv"))}).to_csv("predictions.csv", index=False)
    print(f"\n{ready}")


if __name__ == "__main__":
    main(*sys.argv[1:])
