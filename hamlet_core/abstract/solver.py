"""The questions that can be asked of a framework."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from math import prod
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, get_args

from hamlet_core.abstract.configuration import Configuration
from hamlet_core.abstract.enumeration import TINY, PartExtensions, W, combine
from hamlet_core.abstract.framework import A, Framework, Semantics, members
from hamlet_core.abstract.limits import Check, deadline
from hamlet_core.abstract.reduction import Part, Reduction, reduce, upstream
from hamlet_core.errors import HamletError

if TYPE_CHECKING:
    from hamlet_core.abstract.search import Search

_BLOCKS_PER_CHECK = 64  # of one extension each


class Verdict(NamedTuple, Generic[A]):
    """Whether an argument is accepted, and the extension that proves a credulous yes or a sceptical no."""

    accepted: bool
    witness: frozenset[A] | None

    def __bool__(self) -> bool:
        return self.accepted


class Solver(Generic[A]):
    """Answers for one framework under one semantics.

    `timeout` is in seconds from now, for all questions together; past it they raise OutOfTime. In its place, `check` is
    called between slices of work and may raise anything to stop it.
    """

    def __init__(
        self,
        framework: Framework[A],
        semantics: Semantics = "preferred",
        *,
        configuration: Configuration | None = None,
        timeout: float | None = None,
        check: Check | None = None,
    ) -> None:
        if semantics not in get_args(Semantics):
            raise HamletError(f"the semantics is one of {', '.join(get_args(Semantics))}, not {semantics!r}")
        if check and timeout is not None:
            raise TypeError("give either `timeout` or `check`")
        self.framework = framework
        self.semantics = semantics
        self._configuration = configuration
        self._check = check or deadline(timeout)

    def extensions(self) -> Iterator[frozenset[A]]:
        """Every extension, as it is found."""
        words: list[tuple[Any, ...]] = [(argument,) for argument in self.framework.arguments]
        for head, tails in self.blocks(words, lambda pieces: tuple(chain.from_iterable(pieces))):
            for tail in tails:
                yield frozenset(head + tail)  # type: ignore[arg-type]

    def blocks(self, words: Sequence[W], join: Callable[[Iterable[W]], W]) -> Iterator[tuple[W, list[W]]]:
        """For writing extensions out: each is a head plus one of its tails, joined from a word per argument."""
        parts = [self._listed(part) for part in self._reduction.parts]
        for number, block in enumerate(combine(self._reduction.grounded, parts, words, join)):
            if len(block[1]) > 1 or not number % _BLOCKS_PER_CHECK:
                self._check()
            yield block

    def count(self) -> int:
        """How many extensions there are."""
        parts = [self._listed(part) for part in self._reduction.parts]
        if self.semantics == "stable" and any(next(iter(part), None) is None for part in parts):
            return 0
        return prod(part.count() for part in parts)

    def some(self) -> frozenset[A] | None:
        """One extension. Only stable semantics may have none."""
        return self._completed([], None)

    def credulous(self, argument: A) -> Verdict[A]:
        """Whether some extension has the argument."""
        witness = self._witness(argument, holding=True)
        return Verdict(witness is not None, witness)

    def sceptical(self, argument: A) -> Verdict[A]:
        """Whether every extension has the argument."""
        witness = self._witness(argument, holding=False)
        return Verdict(witness is None, witness)

    @cached_property
    def _reduction(self) -> Reduction:
        self._check()
        reduction = reduce(self.framework)
        return reduction._replace(parts=[]) if self.semantics == "grounded" else reduction

    def _witness(self, argument: A, holding: bool) -> frozenset[A] | None:
        if argument not in self.framework.arguments:
            raise HamletError(f"the framework has no argument {argument!r}")
        at = self.framework.arguments.index(argument)
        part = next((part for part in self._reduction.parts if at in part.arguments), None)
        if part is None or (self.semantics == "complete" and not holding):
            return self.some() if (at in self._reduction.grounded) == holding else None
        chosen = self._part_witness(part, at, holding)
        return None if chosen is None else self._completed(chosen, part)

    def _part_witness(self, part: Part, at: int, holding: bool) -> list[int] | None:
        if len(part) <= TINY:
            listed = (list(members(mask, part.arguments)) for mask in self._listed(part))
            return next((extension for extension in listed if (at in extension) == holding), None)
        relevant = part
        if self.semantics != "stable":
            above = upstream(part, part.arguments.index(at))
            relevant = Framework([part.arguments[inner] for inner in above.arguments], above.sources, above.targets)
        search = self._search(relevant)
        mask = next(search.extensions({at}), None) if holding else search.lacking(at)
        if mask is not None and len(relevant) < len(part):
            chosen = set(members(mask, search.part.arguments))
            search = self._search(part)
            mask = next(search.extensions(chosen))
        return None if mask is None else list(members(mask, search.part.arguments))

    def _completed(self, chosen: list[int], settled: Part | None) -> frozenset[A] | None:
        """An extension of one part, made into one of the whole."""
        chosen = chosen + self._reduction.grounded
        for part in self._reduction.parts:
            if part is not settled and self.semantics != "complete":  # there, the empty set will do
                listed = self._listed(part)
                if (mask := next(iter(listed), None)) is None:
                    return None
                chosen += members(mask, listed.part.arguments)
        return frozenset(self.framework.arguments[at] for at in chosen)

    def _listed(self, part: Part) -> PartExtensions:
        return PartExtensions(part, self.semantics, self._configuration, self._check)

    def _search(self, part: Part) -> "Search":
        from hamlet_core.abstract.search import Search

        return Search(part, self.semantics, self._configuration or Configuration.default(), self._check)
