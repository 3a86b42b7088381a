"""A run's means, lent to a guest that trains pipelines for an end of its own, such as testing advice."""

from collections.abc import Callable
from typing import NamedTuple

from hamlet_core.analysis import Analysis
from hamlet_core.data.dataset import Dataset
from hamlet_core.search.budget import Budget
from hamlet_core.search.evaluation import Problem
from hamlet_core.search.loop import Ending
from hamlet_core.search.pool import Pool
from hamlet_core.search.records import Run
from hamlet_core.search.store import Store


class Bench(NamedTuple):
    """The pool's workers already hold the problem."""

    analysis: Analysis
    dataset: Dataset
    problem: Problem
    pool: Pool
    store: Store
    run: Run
    budget: Budget
    is_spent: Callable[[], bool]  # whether the rest of the time is needed for the model


# Called again and again during the search, with no ending, and once when it has ended. The search waits meanwhile.
Guest = Callable[[Bench, Ending | None], None]
