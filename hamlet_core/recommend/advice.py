"""From the stored trials to recommendations, by either method."""

from dataclasses import replace

from hamlet_core.analysis import Analysis
from hamlet_core.recommend import paper
from hamlet_core.recommend.records import NoAdvice, Recommendation
from hamlet_core.recommend.screening import defeats, screen
from hamlet_core.search.leaderboard import Entry, comparable_runs, leaderboard, open_store
from hamlet_core.search.records import Run


def paper_advice(analysis: Analysis) -> list[Recommendation]:
    """All that the paper's miner finds, judged by the rules. Raises NoAdvice where it cannot be applied."""
    run, entries = trials_to_mine(analysis)
    # Trials that today's rules defeat were explored too. Without them each adopted rule would breed new ones.
    scored = [(entry.configuration.pipeline, entry.score) for entry in entries if entry.score is not None]
    findings = paper.mine(scored, run.metric)
    if (best := entries[0]).eligible:
        findings = [replace(f, defeats_best=defeats(analysis.space, f, best.configuration)) for f in findings]
    return list(screen(analysis, findings))


def trials_to_mine(analysis: Analysis) -> tuple[Run, list[Entry]]:
    """The latest comparable run, and the leaderboard. Raises NoAdvice unless some trial has a score."""
    runs, entries = comparable_runs(analysis), leaderboard(analysis)
    if runs and any(entry.score is not None for entry in entries):
        return runs[-1], entries
    if entries:
        raise NoAdvice("no trial has a score to learn from; `hamletc trials` says why they failed")
    with open_store(analysis) as store:
        if store.count():
            raise NoAdvice(
                "the stored trials were scored on other data or under other settings; `hamletc run` makes new ones"
            )
    raise NoAdvice("there are no trials to learn from yet; `hamletc run` makes them")
