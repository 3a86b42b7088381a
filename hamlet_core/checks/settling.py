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
from hamlet_core.syntax.tree import Kind

_MAX_SEARCHED = 200  # labels, when looking for a circle of preferences

_Pairs = dict[tuple[str, str], tuple[Rule, Rule]]  # winner and loser, as labels and as rules


def prefer(subject: Subject, winners: list[Argument]) -> Fix | None:
    """The fix after which all these undecided arguments are accepted, if a few preferences can do that."""
    pairs: _Pairs = {}
    queue = dict.fromkeys(winners)
    queue |= {winner.derivation.premises[0].best: None for winner in winners if winner.rule.logic.kind is Kind.LIFT}
    for winner in queue:
        losers = list(islice(subject.opposition.rebuttals(winner, Status.UNDECIDED), MAX_RELATED + 1))
        if len(losers) > MAX_RELATED or waits(subject, winner):
            return None
        for loser in losers:
            if not _outrank(subject, winner, loser, pairs):
                return None
    if not pairs:
        return None
    rules = [rule for pair in pairs.values() for rule in pair]
    shared = rules[0].origin >= Origin.USER and all(rule.source is rules[0].source for rule in rules)
    if not shared and any(loser.origin is Origin.POLICY for _, loser in pairs.values()):
        return None
    title = f"Prefer {_names(pair[0] for pair in pairs.values())} to {_names(pair[1] for pair in pairs.values())}"
    source = rules[0].source if shared else subject.compilation.root
    return Fix(title, (append_lines(source, [f"sup({winner}, {loser})." for winner, loser in pairs]),))


def waits(subject: Subject, argument: Argument) -> bool:
    """Whether something other than a rival keeps the argument undecided, so that no preference lets it win."""
    if any(subject.opposition.outright(argument, Status.UNDECIDED)):
        return True
    premises = argument.derivation.premises
    if argument.rule.logic.kind is Kind.LIFT:
        return waits(subject, premises[0].best) or premises[1].status is not Status.ACCEPTED
    return any(premise.status is not Status.ACCEPTED for premise in premises)


def _outrank(subject: Subject, winner: Argument, loser: Argument, pairs: _Pairs) -> bool:
    """Add the pairs that put one of the loser's last rules below each of the winner's."""
    above = {rule.logic.label or "": rule for rule in _last_rules(winner)}
    for rule in _last_rules(loser) if len(above) <= MAX_RELATED else ():
        label = rule.logic.label or ""
        if not _outranks_any(subject, label, above, pairs):
            pairs.update({(higher, label): (other, rule) for higher, other in above.items()})
            return True
    return False


def _last_rules(argument: Argument) -> list[Rule]:
    return sorted((rule for rule, _ in argument.last), key=lambda rule: (rule.origin, rule.start))


def _outranks_any(subject: Subject, label: str, others: dict[str, Rule], pairs: _Pairs) -> bool:
    """Whether a new preference for one of the others would close a circle. In doubt, it would."""
    beats = subject.framework.preferences.beats
    reached = [label]
    for higher in reached:
        if higher in others or len(reached) > _MAX_SEARCHED:
            return True
        lower = [*beats.get(higher, ())[:_MAX_SEARCHED], *(loser for winner, loser in pairs if winner == higher)]
        reached += [name for name in lower if name not in reached]
    return False


def _names(rules: Iterable[Rule]) -> str:
    return listed(dict.fromkeys(map(named, rules)))
