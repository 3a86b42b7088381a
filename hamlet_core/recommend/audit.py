"""What the user's rules gain or cost. This alone trains defeated pipelines, and it keeps none of them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from hamlet_core.knowledge.rules import Rule
from hamlet_core.recommend.climbing import Climb, Climber, Front, oppose
from hamlet_core.recommend.disputes import Dispute
from hamlet_core.recommend.fairness import is_fair
from hamlet_core.recommend.lab import Lab, score_of
from hamlet_core.recommend.lifting import Lifting
from hamlet_core.recommend.sides import Side, counterparts
from hamlet_core.recommend.verdicts import Audit, Best, Comparison, Verdict, Weighing, store_audit
from hamlet_core.recommend.verification import Allowance, favoured
from hamlet_core.search.bench import Bench
from hamlet_core.search.records import Trial
from hamlet_core.search.starts import starting_points
from hamlet_core.search.wording import operators_in
from hamlet_core.syntax.terms import show


def audit(
    bench: Bench,
    rules: Sequence[Rule],
    conflicts: Sequence[Dispute],
    allowance: Allowance,
    on_trial: Callable[[int], None],
) -> Audit:
    """Search what the rules allow, what each defeats and what they defeat together, and store the comparisons."""
    lifting = Lifting(bench.analysis.space, rules)
    lab = Lab(bench, lifting.firm.holds, keep=False)
    kept = _front(Side({name: region for name, region in lifting.allowed.items() if rules and not region.empty}))
    joint = _front(lifting.together()) if len(rules) > 1 else []
    sides = {rule: lifting.defeated_by(rule) for rule in rules}
    # Of an algorithm's trials, the allowed side has a third, the rules together a third, and the single rules the rest.
    sharing = Counter(name for side in sides.values() for name in side.within)
    single = {rule: _front(side, lambda name: 1 / sharing[name]) for rule, side in sides.items()}
    disputed = [(_front(one.side), _front(other.side)) for one, other in conflicts]
    pairs = [*((kept, front) for front in (joint, *single.values())), *disputed]
    for pair in pairs:
        oppose(*pair)
    starts = [start for space in (lab.space, lifting.free) for start in starting_points(space, lab.shape, lab.metric)]
    Climber(lab, [front for pair in pairs for front in pair], starts, allowance).run(lambda: on_trial(lab.trained))

    # Each side's best was picked from many, on these very rows.
    judge = _Judge(lab, lifting, kept, looks=max(1, lab.trained + len(lab.entries)))
    verdicts = [judge.verdict([rule], front) for rule, front in single.items()]
    verdicts += [judge.verdict(rules, joint)] if len(rules) > 1 else []
    result = Audit(lab.metric, lab.trained, verdicts, [judge.weighing(dispute) for dispute in conflicts])
    store_audit(bench.analysis, bench.run, result)
    return result


def _front(side: Side, weight: Callable[[str], float] = lambda _: 1) -> Front:
    return [Climb(name, side._replace(within={name: region}), weight(name)) for name, region in side.within.items()]


@dataclass(frozen=True)
class _Judge:
    lab: Lab
    lifting: Lifting
    kept: Front
    looks: int

    def verdict(self, rules: Sequence[Rule], front: Front) -> Verdict:
        found = list(self._compared(rules, None, self.kept, front))
        for climb in front:
            found += self._compared(rules, climb.algorithm, _of(climb.algorithm, self.kept), [climb])
        untested = None if found else self._excuse(rules, front)
        if len(rules) > 1:
            return Verdict(None, None, found, untested)
        return Verdict(rules[0].title, show(rules[0].logic.head), found, untested)

    def weighing(self, dispute: Dispute) -> Weighing:
        bests = {option.conclusion: self.lab.best(option.side.holds) for option in dispute}
        ways = {way: _described(best) if best else None for way, best in bests.items()}
        return Weighing(ways, favoured(self.lab, dispute, self.looks))

    def _compared(self, rules: Sequence[Rule], name: str | None, kept: Front, front: Front) -> Iterator[Comparison]:
        if (allowed := _best(kept)) and (defeated := _best(front)):
            difference = self.lab.difference([(allowed, defeated)])
            if difference.gain > 0:
                is_touched = _of(allowed.configuration.pipeline.algorithm, front)
                is_owed = is_touched and self.lifting.bears_on(rules, allowed.configuration)
                word = self._doubt(allowed, defeated, front) or ("gains" if is_owed else "harmless")
            else:
                word = self._doubt(defeated, allowed, kept) or "costs"
            defeated = self._plainest(defeated, _of(defeated.configuration.pipeline.algorithm, front)[0].side)
            breaks = tuple(rule.title for rule in self.lifting.broken_by(defeated.configuration))
            sides = _described(allowed), _described(defeated)
            yield Comparison(name, word, difference.gain, difference.interval(self.looks), *sides, breaks)

    def _plainest(self, trial: Trial, side: Side) -> Trial:
        """The same model, breaking the fewest rules: one that demands a step without effect is not to blame."""
        lab, start, broken_by = self.lab, trial.configuration, self.lifting.broken_by
        near = counterparts(start, side, lab.space, lab.shape) if len(broken_by(start)) > 1 else []
        alike = (one for one in near if lab.key(one) == lab.key(start))
        plainer = min([start, *alike], key=lambda one: len(broken_by(one)))
        return trial if plainer is start else self._plainest(trial._replace(configuration=plainer), side)

    def _doubt(self, winner: Trial, loser: Trial, behind: Front) -> str | None:
        """The verdict, unless the winner's lead is both clear and fair."""
        lab = self.lab
        if lab.key(winner.configuration) == lab.key(loser.configuration):
            return "harmless"
        if not lab.is_clear([(winner, loser)], self.looks):
            return "unclear"
        if same := _of(winner.configuration.pipeline.algorithm, behind):
            return None if is_fair(lab, winner, loser, same[0].side) else "unproven"
        return None if all(climb.has_started for climb in behind) else "unproven"

    def _excuse(self, rules: Sequence[Rule], front: Front) -> str:
        if all(map(self.lifting.is_on_data, rules)):
            return "a condition on data always stays in force"
        is_allowed = _best(front) is not None
        climbs = self.kept if is_allowed else front
        if not all(climb.is_exhausted or climb.trouble for climb in climbs):
            return "the audit ended first; raise --time or --trials"
        if trouble := next((climb.trouble for climb in climbs if climb.trouble), None):
            return f"no {'allowed' if is_allowed else 'defeated'} pipeline could be scored: {trouble}"
        return "no pipeline is allowed" if is_allowed else "nothing more would be allowed without it"


def _of(algorithm: str, front: Front) -> Front:
    return [climb for climb in front if climb.algorithm == algorithm]


def _best(front: Front) -> Trial | None:
    return max((climb.best for climb in front if climb.best), key=score_of, default=None)


def _described(trial: Trial) -> Best:
    return Best(operators_in(trial.configuration), score_of(trial))
