"""Every command, server request and Python call, on a small project and on one ten times its size.

    python -m benchmarks.commands [NAME ...] [--factor 10]

A NAME chooses the rows that contain it, such as `hamletc`, `lsp`, `Python` or `predict`. A command is a whole process,
with its imports. A request or a call is timed within a process that is ready for it. It needs Linux.
"""

import argparse
import gc
import os
import shutil
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cached_property, partial
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

import hamlet_core
from benchmarks.lsp_client import Json
from benchmarks.projects import TARGET, add_history, rules, write_table
from benchmarks.server import Typist
from benchmarks.timing import HAMLETC, Cost, duration, print_table, process, within

STATEMENTS, ROWS, HISTORY, ARGUMENTS, FRAMEWORKS = 300, 5000, 100, 5000, 4  # in the small project
ROUNDS = 3  # of a request
QUERY = "pipeline([imputation, normalization], dt)"
PLAN = ("simple_imputer", "standard", "features", "lr")


class Project:
    """The inputs of one size. What a row needs from an earlier command is made when it is first asked for."""

    def __init__(self, folder: Path, factor: int, stack: ExitStack) -> None:
        folder.mkdir()
        self.folder, self.factor, self.stack = folder, factor, stack
        self.table, self.rules = folder / "shipments.csv", folder / "rules.hamlet"
        write_table(self.table, ROWS * factor)
        self.text = rules(self.table, STATEMENTS * factor)
        self.rules.write_text(self.text)
        self.first_check = self.hamletc("check", self.rules)  # it leaves the table's facts in the cache

    def hamletc(self, *arguments: object) -> Cost:
        return process(HAMLETC, *arguments, cwd=self.folder)

    @cached_property
    def run(self) -> Cost:
        cost = self.hamletc("run", self.rules)
        add_history(self.rules, HISTORY * self.factor)
        return cost

    @property
    def searched(self) -> Path:
        return self.run and self.rules

    @property
    def model(self) -> Path:
        return self.searched.with_suffix(".joblib")

    @cached_property
    def generate(self) -> Cost:
        return self.hamletc("af", "generate", "ba", "-n", ARGUMENTS * self.factor, "--degree", 2, "-o", "debate.apx")

    @property
    def framework(self) -> str:
        return self.generate and "debate.apx"

    @cached_property
    def typist(self) -> Typist:
        typist = Typist([HAMLETC, "lsp"], self.rules, self.text)
        self.stack.callback(typist.client.stop)
        typist.client.answers["workspace/applyEdit"] = {"applied": False}
        while "reading the table" in str(typist.requests()["codeLens"]()):
            time.sleep(0.1)
        return typist

    @cached_property
    def python(self) -> ProcessPoolExecutor:
        return self.stack.enter_context(ProcessPoolExecutor(1, get_context("spawn"), _import_everything))


Row = Callable[[Project], Cost]

