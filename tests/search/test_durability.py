"""Real processes, stopped in the ways that real ones are."""

import json
import os
import signal
import time
from concurrent.futures import Future
from contextlib import closing

import psutil
import pytest

import hamlet_core
from hamlet_core.search.leaderboard import comparable_runs, leaderboard, open_store
from hamlet_core.search.pool import InlinePool, WorkerLost
from hamlet_core.search.processes import ProcessPool
from tests.search import misbehaving

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def under_way(project, child, count=3):
    """The trials that can be read while the run goes on, and its workers."""
    analysis = project.analyze()
    wait_for(lambda: len(leaderboard(analysis)) >= count)
    return {entry.trial.id for entry in leaderboard(analysis)}, child.children()


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@posix
def test_ctrl_c_saves_the_best_model_so_far(project):
    child = project.start("--time", 600, "--json", start_new_session=True)
    _, workers = under_way(project, child)
    os.killpg(child.pid, signal.SIGINT)  # as a terminal does
    out, err = child.communicate()
    assert (child.returncode, json.loads(out)["ending"], "Traceback" in err) == (130, "interrupted", False)
    assert hamlet_core.load(project.folder / "rules.joblib")
    assert [is_gone(worker) for worker in workers] == [True]


def test_after_kill_9_no_trial_is_lost_no_worker_lives_and_the_next_run_continues(project):
    project.rules(space=misbehaving.rules("hang"))
    child = project.start("--time", 600, "--allow-import", "tests")
    stored, (worker,) = under_way(project, child, 1)
    child.kill()
    wait_for(lambda: is_gone(worker))
    project.rules("forbidden([], odd).", misbehaving.rules("hang"))
    result = project.search()
    assert ({result.best.trial.id}, result.trials) == (stored, [])
    assert [run.summary is None for run in comparable_runs(project.analyze())] == [True, False]


def test_trials_that_hang_crash_or_raise_are_recorded_and_the_search_goes_on(project):
    project.rules(space=misbehaving.rules("hang", "crash", "raise", "well"))
    child = project.start("--trials", 9, "--trial-time", 3, "--allow-import", "tests", "--json")
    assert json.loads(child.communicate()[0])["best"]["algorithm"] == "naive_bayes"
    assert sorted((entry.state, entry.trial.reason) for entry in leaderboard(project.analyze())) == [
        ("failed", "ValueError: no good"),
        ("failed", "the worker crashed (status 3)"),
        ("ok", ""),
        ("ok", ""),
        ("timeout", "it was stopped after 3 s"),
    ]


def test_when_time_runs_out_with_no_trial_finished_the_run_says_so(project, hamletc):
    project.rules("only([odd]).", misbehaving.rules("hang"))
    status, _, err = hamletc("run", project.file, "--time", 0.5, "--jobs", 1, "--allow-import", "tests")
    assert status == 1
    assert "no trial of an accepted pipeline finished in time" in err


def test_the_clock_ends_a_run_whose_trial_hangs_and_the_best_so_far_is_saved(project, hamletc):
    project.rules("forbidden([], odd).", misbehaving.rules("hang"))
    project.search()
    project.rules(space=misbehaving.rules("hang"))
    options = "--time", 0.5, "--trial-time", 600, "--jobs", 1, "--allow-import", "tests", "--json"
    result = json.loads(hamletc("run", project.file, *options).out)
    assert (result["ending"], result["trials"], result["best"]["algorithm"]) == ("time", 0, "naive_bayes")


def test_a_worker_that_outgrows_memory_is_replaced():
    with closing(ProcessPool(1, memory=500 * 2**20)) as pool:
        pool.share(None)
        greedy, modest = (pool.submit(misbehaving.hoard, megabytes, 600) for megabytes in (500, 0))
        with pytest.raises(WorkerLost, match="out of memory"):
            greedy.result()
        assert modest.result() == 0


def test_workers_that_cannot_start_fail_the_task_rather_than_leave_it_waiting():
    with closing(ProcessPool(1)) as pool:
        pool.share(lambda: "pickle refuses this")
        with pytest.raises(hamlet_core.HamletError, match=r"cannot start a worker process.*pickle"):
            pool.submit(misbehaving.hoard, 0, 600).result()


def test_the_time_limit_holds_when_no_worker_ever_gets_ready(project, monkeypatch):
    monkeypatch.setattr("hamlet_core.search.budget._LONGEST_START", 0)
    monkeypatch.setattr(InlinePool, "submit", lambda *_: Future())
    with pytest.raises(hamlet_core.HamletError, match="finished in time"):
        project.search(budget=0.1)


@posix
def test_a_full_disk_ends_the_run_with_a_message_and_loses_nothing(project):
    import resource

    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    child = project.start("--time", 600, preexec_fn=fill_up)
    _, err = child.communicate()
    assert (child.returncode, "is the disk full?" in err, "Traceback" in err) == (1, True, False)
    stored = len(leaderboard(project.analyze()))
    assert stored > 0
    assert len(project.search(2).entries) == stored + 2


def test_two_runs_at_once_both_finish_and_keep_all_their_trials(project):
    child = project.start("--time", 600, "--editor")
    print("{}", file=child.stdin, flush=True)
    under_way(project, child, 1)
    ours = project.search(25)
    theirs = json.loads(child.communicate()[0].splitlines()[-1])
    with open_store(project.analyze()) as store:
        assert store.count() == len(ours.trials) + theirs["trials"]
        assert all(run.summary for run in store.runs())
