"""Iterative knowledge augmentation: searches in a row, each under the rules that the earlier ones verified."""

import time
from collections.abc import Sequence
from threading import Event
from typing import Any

from hamlet_core.analysis import Analysis
from hamlet_core.errors import HamletError
from hamlet_core.explanation.wording import counted
from hamlet_core.files import write_text
from hamlet_core.knowledge.learned import heading, learned_path
from hamlet_core.knowledge.rules import Origin
from hamlet_core.recommend.adviser import Adviser
from hamlet_core.recommend.insertion import amended, insertion
from hamlet_core.recommend.records import Recommendation
from hamlet_core.recommend.screening import compatible, defeats
from hamlet_core.recommend.storage import all_advice
from hamlet_core.search.budget import limits_of
from hamlet_core.search.events import Listener, Progress, Remark
from hamlet_core.search.pool import Pool
from hamlet_core.search.records import Trial
from hamlet_core.search.run import RunOptions, RunResult, run_search
from hamlet_core.syntax.source import Source, read_source

_SHORTEST_ROUND = 2.0  # seconds; with less, the final fit of each round would leave no time to search


class _Lent:
    """A pool that outlives a round. Every round has the same data and folds, so the workers get them once."""

    def __init__(self, pool: Pool) -> None:
        self._pool, self._has_shared = pool, False
        self.is_last = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._pool, name)

    def share(self, shared: Any) -> None:
        if not self._has_shared:
            self._has_shared = True
            self._pool.share(shared)

    def close(self) -> None:
        if self.is_last:
            self._pool.close()


def run_rounds(
    analysis: Analysis, options: RunOptions, rounds: int, pool: Pool, tell: Listener, stop: Event
) -> tuple[Analysis, RunResult]:
    """Share the time and the trials out among the rounds. Gives the rules as they end up, and the last model."""
    seconds, trials = limits_of(analysis)
    _check(analysis, rounds, seconds, trials)
    started, lent = options.started or time.time(), _Lent(pool)
    done: list[Trial] = []
    said: set[Remark] = set()

    def relay(event: Remark | Progress) -> None:
        if isinstance(event, Progress):
            tell(event._replace(fraction=(number - 1 + event.fraction) / rounds, trials=len(done) + event.trials))
        elif event not in said:
            said.add(event)
            tell(event)

    for number in range(1, rounds + 1):
        now, left = started if number == 1 else time.time(), rounds - number + 1
        share = round(max(0.1, (started + seconds - now) / left), 1) if seconds else None
        limits = share, (trials - len(done)) // left if trials else None
        lent.is_last = left == 1
        own = options._replace(started=now, limits=limits, guest=Adviser(stop))
        result = run_search(analysis, own, on_progress=relay, stop=stop, pool=lent)
        done += result.trials
        is_late = seconds and started + seconds - time.time() < _SHORTEST_ROUND / 2
        is_over = lent.is_last or is_late or result.ending in ("interrupted", "exhausted")
        # The model that is handed back must consist of pipelines that the rules accept.
        members = [trial.configuration for trial, _ in result.members] if is_over else []
        offered = all_advice(analysis, result.entries)
        rules = compatible(analysis, [r for r in offered if not any(defeats(analysis.space, r, m) for m in members)])
        analysis = learn(analysis, rules) if rules else analysis
        learned = "".join(f"\n  {rule.conclusion}" for rule in rules)
        for line in f"Round {number} of {rounds} learned {counted(len(rules), 'rule')}.{learned}".split("\n"):
            tell(Remark("plan", line))
        if is_over:
            break
    return analysis, result._replace(trials=done, run=result.run._replace(seconds=time.time() - started))


def learn(analysis: Analysis, rules: Sequence[Recommendation]) -> Analysis:
    """Append the rules to the learned file, and give the analysis that has them."""
    assert analysis.path
    path = learned_path(analysis.path).resolve()
    source = read_source(path) if path.exists() else Source(str(path), heading(analysis.values), path)
    text = source.text + insertion(analysis, rules, source).text
    result = amended(analysis, Source(source.name, text, source.path), analysis.options._replace(learned=path))
    write_text(path, text)
    return result


def _check(analysis: Analysis, rounds: int, seconds: float | None, trials: int | None) -> None:
    if trials is not None and trials < rounds:
        raise HamletError(f"{counted(trials, 'trial')} cannot be shared out among {rounds} rounds")
    if seconds is not None and rounds > 1 and seconds < _SHORTEST_ROUND * rounds:
        raise HamletError(f"{rounds} rounds need at least {_SHORTEST_ROUND * rounds:g} s in all; raise --time")
    assert analysis.path
    path = learned_path(analysis.path)
    is_read = any(f.source.path == path.resolve() and f.origin is Origin.LEARNED for f in analysis.program.files)
    if path.exists() and not is_read:  # it is about other data, or the user has made it theirs with `use`
        raise HamletError(f"{path} is not in force as this run's learned file; delete it, or give it another name")
