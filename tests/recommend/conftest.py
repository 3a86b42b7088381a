import numpy as np
import pandas as pd
import pytest

from hamlet_core.search.operators import Builder
from hamlet_core.search.pool import InlinePool

RULES = """dataset("t.csv", "y"). validation(kfold(3)).
step(normalization). operator(normalization, standard).
step(features). operator(features, pca). hyperparameter(pca, n_components, choice). domain(pca, n_components, [1]).
step(TASK). operator(TASK, knn). hyperparameter(knn, n_neighbors, choice). domain(knn, n_neighbors, [5, 9]).
"""


@pytest.fixture
def ring(tmp_path):
    """The target is a ring in two columns, beside noise in large units: knn needs scaling, and PCA ruins it."""

    def make(text="", *, task="classification", shuffled=False, seed=0):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(450, 3)) * [1, 1, 1000]
        radius = np.hypot(X[:, 0], X[:, 1])
        y = radius if task == "regression" else np.where(radius > 1.18, "out", "in")
        table = pd.DataFrame(X, columns=list("abc")).assign(y=rng.permutation(y) if shuffled else y)
        table.to_csv(tmp_path / "t.csv", index=False)
        path = tmp_path / "rules.hamlet"
        path.write_text((RULES + text).replace("TASK", task))
        return path

    return make


@pytest.fixture
def trained(monkeypatch):
    """Each configuration that is fitted. Commands train in this process, which also spares starting workers."""
    seen, fit = [], Builder.fit

    def spy(self, configuration, *data, **options):
        seen.append(configuration)
        return fit(self, configuration, *data, **options)

    monkeypatch.setattr(Builder, "fit", spy)
    for command in ("run", "recommend", "audit"):
        monkeypatch.setattr(f"hamlet_core.cli.{command}.open_pool", lambda _: InlinePool())
    return seen
