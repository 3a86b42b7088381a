"""What would get something accepted. Each piece of advice is tried on a copy of the rules before it is given."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from hamlet_core.analysis import Analysis, with_edits
from hamlet_core.argumentation.arguments import Argument
from hamlet_core.argumentation.status import Status
from hamlet_core.explanation.causes import members
from hamlet_core.explanation.tree import Reason, Remedy
from hamlet_core.explanation.wording import code, name
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.syntax.diagnostic import Edit, Fix, append_lines
from hamlet_core.syntax.source import Span
from hamlet_core.syntax.terms import negate, show
from hamlet_core.syntax.tree import Kind

MAX_ROUNDS = 4  # getting one rule out of the way may bring back another, which it had defeated
MAX_MOVES = 12
_MAX_PRUNED = 2_000  # statements
_MAX_SEARCHED = 200
_EDITABLE = (Origin.USER, Origin.LEARNED)


class Blocker(NamedTuple):
    """An argument in the way, and those that it would do no harm to prefer to it or to what it rests on."""

    argument: Argument
    may_win: Callable[[Argument], bool]


# What is still in the way under some version of the rules: nothing once the subject is accepted,
# and None where the subject can no longer be had.
Goal = Callable[[Analysis], list[Blocker] | None]


class _Change(NamedTuple):
    """Add the statement `text` or, with a span, remove what is there."""

    text: str
    span: Span | None = None
    why: str = ""


_Move = tuple[_Change, ...]  # what gets one blocker out of the way
_Strategy = Callable[[Analysis, Blocker], list[_Change]]


def remedies(analysis: Analysis, goal: Goal) -> tuple[Remedy, ...]:
    """Up to two ways: one that keeps the rules and settles their conflicts anew, and one that removes rules."""
    attempts = [_attempt(analysis, goal, way) for way in ((_prefer, _except, _remove), (_remove, _except))]
    if not any(attempts):  # where very many rules say the same, one statement can still answer them all
        attempts = [_attempt(analysis, goal, (_overrule, _remove))]
    return tuple({remedy.fix.edits: remedy for remedy in attempts if remedy}.values())


def _attempt(analysis: Analysis, goal: Goal, strategies: tuple[_Strategy, ...]) -> Remedy | None:
    """Deal with each blocker by the first strategy that has a move, until none is left."""
    moves: list[_Move] = []
    trial = analysis
    for _ in range(MAX_ROUNDS):
        blockers = (goal(trial) or [])[:_MAX_SEARCHED]
        found = (next(filter(None, (strategy(trial, blocker) for strategy in strategies)), []) for blocker in blockers)
        fresh = [
            move for move in dict.fromkeys(_rebased(analysis, move) for move in found) if move and move not in moves
        ]
        moves += fresh
        if not fresh or len(moves) > MAX_MOVES:
            return None
        trial = _tried(analysis, moves)
        if _succeeds(analysis, trial, goal):
            return _pruned(analysis, goal, moves, trial)
    return None


def _pruned(analysis: Analysis, goal: Goal, moves: list[_Move], trial: Analysis) -> Remedy:
    """One move can make another needless. Finding out takes an analysis each, which a huge file is spared."""
    for move in moves[::-1] if len(analysis.program.rules) <= _MAX_PRUNED else ():
        fewer = [other for other in moves if other is not move]
        if fewer and _succeeds(analysis, shorter := _tried(analysis, fewer), goal):
            moves, trial = fewer, shorter
    steps = tuple(map(_step, _changes(moves)))
    fix = Fix("; ".join(step.text for step in steps), _edits(analysis, moves, lambda _: ""))
    return Remedy(steps, fix, trial.space.counts().accepted)


def _tried(analysis: Analysis, moves: list[_Move]) -> Analysis:
    # Blanking a statement keeps the offsets of all others, so the next round's spans fit the original text.
    return with_edits(analysis, _edits(analysis, moves, lambda span: " " * len(span.text)))


def _rebased(analysis: Analysis, changes: list[_Change]) -> _Move:
    """The changes with their spans in the original text. Empty if one would take back what a move added."""
    originals = {source.name: source for source in analysis.program.sources}
    move = tuple(c._replace(span=c.span and c.span._replace(source=originals[c.span.source.name])) for c in changes)
    return () if any(c.span and c.span.end > len(c.span.source.text) for c in move) else move


def _succeeds(analysis: Analysis, trial: Analysis, goal: Goal) -> bool:
    before, after = ({(d.code, d.message) for d in a.diagnostics if d.severity == "error"} for a in (analysis, trial))
    return trial.complete and after <= before and goal(trial) == []


def _changes(moves: list[_Move]) -> list[_Change]:
    return list({change.span or change.text: change for move in moves for change in move}.values())


def _edits(analysis: Analysis, moves: list[_Move], filler: Callable[[Span], str]) -> tuple[Edit, ...]:
    added = [change.text for change in _changes(moves) if not change.span]
    removed = [Edit(change.span, filler(change.span)) for change in _changes(moves) if change.span]
    return (*removed, append_lines(analysis.root, added)) if added else tuple(removed)


def _step(change: _Change) -> Reason:
    text = f"remove {change.text}" if change.span else f"add `{change.text}`"
    return Reason(f"{text}, {change.why}" if change.why else text, change.span)


def _prefer(analysis: Analysis, blocker: Blocker) -> list[_Change]:
    """Let a rule that is already there win against the blocker, or against something that it rests on."""
    framework = analysis.framework
    for loser in _resting_on(blocker.argument):
        beatable = sorted(rule.title for rule, _ in loser.last if rule.origin is not Origin.POLICY)
        rivals = (a for claim in framework.rivals.get(loser.claim, ()) for a in claim.arguments)
        # The user's own rival before a shipped one that says the same: theirs is the dispute that they can see.
        for winner in sorted(islice(rivals, _MAX_SEARCHED if beatable else 0), key=lambda a: -a.stated_by.origin):
            labels = sorted({rule.title for rule, _ in winner.last})
            is_sound = all(premise.status is not Status.DEFEATED for premise in winner.derivation.premises)
            if not labels or beatable[0] in labels or not is_sound or framework.undercutting(winner):
                continue
            if not blocker.may_win(winner) or framework.ordering.is_weaker(loser, winner):
                continue
            chains = filter(None, (framework.preferences.chain(beatable[0], label) for label in labels))
            contrary = [analysis.priorities[chain[-2], chain[-1]] for chain in chains]
            if all(sup.origin in _EDITABLE for sup in contrary):
                why = f"so that {name(winner.stated_by)} wins over {name(loser.stated_by)}"
                added = [_Change(f"sup({label}, {beatable[0]}).", why=why) for label in labels]
                return [*map(_removal, contrary), *added]
    return []


def _except(analysis: Analysis, blocker: Blocker) -> list[_Change]:
    """Overrule a rule that says more than needs to go, or that is not the user's to remove."""
    argument, rule = blocker.argument, blocker.argument.stated_by
    is_whole = len(analysis.framework.by_rule[rule]) == 1
    if not argument.last or rule.origin is Origin.POLICY or (is_whole and rule.origin in _EDITABLE):
        return []
    if is_whole and rule.logic.kind is Kind.DEFEASIBLE and len(analysis.program.labels[rule.title]) == 1:
        return [_Change(f"undercut({rule.label}).", why=f"which switches {name(rule)} off")]
    return [change._replace(why=f"as an exception to {name(rule)}") for change in _overrule(analysis, blocker)]


