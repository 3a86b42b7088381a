"""The graph for reading: one node for each rule, and one region of pipelines for each algorithm."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from hamlet_core.argumentation.arguments import Argument, Claim
from hamlet_core.argumentation.status import Status
from hamlet_core.compilation import DIRECTIVES, Compilation
from hamlet_core.explanation.causes import is_background, members
from hamlet_core.explanation.effect import rule_effect
from hamlet_core.explanation.wording import counted, listed, saying_all, scope_of
from hamlet_core.graph.parts import ATTACK_WORDS, Graph, about, add_edge, new_graph
from hamlet_core.knowledge.conditions import innermost
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.knowledge.vocabulary import CONSTRAINTS, VOCABULARY
from hamlet_core.space.space import Counts, Space
from hamlet_core.syntax.source import Source
from hamlet_core.syntax.terms import Compound, name_of, parts, show

MAX_RULES = 120
MAX_LINKS = 160  # between rules
MAX_REGIONS = 60
_FOLLOWED = 8  # links of one rule that draw other rules in with it, where not all rules fit

_ORIGINS = {Origin.LEARNED: "learned", Origin.POLICY: "policy", Origin.BUILT_IN: "from the data"}


class _Link(NamedTuple):
    """An attack on an argument, or support for it."""

    source: Argument
    target: Argument
    kind: str
    words: str = ""


def folded_graph(analysis: Compilation) -> Graph:
    """Declarations that simply stand are left out, and so are the least telling rules of a very large file."""
    graph = new_graph(analysis, full=False)
    wanted = _worth_drawing(analysis)
    rules, links = _within_limits(analysis, wanted)
    graph.graph["omitted"] = len(set(wanted) - set(rules))
    rules.sort(key=lambda rule: (analysis.program.order[rule.source], rule.start))
    linked = {rule for pair in links for rule in pair}
    boxes: dict[Rule | Source, list[Rule]] = {}
    for rule in rules:
        is_quiet = rule.origin is Origin.SHIPPED and rule not in linked and _simply_stands(analysis, rule)
        boxes.setdefault(rule.source if is_quiet else rule, []).append(rule)
    nodes = {f"rule{number}": box for number, box in enumerate(boxes.values(), 1)}
    ids = {rule: node for node, box in nodes.items() for rule in box}
    for node, box in nodes.items():
        graph.add_node(node, **(_of_rule(analysis, box[0]) if len(box) == 1 else _of_shipped(analysis, box)))
    for (source, target), between in links.items():
        attacks = [link for link in between if link.kind == "attack"]
        status = max(link.source.status for link in attacks or between)
        strongest = [link for link in attacks if link.source.status is status]
        is_partial = len({link.target for link in strongest}) < len(analysis.framework.by_rule[target])
        words = _attack_label(strongest, is_partial)
        add_edge(graph, ids[source], ids[target], "attack" if attacks else "support", status, words)
    regions = _add_regions(graph, analysis)
    for node, box in nodes.items() if regions else ():
        _attack_regions(graph, node, analysis, box, regions)
    return graph


def _worth_drawing(analysis: Compilation) -> list[Rule]:
    """Undecided rules first, then the user's own, then constraints."""
    by_rule, ranked = analysis.framework.by_rule, []
    for rule in analysis.program.rules:
        logic, arguments = rule.logic, by_rule.get(rule, ())
        is_own = rule.origin not in (Origin.SHIPPED, Origin.BUILT_IN)
        is_constraint = logic.name in CONSTRAINTS
        statuses = {argument.status for argument in arguments}
        has_a_say = logic.name not in VOCABULARY or logic.name in ("undercut", "isa") or bool(logic.premises)
        if logic.name not in DIRECTIVES and (
            statuses - {Status.ACCEPTED} or (is_constraint and (is_own or arguments)) or (is_own and has_a_say)
        ):
            ranked.append(((Status.UNDECIDED not in statuses, not arguments, not is_own, not is_constraint), rule))
    return [rule for _, rule in sorted(ranked, key=lambda entry: entry[0])]


