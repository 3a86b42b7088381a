"""An explanation as a record, and as text."""

from collections.abc import Iterator
from typing import NamedTuple

from hamlet_core.argumentation.status import Status
from hamlet_core.explanation.wording import printable
from hamlet_core.syntax.diagnostic import Fix
from hamlet_core.syntax.source import Span


class Reason(NamedTuple):
    """One sentence, with code between backticks. `span` and `status` belong to the rule that it is about."""

    text: str
    span: Span | None = None
    children: tuple["Reason", ...] = ()
    status: Status | None = None

    def walk(self, lead: str = "", rail: str = "") -> Iterator[tuple[str, "Reason"]]:
        """This reason and all below it, each with the branches to draw before it."""
        yield lead, self
        for number, child in enumerate(self.children, 1):
            branch, below = ("└─ ", "   ") if number == len(self.children) else ("├─ ", "│  ")
            yield from child.walk(rail + branch, rail + below)


class Remedy(NamedTuple):
    """Changes that, made together, were seen to get the subject accepted. `fix` makes them."""

    steps: tuple[Reason, ...]
    fix: Fix
    accepted: int  # how many pipelines are accepted afterwards


class Explanation(NamedTuple):
    """`status` is None where nothing concludes the subject. Each remedy is enough by itself."""

    status: Status | None
    reasons: tuple[Reason, ...]
    remedies: tuple[Remedy, ...] = ()

    def __str__(self) -> str:
        return "\n".join(
            lead + printable(reason.text + (f"  ({reason.span.place})" if reason.span else ""))
            for lead, reason in self.lines()
        )

    def __repr__(self) -> str:
        return str(self)  # so that a notebook or a prompt shows the tree

    def lines(self) -> Iterator[tuple[str, Reason]]:
        """Every line to print, with the branches before it. The remedies come last."""
        advice = [
            Reason(f"{'or else' if index else 'to get it accepted'} ({_outcome(remedy)})", children=remedy.steps)
            for index, remedy in enumerate(self.remedies)
        ]
        for index, tree in enumerate([*self.reasons, *advice]):
            if index:
                yield "", Reason("")
            yield from tree.walk()


def _outcome(remedy: Remedy) -> str:
    return f"{remedy.accepted:,} {'pipeline is' if remedy.accepted == 1 else 'pipelines are'} then accepted"
