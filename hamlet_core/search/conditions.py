"""The data and settings under which a run's scores were measured, as far as one can tell without parsing the table."""

import hashlib
import json
import os
from functools import lru_cache
from pathlib import Path
from typing import Any

from hamlet_core.analysis import Analysis
from hamlet_core.knowledge.headers import matching
from hamlet_core.knowledge.profile import used_columns

_OPTIONS = ("metric", "seed")


def conditions_of(analysis: Analysis) -> dict[str, Any]:
    """Plain data. A key is absent where the analysis cannot tell, as when no table is named."""
    settings, profile = analysis.settings, analysis.profile
    found: dict[str, Any] = {
        "floors": [metric for metric, _ in settings.floors],
        "positive": settings.positive,
        "validation": settings.validation,
        "seed": settings.seed,
        "options": [name for name in _OPTIONS if getattr(analysis.options, name) is not None],
    }
    if profile or analysis.values.get("metric"):  # the default goes with the table's task
        found["metric"] = settings.metric
    if settings.data:
        found |= {"table": _digest(settings.data.path), "target": settings.data.target}
        if analysis.options.data or analysis.options.target is not None:
            found["given"] = os.path.abspath(settings.data.path), settings.data.target
    if deep := settings.deep:  # moving a table changes nothing, and editing it does
        tables = [table._replace(path=_digest(Path(table.path or ""))) for table in deep.tables[1:]]
        found["related"] = deep._replace(tables=(deep.tables[0]._replace(path=None), *tables), target=None)
    else:
        found["related"] = None
    if profile:
        used = used_columns(profile, settings.left_out)
        found |= {"task": settings.task, "columns": {column.name: column.kind for column in used}}
    return dict(json.loads(json.dumps(found)))


def still_hold(then: dict[str, Any], today: dict[str, Any], left_out: frozenset[str]) -> bool:
    """Whether a run's conditions are today's.

    What a run was told on its command line need not be repeated in order to see its results.
    """
    excused = {"options", "given", *then["options"]} - set(today["options"])
    same = all(then.get(key) == value for key, value in today.items() if key not in excused)
    return same and ("columns" in today or not any(matching(name, then.get("columns", ())) for name in left_out))


def _digest(table: Path) -> str | None:
    try:
        file = table.stat()
        return _content_digest(table, (file.st_size, file.st_mtime_ns, file.st_ctime_ns))
    except (OSError, ValueError):
        return None


@lru_cache(maxsize=32)
def _content_digest(table: Path, _version: object) -> str:
    with table.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
