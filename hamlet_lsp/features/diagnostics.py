"""The compiler's diagnostics, in whichever file they lie, and a hint for each recommended rule."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache

from lsprotocol import types

from hamlet_core.analysis import Analysis
from hamlet_core.explanation.wording import counted
from hamlet_core.knowledge.rules import Origin
from hamlet_core.syntax.diagnostic import Diagnostic, Label
from hamlet_core.syntax.source import Source, Span
from hamlet_lsp.documents import key_of
from hamlet_lsp.features.advice import advice_hints
from hamlet_lsp.projects import Project
from hamlet_lsp.protocol import Json
from hamlet_lsp.session import Session

_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error.value,
    "warning": types.DiagnosticSeverity.Warning.value,
    "hint": types.DiagnosticSeverity.Hint.value,
}
_MOST_IN_FULL = 200  # in one file; further diagnostics link only to their first related place
_NEEDS_AN_INCLUDER = frozenset(
    {
        "unknown-label",
        "unknown-predicate",
        "unknown-step",
        "unknown-operator",
        "undeclared-hyperparameter",
        "never-fires",
    }
)
_FADED = [types.DiagnosticTag.Unnecessary.value]


class Publisher:
    """Sends a file's diagnostics when they, or the version of its buffer, are new."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._basis: list[object] = []
        self._sent: dict[str, tuple[int | None, list[Json]]] = {}

    def __call__(self) -> None:
        session, world = self._session, self._session.world
        advice = [results.advice for results in session.results.values() if results.advice]
        basis = [world.texts.documents, *(project.analysis for project in world.projects.values()), *advice]
        if basis == self._basis:
            return
        basis, self._basis = self._basis, basis  # the old analyses are freed last, once the editor has its answer
        found = self._gather()
        for uri in {**self._sent, **found}:
            document = world.texts.documents.get(uri)
            news = document.version if document else None, found.get(uri, [])
            if news != self._sent.get(uri):
                params = {"uri": uri, "diagnostics": news[1]} | ({"version": news[0]} if document else {})
                session.protocol.notify_plainly(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)
            self._sent[uri] = news
        self._sent = {uri: self._sent[uri] for uri in found}

    def _gather(self) -> dict[str, list[Json]]:
        session, world = self._session, self._session.world
        found: dict[str, list[Json]] = {uri: [] for uri in world.texts.documents}
        seen: set[tuple[str, int, str]] = set()  # two projects may share a file
        place = cache(session.positions.plain_range)  # each end of a conflict is linked to from the others
        for key, project in world.projects.items():
            uris = {source: world.texts.uri(source) for source in project.analysis.program.sources}
            fresh = []
            for diagnostic in _diagnostics(session, project):
                uri = uris[diagnostic.span.source]
                assert uri
                # That a rule is defeated within another file's analysis does not fade it in its own.
                foreign = diagnostic.severity == "hint" and world.roots.get(uri, key) != key
                if not foreign and (identity := (uri, diagnostic.span.start, diagnostic.message)) not in seen:
                    fresh.append(identity)
                    listed = found.setdefault(uri, [])
                    listed.append(_as_json(diagnostic, place, uris, 1 if len(listed) >= _MOST_IN_FULL else None))
            seen.update(fresh)
        return found


def _diagnostics(session: Session, project: Project) -> Iterator[Diagnostic]:
    """All that a project has to show, each in a file that the user can edit."""
    analysis = project.analysis
    own = {f.source for f in analysis.program.files if f.origin is not Origin.SHIPPED and f.source.path}
    own.add(analysis.root)
    yield from project.trouble
    errors: Counter[Source] = Counter()
    # With neither algorithms nor a table it is a fragment, and what it lacks is for an includer to supply.
    is_fragment = not analysis.space.algorithms and analysis.settings.data is None
    for diagnostic in analysis.diagnostics:
        source = diagnostic.span.source
        if is_fragment and diagnostic.code in _NEEDS_AN_INCLUDER:
            continue
        if source in own:
            errors[source] += diagnostic.severity == "error"
            yield diagnostic
        elif diagnostic.severity != "hint":
            yield _moved(diagnostic, analysis, own)
    for rule, included in analysis.program.includes.items():
        if errors[included] and rule.source in own and key_of(included) not in session.texts.buffers:
            first = next(d for d in analysis.diagnostics if d.span.source is included and d.severity == "error")
            message = f"{included.name} has {counted(errors[included], 'error')}"
            related = (Label(first.span, first.message),)
            yield Diagnostic("include", "error", message, rule.argument_span(0), related=related)
    yield from advice_hints(session, project)


def _as_json(
    diagnostic: Diagnostic, place: Callable[[Span], Json], uris: dict[Source, str | None], links: int | None
) -> Json:
    """Plain JSON, since a large file has thousands."""
    lines = [diagnostic.message, diagnostic.label, *diagnostic.notes]
    related = []
    for span, message in diagnostic.related[:links]:
        if uri := uris.get(span.source):
            related.append({"location": {"uri": uri, "range": place(span)}, "message": message})
        else:
            lines.append(f"{span.text} {message}")
    if diagnostic.help:
        lines.append(f"help: {diagnostic.help}")
    found = {
        "range": place(diagnostic.span),
        "severity": _SEVERITIES[diagnostic.severity],
        "code": diagnostic.code,
        "source": "hamlet",
        "message": "\n".join(filter(None, lines)),
    }
    if related:
        found["relatedInformation"] = related
    if diagnostic.faded:
        found["tags"] = _FADED
    return found


def _moved(diagnostic: Diagnostic, analysis: Analysis, own: set[Source]) -> Diagnostic:
    """One that lies in a shipped file or in the data's facts goes to its other end, or else to the `use`."""
    includes = analysis.program.includes.items()
    uses = (Label(rule.argument_span(0), "") for rule, included in includes if included is diagnostic.span.source)
    ends = [*diagnostic.related, *uses, Label(Span(analysis.root, 0, 0), "")]
    end = next(label for label in ends if label.span.source in own)
    related = (Label(diagnostic.span, diagnostic.label or "here"), *(r for r in diagnostic.related if r is not end))
    return diagnostic._replace(span=end.span, label=end.message, related=related, faded=False)
