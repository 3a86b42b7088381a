"""Runs with chosen scores, written to a real store."""

from hamlet_core.api import analyze
from hamlet_core.recommend import storage
from hamlet_core.recommend.records import VERIFIED, Finding, read_statements
from hamlet_core.search.conditions import conditions_of
from hamlet_core.search.leaderboard import comparable_runs
from hamlet_core.search.records import Estimate, Member, Run, Summary, Trial
from hamlet_core.search.store import Store, store_path
from hamlet_core.space.configuration import Configuration, Stage


def plant(path, trials, *, labels=(), outcomes=None, finished=True):
    """Each trial is its steps, its algorithm and its score, or the reason why it failed."""
    analysis = analyze(path)
    space, conditions = analysis.space, conditions_of(analysis)
    with Store(store_path(path), create=True) as store:
        store._db.execute("PRAGMA synchronous = OFF")
        run = store.begin_run(Run(0, repr(conditions), conditions, analysis.settings.metric, "5 folds", labels))
        stored = []
        for number, (steps, algorithm, score) in enumerate(trials):
            values = tuple((name, number + 1) for name in space.domains[algorithm])
            stages = *(Stage(step, space.operators[step][0]) for step in steps), Stage(space.task, algorithm, values)
            state, score, reason = ("failed", None, score) if isinstance(score, str) else ("ok", score, "")
            trial = Trial(Configuration(stages), state, score, (), (), {}, 0.1, reason, {}, run.id, number, number + 1)
            stored.append(store.add_trial(trial, None))
        if finished and (scored := [trial for trial in stored if trial.state == "ok"]):
            best = max(scored, key=lambda trial: trial.score)
            estimate = Estimate(best.score - 0.02, best.score - 0.05, best.score, "bootstrap")
            summary = Summary(best.id, (Member(best.id, 1),), best.score, estimate, 0.5, "the commonest class", None)
            store.end_run(run._replace(seconds=len(stored), summary=summary), outcomes)


def advise(path, *conclusions):
    """Findings as if the latest run had verified them, each with a smaller gain than the one before."""
    analysis = analyze(path)
    run, terms = comparable_runs(analysis)[-1], (read_statements(f"{text}.")[0] for text in conclusions)
    findings = [Finding(term, VERIFIED, 1, "Verified", 0.3 - n / 100, (0.1, 0.4)) for n, term in enumerate(terms)]
    storage.store_tested(analysis, run.fingerprint, storage.Tested(findings, run.id, 0))


SPACE = """step(normalization). step(features). step(rebalancing). step(classification).
operator(normalization, standard). operator(features, pca). operator(rebalancing, smote).
operator(classification, dt). operator(classification, knn).
hyperparameter(dt, max_depth, randint). domain(dt, max_depth, [1, 99999]).
hyperparameter(knn, n_neighbors, randint). domain(knn, n_neighbors, [1, 99999]).
"""
TRIALS = [
    (["normalization", "features"], "knn", 0.95),
    (["normalization", "features"], "knn", 0.85),
    (["normalization"], "knn", 0.8),
    ([], "knn", 0.5),
    (["rebalancing"], "dt", 0.2),
    ([], "dt", 0.6),
    (["features"], "dt", "it ran out of memory"),
]
