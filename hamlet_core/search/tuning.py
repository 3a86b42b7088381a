"""FLAML's local search (FLOW2, the heart of CFO) over the hyperparameters of one pipeline."""

from typing import Any

from hamlet_core.space.configuration import Configuration, Domain, Value
from hamlet_core.space.region import Region


class LocalSearch:
    """Small steps away from a configuration, whose operators stay as they are.

    Starting from a cheap point and moving only on success keeps each trial's cost near that of the best so far.
    """

    def __init__(self, region: Region, start: Configuration, fitness: float, seed: int) -> None:
        from flaml.tune.searcher.flow2 import FLOW2  # slow, so it waits until the workers have something to do

        self._start = start
        self._domains: dict[str, Domain] = {}  # FLAML is given a flat space: it gets stuck in nested ones
        point = {}
        for place, stage in enumerate(start.stages):
            for name, value in stage.values:
                assert stage.operator
                domain = region.domains(stage.operator)[name]
                if is_open(domain) and _is_ordered(domain):
                    self._domains[_key(place, name)] = domain
                    point[_key(place, name)] = _index(domain, value) if domain.kind == "choice" else value
        space = {key: _sampler(domain) for key, domain in self._domains.items()}
        self._flow = FLOW2(point, "fitness", "max", seed=seed).create(point, fitness, 1.0, space) if space else None
        self._asked = 0

    def ask(self) -> tuple[str, Configuration] | None:
        """A ticket and a neighbour, unless the search has converged or there is nothing to tune."""
        self._asked += 1
        ticket = str(self._asked)
        point = self._flow and self._flow.suggest(ticket)
        if not point:
            return None
        stages = (
            stage._replace(
                values=tuple((name, self._read(point, _key(place, name), old)) for name, old in stage.values)
            )
            for place, stage in enumerate(self._start.stages)
        )
        return ticket, Configuration(tuple(stages))

    def tell(self, ticket: str, fitness: float | None) -> None:
        """The neighbour's fitness if it is the new best, and else None."""
        assert self._flow
        self._flow.on_trial_complete(ticket, None if fitness is None else {"fitness": fitness})

    def _read(self, point: dict[str, Any], key: str, fixed: Value) -> Value:
        domain = self._domains.get(key)
        if domain is None:
            return fixed
        return domain.values[int(point[key])] if domain.kind == "choice" else inside(domain, point[key])


def is_open(domain: Domain) -> bool:
    """Whether there is more than one value to choose from."""
    return len(domain.values) > 1 and (domain.kind == "choice" or domain.values[0] != domain.values[1])


def inside(domain: Domain, number: float) -> int | float:
    """A plain number in the range. Three digits are plenty, and read better."""
    low, high = domain.bounds
    digits = 3 if high - low > 0.05 * max(abs(low), abs(high)) else 12
    clipped = min(max(number if domain.integral else float(f"{number:.{digits}g}"), low), high)
    return round(clipped) if domain.integral else float(clipped)


def _is_ordered(domain: Domain) -> bool:
    """Between two words there is no small step."""
    return all(type(value) in (int, float) for value in domain.values)


def _key(place: int, name: str) -> str:
    return f"{place} {name.encode().hex()}"  # FLAML reads a slash in a key as nesting


def _index(domain: Domain, value: Value) -> int:
    return next(at for at, option in enumerate(domain.values) if Domain("choice", (option,)).holds(value))


def _sampler(domain: Domain) -> Any:
    import flaml.tune.sample as sample

    if domain.kind == "choice":
        indices = sample.choice(range(len(domain.values)))
        indices.ordered = True
        return indices
    low, high = domain.bounds
    return getattr(sample, domain.kind)(low, high + 1 if domain.integral else high)  # FLAML leaves the last integer out
