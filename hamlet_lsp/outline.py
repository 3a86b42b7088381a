"""A text as statements and words, for the features that need no analysis."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from hamlet_core.knowledge.rulefile import MAX_STATEMENTS
from hamlet_core.knowledge.rules import ALIASES
from hamlet_core.syntax.parser import MAX_STATEMENT_LENGTH
from hamlet_core.syntax.source import MAX_FILE_BYTES, Source, Span
from hamlet_core.syntax.statements import cut
from hamlet_lsp.documents import Key, key_of
from hamlet_lsp.words import COMMENT, Scan, Word

_MOST_OUTLINES = 300


class Found(NamedTuple):
    """A word, and the statement that holds it."""

    word: Word
    statement: Span

    @property
    def span(self) -> Span:
        """Where the word is in its file."""
        source, start, _ = self.statement
        return Span(source, start + self.word.start, start + self.word.end)


class Outline:
    """A statement is scanned when it is first asked about, and not again until it is edited."""

    def __init__(self, source: Source, previous: "Outline | None") -> None:
        self.source = source
        statements = list(islice(cut(source.text), MAX_STATEMENTS + 1))
        self.too_large = len(source.text) > MAX_FILE_BYTES or len(statements) > MAX_STATEMENTS
        self.statements = [] if self.too_large else statements
        known = previous._words if previous else {}
        self._words: dict[str, list[Word]] = {text: known[text] for _, text in self.statements if text in known}

    def words(self, statement: str) -> list[Word]:
        """Their offsets count from the statement's start."""
        if (words := self._words.get(statement)) is None:
            words = self._words[statement] = Scan(statement[:MAX_STATEMENT_LENGTH]).words
        return words

    def index_at(self, offset: int) -> int:
        """The last statement that starts at or before the offset, or -1."""
        return bisect_right(self.statements, offset, key=lambda statement: statement[0]) - 1

    def at(self, offset: int) -> Found | None:
        """The word under the cursor, or else the one that ends there."""
        if (index := self.index_at(offset)) < 0:
            return None
        start, text = self.statements[index]
        touched = [word for word in self.words(text) if word.start <= offset - start <= word.end]
        if not touched or touched[-1].role == COMMENT:
            return None
        return Found(touched[-1], Span(self.source, start, start + len(text)))

    def containing(self, name: str) -> Iterator[Found]:
        """The words of the statements that hold this text in any of its spellings."""
        aliases = [alias for alias, meant in ALIASES.items() if meant == name]
        for start, text in self.statements:
            if name in text or (aliases and any(alias in text for alias in aliases)):
                statement = Span(self.source, start, start + len(text))
                yield from (Found(word, statement) for word in self.words(text))

    def before(self, offset: int) -> tuple[int, str]:
        """The start and the text of what leads up to an offset, from the last statement's end."""
        index, start = self.index_at(offset), 0
        if index >= 0:
            start, text = self.statements[index]
            if offset >= start + len(text) and text.endswith(".") and not _ends_inside_word(self.words(text), text):
                start += len(text)
        start = max(start, offset - MAX_STATEMENT_LENGTH)
        return start, self.source.text[start:offset]


def _ends_inside_word(words: list[Word], text: str) -> bool:
    return bool(words) and words[-1].end == len(text)


class Outlines:
    """The latest outline of each file."""

    def __init__(self) -> None:
        self._latest: dict[Key, Outline] = {}

    def of(self, source: Source) -> Outline:
        """Made anew only where the text has changed."""
        key = key_of(source)
        outline = self._latest.pop(key, None)
        if outline is None or outline.source.text != source.text:
            outline = Outline(source, outline)
        self._latest[key] = outline
        if len(self._latest) > _MOST_OUTLINES:
            del self._latest[next(iter(self._latest))]
        return outline
