"""Recommended rules: hints with their evidence, and the edits that insert them."""

from collections.abc import Iterator

from lsprotocol import types

from hamlet_core.analysis import Analysis
from hamlet_core.explanation.wording import counted
from hamlet_core.recommend.insertion import insertion
from hamlet_core.recommend.records import Recommendation
from hamlet_core.recommend.screening import compatible
from hamlet_core.syntax.diagnostic import Diagnostic, Fix
from hamlet_core.syntax.source import Span
from hamlet_lsp.projects import Project
from hamlet_lsp.session import Session
from hamlet_lsp.view import View


def advice_hints(session: Session, project: Project) -> Iterator[Diagnostic]:
    """They stand on the word `dataset`, since they are about that table."""
    if results := session.results.get(project.key):
        yield from (hint(project.analysis, recommendation) for recommendation in results.advice)


def hint(analysis: Analysis, recommendation: Recommendation) -> Diagnostic:
    """One recommendation as a diagnostic."""
    start = next((rule.start for rule in analysis.program.stating("dataset") if rule.source is analysis.root), None)
    span = Span(analysis.root, 0, 0) if start is None else Span(analysis.root, start, start + len("dataset"))
    notes = recommendation.evidence, *recommendation.cautions
    return Diagnostic("recommendation", "hint", f"recommended: `{recommendation.conclusion}`", span, notes=notes)


def insert_one(analysis: Analysis, recommendation: Recommendation) -> Fix:
    """The edit that appends the rule."""
    title = f"Insert recommended rule: {recommendation.conclusion}"
    return Fix(title, (insertion(analysis, [recommendation]),))


def insert_all(analysis: Analysis, advice: list[Recommendation]) -> Fix | None:
    """One edit for all that can be adopted together, if any can."""
    if not (chosen := compatible(analysis, advice)):
        return None
    which = "all" if len(chosen) == len(advice) else f"the {len(chosen)} compatible of"
    return Fix(f"Insert {which} {counted(len(advice), 'recommended rule')}", (insertion(analysis, chosen),))


async def insert_advice(view: View) -> None:
    """The command behind the lens."""
    session = view.session
    advice = (await session.results_of(view.project)).advice
    if session.texts is not view.world.texts:  # an editor without versioned edits would insert at the old place
        session.say("the text changed meanwhile, so nothing was inserted")
    elif fix := insert_all(view.analysis, advice):
        await session.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(view.edit(fix.edits), fix.title))
    else:
        session.say("no recommended rule can be inserted without a clash; the code actions offer each alone")
