"""Code actions: the diagnostics' fixes, the ways to settle conflicts, the recommended rules, and the commands."""

from collections.abc import Callable, Iterator
from itertools import islice

from lsprotocol import types

from hamlet_core.syntax.diagnostic import Diagnostic, Fix
from hamlet_core.syntax.source import Span
from hamlet_lsp.features.advice import hint, insert_all, insert_one
from hamlet_lsp.features.alternatives import alternative_actions
from hamlet_lsp.features.lenses import commands
from hamlet_lsp.view import View

OPTIONS = types.CodeActionOptions([types.CodeActionKind.QuickFix, types.CodeActionKind.Source])
_MOST_FIXES = 100


async def code_actions(view: View, params: types.CodeActionParams) -> list[types.CodeAction] | list[types.Command]:
    """A fix is offered anywhere on the lines of its diagnostic, and the rest anywhere in the file."""
    if not view.session.abilities.action_literals:
        return commands(view)
    context, is_selected = params.context, _on_lines(view, params.range)
    actions = list(islice(_fixes(view, is_selected, context), _MOST_FIXES))
    # An editor that asks by itself, as the cursor moves, would light its bulb on every line.
    unasked = context.trigger_kind == types.CodeActionTriggerKind.Automatic
    if not unasked and (not context.only or types.CodeActionKind.QuickFix in context.only or "" in context.only):
        actions += await alternative_actions(view, is_selected)
    if not unasked or any(diagnostic.code == "recommendation" for diagnostic in context.diagnostics):
        analysis, advice = view.analysis, (await view.session.results_of(view.project)).advice
        actions += [_action(view, insert_one(analysis, one), hint(analysis, one), context) for one in advice]
        if len(advice) > 1 and (fix := insert_all(analysis, advice)):
            actions.append(types.CodeAction(fix.title, types.CodeActionKind.QuickFix, edit=view.edit(fix.edits)))
    actions += [types.CodeAction(c.title, types.CodeActionKind.Source, command=c) for c in commands(view)]
    return [action for action in actions if not context.only or action.kind in context.only or "" in context.only]


def _on_lines(view: View, selection: types.Range) -> Callable[[Span], bool]:
    start = view.offset(types.Position(selection.start.line, 0))
    end = view.offset(types.Position(selection.end.line, len(view.source.text) * 4))
    return lambda span: span.start <= end and start <= span.end and view.holds(span.source)


def _fixes(
    view: View, is_selected: Callable[[Span], bool], context: types.CodeActionContext
) -> Iterator[types.CodeAction]:
    offered: set[Fix] = set()
    for diagnostic in view.analysis.diagnostics:
        if is_selected(diagnostic.span):
            yield from (_action(view, fix, diagnostic, context) for fix in diagnostic.fixes if fix not in offered)
            offered.update(diagnostic.fixes)


def _action(view: View, fix: Fix, diagnostic: Diagnostic, context: types.CodeActionContext) -> types.CodeAction:
    place = view.range(diagnostic.span)
    return types.CodeAction(
        fix.title,
        types.CodeActionKind.QuickFix,
        [d for d in context.diagnostics if d.range == place and d.message.startswith(diagnostic.message)] or None,
        is_preferred=len(diagnostic.fixes) == 1 or None,
        edit=view.edit(fix.edits),
    )
