"""The extensions of each part, and their combinations."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import filterfalse, islice
from typing import TypeVar

from hamlet_core.abstract.configuration import Configuration
from hamlet_core.abstract.diagram import Builder, Diagram
from hamlet_core.abstract.framework import Semantics, members
from hamlet_core.abstract.limits import Check
from hamlet_core.abstract.reduction import Part

W = TypeVar("W", str, tuple[object, ...])

TINY = 12  # arguments; up to here the diagram is done before a SAT solver is set up
_LARGEST_DIAGRAM = 5000  # arguments; its masks take space quadratic in this
_HEAD_START = 16  # extensions
_MOST_IN_A_TURN = 32  # steps
_MOST_STEPS = 2_000_000  # each keeps a few hundred bytes
_BEFORE_LISTING = 1000  # extensions, which take the SAT solver about as long as importing NumPy
_QUICK = 100  # arguments
_BLOCK = 2**18  # arguments, over all the extensions in a block


class PartExtensions:
    """Found when first asked for, and kept.

    The SAT solver is best where extensions are few and hard to find, the diagram where the part falls apart, and the
    listing where it does not. Which holds is not known beforehand, so each extension from the solver buys the diagram
    some steps, and counts towards the listing's estimated cost.
    """

    def __init__(self, part: Part, semantics: Semantics, configuration: Configuration | None, check: Check) -> None:
        self.part = part
        self._check = check
        self._found: list[int] = []
        self._diagram: Diagram | None = None
        self._race = self._run(semantics, configuration)

    def __iter__(self) -> Iterator[int]:
        """Masks over `self.part`, whose order is final only once the first has come."""
        done = 0
        while done < len(self._found) or next(self._race, False):
            yield self._found[done]
            done += 1
        if self._diagram:
            seen = set(self._found)
            yield from (mask for mask in self._diagram.extensions() if mask not in seen)

    def count(self) -> int:
        """How many there are."""
        for _ in self._race:
            pass
        return self._diagram.total if self._diagram else len(self._found)

    def _run(self, semantics: Semantics, configuration: Configuration | None) -> Iterator[bool]:
        self._check()
        if len(self.part) <= TINY:
            self._diagram = Builder(self.part, semantics).finish()
            return
        from hamlet_core.abstract.search import Search, fits_sparse_cubes

        search = Search(self.part, semantics, configuration or Configuration.default(), self._check)
        self.part = search.part
        turns, cost = self._diagram_turns(semantics), float("inf")
        for count, mask in enumerate(search.extensions(), 1):
            self._found.append(mask)
            yield True
            if count >= _HEAD_START and (diagram := next(turns, None)):
                self._diagram = diagram
                return
            if count == _BEFORE_LISTING and fits_sparse_cubes(self.part):
                from hamlet_core.abstract.listing import Listing

                listing = Listing(self.part, semantics, self._check)
                cost = listing.cost()
            if count * (1000 + count // 10) >= cost:  # ten times the SAT solver's work, which each extension slows
                seen = set(self._found)
                for mask in filterfalse(seen.__contains__, listing.extensions()):
                    self._found.append(mask)
                    yield True
                return

    def _diagram_turns(self, semantics: Semantics) -> Iterator[Diagram | None]:
        """One for each extension. The diagram keeps going for as long as it counts more than one a step."""
        # The sparser a part, the sooner it falls apart: one step an extension at three attacks an argument.
        rate = max((3 * len(self.part) / len(self.part.sources)) ** 4, 0.125)
        builder, earned, taken = Builder(self.part, semantics), 0.0, 0
        while taken < _MOST_STEPS and len(self.part) <= _LARGEST_DIAGRAM:
            earned += rate
            steps = int(min(earned + min(builder.largest, _MOST_STEPS) - taken, _MOST_IN_A_TURN))
            taken += steps
            yield builder.advance(steps)


def combine(
    shared: list[int], parts: list[PartExtensions], words: Sequence[W], join: Callable[[Iterable[W]], W]
) -> Iterator[tuple[W, list[W]]]:
    """Every union of the shared arguments and an extension of each part, spelt in the arguments' words.

    They come in blocks, a head and the tails that complete it, so that most cost one concatenation.
    """
    if any(next(iter(part), None) is None for part in parts):
        return

    def spelt(part: PartExtensions) -> Iterator[W]:
        own = [words[at] for at in part.part.arguments]
        return (join(members(mask, own)) for mask in part)

    fixed, tails, outer = [words[at] for at in shared], [join(())], []
    for part in parts:
        room = max(1, _BLOCK // len(words) // len(tails))
        few = list(islice(spelt(part), room + 1)) if len(part.part) <= _QUICK else []
        if len(few) == 1:
            fixed += few
        elif 0 < len(few) <= room:
            tails = [tail + other for other in few for tail in tails]
        else:
            outer.append(part)
    # An odometer, as itertools.product would first exhaust them.
    wheels: list[Iterator[W]] = [spelt(part) for part in outer]
    head = [next(wheel) for wheel in wheels] + [join(fixed)]
    while True:
        yield join(head), tails
        for at, wheel in enumerate(wheels):
            if (turned := next(wheel, None)) is not None:
                head[at] = turned
                break
            wheels[at] = spelt(outer[at])
            head[at] = next(wheels[at])
        else:
            return
