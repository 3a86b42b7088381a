"""A real scheduler and real workers, each a process on 127.0.0.1. The tests share them, and replace what they kill."""

import os
import socket
import subprocess
import sys
import time
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

import psutil
import pytest
from distributed import Client, Event

from hamlet_core.errors import HamletError
from hamlet_core.search import cluster as cluster_module
from hamlet_core.search.evaluation import Job
from hamlet_core.search.events import Progress, Remark
from hamlet_core.search.pool import InlinePool, WorkerLost, open_cluster
from hamlet_core.search.run import RunOptions, run_search
from tests.search import remote

# Run by each node and its children: a clock that is an hour ahead, and a guard against Dask's probes of other hosts.
SITE = """
import sys, time
real = time.time
time.time = lambda: real() + 3600

def guard(event, args):
    if event in ("socket.connect", "socket.bind") and args[1][0] not in ("127.0.0.1", "::1"):
        raise SystemExit(f"{event} {args[1]}")

sys.addaudithook(guard)
"""


class Cluster:
    def __init__(self, folder):
        self.folder, self.nodes = folder, {}
        (folder / "sitecustomize.py").write_text(SITE)
        self.url = self.start()
        self.client = Client(self.url, set_as_default=False)  # another user's

    def start(self, *arguments, path=()):
        paths = os.pathsep.join(map(str, [*path, self.folder, Path(__file__).parents[2]]))
        node = psutil.Popen(
            [sys.executable, "-m", "tests.search.dask_node", *arguments],
            env=os.environ | {"PYTHONPATH": paths, "OMP_NUM_THREADS": "4", "TMPDIR": str(self.folder)},
            stdout=subprocess.PIPE,
            text=True,
        )
        address = node.stdout.readline().strip()
        self.nodes[address] = node
        return address

    @property
    def workers(self):
        return [address for address in self.nodes if address != self.url]

    def staff(self, count):
        while len(self.workers) < count:
            self.start(self.url)
        for address in self.workers[count:]:
            self.kill(address)
        until(lambda: len(self.client.nthreads()) == count)
        return self

    def kill(self, address):
        with self.nodes.pop(address) as node:
            node.kill()

    def children(self):
        return [child for node in self.nodes.values() for child in node.children(recursive=True)]

    def is_clean(self):
        keys = self.client.run_on_scheduler(lambda dask_scheduler: list(dask_scheduler.tasks))
        held = self.client.run(lambda dask_worker: list(dask_worker.state.tasks))
        return not (self.children() or keys or any(held.values()))

    def close(self):
        self.client.close()
        for address in list(self.nodes):
            self.kill(address)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with closing(Cluster(tmp_path_factory.mktemp("cluster"))) as cluster:
        yield cluster


@pytest.fixture
def brisk(monkeypatch):
    monkeypatch.setattr(cluster_module, "_CONNECTING", 1.5)
    monkeypatch.setattr(cluster_module, "_QUEUING", 0.3)


@pytest.mark.parametrize("url", ["", "8786", "tcp://:8786", "http://127.0.0.1:8787/status", "inproc://a:1", "a:99999"])
def test_what_is_no_address_is_refused(hamletc, project, url):
    result = hamletc("run", project.file, "--scheduler", url)
    assert result.status == 1 and "which has the form tcp://HOST:8786" in result.err


def test_the_missing_extra_is_named(hamletc, project, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = hamletc("run", project.file, "--scheduler", "tcp://127.0.0.1:1")
    assert result.status == 1 and "hamletc[dask]" in result.err


@pytest.mark.parametrize("listening", [False, True])
def test_a_scheduler_that_does_not_answer(hamletc, project, brisk, listening):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        url = f"tcp://127.0.0.1:{port.getsockname()[1]}"
        result = hamletc("run", project.file, "--scheduler", url)
    assert result.status == 1
    assert result.err.startswith(f"error: cannot reach a Dask scheduler at {url}: nothing answers")


def test_only_the_option_names_a_scheduler(project, monkeypatch):
    calls = []
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: calls.append(address))
    monkeypatch.setenv("DASK_SCHEDULER_ADDRESS", "tcp://127.0.0.1:1")
    project.rules('scheduler("tcp://127.0.0.1:1").')
    assert len(project.search(2).trials) == 2 and not calls


def test_a_cluster_without_workers(hamletc, project, cluster, brisk):
    result = hamletc("run", project.file, "--scheduler", cluster.staff(0).url)
    assert result.status == 1 and f"has no workers; start one with `dask worker {cluster.url}`" in result.err


