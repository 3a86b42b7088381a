"""The pipelines of one algorithm that meet some constraints. This is the one place that checks them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations, islice, product
from math import prod
from random import Random
from typing import Any

from hamlet_core.errors import LimitError
from hamlet_core.space.configuration import Configuration, Domain, Stage, Value
from hamlet_core.space.constraints import Constraint, narrow
from hamlet_core.space.declarations import Declarations
from hamlet_core.space.guards import Guarded, GuardedOrderings, guarded
from hamlet_core.space.orderings import State, bits, orderings, settle
from hamlet_core.space.requirements import Requirements, condition_in, guards_for, is_met

MAX_COMBINATIONS = 20_000

Steps = tuple[str, ...]
# Things that may not all be in one configuration. Each is a step, with an operator or with None for any.
_Ban = frozenset[tuple[str, str | None]]


class Region:
    """A pipeline is in the region if some configuration of it meets every constraint."""

    def __init__(self, declared: Declarations, algorithm: str, constraints: Iterable[Constraint] = ()) -> None:
        """Constraints about other algorithms, or about the task as a whole, are passed over."""
        self.algorithm = algorithm
        self._declared = declared
        self._index = {step: index for index, step in enumerate(declared.steps)}
        self._before = [0] * len(declared.steps)
        self._required = 0
        self._bans: set[_Ban] = set()
        self._bans_on_repeats: set[_Ban] = set()  # on two operators of one step, which only a plan can have
        self._domains: dict[str, dict[str, Domain]] = {}
        self._requirements: Requirements = {}  # those on structure
        restrictions = defaultdict[tuple[str, ...], list[tuple[Value, ...]]](list)
        for constraint in constraints:
            if constraint.kind == "restrict":  # every region gets all of these, so they are applied in bulk
                restrictions[constraint.items].append(constraint.values)
            elif constraint.scope in (None, algorithm):
                self._apply(constraint)
        for (operator, name), values in restrictions.items():
            self._restrict(operator, name, values)
        self._orderings: Any = orderings(tuple(self._before))  # or their guarded form, which has states of its own
        self._start: Any = settle((1 << len(declared.steps)) - 1, self._required, self._exclusions())
        if self._requirements and self._start:
            guards = guards_for(declared, algorithm, self._requirements, map(self._options, declared.steps), self._bans)
            self._orderings, self._start = guarded(self._orderings, guards), Guarded(*self._start, frozenset([0]))

    @cached_property
    def empty(self) -> bool:
        """Whether no pipeline is left. This needs no counting."""
        return self._start is None or not self._orderings.possible(self._start)

    @cached_property
    def lengths(self) -> dict[int, int]:
        """How many pipelines there are with each number of steps."""
        counts = () if self.empty else self._orderings.lengths(self._start)
        return {length: count for length, count in enumerate(counts) if count}

    @property
    def count(self) -> int:
        """The exact number of pipelines."""
        return sum(self.lengths.values())

    def __contains__(self, steps: Sequence[str]) -> bool:
        state = self._start
        for step in steps:
            state = self._place(state, self._index[step]) if step in self._index else None
        return state is not None and self._orderings.ends(state)

    def first(self, count: int, without: "Region | None" = None) -> list[Steps]:
        """The first pipelines, shortest first. `without` is a region inside this one to pass over."""
        walks = (self._walk(self._start, without, without._start if without else None, n) for n in self.lengths)
        return list(islice((steps for walk in walks for steps in walk), count))

    def sample(self, rng: Random, length: int | None = None) -> Steps:
        """One pipeline, each as likely as any other, or as any other of that length."""
        if length is None:
            length = _draw(rng, self.lengths)
        steps, state = [], self._start
        for left in reversed(range(length)):
            options = {step: self._place(state, step) for step in range(len(self._index))}
            step = _draw(rng, {step: self._ways(rest, left) for step, rest in options.items()})
            steps.append(self._declared.steps[step])
            state = options[step]
        return tuple(steps)

    def operators(self, step: str) -> tuple[str, ...]:
        """The step's operators that are not ruled out by themselves. `assign` minds combinations too."""
        return tuple(name for name in self._declared.operators[step] if frozenset([(step, name)]) not in self._bans)

    def assign(
        self, steps: Sequence[str], rng: Random, prefer: Mapping[str, str | None] | None = None
    ) -> tuple[str | None, ...]:
        """Operators for a pipeline of this region that are valid together: the preferred ones where possible."""
        if isinstance(self._orderings, GuardedOrderings):
            return self._assign_in_order(steps, rng, prefer or {})
        bans = [ban for ban in self._bans if all(step in steps for step, _ in ban)]
        chosen: dict[str, str | None] = {}
        for step in sorted(steps, key=lambda step: step not in (prefer or {})):
            options = self._options(step)
            rng.shuffle(options)
            options.sort(key=lambda name: name != (prefer or {}).get(step))
            for name in options:
                rest = {ban - {(step, name), (step, None)} for ban in bans if _agrees(ban, step, name)}
                if not self._without_operators(rest):  # every step that these mention is present
                    chosen[step], bans = name, list(rest)
                    break
            else:
                raise ValueError(f"{list(steps)} is not in the region of {self.algorithm}")
        return tuple(chosen[step] for step in steps)

    def domains(self, operator: str) -> dict[str, Domain]:
        """The operator's domains, as `restrict` leaves them."""
        return self._domains.get(operator) or self._declared.domains[operator]

    def allows(self, configuration: Configuration) -> bool:
        """Whether the configuration is part of the space and meets every constraint."""
        *stages, last = configuration.stages
        if (last.step, last.operator) != (self._declared.task, self.algorithm):
            return False
        if tuple(stage.step for stage in stages) not in self:
            return False
        for step, operator, values in configuration.stages:
            if operator not in (self._declared.operators[step] or (None,)):
                return False
            domains, given = self.domains(operator) if operator else {}, dict(values)
            if given.keys() != domains.keys() or not all(domains[name].holds(given[name]) for name in given):
                return False
        return self._fit_together(configuration.stages, self._bans)

    def admits(self, stages: Sequence[Stage]) -> bool:
        """Whether a plan's operators meet every constraint. A step may repeat, and each time it is held to them."""
        placed = 0
        for stage in reversed(stages[:-1]):
            if self._before[self._index[stage.step]] & placed:
                return False
            placed |= 1 << self._index[stage.step]
        for _, operator, values in stages:
            if operator and not all(self.domains(operator)[name].holds(value) for name, value in values):
                return False
        return not self._required & ~placed and self._fit_together(stages, self._bans | self._bans_on_repeats)

    def _fit_together(self, stages: Sequence[Stage], bans: set[_Ban]) -> bool:
        present = {(stage.step, name) for stage in stages[:-1] for name in (stage.operator, None)}
        return not any(ban <= present for ban in bans) and all(
            is_met(self._declared.hierarchy, condition, stages[:at])
            for at, stage in enumerate(stages)
            for condition in self._requirements.get(stage[:2], ())
        )

    def _options(self, step: str) -> list[str | None]:
        return [*self.operators(step)] if self._declared.operators[step] else [None]

    def _assign_in_order(
        self, steps: Sequence[str], rng: Random, prefer: Mapping[str, str | None]
    ) -> tuple[str | None, ...]:
        options = [self._options(step) for step in steps]
        costs = [  # one preference outweighs all the chance
            [rng.random() - len(steps) * (name == prefer.get(step)) for name in names]
            for step, names in zip(steps, options, strict=True)
        ]
        chosen = self._orderings.choose([self._index[step] for step in steps], costs)
        if chosen is None:
            raise ValueError(f"{list(steps)} is not in the region of {self.algorithm}")
        return tuple(names[index] for names, index in zip(options, chosen, strict=True))

    def _apply(self, constraint: Constraint) -> None:
        kind, items = constraint.kind, constraint.items
        if kind == "mandatory_order":
            for earlier, later in combinations([self._index[s] for s in items if s in self._index], 2):
                self._before[later] |= 1 << earlier
        elif kind == "mandatory":
            for item in items:
                self._require(item)
        elif kind == "forbidden":
            self._forbid(items)
        elif kind == "only":
            if self.algorithm not in items:
                self._forbid(())
        elif kind == "requires":
            condition = condition_in(constraint)
            for step, operator in () if condition.on_data else self._declared.hierarchy.places(items[0]):
                if step != self._declared.task or operator == self.algorithm:
                    self._requirements.setdefault((step, operator), []).append(condition)

    def _restrict(self, operator: str, name: str, restrictions: list[tuple[Value, ...]]) -> None:
        if name in self._declared.domains.get(operator, ()):
            if narrowed := narrow(self.domains(operator)[name], *restrictions):
                self._domains[operator] = {**self.domains(operator), name: narrowed}
            else:
                self._forbid([operator])

    def _places(self, item: str) -> list[tuple[str, str | None]]:
        if item in self._index:
            return [(item, None)]
        return [(step, item) for step in self._index if item in self._declared.operators[step]]

    def _require(self, item: str) -> None:
        if item in (self.algorithm, self._declared.task):
            return
        if not (places := self._places(item)):
            self._forbid(())
            return
        step, operator = places[0]
        self._required |= 1 << self._index[step]
        if operator:
            self._bans.update(frozenset([(step, o)]) for o in self._declared.operators[step] if o != operator)

    def _forbid(self, items: Iterable[str]) -> None:
        places = [self._places(item) for item in items if item not in (self.algorithm, self._declared.task)]
        _check_size(prod(map(len, places)))
        for ban in map(frozenset, product(*places)):
            (self._bans if _coherent(ban) else self._bans_on_repeats).add(ban)

    def _exclusions(self) -> list[int]:
        """The smallest sets of steps that no choice of operators makes valid together."""
        masks = {sum({1 << self._index[step] for step, _ in ban}) for ban in self._without_operators(self._bans)}
        smallest: list[int] = []
        for mask in sorted(masks, key=int.bit_count):
            if not any(kept & mask == kept for kept in smallest):
                smallest.append(mask)
        return smallest

    def _without_operators(self, bans: set[_Ban]) -> set[_Ban]:
        """Bans on steps alone that follow: a step is stuck wherever each of its operators is."""
        for step in sorted({step for ban in bans for step, operator in ban if operator}):
            ways = [[ban - {(step, o)} for ban in bans if (step, o) in ban] for o in self._declared.operators[step]]
            ways = [[frozenset()] if frozenset() in way else way for way in ways]
            _check_size(prod(map(len, ways)))
            merged = (frozenset([(step, None)]).union(*picked) for picked in product(*ways))
            bans = {ban for ban in bans if _agrees(ban, step, None)} | set(filter(_coherent, merged))
        return bans

    def _place(self, state: State | None, step: int) -> State | None:
        return self._orderings.place(state, step) if state else None

    def _ways(self, state: State | None, length: int) -> int:
        counts = self._orderings.lengths(state)
        return counts[length] if length < len(counts) else 0

    def _walk(self, state: State | None, inner: "Region | None", within: State | None, left: int) -> Iterator[Steps]:
        if not state or self._ways(state, left) == (inner._ways(within, left) if inner else 0):
            return
        if not left:
            yield ()
            return
        for step in bits(state.available):
            deeper = inner._place(within, step) if inner else None
            for rest in self._walk(self._place(state, step), inner, deeper, left - 1):
                yield self._declared.steps[step], *rest


def _agrees(ban: _Ban, step: str, operator: str | None) -> bool:
    """Whether the ban names no other operator for the step."""
    return all(name in (None, operator) for other, name in ban if other == step)


def _coherent(ban: _Ban) -> bool:
    """A ban on two operators of one step together bans nothing."""
    steps = [step for step, operator in ban if operator]
    return len(steps) == len(set(steps))


def _check_size(combinations: int) -> None:
    if combinations > MAX_COMBINATIONS:
        raise LimitError("too many `forbidden` rules tie operators of different steps together")


def _draw(rng: Random, weights: dict[int, int]) -> int:
    """Exact, where `Random.choices` would round the weights to floats."""
    ticket = rng.randrange(sum(weights.values()))
    for option, weight in weights.items():
        ticket -= weight
        if ticket < 0:
            return option
    raise AssertionError
