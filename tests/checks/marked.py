"""Rule files with the expected diagnostics marked under their spans, and the means to apply a fix."""

import re
from pathlib import Path

from hamlet_core.analysis import Options, analyze_source
from hamlet_core.errors import DataError, HamletError
from hamlet_core.knowledge.profile import ColumnProfile, TableProfile
from hamlet_core.syntax.source import Source, read_source

FOLDER = Path("/rules").resolve()
MARK = re.compile(r"( *)(\^+) (\w+\[[\w-]+\])")
SPACE = """\
step(imputation). step(normalization). step(features). step(classification).
operator(imputation, simple_imputer). operator(normalization, standard). operator(normalization, minmax).
operator(features, pca). operator(classification, dt). operator(classification, knn). operator(classification, rf).
hyperparameter(knn, n_neighbors, randint). domain(knn, n_neighbors, [3, 20]).
"""
COLUMNS = ColumnProfile("age", "numeric", 3, 50), ColumnProfile("phone number", "categorical", 0, 40)
IDLE = ColumnProfile("id", "identifier", 0, 500), ColumnProfile("country", "constant", 0, 1)
TABLES = {
    "names.csv": TableProfile(500, IDLE, "churn", "classification", (("no", 300), ("yes", 200))),
    "churn.csv": TableProfile(500, COLUMNS, "churn", "classification", (("no", 300), ("yes", 200))),
    "plans.csv": TableProfile(600, COLUMNS, "plan", "classification", (("a", 200), ("b", 200), ("c", 200))),
    "prices.csv": TableProfile(500, COLUMNS, "price", "regression", ()),
}


def parse(text):
    """The files of a case, and its marks. `--- NAME` starts another file."""
    name, files, marks = "main.hamlet", {"main.hamlet": []}, []
    for line in text.splitlines():
        if line.startswith("--- "):
            files[name := line[4:]] = []
        elif mark := MARK.fullmatch(line):
            marks.append((name, len(files[name]), len(mark[1]), len(mark[2]), mark[3]))
        else:
            files[name].append(line)
    return {name: "\n".join(lines).rstrip("\n") + "\n" for name, lines in files.items()}, sorted(marks)


def marks_of(analysis):
    found = []
    for diagnostic in analysis.diagnostics:
        span = diagnostic.span
        line, column = span.source.position(span.start)
        width = len(span.text.partition("\n")[0]) or 1
        found.append((span.source.name, line + 1, column, width, f"{diagnostic.severity}[{diagnostic.code}]"))
    return sorted(found)


def analyse(files, **options):
    """`policy.hamlet`, if there is one, is the policy. `space.hamlet` is there to be included."""
    files = {"space.hamlet": SPACE, **({"main.hamlet": files} if isinstance(files, str) else files)}

    def reader(path, name):
        if name.startswith("hamlet:"):
            return read_source(path, name)
        if path.name not in files:
            raise HamletError(f"cannot read {name}: No such file or directory")
        return Source(path.name, files[path.name], path)

    def profiler(request):
        if request.path.name not in TABLES:
            raise DataError(f"cannot read {request.path.name}")
        return TABLES[request.path.name]

    policy = FOLDER / "policy.hamlet" if "policy.hamlet" in files else None
    return analyze_source(
        reader(FOLDER / "main.hamlet", ""), Options(policy=policy, **options), profiler, reader=reader
    )


def mended(files, fix):
    files = dict(files)
    for span, text in sorted(fix.edits, key=lambda edit: -edit.span.start):
        old = files.get(span.source.name, span.source.text)
        files[span.source.name] = old[: span.start] + text + old[span.end :]
    return files
