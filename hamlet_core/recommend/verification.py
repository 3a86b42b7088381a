"""Putting candidates to the test: the same pipelines with and without, on the same folds.

A test is a generator. It yields each configuration whose score it lacks, and returns a finding or None.
"""

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from functools import partial
from math import inf, sqrt
from typing import NamedTuple

from hamlet_core.recommend.disputes import Dispute, disputes
from hamlet_core.recommend.fairness import is_fair, mirrors
from hamlet_core.recommend.lab import Lab, score_of
from hamlet_core.recommend.mining import HOPELESS, Candidate, mine
from hamlet_core.recommend.records import VERIFIED, Finding, in_figures, term_of
from hamlet_core.recommend.screening import implies
from hamlet_core.recommend.sides import Side, added, counterparts, dropped, fitted, with_learner, with_value
from hamlet_core.search.records import Trial
from hamlet_core.search.starts import starting_points
from hamlet_core.search.traits import cost
from hamlet_core.space.configuration import Configuration
from hamlet_core.syntax.terms import show

Test = Generator[Configuration, None, Finding | None]
Pair = tuple[Trial, Trial | None]  # None for a counterpart that cannot be fitted at all

_MOST_DISPUTES = 5
_COST_SHARE = 0.25  # of the modelled cost of the run's trials
_LEAST_PURSE = 1.0  # modelled seconds
_FEWEST_PROBES = 4  # that must fit into the time; a costlier configuration is not begun


class Allowance(NamedTuple):
    """What verification may spend. `due` is in seconds since 1970."""

    probes: float
    due: float
    must_stop: Callable[[], bool]


class Verdicts(NamedTuple):
    """`judged` holds the conclusions that passed or failed their test; `untested` counts those that had no turn."""

    findings: list[Finding]
    judged: set[str]
    untested: int


def verify(lab: Lab, allowance: Allowance) -> Verdicts:
    """Test the open conflicts and then the candidates, the most promising first, until the allowance is spent."""
    candidates = [(one, variants) for one in mine(lab) if (variants := _variants(lab, one, one.bases[0]))]
    candidates.sort(key=lambda pair: -pair[0].promise / sqrt(1 + sum(not lab.result(v) for v in pair[1])))
    findings: list[Finding] = []
    # The trials chose both the candidate and the pipeline to test it on, so each such pair was a chance to be fooled.
    open_ones = disputes(lab.bench.analysis, _MOST_DISPUTES, allowance.due)
    looks = (len(candidates) + len(open_ones)) * len(lab.entries)
    tests = {_settle(lab, dispute, looks): [option.conclusion for option in dispute] for dispute in open_ones}
    for one, _ in candidates:
        tests[_test(lab, one, len(candidates) * one.trials, findings)] = [show(term_of(one.constraint))]
    waiting = list(tests)
    longest = (allowance.due - time.time()) * lab.bench.pool.size / _FEWEST_PROBES
    purse = _purse(lab) if allowance.probes < inf else inf
    needs: dict[Test, Configuration] = {}
    judged, skipped = set(), 0

    def is_over() -> bool:
        return time.time() > allowance.due or allowance.must_stop()

    while waiting and not is_over():
        batch: dict[object, Configuration] = {}
        room = min(lab.bench.pool.size, allowance.probes - lab.trained)
        for test in list(waiting):  # with no room left, those that the known scores decide are still seen to
            if len(batch) >= room > 0 or is_over():
                break
            try:
                if test not in needs or lab.result(needs[test]):
                    needs[test] = next(test)
            except StopIteration as end:
                waiting.remove(test)
                findings += [end.value] if end.value else []
                judged.update(tests[test])
                continue
            is_slow = lab.seconds(needs[test]) > min(longest, allowance.due - time.time())
            price = cost(needs[test], lab.shape) * len(lab.bench.problem.splits)
            if is_slow or price > purse:
                waiting.remove(test)
                skipped += 1
            elif room > 0:
                batch[lab.key(needs[test])] = needs[test]
                purse -= price
        if not batch or not lab.measure(list(batch.values()), allowance.due, is_over):
            break
    return Verdicts(findings, judged, len(waiting) + skipped)


