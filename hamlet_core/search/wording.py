"""A run in words, for the terminal, the editor and error messages."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from hamlet_core.analysis import Analysis
from hamlet_core.argumentation.status import Status
from hamlet_core.explanation.wording import counted
from hamlet_core.knowledge.metrics import METRICS
from hamlet_core.search.events import Progress, Remark
from hamlet_core.search.floors import floors_of, shortfall
from hamlet_core.search.leaderboard import Entry
from hamlet_core.space.configuration import Configuration, Stage, Value

if TYPE_CHECKING:
    from hamlet_core.data.dataset import Dataset
    from hamlet_core.search.budget import Budget

_MOST_REASONS = 5


def figure(score: float | None) -> str:
    """A score, with digits to suit its size."""
    if score is None:
        return "-"
    if abs(score) >= 1e9 or 0 < abs(score) < 1e-3:
        return f"{score:.3g}"
    return f"{score:,.{4 if abs(score) < 10 else 2 if abs(score) < 1000 else 0}f}"


def operators_in(configuration: Configuration) -> str:
    """Such as `standard > pca > knn`."""
    return " > ".join(stage.operator or stage.step for stage in configuration.stages)


def values_in(stage: Stage) -> str:
    """Such as `n_neighbors=5, weights=distance`."""
    return ", ".join(f"{name}={_spelled(value)}" for name, value in stage.values)


def progress_line(progress: Progress) -> str:
    """Where the run stands."""
    trials, best = counted(progress.trials, "trial"), progress.best
    if best is None:
        return trials if progress.trials else "starting"
    verb = "fitting the best," if progress.phase == "fitting" else "best"
    return f"{trials}, {verb} {figure(best.score)}: {operators_in(best.configuration)}"


def opening_remarks(
    analysis: Analysis, dataset: "Dataset", validation: str, budget: "Budget", workers: int, earlier: Sequence[Entry]
) -> Iterator[Remark]:
    """What the user should hear before the first trial."""
    settings, counts = analysis.settings, analysis.space.counts()
    yield from data_summary(analysis, dataset, validation)
    limits = [budget.seconds and f"{budget.seconds:g} s", budget.trials and counted(budget.trials, "trial")]
    undecided = f" and {counts.undecided:,} undecided" if counts.undecided else ""
    yield Remark(
        "plan",
        f"Searching {counted(counts.accepted, 'accepted pipeline')}{undecided} ({counts.defeated:,} defeated) "
        f"for {' or '.join(limit for limit in limits if limit)}, on {counted(workers, 'worker')}.",
    )
    if earlier:
        defeated = sum(entry.status is Status.DEFEATED for entry in earlier)
        lost = f"; today's rules defeat {defeated:,}" if defeated else ""
        yield Remark("plan", f"Continuing from {counted(len(earlier), 'earlier trial')}{lost}.")
    refit = next((budget.refit * entry.trial.seconds for entry in earlier if entry.eligible), 0)
    if budget.seconds and refit > budget.seconds:
        yield Remark(
            "warning", f"The best of them takes about {refit:.0f} s to fit, so this run will overrun its time."
        )
    if budget.seconds is None and settings.budget is not None:
        yield Remark("note", f"--trials sets aside `budget({settings.budget:g})`; add --time to keep a time limit.")
    yield from data_cautions(analysis, dataset)


def data_summary(analysis: Analysis, dataset: "Dataset", validation: str) -> Iterator[Remark]:
    """What is predicted from what, and how that is scored."""
    settings = analysis.settings
    table = f"{settings.data.path.name}: " if settings.data else ""
    target = f'"{dataset.profile.target}"' + (f" ({counted(len(dataset.labels), 'class')})" if dataset.labels else "")
    columns = counted(len(dataset.encoding.columns), "column")
    yield Remark("plan", f"{table}{counted(len(dataset.y), 'row')} and {columns}, to predict {target}.")
    yield Remark("plan", f"Scoring {settings.metric} by {validation}.")


def data_cautions(analysis: Analysis, dataset: "Dataset") -> Iterator[Remark]:
    """Notes and warnings on the table and the metric."""
    settings = analysis.settings
    metrics = (settings.metric, *(metric for metric, _ in settings.floors))
    for note in dataset.notes:
        if not note.startswith("The positive class") or any(METRICS[metric].binary for metric in metrics):
            yield Remark("note", note)
    yield from (Remark("warning", warning) for warning in dataset.warnings)
    for floor in floors_of(settings):
        if not floor.stated:
            trick, other = ("every row", "precision") if settings.metric == "recall" else ("one sure row", "recall")
            yield Remark(
                "warning",
                f"A model gets perfect {settings.metric} by calling {trick} positive, so a trial must also reach a "
                f"{floor.metric} of {floor.value:g}. Say what you need in its place, such as `at_least({other}, 0.5).`",
            )


def why_no_model(analysis: Analysis, entries: Sequence[Entry], obstacles: Counter[str], out_of_time: bool) -> str:
    """Why no trial may win."""
    accepted = [entry.trial for entry in entries if entry.status is Status.ACCEPTED]
    floors = floors_of(analysis.settings)
    if complete := [trial for trial in accepted if trial.state == "ok"]:
        nearest = min(complete, key=lambda trial: shortfall(floors, trial.others))
        wanted = " and ".join(f"`at_least({floor.metric}, {floor.value:g})`" for floor in floors)
        reached = " and ".join(f"{floor.metric} {figure(nearest.others[floor.metric])}" for floor in floors)
        advice = "lower the floor" if all(floor.stated for floor in floors) else "state a floor of your own"
        return f"no trial meets {wanted}; the nearest has {reached}; {advice}, or search for longer"
    reasons = Counter(f"{operators_in(trial.configuration)}: {trial.reason}" for trial in accepted if trial.reason)
    lines = [line if count == 1 else f"{line} ({count} times)" for line, count in reasons.most_common(_MOST_REASONS)]
    if not lines and not out_of_time:
        lines = [reason for reason, _ in obstacles.most_common(_MOST_REASONS)]
    if out_of_time or any(trial.state == "timeout" for trial in accepted):
        lines.append("a longer --time may help")
    return "\n  ".join([f"no trial of an accepted pipeline finished{' in time' if out_of_time else ''}", *lines])


def _spelled(value: Value) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_spelled, value))}]"
    if value is None or isinstance(value, bool):
        return str(value).lower()
    return f"{value:.6g}" if isinstance(value, float) else str(value)
