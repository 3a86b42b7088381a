"""Freeing memory without making anyone wait.

Python's collector stops every thread, and a large file has a million objects to go through. So it is turned off, an old
analysis is taken apart for reference counting to free, and the few other cycles are looked for at chosen moments.
"""

import gc
import weakref
from collections.abc import Iterable

from hamlet_core.analysis import Analysis
from hamlet_core.argumentation.arguments import Claim

_GROWTH = 20_000  # in objects, from which the newer ones are gone through
_GROWTH_PER_RULE = 100  # more while the user types; it comes to several analyses
_LONG_PAUSE = 30.0  # seconds, after which all objects are


def take_over() -> None:
    """Call this once the libraries have loaded."""
    gc.freeze()
    gc.disable()


def free_promptly(analysis: Analysis) -> None:
    """Its claims and arguments refer to each other. They must not be used once its framework is let go."""
    weakref.finalize(analysis.framework, _untie, analysis.framework.claims.values())


def collect_while_typing(rules: int) -> None:
    """Only where much has piled up."""
    if gc.get_count()[0] > _GROWTH + _GROWTH_PER_RULE * rules:
        gc.collect(0)


def collect_in_a_pause(seconds: float) -> None:
    """What outlives a collection of the newer objects waits for a pause that is likely to last."""
    growth, collections, _ = gc.get_count()
    if growth > _GROWTH:
        gc.collect(0)
    elif collections and seconds >= _LONG_PAUSE:
        gc.collect()


def _untie(claims: Iterable[Claim]) -> None:
    for claim in claims:
        claim.arguments.clear()
        claim.users.clear()
