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

from hamlet_core.files import write_bytes
from hamlet_core.search.evaluation import Problem, reason_for
from hamlet_core.search.formulas import Array
from hamlet_core.search.operators import Fitted, Prefix
from hamlet_core.search.outputs import outputs
from hamlet_core.search.preconditions import Need, Verdict, column_names, judge
from hamlet_core.space.configuration import Stage

_MOST_NAMES = 6
_SPARE_BYTES = 2**29  # of the disk. With less left, a prefix is fitted again when it is needed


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

    def __init__(self, folder: Path, fold: int, rows: Literal["training", "test"] = "training") -> None:
        super().__init__()
        self._folder, self._name = folder, f"{rows}-{fold}"

    def __contains__(self, key: object) -> bool:
        return self._path(str(key)).exists()

    def __getitem__(self, key: str) -> Prefix:
        if key not in self:
            raise KeyError(key)
        prefix: Prefix = pickle.loads(self._path(key).read_bytes())
        return prefix

    def __setitem__(self, key: str, prefix: Prefix) -> None:
        content = pickle.dumps(prefix, pickle.HIGHEST_PROTOCOL)
        if shutil.disk_usage(self._folder).free > len(content) + _SPARE_BYTES:
            write_bytes(self._path(key), content)

    def _path(self, key: str) -> Path:
        return self._folder / f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()}"


@dataclass(frozen=True, eq=False)
class SharedProblem(Problem):
    """Every pipeline is scored on every fold, so there are no samples to race on."""

    folder: Path = field(kw_only=True)
    names: Sequence[str] = field(kw_only=True)  # of the columns

    def __post_init__(self) -> None:
        super().__post_init__()
        self.samples.clear()

    @contextmanager
    def prefixes(self, rung: int) -> Iterator[MutableMapping[str, Prefix]]:
        """The tree's prefixes are on the shelf. Those that tuning tries come and go in memory."""
        with super().prefixes(rung) as recent:
            yield ChainMap({} if recent is None else recent, Shelf(self.folder, rung))

    def predict(self, fitted: Fitted, rung: int) -> Array:
        """The test rows have been through the tree's prefixes too, so only the model is left."""
        tested = Shelf(self.folder, rung, "test").get(self.builder.key(fitted.configuration.stages[:-1]))
        if tested is None:
            return super().predict(fitted, rung)
        return np.asarray(outputs(fitted.pipeline[-1], tested.X, self.objective.classes))


def shared(problem: Problem, folder: Path, names: Sequence[str]) -> SharedProblem:
    """The same problem, with a shelf in this folder."""
    given = {part.name: getattr(problem, part.name) for part in fields(problem) if part.init}
    return SharedProblem(**given, folder=folder, names=names)


def extend(problem: SharedProblem, stages: Sequence[Stage]) -> Columns | Failure:
    """Fit the last of the stages in every fold, on what the others have left."""
    try:
        for fold, (train, _) in enumerate(problem.splits):
            with warnings.catch_warnings(action="ignore"):
                prefix = problem.builder.prefix(stages, problem.X[train], problem.y[train], Shelf(problem.folder, fold))
                _carry_test_rows(problem, problem.builder.active(stages), prefix, fold)
        count = prefix.X.shape[1]
        return Columns(count, (column_names(prefix, problem.names) or ()) if count <= _MOST_NAMES else ())
    except (Exception, SystemExit) as error:
        return Failure(reason_for(error))


def _carry_test_rows(problem: SharedProblem, active: Sequence[Stage], prefix: Prefix, fold: int) -> None:
    shelf, key = Shelf(problem.folder, fold, "test"), problem.builder.key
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
