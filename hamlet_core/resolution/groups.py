"""The groups of open conflicts. How one is settled has no bearing on another."""

from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from hamlet_core.argumentation.arguments import Argument, Claim
from hamlet_core.argumentation.framework import Framework, Labeller
from hamlet_core.argumentation.grounded import Support, label
from hamlet_core.argumentation.status import Status
from hamlet_core.compilation import Compilation
from hamlet_core.knowledge.rules import Rule
from hamlet_core.resolution.supports import Pieces, Supports, remainder, ties

_GIVEN = 0  # a node that always stands. The others count from 1, and the negative of each is its gate.

Labelling = dict[Argument, Status]


@dataclass(frozen=True, eq=False, repr=False)
class Group:
    """Undecided arguments that attacks, premises, `sup` statements or shared labels join."""

    framework: Framework
    nodes: dict[Argument, int] = field(default_factory=dict)
    supports: Supports = field(default_factory=list)
    gates: Supports = field(default_factory=list)  # a node's gate stands once only rivals keep the node in doubt
    contested: list[Argument] = field(default_factory=list)  # those that a preference could help against a rival
    labels: list[str] = field(default_factory=list)  # of their last links, and those that `sup` ties to them

    @cached_property
    def rules(self) -> dict[Rule, list[Argument]]:
        """The arguments that each rule has here, in the order of the text."""
        grouped: dict[Rule, list[Argument]] = {}
        for argument in self.nodes:
            grouped.setdefault(argument.stated_by, []).append(argument)
        return grouped

    @property
    def opening(self) -> "Position":
        """Where the grounded labelling stops."""
        return Position(self, self.supports + self.gates)


class Position:
    """What is still open in a group after some arguments have been let win."""

    def __init__(self, group: Group, supports: Supports) -> None:
        self.group = group
        self.supports = supports
        self.open = frozenset([node for node, _, _ in supports])
        self._members: dict[Claim, list[Argument]] = {}
        for argument, node in group.nodes.items():
            if node in self.open:
                self._members.setdefault(argument.claim, []).append(argument)

    @property
    def ready(self) -> list[Argument]:
        """The undecided arguments that need only be stronger than their rivals."""
        nodes = self.group.nodes
        return [a for a in self.group.contested if nodes[a] in self.open and -nodes[a] not in self.open]

    def opposing(self, claim: Claim) -> Iterator[list[Argument]]:
        """The undecided arguments for each conclusion that conflicts with this one."""
        return (self._members[rival] for rival in self.group.framework.rivals[claim] if rival in self._members)

    def after(self, winners: Collection[Argument]) -> tuple["Position", dict[int, Status]]:
        """What is left once these are accepted and their rivals defeated, and the labels of all that was open."""
        nodes = self.group.nodes
        rivals = {members[0].claim for claim in {w.claim for w in winners} for members in self.opposing(claim)}
        losers = {nodes[argument] for claim in rivals for argument in self._members[claim]}
        supports = [support for support in self.supports if support[0] not in losers]
        supports += [(node, (), (_GIVEN,)) for node in losers]
        supports += [(node, (), ()) for node in {_GIVEN, *(nodes[winner] for winner in winners)}]
        labels = label(supports)
        return Position(self.group, remainder(supports, labels)), labels


def find_groups(compilation: Compilation) -> list[Group]:
    """In the order of the text."""
    framework = compilation.framework
    order = compilation.program.order
    undecided = [argument for argument in framework.arguments if argument.status is Status.UNDECIDED]
    if not undecided:
        return []
    undecided.sort(key=lambda argument: (order[argument.stated_by.source], argument.stated_by.start))
    labeller = Labeller(framework, framework.ordering)
    left = remainder(labeller.supports, labeller.labels)
    number = {node: at for at, node in enumerate(dict.fromkeys(node for node, _, _ in left), 1)}
    nodes = {argument: number[labeller.nodes[argument]] for argument in undecided}
    opposed = {
        claim for claim, rivals in framework.rivals.items() if any(r.status is not Status.DEFEATED for r in rivals)
    }
    contested = [argument for argument in undecided if argument.last and argument.claim in opposed]
    gates = remainder(_gates(labeller, {labeller.nodes[a]: a for a in contested}), labeller.labels)

    supports = _numbered(left, number)
    passed = {node for node, needs, against in gates if not needs and not against}
    last_links = [(nodes[argument], rule.title) for argument in contested for rule, _ in argument.last]
    pieces = Pieces(chain(ties(supports), last_links, compilation.priorities))
    groups: dict[Hashable, Group] = {}
    for argument, node in nodes.items():
        if (piece := pieces.of(node)) not in groups:
            groups[piece] = Group(framework)
        groups[piece].nodes[argument] = node
    for support in supports:
        groups[pieces.of(support[0])].supports.append(support)
    for node, needs, against in _numbered([gate for gate in gates if gate[0] not in passed], number):
        groups[pieces.of(node)].gates.append((-node, needs, against))
    for argument in contested:
        groups[pieces.of(nodes[argument])].contested.append(argument)
    for name in sorted({*(name for _, name in last_links), *chain(*compilation.priorities)}):
        if group := groups.get(pieces.of(name)):
            group.labels.append(name)
    return list(groups.values())


def _gates(labeller: Labeller, arguments: dict[Hashable, Argument]) -> Iterator[Support[Hashable]]:
    """The supports that the nodes would have if nothing rebutted them."""
    framework = labeller.framework
    for node, argument in arguments.items():
        outright = [*framework.undercutting(argument), *framework.one_way.get(argument.claim, ())]
        for premises, assumed in argument.derivations:
            refuting = [framework.claims[term] for term in assumed if term in framework.claims]
            yield node, list(map(labeller.node, premises)), list(map(labeller.node, outright + refuting))


def _numbered(supports: list[Support[Hashable]], number: dict[Hashable, int]) -> Supports:
    """In a fixed order, so that a group with too many alternatives lists the same ones each time."""
    return sorted(
        (number[node], sorted([number[n] for n in needs]), sorted([number[n] for n in against]))
        for node, needs, against in supports
    )
