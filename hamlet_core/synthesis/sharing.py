"""What the workers do for a synthesis. Each fitted prefix goes to a folder from which all of them read."""

import hashlib
import pickle
import shutil
import warnings
from collections import ChainMap, UserDict
from collections.abc import Iterator, MutableMapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse import issparse

from hamlet_core.files import write_bytes
from hamlet_core.search.evaluation import Problem, reason_for
from hamlet_core.search.formulas import Array
from hamlet_core.search.operators import Fitted, Prefix
from hamlet_core.search.outputs import outputs
from hamlet_core.search.preconditions import Need, Verdict, column_names, judge
from hamlet_core.space.configuration import Stage

_MOST_NAMES = 6


class Failure(NamedTuple):
    """Why a task has no result."""

    reason: str
    timed_out: bool = False


class Columns(NamedTuple):
    """Those that leave a prefix."""

    width: int
    names: Sequence[str]


class Shelf(UserDict[str, Prefix]):
    """The prefixes of one fold, as files. Memory then holds one for each worker, however wide the tree."""

    def __init__(self, folder: Path, name: str, spare: int) -> None:
        super().__init__()
        self._folder, self._name, self._spare = folder, name, spare

    def __contains__(self, key: object) -> bool:
        return self._path(str(key)).exists()

    def __getitem__(self, key: str) -> Prefix:
        if key not in self:
            raise KeyError(key)
        prefix: Prefix = pickle.loads(self._path(key).read_bytes())
        return prefix

    def __setitem__(self, key: str, prefix: Prefix) -> None:
        content = pickle.dumps(prefix, pickle.HIGHEST_PROTOCOL)
        if shutil.disk_usage(self._folder).free > len(content) + self._spare:
            write_bytes(self._path(key), content)

    def _path(self, key: str) -> Path:
        return self._folder / f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()}"


@dataclass(frozen=True, eq=False)
class SharedProblem(Problem):
    """Every pipeline is scored on every fold, so there are no samples to race on."""

    folder: Path = field(kw_only=True)
    spare: int = field(kw_only=True)  # bytes of its disk to leave free. A prefix with no room is fitted again
    names: Sequence[str] = field(kw_only=True)  # of the columns

    def __post_init__(self) -> None:
        super().__post_init__()
        self.samples.clear()

    def shelf(self, fold: int, rows: Literal["training", "test"] = "training") -> Shelf:
        """What the prefixes make of some rows of one fold."""
        return Shelf(self.folder, f"{rows}-{fold}", self.spare)

    @contextmanager
    def prefixes(self, rung: int) -> Iterator[MutableMapping[str, Prefix]]:
        """The tree's prefixes are on the shelf. Those that tuning tries come and go in memory."""
        with super().prefixes(rung) as recent:
            yield ChainMap({} if recent is None else recent, self.shelf(rung))

    def predict(self, fitted: Fitted, rung: int) -> Array:
        """The test rows have been through the tree's prefixes too, so only the model is left."""
        tested = self.shelf(rung, "test").get(self.builder.key(fitted.configuration.stages[:-1]))
        if tested is None or issparse(tested.X):  # a sparse matrix cannot be cut into batches
            return super().predict(fitted, rung)
        return np.asarray(outputs(fitted.pipeline[-1], tested.X, self.objective.classes))


def shared(problem: Problem, folder: Path, names: Sequence[str]) -> SharedProblem:
    """The same problem, with a shelf in this folder."""
    given = {part.name: getattr(problem, part.name) for part in fields(problem) if part.init}
    return SharedProblem(**given, folder=folder, spare=shutil.disk_usage(folder).free // 2, names=names)


def extend(problem: SharedProblem, stages: Sequence[Stage]) -> Columns | Failure:
    """Fit the last of the stages in every fold, on what the others have left."""
    try:
        for fold, (train, _) in enumerate(problem.splits):
            with warnings.catch_warnings(action="ignore"):
                prefix = problem.builder.prefix(stages, problem.X[train], problem.y[train], problem.shelf(fold))
                _carry_test_rows(problem, problem.builder.active(stages), prefix, fold)
        count = prefix.X.shape[1]
        return Columns(count, (column_names(prefix, problem.names) or ()) if count <= _MOST_NAMES else ())
    except (Exception, SystemExit) as error:
        return Failure(reason_for(error))


def _carry_test_rows(problem: SharedProblem, active: Sequence[Stage], prefix: Prefix, fold: int) -> None:
    shelf, key = problem.shelf(fold, "test"), problem.builder.key
    if active and key(active) not in shelf:
        before = shelf.get(key(active[:-1]))
        X, steps = (before.X, prefix.steps[-1:]) if before else (problem.X[problem.splits[fold][1]], prefix.steps)
        for step in steps:
            X = X if step.estimator is None else step.estimator.transform(X)
        shelf[key(active)] = Prefix((), X, None)


def decide(problem: SharedProblem, question: tuple[Sequence[Stage], Need]) -> Verdict | Failure:
    """Judge a condition on what leaves the stages."""
    try:
        return judge(problem, *question)
    except (Exception, SystemExit) as error:
        return Failure(reason_for(error))
