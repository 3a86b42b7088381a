"""One run: from an analysis to a model."""

import os
import sys
import time
import warnings
from collections.abc import Collection
from contextlib import closing, redirect_stdout, suppress
from pathlib import Path
from random import Random
from threading import Event
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from hamlet_core.analysis import Analysis
from hamlet_core.argumentation.status import Status
from hamlet_core.data.dataset import Dataset, load_dataset
from hamlet_core.data.folds import LARGE, make_folds
from hamlet_core.errors import HamletError
from hamlet_core.search.baseline import baseline
from hamlet_core.search.bench import Bench, Guest
from hamlet_core.search.budget import Budget, limits_of, refit_share
from hamlet_core.search.conditions import conditions_of
from hamlet_core.search.events import Listener, Progress, Remark
from hamlet_core.search.finishing import Finish, Finisher, RefitFailed
from hamlet_core.search.leaderboard import Entry, rank
from hamlet_core.search.loop import Ending, Loop
from hamlet_core.search.model import Model, make_model
from hamlet_core.search.pool import Pool, WorkersGone, open_cluster, open_pool
from hamlet_core.search.preparation import fingerprint, make_builder, make_problem
from hamlet_core.search.processes import default_jobs
from hamlet_core.search.records import Estimate, Member, Run, Summary, Trial
from hamlet_core.search.store import Store, store_path
from hamlet_core.search.strategy import Strategy
from hamlet_core.search.traits import shape_of
from hamlet_core.search.wording import opening_remarks, operators_in, why_no_model

_MOST_REFITS = 5


class RunOptions(NamedTuple):
    """How to run. What to search, and for how long, is in the analysis."""

    jobs: int | None = None  # worker processes: None for one a core, and 0 to run the trials in this process
    store: bool = True  # whether to keep trials beside the rule file, if there is one, and to continue from them
    output: Path | None = None  # where to save the model
    allow_import: Collection[str] = ()
    trial_seconds: float | None = None
    started: float | None = None  # when the budget began, in seconds since 1970, if that was before the call
    scheduler: str | None = None  # a Dask scheduler's address; `jobs` is then the most trials to run there at once
    limits: tuple[float | None, int | None] | None = None  # seconds and trials, in place of the analysis's
    guest: Guest | None = None  # may borrow the workers, as the testing of advice does


class RunResult(NamedTuple):
    """What a run hands back."""

    model: Model
    best: Entry
    members: list[tuple[Trial, float]]  # the model's pipelines, with their weights
    others: dict[str, float | None]  # its validation scores in the metrics that have a floor
    threshold: float | None
    summary: Summary
    run: Run
    trials: list[Trial]  # of this run
    entries: list[Entry]  # the leaderboard, with earlier runs' trials
    ending: Ending

    @property
    def estimate(self) -> Estimate:
        """The score to expect on new data."""
        return self.summary.estimate


def run_search(
    analysis: Analysis,
    options: RunOptions | None = None,
    *,
    dataset: Dataset | None = None,
    on_progress: Listener | None = None,
    stop: Event | None = None,
    pool: Pool | None = None,
) -> RunResult:
    """Search the pipelines that the rules allow, and fit the best accepted one. Raises HamletError if there is none.

    Setting `stop`, like Ctrl-C, ends the search and still gives the best model so far. A given `pool` is closed.
    """
    options = options or RunOptions()
    options = options._replace(started=options.started or time.time())
    tell = on_progress or (lambda _: None)
    if not pool and options.scheduler is not None:
        pool = open_cluster(options.scheduler, options.jobs, tell)
    with closing(pool or open_pool(options.jobs)) as pool:
        analysis.require_no_error()
        analysis.require_pipelines()
        return _run(analysis, options, dataset, tell, stop or Event(), pool)


