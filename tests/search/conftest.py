import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

import hamlet_core
from hamlet_core.search.operators import Builder
from hamlet_core.search.run import RunOptions, run_search

# A space whose every trial takes milliseconds.
SPACE = """
step(normalization). step(features). step(classification). step(regression).
operator(normalization, standard). operator(normalization, minmax).
operator(features, select_k_best). operator(features, pca).
operator(classification, knn). operator(classification, dt).
operator(regression, knn). operator(regression, dt).
hyperparameter(select_k_best, k, randint). domain(select_k_best, k, [1, 3]).
hyperparameter(pca, n_components, randint). domain(pca, n_components, [1, 3]).
hyperparameter(knn, n_neighbors, randint). domain(knn, n_neighbors, [1, 30]).
hyperparameter(dt, max_depth, randint). domain(dt, max_depth, [1, 8]).
"""


def make_table(rows=150, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, 4)).round(3), columns=["age", "b", "c", "d"])
    table["y"] = np.where(table.age + table.b + rng.normal(size=rows) * 0.8 > 0.8, "yes", "no")
    return table


class Project:
    """A rule file and a table in a folder."""

    def __init__(self, folder):
        self.folder, self.file = folder, folder / "rules.hamlet"
        self.children = []
        self.table(make_table())
        self.rules()

    def table(self, frame):
        frame.to_csv(self.folder / "table.csv", index=False)

    def rules(self, text="", space=SPACE):
        self.file.write_text(f'{space}\ndataset("table.csv", "y").\n{text}\n')

    def analyze(self, **settings):
        return hamlet_core.analyze(self.file, **settings)

    def search(self, trials=20, on_progress=None, **settings):
        options = RunOptions(jobs=0, allow_import=["tests"])
        return run_search(self.analyze(trials=trials, **settings), options, on_progress=on_progress)

    def start(self, *arguments, **options):
        """`hamletc run` as a process of its own."""
        environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
        command = [sys.executable, "-m", "hamlet_core", "run", self.file, "--jobs", "1", *map(str, arguments)]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.children.append(psutil.Popen(command, env=environment, cwd=self.folder, text=True, **pipes, **options))
        return self.children[-1]


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    yield project
    for child in project.children:
        with child:
            if child.poll() is None:
                child.kill()


@pytest.fixture
def fits(monkeypatch):
    """Each fit in this process: its configuration, and the rows that it learned from."""
    seen, fit = [], Builder.fit

    def spy(self, configuration, X, y, *more, **options):
        seen.append((configuration, X))
        return fit(self, configuration, X, y, *more, **options)

    monkeypatch.setattr(Builder, "fit", spy)
    return seen
