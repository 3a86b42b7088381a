"""All the extensions of a part as one shared graph of choices and products, which counts them without listing them."""

from collections.abc import Generator, Iterator
from itertools import islice
from math import prod
from typing import Any, NamedTuple

from hamlet_core.abstract.cases import Case, Cases, Step
from hamlet_core.abstract.framework import Semantics
from hamlet_core.abstract.reduction import Part


class Diagram(NamedTuple):
    """An extension is the mask of one alternative together with an extension of each of its factors."""

    total: int
    alternatives: list[tuple[int, list["Diagram"]]]

    def extensions(self) -> Iterator[int]:
        """Each once."""
        stack: list[tuple[int, Any]] = [(0, (self, None))]  # a mask, and a linked list of the factors to choose in
        while stack:
            mask, pending = stack.pop()
            diagram, later = pending
            for accepted, factors in diagram.alternatives:
                pending = later
                for factor in factors:
                    pending = factor, pending
                if pending:
                    stack.append((mask | accepted, pending))
                else:
                    yield mask | accepted


class Builder:
    """Builds a part's diagram a few small steps at a time, so that the caller may do something else in between."""

    def __init__(self, part: Part, semantics: Semantics) -> None:
        self.largest = 0  # the most extensions of any case that is done
        self._steps = self._run(part, semantics)

    def advance(self, steps: int) -> Diagram | None:
        """The diagram, if these steps complete it."""
        return next(filter(None, islice(self._steps, steps)), None)

    def finish(self) -> Diagram:
        """However long it takes."""
        return next(filter(None, self._steps))

    def _run(self, part: Part, semantics: Semantics) -> Iterator[Diagram | None]:
        cases = Cases(part, semantics)
        known: dict[Case, Diagram] = {}
        root = cases.whole
        stack = [(root, _expand(cases, root, [Step()]))]  # our own, as cases nest as deep as the part is large
        answer = None
        while stack:
            case, expansion = stack[-1]
            try:
                wanted = expansion.send(answer)
            except StopIteration as end:
                answer = known[case] = end.value
                self.largest = max(self.largest, answer.total)
                stack.pop()
                continue
            answer = known.get(wanted) if wanted else None
            if answer is None:
                if wanted:
                    stack.append((wanted, _expand(cases, wanted, cases.split(wanted))))
                yield None
        known.clear()  # the generator outlives its work
        yield answer


def _expand(cases: Cases, case: Case, steps: list[Step]) -> Generator[Case | None, Any, Diagram]:
    """Yields each case whose diagram it needs to be sent, or None just to pause."""
    alternatives = []
    for step in steps:
        outcome = cases.follow(case, step)
        if not outcome or (yield from _could_grow(cases, outcome.undecided)):
            continue
        accepted, factors = outcome.accepted, []
        for rest in sorted(outcome.rest, key=lambda rest: rest.live.bit_count()):
            factor = yield rest
            if not factor.total:
                break
            if factor.total == 1:
                accepted |= factor.alternatives[0][0]
            else:
                factors.append(factor)
        else:
            alternatives.append((accepted, factors))
    return Diagram(sum(prod(factor.total for factor in factors) for _, factors in alternatives), alternatives)


def _could_grow(cases: Cases, undecided: list[tuple[int, int]]) -> Generator[None, Any, bool]:
    for among, candidates in undecided:
        for tries, found in enumerate(cases.seek_admissible(among, candidates), 1):
            if found:
                return True
            if not tries % 16:
                yield None
    return False
