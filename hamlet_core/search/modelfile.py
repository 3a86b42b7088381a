"""The model file: a JSON header, then the pickled pipelines. Reading the header needs only the standard library.

The two are framed as one pickle of `restore(header, pipelines)`, so `joblib.load` gives the model too.
"""

import json
import pickle
import struct
import zlib
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from hamlet_core.errors import HamletError
from hamlet_core.files import replacing
from hamlet_core.knowledge.catalog import OPERATORS
from hamlet_core.knowledge.profile import Task
from hamlet_core.search.records import configuration_from
from hamlet_core.space.configuration import Configuration

FORMAT = 1

_OPENING = pickle.PROTO + b"\x04" + pickle.GLOBAL + b"hamlet_core.search.model\nrestore\n"
_CLOSING = pickle.TUPLE2 + pickle.REDUCE + pickle.STOP
_FRAME = struct.Struct("<cQ")


class Part(NamedTuple):
    """One pipeline of a model."""

    configuration: Configuration
    weight: float
    rows: int  # that it learned from
    code: dict[str, str]  # Python for each step, with ranges clipped as they were
    imports: list[str]  # the dotted names that the code uses
    power: float  # to which its probabilities are raised


class Recipe(NamedTuple):
    """All there is to know of a model, apart from what it learned."""

    task: Task
    target: str
    labels: list[str]  # as typed; empty for regression
    positive: int | None
    threshold: float | None  # on the probability of the positive class
    parts: list[Part]
    implementations: dict[str, str]
    seed: int
    metric: str
    scores: dict[str, float]
    table: str | None  # the training file; None for a data frame
    rows: int
    kinds: dict[str, list[str]]  # the columns that the rules call `categorical` and `numeric`
    validation: list[Any] | None
    encoding: dict[str, Any]
    rules_hash: str
    data_hash: str
    libraries: dict[str, str]
    deep: list[Any] | None  # the blueprint of the deep features that it uses

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that a table must have."""
        return tuple(plan["name"] for plan in self.encoding["columns"])

    @property
    def tilted(self) -> str | None:
        """Why the probabilities are not to be read as frequencies, where the recipe shows it."""
        operators = {stage.operator for part in self.parts for stage in part.configuration.stages}
        if any(OPERATORS[name].step == "rebalancing" for name in OPERATORS.keys() & operators):
            return "The model is rebalanced, so its probabilities overstate the rare classes."
        if any(path.endswith("wrappers.Margins") for part in self.parts for path in part.imports):
            return "The probabilities come from margins: they rank the rows, but are not calibrated."
        return None

    def as_json(self) -> dict[str, Any]:
        """The header."""
        return {"format": FORMAT, **self._asdict(), "parts": [part._asdict() for part in self.parts]}


def write_model(path: Path, recipe: Recipe, pickled: bytes) -> None:
    """Replace the file."""
    header = json.dumps(recipe.as_json() | {"checksum": zlib.crc32(pickled)}).encode()
    with replacing(path) as draft, draft.open("wb") as file:
        file.write(_OPENING)
        for block in (header, pickled):
            file.write(_FRAME.pack(pickle.BINBYTES8, len(block)))
            file.write(block)
        file.write(_CLOSING)


def is_model(path: Path) -> bool:
    """Whether the file begins as a model does."""
    with path.open("rb") as file:
        return file.read(len(_OPENING)) == _OPENING


def read_recipe(path: Path) -> Recipe:
    """Read the header alone. Nothing is unpickled."""
    return parse_header(read_blocks(path, 1)[0], str(path))[0]


def read_blocks(path: Path, count: int) -> list[bytes]:
    """The header and, with a count of 2, the pickled pipelines. A block that was cut off comes back short."""
    try:
        with path.open("rb") as file:
            if file.read(len(_OPENING)) != _OPENING:
                raise HamletError(f"{path} is not a HAMLET model; `hamletc run` writes one")
            return [_block(file, path.stat().st_size) for _ in range(count)]
    except OSError as error:
        raise HamletError(f"cannot read {path}: {error.strerror}") from error


def parse_header(header: bytes, name: str) -> tuple[Recipe, int]:
    """The recipe, and the checksum of the pickled part."""
    try:
        fields = json.loads(header)
        if (version := fields["format"]) > FORMAT:
            raise HamletError(f"{name} has model format {version}, and this hamletc reads {FORMAT}; upgrade hamletc")
        fields["parts"] = [
            Part(**part | {"configuration": configuration_from(part["configuration"][0])}) for part in fields["parts"]
        ]
        return Recipe(*(fields[field] for field in Recipe._fields)), fields["checksum"]
    except (ValueError, LookupError, TypeError) as error:
        raise HamletError(f"{name} is damaged: its header cannot be read; `hamletc run` writes it anew") from error


def _block(file: BinaryIO, most: int) -> bytes:
    frame = file.read(_FRAME.size)
    return file.read(min(most, _FRAME.unpack(frame)[1])) if len(frame) == _FRAME.size else b""
