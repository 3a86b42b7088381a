"""A whole experiment: tune on each set, try every result on every test set, and see what mattered."""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from hamlet_core.abstract.configuration import Configuration
from hamlet_core.abstract.oracle import available
from hamlet_core.abstract.tuning.importance import Importance, importance
from hamlet_core.abstract.tuning.instances import InstanceSet
from hamlet_core.abstract.tuning.journal import Journal, Run
from hamlet_core.abstract.tuning.optimiser import optimise
from hamlet_core.errors import HamletError
from hamlet_core.files import write_text


class Settings(NamedTuple):
    """All but the budget must stay the same when a study is resumed."""

    task: str
    cutoff: float  # CPU seconds for one run
    budget: float  # CPU seconds for tuning on one set, SMAC's own included
    seed: int
    default: Configuration  # where tuning starts, and what it is compared with


class Tuned(NamedTuple):
    """The outcome for one training set."""

    instances: InstanceSet
    configuration: Configuration
    runs: list[Run]
    importance: Importance | None
    default_tests: list[Run]  # the default's, on this set
    tests: dict[str, list[Run]]  # each set's configuration, on this set


def study(sets: Sequence[InstanceSet], settings: Settings, folder: Path, say: Callable[[str], None]) -> list[Tuned]:
    """Writes NAME.json for each set whenever it improves, and goes on from what the folder holds."""
    names = [instances.name for instances in sets]
    if len(set(names)) < len(names):
        raise HamletError(f"the sets need different names, but are called {', '.join(names)}")
    default = settings.default
    if not available(default["solver"]):
        default = Configuration(default.values | {"solver": "cadical"})
    digests = {s.name: [[instance.digest for instance in share] for share in (s.training, s.test)] for s in sets}
    folder.mkdir(parents=True, exist_ok=True)
    fixed = {"task": settings.task, "cutoff": settings.cutoff, "seed": settings.seed, "default": default.values}
    journal = Journal(folder / "runs.jsonl", fixed | {"instances": digests})
    for module in ("search", "dense_cubes", "sparse_cubes"):  # no run should pay for importing them
        import_module(f"hamlet_core.abstract.{module}")
    best: dict[str, Configuration] = {}
    for instances in sets:
        name, tenths = instances.name, -1
        for spent, incumbent in optimise(instances, default, journal, settings.budget, settings.seed):
            if incumbent != best.get(name):
                best[name] = incumbent
                write_text(folder / f"{name}.json", incumbent.to_json())
            if tenths < (tenths := int(10 * spent / settings.budget)):
                say(f"{name}: {spent:.0f} of {settings.budget:g} s; best so far has {incumbent['solver']}")
    results = []
    for instances in sets:
        say(f"{instances.name}: testing on {len(instances.test)} frameworks")
        default_tests, *tests = _tests(instances, [default, *best.values()], journal)
        runs = [run for run in journal.runs if run.purpose == instances.name]
        winner = best[instances.name]
        weights = importance(runs, [run for run in runs if run.configuration == winner], settings.seed)
        results.append(Tuned(instances, winner, runs, weights, default_tests, dict(zip(best, tests, strict=True))))
    return results


def _tests(instances: InstanceSet, configurations: list[Configuration], journal: Journal) -> list[list[Run]]:
    """The configurations take turns on each instance, so that a change in the machine's pace hits all alike."""
    done = {(repr(run.configuration), run.instance): run for run in journal.runs if not run.purpose}
    for turn, instance in enumerate(instances.test):
        first = turn % len(configurations)
        for configuration in configurations[first:] + configurations[:first]:
            if (key := (repr(configuration), instance.digest)) not in done:
                done[key] = journal.measure("", configuration, instance)
    return [
        [done[repr(configuration), instance.digest] for instance in instances.test] for configuration in configurations
    ]
