"""Rules worth testing: what an algorithm's good trials have in common, and its poor ones do not."""

from collections.abc import Iterable, Iterator, Sequence
from math import exp, log
from statistics import median
from typing import NamedTuple

from hamlet_core.argumentation.status import Status
from hamlet_core.recommend.lab import Lab, score_of
from hamlet_core.recommend.patterns import frequent_sets, ordered_pairs
from hamlet_core.recommend.screening import narrowed
from hamlet_core.recommend.sides import Side
from hamlet_core.search.records import Trial
from hamlet_core.space.configuration import Domain, Value
from hamlet_core.space.constraints import Constraint
from hamlet_core.space.region import Region

_FEWEST_TRIALS = 5  # of an algorithm, before it may be called hopeless
HOPELESS = 0.25  # it falls short of the best by this much of the best's lead over a constant answer
_CUTS = (0.5, 0.8)  # of the way from the good trials' values to the end of the range
_UNSEEN = 0.05  # the promise of a rule that no trial has broken
_SUPPORT = 0.2  # low, as a search may find the right step late, and the test is what guards against chance


class Candidate(NamedTuple):
    """A rule about one algorithm, and what the trials say of it before any test."""

    constraint: Constraint
    algorithm: str
    broken: Side  # what it would defeat
    bases: list[Trial]  # the complete trials that it keeps, the best first
    kept: int  # of the good trials
    good: int
    promise: float  # how much worse the trials that break it were, as a share of the run's lead
    trials: int  # of the algorithm


def mine(lab: Lab) -> list[Candidate]:
    """None of them defeats its algorithm's best trial. Every threshold is relative to the run's own scores."""
    eligible = [entry.trial for entry in lab.entries if entry.eligible]
    if not eligible or lab.lead(eligible[0]) <= 0:
        return []
    scored = [e.trial for e in lab.entries if e.status is not Status.DEFEATED and e.score is not None]
    live = [name for name in lab.space.algorithms if not lab.space.allowed(name).empty]
    candidates: list[Candidate] = []
    for name in live:
        if bases := _of(name, eligible):
            trials = _of(name, scored)
            candidates += _about_pipelines(lab, bases, trials, lab.lead(eligible[0]), is_alone=len(live) == 1)
            short = (score_of(eligible[0]) - score_of(bases[0])) / lab.lead(eligible[0])
            if len(trials) >= _FEWEST_TRIALS and short >= HOPELESS:
                good, side = _good(eligible[0], scored), Side({name: lab.space.allowed(name)})
                kept, ban = len(good) - len(_of(name, good)), Constraint("forbidden", (), name)
                candidates.append(Candidate(ban, name, side, eligible[:1], kept, len(good), short / 2, len(scored)))
    return candidates


def _of(algorithm: str, trials: Iterable[Trial]) -> list[Trial]:
    return [trial for trial in trials if trial.configuration.pipeline.algorithm == algorithm]


