"""The ways to settle a whole group of open conflicts, each as one code action."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from lsprotocol import types

from hamlet_core.abstract.limits import OutOfTime, deadline
from hamlet_core.analysis import Analysis, with_edits
from hamlet_core.argumentation.status import Status
from hamlet_core.knowledge.rules import Rule
from hamlet_core.resolution.alternatives import MOST, Alternative, choice
from hamlet_core.resolution.groups import find_groups
from hamlet_core.resolution.outcomes import scored
from hamlet_core.resolution.wording import OBSTACLES, headline
from hamlet_core.search.leaderboard import Entry
from hamlet_core.syntax.diagnostic import Fix
from hamlet_core.syntax.source import Span
from hamlet_lsp.view import View

_SECONDS = 1.0  # of work on the alternatives of one request
_MOST_GROUPS = 3  # in a selection


async def alternative_actions(view: View, is_selected: Callable[[Span], bool]) -> list[types.CodeAction]:
    """For the undecided rules on the selected lines. Editors that can grey an action out also show what none can do."""
    analysis = view.analysis
    fired = analysis.framework.by_rule
    selected = (rule for rule in view.rules if is_selected(rule.span))
    rules = {rule for rule in selected if any(a.status is Status.UNDECIDED for a in fired.get(rule, ()))}
    if not rules or not analysis.complete:
        return []
    offered = [f for d in analysis.diagnostics if d.code == "conflict" and is_selected(d.span) for f in d.fixes]
    entries = (await view.session.results_of(view.project)).entries
    found = await asyncio.to_thread(list, _alternatives(analysis, rules, entries, offered))
    kind, actions = types.CodeActionKind.QuickFix, []
    for title, outcome in found:
        if isinstance(outcome, Fix):
            actions.append(types.CodeAction(title, kind, edit=view.edit(outcome.edits)))
        elif view.session.abilities.disabled_actions:
            actions.append(types.CodeAction(title, kind, disabled=types.CodeActionDisabled(outcome)))
    return actions


def _alternatives(
    analysis: Analysis, rules: set[Rule], entries: Sequence[Entry], offered: list[Fix]
) -> Iterator[tuple[str, Fix | str]]:
    """Each title with its fix, or with the reason why there is none."""
    groups = [group for group in find_groups(analysis) if not rules.isdisjoint(group.rules)][:_MOST_GROUPS]
    choices = [choice(analysis, group, scored(entries), MOST, _SECONDS / len(groups)) for group in groups]
    fixes = {alternative.fix.edits for found in choices for alternative in found.alternatives if alternative.fix}
    same = {fix.edits for fix in offered} & fixes
    outcomes = [] if same == fixes else _outcomes(analysis, [fix for fix in offered if fix.edits not in same])
    for group, alternatives, cut_off in choices:
        for alternative in alternatives:
            if obstacle := alternative.means.obstacle:
                yield headline(group, alternative), OBSTACLES[obstacle]
            elif (
                alternative.fix and alternative.fix.edits not in same and not _is_among(analysis, alternative, outcomes)
            ):
                yield headline(group, alternative), alternative.fix
        if cut_off:
            yield "More ways to settle this", "this list is cut off; `hamletc resolve` can list more"


def _outcomes(analysis: Analysis, fixes: list[Fix]) -> list[list[Status]]:
    """A conflict's own fix may come to the same as an alternative by other statements."""
    check, outcomes = deadline(_SECONDS / 2, time.thread_time), []
    with suppress(OutOfTime):
        for edits in dict.fromkeys(fix.edits for fix in fixes):
            check()
            outcomes.append([argument.status for argument in with_edits(analysis, edits).framework.arguments])
    return outcomes


def _is_among(analysis: Analysis, alternative: Alternative, outcomes: list[list[Status]]) -> bool:
    return [alternative.statuses.get(a, a.status) for a in analysis.framework.arguments] in outcomes
