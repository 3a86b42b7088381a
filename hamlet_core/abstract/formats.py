"""Frameworks as text: ASPARTIX (apx), trivial graph format (tgf) and ICCMA 2023 (i23).

Each reader goes line by line, which is what defines the format and finds mistakes. But most of a large file is one run
of attacks in the usual layout, so that run is first tried in bulk.
"""

import re
from collections.abc import Iterator
from os import PathLike, fspath
from typing import Any

from hamlet_core.abstract.framework import Framework
from hamlet_core.errors import HamletError, LimitError

FORMATS = ("apx", "tgf", "i23")
MAX_ARGUMENTS = 10_000_000  # a header of a few bytes could otherwise ask for all the memory

_SUFFIXES = {"apx": "apx", "tgf": "tgf", "i23": "i23", "af": "i23"}
_NAME = r'"[^"\n]*"|[^\s(),%"]+'
_STATEMENT = rf"\s*(?:arg\s*\(\s*({_NAME})\s*\)|att\s*\(\s*({_NAME})\s*,\s*({_NAME})\s*\))\s*\."
_NOT_SPACE = bytes(set(range(256)) - set(b" \n"))
_NOT_PUNCTUATION = bytes(set(range(256)) - set(b"(,)\n"))
_CHUNK = 2**16

_Attack = tuple[int, str, str]  # with its line


class _Malformed(Exception):
    """The line and what is wrong with it."""


def format_of(path: str | PathLike[str]) -> str | None:
    """The format that the file's extension stands for."""
    return _SUFFIXES.get(fspath(path).rpartition(".")[2].lower())


def read(path: str | PathLike[str], format: str | None = None) -> Framework[str]:
    """Read a file. The format is told from its content unless given."""
    with open(path, "rb") as file:
        return parse(file.read(), format, fspath(path))


