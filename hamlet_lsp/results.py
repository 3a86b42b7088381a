"""What the stored trials say under today's rules, whether the runs were made here or in a terminal."""

from typing import NamedTuple

from hamlet_core.analysis import Analysis
from hamlet_core.errors import HamletError
from hamlet_core.recommend.records import Recommendation
from hamlet_core.recommend.storage import advice_stamp, stored_advice
from hamlet_core.recommend.verdicts import Audit, stored_audit
from hamlet_core.search.leaderboard import Entry, comparable_runs, leaderboard, store_stamp


class Results(NamedTuple):
    """`trouble` says why the store cannot be read."""

    analysis: Analysis
    stamp: object
    metric: str
    entries: list[Entry]
    advice: list[Recommendation]
    trouble: str = ""
    audit: Audit | None = None

    def best(self, name: str | None = None) -> Entry | None:
        """The best trial that may win; given a name, the best with that step or operator."""
        eligible = (entry for entry in self.entries if entry.eligible)
        return next(
            (e for e in eligible if not name or any(name in stage[:2] for stage in e.configuration.stages)), None
        )


def read_results(analysis: Analysis, known: Results | None) -> Results:
    """`known` itself, if neither the rules nor the store have changed."""
    same = known if known and known.analysis is analysis else None
    metric = analysis.settings.metric
    try:
        stamp = store_stamp(analysis), advice_stamp(analysis)
        if same and same.stamp == stamp:
            return same
        runs = comparable_runs(analysis)
        metric, entries = (runs[-1].metric, leaderboard(analysis)) if runs else (metric, [])
        return Results(analysis, stamp, metric, entries, stored_advice(analysis, entries), audit=stored_audit(analysis))
    except HamletError as error:
        return same if same and same.trouble == str(error) else Results(analysis, None, metric, [], [], str(error))