def _within_limits(
    analysis: Compilation, wanted: list[Rule]
) -> tuple[list[Rule], dict[tuple[Rule, Rule], list[_Link]]]:
    """Each rule brings along those that decide its status, so that what is drawn makes sense by itself."""
    chosen: dict[Rule, None] = {}
    most = _FOLLOWED if len(wanted) > MAX_RULES else None
    for seed in wanted:
        queue = [seed]
        for rule in queue:
            if rule not in chosen and len(chosen) < MAX_RULES:
                chosen[rule] = None
                queue += [link.source.stated_by for link in islice(_links_to(analysis, rule), most)]
    rules: dict[Rule, None] = {}
    links: dict[tuple[Rule, Rule], list[_Link]] = {}
    waiting: dict[Rule, dict[tuple[Rule, Rule], list[_Link]]] = {rule: {} for rule in chosen}
    for rule in chosen:
        for link in _links_to(analysis, rule):
            if (source := link.source.stated_by) in chosen:
                waiting[rule if source in rules else source].setdefault((source, rule), []).append(link)
        if len(links) + len(waiting[rule]) > MAX_LINKS:
            break
        rules[rule] = None
        links |= waiting[rule]
    return list(rules), links


def _links_to(analysis: Compilation, rule: Rule) -> Iterator[_Link]:
    framework = analysis.framework
    arguments = framework.by_rule.get(rule, ())
    stated = [argument for argument in arguments if argument.rule is rule]
    for premise, argument in {p: a for a in stated for way in a.derivations for p in way.premises}.items():
        yield from (_Link(source, argument, "support") for source in members(premise) if not is_background(source))
    for argument in stated if rule.logic.name == "requires" else ():
        yield from (_Link(claim.best, argument, "support") for claim in _widening(analysis, argument))
    for argument in arguments:
        for attacker, kind in framework.defeats(argument):
            yield _Link(attacker, argument, "attack", ATTACK_WORDS[kind])


def _widening(analysis: Compilation, argument: Argument) -> Iterator[Claim]:
    """The `isa` that say which operators a `requires` speaks of."""
    hierarchy, claims = analysis.space.hierarchy, analysis.framework.claims
    subject, condition = parts(argument.conclusion)
    for name in map(name_of, (subject, *parts(innermost(condition)))):
        for parent in hierarchy.below(name):
            yield from (claims[Compound("isa", (child, parent))] for child in hierarchy.children.get(parent, ()))


def _attack_label(attacks: list[_Link], is_partial: bool) -> str:
    """What kind of attack it is, and about which algorithms where it is not on all that the rule says."""
    scopes = [scope_of(link.target) for link in attacks]
    where = [f"about {listed(dict.fromkeys(filter(None, scopes)), 3)}"] if is_partial and scopes and all(scopes) else []
    return ", ".join([*dict.fromkeys(link.words for link in attacks if link.words), *where])


def _simply_stands(analysis: Compilation, rule: Rule) -> bool:
    return all(argument.status is Status.ACCEPTED for argument in analysis.framework.by_rule[rule])


def _of_shipped(analysis: Compilation, rules: list[Rule]) -> dict[str, Any]:
    """One node for the rules of a shipped file that nothing touches, so that the user's own stand out."""
    source = rules[0].source
    use = next(rule for rule, included in analysis.program.includes.items() if included is source)
    lines = tuple(_of_rule(analysis, rule)["text"].removesuffix(" for every algorithm") for rule in rules)
    origin = f"{len(rules)} unopposed rules"
    return dict(about(use), kind="rule", status="accepted", title=source.name, text="", lines=lines, origin=origin)