def favoured(lab: Lab, dispute: Dispute, looks: float) -> Finding | None:
    """The `sup` for the side whose best pipeline is clearly the better, by what has been measured."""
    one, other = (lab.best(partial(_is_open, lab, option.side)) for option in dispute)
    if not one or not other:
        return None
    (winner, option), (loser, rival) = sorted(zip((one, other), dispute, strict=True), key=lambda x: -score_of(x[0]))
    if not option.is_sound or not lab.is_clear([(winner, loser)], looks):
        return None
    if winner.configuration.pipeline.algorithm in rival.side.within and not is_fair(lab, winner, loser, rival.side):
        return None
    difference = lab.difference([(winner, loser)])
    interval = difference.interval(looks)
    sides = f"{winner.configuration.pipeline} against {loser.configuration.pipeline}"
    evidence = f"Verified: {in_figures(lab.metric, difference.gain, interval)} for the best of each side, {sides}"
    first, *more = option.terms
    return Finding(first, VERIFIED, 1.0, evidence, difference.gain, interval, more=tuple(more), score=winner.score)


def _purse(lab: Lab) -> float:
    """Where the clock has no say, the modelled seconds that all the probes may cost."""
    own = (entry.trial for entry in lab.entries if entry.run == lab.bench.run.id)
    return max(
        _LEAST_PURSE, _COST_SHARE * sum(cost(trial.configuration, lab.shape) * len(trial.folds) for trial in own)
    )


def _is_open(lab: Lab, side: Side, configuration: Configuration) -> bool:
    return side.holds(configuration) and lab.permits(configuration)


def _settle(lab: Lab, dispute: Dispute, looks: float) -> Test:
    """Each side gets the other's best pipeline, changed as little as its own rule allows."""
    sides = [option.side for option in dispute]
    for own, other in (sides, sides[::-1], sides, sides[::-1]):
        if best := lab.best(partial(_is_open, lab, own)):
            yield from (mirror for mirror in mirrors(lab, best.configuration, other) if not lab.result(mirror))
    return favoured(lab, dispute, looks)


def _test(lab: Lab, candidate: Candidate, looks: float, known: Sequence[Finding]) -> Test:
    """The rule must hold for the best pipeline, and again for another good one if the run has one."""
    constraint, best = candidate.constraint, candidate.bases[0]
    if any(f.constraint.items and implies(lab.space, f.constraint, constraint) for f in known if not f.is_preference):
        return None
    if not lab.is_clear([(best, None)], looks):
        return None
    first = yield from _pair(lab, best, _variants(lab, candidate, best), sqrt(looks))
    if not first:
        return None
    pairs = [first]
    others = sorted(candidate.bases[1:], key=lambda t: t.configuration.stages[-1] == best.configuration.stages[-1])
    for base in (other for other in others if lab.key(other.configuration) != lab.key(best.configuration)):
        is_good = first[1] and lab.lead(base) >= (1 - HOPELESS) * lab.lead(best)
        if is_good and (variants := list(filter(lab.can_run, _variants(lab, candidate, base)))):
            closest = [v for v in variants if first[1] and _change(base, v) == _change(best, first[1].configuration)]
            if not (second := (yield from _pair(lab, base, closest[:2] or variants, 1))):
                return None
            pairs.append(second)
            break
    if borrowed := _borrowed(lab, candidate):
        yield borrowed
    rival = lab.best(candidate.broken.holds)
    if rival and not any(other for _, other in pairs):  # no near variant can be fitted, but a further one could
        pairs = [(best, rival)]
    difference = lab.difference(pairs)
    interval = difference.interval(looks)
    if (rival and score_of(rival) > score_of(best)) or not lab.is_clear(pairs, looks):
        return None
    if not constraint.items and (difference.gain < HOPELESS * lab.lead(best) or interval[0] < difference.gain / 2):
        return None
    evidence = f"Verified: {in_figures(lab.metric, difference.gain, interval)} {_against(candidate, pairs)}"
    return Finding(term_of(constraint), VERIFIED, candidate.kept / candidate.good, evidence, difference.gain, interval)