def parse(content: bytes, format: str | None = None, name: str = "<input>") -> Framework[str]:
    """Raises HamletError, with the line, where the content is malformed."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise HamletError(f"line {line} of {name} is not UTF-8; save the file as UTF-8") from error
    if "\0" in text:
        raise HamletError(f"{name} is a binary or UTF-16 file; a framework is UTF-8 text")
    if not text or text.isspace():  # more likely a failed export than a framework without arguments
        raise HamletError(f"{name} is empty")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    format = _checked(format or _recognise(text, name))
    try:
        return _in_bulk(text, format) or _resolved(*_READERS[format](text))
    except _Malformed as error:
        raise HamletError(f"{name}:{error.args[0]}: {error.args[1]}") from None


def write(framework: Framework[Any], format: str = "apx") -> str:
    """The text of a file. In i23 an argument is its position, counted from 1."""
    if _checked(format) == "i23":
        return f"p af {len(framework)}\n" + "".join([f"{a + 1} {b + 1}\n" for a, b in framework.pairs()])
    names = [str(argument) for argument in framework.arguments]
    allowed = re.compile(_NAME if format == "apx" else r"[^\s#]\S*")
    if (bad := next((name for name in names if not allowed.fullmatch(name)), None)) is not None:
        raise HamletError(f"the argument {bad!r} cannot be written in {format}")
    if len(set(names)) < len(names):
        raise HamletError("two arguments would be written alike")
    if format == "apx":
        return "".join(
            [*(f"arg({a}).\n" for a in names), *(f"att({names[a]},{names[b]}).\n" for a, b in framework.pairs())]
        )
    return "".join([*(f"{a}\n" for a in names), "#\n", *(f"{names[a]} {names[b]}\n" for a, b in framework.pairs())])


def _checked(format: str) -> str:
    if format not in FORMATS:
        raise HamletError(f"the format is one of {', '.join(FORMATS)}, not {format!r}")
    return format


def _recognise(text: str, name: str) -> str:
    first = re.search(r"^[ \t]*+(?![#%])(\S.*)", text, re.MULTILINE)
    if first and re.match(r"p\s+af\b", first[1]):
        return "i23"
    if first and re.match(r"(arg|att)\s*\(", first[1]):
        return "apx"
    if format := format_of(name) or (re.search(r"^[ \t]*#[ \t]*$", text, re.MULTILINE) and "tgf"):
        return format
    raise HamletError(f"{name} has no `arg(…).`, `p af N` or `#` line to tell its format by; name it with -fo")


def _in_bulk(text: str, format: str) -> Framework[str] | None:
    """None unless all from the first attack on is attacks between known arguments, one a line, or comments."""
    before = re.search({"apx": r"\n(?=att\()", "tgf": r"\n#\n", "i23": r"\n(?=\d)"}[format], text)
    if not before or "%*" in text[: before.end()]:
        return None
    try:
        positions, attacks = _READERS[format](text[: before.end()])
    except _Malformed:
        return None
    if attacks:
        return None
    ends: list[int] = []
    start = before.end()
    while start < len(text):  # in chunks, which stay in the processor's cache
        stop = text.find("\n", start + _CHUNK) + 1 or len(text)
        chunk, start = text[start:stop], stop
        if not (found := _ends(chunk, format, positions) or _ends(_tidied(chunk, format), format, positions)):
            return None
        ends += found
    return Framework(list(positions), ends[::2], ends[1::2])


def _ends(chunk: str, format: str, positions: dict[str, int]) -> list[int] | None:
    """The attacker and the target of each line, if all are laid out as `write` does it."""
    chunk = chunk.rstrip() + "\n"
    if format == "apx":
        marks, line = chunk.encode().translate(None, _NOT_PUNCTUATION), b"(,)\n"
        if not (chunk.startswith("att(") and chunk.endswith(").\n")):
            return None
        names = chunk[4:-3].replace(").\natt(", ",").split(",")
    else:
        marks, line = chunk.encode().translate(None, _NOT_SPACE), b" \n"
        names = chunk[:-1].replace("\n", " ").split(" ")
    try:
        return list(map(positions.__getitem__, names)) if marks == line * (len(names) // 2) else None
    except KeyError:
        return None


def _tidied(chunk: str, format: str) -> str:
    """Without the lines that are empty or a comment, and with the usual separator."""
    comment, loose, tight = (r"%(?!\*)", ", ", ",") if format == "apx" else ("#", "\t", " ")
    return re.sub(rf"\n(?:{comment}.*)?(?=\n)", "", f"\n{chunk}\n")[1:].replace(loose, tight)


def _resolved(positions: dict[str, int], attacks: list[_Attack]) -> Framework[str]:
    for line, *ends in attacks:
        for end in ends:
            if end not in positions:
                raise _Malformed(line, f"the attack names {_shown(end)}, which is not declared as an argument")
    return Framework(list(positions), [positions[a] for _, a, _ in attacks], [positions[b] for _, _, b in attacks])


def _apx(text: str) -> tuple[dict[str, int], list[_Attack]]:
    if "%" in text:  # comments give way to their line breaks
        comment = r'("[^"\n]*")|%\*(?s:.*?)(?:\*%|\Z)|%.*'
        text = re.sub(comment, _uncommented, text)
    positions: dict[str, int] = {}
    attacks = []
    statement, at, line = re.compile(_STATEMENT), 0, 1
    while found := statement.match(text, at):
        line += found[0].count("\n")
        at = found.end()
        if found[1]:
            positions.setdefault(found[1], len(positions))
        else:
            attacks.append((line, found[2], found[3]))
    if rest := text[at:].lstrip():
        line += text.count("\n", at, len(text) - len(rest))
        raise _Malformed(line, f"expected `arg(NAME).` or `att(NAME,NAME).`, found {_shown(rest)}")
    return positions, attacks


def _uncommented(found: re.Match[str]) -> str:
    if found[0].startswith("%*") and not found[0].endswith("*%"):
        raise _Malformed(found.string.count("\n", 0, found.start()) + 1, "the comment `%*` is never closed by `*%`")
    return found[1] or "\n" * found[0].count("\n")


def _tgf(text: str) -> tuple[dict[str, int], list[_Attack]]:
    """What follows the name of an argument, or the two of an attack, is a label."""
    positions: dict[str, int] = {}
    lines = _words(text)
    labelled = 0
    for line, words in lines:
        if words == ["#"]:
            break
        if not words[0].startswith("#"):
            labelled = labelled or (line if words[0] in positions and len(words) > 1 else 0)
            positions.setdefault(words[0], len(positions))
    else:
        raise _Malformed(labelled or text.rstrip().count("\n") + 1, "the line `#` that ends the arguments is missing")
    attacks = []
    for line, words in lines:
        if not words[0].startswith("#"):
            if len(words) < 2:
                raise _Malformed(line, f"expected an attacker and its target, found {_shown(words[0])}")
            attacks.append((line, words[0], words[1]))
    return positions, attacks


def _i23(text: str) -> tuple[dict[str, int], list[_Attack]]:
    lines = ((line, words) for line, words in _words(text) if not words[0].startswith("#"))
    line, words = next(lines, (1, []))
    if not (header := re.fullmatch(r"p af ([0-9]{1,30})", " ".join(words))):
        raise _Malformed(line, f"expected `p af N`, with the number of arguments, found {_shown(' '.join(words))}")
    if (size := int(header[1])) > MAX_ARGUMENTS:
        raise LimitError(f"the framework has {size:,} arguments; the limit is {MAX_ARGUMENTS:,}")
    positions = {str(at + 1): at for at in range(size)}
    attacks = []
    for line, words in lines:
        ends = [word.lstrip("0") for word in words[:2]]
        if len(ends) < 2 or ends[0] not in positions or ends[1] not in positions or (words[2:] and words[2][0] != "#"):
            raise _Malformed(line, f"expected two numbers from 1 to {size}, found {_shown(' '.join(words))}")
        attacks.append((line, ends[0], ends[1]))
    return positions, attacks


def _words(text: str) -> Iterator[tuple[int, list[str]]]:
    return ((line, words) for line, words in enumerate(map(str.split, text.split("\n")), 1) if words)


def _shown(text: str) -> str:
    line = text.partition("\n")[0].rstrip()
    start = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line[:60])
    return f"`{start}{'…' * (len(line) > 60)}`" if line else "nothing"


_READERS = {"apx": _apx, "tgf": _tgf, "i23": _i23}