def _run(
    analysis: Analysis, options: RunOptions, dataset: Dataset | None, tell: Listener, stop: Event, pool: Pool
) -> RunResult:
    assert options.started
    settings, space = analysis.settings, analysis.space
    builder = make_builder(analysis, options.allow_import)
    # Trials on a caller's own data say nothing about the table that the file names.
    conditions = conditions_of(analysis) | ({"table": "in memory"} if dataset else {})
    dataset = dataset or load_dataset(settings)
    folds = make_folds(dataset, settings)
    problem = make_problem(analysis, dataset, folds, builder)
    pool.share(problem)
    seconds, trials = options.limits or limits_of(analysis)
    fitters = min(pool.size, default_jobs()) if options.scheduler else pool.size  # the final fit is made here
    budget = Budget(
        started=options.started,
        seconds=seconds,
        trials=trials,
        trial_seconds=options.trial_seconds,
        refit=refit_share(problem, folds, fitters),
        members=settings.ensemble,
        workers=fitters,
        cells=dataset.X.size,
        large=len(dataset.y) >= LARGE,
    )
    key = fingerprint(dataset, folds, problem)
    path = store_path(analysis.path) if options.store and analysis.path else None
    with Store(path, create=True) as store, threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        earlier = rank(analysis, store.trials(key), settings.metric)
        run = store.begin_run(Run(budget.started, key, conditions, settings.metric, folds.description, dataset.labels))
        for remark in opening_remarks(analysis, dataset, folds.description, budget, pool.size, earlier):
            tell(remark)
        trivial = baseline(problem.objective, problem.y, problem.splits, dataset.labels).score
        rng = Random(f"{settings.seed} {run.id}")
        strategy = Strategy(
            space,
            problem,
            shape_of(dataset),
            trivial or 0.0,
            rng,
            repeatable=budget.repeatable,
            blending=budget.members > 1,
            workers=pool.size,
        )
        strategy.resume(earlier, budget.limit(has_winner=True))
        loop = Loop(space, strategy, pool, store, run, budget)
        bench = Bench(analysis, dataset, problem, pool, store, run, budget, loop.is_spent)
        ending = _search(loop, stop, tell, bench, options.guest or (lambda *_: None))
        pool.close()

        entries = rank(analysis, store.trials(key), settings.metric)
        eligible = [entry for entry in entries if entry.eligible]
        if not eligible:
            store.end_run(run._replace(seconds=time.time() - run.started))
            if ending == "interrupted":
                raise HamletError("the search was stopped before it had a model")
            raise HamletError(why_no_model(analysis, entries, strategy.obstacles, ending == "time"))
        tell(Progress("fitting", budget.fraction(len(loop.trials)), len(loop.trials), eligible[0].trial))
        tried = sum(entry.status is Status.ACCEPTED and entry.state in ("ok", "pruned") for entry in entries)
        best, finish = _finish(Finisher(dataset, folds, problem, store, budget, tried), eligible, tell)
        parts = [(fitted, weight) for fitted, (_, weight) in zip(finish.fitted, finish.members, strict=True)]
        scores = {"score": finish.score, "estimate": finish.estimate.value}
        model = make_model(analysis, dataset, parts, threshold=finish.scores.threshold, scores=scores)
        if options.output:
            model.save(options.output)
        members = tuple(Member(trial.id, weight) for trial, weight in finish.members)
        saved = os.path.abspath(options.output) if options.output else None
        summary = Summary(best.trial.id, members, finish.score, finish.estimate, *finish.baseline, saved)
        run = run._replace(seconds=time.time() - run.started, summary=summary)
        store.end_run(run, (finish.truth.tolist(), finish.predicted.tolist()))
    _, others, threshold = finish.scores
    return RunResult(model, best, finish.members, others, threshold, summary, run, loop.trials, entries, ending)


def _search(loop: Loop, stop: Event, tell: Listener, bench: Bench, guest: Guest) -> Ending:
    def tick(event: Remark | Progress) -> None:
        tell(event)
        guest(bench, None)

    ending = loop.search(stop, tick)
    with suppress(WorkersGone):  # the model needs no worker
        guest(bench, ending)
    return ending


def _finish(finisher: Finisher, eligible: list[Entry], tell: Listener) -> tuple[Entry, Finish]:
    for _ in range(_MOST_REFITS):
        try:
            with redirect_stdout(sys.stderr):  # a talkative estimator must not spoil the results
                return eligible[0], finisher.finish([entry.trial for entry in eligible])
        except RefitFailed as failure:
            message = f"{operators_in(failure.trial.configuration)} cannot be fitted on all rows: {failure}"
            eligible = [entry for entry in eligible if entry.trial is not failure.trial]
        if not eligible:
            break
        tell(Remark("warning", f"{message}. The next best takes its place."))
    raise HamletError(message)
