"""Analysing a rule file from Python."""

import re
from collections.abc import Sequence
from os import PathLike
from os.path import isfile
from pathlib import Path

from hamlet_core.analysis import Analysis, Options, analyze_source
from hamlet_core.knowledge.profile import DataRequest, TableProfile
from hamlet_core.syntax.source import Source, read_source

Location = str | PathLike[str]


def analyze(
    rules: Location,
    *,
    data: Location | None = None,
    target: str | None = None,
    policy: Location | None = None,
    metric: str | None = None,
    budget: float | None = None,
    trials: int | None = None,
    seed: int | None = None,
    plan: Sequence[str] | None = None,
) -> Analysis:
    """Analyse rules, given as text or as a file's path. The keywords replace the file's settings.

    Mistakes in the rules are in the result's `diagnostics`. A file that cannot be read raises HamletError.
    """
    paths = Path(data) if data else None, target, Path(policy) if policy else None
    steps = None if plan is None else tuple(plan)
    options = Options(*paths, metric=metric, budget=budget, trials=trials, seed=seed, plan=steps)
    return analyze_source(as_source(rules), options, read_profile)


def as_source(rules: Location) -> Source:
    """A string is a path if it names a file, or if it is one line with no bracket, colon or final full stop."""
    if isinstance(rules, str) and not isfile(rules) and re.search(r"[\n(]|:[\s=-]|\.\s*$|^\s*$", rules):
        return Source("<text>", rules.removeprefix("\ufeff"))
    return read_source(Path(rules))


def read_profile(request: DataRequest) -> TableProfile:
    """The table's summary. The data layer is imported only where a file names a table."""
    from hamlet_core.data.profiling import profile_table

    return profile_table(request)
