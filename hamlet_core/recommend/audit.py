"""What the user's rules gain or cost. This alone trains defeated pipelines, and it keeps none of them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from hamlet_core.analysis import Analysis
from hamlet_core.argumentation.arguments import Claim
from hamlet_core.argumentation.status import Status
from hamlet_core.errors import HamletError
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.recommend.climbing import Climb, Climber, oppose
from hamlet_core.recommend.disputes import Dispute, disputes
from hamlet_core.recommend.fairness import is_fair
from hamlet_core.recommend.lab import Lab, score_of
from hamlet_core.recommend.records import Finding
from hamlet_core.recommend.sides import Side
from hamlet_core.recommend.verdicts import Best, Comparison, Verdict, store_audit
from hamlet_core.recommend.verification import Allowance, favoured
from hamlet_core.search.bench import Bench
from hamlet_core.search.records import Trial
from hamlet_core.search.wording import operators_in
from hamlet_core.space.region import Region
from hamlet_core.space.space import Space
from hamlet_core.syntax.terms import show
from hamlet_core.syntax.tree import Kind

MAX_RULES = 100
_MOST_DISPUTES = 20


class Weighing(NamedTuple):
    """An open conflict: each way to settle it, with the best that it allows, and the way that the data favours."""

    ways: dict[str, Best | None]
    favoured: Finding | None


class Audit(NamedTuple):
    """`verdicts` has one for each rule and, if there are several, a last one for them all."""

    metric: str
    trials: int
    verdicts: list[Verdict]
    conflicts: list[Weighing]


def subjects(analysis: Analysis, labels: Collection[str] = ()) -> list[Rule]:
    """The user's and the learned defeasible rules whose constraints stand: all, or these. Raises HamletError."""
    stating = (a.stated_by for c in analysis.space.constraints for a in c.arguments if a.status is Status.ACCEPTED)
    rules = {rule for rule in stating if rule.origin in (Origin.USER, Origin.LEARNED) and not _is_firm(rule)}
    if unfit := sorted(set(labels) - {rule.label for rule in rules}):
        raise HamletError(f"`{unfit[0]}` is not a defeasible rule of yours with an accepted constraint")
    rules = {rule for rule in rules if not labels or rule.label in labels}
    if len(rules) > MAX_RULES:
        raise HamletError(f"{len(rules):,} rules are too many to audit at once; name up to {MAX_RULES} with --rule")
    return [rule for rule in analysis.program.rules if rule in rules]


def audit(
    bench: Bench, rules: Sequence[Rule], allowance: Allowance, on_trial: Callable[[int], None] = lambda _: None
) -> Audit:
    """Search what the rules allow and what each alone defeats, with the same means, and store the comparison."""
    analysis, space = bench.analysis, bench.analysis.space
    firm = Side({name: space.region(name, filter(_must_hold, space.bearing_on(name))) for name in space.algorithms})
    lab = Lab(bench, firm.holds, keep=False)
    allowed = {name: _region(space, name, ()) for name in space.algorithms}
    groups = [(rule,) for rule in rules] + [tuple(rules)] * (len(rules) > 1)
    against = {group: list(_against(space, group, allowed)) for group in groups}
    kept = {
        name: Climb(name, Side({name: region}), 2) for name, region in allowed.items() if rules and not region.empty
    }
    conflicts = disputes(analysis, _MOST_DISPUTES)
    disputed = [(list(_split(one.side)), list(_split(other.side))) for one, other in conflicts]
    fronts = [*((list(kept.values()), group) for group in against.values()), *disputed]
    for one, other in (pair for front in fronts for pair in product(*front)):
        if one.algorithm == other.algorithm:
            oppose(one, other)
    climbs = list(dict.fromkeys(climb for front in fronts for side in front for climb in side))
    Climber(lab, climbs, allowance).run(lambda: on_trial(lab.trained))

    # Each side's best was picked from many, on these very rows.
    looks = max(1, lab.trained + len(lab.entries))
    verdicts = [_verdict(lab, group, own, kept, looks) for group, own in against.items()]
    weighings = [_weighing(lab, dispute, looks) for dispute in conflicts]
    findings = [weighing.favoured for weighing in weighings if weighing.favoured]
    store_audit(analysis, bench.run, verdicts, findings)
    return Audit(lab.metric, lab.trained, verdicts, weighings)