def _pair(
    lab: Lab, base: Trial, variants: Sequence[Configuration], looks: float
) -> Generator[Configuration, None, Pair | None]:
    """The base and the best of its variants. None as soon as one is not clearly worse, or cannot be judged."""
    results = []
    for variant in sorted(filter(lab.can_run, variants), key=lambda variant: not lab.result(variant)):
        if not lab.result(variant):
            yield variant
        result = lab.result(variant)
        if not result or result.state != "ok" or not lab.is_clear([(base, result)], looks):
            return None
        results.append(result)
    return base, max(results, key=score_of, default=None)


def _variants(lab: Lab, candidate: Candidate, base: Trial) -> list[Configuration]:
    """What the rule would defeat that stands the best chance against this pipeline."""
    kind, items, *_ = candidate.constraint
    start, side = base.configuration, candidate.broken
    if not items:
        found = list(_chances(lab, candidate, start))
    else:
        found = counterparts(start, side, lab.space, lab.shape)
        # A pipeline was tuned as a whole. What it seems to need may only make up for another of its parts.
        if kind != "restrict":
            found += [rest for one in found if len(one.stages) <= len(start.stages) for rest in dropped(one)]
        elif found:
            found += _retuned(found[0], side, items)
    found = [one for one in found if side.holds(one)]
    bare = Configuration(start.stages[-1:])  # it may be the other steps that cannot bear gaps, and not the learner
    runnable = list({lab.key(one): one for one in found if lab.can_run(one)}.values())
    if found and not runnable and kind == "mandatory" and side.holds(bare) and lab.can_run(bare):
        return [bare]
    return runnable or (found if kind in ("mandatory", "mandatory_order") else [])


def _borrowed(lab: Lab, candidate: Candidate) -> Configuration | None:
    """Steps can work together where neither does alone. So the learner also gets the best steps that break the rule."""
    learner, region = candidate.bases[0].configuration.stages[-1], lab.space.allowed(candidate.algorithm)
    for entry in (entry for entry in lab.entries if entry.eligible and candidate.constraint.items):
        found = with_learner(entry.configuration, learner, region, lab.shape)
        if candidate.broken.holds(found) and lab.can_run(found):
            return None if lab.result(found) else found
    return None


def _retuned(start: Configuration, side: Side, restricted: tuple[str, ...]) -> Iterator[Configuration]:
    """With each of the learner's other ranges at either end, as more trees make up for a low learning rate."""
    name = start.pipeline.algorithm
    for other, domain in side.within[name].domains(name).items():
        if domain.kind != "choice" and (name, other) != restricted:
            yield from (with_value(start, -1, other, end) for end in domain.values)


def _chances(lab: Lab, candidate: Candidate, winner: Configuration) -> Iterable[Configuration]:
    """For an algorithm: its best, with a step more or less, with the winner's steps, and its usual starts."""
    name, own = candidate.algorithm, lab.best(candidate.broken.holds)
    assert own
    region, best = lab.space.allowed(name), own.configuration
    longer = [one for one in (fitted(c, region, lab.shape) for c in added(best, lab.space, region)) if lab.can_run(one)]
    one_place = {_change(own, configuration): configuration for configuration in reversed(longer)}
    starts = starting_points(lab.space, lab.shape, lab.metric)
    return [
        best,
        with_learner(winner, best.stages[-1], region, lab.shape),
        *starts,
        *dropped(best),
        *one_place.values(),
    ]


def _change(base: Trial, variant: Configuration) -> frozenset[object]:
    """What the variant has that the base has not, whatever its place."""
    had = {(stage.operator, value) for stage in base.configuration.stages for value in (None, *stage.values)}
    return frozenset({(stage.operator, value) for stage in variant.stages for value in (None, *stage.values)} - had)


def _against(candidate: Candidate, pairs: Sequence[Pair]) -> str:
    if not candidate.constraint.items:
        return f"for the best pipeline over the best with {candidate.algorithm}, on the same folds"
    if not any(other for _, other in pairs):
        return f"over a constant answer: otherwise {candidate.algorithm} cannot be fitted on this table"
    which = "the best" if len(pairs) == 1 else "two good"
    return f"for {which} {candidate.algorithm} pipeline{'s' * (len(pairs) > 1)}, paired on the same folds"
