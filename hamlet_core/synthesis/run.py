"""One synthesis: from an analysis with a plan to the scored tree."""

import sys
import time
import warnings
from collections.abc import Collection
from contextlib import closing, redirect_stdout
from functools import partial
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import cast

from threadpoolctl import threadpool_limits

from hamlet_core.analysis import Analysis
from hamlet_core.argumentation.status import Status
from hamlet_core.data.dataset import Dataset, load_dataset
from hamlet_core.data.folds import make_folds
from hamlet_core.errors import HamletError
from hamlet_core.explanation.wording import counted
from hamlet_core.search.budget import limits_of
from hamlet_core.search.events import Listener, Progress, Remark
from hamlet_core.search.pool import Pool, open_pool
from hamlet_core.search.preparation import make_builder, make_problem
from hamlet_core.search.traits import shape_of
from hamlet_core.search.wording import data_cautions, data_summary
from hamlet_core.syntax.terms import parts
from hamlet_core.synthesis.crew import Crew
from hamlet_core.synthesis.growth import grow
from hamlet_core.synthesis.refining import refine
from hamlet_core.synthesis.result import Ending, Synthesis, fitness
from hamlet_core.synthesis.sharing import shared
from hamlet_core.synthesis.tree import Node, sprout

_HANG = 600.0  # seconds for one task, where there is no time budget


def synthesize(
    analysis: Analysis,
    *,
    data_conditions: bool = True,
    jobs: int | None = None,
    allow_import: Collection[str] = (),
    dataset: Dataset | None = None,
    on_progress: Listener | None = None,
    stop: Event | None = None,
    pool: Pool | None = None,
    started: float | None = None,
) -> Synthesis:
    """Grow, score and tune the pipelines of the analysis's plan. Raises HamletError for a mistake in rules or data.

    `jobs`, `stop` and `pool` are as for `run_search`. `started` is when the budget began, if before the call.
    """
    started, tell, stop = started or time.time(), on_progress or (lambda _: None), stop or Event()
    analysis.require_no_error()
    plan = plan_of(analysis)
    # The workers end before their folder goes.
    with TemporaryDirectory(prefix="hamletc-") as folder, closing(pool or open_pool(jobs)) as pool:
        builder = make_builder(analysis, allow_import)
        dataset = dataset or load_dataset(analysis.settings)
        folds = make_folds(dataset, analysis.settings)
        problem = make_problem(analysis, dataset, folds, builder)
        shape = shape_of(dataset)
        root = sprout(analysis, plan, shape, data_conditions)
        pool.share(shared(problem, Path(folder), dataset.encoding.feature_names))
        seconds, trials = limits_of(analysis)
        leaves = list(root.pipelines())
        within = f", within {seconds:g} s" if seconds else ""
        growing = Remark("plan", f"Growing up to {counted(len(leaves), 'pipeline')}{within}.")
        scoring = folds.description.replace("kept for the estimate", "left aside, as in a search")
        for remark in (*data_summary(analysis, dataset, scoring), growing, *data_cautions(analysis, dataset)):
            tell(remark)

        def report() -> None:
            fraction = (time.time() - started) / seconds if seconds else 0.0
            tell(Progress("searching", min(1.0, fraction), sum(node.trials for node in leaves), None))

        # A slow start leaves at least half the budget.
        due = max(started + seconds, time.time() + seconds / 2) if seconds else inf
        crew = Crew(pool, due, max(1.0, seconds / 2) if seconds else _HANG, stop, report)
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"), redirect_stdout(sys.stderr):
            grow(root, problem.builder, shape, crew)
            ending: Ending = "complete" if not root.is_growing else "interrupted" if stop.is_set() else "time"
            scored = [node for node in root.pipelines() if node.outcome and node.status is Status.ACCEPTED]
            crew.due -= _refit_seconds(analysis, scored, len(folds.splits))
            refine(analysis, scored, shape, crew, trials, data_conditions)
    return Synthesis(analysis, dataset, problem.builder, plan, root, ending)


def plan_of(analysis: Analysis) -> tuple[str, ...]:
    """The plan in force. Raises HamletError if there is none."""
    if not analysis.space.algorithms:
        analysis.require_pipelines()
    if (stated := analysis.values.get("plan")) is None:
        example = [*analysis.space.steps[:2], analysis.space.task]
        raise HamletError(f"there is no plan; give `--plan {','.join(example)}` or add `plan([{', '.join(example)}]).`")
    return cast(tuple[str, ...], parts(stated))


def _refit_seconds(analysis: Analysis, scored: list[Node], folds: int) -> float:
    """The time to keep for fitting the best pipeline on all rows, which takes about as long as two folds."""
    outcomes = [node.outcome for node in scored if node.outcome]
    return 2 * max(outcomes, key=partial(fitness, analysis)).seconds / folds if outcomes else 0.0
