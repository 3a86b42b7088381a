"""Frequent patterns, by mlxtend and prefixspan. Both are slow to import, so each waits for its first use."""

from collections.abc import Collection, Sequence
from math import ceil
from typing import TypeVar

Item = TypeVar("Item", str, tuple[str, str])


def frequent_sets(
    trials: Sequence[Collection[Item]], support: float, longest: int | None = None
) -> list[tuple[tuple[Item, ...], int]]:
    """The sets of items in this share of the trials, with their counts: all up to a length, or else the maximal."""
    import pandas as pd
    from mlxtend.frequent_patterns import fpgrowth, fpmax

    items = sorted({item for trial in trials for item in trial})
    if not items:
        return []
    table = pd.DataFrame([[item in trial for item in items] for trial in trials])
    found = fpgrowth(table, min_support=support, max_len=longest) if longest else fpmax(table, min_support=support)
    rows = found.itertuples(index=False)
    return sorted((tuple(items[at] for at in sorted(columns)), round(share * len(trials))) for share, columns in rows)


def ordered_pairs(trials: Sequence[tuple[str, ...]], support: float) -> list[tuple[tuple[str, ...], int]]:
    """The pairs of steps that this share of the trials has in this order, with their counts."""
    from prefixspan import PrefixSpan

    miner = PrefixSpan(trials)
    miner.minlen = miner.maxlen = 2
    return [(tuple(pair), times) for times, pair in miner.frequent(ceil(support * len(trials)))]
