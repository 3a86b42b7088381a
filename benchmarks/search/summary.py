"""The results as tables and as a plot. An error is one less the test score, averaged over seeds."""

from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from benchmarks.timing import print_table

SHORT, LONG = 15, 60
_LEAST_ERROR = 0.001  # so that one perfect score does not decide a geometric mean


def summarise(results: list[dict[str, Any]], picture: Path) -> None:
    """Contenders are compared on the tables and seeds that both have finished."""
    frame = pd.DataFrame(results)
    frame["name"] = frame["contender"] + frame["budget"].map(lambda seconds: f" {seconds} s" if seconds else "")
    scores = frame.pivot(index=["table", "seed"], columns="name", values="score")
    means, seconds = scores.groupby("table").mean(), frame.groupby("name")["seconds"].mean()
    rows = [[table, *(f"{score:.4f}" for score in row)] for table, row in means.iterrows()]
    rows += [["mean", *(f"{score:.4f}" for score in means.mean())], ["wall clock", *(f"{s:.1f} s" for s in seconds)]]
    print_table(["Test score", *means.columns], rows)
    pairs = [(a, b) for a in scores for b in scores if a.startswith("hamlet ") and not b.startswith("hamlet")]
    header = ["Ours", "Peer", "Cases", "Mean score, less the peer's", "Error ratio", "Worst table's ratio"]
    print_table(header, (_comparison(scores[[a, b]].dropna()) for a, b in pairs if len(scores[[a, b]].dropna())))
    curves = frame[frame["contender"].str.endswith("-pkb")].groupby(["table", "seed", "contender"])["curve"].last()
    curves = curves.unstack().reindex(columns=["hamlet-pkb", "paper-pkb"]).dropna()
    if len(curves):
        races = pd.DataFrame([_race(*pair) for pair in curves.to_numpy()], index=curves.index)
        medians = pd.concat([races.groupby("table").median(), races.median().to_frame("all").T])
        header = ["Median", "Paper's best validation score", "Its time", "Ours to match it", "Ratio", f"Of {LONG} s"]
        print_table(header, ([table, *(f"{value:.3g}" for value in row)] for table, row in medians.iterrows()))
    _plot(frame, scores, curves, picture)


def _error_ratios(pair: pd.DataFrame) -> pd.Series:
    errors = (1 - pair.groupby("table").mean()).clip(lower=_LEAST_ERROR)
    return errors.iloc[:, 0] / errors.iloc[:, 1]


def _geometric_mean(ratios: pd.Series) -> float:
    return float(np.exp(np.log(ratios).mean()))


def _comparison(pair: pd.DataFrame) -> list[object]:
    ratios, (ours, theirs) = _error_ratios(pair), pair.groupby("table").mean().mean()
    worst = f"{ratios.max():.2f} ({ratios.idxmax()})"
    return [*pair.columns, len(pair), f"{ours - theirs:+.4f}", f"{_geometric_mean(ratios):.3f}", worst]


def _race(ours: list[list[float]], paper: list[list[float]]) -> tuple[float, ...]:
    """A score that we never reach takes for ever."""
    when, best = max(paper, key=lambda trial: trial[1], default=(LONG, 0))
    reached = min((seconds for seconds, score in ours if score >= best - 1e-9), default=np.inf)
    return best, when, reached, when / reached, LONG / reached


def _plot(frame: pd.DataFrame, scores: pd.DataFrame, curves: pd.DataFrame, picture: Path) -> None:
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
    base = max((name for name in scores if name.startswith("flaml")), default=scores.columns[0])
    for contender, own in frame[~frame["contender"].str.endswith("-pkb")].groupby("contender"):
        times = own.groupby("name")["seconds"].mean().sort_values()
        errors = [_geometric_mean(_error_ratios(scores[[name, base]].dropna())) for name in times.index]
        left.plot(times, errors, "o-", label=contender)
    left.set(title="Held-out error", xlabel="seconds used", ylabel=f"relative to {base} (geometric mean)", xscale="log")
    for (contender, runs), budget in zip(curves.items(), (SHORT, LONG), strict=True):
        times = np.geomspace(1, budget, 80)
        best = [[max((score for when, score in run if when <= time), default=0) for time in times] for run in runs]
        right.step(times, np.mean(best or [times * np.nan], axis=0), where="post", label=contender)
    right.set(
        title="The paper's space", xlabel="seconds", ylabel="mean best validation score (0 until one)", xscale="log"
    )
    for axes in (left, right):
        axes.xaxis.set_major_formatter("{x:g}")
        axes.grid(alpha=0.3)
        axes.legend()
    figure.savefig(picture, metadata={"Date": None})
