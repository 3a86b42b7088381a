"""Arguments and the attacks between them."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import Generic, Literal, TypeVar

from hamlet_core.errors import HamletError

A = TypeVar("A", bound=Hashable)
Semantics = Literal["grounded", "complete", "preferred", "stable"]

_FROM_DIGITS = bytes.maketrans(b"01", b"\0\1")


class Framework(Generic[A]):
    """An argumentation framework, which keeps the order of its arguments and of its attacks.

    Inside, an argument is its position in `arguments`, and the nth attack goes from `sources[n]` to `targets[n]`.
    """

    def __init__(self, arguments: Sequence[A], sources: Sequence[int], targets: Sequence[int]) -> None:
        self.arguments = arguments
        self.sources = sources
        self.targets = targets

    @staticmethod
    def of(arguments: Iterable[A], attacks: Iterable[tuple[A, A]]) -> "Framework[A]":
        """From any hashable arguments, and (attacker, target) pairs of them."""
        positions = {argument: at for at, argument in enumerate(dict.fromkeys(arguments))}
        pairs = list(attacks)
        for pair in pairs:
            for end in pair:
                if end not in positions:
                    raise HamletError(f"the attack {pair!r} names {end!r}, which is not among the arguments")
        return Framework(list(positions), [positions[a] for a, _ in pairs], [positions[b] for _, b in pairs])

    def __len__(self) -> int:
        return len(self.arguments)

    def __repr__(self) -> str:
        return f"<Framework of {len(self)} arguments and {len(self.sources)} attacks>"

    @property
    def attacks(self) -> list[tuple[A, A]]:
        """The (attacker, target) pairs."""
        return [(self.arguments[source], self.arguments[target]) for source, target in self.pairs()]

    def pairs(self) -> Iterator[tuple[int, int]]:
        """The attacks, by position."""
        return zip(self.sources, self.targets, strict=True)

    @cached_property
    def attackers(self) -> list[list[int]]:
        """Those of each argument."""
        return self._grouped(self.targets, self.sources)

    @cached_property
    def victims(self) -> list[list[int]]:
        """What each argument attacks."""
        return self._grouped(self.sources, self.targets)

    def _grouped(self, keys: Sequence[int], values: Sequence[int]) -> list[list[int]]:
        groups: list[list[int]] = [[] for _ in self.arguments]
        for key, value in zip(keys, values, strict=True):
            groups[key].append(value)
        return groups


def members(mask: int, items: Iterable[A]) -> Iterator[A]:
    """A set of arguments is an integer with a bit for each position. This picks the items at those positions."""
    return compress(items, format(mask, "b").encode().translate(_FROM_DIGITS)[::-1])
