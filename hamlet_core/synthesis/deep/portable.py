"""The code that makes deep features again, as source text for scripts that import nothing of ours."""

import ast
from collections.abc import Iterator
from importlib.resources import files
from pprint import pformat
from typing import Any

from hamlet_core.errors import HamletError
from hamlet_core.knowledge.primitives import BUILT_IN
from hamlet_core.synthesis.deep.blueprint import Blueprint

# In the order of their imports. Besides each other, they may use what `data.portable` defines.
_MODULES = (
    "knowledge/primitives",
    "knowledge/relations",
    "data/columns",
    *(
        f"synthesis/deep/{name}"
        for name in ("clock", "joins", "tables", "features", "groups", "entities", "engine", "blueprint")
    ),
)

_ENCODE = '''\
def encode_deep(frame, encoding, warn):
    """The table's own columns as numbers, then its deep features."""
    return np.hstack([encode(frame, encoding, warn), BLUEPRINT.build(frame, TABLES, warn)])
'''

# How a script's `main` changes: it learns from training's tables, and may predict from fresh ones.
_CHANGES = {
    "    args = parser.parse_args()\n": (
        '    parser.add_argument("--table", action="append", default=[], metavar="NAME=FILE", help="a fresh table")\n'
        "    args = parser.parse_args()\n"
        '    TABLES["main"] = args.train\n'
    ),
    "*texts]))\n": (
        '*texts, *BLUEPRINT.keys]))\n        TABLES.update(pair.partition("=")[::2] for pair in args.table)\n'
    ),
    "read_for(": "BLUEPRINT.read(",
    "encode(": "encode_deep(",
}


def adapted(template: str) -> str:
    """A part of a script, made to add deep features wherever it encodes a table."""
    for old, new in _CHANGES.items():
        template = template.replace(old, new)
    return template


def tables_line(deep: list[Any]) -> str:
    """The related tables that the script learns from."""
    return f"TABLES = { {table.name: table.path for table in Blueprint.from_json(deep).relations.tables}!r}"


def source(deep: list[Any]) -> tuple[list[str], list[str]]:
    """The imports and the definitions that `encode_deep` needs. Raises HamletError for a registered primitive."""
    if registered := [name for name, _ in Blueprint.from_json(deep).primitives if name not in BUILT_IN]:
        raise HamletError(
            f"the model uses `{registered[0]}`, a primitive registered from Python, which a script cannot carry; "
            "serve it with `hamlet_core.load`"
        )
    imports, defined = [], dict[str, tuple[str, ast.stmt]]()
    for text, node in _statements():
        if isinstance(node, ast.Import | ast.ImportFrom):
            imports += [] if text.startswith("from hamlet_core") else [text]
        else:
            defined |= dict.fromkeys(_names_defined(node), (text, node))
    needed, waiting = set(), ["Blueprint"]
    while waiting:
        if (name := waiting.pop()) in defined and name not in needed:
            needed.add(name)
            waiting += [part.id for part in ast.walk(defined[name][1]) if isinstance(part, ast.Name)]
    definitions = dict.fromkeys(text for name, (text, _) in defined.items() if name in needed)
    blueprint = pformat(deep, width=116, compact=True, sort_dicts=False).replace("\n", "\n    ")
    return imports, [
        "HamletError = DataError",
        *definitions,
        f"BLUEPRINT = Blueprint.from_json(\n    {blueprint}\n)",
        _ENCODE,
    ]


def _statements() -> Iterator[tuple[str, ast.stmt]]:
    for module in _MODULES:
        text = files("hamlet_core").joinpath(f"{module}.py").read_text(encoding="utf-8")
        lines = text.split("\n")
        for node in ast.parse(text).body:
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            yield "\n".join(lines[first - 1 : node.end_lineno]), node


def _names_defined(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    targets = node.targets if isinstance(node, ast.Assign) else [node.target] if isinstance(node, ast.AnnAssign) else []
    return [part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name)]
