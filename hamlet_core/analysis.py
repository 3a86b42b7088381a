"""Text to one immutable Analysis, which the command line, the server and the Python API all render."""

import gc
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hamlet_core.argumentation.status import Status
from hamlet_core.checks.registry import run_checks
from hamlet_core.compilation import Compilation, compile_program
from hamlet_core.errors import HamletError
from hamlet_core.knowledge.assembly import Options, assemble
from hamlet_core.knowledge.profile import Profiler
from hamlet_core.space.blame import blame
from hamlet_core.syntax.diagnostic import Diagnostic, Edit, edited
from hamlet_core.syntax.source import Reader, Source, overlay, read_source

if TYPE_CHECKING:
    from hamlet_core.explanation.tree import Explanation
    from hamlet_core.graph.parts import Graph
    from hamlet_core.space.configuration import Pipeline

__all__ = ["Analysis", "Options", "analyze_source", "with_edits"]


@dataclass(frozen=True, eq=False, repr=False)
class Analysis(Compilation):
    """A compilation and its diagnostics, in the order of the text. Broken input still gives one."""

    diagnostics: tuple[Diagnostic, ...]
    options: Options

    def __repr__(self) -> str:
        return f"<Analysis of {self.root.name}: {self.space.counts()}, {len(self.diagnostics)} diagnostics>"

    @property
    def ok(self) -> bool:
        """Whether there is no error."""
        return all(diagnostic.severity != "error" for diagnostic in self.diagnostics)

    def explain(self, query: "str | Pipeline") -> "Explanation":
        """Why a pipeline, a rule label, a conclusion or an algorithm has its status, and what would change that."""
        from hamlet_core.explanation.query import explain

        return explain(self, query)

    def graph(self, full: bool = False) -> "Graph":
        """The Problem Graph as a `networkx.DiGraph`: rules and regions of pipelines or, in full, every argument."""
        from hamlet_core.graph.problem import problem_graph

        return problem_graph(self, full)

    def _repr_svg_(self) -> str:
        """Notebooks show this in place of the repr."""
        from hamlet_core.graph.formats import render

        return render(self, "svg").decode()

    def require_no_error(self) -> None:
        """Raise HamletError with the first error, if there is one."""
        if error := next((found for found in self.diagnostics if found.severity == "error"), None):
            raise HamletError(f"{error.span.place}: {error.message}{f'; {error.help}' if error.help else ''}")

    def require_pipelines(self) -> None:
        """Raise HamletError, naming the rules in the way, unless some pipeline is accepted."""
        space = self.space
        if not space.algorithms:
            raise HamletError(f'the rules declare no {space.task} operator; add `use("hamlet:standard").`')
        if space.counts().accepted:
            return
        claims = [claim for claim in space.constraints if claim.status is not Status.DEFEATED]
        rules = dict.fromkeys(claim.best.stated_by for claim in blame(space, space.algorithms, claims))
        lines = [f"\n  {rule.span.place}: {' '.join(rule.span.text.split())}" for rule in rules]
        advice = "\nsettle their conflict with `sup`" if space.counts().undecided else ""
        raise HamletError(f"no pipeline is accepted; these rules are in the way:{''.join(lines)}{advice}")


@contextmanager
def _collector_paused() -> Iterator[None]:
    """An analysis makes many objects and drops none. Searching them for garbage would triple its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def analyze_source(
    source: Source,
    options: Options | None = None,
    profiler: Profiler | None = None,
    *,
    reader: Reader = read_source,
    previous: Analysis | None = None,
) -> Analysis:
    """Analyse a rule file. Without a profiler no table is read; `previous` spares parsing what did not change."""
    options = options or Options()
    assembly = assemble(source, options, profiler, reader, previous.program if previous else None)
    compilation, arisen = compile_program(assembly)
    parts = vars(compilation).copy()  # before the checks fill its caches
    found = [*assembly.program.diagnostics, *arisen, *run_checks(compilation)]
    order = assembly.program.order
    found.sort(key=lambda diagnostic: (order.get(diagnostic.span.source, -1), diagnostic.span.start))
    return Analysis(**parts, diagnostics=tuple(found), options=options)


def with_edits(analysis: Analysis, edits: Collection[Edit]) -> Analysis:
    """The analysis that the edits would give. It reads none of its files again, and no table."""
    reader = overlay({source.path: edited(source, edits).text for source in analysis.program.sources if source.path})
    root = edited(analysis.root, edits)
    return analyze_source(root, analysis.options, lambda _: analysis.profile, reader=reader, previous=analysis)
