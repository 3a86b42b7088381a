"""The stored trials that are comparable today, judged by today's rules. This needs only the standard library."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from hamlet_core.analysis import Analysis
from hamlet_core.argumentation.status import Status
from hamlet_core.search.conditions import conditions_of, still_hold
from hamlet_core.search.floors import floors_of, shortfall
from hamlet_core.search.records import Run, State, Trial
from hamlet_core.search.sources import code_digests
from hamlet_core.search.store import Store, store_path
from hamlet_core.space.configuration import Configuration
from hamlet_core.space.space import Space

_STATES = ("ok", "pruned", "timeout", "failed")


class Entry(NamedTuple):
    """A trial, and what today's rules make of it."""

    trial: Trial
    status: Status
    under_floor: bool

    @property
    def configuration(self) -> Configuration:
        return self.trial.configuration

    @property
    def state(self) -> State:
        return self.trial.state

    @property
    def score(self) -> float | None:
        return self.trial.score

    @property
    def elapsed(self) -> float:
        return self.trial.elapsed

    @property
    def run(self) -> int:
        return self.trial.run

    @property
    def eligible(self) -> bool:
        """Whether it may win: scored on every fold, accepted, and at or above each floor."""
        return self.state == "ok" and self.status is Status.ACCEPTED and not self.under_floor

    def as_json(self) -> dict[str, Any]:
        """As `hamletc trials --json` prints it."""
        trial = self.trial
        steps, algorithm = trial.configuration.pipeline
        return {
            "steps": steps,
            "algorithm": algorithm,
            "status": trial.state,
            "score": trial.score,
            "elapsed": trial.elapsed,
            "verdict": str(self.status),
            "eligible": self.eligible,
            "stages": [
                {"step": step, "operator": operator, "hyperparameters": dict(values)}
                for step, operator, values in trial.configuration.stages
            ],
            "folds": trial.folds,
            "other_scores": trial.others,
            "threshold": trial.threshold,
            "seconds": trial.seconds,
            "reason": trial.reason or None,
            "run": trial.run,
            "id": trial.id,
        }


def open_store(analysis: Analysis) -> Store:
    """The rule file's store, to read in a `with` block. It is empty if there has been no run."""
    return Store(store_path(analysis.path) if analysis.path else None)


def store_stamp(analysis: Analysis) -> tuple[object, ...]:
    """A value that changes with the store. It is cheap enough to poll."""
    with open_store(analysis) as store:
        return store.stamp()


def comparable_runs(analysis: Analysis) -> list[Run]:
    """The runs under today's data and settings, oldest first. They all have one fingerprint."""
    with open_store(analysis) as store:
        runs = store.runs()
    if not runs:
        return []
    today, left_out = conditions_of(analysis), analysis.settings.left_out
    latest = next((run for run in reversed(runs) if still_hold(run.conditions, today, left_out)), None)
    return [run for run in runs if latest and run.fingerprint == latest.fingerprint]


def leaderboard(analysis: Analysis) -> list[Entry]:
    """Those that may win come first, best first; then the other complete trials, the pruned and the failed."""
    runs = comparable_runs(analysis)
    if not runs:
        return []
    with open_store(analysis) as store:
        return rank(analysis, store.trials(runs[-1].fingerprint), runs[-1].metric)


def rank(analysis: Analysis, trials: Sequence[Trial], metric: str) -> list[Entry]:
    """Judge and sort trials. One whose operators now have other implementations or conditions is left out."""
    space = analysis.space
    floors = floors_of(analysis.settings._replace(metric=metric))
    code = code_digests(space, (trial.configuration for trial in trials))
    entries = [
        Entry(trial, space.status(trial.configuration), trial.state == "ok" and shortfall(floors, trial.others) > 0)
        for trial in trials
        if _is_current(trial, implementations_of(trial.configuration, space, code))
    ]
    entries.sort(key=_place)
    once: dict[str, Entry] = {}  # a configuration that was tried again, or by two runs at once
    for entry in entries:
        once.setdefault(repr(entry.configuration), entry)
    return list(once.values())


def implementations_of(configuration: Configuration, space: Space, code: Mapping[str, str]) -> dict[str, str]:
    """The classes that the rules name for the operators, the hashes of their code, and their conditions on data."""
    named = space.implementations
    found = {stage.operator: named[stage.operator] for stage in configuration.stages if stage.operator in named}
    found |= {f"code({name})": code[name] for _, name, _ in configuration.stages if name and name in code}
    for stage in configuration.stages:
        if asked := space.asked_of(stage):
            found[f"requires({stage.step})"] = ", ".join(sorted(map(str, asked.values())))
    return found


def _is_current(trial: Trial, today: Mapping[str, str]) -> bool:
    """Code that cannot be found from here is taken to be unchanged. A run always finds it."""
    then = trial.implementations
    return today == {key: value for key, value in then.items() if key in today or not key.startswith("code(")}


def _place(entry: Entry) -> tuple[object, ...]:
    """Among equal scores the shorter pipeline wins, and then the earlier one."""
    trial = entry.trial
    score = float("-inf") if trial.score is None else trial.score
    size = len(trial.configuration.stages)
    return not entry.eligible, _STATES.index(trial.state), -round(score, 12), size, trial.run, trial.number
