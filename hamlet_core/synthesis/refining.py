"""Tuning the pipelines of a grown tree. Each has a local search of its own, and the better ones get more turns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from random import Random

from hamlet_core.compilation import Compilation
from hamlet_core.search.evaluation import Job, Outcome
from hamlet_core.search.moves import Moves
from hamlet_core.search.preconditions import Need, need_for, needs_of
from hamlet_core.search.traits import Shape
from hamlet_core.search.tuning import LocalSearch, is_open
from hamlet_core.space.configuration import Configuration
from hamlet_core.space.constraints import Constraint
from hamlet_core.space.region import Region
from hamlet_core.synthesis.crew import Crew
from hamlet_core.synthesis.growth import model_key, score
from hamlet_core.synthesis.result import fitness
from hamlet_core.synthesis.tree import Node, asked_of, branching

_NEAR_TRIES, _TRIES = 10, 150  # to find new values: near the best, and before a pipeline counts as tuned
_REDRAWN_SHARE = 0.25  # of the trials, to cross the plateaus on which small steps find nothing
_TURNS_A_WORKER = 3  # in one round; more would keep the workers busier, but tell the searches later


@dataclass(eq=False)
class _Tuning:
    """One pipeline, which several nodes may share."""

    nodes: list[Node]
    moves: Moves
    seen: set[str] = field(default_factory=set)
    search: LocalSearch | None = None

    def ask(self) -> tuple[str | None, Configuration] | None:
        """New values, with the local search's ticket unless they were drawn at random."""
        best, rng = self.nodes[0].configuration, self.moves.rng
        self.seen.add(repr(best))
        for attempt in range(_TRIES):
            if attempt > _NEAR_TRIES or rng.random() < _REDRAWN_SHARE:
                ticket, idea = None, best
                for _ in range(1 + attempt // _NEAR_TRIES):
                    idea = self.moves.redraw(idea) or idea
            else:
                self.search = self.search or LocalSearch(self.moves.region, best, self._trials, rng.getrandbits(30))
                ticket, idea = self.search.ask() or (None, best)
            if repr(idea) not in self.seen:
                self.seen.add(repr(idea))
                return ticket, idea
            if self.search and ticket:
                self.search.tell(ticket, None)
            elif idea is best:  # it has converged, and the next one takes long steps again
                self.search = None
        return None

    @property
    def _trials(self) -> int:
        """Stands in for the fitness, which has two parts: the local search asks only which is greater."""
        return self.nodes[0].trials

    def tell(self, ticket: str | None, configuration: Configuration, better: Outcome | None) -> None:
        if self.search and ticket:
            self.search.tell(ticket, self._trials + 1 if better else None)
        elif better:
            self.search = None
        for node in self.nodes:
            node.trials += 1
            if better:
                values = (stage.values for stage in configuration.stages if stage.values)
                node.stages = tuple(s._replace(values=next(values)) if s.values else s for s in node.stages)
                node.outcome = better


def refine(
    analysis: Compilation,
    nodes: Sequence[Node],
    shape: Shape,
    crew: Crew,
    trials: int | None,
    data_conditions: bool,
) -> None:
    """Tune accepted pipelines until the time or the trials are spent, or no new values are left."""
    space, left = analysis.space, inf if trials is None else trials
    tunings = _tunings(analysis, nodes, shape)

    def standing(tuning: _Tuning) -> tuple[float, float]:
        assert tuning.nodes[0].outcome
        return fitness(analysis, tuning.nodes[0].outcome)

    def needs(configuration: Configuration) -> tuple[Need, ...]:
        asked = enumerate(asked_of(space, stage, data_conditions) for stage in configuration.stages)
        return tuple(need_for(at, condition) for at, conditions in asked for condition in conditions.values())

    while tunings and left and not crew.must_end:
        tunings.sort(key=standing, reverse=True)
        turns = {tuning: tuning.nodes[0].trials * rank for rank, tuning in enumerate(tunings, 1)}
        room = int(min(left, _TURNS_A_WORKER * crew.pool.size, -(-len(tunings) // 2) + crew.pool.size - 1))
        asked = {tuning: tuning.ask() for tuning in sorted(turns, key=turns.__getitem__)[:room]}
        ideas = {tuning: idea for tuning, idea in asked.items() if idea}
        tunings = [tuning for tuning in tunings if tuning in ideas or tuning not in asked]
        # New values change the data, so the conditions are asked again.
        jobs = {t: Job(c, needs=needs(c)) for t, (_, c) in ideas.items()}
        for tuning, result in crew.run(score, jobs).items():
            found = result if isinstance(result, Outcome) and result.state == "ok" else None
            tuning.tell(*ideas[tuning], found if found and fitness(analysis, found) > standing(tuning) else None)
        left -= len(jobs)


def _tunings(analysis: Compilation, nodes: Sequence[Node], shape: Shape) -> list[_Tuning]:
    """Of the pipelines that have something to tune."""
    space = analysis.space
    restrictions = [space.constraints[c] for c in space.bearing_on("") if space.constraints[c].kind == "restrict"]
    # A domain of one value is not tuned, so each branch keeps the value that it has.
    restrictions += [
        Constraint("restrict", (operator, name), None, space.accepted("").domains(operator)[name].values[:1])
        for operator, names in branching(analysis).items()
        for name in names
    ]
    region = Region(space.declared, "", restrictions)
    alike: dict[str, list[Node]] = {}
    for node in nodes:
        if any(is_open(domain) for _, name, _ in node.stages if name for domain in region.domains(name).values()):
            asked = [(model_key(node.stages[: n.stage]), n.condition) for n in needs_of(space, node.configuration)]
            alike.setdefault(repr((model_key(node.stages), asked)), []).append(node)
    seed = analysis.settings.seed
    return [_Tuning(group, Moves(space, region, shape, Random(f"{seed} {key}"))) for key, group in alike.items()]
