"""What a name stands for: a step for its operators, and a parent for all that `isa` puts below it."""

from collections.abc import Iterable, Mapping, Sequence

Place = tuple[str, str | None]  # a step and one of its operators, or None for a step that has none


class Hierarchy:
    """A step stands for its own operators only, so that an operator which two steps share is told apart."""

    def __init__(self, operators: Mapping[str, Sequence[str]], links: Iterable[tuple[str, str]]) -> None:
        """`links` holds each child with its parent."""
        self._operators = operators
        self.children: dict[str, list[str]] = {}
        for child, parent in links:
            self.children.setdefault(parent, []).append(child)
        self._places: dict[str, tuple[Place, ...]] = {}

    def below(self, name: str) -> list[str]:
        """The name, and all that is under it, nearest first. A cycle does no harm."""
        found, seen = [name], {name}
        for parent in found:
            fresh = [child for child in self.children.get(parent, ()) if child not in seen]
            seen.update(fresh)
            found += fresh
        return found

    def places(self, name: str) -> tuple[Place, ...]:
        """Those that the name stands for, in the order of their declaration."""
        if name not in self._places:
            names = set(self.below(name))
            self._places[name] = tuple(
                (step, operator)
                for step, operators in self._operators.items()
                for operator in operators or (None,)
                if step in names or (operator in names and operator not in self._operators)
            )
        return self._places[name]
