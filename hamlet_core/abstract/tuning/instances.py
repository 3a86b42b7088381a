"""The sets of frameworks that are tuned and tested on."""

from collections.abc import Callable
from functools import partial
from hashlib import sha256
from math import log1p
from pathlib import Path
from random import Random
from typing import NamedTuple

from hamlet_core.abstract.formats import format_of, read, write
from hamlet_core.abstract.framework import Framework
from hamlet_core.abstract.generation import FAMILIES, MIXED, generate
from hamlet_core.abstract.reduction import reduce
from hamlet_core.errors import HamletError

_SEEDS_APART = 1_000_000


class Instance(NamedTuple):
    """A framework, loaded anew for each run, as a set may not fit in memory."""

    digest: str
    features: list[float]  # they let SMAC's model tell a hard instance from a poor configuration
    load: Callable[[], Framework[str]]


class InstanceSet(NamedTuple):
    """No test instance is a training instance."""

    name: str
    training: list[Instance]
    test: list[Instance]


def instance_set(source: str, size: int, test_share: float, seed: int) -> InstanceSet:
    """From the name of a family, of which `size` frameworks are generated, or from a folder of files."""
    loaders: list[Callable[[], Framework[str]]]
    if source == MIXED or source in FAMILIES:
        name, first = source, (seed + 1) * _SEEDS_APART
        loaders = [partial(_copy, generate(source, first + number)) for number in range(size)]
    elif (folder := Path(source)).is_dir():
        name = folder.resolve().name
        files = sorted(path for path in folder.iterdir() if format_of(path) and not path.name.startswith("."))
        Random(seed).shuffle(files)
        loaders = [partial(read, path) for path in files]
    else:
        raise HamletError(f"{source} is neither a folder nor one of the families {', '.join([*FAMILIES, MIXED])}")
    instances = list({instance.digest: instance for instance in map(_described, loaders) if instance}.values())
    if len(instances) < 2:
        raise HamletError(f"{source} needs two different frameworks or more, in .apx, .tgf, .af or .i23 files")
    held_out = min(max(round(test_share * len(instances)), 1), len(instances) - 1)
    return InstanceSet(name, instances[held_out:], instances[:held_out])


def _copy(framework: Framework[str]) -> Framework[str]:
    """Without what an earlier run has cached in it."""
    return Framework(framework.arguments, framework.sources, framework.targets)


def _described(load: Callable[[], Framework[str]]) -> Instance | None:
    if not (framework := load()):
        return None
    largest = (reduce(framework).parts or [Framework([], [], [])])[-1]
    attacks = set(largest.pairs())
    mutual = sum((target, source) in attacks for source, target in attacks)
    features = [log1p(len(largest)), log1p(len(attacks) / (len(largest) + 1)), mutual / (len(attacks) + 1)]
    return Instance(sha256(write(framework, "i23").encode()).hexdigest()[:16], features, load)
