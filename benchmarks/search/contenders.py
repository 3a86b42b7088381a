"""Running one contender on one split, in a process of its own. Each leaves predictions.csv in the case's folder."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import HAMLETC
from hamlet_core.search.store import Store, store_path
from hamlet_core.syntax.terms import quote

ROOT = Path(__file__).parents[2]
# These pin versions of libraries that we share, so each has an environment of its own.
ENVIRONMENTS = {"flaml": "flaml[automl,blendsearch]", "autogluon": "autogluon.tabular[lightgbm,catboost,xgboost]"}


class Case(NamedTuple):
    folder: Path
    task: str
    seconds: float
    seed: int
    cores: list[int]
    rules: Path | None


class Outcome(NamedTuple):
    """`seconds` is the wall clock until the model was ready. `curve` holds (seconds, validation score) per trial."""

    seconds: float
    curve: list[tuple[float, float]]


def prepare(name: str) -> None:
    """Install the contender's environment, where it has one and that is missing."""
    folder, uv = ROOT / ".tools" / name, [sys.executable, "-m", "uv", "--quiet"]
    if name in ENVIRONMENTS:
        subprocess.run([*uv, "venv", "--allow-existing", "--python", sys.executable, folder], check=True)
        subprocess.run([*uv, "pip", "install", "--compile-bytecode", "-p", folder, ENVIRONMENTS[name]], check=True)


def _call(case: Case, *command: object, **environment: str) -> str:
    words = ["taskset", "--cpu-list", ",".join(map(str, case.cores)), *map(str, command)]
    environment |= {"PYTHONPATH": str(ROOT), "HAMLET_CACHE_DIR": str(case.folder / "cache")}
    done = subprocess.run(words, cwd=case.folder, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(words)} failed:\n{done.stderr[-3000:]}")
    return done.stdout


def _peer(name: str, case: Case) -> Outcome:
    python = ROOT / ".tools" / name / "bin" / "python" if name in ENVIRONMENTS else sys.executable
    start = time.time()
    arguments = name, case.task, start + case.seconds, case.seed, len(case.cores)
    return Outcome(float(_call(case, python, "-m", "benchmarks.search.peers", *arguments).split()[-1]) - start, [])


def _run(case: Case) -> Outcome:
    """The command's own clock starts after Python has, so the curve is moved to ours."""
    shutil.rmtree(case.folder / "cache", ignore_errors=True)
    start = time.time()
    _call(case, HAMLETC, "run", "rules.hamlet", "--time", case.seconds, "--seed", case.seed, "-o", "model.joblib")
    seconds = time.time() - start
    _call(case, HAMLETC, "predict", "model.joblib", "test.csv", "-o", "predictions.csv")
    with Store(store_path(case.folder / "rules.hamlet")) as store:
        (run,) = store.runs()
        complete = [trial for trial in store.trials(run.fingerprint) if trial.state == "ok"]
    return Outcome(seconds, sorted((run.started - start + trial.elapsed, trial.score or 0.0) for trial in complete))


def _hamlet(case: Case) -> Outcome:
    _call(case, HAMLETC, "init", "train.csv", "--target", "target", "--task", case.task, "-o", "rules.hamlet")
    return _run(case)


def _write_papers_rules(case: Case) -> None:
    statements = f'use({quote(str(case.rules))}). dataset("train.csv", "target"). validation(kfold(10)).'
    (case.folder / "rules.hamlet").write_text(f"{statements} seed({case.seed}).")


def _hamlet_on_papers_rules(case: Case) -> Outcome:
    _write_papers_rules(case)
    return _run(case)


def _paper(case: Case) -> Outcome:
    _write_papers_rules(case)
    start = time.time()
    command = sys.executable, "-m", "benchmarks.search.paper", start + case.seconds, len(case.cores)
    ready = float(_call(case, *command, OMP_NUM_THREADS="1").split()[-1])
    curve = json.loads((case.folder / "curve.json").read_text())
    return Outcome(ready - start, [(when - start, score) for when, score in curve])


CONTENDERS: dict[str, Callable[[Case], Outcome]] = {
    "hamlet": _hamlet,
    **{name: partial(_peer, name) for name in ("flaml", "autogluon", "lightgbm", "linear")},
    "hamlet-pkb": _hamlet_on_papers_rules,
    "paper-pkb": _paper,
}
