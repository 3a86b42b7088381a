"""Plans, and the state machine that accepts them: data, features in any order, a model, its evaluation."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hamlet_core.space.hierarchy import Place
from hamlet_core.space.space import Space

DATA, FEATURES, MODEL, EVALUATION = "data", "features", "model", "evaluation"
IMPLIED = (DATA, EVALUATION)  # a plan may spell these out, and has them anyway
MAX_LENGTH = 32

# From the kind of the last word, or None at the start, to the kinds that may follow.
_NEXT: dict[str | None, tuple[str, ...]] = {
    None: (DATA, FEATURES, MODEL),
    DATA: (FEATURES, MODEL),
    FEATURES: (FEATURES, MODEL),
    MODEL: (EVALUATION,),
    EVALUATION: (),
}


class Misstep(NamedTuple):
    """A word of a plan that the machine does not accept, by its place."""

    place: int
    message: str
    advice: str


def kind_of(space: Space, word: str) -> set[str]:
    """What a word asks for. A parent may hold both kinds of operator, and an unknown word asks for nothing."""
    kinds = {MODEL if step == space.task else FEATURES for step, _ in space.hierarchy.places(word)}
    return kinds or {word}.intersection(IMPLIED)


def missteps(space: Space, plan: Sequence[str]) -> Iterator[Misstep]:
    """The first fault in the order of a plan whose words are all known."""
    state, last = None, ""
    for place, word in enumerate(plan):
        kind, *others = kind_of(space, word)
        if others:
            yield Misstep(place, f"`{word}` stands for both feature steps and models", "give each a parent of its own")
        elif place == MAX_LENGTH:
            yield Misstep(place, f"a plan may have at most {MAX_LENGTH} steps", "")
        elif kind in _NEXT[state]:
            state, last = kind, word
            continue
        elif kind == DATA:
            yield Misstep(place, "the data is loaded once, at the start", "put `data` first, or leave it out")
        elif state not in (MODEL, EVALUATION):
            yield Misstep(place, "there is no model to evaluate yet", f"put `{space.task}` before it")
        elif state == EVALUATION:
            yield Misstep(place, "nothing can follow the evaluation", "put `evaluation` last, or leave it out")
        elif kind == MODEL:
            advice = "to compare them, give them one parent with `isa`, and name that"
            yield Misstep(place, f"a pipeline has one model, and `{word}` follows `{last}`", advice)
        else:
            yield Misstep(place, f"`{word}` comes after the model, `{last}`", f"move it before `{last}`")
        return
    if state not in (MODEL, EVALUATION):
        yield Misstep(len(plan) - 1, "the plan has no model", f"end it with `{space.task}`, or with one algorithm")


def levels(space: Space, plan: Sequence[str]) -> list[list[Place]]:
    """The choices at each step of a sound plan. An operator that does several of the steps named is offered once."""
    found = []
    for word in plan:
        once: dict[str, Place] = {}
        for step, operator in space.hierarchy.places(word):
            once.setdefault(operator or step, (step, operator))
        found.append(list(once.values()))
    return [choices for choices in found if choices]