COMMANDS: dict[str, Row] = {
    "init": lambda p: p.hamletc("init", p.table, "--target", TARGET),
    "check, reading the table": lambda p: p.first_check,
    "check": lambda p: p.hamletc("check", p.rules),
    "compile": lambda p: p.hamletc("compile", p.rules, "--json"),
    "explain": lambda p: p.hamletc("explain", p.rules, QUERY),
    "resolve": lambda p: p.hamletc("resolve", p.rules),
    "graph": lambda p: p.hamletc("graph", p.rules, "-o", "graph.svg"),
    "fmt": lambda p: p.hamletc("fmt", shutil.copy(p.rules, p.folder / "copy.txt")),
    "run": lambda p: p.run,
    "synth": lambda p: p.hamletc("synth", p.rules, "--plan", ",".join(PLAN), "--trials", 1),
    "trials": lambda p: p.hamletc("trials", p.searched, "--all"),
    "recommend": lambda p: p.hamletc("recommend", p.searched),
    "recommend --method paper": lambda p: p.hamletc("recommend", p.searched, "--method", "paper"),
    "audit": lambda p: p.hamletc("audit", p.searched, "--rule", "skip0", "--rule", "rate0", "--trials", 4),
    "show": lambda p: p.hamletc("show", p.model),
    "predict": lambda p: p.hamletc("predict", p.model, p.table, "--proba", "-o", "predictions.csv"),
    "refit": lambda p: p.hamletc("refit", p.model, "-o", "again.joblib"),
    "export": lambda p: p.hamletc("export", p.searched, "-o", "script.py"),
    "report": lambda p: p.hamletc("report", p.searched, "-o", "report.html"),
    "af generate": lambda p: p.generate,
    "af reorder": lambda p: p.hamletc("af", "reorder", "-f", p.framework, "-o", "reordered.apx"),
    "af solve": lambda p: p.hamletc("af", "solve", "-p", "SE-PR", "-f", p.framework),
    "af tune": lambda p: p.hamletc("af", "tune", "ba", "--instances", FRAMEWORKS * p.factor, "--time", 0.2),
}


def _start(project: Project) -> Cost:
    """From nothing to the diagnostics of the first edit."""
    start = time.perf_counter()
    pid = project.typist.client.process.pid
    return within(pid)._replace(seconds=time.perf_counter() - start)


