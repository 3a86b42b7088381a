"""Finding where a chain of causes runs in a circle."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

T = TypeVar("T")


def circles(cause: Mapping[T, T]) -> Iterator[list[T]]:
    """Each circle once, in linear time. Every item has at most one cause."""
    seen: set[T] = set()
    for item in cause:
        path = []
        while item in cause and item not in seen:
            seen.add(item)
            path.append(item)
            item = cause[item]
        if item in path:
            yield path[path.index(item) :]
