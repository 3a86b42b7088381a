"""From the stored trials to recommendations."""

from collections.abc import Sequence
from dataclasses import replace

from hamlet_core.analysis import Analysis
from hamlet_core.recommend import paper
from hamlet_core.recommend.records import NoAdvice, Recommendation
from hamlet_core.recommend.screening import defeats, screen, shortlist
from hamlet_core.recommend.storage import store_findings
from hamlet_core.search.leaderboard import Entry, comparable_runs, leaderboard, open_store


def recommend(analysis: Analysis, entries: Sequence[Entry] | None = None) -> list[Recommendation]:
    """Mine the trials, store the findings for editors, and judge them all. Raises NoAdvice where that cannot be done.

    `entries` is the leaderboard, for a caller that has it already.
    """
    runs = comparable_runs(analysis)
    entries = leaderboard(analysis) if entries is None else entries
    # Trials that today's rules defeat were explored too. Without them each adopted rule would breed new ones.
    scored = [(entry.configuration.pipeline, entry.score) for entry in entries if entry.score is not None]
    if not runs or not scored:
        raise NoAdvice(_why_no_trials(analysis, entries))
    findings = paper.mine(scored, runs[-1].metric)
    if (best := entries[0]).eligible:
        findings = [replace(f, defeats_best=defeats(analysis.space, f, best.configuration)) for f in findings]
    store_findings(analysis, runs[-1], findings)
    return list(screen(analysis, findings))


def refresh_advice(analysis: Analysis) -> list[Recommendation]:
    """For the end of a run: mine and store, and give the top ten, if there are any."""
    try:
        return shortlist(recommend(analysis))
    except NoAdvice:
        return []


def _why_no_trials(analysis: Analysis, entries: Sequence[Entry]) -> str:
    if entries:
        return "no trial has a score to learn from; `hamletc trials` says why they failed"
    with open_store(analysis) as store:
        if store.count():
            return "the stored trials were scored on other data or under other settings; `hamletc run` makes new ones"
    return "there are no trials to learn from yet; `hamletc run` makes them"
