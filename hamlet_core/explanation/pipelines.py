"""Why a pipeline has its status, and what is left of an algorithm."""

from functools import cache

from hamlet_core.analysis import Analysis
from hamlet_core.argumentation.arguments import Claim
from hamlet_core.argumentation.status import Status
from hamlet_core.errors import HamletError
from hamlet_core.explanation.obstacles import Obstacles
from hamlet_core.explanation.reasons import UNOPPOSED, Reasoner, some
from hamlet_core.explanation.remedies import Blocker, remedies
from hamlet_core.explanation.tree import Explanation, Reason
from hamlet_core.explanation.wording import code, counted, listed
from hamlet_core.knowledge.rules import Origin
from hamlet_core.space.configuration import Pipeline, Stage

MAX_RULES = 6


def explain_pipeline(analysis: Analysis, pipeline: Pipeline) -> Explanation:
    """Raises HamletError where the pipeline is no part of the space."""
    obstacles, reasoner = Obstacles(analysis.space, pipeline), Reasoner(analysis)
    status, groups = obstacles.status, obstacles.standing()

    def of_group(group: list[Claim]) -> list[Reason]:
        if len(group) == 1:
            return _of_claim(reasoner, group[0])
        members = some(group, lambda claim: reasoner.of_argument(claim.best), "rule", MAX_RULES)
        return [Reason("these rules together leave no choice of operators for it", children=tuple(members))]

    if status is Status.ACCEPTED:
        lost = [c for c in obstacles.bearing if c.status is Status.DEFEATED and obstacles.exclude([c])]
        groups = [[claim] for claim in lost]
    children = [reason for group in groups[:MAX_RULES] for reason in of_group(group)]
    if len(groups) > MAX_RULES:
        children.append(Reason(f"and {counted(len(groups) - MAX_RULES, 'more constraint')}"))
    outcome = {
        Status.ACCEPTED: "",
        Status.UNDECIDED: ": a search may try it, but never hands it back",
        Status.DEFEATED: ": a search never tries it",
    }
    children = children or [Reason("no rule is against it")]
    if status is not Status.DEFEATED and (asked := _on_data(analysis, pipeline)):
        conditions = some(asked, lambda claim: reasoner.of_argument(claim.best), "rule", MAX_RULES)
        children.append(
            Reason("a search first asks the data, for the operators that it picks", None, tuple(conditions))
        )
    reasons = [Reason(f"`{pipeline}` is {status}{outcome[status]}", None, tuple(children), status)]
    found = remedies(analysis, lambda trial: _blockers(trial, pipeline))
    stated = (a.stated_by for group in groups for claim in group for a in claim.arguments if a.status)
    if not found and (policy := next((rule for rule in stated if rule.origin is Origin.POLICY), None)):
        reasons.append(Reason("the policy is in the way, and no rule outside it may overrule it", policy.span))
    return Explanation(status, tuple(reasons), found)


def explain_algorithm(analysis: Analysis, algorithm: str) -> Explanation:
    """The algorithm's pipeline counts, and the constraints that bear on it. Its status is that of its best pipeline."""
    space, reasoner = analysis.space, Reasoner(analysis)
    counts = space.counts(algorithm)
    status = Status.ACCEPTED if counts.accepted else Status.UNDECIDED if counts.undecided else Status.DEFEATED
    attacked = {c: space.per_algorithm - space.region(algorithm, [c]).count for c in space.bearing_on(algorithm)}
    claims = sorted(filter(attacked.get, attacked), key=lambda claim: (-claim.status, -attacked[claim]))

    def of_claim(claim: Claim) -> Reason:
        reason = reasoner.of_argument(claim.best)
        children = tuple(child for child in reason.children if child is not UNOPPOSED)
        return reason._replace(text=f"{reason.text}; {counted(attacked[claim], 'pipeline')}", children=children)

    figures = listed(f"{count:,} {word}" for word, count in counts._asdict().items() if count)
    text = f"{code(algorithm)} has {counted(sum(counts), 'pipeline')}: {figures}"
    return Explanation(
        status, (Reason(text, None, tuple(some(claims, of_claim, "constraint", 2 * MAX_RULES)), status),)
    )


def _on_data(analysis: Analysis, pipeline: Pipeline) -> list[Claim]:
    """The conditions on data that may bear on it."""
    space = analysis.space
    places = [place for name in pipeline.steps for place in space.hierarchy.places(name)]
    stages = [Stage(*place) for place in (*places, (space.task, pipeline.algorithm))]
    return list({claim: None for stage in stages for claim in space.asked_of(stage)})


def _of_claim(reasoner: Reasoner, claim: Claim) -> list[Reason]:
    stating = [a for a in reasoner.stating(claim) if a.status is not Status.DEFEATED or claim.status is a.status]
    return some(stating, reasoner.of_argument, "rule", 2)


def _blockers(trial: Analysis, pipeline: Pipeline) -> list[Blocker] | None:
    try:
        obstacles = Obstacles(trial.space, pipeline)
    except HamletError:
        return None
    constraints = trial.space.constraints
    is_harmless = cache(lambda claim: claim not in constraints or not obstacles.exclude([claim]))
    return [
        Blocker(argument, lambda winner: is_harmless(winner.claim))
        for group in obstacles.standing()
        for argument in max(group, key=lambda claim: claim.best.stated_by.origin is not Origin.POLICY).arguments
        if argument.status is not Status.DEFEATED
    ]
