"""Rows of text in columns."""

from collections.abc import Iterable, Sequence

from hamlet_core.cli.excerpt import visible, width_of

_WIDEST = 72  # a longer cell pushes the rest of its own row aside, and no other row


def aligned(rows: Iterable[Sequence[str]], sides: str, indent: str = "") -> list[str]:
    """One line for each row. `sides` has `<` or `>` for each column."""
    table = [[visible(cell) for cell in row] for row in rows]
    widths = [min(_WIDEST, max(map(width_of, column))) for column in zip(*table, strict=True)]
    return [
        (indent + "  ".join(_padded(*cell) for cell in zip(row, sides, widths, strict=True))).rstrip() for row in table
    ]


def _padded(cell: str, side: str, width: int) -> str:
    gap = " " * (width - width_of(cell))
    return cell + gap if side == "<" else gap + cell