def _is_firm(rule: Rule) -> bool:
    return rule.logic.kind is not Kind.DEFEASIBLE or rule.origin is Origin.POLICY


def _must_hold(claim: Claim) -> bool:
    """Whether a fact, a strict rule or the policy states it, and is not defeated."""
    return any(_is_firm(a.stated_by) for a in claim.arguments if a.status is not Status.DEFEATED)


def _region(space: Space, algorithm: str, lifted: Collection[Rule]) -> Region:
    """What may be tried if these rules are set aside, and every other conclusion stays as it is."""

    def stands(claim: Claim) -> bool:
        return any(a.status is Status.ACCEPTED and a.stated_by not in lifted for a in claim.arguments)

    return space.region(
        algorithm, (claim for claim in space.bearing_on(algorithm) if stands(claim) or _must_hold(claim))
    )


def _against(space: Space, group: Collection[Rule], allowed: dict[str, Region]) -> Iterator[Climb]:
    for name in space.algorithms:
        stating = (a.stated_by for claim in space.bearing_on(name, Status.ACCEPTED) for a in claim.arguments)
        if any(rule in group for rule in stating) and not (wider := _region(space, name, group)).empty:
            yield Climb(name, Side({name: wider}, {name: allowed[name]}), 1 if len(group) == 1 else 2)


def _split(side: Side) -> Iterator[Climb]:
    return (Climb(name, side._replace(within={name: region}), 2) for name, region in side.within.items())


def _verdict(lab: Lab, group: Sequence[Rule], climbs: Sequence[Climb], kept: dict[str, Climb], looks: int) -> Verdict:
    def compared(algorithm: str | None, allowed: Trial | None, defeated: Trial | None) -> Iterator[Comparison]:
        if allowed and defeated:
            difference = lab.difference([(allowed, defeated)])
            winner, loser = (allowed, defeated) if difference.gain > 0 else (defeated, allowed)
            name = winner.configuration.pipeline.algorithm
            behind = [c for c in (climbs if winner is allowed else kept.values()) if c.algorithm == name]
            if not lab.is_clear([(winner, loser)], looks):
                word = "unclear"
            elif not all(is_fair(lab, winner, loser, climb.side) for climb in behind):
                word = "unproven"
            elif winner is defeated:
                word = "costs"
            else:
                word = "gains" if behind and _bears_on(lab.space, group, winner) else "harmless"
            sides = _described(allowed), _described(defeated)
            yield Comparison(algorithm, word, difference.gain, difference.interval(looks), *sides)

    found = list(compared(None, _best(kept.values()), _best(climbs)))
    for climb in (climb for climb in climbs if climb.algorithm in kept):
        found += compared(climb.algorithm, kept[climb.algorithm].best, climb.best)
    rule = group[0] if len(group) == 1 else None
    return Verdict(rule.title, show(rule.logic.head), found) if rule else Verdict(None, None, found)


def _bears_on(space: Space, group: Collection[Rule], winner: Trial) -> bool:
    """An order earns no credit for a pipeline that does not have two of its steps."""
    stated = (one for claim, one in space.constraints.items() if any(a.stated_by in group for a in claim.arguments))
    steps = set(winner.configuration.pipeline.steps)
    return any(one.kind != "mandatory_order" or len(steps.intersection(one.items)) > 1 for one in stated)


def _weighing(lab: Lab, dispute: Dispute, looks: int) -> Weighing:
    bests = {". ".join(map(show, option.terms)): lab.best(option.side.holds) for option in dispute}
    return Weighing(
        {way: _described(best) if best else None for way, best in bests.items()}, favoured(lab, dispute, looks)
    )


def _best(climbs: Iterable[Climb]) -> Trial | None:
    return max((climb.best for climb in climbs if climb.best), key=score_of, default=None)


def _described(trial: Trial) -> Best:
    return Best(operators_in(trial.configuration), score_of(trial))
