"""`hamletc show`: print a shipped rule file, an operator of the catalog, or a saved model's recipe."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

from hamlet_core.cli.tables import aligned
from hamlet_core.errors import HamletError
from hamlet_core.knowledge.catalog import OPERATORS
from hamlet_core.knowledge.primitives import PRIMITIVES
from hamlet_core.knowledge.program import SHIPPED_PREFIX, shipped_names, shipped_path
from hamlet_core.knowledge.relations import DFS, Relations
from hamlet_core.knowledge.rules import ALIASES
from hamlet_core.search.modelfile import read_recipe

EXAMPLE = "hamletc show hamlet:standard"


def configure(parser: argparse.ArgumentParser) -> None:
    """Add the options."""
    parser.add_argument("name", metavar="hamlet:NAME|OPERATOR|MODEL", help=f"shipped are {', '.join(shipped_names())}")


def run(args: argparse.Namespace) -> int:
    """A model's recipe is printed as JSON, without unpickling anything."""
    name: str = args.name
    if name.startswith(SHIPPED_PREFIX):
        print(shipped_path(name).read_text(encoding="utf-8"), end="")
    elif Path(name).is_file():
        recipe = read_recipe(Path(name))
        shown = {key: value for key, value in recipe.as_json().items() if key != "encoding"}
        shown["deep"] = recipe.deep and {
            "tables": {table.name: table.path for table in Relations.from_json(recipe.deep[0]).tables},
            "features": [name for name, *_ in recipe.deep[2]],
        }
        shown["parts"] = [
            {
                "pipeline": str(part.configuration.pipeline),
                "weight": part.weight,
                "rows": part.rows,
                "stages": [
                    {"step": step, "operator": operator, "hyperparameters": dict(values)}
                    for step, operator, values in part.configuration.stages
                ],
            }
            for part in recipe.parts
        ]
        print(json.dumps(shown | {"columns": recipe.columns}, indent=1, ensure_ascii=False))
    elif (operator := ALIASES.get(name, name)) in OPERATORS:
        print("\n".join(_operator(operator)))
    else:
        raise HamletError(f"`{name}` is not a model file, an operator, or one of {', '.join(shipped_names())}")
    return 0


def _operator(name: str) -> Iterator[str]:
    spec = OPERATORS[name]
    yield f"{name}: {spec.summary} It {'accepts' if spec.accepts_gaps else 'does not accept'} gaps."
    tasks_of: dict[str, list[str]] = {}
    for task, path in spec.estimators.items():
        lines = aligned([(key, valid.describe()) for key, valid in sorted(spec.parameters(task).items())], "<<", "  ")
        tasks_of.setdefault("\n".join([path or "no class of its own", *lines]), []).append(task)
    for text, tasks in tasks_of.items():
        yield f"\n{' and '.join(tasks)}: {text}"
    if name == DFS:
        yield "\nprimitives, and the kinds of column that they take:"
        yield from aligned([(key, ", ".join(one.kinds), one.summary) for key, one in PRIMITIVES.items()], "<<<", "  ")
