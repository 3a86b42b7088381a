"""Hovers and documentation, as Markdown or as plain text. A user's text stays text in both."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from lsprotocol import types

_LONGEST = 300
_ACTIVE = re.compile(r"(`[^`]+`)|[`\\\[<*!~]|(?<!\w)_|(?<=\w):(?=//)|(?<=www)\.|&(?=#?\w+;)")


class Code(NamedTuple):
    """Lines of the language."""

    lines: list[str]


class Bullets(NamedTuple):
    """A list. Two spaces before an item put it under the one before."""

    items: list[str]


Block = str | Code | Bullets  # a paragraph, in which only `code` is markup


def code(text: object) -> str:
    """Any text as code within a paragraph."""
    return f"`{_line(str(text)).replace('`', chr(39)) or ' '}`"


def listing(names: Iterable[object], most: int = 12) -> str:
    """Names as code, with the number of those that are left out."""
    names = list(names)
    return ", ".join(map(code, names[:most])) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def render(blocks: Iterable[Block], markdown: bool) -> types.MarkupContent:
    """Empty blocks are left out."""
    parts = (_markdown(block) if markdown else _plain(block) for block in blocks if block and block[0])
    return types.MarkupContent(
        types.MarkupKind.Markdown if markdown else types.MarkupKind.PlainText, "\n\n".join(parts)
    )


def _plain(block: Block) -> str:
    if isinstance(block, Code):
        return "\n".join(map(_line, block.lines))
    if isinstance(block, Bullets):
        return "\n".join(f"{item[: len(item) - len(item.lstrip())]}- {item.lstrip()}" for item in block.items)
    return block


def _markdown(block: Block) -> str:
    if isinstance(block, Code):
        return f"```hamlet\n{_plain(block).replace('```', chr(39) * 3)}\n```"
    lines = _plain(block).split("\n")
    return "\n".join(_ACTIVE.sub(lambda match: match[1] or f"\\{match[0]}", line) for line in lines)


def _line(text: str) -> str:
    text = " ".join(text[: 4 * _LONGEST].split())
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
