"""Generated rule files of any size, in several shapes."""

from itertools import pairwise
from random import Random

ALGORITHMS = ("dt", "knn", "naive_bayes", "nn", "rf", "ada_boost")
_PAPER_STEPS = ("imputation", "normalization", "discretization", "features", "rebalancing")


def space(steps: int) -> list[str]:
    """That many steps, each with an operator, and six classifiers."""
    lines = ["step(classification).", *(f"operator(classification, {name})." for name in ALGORITHMS)]
    for step in range(steps):
        lines += [f"step(s{step}).", f"operator(s{step}, standard)."]
    return lines


def few_orders(steps: int) -> str:
    """A handful of rules on the first five steps."""
    rules = [f"o{n} :=> mandatory_order([s0, s{n}], classification)." for n in range(1, 5)]
    return "\n".join([*space(steps), *rules, "m :=> mandatory([s1], knn).", "f :=> forbidden([s2, s3], dt)."])


def dense_orders(steps: int, share: float, seed: int = 0) -> str:
    """That share of all pairs of steps is put in order, with no cycle."""
    rng = Random(seed)
    pairs = [(a, b) for b in range(steps) for a in range(b) if rng.random() < share]
    return "\n".join(
        [*space(steps), *(f"o{a}_{b} :=> mandatory_order([s{a}, s{b}], classification)." for a, b in pairs)]
    )


def mixed(statements: int, seed: int = 0) -> str:
    """Like a large real knowledge base: facts, chains of reasons, constraints, conflicts and preferences."""
    rng, lines = Random(seed), ['use("hamlet:paper").']
    for n in range(statements // 5):
        step, algorithm = rng.choice(_PAPER_STEPS), rng.choice(ALGORITHMS)
        lines += [
            f"seen(case{n}).",
            f"why{n} : seen(case{n}) => reason{n}.",
            f"need{n} : reason{n} => mandatory([{step}], {algorithm}).",
            f"doubt{n} :=> -reason{n}." if n % 2 else f"ban{n} : reason{n} => forbidden([{step}], {algorithm}).",
            f"sup(doubt{n}, why{n})." if n % 2 else f"sup(ban{n}, need{n}).",
        ]
    return "\n".join(lines) + "\n"


def mostly_settled(statements: int, seed: int = 0) -> str:
    """A knowledge base in good order: one rule in 15 is defeated or undecided."""
    rng, lines = Random(seed), ['use("hamlet:paper").']
    for n in range(statements // 5):
        step, algorithm = rng.choice(_PAPER_STEPS[:3]), rng.choice(("dt", "knn", "nn", "rf"))
        lines += [f"seen(case{n}).", f"why{n} : seen(case{n}) => reason{n}."]
        if n % 25 == 0:  # an exception that wins
            lines += [f"need{n} : reason{n} => mandatory([{step}], {algorithm}).", f"doubt{n} :=> -reason{n}."]
            lines += [f"sup(doubt{n}, why{n})."]
        elif n % 25 == 1:  # one that nobody has settled
            lines += [f"noted(case{n}).", f"doubt{n} : noted(case{n}) => -reason{n}."]
            lines += [f"need{n} : reason{n} => mandatory([{step}], {algorithm})."]
        else:
            lines += [f"noted(case{n}).", f"so{n} : reason{n}, noted(case{n}) => finding{n}."]
            lines += [f"need{n} : finding{n} => mandatory([{step}], {algorithm})."]
    return "\n".join(lines) + "\n"


def many_against_many(statements: int) -> str:
    """Half of the rules oppose the other half."""
    rules = [f"r{n} :=> {'forbidden' if n % 2 else 'mandatory'}([s0], dt)." for n in range(statements)]
    return "\n".join([*space(5), *rules])


def ranked(statements: int) -> str:
    """Opposed rules in one long chain of preferences."""
    rules = statements // 2
    return "\n".join([many_against_many(rules), *(f"sup(r{a}, r{b})." for a, b in pairwise(range(rules)))])


def layers(count: int) -> str:
    """Two alternative rules in each layer: 2 ** count arguments for the last conclusion, which is disputed."""
    rules = [f"{side}{n} : p{n} => p{n + 1}." for n in range(count) for side in "ab"]
    return "\n".join([*space(5), "start :=> p0.", "doubt :=> -p0.", *rules, f"end : p{count} => only([dt])."])
