"""The two sides of a question, and the least changes that take a configuration from one to the other."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from itertools import combinations
from random import Random
from typing import NamedTuple

from hamlet_core.search.starts import default_values
from hamlet_core.search.traits import Shape
from hamlet_core.space.configuration import Configuration, Domain, Stage, Value
from hamlet_core.space.region import Region, Steps
from hamlet_core.space.space import Space

_JUST = 0.01  # of the way from a range's end to that of the wider range
_SHAPES = 12


class Side(NamedTuple):
    """The configurations of some regions, less those of others. Both are by algorithm."""

    within: Mapping[str, Region]
    without: Mapping[str, Region] = {}

    def holds(self, configuration: Configuration) -> bool:
        """Whether the configuration is on this side."""
        name = configuration.pipeline.algorithm
        is_outside = name not in self.within or (name in self.without and self.without[name].allows(configuration))
        return not is_outside and self.within[name].allows(configuration)


def counterparts(start: Configuration, side: Side, space: Space, shape: Shape) -> list[Configuration]:
    """The side's configurations that differ from this one in one step, one place, one value, or the algorithm."""
    name = start.pipeline.algorithm
    if name not in side.within:
        found = (with_learner(start, Stage(space.task, other), side.within[other], shape) for other in side.within)
        return list(filter(side.holds, found))
    region = side.within[name]
    edits = [start, *dropped(start), *added(start, space, region), *_swapped(start, region), *_moved(start)]
    inside = cache(partial(_inside, region, shape))  # the edits share most of their stages
    found = (Configuration(tuple(map(inside, edit.stages))) for edit in edits)
    beyond = _revalued(start, region, side.without[name]) if name in side.without else ()
    return list(filter(side.holds, dict.fromkeys([*found, *beyond])))


def projected(start: Configuration, region: Region, shape: Shape) -> Iterator[Configuration]:
    """However many changes it takes: the region's shortest pipelines, each with all the start's steps that fit in."""
    had, rng = {stage.step: stage for stage in start.stages[:-1]}, Random(0)
    places = {step: at for at, step in enumerate(had)}

    def disorder(steps: Steps) -> int:
        return sum(early > late for early, late in combinations([places[s] for s in steps if s in places], 2))

    for steps in region.first(_SHAPES):
        for step in [step for step in had if step not in steps]:
            longer = ((*steps[:at], step, *steps[at:]) for at in range(len(steps) + 1))
            steps = min(filter(region.__contains__, longer), key=disorder, default=steps)
        operators = region.assign(steps, rng, {step: stage.operator for step, stage in had.items()})
        stages = (
            had[s] if had.get(s, ())[:2] == (s, o) else Stage(s, o) for s, o in zip(steps, operators, strict=True)
        )
        yield fitted(Configuration((*stages, start.stages[-1])), region, shape)


def fitted(configuration: Configuration, region: Region, shape: Shape) -> Configuration:
    """With each value inside the region's domain: the nearest to what it was, or else the usual one."""
    return Configuration(tuple(_inside(region, shape, stage) for stage in configuration.stages))


def with_learner(start: Configuration, learner: Stage, region: Region, shape: Shape) -> Configuration:
    """The same pre-processing before another learner."""
    return fitted(Configuration((*start.stages[:-1], learner)), region, shape)


def with_value(start: Configuration, place: int, name: str, value: Value) -> Configuration:
    """With one hyperparameter changed."""
    stages = list(start.stages)
    stages[place] = stages[place]._replace(values=tuple((dict(stages[place].values) | {name: value}).items()))
    return Configuration(tuple(stages))


def dropped(start: Configuration) -> Iterator[Configuration]:
    """Without each step in turn."""
    return (Configuration(start.stages[:at] + start.stages[at + 1 :]) for at in range(len(start.stages) - 1))


def added(start: Configuration, space: Space, region: Region) -> Iterator[Configuration]:
    """With each absent step, by each operator and at each place, the last place first. It has no values yet."""
    for step in (step for step in space.steps if step not in start.pipeline.steps):
        for operator in region.operators(step) or (None,):
            yield from _inserted(start, Stage(step, operator))


def _inside(region: Region, shape: Shape, stage: Stage) -> Stage:
    if not stage.operator:
        return stage
    domains, had = region.domains(stage.operator), dict(stage.values)
    nearest = default_values(stage.operator, domains, shape, had)
    values = ((name, had[name] if name in had and domains[name].holds(had[name]) else v) for name, v in nearest)
    return stage._replace(values=tuple(values))


def _inserted(start: Configuration, stage: Stage) -> Iterator[Configuration]:
    stages = start.stages
    return (Configuration((*stages[:at], stage, *stages[at:])) for at in reversed(range(len(stages))))


def _swapped(start: Configuration, region: Region) -> Iterator[Configuration]:
    stages = start.stages
    for at, stage in enumerate(stages[:-1]):
        for operator in (name for name in region.operators(stage.step) if name != stage.operator):
            yield Configuration((*stages[:at], Stage(stage.step, operator), *stages[at + 1 :]))


def _moved(start: Configuration) -> Iterator[Configuration]:
    for stage, rest in zip(start.stages, dropped(start), strict=False):
        yield from _inserted(rest, stage)


def _revalued(start: Configuration, wide: Region, narrow: Region) -> Iterator[Configuration]:
    for place, stage in enumerate(start.stages):
        for name, domain in wide.domains(stage.operator).items() if stage.operator else ():
            assert stage.operator
            for value in _outside(domain, narrow.domains(stage.operator)[name]):
                yield with_value(start, place, name, value)


def _outside(wide: Domain, narrow: Domain) -> Iterable[Value]:
    """Each choice that the narrow domain lacks. Of a range, the values just beyond it, and the far ends."""
    if wide.kind == "choice":
        return [value for value in wide.values if not narrow.holds(value)]
    values: list[Value] = []
    for far, near in zip(wide.bounds, narrow.bounds, strict=True):
        step = _JUST * min(abs(far - near), abs(near) or 1) if not wide.integral else 1
        values += [near + (step if far > near else -step), far] if far != near else []
    return values
