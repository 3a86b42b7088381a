"""The `sup` statements that count, and why the others do not."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterator
from itertools import pairwise

from hamlet_core.knowledge.program import Program
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.knowledge.vocabulary import LIFTED
from hamlet_core.syntax.diagnostic import Diagnostic, Fix, Label, deletion
from hamlet_core.syntax.terms import name_of, parts

Priorities = dict[tuple[str, str], Rule]  # winner and loser, and the statement
_MAX_PLACES = 8


def priorities(program: Program) -> tuple[Priorities, list[Diagnostic]]:
    """Those that outrank a policy, put a built-in rule first or lie on a cycle are errors, and are left out."""
    kept: Priorities = {}
    diagnostics, policy = [], Origin.POLICY
    for rule in program.stating("sup"):
        winner, loser = map(name_of, parts(rule.logic.head))
        losers = program.labels.get(loser)
        if winner in LIFTED and winner not in program.labels:
            message = f"the built-in rule `{winner}` can only stand on the right of `sup`"
            advice = "a lifted rule is as strong as the task-wide rule, so name that rule's label"
            diagnostics.append(Diagnostic("malformed", "error", message, rule.argument_span(0), help=advice))
        elif losers and losers[0].origin is policy and rule.origin is not policy:
            message = f"`{loser}` belongs to the policy, so nothing may outrank it"
            related = (Label(losers[0].span, "the policy's rule"),)
            fixes = (Fix("Remove this `sup`", (deletion(rule.span),)),)
            diagnostics.append(Diagnostic("policy", "error", message, rule.head_span, related=related, fixes=fixes))
        else:
            kept.setdefault((winner, loser), rule)
    if has_cycle(kept):
        diagnostics += _remove_cycles(kept)
    return kept, diagnostics


def has_cycle(pairs: Collection[tuple[Hashable, Hashable]]) -> bool:
    """Whether the pairs, each a winner and a loser, lead round in a circle."""
    # graphlib and networkx would each cost more here, at every keystroke, than the rest of this module.
    beats: dict[Hashable, list[Hashable]] = {}
    for winner, loser in pairs:
        beats.setdefault(winner, []).append(loser)
    above = Counter(loser for _, loser in pairs)
    free = [label for label in beats if label not in above]
    for label in free:
        for loser in beats.pop(label, ()):
            above[loser] -= 1
            if not above[loser]:
                free.append(loser)
    return bool(beats)


def _remove_cycles(pairs: Priorities) -> Iterator[Diagnostic]:
    import networkx as nx

    graph = nx.DiGraph(list(pairs))
    for labels in nx.strongly_connected_components(graph):
        if edges := [(winner, loser) for winner in labels for loser in graph[winner] if loser in labels]:
            last = max(edges, key=lambda edge: (pairs[edge].origin, pairs[edge].start))
            cycle = [last[0], *nx.shortest_path(graph, last[1], last[0])]
            yield _cycle(cycle, pairs)
            for edge in edges:
                del pairs[edge]


def _cycle(labels: list[str], pairs: Priorities) -> Diagnostic:
    closing, *others = (pairs[edge] for edge in pairwise(labels[:_MAX_PLACES]))
    shown = labels if len(labels) <= _MAX_PLACES else [*labels[: _MAX_PLACES - 1], "…", labels[-1]]
    return Diagnostic(
        "sup-cycle",
        "error",
        f"`{labels[0]}` is preferred to itself",
        closing.head_span,
        "this closes the circle",
        tuple(Label(rule.head_span, "part of the circle") for rule in others),
        (" > ".join(shown),),
        "remove one of these statements",
        (Fix("Remove this `sup`", (deletion(closing.span),)),),
    )
