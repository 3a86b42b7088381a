"""The code that reads and encodes a table, as source text for scripts that import nothing of ours."""

import ast
import sys
from importlib.resources import files

# Each may import only those before it, `DataError`, and other people's packages.
_MODULES = (
    "knowledge/headers",
    *(f"data/{name}" for name in ("cells", "dates", "names", "transform", "layout", "margins", "delimited", "reading")),
)


def source() -> str:
    """Python that defines `DataError`, `encode(frame, encoding)` and `read_for(path, encoding)`.

    `encoding` is `Encoding.to_dict()`. The code needs NumPy and pandas; to read a file, it needs CleverCSV
    too, or DuckDB for Parquet, or liac-arff for ARFF.
    """
    plain: set[str] = set()
    named: dict[str, set[str]] = {}
    bodies = ['class DataError(ValueError):\n    """A table cannot be read or encoded."""']
    for module in _MODULES:
        text = files("hamlet_core").joinpath(f"{module}.py").read_text(encoding="utf-8")
        tree = ast.parse(text)
        end = 0
        for node in tree.body:
            if isinstance(node, ast.Import):
                plain.add(ast.unparse(node))
            elif not isinstance(node, ast.ImportFrom):
                continue
            elif node.module and not node.module.startswith("hamlet_core"):
                named.setdefault(node.module, set()).update(map(ast.unparse, node.names))
            end = node.end_lineno or end
        title = (ast.get_docstring(tree) or "").splitlines()[0]
        bodies.append(f"# --- {title}\n\n" + "\n".join(text.split("\n")[end:]).strip())
    lines = sorted(plain) + [f"from {name} import {', '.join(sorted(named[name]))}" for name in sorted(named)]
    standard = [line for line in lines if line.split()[1].split(".")[0] in sys.stdlib_module_names]
    others = [line for line in lines if line not in standard]
    return "\n\n\n".join(["\n".join([*standard, "", *others]), *bodies]) + "\n"
