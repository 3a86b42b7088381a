"""A group's preferred extensions, from the general solver.

The solver knows only attacks. So "this node is lacking" becomes an argument, which the node attacks and which attacks
whatever needs the node. That keeps the graph as small as the compiler's, with no edge for each pair of rivals.
"""

from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import chain

from hamlet_core.abstract import Framework, Solver
from hamlet_core.abstract.limits import Check, OutOfTime
from hamlet_core.argumentation.arguments import Argument, Claim
from hamlet_core.argumentation.grounded import Support
from hamlet_core.argumentation.status import Status
from hamlet_core.errors import LimitError
from hamlet_core.explanation.wording import counted
from hamlet_core.knowledge.priorities import has_cycle
from hamlet_core.resolution.groups import Group, Labelling, Position
from hamlet_core.resolution.supports import Supports

MAX_UNROLLED = 200_000  # supports
_MOST_FAVOURED = 4  # rules


def preferred(group: Group, most: int, check: Check) -> tuple[list[Labelling], str | None]:
    """At most that many and, unless they are all, why not."""
    found: dict[tuple[Status, ...], Labelling] = {}
    try:
        for labelling in chain(_one_sided(group, check), _completions(group.opening, {}, check)):
            key = tuple(labelling.values())
            if len(found) == most and key not in found:
                return list(found.values()), f"there are more than {counted(most, 'alternative')}"
            found[key] = labelling
    except OutOfTime:
        return list(found.values()), "the time ran out"
    except LimitError as error:
        return list(found.values()), str(error)
    return list(found.values()), None


def _one_sided(group: Group, check: Check) -> Iterator[Labelling]:
    """Those in which a rule with many conflicts wins wherever it can, or loses.

    Two rules that clash in n cases have 2 ** n extensions, and these are the two that a `sup` can bring about.
    They come first, so that a list that is cut off still has them.
    """
    busiest = Counter(argument.stated_by for argument in group.contested).most_common(_MOST_FAVOURED)
    sides = [set(group.rules[rule]) for rule, conflicts in busiest if conflicts > 1]
    rivals = group.framework.rivals
    opposed = [{rival for claim in {a.claim for a in side} for rival in rivals.get(claim, ())} for side in sides]
    opponents = [{a for a in group.contested if a.claim in claims} for claims in opposed]
    for favourite in (*sides, *opponents):
        position, labels = group.opening, dict[int, Status]()
        for side in (favourite, *sides):
            while winners := _unbeaten(position, [argument for argument in position.ready if argument in side]):
                check()
                position, fresh = position.after(winners)
                labels |= fresh
        yield next(_completions(position, labels, check))


def _unbeaten(position: Position, arguments: list[Argument]) -> list[Argument]:
    """Those that can stand together, each defeating its rivals. Some preferred extension holds them all."""
    framework, chosen = position.group.framework, dict[Claim, Argument]()
    strength = framework.ordering.strength
    for argument in {(a.claim, strength(a)): a for a in arguments}.values():
        opposing = list(position.opposing(argument.claim))
        is_apart = all(
            members[0].claim not in chosen and members[0].claim is not argument.claim for members in opposing
        )
        if is_apart and not any(framework.ordering.is_weaker(argument, a) for members in opposing for a in members):
            chosen[argument.claim] = argument
    return list(chosen.values())


def _completions(position: Position, labels: dict[int, Status], check: Check) -> Iterator[Labelling]:
    supports = [support for support in position.supports if support[0] > 0]
    attacks = list(dict.fromkeys(_attacks(_without_circles(supports))))
    arguments = [*(node for node, _, _ in supports), *(end for attack in attacks for end in attack)]
    for extension in Solver(Framework.of(arguments, attacks), check=check).extensions():
        found = {target: Status.DEFEATED for attacker, target in attacks if attacker in extension}
        found |= dict.fromkeys(extension, Status.ACCEPTED)
        yield {a: found.get(node, labels.get(node, Status.UNDECIDED)) for a, node in position.group.nodes.items()}


def _attacks(supports: list[Support[Hashable]]) -> Iterator[tuple[Hashable, Hashable]]:
    ways = Counter(node for node, _, _ in supports)
    for index, (node, needs, against) in enumerate(supports):
        way = node
        if ways[node] > 1:
            yield ("lacking", node), node
            if len(needs) == 1 and not against and all(needed in ways for needed in needs):
                yield from ((needed, ("lacking", node)) for needed in needs)
                continue
            way = "way", index
            yield way, ("lacking", node)
        yield from ((other, way) for other in against)
        for needed in needs:
            yield ("lacking", needed), way
            if ways[needed] == 1:
                yield needed, ("lacking", needed)


def _without_circles(supports: Supports) -> list[Support[Hashable]]:
    """Nodes that only need each other would hold each other up. So a circle of n nodes is unrolled n times."""
    needing = [(node, needed) for node, needs, _ in supports for needed in needs]
    if not has_cycle(needing):
        return list(supports)
    import networkx as nx

    circle_of = {node: circle for circle in nx.strongly_connected_components(nx.DiGraph(needing)) for node in circle}
    if sum(len(circle_of.get(node, ())) for node, _, _ in supports) > MAX_UNROLLED + len(supports):
        raise LimitError("too many of its rules rest on each other in a circle")
    unrolled: list[Support[Hashable]] = []
    for node, needs, against in supports:
        circle = circle_of.get(node, {node})
        for depth in range(0 if circle.isdisjoint(needs) else 1, len(circle)):
            lower = [(needed, depth - 1) if needed in circle else needed for needed in needs]
            unrolled.append((node if depth == len(circle) - 1 else (node, depth), lower, against))
    return unrolled