def _of_rule(analysis: Compilation, rule: Rule) -> dict[str, Any]:
    effect, logic = rule_effect(analysis, rule), rule.logic
    own = [argument for argument in analysis.framework.by_rule.get(rule, ()) if argument.rule is rule]
    head = logic.head
    if own or logic.ground:
        says = saying_all(list(dict.fromkeys(argument.conclusion for argument in own)) or [head])
    else:
        says = f"concludes {show(head)}"
    # A shipped rule's premises only pick the algorithms, which its words name already, or ask about the data.
    asked = [*logic.premises, *logic.tests]
    if rule.origin is Origin.SHIPPED:
        asked = [test for test in logic.tests if any(isinstance(side, int | float) for side in test.args)]
    conditions = [*map(show, asked), *(f"nothing says {show(term)}" for term in logic.assumed)]
    notes = [f"if {listed(conditions, 4)}"] if conditions else []
    notes += [f"{status} for {listed(where, 3)}" for status, where in effect.exceptions.items()]
    origin = rule.source.name if rule.origin is Origin.SHIPPED else _ORIGINS.get(rule.origin, "")
    is_plain_fact = not rule.label and logic.name not in CONSTRAINTS
    return dict(
        about(rule),
        status="dormant" if effect.status is None else str(effect.status),
        title=show(head) if is_plain_fact else rule.label or "fact",
        text="" if is_plain_fact else says.replace("`", ""),
        note="; ".join(notes),
        origin=origin,
    )


def _add_regions(graph: Graph, analysis: Compilation) -> dict[str | None, str]:
    """The node of each algorithm. Under None is that of all pipelines, which task-wide rules attack."""
    space = analysis.space
    regions: dict[str | None, str] = {}
    for number, algorithm in enumerate([None, *space.algorithms[:MAX_REGIONS]] if space.algorithms else []):
        regions[algorithm] = f"region{number}"
        counts = space.counts(algorithm)
        title = show(algorithm) if algorithm else "all algorithms"
        text = counted(sum(counts), "pipeline")
        graph.add_node(regions[algorithm], kind="region", span=None, status=_best(counts), title=title, text=text)
        graph.nodes[regions[algorithm]].update(counts._asdict())
    return regions


def _best(counts: Counts) -> str:
    return next((status for status, count in counts._asdict().items() if count), str(Status.DEFEATED))


def _attack_regions(
    graph: Graph, node: str, analysis: Compilation, rules: list[Rule], regions: dict[str | None, str]
) -> None:
    """What bears on more than two algorithms gets one edge, to the region of all."""
    space, effects = analysis.space, [rule_effect(analysis, rule) for rule in rules]
    accepted, standing = (
        {claim for effect in effects for claim in effect.constraints(least)}
        for least in (Status.ACCEPTED, Status.UNDECIDED)
    )
    scope = {claim: _scopes(space, claim) for claim in standing}
    scopes = set[str | None]().union(*scope.values())
    is_wide = len(scopes) > 2 or None in scopes or not scopes <= regions.keys()
    for algorithm in [None] if is_wide else [name for name in regions if name in scopes]:
        firm, possible = (
            [claim for claim in claims if is_wide or algorithm in scope[claim]] for claims in (accepted, standing)
        )
        defeats = space.attacked(firm)[0]
        disputes = space.attacked(possible)[0] - defeats
        words = [f"{verb} {count:,}" for verb, count in (("defeats", defeats), ("disputes", disputes)) if count]
        status = Status.ACCEPTED if defeats or (firm and not disputes) else Status.UNDECIDED
        otherwise = "depends on the data" if any(effect.asks_the_data for effect in effects) else "no whole pipeline"
        add_edge(graph, node, regions[algorithm], "attack", status, ", ".join(words) or otherwise)


def _scopes(space: Space, claim: Claim) -> set[str | None]:
    """A `restrict` or a `requires` is about its operators, each of which has a region if it is an algorithm."""
    kind, items, scope, _ = space.constraints[claim]
    if kind == "requires" and (places := space.hierarchy.places(items[0])):
        return {operator for _, operator in places}
    return {items[0] if kind == "restrict" else scope}
