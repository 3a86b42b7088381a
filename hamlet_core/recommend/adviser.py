"""When advice is tested, and on what share of the budget."""

import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from math import inf
from threading import Event

from hamlet_core.analysis import Analysis
from hamlet_core.argumentation.status import Status
from hamlet_core.data.dataset import load_dataset
from hamlet_core.data.folds import LARGE, make_folds
from hamlet_core.recommend.lab import Lab, score_of
from hamlet_core.recommend.records import Finding, NoAdvice
from hamlet_core.recommend.screening import defeats
from hamlet_core.recommend.storage import Tested, read_tested, store_tested
from hamlet_core.recommend.verification import Allowance, verify
from hamlet_core.search.bench import Bench
from hamlet_core.search.budget import Budget
from hamlet_core.search.conditions import conditions_of
from hamlet_core.search.leaderboard import comparable_runs, open_store, rank
from hamlet_core.search.loop import Ending
from hamlet_core.search.pool import Pool
from hamlet_core.search.preparation import fingerprint, make_builder, make_problem
from hamlet_core.search.records import Run, Trial

_WHEN = 0.65  # of a run's time: the leaders are known by then, and whatever the tests leave goes back to the search
_TIME_SHARE = 0.12
_TRIAL_SHARE = 0.25
_FEWEST_PROBES = 8
_GRACE = 1.0  # seconds, for a run that is stopped before its advice was tested


class Adviser:
    """The guest of one run. It leaves the findings in storage."""

    def __init__(self, stop: Event) -> None:
        self._stop = stop
        self._has_tested = False

    def __call__(self, bench: Bench, ending: Ending | None) -> None:
        budget = bench.budget
        is_due = bool(ending) or (not budget.repeatable and budget.fraction(0) >= _WHEN)
        if is_due and not self._has_tested:
            self._has_tested = True
            if not bench.is_spent():
                verify_advice(bench, self._allowance(bench, ending))
        if ending:
            _drop_overtaken(bench)

    def _allowance(self, bench: Bench, ending: Ending | None) -> Allowance:
        seconds, trials = bench.budget.seconds, bench.budget.trials
        probes = max(_FEWEST_PROBES, int(_TRIAL_SHARE * trials)) if trials else inf
        if ending == "interrupted":
            return Allowance(probes, time.time() + _GRACE, bench.is_spent)
        # A search that ends early has no other use for the time, and one by trials must not depend on it.
        due = time.time() + _TIME_SHARE * seconds if seconds and not ending else inf
        return Allowance(probes, due, lambda: self._stop.is_set() or bench.is_spent())


def verify_advice(bench: Bench, allowance: Allowance) -> None:
    """Verify what the trials suggest, and store it with the earlier findings that this did not refute."""
    analysis, run = bench.analysis, bench.run
    lab = Lab(bench, lambda configuration: analysis.space.status(configuration) is not Status.DEFEATED, keep=True)
    findings, judged, untested = verify(lab, allowance)
    earlier = read_tested(analysis, run.fingerprint)
    findings += [finding for finding in (earlier.findings if earlier else ()) if finding.conclusion not in judged]
    store_tested(analysis, run.fingerprint, Tested(findings, run.id, untested))


def verify_stored(analysis: Analysis, pool: Pool, allowance: Allowance, allow_import: Collection[str]) -> None:
    """The same outside a run. Raises NoAdvice unless the trials were scored on today's folds."""
    latest = comparable_runs(analysis)[-1]
    with open_bench(analysis, pool, allow_import) as bench:
        if bench.run.fingerprint != latest.fingerprint:
            raise NoAdvice("the trials were scored on other data, folds or libraries; `hamletc run` makes new ones")
        bench = bench._replace(run=latest)
        verify_advice(bench, allowance)
        _drop_overtaken(bench)


@contextmanager
def open_bench(analysis: Analysis, pool: Pool, allow_import: Collection[str]) -> Iterator[Bench]:
    """The folds and the store that a run would have. No run is recorded."""
    settings = analysis.settings
    builder = make_builder(analysis, allow_import)
    dataset = load_dataset(settings)
    folds = make_folds(dataset, settings)
    problem = make_problem(analysis, dataset, folds, builder)
    pool.share(problem)
    key, started = fingerprint(dataset, folds, problem), time.time()
    run = Run(started, key, conditions_of(analysis), settings.metric, folds.description, dataset.labels)
    budget = Budget(started, None, None, None, 0, 1, pool.size, dataset.X.size, len(dataset.y) >= LARGE)  # no limits
    with open_store(analysis) as store:
        yield Bench(analysis, dataset, problem, pool, store, run, budget, lambda: False)


def _drop_overtaken(bench: Bench) -> None:
    """The search went on after the tests. A rule is void if its algorithm's best is now something that it defeats."""
    analysis, run, store = bench.analysis, bench.run, bench.store
    if (tested := read_tested(analysis, run.fingerprint)) and tested.findings:
        entries = rank(analysis, [*store.trials(run.fingerprint), *store.probes(run.fingerprint)], run.metric)
        leaders = {e.configuration.pipeline.algorithm: e.trial for e in reversed(entries) if e.eligible}
        findings = [f for f in tested.findings if not leaders or _stands(analysis, f, leaders)]
        store_tested(analysis, run.fingerprint, tested._replace(findings=findings))


def _stands(analysis: Analysis, finding: Finding, leaders: dict[str, Trial]) -> bool:
    if finding.is_preference or finding.constraint.items:
        return not any(defeats(analysis.space, finding, trial.configuration) for trial in leaders.values())
    own = leaders.get(finding.constraint.scope or "")
    return not own or not finding.interval or max(map(score_of, leaders.values())) - score_of(own) > finding.interval[0]