def test_workers_with_other_libraries_are_left_out(hamletc, project, cluster, tmp_path):
    metadata = tmp_path / "scikit_learn-0.24.dist-info" / "METADATA"
    metadata.parent.mkdir()
    metadata.write_text("Name: scikit-learn\nVersion: 0.24\n")
    odd = cluster.staff(0).start(cluster.url, path=[tmp_path])
    fault = f"has scikit-learn 0.24, not {version('scikit-learn')}"
    result = hamletc("run", project.file, "--scheduler", cluster.url)
    assert result.status == 1 and f"can run the trials\n  the worker at {odd} {fault}\n" in result.err

    cluster.start(cluster.url)
    result = hamletc("run", project.file, "--scheduler", cluster.url, "--trials", 2)
    assert f"warning: The worker at {odd} is left out: it {fault}." in result.err and "on 1 worker." in result.err
    assert result.status == 0 and project.file.with_suffix(".joblib").exists()

    cluster.client.run(remote.uninstall, "hamletc", workers=[odd])
    cluster.kill(cluster.workers[1])
    until(lambda: len(cluster.client.nthreads()) == 1)
    with pytest.raises(HamletError, match=f"{odd} lacks hamletc {version('hamletc')}$"):
        open_cluster(cluster.url, None, print)
    cluster.kill(odd)


def test_losing_a_worker_changes_no_trial(project, cluster):
    victim, remarks, orphans = cluster.staff(2).workers[0], [], []

    def listen(event):
        if isinstance(event, Remark):
            remarks.append(event.message)
        elif event.trials >= 8 and victim in cluster.nodes:
            orphans.extend(cluster.nodes[victim].children())
            cluster.kill(victim)

    analysis = project.analyze(trials=30)
    result = run_search(analysis, RunOptions(scheduler=cluster.url), on_progress=listen)
    assert f"The worker at {victim} has gone. Its unfinished trials are run again." in remarks
    here = InlinePool()
    here.size = here.backlog = 2
    expected = run_search(analysis, RunOptions(store=False), pool=here)
    found, wanted = ({t.number: (t.configuration, t.state, t.folds) for t in run.trials} for run in (result, expected))
    assert len(found) == len(result.entries) == 30 and found == wanted
    until(cluster.is_clean)
    assert orphans and not any(child.is_running() and child.status() != "zombie" for child in orphans)


def test_trials_share_the_cluster_politely(cluster, brisk, tmp_path):
    first, client = cluster.staff(1).workers[0], cluster.client
    theirs = client.submit(os.getpid, workers=[first])
    with closing(open_cluster(cluster.url, None, print)) as pool:
        pool.share(remote.Counted(tmp_path / "loads"))
        assert pool.submit(remote.threads, None, 60).result() == {1}
        now, due = pool.submit(remote.clock, Job(None, due=time.time() + 600), 60).result()
        assert now > time.time() + 3000 and 0 < due - now <= 600
        assert (tmp_path / "loads").read_text() == "."

        # A worker that joins gets the data, and the trials that wait behind another user's task.
        release = Event("release", client)
        busy = client.submit(remote.wait_for, "release", workers=[first])
        until(lambda: client.run(lambda dask_worker: dask_worker.state.executing_count)[first])
        waiting = pool.submit(remote.parent, None, 60)
        second = cluster.start(cluster.url)
        assert waiting.result(60) == cluster.nodes[second].pid and pool.size == 2
        assert (tmp_path / "loads").read_text() == ".."

        with pytest.raises(TimeoutError):
            pool.submit(remote.hang, tmp_path / "hung", 0.2).result()
        release.set()
        assert busy.result()
        with pytest.raises(WorkerLost, match=r"crashed \(status 3\)"):
            pool.submit(remote.crash, None, 60).result()

        pool.submit(remote.hang, tmp_path / "began", 600)
        until((tmp_path / "began").exists)
    assert not cluster.children()
    assert theirs.result() == cluster.nodes[first].pid and set(client.nthreads()) == {first, second}
    client.cancel([theirs, busy])
    until(cluster.is_clean)


def test_a_killed_run_leaves_nothing(cluster, tmp_path):
    program = f"""
import time, pathlib
from hamlet_core.search import cluster
from tests.search import remote
cluster._LEASE = 3
pool = cluster.ClusterPool({cluster.staff(1).url!r}, None, print)
pool.share(None)
pool.submit(remote.hang, pathlib.Path({str(tmp_path / "began")!r}), 600).result()
"""
    with subprocess.Popen([sys.executable, "-c", program], cwd=Path(__file__).parents[2]) as run:
        try:
            until((tmp_path / "began").exists)
            assert not cluster.is_clean()
        finally:
            run.kill()
    until(cluster.is_clean)


def test_losing_the_scheduler_still_gives_a_model(project, cluster, brisk):
    """It comes last, as it ends the cluster."""
    remarks = []

    def listen(event):
        if not isinstance(event, Progress):
            remarks.append(event.message)
        elif event.trials >= 5 and cluster.url in cluster.nodes:
            cluster.client.close()
            cluster.kill(cluster.url)

    def guest(bench, ending):
        if ending:
            bench.pool.submit(remote.hang, None, 600).result(30)

    options = RunOptions(scheduler=cluster.staff(1).url, guest=guest)
    result = run_search(project.analyze(trials=500), options, on_progress=listen)
    assert result.ending == "disconnected" and len(result.entries) >= 5 and result.model
    assert f"The search ends early: the scheduler at {cluster.url} no longer answers." in remarks
