"""Installs the package as users would, and uses it outside the checkout.

`make test-install` runs the first test on this Python. `make test-install-all` runs them all, and names the oldest and
the newest Python in the environment.
"""

import json
import os
import subprocess
import sys
import tarfile
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import duckdb
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from benchmarks.server import Typist

ROOT = Path(__file__).parents[2]
PROJECT = ROOT / "pyproject.toml"
UV = (sys.executable, "-m", "uv")
EXTRAS = ("xgboost", "catboost", "dask", "tune")
OLDEST, NEWEST = (os.path.abspath(os.getenv(f"{age}_PYTHON", sys.executable)) for age in ("OLDEST", "NEWEST"))
PYTHONS = {"this": OLDEST} if OLDEST == NEWEST else {"oldest": OLDEST, "newest": NEWEST}
# These are plain Python, so installing their sdists needs no compiler.
WITHOUT_WHEELS = ("docopt", "extratools", "liac-arff", "prefixspan")
BOOSTERS = """
step(classification). operator(classification, xgboost). operator(classification, catboost).
hyperparameter(xgboost, n_estimators, choice). domain(xgboost, n_estimators, [10]).
hyperparameter(catboost, iterations, choice). domain(catboost, iterations, [10]).
dataset("penguins.csv", "species").
"""


def call(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Environment(NamedTuple):
    programs: Path

    def pip(self, action, *arguments):
        return call(*UV, "pip", action, "--python", self.programs / "python", *arguments)

    def hamletc(self, *arguments):
        return call(self.programs / "hamletc", *arguments, env={**os.environ, "PATH": ""})  # so no system Graphviz


@pytest.fixture(autouse=True)
def outside_the_checkout(example, monkeypatch):
    monkeypatch.chdir(example.parent)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # or each command compiles the libraries anew


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    """uv builds the wheel from the sdist, here with the oldest backend that we declare."""
    folder = tmp_path_factory.mktemp("dist")
    call(*UV, "build", "--resolution", "lowest-direct", "--out-dir", folder, ROOT)
    [wheel], [sdist] = folder.glob("*.whl"), folder.glob("*.tar.gz")
    return {"wheel": wheel, "sdist": sdist, "git": f"git+{ROOT.as_uri()}"}


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """One for each Python and purpose, so that the routes share the libraries' bytecode."""

    @cache
    def make(python, name="env"):
        folder = tmp_path_factory.mktemp(name)
        call(*UV, "venv", "--python", python, folder)
        return Environment(folder / "bin")

    return make


def run_the_example(hamletc):
    hamletc("check", "--strict", "penguins.hamlet")
    hamletc("graph", "penguins.hamlet", "-o", "graph.png")
    assert Path("graph.png").read_bytes().startswith(b"\x89PNG")
    result = json.loads(hamletc("run", "penguins.hamlet", "--trials", 6, "--jobs", 1, "--json"))
    assert result["best"]["score"] > 0.9
    assert len(hamletc("predict", result["model"], "penguins.csv").splitlines()) == 1 + 344
    hamletc("report", "penguins.hamlet", "-o", "report.html")
    assert "<svg" in Path("report.html").read_text(encoding="utf-8")


def use_the_rest(installed):
    """The libraries and the commands that the example does not reach."""
    hamletc = installed.hamletc
    duckdb.read_csv("penguins.csv", na_values="NA").to_parquet("penguins.parquet")
    predictions = hamletc("predict", "penguins.joblib", "penguins.parquet")
    assert len(predictions.splitlines()) == 1 + 344
    hamletc("export", "penguins.joblib", "-o", "script.py")
    assert call(installed.programs / "python", "script.py", "penguins.csv") == predictions
    rows = "".join(f"{row % 7},{'ab'[row % 2]}\n" for row in range(40))
    Path("small.arff").write_text(f"@relation small\n@attribute x numeric\n@attribute y {{a,b}}\n@data\n{rows}")
    hamletc("init", "small.arff", "--target", "y")
    assert isinstance(json.loads(hamletc("recommend", "penguins.hamlet", "--method", "paper", "--json")), list)
    pipelines = json.loads(hamletc("synth", "xor.hamlet", "--jobs", 1, "--json"))["pipelines"]
    assert max(pipeline["score"] or 0 for pipeline in pipelines) > 0.95
    Path("debate.apx").write_text("arg(a). arg(b). arg(c). att(a,b). att(b,a). att(b,c).")
    assert hamletc("af", "solve", "-p", "CE-PR", "-f", "debate.apx") == "2\n"
    typist = Typist([installed.programs / "hamletc", "lsp"], Path.cwd() / "typed.hamlet", 'use("hamlet:standard").')
    assert "accepted" in typist.requests()["hover on a rule"]()["contents"]["value"]
    assert typist.client.stop() == 0


@pytest.mark.parametrize("route", ["wheel", "sdist", "git"])
@pytest.mark.parametrize("age", PYTHONS)
def test_the_example_runs(age, route, packages, environment):
    installed = environment(PYTHONS[age])
    installed.pip("uninstall", "hamletc")
    installed.pip("install", packages[route])
    run_the_example(installed.hamletc)
    if route == "wheel":
        use_the_rest(installed)


def test_the_sdist_holds_nothing_that_git_ignores(packages):
    with tarfile.open(packages["sdist"]) as sdist:
        held = {name.partition("/")[2] for name in sdist.getnames()} - {"PKG-INFO"}
    assert held <= set(call("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines())


def test_the_lowest_versions_work(packages, environment):
    installed = environment(OLDEST, "lowest")
    extras = [f"--extra={extra}" for extra in EXTRAS]
    installed.pip("install", "--resolution", "lowest-direct", "--requirements", PROJECT, *extras)
    installed.pip("install", "--no-deps", packages["wheel"])

    # Where another library asks for more than we do, our bound is a claim that nothing tests.
    project = tomllib.loads(PROJECT.read_text())["project"]
    lines = project["dependencies"] + [line for extra in EXTRAS for line in project["optional-dependencies"][extra]]
    bounds = {r.name: Version(s.version) for r in map(Requirement, lines) for s in r.specifier if s.operator == ">="}
    listed = json.loads(installed.pip("list", "--format", "json"))
    versions = {canonicalize_name(package["name"]): Version(package["version"]) for package in listed}
    assert {name: versions[name] for name in bounds} == bounds

    run_the_example(installed.hamletc)
    use_the_rest(installed)
    Path("boosters.hamlet").write_text(BOOSTERS)
    installed.hamletc("run", "boosters.hamlet", "--trials", 2, "--jobs", 1)
    trials = json.loads(installed.hamletc("trials", "boosters.hamlet", "--json"))
    assert {trial["algorithm"] for trial in trials if trial["score"]} == {"xgboost", "catboost"}
    installed.hamletc("af", "tune", "ba", "--instances", 3, "--time", 0.1)
    assert Path("tuning", "ba.json").exists()


@pytest.mark.parametrize("platform", ["x86_64-pc-windows-msvc", "aarch64-apple-darwin", "aarch64-manylinux_2_28"])
def test_other_platforms_need_no_compiler(platform):
    sdists = [f"--no-binary={name}" for name in WITHOUT_WHEELS]
    pins = call(*UV, "pip", "compile", "--python-platform", platform, "--only-binary=:all:", *sdists, PROJECT)
    assert "pygraphviz==" in pins
