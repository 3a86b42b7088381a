"""A study's results as Markdown."""

from collections.abc import Iterable, Iterator, Sequence

from hamlet_core.abstract.tuning.scores import p_value, scores
from hamlet_core.abstract.tuning.study import Settings, Tuned

_SHOWN = 3


def report(results: Sequence[Tuned], settings: Settings) -> str:
    """Default against tuned, each configuration on each set, and the parameters that mattered."""
    names = [result.instances.name for result in results]
    header = ("Set", "Configuration", "IPC score", "PAR10 (s)", "Fastest", "Solved", "Wilcoxon p")
    sections = [
        f"{settings.task} in CPU time, cut off at {settings.cutoff:g} s.",
        _table(("Set", "Training", "Test", "Configurations", "Runs", "Solver (s)", "SMAC (s)"), map(_effort, results)),
        "### Table 1. Default against tuned, on the test frameworks",
        _table(header, (row for result in results for row in _against_default(result))),
    ]
    if len(results) > 1:
        columns = [[f"{score.ipc:.1f}" for score in scores(list(result.tests.values()))] for result in results]
        sections.append("### Table 2. IPC score of each tuned configuration on each test set")
        sections.append(_table(("Tuned on", *names), zip(names, *columns, strict=True)))
    sections.append("### Table 3. The most important parameters: tuned value and share of the variance")
    sections.append(_table(("Set", "1st", "2nd", "3rd", "Strongest pairs", "Model's R²"), map(_important, results)))
    return "\n\n".join(sections) + "\n"


def _effort(result: Tuned) -> tuple[object, ...]:
    name, training, test = result.instances
    tried = len({repr(run.configuration) for run in result.runs})
    seconds = sum(run.seconds for run in result.runs), sum(run.overhead for run in result.runs)
    return name, len(training), len(test), tried, len(result.runs), *map(round, seconds)


def _against_default(result: Tuned) -> Iterator[tuple[object, ...]]:
    runs = result.default_tests, result.tests[result.instances.name]
    for label, score, p in zip(("default", "tuned"), scores(runs), ("", f"{p_value(*runs):.2g}"), strict=True):
        figures = f"{score.ipc:.1f}", f"{score.par10:.3g}", f"{score.fastest:.0%}", f"{score.solved} of {len(runs[0])}"
        yield result.instances.name, label, *figures, p


def _important(result: Tuned) -> tuple[object, ...]:
    if not result.importance:
        return result.instances.name, "too few configurations were tried", "", "", "", ""
    singles, pairs, fit = result.importance
    cells = []
    for name, share in singles[:_SHOWN]:
        value = result.configuration.values.get(name, "unused")
        cells.append(
            f"`{name}` ({value:.3g}) {share:.0%}" if isinstance(value, float) else f"`{name}` ({value}) {share:.0%}"
        )
    strongest = ", ".join(f"`{one}` × `{other}` {share:.1%}" for one, other, share in pairs[:2])
    return result.instances.name, *cells, strongest, f"{fit:.2f}"


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = header, ["---"] * len(header), *rows
    return "\n".join("| " + " | ".join(str(cell).replace("|", r"\|") for cell in line) + " |" for line in lines)
