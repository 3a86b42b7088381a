"""A model as a script that imports nothing of ours. Users' text appears in it only within string literals."""

import ast
import re
import sys
from collections.abc import Collection, Iterator
from importlib.resources import files
from pprint import pformat

from hamlet_core.data import portable
from hamlet_core.search.calls import EXPERIMENTAL
from hamlet_core.search.modelfile import Part, Recipe
from hamlet_core.search.operators import WRAPPERS
from hamlet_core.synthesis.deep import portable as deep
from hamlet_core.synthesis.deep.layout import STEP

_TRANSFORMERS = "hamlet_core.search.transformers"

_OPENING = '''\
"""A model that HAMLET found, as plain Python. It learns from the training table, then predicts.

    python THIS_FILE [NEW_TABLE] [--train TABLE] [--proba] [-o OUT.csv]

`pipelines` is the model. What follows `main` reads tables and turns their columns into numbers.
"""
'''

_IMPORTS = (
    "import argparse",
    "import contextlib",
    "import sys",
    "import warnings",
    "import numpy as np",
    "from threadpoolctl import threadpool_limits",
)

_CLASSES = '''\
def targets(frame):
    """Each row's class, as a place in LABELS, or NaN."""
    places = {label: at for at, label in enumerate(LABELS)}
    found = words(frame[TARGET], frozenset())
    return found.spread([places.get(text, np.nan) for text in found.texts])


def predict_proba(model, frame):
    """A probability for each row and each of LABELS."""
    return blend(model, encode(frame, ENCODING, warn), len(LABELS))


def predict(model, frame):
    """A label for each row."""
    return np.array(LABELS, dtype=object)[decide(predict_proba(model, frame), POSITIVE, THRESHOLD)]


def columns(model, frame, proba):
    """The output's columns, by name."""
    probabilities = predict_proba(model, frame)
    labels = np.array([as_text(label) for label in LABELS], dtype=object)
    table = {"prediction": labels[decide(probabilities, POSITIVE, THRESHOLD)]}
    return table | {f"proba_{label}": probabilities[:, at] for at, label in enumerate(LABELS) if proba}
'''

_VALUES = '''\
def targets(frame):
    """Each row's value, or NaN."""
    values = numbers(frame[TARGET], decimal_mark(frame)).values
    return np.where(np.abs(values) <= LARGEST, values, np.nan)


def predict(model, frame):
    """A value for each row."""
    return blend(model, encode(frame, ENCODING, warn), 0)


def columns(model, frame, proba):
    """The output's columns, by name."""
    if proba:
        raise DataError("a regression model has no probabilities")
    return {"prediction": predict(model, frame)}
'''

_FIT = '''\
def fit(frame):
    """The pipelines, fitted on the rows that have a target."""
    if TARGET not in frame:
        raise DataError(f"the training table has no column {TARGET!r}")
    y = targets(frame)
    known = ~np.isnan(y)
    if known.sum() != ROWS:
        warn(f"The table has {known.sum():,} rows with a known target; HAMLET's had {ROWS:,}.")
    X, y = encode(frame[known].drop(columns=TARGET), ENCODING, warn), y[known].astype(KIND)
    # More threads would add numbers in another order, and so round them differently.
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        return [(pipeline.fit(X, y), weight) for pipeline, weight in pipelines()]
'''

_MAIN = """\
def warn(message):
    print(f"warning: {message}", file=sys.stderr)


def main():
    parser = argparse.ArgumentParser(description="Learn from the training table, then predict.")
    parser.add_argument("data", nargs="?", help="the table to predict for (default: the training table)")
    parser.add_argument("--train", default=TRAINING_TABLE, required=not TRAINING_TABLE, help="the table to learn from")
    parser.add_argument("--proba", action="store_true", help="add each class's probability")
    parser.add_argument("-o", "--output", help="the CSV file to write (default: standard output)")
    args = parser.parse_args()
    try:
        texts = [plan["name"] for plan in ENCODING["columns"] if plan["kind"] not in ("numeric", "date")]
        model = fit(read_table(args.train, expected=[TARGET], text=[TARGET, *texts]))
        table = columns(model, read_for(args.data or args.train, ENCODING), args.proba)
        with contextlib.ExitStack() as stack:
            file = args.output and stack.enter_context(open(args.output, "w", encoding="utf-8", newline=""))
            write_csv(file or sys.stdout, table)
    except (DataError, OSError) as error:
        sys.exit(f"error: {error}")
"""


