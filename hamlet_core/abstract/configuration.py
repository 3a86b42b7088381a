"""A value for each parameter, and the file that keeps them."""

from collections.abc import Mapping
from functools import cache
from os import PathLike
from typing import Any

from hamlet_core.abstract.parameters import PARAMETERS, SAT_SOLVERS, Value
from hamlet_core.errors import HamletError

FORMAT = 1


class Configuration:
    """How to order, encode and solve. A parameter that is left out has its untuned value."""

    def __init__(self, values: Mapping[str, Value] | None = None) -> None:
        given = dict(values or {})
        for name, value in given.items():
            if name not in PARAMETERS:
                from hamlet_core.syntax.spelling import Speller

                meant = Speller().closest(name, PARAMETERS)
                raise HamletError(f"there is no parameter `{name}`" + (f"; did you mean `{meant}`?" if meant else ""))
            if not PARAMETERS[name].allows(value):
                raise HamletError(f"`{name}` is {value!r}, but must be {PARAMETERS[name]}")
        full = {name: parameter.untuned for name, parameter in PARAMETERS.items()} | given
        unused = tuple(f"{solver}." for solver in SAT_SOLVERS if solver != full["solver"])
        self.values = {name: value for name, value in full.items() if not name.startswith(unused)}

    def __getitem__(self, name: str) -> Any:
        return self.values[name]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Configuration) and self.values == other.values

    def __repr__(self) -> str:
        return f"Configuration({self.values!r})"

    def group(self, prefix: str) -> dict[str, Any]:
        """The values of the parameters `prefix.NAME`, by NAME."""
        return {name.partition(".")[2]: value for name, value in self.values.items() if name.startswith(f"{prefix}.")}

    def to_json(self) -> str:
        """The content of a configuration file."""
        import json

        return json.dumps({"format": FORMAT, "parameters": self.values}, indent=2) + "\n"

    @staticmethod
    def read(path: str | PathLike[str]) -> "Configuration":
        """From a file such as `af tune` writes."""
        import json

        try:
            with open(path, encoding="utf-8-sig") as file:
                stored = json.load(file)
        except (ValueError, RecursionError) as error:
            raise HamletError(f"{path} is not JSON: {error}") from error
        match stored:
            case {"format": int(version)} if version > FORMAT:
                raise HamletError(f"{path} has format {version}, which needs a newer hamletc")
            case {"format": int(), "parameters": dict(values)}:
                try:
                    return Configuration(values)
                except HamletError as error:
                    raise HamletError(f"{path}: {error}") from error
        raise HamletError(
            f'{path} is not a configuration, which looks like {{"format": {FORMAT}, "parameters": {{…}}}}'
        )

    @staticmethod
    @cache
    def default() -> "Configuration":
        """The shipped one, tuned on the mixed family."""
        from pathlib import Path

        return Configuration.read(Path(__file__).with_name("default.json"))
