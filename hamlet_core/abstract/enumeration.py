"""The extensions of each part, and their combinations."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

from hamlet_core.abstract.configuration import Configuration
from hamlet_core.abstract.diagram import Diagram, build
from hamlet_core.abstract.framework import Semantics, members
from hamlet_core.abstract.limits import Check
from hamlet_core.abstract.reduction import Part

W = TypeVar("W", str, tuple[object, ...])

TINY = 12  # arguments; up to here the diagram is done before a SAT solver is set up
_LARGEST_DIAGRAM = 5000  # arguments; its masks take space quadratic in this
_HEAD_START = 16  # extensions
_MOST_STEPS = 2_000_000  # each keeps a few hundred bytes
_QUICK = 100  # arguments
_BLOCK = 2**18  # arguments, over all the extensions in a block


class PartExtensions:
    """Found when first asked for, and kept.

    The SAT solver is best where extensions are few and hard to find, and the diagram where they are many. Which holds
    is not known beforehand, so each extension from the solver buys the diagram some steps, until either is done.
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
            self._diagram = next(filter(None, build(self.part, semantics)))
            return
        from hamlet_core.abstract.search import Search

        search = Search(self.part, semantics, configuration or Configuration.default(), self._check)
        self.part = search.part
        steps = islice(build(self.part, semantics), _MOST_STEPS if len(self.part) <= _LARGEST_DIAGRAM else 0)
        # The sparser a part, the sooner it falls apart: one step an extension at three attacks an argument.
        rate, credit = min(max((3 * len(self.part) / len(self.part.sources)) ** 4, 0.25), 32), 0.0
        for mask in search.extensions():
            self._found.append(mask)
            yield True
            if len(self._found) >= _HEAD_START:
                whole, credit = divmod(credit + rate, 1)
                self._diagram = next(filter(None, islice(steps, int(whole))), None)
                if self._diagram:
                    return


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
