"""The trials' scores as charts: over time, by algorithm and by step."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from statistics import median
from typing import NamedTuple

from hamlet_core.report.scales import Scale, dots, for_scores, spanning
from hamlet_core.search.leaderboard import Entry
from hamlet_core.search.records import Run

MAX_ALGORITHMS = 30
_LANES = 7  # the dots of a strip are spread over so many heights
_UNITS = ((2 * 3600, 3600, "hours"), (300, 60, "minutes"), (0, 1, "seconds"))


class Cloud(NamedTuple):
    """SVG paths of dots: the trials that may win, and the others."""

    eligible: str
    others: str


class Progress(NamedTuple):
    """Scores against the time spent searching, with the runs laid end to end."""

    x: Scale
    unit: str
    cloud: Cloud
    record: str  # the path of the best score so far
    starts: list[float]  # the places where a later run began


class Strip(NamedTuple):
    """The scores of some trials. `best` is among those that may win."""

    trials: int
    median: float | None
    best: float | None
    cloud: Cloud


class Charts(NamedTuple):
    """All on one axis of scores. `beyond` trials lie under it, and are drawn at its end."""

    scale: Scale
    beyond: int
    progress: Progress
    by_algorithm: dict[str, Strip]
    more_algorithms: int
    by_step: dict[str, tuple[Strip, Strip]]  # with the step, and without; only where both were tried


Scored = Sequence[tuple[Entry, float]]


def charts(entries: Sequence[Entry], runs: Sequence[Run], steps: Sequence[str]) -> Charts | None:
    """None if no trial has a score. Algorithms come in the order of the entries, which is best first."""
    scored = [(entry, entry.score) for entry in entries if entry.score is not None]
    if not scored:
        return None
    scale = for_scores([score for _, score in scored])
    groups: dict[str, list[tuple[Entry, float]]] = {}
    for entry, score in scored:
        groups.setdefault(entry.configuration.pipeline.algorithm, []).append((entry, score))
    by_algorithm = {name: _strip(group, scale) for name, group in list(groups.items())[:MAX_ALGORITHMS]}
    used = [set(entry.configuration.pipeline.steps) for entry, _ in scored]

    def side(step: str, present: bool) -> Strip:
        return _strip([pair for pair, has in zip(scored, used, strict=True) if (step in has) == present], scale)

    by_step = {step: (side(step, True), side(step, False)) for step in steps if len({step in has for has in used}) == 2}
    beyond = sum(score < scale.low for _, score in scored)
    progress = _progress(entries, scored, runs, scale)
    return Charts(scale, beyond, progress, by_algorithm, len(groups) - len(by_algorithm), by_step)


def _cloud(scored: Scored, place: Callable[[Entry, float], tuple[float, float]]) -> Cloud:
    return Cloud(*(dots(place(*pair) for pair in scored if pair[0].eligible == wanted) for wanted in (True, False)))


def _strip(scored: Scored, scale: Scale) -> Strip:
    cloud = _cloud(scored, lambda entry, score: (scale.at(score), 20 + 60 * (entry.trial.id % _LANES) / (_LANES - 1)))
    best = max((score for entry, score in scored if entry.eligible), default=None)
    return Strip(len(scored), median(score for _, score in scored) if scored else None, best, cloud)


def _progress(entries: Sequence[Entry], scored: Scored, runs: Sequence[Run], y: Scale) -> Progress:
    lengths = {run.id: run.seconds or 0.0 for run in runs}
    for entry in entries:  # a run that was killed, or is going on, has no duration
        lengths[entry.run] = max(lengths[entry.run], entry.elapsed)
    starts = dict(zip(lengths, accumulate(lengths.values(), initial=0.0), strict=False))
    total = sum(lengths.values())
    size, unit = next((size, unit) for least, size, unit in _UNITS if total >= least)
    x = Scale(0, spanning([0, total / size]).high)

    def place(entry: Entry, score: float) -> tuple[float, float]:
        return x.at((starts[entry.run] + entry.elapsed) / size), y.at(score)

    record, height = "", -1.0
    for across, up in sorted(place(entry, score) for entry, score in scored if entry.eligible):
        if (up := round(up, 1)) > height:
            record += f"H{across}V{100 - up:.1f}" if record else f"M{across} {100 - up:.1f}"
            height = up
    later = sorted({x.at(start / size) for start in starts.values() if start})
    return Progress(x, unit, _cloud(scored, place), record and f"{record}H{x.at(total / size)}", later[:50])
