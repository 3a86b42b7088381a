"""Ways from one configuration to another inside a region, other than the local search's small steps."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import exp, log
from random import Random

from hamlet_core.search.starts import default_values, insertions
from hamlet_core.search.traits import Shape
from hamlet_core.search.tuning import inside, is_open
from hamlet_core.space.configuration import Configuration, Domain, Stage, Value
from hamlet_core.space.region import Region, Steps
from hamlet_core.space.space import Space

_SLOWING = 0.7  # under 1, as more boosting in all usually helps too


@dataclass(frozen=True)
class Moves:
    """Each move gives None where it has nowhere to go."""

    space: Space
    region: Region
    shape: Shape
    rng: Random

    def anywhere(self) -> Configuration:
        """A random configuration. Short pipelines are few, and usually better, so they are favoured."""
        lengths = list(self.region.lengths)
        length = self.rng.choices(lengths, [0.5**place for place in range(len(lengths))])[0]
        steps = self.region.sample(self.rng, length)
        operators = [*self.region.assign(steps, self.rng), self.region.algorithm]
        return Configuration(tuple(map(self._drawn, (*steps, self.space.task), operators)))

    def reshape(self, start: Configuration) -> Configuration | None:
        """Add a step, drop one, or move one."""
        steps = start.pipeline.steps
        without = {step: tuple(other for other in steps if other != step) for step in steps}
        added = [longer for step in self.space.steps if step not in steps for longer in insertions(steps, step)]
        moved = [other for step, rest in without.items() for other in insertions(rest, step) if other != steps]
        kinds = [[shape for shape in kind if shape in self.region] for kind in (added, without.values(), moved)]
        if not any(kinds):
            return None
        return self._rebuilt(start, self.rng.choice(self.rng.choice([kind for kind in kinds if kind])), {})

    def swap(self, start: Configuration) -> Configuration | None:
        """Do one step with another operator."""
        options = [
            {stage.step: other}
            for stage in start.stages[:-1]
            for other in self.region.operators(stage.step)
            if other != stage.operator
        ]
        return self._rebuilt(start, start.pipeline.steps, self.rng.choice(options)) if options else None

    def redraw(self, start: Configuration) -> Configuration | None:
        """Draw one hyperparameter afresh. This crosses the plateaus on which small steps find nothing."""
        options = [
            (place, name, domain)
            for place, stage in enumerate(start.stages)
            if stage.operator
            for name, domain in self.region.domains(stage.operator).items()
            if is_open(domain)
        ]
        if not options:
            return None
        place, name, domain = self.rng.choice(options)
        stages = list(start.stages)
        values = dict(stages[place].values) | {name: self._draw(domain)}
        stages[place] = stages[place]._replace(values=tuple(values.items()))
        return Configuration(tuple(stages))

    def scaled(self, start: Configuration, factor: float) -> Configuration | None:
        """So many times the trees. Where they are boosted, each has that much less say, or more."""
        *stages, learner = start.stages
        values, domains = dict(learner.values), self.region.domains(self.region.algorithm)
        ranged = {
            name: v for name, v in values.items() if domains[name].kind != "choice" and isinstance(v, int | float)
        }
        if "n_estimators" not in ranged:
            return None
        values["n_estimators"] = trees = inside(domains["n_estimators"], ranged["n_estimators"] * factor)
        if "learning_rate" in ranged:
            rate = ranged["learning_rate"] * (ranged["n_estimators"] / max(1, trees)) ** _SLOWING
            values["learning_rate"] = inside(domains["learning_rate"], rate)
        return Configuration((*stages, learner._replace(values=tuple(values.items()))))

    def onward(self, before: Configuration, best: Configuration, stride: float) -> Configuration | None:
        """Change the numbers further in the way that led from one to the other."""
        if [stage[:2] for stage in before.stages] != [stage[:2] for stage in best.stages]:
            return None
        stages = []
        for old, stage in zip(before.stages, best.stages, strict=True):
            domains, earlier = self.region.domains(stage.operator) if stage.operator else {}, dict(old.values)
            values = ((name, _beyond(domains[name], earlier[name], value, stride)) for name, value in stage.values)
            stages.append(stage._replace(values=tuple(values)))
        return Configuration(tuple(stages))

    def _rebuilt(self, start: Configuration, steps: Steps, changes: Mapping[str, str]) -> Configuration:
        kept = {(stage.step, stage.operator): stage for stage in start.stages}
        operators = self.region.assign(steps, self.rng, {**dict(kept.keys()), **changes})
        stages = (kept.get(pair) or self._new(*pair) for pair in zip(steps, operators, strict=True))
        return Configuration((*stages, start.stages[-1]))

    def _new(self, step: str, operator: str | None) -> Stage:
        if operator and self.rng.random() < 0.6:
            return Stage(step, operator, default_values(operator, self.region.domains(operator), self.shape))
        return self._drawn(step, operator)

    def _drawn(self, step: str, operator: str | None) -> Stage:
        domains = self.region.domains(operator) if operator else {}
        return Stage(step, operator, tuple((name, self._draw(domains[name])) for name in sorted(domains)))

    def _draw(self, domain: Domain) -> Value:
        if domain.kind == "choice":
            return self.rng.choice(domain.values)
        low, high = domain.bounds
        if domain.integral:  # so that rounding gives the ends their full share
            low, high = low - 0.5, high + 0.5
        logarithmic = domain.kind.startswith("log")
        return inside(
            domain, exp(self.rng.uniform(log(low), log(high))) if logarithmic else self.rng.uniform(low, high)
        )


def _beyond(domain: Domain, old: Value, new: Value, stride: float) -> Value:
    if domain.kind == "choice" or old == new:
        return new
    assert isinstance(old, int | float) and isinstance(new, int | float)
    return inside(domain, new * (new / old) ** stride if domain.kind.startswith("log") else new + (new - old) * stride)
