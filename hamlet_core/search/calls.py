"""A constructor call as plain data. The search makes the object from it, and an exported script spells it out."""

from collections.abc import Iterator
from importlib import import_module
from typing import Any, NamedTuple

# Importing the class fails until this module has been imported.
EXPERIMENTAL = {"sklearn.impute.IterativeImputer": "sklearn.experimental.enable_iterative_imputer"}
_WIDTH = 96  # leaves room for a step's name on the same line


class Call(NamedTuple):
    """`path(*args, **keywords)`, or the named object itself where `keywords` is None. Arguments may be calls."""

    path: str
    keywords: dict[str, Any] | None = None
    args: tuple[Any, ...] = ()

    def make(self) -> Any:
        """Import and call."""
        named = resolve(self.path)
        if self.keywords is None:
            return named
        return named(*map(_made, self.args), **{name: _made(value) for name, value in self.keywords.items()})

    def paths(self) -> Iterator[str]:
        """Everything that it names."""
        yield self.path
        for value in (*self.args, *(self.keywords or {}).values()):
            if isinstance(value, Call):
                yield from value.paths()

    def source(self, indent: int | None = None) -> str:
        """As Python. With an indent, a call that is too long gets a line for each argument."""
        name = self.path.rpartition(".")[2]
        if self.keywords is None:
            return name
        if indent is not None and indent + len(line := self.source()) < _WIDTH:
            return line
        deeper = None if indent is None else indent + 4
        parts = [_spelled(value, deeper) for value in self.args]
        for key, value in self.keywords.items():
            text = _spelled(value, deeper)
            parts.append(f"{key}={text}" if key.isidentifier() else f"**{{{key!r}: {text}}}")
        if indent is None:
            return f"{name}({', '.join(parts)})"
        margin = "\n" + " " * indent
        return f"{name}({''.join(f'{margin}    {part},' for part in parts)}{margin})"


def resolve(path: str) -> Any:
    """The object with this dotted name."""
    if path in EXPERIMENTAL:
        import_module(EXPERIMENTAL[path])
    module, _, name = path.rpartition(".")
    return getattr(import_module(module), name)


def _made(value: Any) -> Any:
    return value.make() if isinstance(value, Call) else value


def _spelled(value: Any, indent: int | None) -> str:
    return value.source(indent) if isinstance(value, Call) else repr(value)
