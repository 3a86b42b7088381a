"""The `sup` statements that settle an open conflict."""

from collections.abc import Iterable
from itertools import islice

from hamlet_core.argumentation.arguments import Argument
from hamlet_core.argumentation.status import Status
from hamlet_core.checks.subject import Subject
from hamlet_core.checks.wording import MAX_RELATED, named
from hamlet_core.explanation.wording import listed
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.syntax.diagnostic import Fix, append_lines
from hamlet_core.syntax.source import Source
from hamlet_core.syntax.tree import Kind

_MAX_SEARCHED = 200  # labels, when looking for a circle of preferences

_Pairs = dict[tuple[str, str], tuple[Rule, Rule]]  # winner and loser, as labels and as rules


class Settler:
    """Finds fixes, and remembers them, since both ends of a conflict offer the same ones."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._opposition = subject.opposition
        self._fixes: dict[tuple[Argument, ...], Fix | None] = {}
        self._waits: dict[Argument, bool] = {}

    def prefer(self, winners: tuple[Argument, ...]) -> Fix | None:
        """The fix after which all these undecided arguments are accepted, if a few preferences can do that."""
        if winners not in self._fixes:
            pairs = self._pairs(winners)
            self._fixes[winners] = preferring(pairs, self._subject.compilation.root) if pairs else None
        return self._fixes[winners]

    def waits(self, argument: Argument) -> bool:
        """Whether something other than a rival keeps the argument undecided, so that no preference lets it win."""
        if argument not in self._waits:
            premises = argument.derivation.premises
            if argument.rule.logic.kind is Kind.LIFT:
                unsure = self.waits(premises[0].best) or premises[1].status is not Status.ACCEPTED
            else:
                unsure = any(premise.status is not Status.ACCEPTED for premise in premises)
            self._waits[argument] = unsure or any(self._opposition.outright(argument, Status.UNDECIDED))
        return self._waits[argument]

    def _pairs(self, winners: tuple[Argument, ...]) -> _Pairs | None:
        pairs: _Pairs = {}
        task_wide = [winner.derivation.premises[0].best for winner in winners if winner.rule.logic.kind is Kind.LIFT]
        for winner in dict.fromkeys([*winners, *task_wide]):
            if len(self._opposition.equals(winner)) > MAX_RELATED or self.waits(winner):
                return None
            losers = list(islice(self._opposition.rebuttals(winner, Status.UNDECIDED), MAX_RELATED + 1))
            if len(losers) > MAX_RELATED or not all(self._outrank(winner, loser, pairs) for loser in losers):
                return None
        return pairs

    def _outrank(self, winner: Argument, loser: Argument, pairs: _Pairs) -> bool:
        """Add the pairs that put one of the loser's last rules below each of the winner's."""
        above = {rule.title: rule for rule in _last_rules(winner)}
        for rule in _last_rules(loser) if len(above) <= MAX_RELATED else ():
            if not self._is_above_any(rule.title, above, pairs):
                pairs.update({(label, rule.title): (other, rule) for label, other in above.items()})
                return True
        return False

    def _is_above_any(self, label: str, others: dict[str, Rule], pairs: _Pairs) -> bool:
        """Whether a new preference for one of the others would close a circle. In doubt, it would."""
        beats = self._subject.framework.preferences.beats
        reached, seen = [label], {label}
        for higher in reached:
            if higher in others or len(reached) > _MAX_SEARCHED:
                return True
            lower = {*beats.get(higher, ())[:_MAX_SEARCHED], *(loser for winner, loser in pairs if winner == higher)}
            reached += lower - seen
            seen |= lower
        return False


def preferring(pairs: _Pairs, root: Source) -> Fix | None:
    """The statements go in the file that has all the rules, or else in the one that brings them together."""
    above, below = zip(*pairs.values(), strict=True)
    first = above[0]
    shared = first.origin >= Origin.USER and all(rule.source is first.source for rule in (*above, *below))
    if not shared and any(rule.origin is Origin.POLICY for rule in below):
        return None
    source = first.source if shared else root
    edit = append_lines(source, [f"sup({winner}, {loser})." for winner, loser in pairs])
    return Fix(f"Prefer {_names(above)} to {_names(below)}", (edit,))


def _last_rules(argument: Argument) -> list[Rule]:
    return sorted((rule for rule, _ in argument.last), key=lambda rule: (rule.origin, rule.start))


def _names(rules: Iterable[Rule]) -> str:
    return listed(dict.fromkeys(map(named, rules)))
