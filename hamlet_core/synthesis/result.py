"""What a synthesis hands back: the scored tree, and from it the best pipeline as a model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from hamlet_core.analysis import Analysis
from hamlet_core.argumentation.status import Status
from hamlet_core.compilation import Compilation
from hamlet_core.data.dataset import Dataset
from hamlet_core.errors import HamletError
from hamlet_core.search.evaluation import Outcome
from hamlet_core.search.floors import floors_of, shortfall
from hamlet_core.search.model import Model, make_model
from hamlet_core.search.operators import Builder
from hamlet_core.search.refit import fit_on_all
from hamlet_core.search.scoring import mean_score
from hamlet_core.synthesis.tree import Node

Ending = Literal["complete", "time", "interrupted"]


def fitness(analysis: Compilation, outcome: Outcome) -> tuple[float, float]:
    """Higher is better: first the distance to the floors, then the score."""
    score = mean_score(outcome.folds)
    assert score is not None
    return -shortfall(floors_of(analysis.settings), outcome.others or {}), round(score, 12)


@dataclass(frozen=True, eq=False, repr=False)
class Synthesis:
    """`ending` says whether the tree was grown to its end. Tuning stops at the budget in any case."""

    analysis: Analysis
    dataset: Dataset
    builder: Builder
    plan: tuple[str, ...]
    root: Node
    ending: Ending

    def __str__(self) -> str:
        from hamlet_core.synthesis.listing import lines

        return "\n".join("".join(text for text, _ in line) for line in lines(self))

    __repr__ = __str__

    @cached_property
    def pipelines(self) -> list[Node]:
        """All that the plan and the rules allow: those that may win first, and the best of them first."""

        def standing(node: Node) -> tuple[object, ...]:
            if node.outcome is None:
                return (False, False)
            idle = len(node.stages) - len(self.builder.active(node.stages))
            return self.may_win(node), True, fitness(self.analysis, node.outcome), idle

        return sorted(self.root.pipelines(), key=standing, reverse=True)

    @cached_property
    def best(self) -> Node | None:
        """Among equal scores, the pipeline that does least."""
        return next(filter(self.may_win, self.pipelines), None)

    def may_win(self, node: Node) -> bool:
        """Whether it is scored, accepted, and at or above each floor."""
        return bool(node.outcome and node.status is Status.ACCEPTED and not fitness(self.analysis, node.outcome)[0])

    @cached_property
    def model(self) -> Model:
        """The best pipeline, fitted on all rows. Raises HamletError if there is none."""
        best = self.require_best()
        assert best.outcome and best.score is not None
        members = [(fit_on_all(self.builder, best.configuration, self.dataset), 1.0)]
        return make_model(self.analysis, self.dataset, members, best.outcome.threshold, {"score": best.score})

    def require_best(self) -> Node:
        """The best pipeline. Raises HamletError, saying why, if none may win."""
        if best := self.best:
            return best
        scored = [node for node in self.pipelines if node.outcome]
        if self.ending == "interrupted":
            raise HamletError("the synthesis was stopped before it had a model")
        if self.ending == "time" or any(node.state == "timeout" for node in self.root.walk()):
            raise HamletError("no pipeline that may win was scored in time; a longer --time may help")
        if any(node.status is Status.ACCEPTED for node in scored):
            wanted = (f"`at_least({floor.metric}, {floor.value:g})`" for floor in floors_of(self.analysis.settings))
            raise HamletError(f"no pipeline of the plan meets {' and '.join(wanted)}")
        if scored:
            raise HamletError("every pipeline of the plan is undecided; settle the conflicts with `sup`")
        raise HamletError("the plan leaves no pipeline: every branch is cut or fails")

    def as_json(self) -> dict[str, Any]:
        """As `hamletc synth --json` prints it."""
        ended = (node for node in self.root.walk() if node.state == "cut" or not node.is_model)
        return {
            "plan": self.plan,
            "metric": self.analysis.settings.metric,
            "ending": self.ending,
            "pipelines": [self._pipeline(node) for node in self.pipelines],
            "cuts": [_branch(node) for node in ended if node.state in ("cut", "failed", "timeout")],
        }

    def _pipeline(self, node: Node) -> dict[str, Any]:
        return _branch(node) | {
            "score": node.score,
            "verdict": str(node.status),
            "eligible": self.may_win(node),
            "folds": node.outcome.folds if node.outcome else (),
            "trials": node.trials,
        }

    def _repr_svg_(self) -> str:
        """Notebooks show this in place of the repr."""
        from hamlet_core.synthesis.drawing import draw

        return draw(self, "svg").decode()


def _branch(node: Node) -> dict[str, Any]:
    return {
        "operators": [stage.operator or stage.step for stage in node.stages],
        "stages": [
            {"step": step, "operator": name, "hyperparameters": dict(values)} for step, name, values in node.stages
        ],
        "status": "unreached" if node.state == "open" else node.state,
        "reasons": [
            {"text": text, "rule": rule and rule.label, "place": rule and rule.span.place}
            for text, rule, _ in node.objections
        ],
    }
