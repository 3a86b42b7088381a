"""Installs the package as users would, and runs the example outside the checkout. `make test-install` runs this."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def call(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_the_example_runs(route, tmp_path, example):
    uv, programs = [sys.executable, "-m", "uv"], tmp_path / "env" / "bin"
    package = f"git+{ROOT.as_uri()}"
    if route == "wheel":  # built from the sdist, so that this is tested too
        call(*uv, "build", "--out-dir", tmp_path / "dist", ROOT)
        [package] = (tmp_path / "dist").glob("*.whl")
    call(*uv, "venv", "--python", sys.executable, programs.parent)
    call(*uv, "pip", "install", "--compile-bytecode", "--python", programs / "python", package)

    def hamletc(*arguments):  # nothing else is on the PATH, so no system Graphviz either
        return call("hamletc", *arguments, cwd=example.parent, env={**os.environ, "PATH": str(programs)})

    hamletc("check", "--strict", example.name)
    hamletc("graph", example.name, "-o", "graph.png")
    assert (example.parent / "graph.png").read_bytes().startswith(b"\x89PNG")
    result = json.loads(hamletc("run", example.name, "--trials", "12", "--json"))
    assert result["best"]["score"] > 0.9
    assert len(hamletc("predict", result["model"], "penguins.csv").splitlines()) == 1 + 344
    hamletc("recommend", example.name, "--method", "paper")
    hamletc("report", example.name, "-o", "report.html")
    call(programs / "python", "-c", "import hamlet_lsp.server", cwd=example.parent)