def _good(best: Trial, trials: Sequence[Trial]) -> list[Trial]:
    """The best third, as far as they are nearer to the best than to the median."""
    scores = sorted(map(score_of, trials), reverse=True)
    bar = min(score_of(best), max(scores[len(scores) // 3], (score_of(best) + median(scores)) / 2))
    return [trial for trial in trials if score_of(trial) >= bar]


def _about_pipelines(
    lab: Lab, bases: list[Trial], trials: list[Trial], lead: float, *, is_alone: bool
) -> Iterator[Candidate]:
    best, name = bases[0], bases[0].configuration.pipeline.algorithm
    allowed, good = lab.space.allowed(name), _good(bases[0], trials)
    poor = [trial for trial in trials if score_of(trial) < min(map(score_of, good))]
    on_steps = _on_steps(lab.space.steps, allowed, best, good, poor)
    for constraint in dict.fromkeys([*on_steps, *_on_values(allowed, best, good, poor, is_alone=is_alone)]):
        region = narrowed(lab.space, name, [constraint])
        kept = sum(region.allows(trial.configuration) for trial in good)
        if kept >= _SUPPORT * len(good) and region.allows(best.configuration):
            rivals = sorted((score_of(t) for t in trials if not region.allows(t.configuration)), reverse=True)
            gap = (score_of(best) - (rivals[0] + rivals[len(rivals) // 4]) / 2) / lead if rivals else _UNSEEN
            # A rule on an algorithm that is far behind is of little use.
            promise = min(1.0, gap) * max(0.0, lab.lead(best) / lead)
            own = [trial for trial in bases if region.allows(trial.configuration)]
            side = Side({name: allowed}, {name: region})
            yield Candidate(constraint, name, side, own, kept, len(good), promise, len(trials))


def _on_steps(
    steps: Sequence[str], region: Region, best: Trial, good: Sequence[Trial], poor: Sequence[Trial]
) -> Iterator[Constraint]:
    name, has = region.algorithm, best.configuration.pipeline.steps
    # A step's only operator is the step by another name.
    operators = [one for step in steps if len(region.operators(step)) > 1 for one in region.operators(step)]
    items = [*steps, *operators]
    used = [{word for stage in trial.configuration.stages[:-1] for word in stage[:2]} for trial in good]
    facts = [{("mandatory" if item in words else "forbidden", item) for item in items} for words in used]
    yield from (Constraint(kind, (item,), name) for ((kind, item),), _ in frequent_sets(facts, _SUPPORT, 1))
    for pair, _ in frequent_sets([trial.configuration.pipeline.steps for trial in poor], _SUPPORT, 2):
        if len(pair) == 2 and all(any(step in words for words in used) for step in pair):  # each alone is fine
            yield Constraint("forbidden", pair, name)
    for pair, _ in ordered_pairs([trial.configuration.pipeline.steps for trial in good], _SUPPORT):
        if set(pair) <= set(has):
            yield Constraint("mandatory_order", pair, name)


def _on_values(
    region: Region, best: Trial, good: Sequence[Trial], poor: Sequence[Trial], *, is_alone: bool
) -> Iterator[Constraint]:
    """`restrict` binds every algorithm, so a step's hyperparameters are left alone unless there is only one."""
    for _, operator, values in best.configuration.stages[0 if is_alone else -1 :]:
        for name, _ in values:
            assert operator
            liked, failed = (_values(trials, operator, name) for trials in (good, poor))
            for domain in _narrower(region.domains(operator)[name], liked, failed):
                if not all(map(domain.holds, failed)):
                    yield Constraint("restrict", (operator, name), None, domain.values)


def _values(trials: Sequence[Trial], operator: str, name: str) -> tuple[Value, ...]:
    stages = (stage for trial in trials for stage in trial.configuration.stages if stage.operator == operator)
    return tuple(dict(stage.values)[name] for stage in stages)


def _narrower(domain: Domain, liked: tuple[Value, ...], failed: tuple[Value, ...]) -> Iterator[Domain]:
    if domain.kind == "choice":
        for value in domain.values:
            if Domain("choice", failed).holds(value) and not Domain("choice", liked).holds(value):
                yield Domain("choice", tuple(other for other in domain.values if other is not value))
        return
    numbers = [value for value in liked if isinstance(value, int | float)]
    low, high = domain.bounds
    for share in _CUTS:
        if low < (cut := _between(domain, min(numbers), low, share)) <= min(numbers):
            yield domain._replace(values=(cut, high))
        if max(numbers) <= (cut := _between(domain, max(numbers), high, share)) < high:
            yield domain._replace(values=(low, cut))


def _between(domain: Domain, start: float, end: float, share: float) -> float:
    """A round number, so far from the start to the end on the domain's own scale."""
    is_log = domain.kind.startswith("log")
    value = exp(log(start) + share * log(end / start)) if is_log else start + share * (end - start)
    return round(value) if domain.integral else float(f"{value:.2g}")