def _overrule(analysis: Analysis, blocker: Blocker) -> list[_Change]:
    """State the opposite as a fact, which wins over every defeasible rule."""
    argument = blocker.argument
    if not argument.last or any(a.stated_by.origin is Origin.POLICY for a in argument.claim.arguments):
        return []
    return [_Change(f"{show(negate(argument.conclusion))}.", why="which overrules the rules that say otherwise")]


def _remove(analysis: Analysis, blocker: Blocker) -> list[_Change]:
    """Remove the rule, and the `sup` statements that would be left naming nothing."""
    rule = blocker.argument.stated_by
    if rule.origin not in _EDITABLE:
        return []
    is_last = len(analysis.program.labels.get(rule.label or "", ())) == 1
    naming = [sup for pair, sup in analysis.priorities.items() if is_last and rule.label in pair]
    return [_removal(rule), *(_removal(sup) for sup in naming if sup.origin in _EDITABLE)]


def _removal(rule: Rule) -> _Change:
    return _Change(name(rule) if rule.label else code(rule.logic.head), rule.span)


def _resting_on(argument: Argument) -> Iterator[Argument]:
    """The argument, and the nearest of those under it that are not defeated."""
    queue = [argument]
    for found in queue:
        yield found
        for premise in found.derivation.premises:
            room = _MAX_SEARCHED - len(queue)
            queue += [a for a in members(premise)[:room] if a.status is not Status.DEFEATED and a not in queue]
