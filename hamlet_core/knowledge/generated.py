"""The small tables that `dataset("hamlet:NAME", "y")` names. Each is written to the cache when it is first read."""

import os
from collections.abc import Iterator
from math import cos, log, pi, sin, sqrt
from pathlib import Path
from random import Random

from hamlet_core.errors import DataError
from hamlet_core.files import cache_folder, write_text

_Row = tuple[float, float, str]


def _circles() -> Iterator[_Row]:
    """Two noisy rings of 500 points around one centre. Only `random()` repeats in every version of Python."""
    rng = Random(0)
    for row in range(1000):
        radius, label = (1.0, "outer") if row % 2 else (0.3, "inner")
        angle, heading = 2 * pi * rng.random(), 2 * pi * rng.random()
        noise = 0.12 * sqrt(-2 * log(1 - rng.random()))
        x1, x2 = (0.25 + radius * wave(angle) + noise * wave(heading) for wave in (cos, sin))
        yield round(x1, 4), round(x2, 4), label


def _xor() -> Iterator[_Row]:
    """The odd numbers from -9 to 9, each with each, by whether their signs agree."""
    grid = range(-9, 10, 2)
    return ((x1, x2, "same" if (x1 < 0) == (x2 < 0) else "different") for x1 in grid for x2 in grid)


GENERATED = {"hamlet:circles": _circles, "hamlet:xor": _xor}


def generated_path(name: str) -> Path:
    """The file of one of GENERATED, which need not exist yet."""
    return Path(os.path.realpath(cache_folder() / "tables" / f"{name.partition(':')[2]}.csv"))


def generate(path: Path) -> None:
    """Write the table, if the path is that of a generated one and does not hold it."""
    name = f"hamlet:{path.stem}"
    if name in GENERATED and path == generated_path(name):
        text = "x1,x2,y\n" + "".join(f"{x1},{x2},{label}\n" for x1, x2, label in GENERATED[name]())
        try:
            if not path.exists() or path.read_bytes() != text.encode():
                path.parent.mkdir(parents=True, exist_ok=True)
                write_text(path, text)
        except OSError as error:
            raise DataError(f"{name} cannot be written to {path.parent}; set HAMLET_CACHE_DIR to a folder") from error