def _request(name: str, project: Project) -> Cost:
    """The median. Each is the first after an edit's diagnostics, so it finds no answer ready."""
    typist, costs = project.typist, []
    for _ in range(ROUNDS):
        work = typist.edit if name == "didChange" else _after_an_edit(typist, name)
        costs.append(within(typist.client.process.pid, work))
    return sorted(costs)[ROUNDS // 2]


def _after_an_edit(typist: Typist, name: str) -> Callable[[], object]:
    document = {"textDocument": {"uri": typist.uri}}
    more: dict[str, Json] = {"prepareRename": {"position": {"line": 0, "character": 2}}}
    if name.endswith("delta"):
        more[name] = {"previousResultId": typist.requests()["semanticTokens/full"]()["resultId"]}
    typist.edit()
    if name in more:
        return partial(typist.client.request, f"textDocument/{name}", document | more[name])
    return typist.requests()[name]


def _command(name: str, project: Project) -> Cost:
    typist = project.searched and project.typist
    typist.edit()
    return within(typist.client.process.pid, partial(typist.command, name))


def _run_and_cancel(project: Project) -> Cost:
    """The run is cancelled at its first word, and followed to its end."""
    typist = project.searched and project.typist

    def work() -> None:
        typist.command("hamlet.run")
        typist.client.wait(lambda message: message.get("method") == "window/logMessage")
        typist.command("hamlet.cancel")
        typist.client.wait(lambda message: (message.get("params") or {}).get("running") is False)

    return within(typist.client.process.pid, work)


_ASKED = (
    *("didChange", "hover on a rule", "hover on a step", "completion", "signatureHelp", "codeAction", "codeLens"),
    *("inlayHint of a screen", "inlayHint of the file", "definition", "references", "documentHighlight"),
    *("prepareRename", "rename", "documentSymbol", "workspace/symbol", "documentLink", "foldingRange", "formatting"),
    *("semanticTokens/range", "semanticTokens/full", "semanticTokens/full/delta", "hamlet.graph"),
)
_EXECUTED = ("hamlet.results", "hamlet.insertAdvice", "hamlet.showGraph", "hamlet.showResults")
REQUESTS: dict[str, Row] = {
    "start and open": _start,
    **{name: partial(_request, name) for name in _ASKED},
    **{name: partial(_command, name) for name in _EXECUTED},
    "hamlet.run, then hamlet.cancel": _run_and_cancel,
}


def _import_everything() -> None:
    for name in hamlet_core.__all__:
        getattr(hamlet_core, name)
    for module in ("hamlet_core.graph.problem", "hamlet_core.search.run", "lightgbm"):
        import_module(module)


def _call(name: str, rule_file: Path, table: Path) -> Cost:
    """This runs in a child, as a command's peak memory would count this process's libraries."""
    import pandas as pd

    frame = pd.read_csv(table)
    X, y, weights = frame.drop(columns=TARGET), frame[TARGET], frame["weight"].fillna(20)
    analysis = hamlet_core.analyze(rule_file, plan=PLAN, trials=1)
    scans = X.sample(frac=5, replace=True, random_state=0)[["id", "km", "carrier", "sensor 0"]]
    deep = hamlet_core.DeepFeatures('key(main, "id"). link(scans, "id", main).', tables={"scans": scans})
    quick = 'use("hamlet:standard"). validation(holdout(0.3)). quick :=> only([lr, lightgbm]).'
    calls: dict[str, Callable[[], object]] = {
        "analyze": lambda: hamlet_core.analyze(rule_file),
        "Analysis.explain": lambda: str(analysis.explain(QUERY)),
        "Analysis.graph": analysis.graph,
        "load and predict": lambda: hamlet_core.load(rule_file.with_suffix(".joblib")).predict(X),
        "HamletClassifier.fit": lambda: hamlet_core.HamletClassifier(rule_file, trials=2).fit(X, y),
        "HamletRegressor.fit": lambda: hamlet_core.HamletRegressor(quick, trials=2).fit(
            X.drop(columns="weight"), weights
        ),
        "synthesize": lambda: hamlet_core.synthesize(analysis, jobs=0),
        "DeepFeatures.fit_transform": lambda: deep.fit_transform(X),
    }
    gc.collect()  # or the call pays for what the one before it left
    with warnings.catch_warnings(action="ignore"):
        return within(os.getpid(), calls[name])


def _python(name: str, project: Project) -> Cost:
    rule_file = project.searched if name.startswith("load") else project.rules
    return project.python.submit(_call, name, rule_file, project.table).result()


_CALLED = (
    *("analyze", "Analysis.explain", "Analysis.graph", "load and predict", "HamletClassifier.fit"),
    *("HamletRegressor.fit", "synthesize", "DeepFeatures.fit_transform"),
)
ALL: dict[str, Row] = {
    **{f"hamletc {name}": row for name, row in COMMANDS.items()},
    **{f"lsp: {name}": row for name, row in REQUESTS.items()},
    **{f"Python: {name}": partial(_python, name) for name in _CALLED},
}


def measure(names: Sequence[str], small: Project, large: Project) -> Iterator[list[str]]:
    """Each cell but the growths has the small project's figure, then the large one's."""
    for name in names:
        one, other = ALL[name](small), ALL[name](large)
        yield [
            name,
            f"{duration(one.seconds)} → {duration(other.seconds)}",
            f"{other.seconds / one.seconds:.1f}x",
            f"{duration(one.cpu_seconds)} → {duration(other.cpu_seconds)}",
            f"{one.peak_bytes / 1e6:,.0f} → {other.peak_bytes / 1e6:,.0f} MB",
            f"{other.peak_bytes / one.peak_bytes:.1f}x",
        ]


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", metavar="NAME", nargs="*", default=[""])
    parser.add_argument("--factor", type=int, default=10, help="how many times larger the large project is")
    args = parser.parse_args()
    if not (names := [name for name in ALL if any(part in name for part in args.names)]):
        parser.error(f"no row has that in its name; there are: {'; '.join(ALL)}")
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        os.environ["HAMLET_CACHE_DIR"] = scratch
        small, large = Project(Path(scratch, "small"), 1, stack), Project(Path(scratch, "large"), args.factor, stack)
        header = [f"Small → {args.factor} times the size", "Time", "Growth", "CPU time", "Peak memory", "Growth"]
        print_table(header, measure(names, small, large))


if __name__ == "__main__":
    main()
