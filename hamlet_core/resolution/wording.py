"""Alternatives in words and as JSON."""

from collections.abc import Iterator
from typing import Any

from hamlet_core.argumentation.arguments import Argument
from hamlet_core.argumentation.status import Status
from hamlet_core.checks.wording import named
from hamlet_core.explanation.causes import unlifted
from hamlet_core.explanation.tree import Reason
from hamlet_core.explanation.wording import MAX_NAMED, cases, counted, listed, place, saying_all
from hamlet_core.knowledge.rules import Rule
from hamlet_core.resolution.alternatives import Alternative, Choice
from hamlet_core.resolution.groups import Group
from hamlet_core.resolution.preferring import Obstacle
from hamlet_core.search.leaderboard import Entry
from hamlet_core.search.wording import figure, operators_in
from hamlet_core.syntax.terms import show

_IN_A_MENU = 4  # names
_NONE_CAN = "no preference can bring this about"
OBSTACLES: dict[Obstacle, str] = {
    "policy": f"{_NONE_CAN}: it would have to outrank the policy",
    "side-effect": "no preferences were found for just this: those that it needs would change other statuses too",
    "circle": f"{_NONE_CAN}: some rule would have to be preferred to itself",
    "outright": f"{_NONE_CAN}: it turns on an undercut, an assumption or a one-way conflict",
    "limit": "no preferences for this were found before the search was cut off",
}


def tree(choice: Choice, title: str, metric: str) -> Reason:
    """The group's rules, and under them each alternative."""
    group, alternatives, cut_off = choice
    lines = [
        Reason(f"{named(rule)} {_saying(own)}", place(rule)) for rule, own in list(group.rules.items())[:MAX_NAMED]
    ]
    if len(group.rules) > MAX_NAMED:
        lines[-1] = Reason(f"and {len(group.rules) - MAX_NAMED + 1:,} more rules")
    for number, alternative in enumerate(alternatives, 1):
        lines.append(Reason(f"alternative {number}", children=tuple(_details(group, alternative, metric))))
    if cut_off:
        lines.append(Reason(f"cut off: {cut_off}; settle one of these conflicts and ask again, or see --help"))
    elif not alternatives:
        lines.append(Reason("no alternative: none of these can stand its ground, so change or remove a rule"))
    return Reason(title, children=tuple(lines))


def headline(group: Group, alternative: Alternative) -> str:
    """One line, for a menu."""
    accepted, defeated = (_rules_with(group, alternative, s, _IN_A_MENU) for s in (Status.ACCEPTED, Status.DEFEATED))
    score = f"; best at stake {figure(best.score)}" if (best := alternative.best_at_stake) else ""
    return f"Accept {accepted}{f', not {defeated}' if defeated else ''}: {_remaining(alternative)}{score}"


def as_json(choice: Choice) -> dict[str, Any]:
    """As `hamletc resolve --json` prints a group."""
    group = choice.group
    return {
        "rules": [_rule_as_json(rule) for rule in group.rules],
        "alternatives": [_alternative_as_json(alternative) for alternative in choice.alternatives],
        "cut_off": choice.cut_off,
    }


def _rules_with(group: Group, alternative: Alternative, status: Status, most: int = MAX_NAMED) -> str:
    """The rules that get this status, as in "`scale` (for dt) and `trees`"."""
    words = []
    for rule, arguments in group.rules.items():
        if these := [argument for argument in arguments if alternative.statuses[argument] is status]:
            is_whole = len(these) == len(group.framework.by_rule[rule])
            words.append(named(rule) if is_whole else f"{named(rule)} (for {listed(_cases(these), most)})")
    return listed(dict.fromkeys(words), most)


def _remaining(alternative: Alternative) -> str:
    """How many pipelines are not defeated."""
    if alternative.pipelines is None:
        return "the pipelines were not counted"
    accepted, undecided, _ = alternative.pipelines
    total = accepted + undecided
    return f"{counted(total, 'pipeline')} remain{'s' * (total == 1)}" if total else "no pipeline remains"


def _statements(alternative: Alternative) -> list[str]:
    """What to add to the file."""
    return [f"sup({winner}, {loser})." for winner, loser in alternative.means.pairs]


def _saying(arguments: list[Argument]) -> str:
    return saying_all(list(dict.fromkeys(unlifted(argument).conclusion for argument in arguments)))


def _cases(arguments: list[Argument]) -> dict[str, None]:
    return dict.fromkeys(cases(arguments).values())


def _details(group: Group, alternative: Alternative, metric: str) -> Iterator[Reason]:
    for status in reversed(Status):
        if rules := _rules_with(group, alternative, status):
            yield Reason(f"{status}: {rules}")
    undecided = alternative.pipelines.undecided if alternative.pipelines else 0
    yield Reason(_remaining(alternative) + (f", {undecided:,} of them still undecided" if undecided else ""))
    if best := alternative.best:
        yield Reason(f"best {metric} so far: {_trial(best)}")
    if (at_stake := alternative.best_at_stake) and at_stake is not best:
        yield Reason(f"best that another alternative would lose: {_trial(at_stake)}")
    pairs, smallest, obstacle = alternative.means
    if obstacle:
        yield Reason(OBSTACLES[obstacle])
    else:
        shown = " ".join(_statements(alternative)[: 2 * MAX_NAMED])
        more = f" and {len(pairs) - 2 * MAX_NAMED:,} more, which --json lists" if len(pairs) > 2 * MAX_NAMED else ""
        yield Reason(f"add `{shown}`{more}{'' if smallest else ' (fewer might do)'}")


def _trial(entry: Entry) -> str:
    return f"{figure(entry.score)}, by {operators_in(entry.configuration)}"


def _rule_as_json(rule: Rule) -> dict[str, Any]:
    return {"rule": rule.title, "file": rule.source.name, "line": rule.source.position(rule.start)[0] + 1}


def _alternative_as_json(alternative: Alternative) -> dict[str, Any]:
    statuses, (_, smallest, obstacle), _, pipelines, best, at_stake = alternative
    merged: dict[tuple[str, str], Status] = {}
    for argument, status in statuses.items():
        key = argument.stated_by.title, show(argument.conclusion)
        merged[key] = max(status, merged.get(key, status))
    return {
        "arguments": [{"rule": rule, "conclusion": said, "status": str(s)} for (rule, said), s in merged.items()],
        "pipelines": pipelines and pipelines._asdict(),
        "best": best and best.as_json(),
        "best_at_stake": at_stake and at_stake.as_json(),
        "sup": None if obstacle else _statements(alternative),
        "smallest": smallest,
        "obstacle": obstacle,
    }
