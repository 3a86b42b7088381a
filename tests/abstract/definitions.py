"""The semantics as their definitions state them, tried on every subset."""

from itertools import combinations
from random import Random

from hamlet_core.abstract import Framework


def random_framework(seed, largest=9):
    random = Random(seed)
    size = random.randint(0 if seed % 50 == 0 else 2, largest)
    density, mutual, selfish = random.uniform(0.15, 0.7), random.choice([0, 0.3, 0.7]), random.choice([0, 0, 0.15])
    attacks = [(a, a) for a in range(size) if random.random() < selfish]
    for pair in combinations(range(size), 2):
        if random.random() < density:
            attacks += [pair, pair[::-1]] if random.random() < mutual else [random.choice([pair, pair[::-1]])]
    attacks += attacks[: seed % 2]  # a file may repeat an attack
    random.shuffle(attacks)
    return Framework.of(range(size), attacks)


def brute_force(framework):
    arguments, attacks = set(framework.arguments), framework.attacks
    complete, stable = set(), set()
    for size in range(len(arguments) + 1):
        for chosen in map(frozenset, combinations(arguments, size)):
            beaten = {b for a, b in attacks if a in chosen}
            if not chosen & beaten:
                if chosen == arguments - {b for a, b in attacks if a not in beaten}:
                    complete.add(chosen)
                if chosen | beaten == arguments:
                    stable.add(chosen)
    return {
        "grounded": {min(complete, key=len)},
        "complete": complete,
        "preferred": {one for one in complete if not any(one < other for other in complete)},
        "stable": stable,
    }
