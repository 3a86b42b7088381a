"""The known name that an unknown one was meant to be."""

from collections.abc import Collection
from heapq import nlargest

_MAX_WORK = 30_000  # in names compared, for one analysis
_SHORTLIST = 12
_COST_OF_SHORTLIST = 200
_LONGEST = 100


class Speller:
    """Stops suggesting after a fixed amount of work, so that thousands of unknown names cost little."""

    def __init__(self) -> None:
        self._work = 0

    def closest(self, name: str, known: Collection[str], likeness: float = 0.65) -> str | None:
        """The most similar of the known names, if it is similar enough."""
        if self._work > _MAX_WORK or len(name) > _LONGEST:
            return None
        from difflib import get_close_matches

        self._work += len(known) + _COST_OF_SHORTLIST
        folded = name.casefold()
        pairs = {folded[at : at + 2] for at in range(len(folded))}

        def overlap(other: str) -> tuple[int, str]:
            return 2 * sum(map(other.casefold().__contains__, pairs)) - abs(len(other) - len(name)), other

        shortlist = {other.casefold(): other for other in nlargest(_SHORTLIST, known, overlap) if other != name}
        return next((shortlist[match] for match in get_close_matches(folded, shortlist, 1, likeness)), None)
