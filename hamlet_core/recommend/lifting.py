"""Which rules an audit may set aside, and which pipelines that lets in."""

from collections.abc import Collection, Sequence

from hamlet_core.analysis import Analysis
from hamlet_core.argumentation.arguments import Claim
from hamlet_core.argumentation.status import Status
from hamlet_core.errors import HamletError
from hamlet_core.explanation.wording import listed
from hamlet_core.knowledge.rules import Origin, Rule
from hamlet_core.recommend.screening import attacks
from hamlet_core.recommend.sides import Side
from hamlet_core.space.configuration import Configuration
from hamlet_core.space.region import Region
from hamlet_core.space.requirements import asks_the_data
from hamlet_core.space.space import Space
from hamlet_core.syntax.tree import Kind

MAX_RULES = 100


def subjects(analysis: Analysis, labels: Collection[str] = ()) -> list[Rule]:
    """The user's and the learned defeasible rules whose constraints stand: all, or these. Raises HamletError."""
    stating = {rule for claim in analysis.space.constraints for rule in _upholders(claim)}
    own = (rule for rule in analysis.program.rules if rule.origin in (Origin.USER, Origin.LEARNED))
    rules = [rule for rule in own if rule in stating and not _is_firm(rule)]
    fit = dict.fromkeys(rule.label for rule in rules)
    for label in (label for label in labels if label not in fit):
        choice = f"; choose from {listed(f'`{other}`' for other in fit)}" if fit else ""
        raise HamletError(f"{_unfit(analysis, label)}{choice}")
    rules = [rule for rule in rules if not labels or rule.label in labels]
    if len(rules) > MAX_RULES:
        raise HamletError(f"{len(rules):,} rules are too many to audit at once; name up to {MAX_RULES} with --rule")
    return rules


class Lifting:
    """The space with some of these rules set aside. Every other conclusion stays as it is."""

    def __init__(self, space: Space, rules: Sequence[Rule]) -> None:
        self._space, self._rules = space, rules
        self._upholders = {claim: _upholders(claim) for claim in space.constraints}
        self._firm = set(filter(_must_hold, space.constraints))
        self._claims = {rule: [c for c in space.constraints if rule in self._upholders[c]] for rule in rules}
        self.firm = Side(
            {name: space.region(name, self._firm.intersection(space.bearing_on(name))) for name in space.algorithms}
        )
        self.allowed = {name: self._region(name, ()) for name in space.algorithms}
        self.free = Space(space.declared, {c: one for c, one in space.constraints.items() if self._stands(c, rules)})

    def together(self) -> Side:
        """What the rules defeat between them."""
        return self._between(self._rules, ())

    def defeated_by(self, rule: Rule) -> Side:
        """What it alone defeats. Where other audited rules defeat all that too, the fewest of those go with it."""
        names, cover = self._touched([rule]), [other for other in self._rules if other is not rule]
        name = next((name for name in names if self._bites(rule, name, cover)), None)
        if name is None or any(self._bites(rule, name, ()) for name in names):
            return self._between([rule], ())
        for other in cover:
            if self._bites(rule, name, rest := [kept for kept in cover if kept is not other]):
                cover = rest
        return self._between([rule], cover)

    def broken_by(self, configuration: Configuration) -> list[Rule]:
        """The audited rules that defeat it."""
        name = configuration.pipeline.algorithm
        return [rule for rule in self._rules if not self._space.region(name, self._claims[rule]).allows(configuration)]

    def bears_on(self, rules: Collection[Rule], configuration: Configuration) -> bool:
        """An order says nothing of a pipeline that does not have two of its steps."""
        stated = (self._space.constraints[claim] for rule in rules for claim in self._claims[rule])
        steps = set(configuration.pipeline.steps)
        return any(one.kind != "mandatory_order" or len(steps.intersection(one.items)) > 1 for one in stated)

    def is_on_data(self, rule: Rule) -> bool:
        """Whether it states only conditions on data. Workers check those, and none is ever set aside."""
        return all(asks_the_data(self._space.constraints[claim]) for claim in self._claims[rule])

    def _stands(self, claim: Claim, lifted: Collection[Rule]) -> bool:
        return claim in self._firm or bool(self._upholders[claim].difference(lifted))

    def _region(self, algorithm: str, lifted: Collection[Rule]) -> Region:
        return self._space.region(algorithm, (c for c in self._space.bearing_on(algorithm) if self._stands(c, lifted)))

    def _touched(self, rules: Collection[Rule]) -> list[str]:
        scopes = {self._space.constraints[claim].scope for rule in rules for claim in self._claims[rule]}
        return [name for name in self._space.algorithms if not scopes.isdisjoint([None, name])]

    def _bites(self, rule: Rule, algorithm: str, lifted: Collection[Rule]) -> bool:
        space, gone = self._space, [*lifted, rule]
        standing = [space.constraints[claim] for claim in space.bearing_on(algorithm) if self._stands(claim, gone)]
        return attacks(space, algorithm, standing, [space.constraints[claim] for claim in self._claims[rule]])

    def _between(self, rules: Collection[Rule], lifted: Collection[Rule]) -> Side:
        """What these rules defeat once the others have been set aside."""
        wider = {name: self._region(name, [*rules, *lifted]) for name in self._touched(rules)}
        within = {name: region for name, region in wider.items() if not region.empty}
        return Side(within, {name: self._region(name, lifted) for name in within})


def _upholders(claim: Claim) -> set[Rule]:
    return {argument.stated_by for argument in claim.arguments if argument.status is Status.ACCEPTED}


def _is_firm(rule: Rule) -> bool:
    return rule.logic.kind is not Kind.DEFEASIBLE or rule.origin is Origin.POLICY


def _must_hold(claim: Claim) -> bool:
    """Whether a fact, a strict rule or the policy states it, and is not defeated."""
    return any(_is_firm(a.stated_by) for a in claim.arguments if a.status is not Status.DEFEATED)


def _unfit(analysis: Analysis, label: str) -> str:
    if not (named := analysis.program.labels.get(label)):
        return f"no rule is labelled `{label}`"
    if _is_firm(rule := named[0]):
        return f"`{label}` is {'in the policy' if rule.origin is Origin.POLICY else 'strict'}, so no audit breaks it"
    if rule.origin not in (Origin.USER, Origin.LEARNED):
        return f"`{label}` is a shipped rule, and an audit is of your own"
    return f"`{label}` concludes no accepted constraint, so it defeats no pipeline"
