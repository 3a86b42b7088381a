"""Telling that an operator's code has changed, without running it."""

import hashlib
import sys
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from hamlet_core.knowledge.catalog import OPERATORS
from hamlet_core.search.implementations import SUPPORTED
from hamlet_core.search.libraries import installed_versions
from hamlet_core.space.configuration import Configuration
from hamlet_core.space.space import Space


def code_digests(space: Space, configurations: Iterable[Configuration]) -> dict[str, str]:
    """For a class of the user's own, a hash of its package's source; for an extra, its version; where found."""
    found, used = {}, {stage.operator for configuration in configurations for stage in configuration.stages}
    for operator, path in space.implementations.items():
        package = path.partition(".")[0]
        if operator in used and package not in SUPPORTED:
            found[operator] = _as_imported(package, space) if package in sys.modules else _digest(package)
    found |= {name: _release(extra) for name, spec in OPERATORS.items() if name in used and (extra := spec.extra)}
    return {operator: digest for operator, digest in found.items() if digest}


@cache
def _release(extra: str) -> str:
    return " ".join(installed_versions([extra, f"{extra}-cpu"]).values())


@lru_cache(maxsize=64)
def _as_imported(package: str, _run: Space) -> str | None:
    """An edit during a run does not reach the code that the run has imported."""
    return _digest(package)


def _digest(package: str) -> str | None:
    try:
        spec = find_spec(package)  # a name without a dot is only looked for
        if spec is None:
            return None
        # A namespace package lists a folder once for each time that sys.path leads to it.
        folders = sorted({Path(at).resolve() for at in spec.submodule_search_locations or ()})
        files = [file for at in folders for file in sorted(at.rglob("*.py"))] if folders else [spec.origin]
        return hashlib.sha256(b"\0".join(Path(file or "").read_bytes() for file in files)).hexdigest()
    except (ValueError, OSError):  # such as a notebook's own cells, which have no file
        return None
