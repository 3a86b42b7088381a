"""The 18 ways to say in clauses that a labelling is complete, and one each for admissible and stable sets.

Each label has a condition on the attackers: all are out (in), one is in (out), none is in and one is undecided (undec).
An encoding is six bits that choose among the implications in→, in←, out→, out←, undec→ and undec←, where → goes from
the label to its condition. Every argument has exactly one label, so some of the six imply the others.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from hamlet_core.abstract.framework import Framework

_SUFFICIENT = (0b101010, 0b010101, 0b111100, 0b110011, 0b001111)
ENCODINGS = tuple(f"{bits:06b}" for bits in range(64) if any(bits & least == least for least in _SUFFICIENT))
ADMISSIBLE = "admissible"  # enough for preferred semantics, whose extensions are the largest admissible sets
LEANEST = "111100"

_FEW_ATTACKERS = 4
_MOST_REPEATED = 600  # literals


def complete_clauses(framework: Framework[Any], encoding: str) -> Iterator[Sequence[int]]:
    """With n arguments, the variables from 1 say which are in, and those from n + 1 which are out."""
    size = len(framework)
    in_to, in_from, out_to, out_from, undec_to, undec_from = (bit == "1" for bit in encoding)
    in_, out, undec, hit = (list(range(1 + block * size, 1 + (block + 1) * size)) for block in range(4))
    for at, attackers in enumerate(framework.attackers):
        yield -in_[at], -out[at]
        if undec_to or undec_from:  # otherwise undecided is just neither, and needs no variable
            yield from ((in_[at], out[at], undec[at]), (-in_[at], -undec[at]), (-out[at], -undec[at]))
        one_is_in = [in_[other] for other in attackers]
        if in_from:
            yield [in_[at], *[-out[other] for other in attackers]]
        if out_to:
            yield [-out[at], *one_is_in]
        if undec_to:
            yield [-undec[at], *[undec[other] for other in attackers]]
        if undec_from:
            if len(attackers) > _FEW_ATTACKERS:  # name the disjunction, or the clauses are quadratic in size
                yield [-hit[at], *one_is_in]
                one_is_in = [hit[at]]
            yield from ([undec[at], -undec[other], *one_is_in] for other in attackers)
    for source, target in framework.pairs():
        if in_to:
            yield -in_[target], out[source]
        if out_from:
            yield -in_[source], out[target]
        if undec_to:
            yield -undec[target], -in_[source]


def admissible_clauses(framework: Framework[Any]) -> Iterator[Sequence[int]]:
    """The variables from 1 say which are in. One from n + 1 implies that its argument is out, but need not be set.

    An attack's clause names the defenders themselves, less those in conflict with its target. A SAT solver needs fewer
    and cheaper conflicts that way, but where it would repeat too many, the attacker's variable stands for them.
    """
    size, attackers, victims = len(framework), framework.attackers, framework.victims
    for at, own in enumerate(attackers):
        yield [-size - at - 1, *[other + 1 for other in own]]
        beaten = set(victims[at])
        hostile = beaten.union(own)
        for other in own:
            if other not in beaten or other <= at:
                yield -at - 1, -other - 1
            if other in beaten:
                continue
            if len(attackers[other]) * len(victims[other]) > _MOST_REPEATED:
                yield -at - 1, size + other + 1
            else:
                yield [-at - 1, *[defender + 1 for defender in attackers[other] if defender not in hostile]]


def stable_clauses(framework: Framework[Any]) -> Iterator[Sequence[int]]:
    """Out is just not in, so there is one variable for each argument."""
    for at, attackers in enumerate(framework.attackers):
        yield [at + 1, *[other + 1 for other in attackers]]
    for source, target in framework.pairs():
        yield -source - 1, -target - 1
