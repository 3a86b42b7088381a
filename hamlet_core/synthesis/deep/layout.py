"""Where a data set keeps its deep features, and which of them a configuration gets."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from hamlet_core.knowledge.relations import DEFAULTS

STEP = "hamlet_core.synthesis.deep.step.LeadingColumns"


class Layout(NamedTuple):
    """The columns of a widened matrix: the table's own, then the deep features in the order of their listing."""

    own: int
    names: tuple[str, ...]
    depths: tuple[int, ...]
    ranks: tuple[int, ...]  # in the listing, which also had the constant and the repeated ones

    def taken(self, values: Iterable[tuple[str, Any]]) -> int:
        """How many deep features `dfs` gives with these hyperparameters. They are always the first ones."""
        chosen = DEFAULTS | dict(values)
        pairs = zip(self.depths, self.ranks, strict=True)
        return sum(depth <= chosen["depth"] and rank < chosen["max_features"] for depth, rank in pairs)