def script(recipe: Recipe) -> str:
    """The source of a script that fits the model's pipelines and predicts as it does."""
    paths = {path for part in recipe.parts for path in part.imports}
    wrappers = {path.rpartition(".")[2] for path in paths if path.startswith(WRAPPERS)}
    imports, support = _embedded("search/outputs")
    if wrappers:
        more, classes = _embedded("search/wrappers", {"Wrapper", *wrappers})
        imports, support = imports + more, classes + support
    if steps := {path.rpartition(".")[2] for path in paths if path.startswith(_TRANSFORMERS)}:
        more, classes = _embedded("search/transformers", steps)
        imports, support = imports + more, classes + support
    if STEP in paths:
        more, classes = _embedded("synthesis/deep/step")
        imports, support = imports + more, classes + support
    body = [_FIT.replace("KIND", "int" if recipe.labels else "float"), _CLASSES if recipe.labels else _VALUES, _MAIN]
    synthesis = []
    if recipe.deep:
        more, definitions = deep.source(recipe.deep)
        imports, body, synthesis = imports + more, list(map(deep.adapted, body)), ["# --- Deep features", *definitions]
    sections = [
        _OPENING + "\n" + _import_lines([*_IMPORTS, *imports], paths) + "\n\n" + "\n".join(_constants(recipe)),
        "\n".join(_pipelines(recipe.parts)),
        *body,
        "# --- How each column becomes numbers\n\nENCODING = "
        + pformat(recipe.encoding, width=108, compact=True, sort_dicts=False).replace("\n", "\n" + " " * 11),
        "# --- From pipelines to predictions",
        *support,
        "# --- Reading and encoding tables\n\n" + portable.source(),
        *synthesis,
        'if __name__ == "__main__":\n    main()',
    ]
    return "\n\n\n".join(section.strip() for section in sections) + "\n"


def _constants(recipe: Recipe) -> Iterator[str]:
    yield f"TRAINING_TABLE = {recipe.table!r}"
    yield from [deep.tables_line(recipe.deep)] if recipe.deep else ()
    yield f"TARGET = {recipe.target!r}"
    yield f"ROWS = {recipe.rows!r}"
    if recipe.labels:
        yield f"LABELS = {recipe.labels!r}"
        yield f"POSITIVE = {recipe.positive!r}  # a place in LABELS"
        yield f"THRESHOLD = {recipe.threshold!r}  # on the positive class's probability; None takes the likeliest class"
    yield "# Other versions may predict differently."
    versions = {name: number for name, number in recipe.libraries.items() if name != "hamletc"}
    yield f"LIBRARIES = {versions!r}"


def _pipelines(parts: list[Part]) -> Iterator[str]:
    yield 'def pipelines():\n    """Each pipeline, unfitted, with its weight in the blend."""\n    return ['
    for part in parts:
        yield "        (\n            Pipeline(["
        for name, code in part.code.items():
            yield f"                ({name!r}, {code}),"
        yield f"            ]),\n            {part.weight!r},\n        ),"
    yield "    ]"


def _import_lines(lines: list[str], paths: Collection[str]) -> str:
    """Standard library first; an experimental class's switch comes before the class."""
    samples = any(path.startswith("imblearn.") for path in paths)
    named = [*paths, f"{'imblearn' if samples else 'sklearn'}.pipeline.Pipeline"]
    lines += [f"import {EXPERIMENTAL[path]}  # noqa: F401" for path in paths if path in EXPERIMENTAL]
    foreign = [path for path in named if not path.startswith((WRAPPERS, _TRANSFORMERS, STEP))]
    lines += ["from {0} import {2}".format(*path.rpartition(".")) for path in foreign]
    ordered = sorted(set(lines), key=lambda line: (line.startswith("from"), line))
    standard = [line for line in ordered if re.split(r"[ .]", line)[1] in sys.stdlib_module_names]
    return "\n".join([*standard, "", *(line for line in ordered if line not in standard)])


def _embedded(module: str, names: Collection[str] | None = None) -> tuple[list[str], list[str]]:
    """A module's imports, and its definitions or the named ones."""
    text = files("hamlet_core").joinpath(f"{module}.py").read_text(encoding="utf-8")
    lines = re.sub(r"  # type: ignore\S*", "", text).split("\n")
    imports, definitions = [], []
    for node in ast.parse(text).body[1:]:
        source = "\n".join(lines[node.lineno - 1 : node.end_lineno])
        if isinstance(node, ast.Import | ast.ImportFrom):
            imports.append(source)
        elif names is None or getattr(node, "name", None) in names:
            definitions.append(source)
    return imports, definitions
