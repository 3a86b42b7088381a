"""A run's result, as text and as JSON."""

import argparse
import shlex
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hamlet_core.analysis import Analysis
from hamlet_core.argumentation.status import Status
from hamlet_core.cli.excerpt import visible
from hamlet_core.cli.tables import aligned
from hamlet_core.explanation.wording import counted
from hamlet_core.search.floors import floors_of
from hamlet_core.search.records import Trial
from hamlet_core.search.wording import figure, operators_in, values_in

if TYPE_CHECKING:
    from hamlet_core.search.run import RunResult

_STATES = {"ok": "complete", "pruned": "pruned", "timeout": "timed out", "failed": "failed"}
_ENDINGS = {
    "disconnected": "; the cluster was lost",
    "interrupted": "; interrupted",
    "exhausted": "; nothing new is left to try",
}


def as_json(result: "RunResult", output: Path, advice: int) -> dict[str, Any]:
    """`score` chose the winner; `estimate` is what to expect on new data."""
    summary, estimate = result.summary, result.estimate
    entries = {entry.trial.id: entry for entry in result.entries}

    def described(trial: Trial) -> dict[str, Any]:
        facts = entries[trial.id].as_json()
        return {key: facts[key] for key in ("steps", "algorithm", "score", "stages")}

    return {
        "best": described(result.best.trial),
        "members": [described(trial) | {"weight": weight} for trial, weight in result.members],
        "metric": result.run.metric,
        "score": summary.score,
        "other_scores": result.others,
        "threshold": result.threshold,
        "estimate": estimate.value,
        "interval": [estimate.low, estimate.high],
        "estimate_method": estimate.method,
        "baseline": summary.baseline,
        "baseline_name": summary.baseline_name,
        "validation": result.run.validation,
        "trials": len(result.trials),
        "total_trials": len(result.entries),
        "ending": result.ending,
        "seconds": result.run.seconds,
        "model": str(output),
        "recommendations": advice,
    }


def print_result(result: "RunResult", analysis: Analysis, output: Path, advice: int, args: argparse.Namespace) -> None:
    """The model in words, its scores, and what to do next."""
    from rich.console import Console
    from rich.text import Text

    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    sections = [_pipelines(result), _scores(result, analysis), _closing(result, output, advice, args)]
    for rows in sections:
        console.print()
        for label, value, remark in rows:
            style = "bold green" if label == "Estimate" else ""
            line = Text.assemble((f"{label:<10}", "bold"), (visible(value), style), (visible(remark), "dim"))
            line.rstrip()
            console.print(line)


_Row = tuple[str, str, str]  # a label, what matters, and an aside


def best_in_words(result: "RunResult") -> str:
    """What the model is."""
    if len(result.members) > 1:
        return f"a blend of {len(result.members)} accepted pipelines"
    return str(result.best.configuration.pipeline)


def _pipelines(result: "RunResult") -> Iterator[_Row]:
    yield "Best", best_in_words(result), ""
    if len(result.members) > 1:
        stages = tuple(trial.configuration.stages[-1] for trial, _ in result.members)
        lines = aligned([(f"{w:.0%}", operators_in(trial.configuration)) for trial, w in result.members], "><", "  ")
    else:
        stages = result.best.configuration.stages
        lines = aligned([(stage.step, stage.operator or "") for stage in stages], "<<", "  ")
    for line, stage in zip(lines, stages, strict=True):
        yield "", line.ljust(max(map(len, lines)) + 2), values_in(stage)


def _scores(result: "RunResult", analysis: Analysis) -> Iterator[_Row]:
    summary, estimate = result.summary, result.estimate
    interval = f"95% interval {figure(estimate.low)} to {figure(estimate.high)}"
    yield "Estimate", figure(estimate.value), f"  {result.run.metric} on new data, {interval}"
    yield "Baseline", figure(summary.baseline), f"  {summary.baseline_name}"
    yield "Score", figure(summary.score), "  in validation, where it was chosen"
    for floor in floors_of(analysis.settings):
        yield "Floor", figure(result.others[floor.metric]), f"  {floor.metric} in validation, at least {floor.value:g}"
    if result.threshold is not None:
        yield "Threshold", figure(result.threshold), "  the probability from which a row is called positive"
    if summary.baseline is not None and estimate.low <= summary.baseline:
        yield "", "The interval reaches the baseline: this model may be no better than a constant.", ""
    rivals = [e for e in result.entries if e.status is Status.UNDECIDED and e.state == "ok" and not e.under_floor]
    if rivals and (rivals[0].score or 0) > (result.best.score or 0):
        pipeline, score = rivals[0].configuration.pipeline, figure(rivals[0].score)
        yield "", f"{pipeline} scored {score}, but is undecided; `sup` settles its conflict.", ""


def _closing(result: "RunResult", output: Path, advice: int, args: argparse.Namespace) -> Iterator[_Row]:
    states = Counter[str](trial.state for trial in result.trials)
    kinds = ", ".join(f"{states[state]:,} {word}" for state, word in _STATES.items() if states[state])
    earlier = len(result.entries) - len(result.trials)
    aside = (f"  {kinds}" if kinds else "") + (f"; {earlier:,} from other runs" if earlier > 0 else "")
    yield "Trials", f"{len(result.trials):,} in {result.run.seconds:.1f} s", aside + _ENDINGS.get(result.ending, "")
    if reasons := Counter(trial.reason for trial in result.trials if trial.state == "failed"):
        yield "", "", f"most failed with: {reasons.most_common(1)[0][0]}"
    yield "Model", str(output), ""
    if advice:
        given = [(f"--{name}", value) for name in ("data", "target", "policy") if (value := getattr(args, name))]
        command = shlex.join(map(str, ["hamletc", "recommend", args.file, *(word for pair in given for word in pair)]))
        yield "Advice", f"{counted(advice, 'rule')} recommended", f"  {command}"
