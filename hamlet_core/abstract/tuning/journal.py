"""Timed runs of the solver. Each is on disk as soon as it ends, so that tuning can be resumed."""

import gc
import json
import time
from collections import deque
from pathlib import Path
from typing import Any, NamedTuple

from hamlet_core.abstract.answers import answer
from hamlet_core.abstract.configuration import Configuration
from hamlet_core.abstract.limits import OutOfTime, deadline
from hamlet_core.abstract.tuning.instances import Instance
from hamlet_core.errors import HamletError
from hamlet_core.files import write_text

FORMAT = 1
PENALTY = 10  # a run that is cut off counts as this many times the cut-off


class Run(NamedTuple):
    """One configuration on one instance."""

    purpose: str  # the name of the set that it was tuning for, or "" for a test
    configuration: Configuration
    instance: str
    seconds: float  # of CPU time, at most the cut-off
    solved: bool
    overhead: float = 0.0  # the CPU seconds that went on choosing this run and reading its file

    @property
    def par10(self) -> float:
        """The penalised time."""
        return self.seconds if self.solved else PENALTY * self.seconds


class Journal:
    """A file of JSON lines. The first holds the settings, under which alone the runs are comparable."""

    def __init__(self, path: Path, settings: dict[str, Any]) -> None:
        self._path = path
        self._task, self._cutoff = settings["task"], settings["cutoff"]
        self.runs: list[Run] = []
        if path.exists():
            self._resume(settings)
        else:
            write_text(path, json.dumps({"format": FORMAT, **settings}) + "\n")

    def measure(
        self, purpose: str, configuration: Configuration, instance: Instance, since: float | None = None
    ) -> Run:
        """Run the solver and record it. The process time from `since` until the solver starts is overhead."""
        framework = instance.load()
        argument = framework.arguments[int(instance.digest, 16) % len(framework)]
        gc.disable()  # as in `af solve`; besides, a collection would go through all of SMAC's objects
        start = time.process_time()
        try:
            deque(answer(framework, self._task, argument, configuration, deadline(self._cutoff, time.process_time)), 0)
            seconds = max(time.process_time() - start, 1e-6)
        except OutOfTime:
            seconds = self._cutoff
        finally:
            gc.enable()
        overhead = 0.0 if since is None else start - since
        run = Run(purpose, configuration, instance.digest, min(seconds, self._cutoff), seconds < self._cutoff, overhead)
        with self._path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(run._asdict() | {"configuration": configuration.values}) + "\n")
        self.runs.append(run)
        return run

    def _resume(self, settings: dict[str, Any]) -> None:
        try:
            whole, _, unfinished = self._path.read_text(encoding="utf-8").rpartition("\n")
            header, *runs = map(json.loads, whole.split("\n"))
            if header["format"] > FORMAT:
                raise HamletError(f"{self._path} has format {header['format']}, which needs a newer hamletc")
            if changed := [name for name, value in settings.items() if header[name] != value]:
                raise HamletError(
                    f"{self._path} is from a run with other {' and '.join(changed)}; give -o another folder"
                )
            self.runs = [Run(**run | {"configuration": Configuration(run["configuration"])}) for run in runs]
        except (ValueError, KeyError, TypeError) as error:
            raise HamletError(f"{self._path} is damaged, or not a tuning journal; give -o another folder") from error
        if unfinished:  # the machine stopped in the middle of a line
            write_text(self._path, whole + "\n")
