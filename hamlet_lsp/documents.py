"""The texts that the server knows: the editor's buffers, and beneath them the disk."""

import os
from pathlib import Path
from typing import NamedTuple

from pygls.uris import to_fs_path

from hamlet_core.errors import HamletError
from hamlet_core.syntax.source import Source, read_source

Key = Path | str  # a file's real path, or the URI of a buffer that is in no file
Stamp = tuple[int, ...] | None

_MOST_FILES_KEPT = 2000


class Document(NamedTuple):
    """An open buffer. `uri` is spelled as the editor spells it."""

    uri: str
    version: int
    source: Source


def key_of(source: Source) -> Key:
    """What stays the same while a text is edited."""
    return source.path or source.name


def path_of(uri: str) -> Path | None:
    """The real path behind a URI, as the compiler resolves those of included files."""
    try:
        path = to_fs_path(uri)
        return Path(os.path.realpath(path)) if path else None
    except ValueError:
        return None


def stamp_of(path: Path) -> Stamp:
    """Changes when the file does. None where there is no such file."""
    try:
        file = os.stat(path)
    except (OSError, ValueError):
        return None
    return file.st_mtime_ns, file.st_ctime_ns, file.st_size, file.st_ino


class Disk:
    """Rule files as saved. One is read again only when it has changed."""

    def __init__(self) -> None:
        self._read: dict[Path, tuple[Stamp, str]] = {}

    def text(self, path: Path, name: str) -> str:
        """Raises HamletError."""
        stamp, known = stamp_of(path), self._read.get(path)
        if known is None or known[0] != stamp:
            if stamp and not path.is_file():  # reading a pipe would never end
                raise HamletError(f"cannot read {name}: it is not a plain file")
            if len(self._read) > _MOST_FILES_KEPT:
                self._read.clear()
            known = self._read[path] = stamp, read_source(path, name).text
        return known[1]


class Texts(NamedTuple):
    """Every text at one moment. An edit makes a new one, so an analysis in another thread never sees a change."""

    disk: Disk
    documents: dict[str, Document]  # by URI
    buffers: dict[Key, Document]  # where two URIs name one file, the one that was edited last

    def with_text(self, uri: str, version: int, text: str) -> "Texts":
        """After a buffer was opened or changed."""
        known = self.documents.get(uri)
        path = known.source.path if known else path_of(uri)
        document = Document(uri, version, Source(path.name if path else uri, text, path))
        return Texts(self.disk, {**self.documents, uri: document}, {**self.buffers, path or uri: document})

    def without(self, uri: str) -> "Texts":
        """After a buffer was closed."""
        documents = {other: document for other, document in self.documents.items() if other != uri}
        return Texts(self.disk, documents, {key_of(document.source): document for document in documents.values()})

    def read(self, path: Path, name: str) -> Source:
        """The compiler's reader: unsaved text first. Raises HamletError."""
        document = self.buffers.get(path)
        return Source(name, document.source.text if document else self.disk.text(path, name), path)

    def source(self, key: Key) -> Source | None:
        """A text, if there is one to be had."""
        if document := self.buffers.get(key):
            return document.source
        try:
            return self.read(key, key.name) if isinstance(key, Path) else None
        except HamletError:
            return None

    def uri(self, source: Source) -> str | None:
        """None for the statements that the compiler makes up, such as the facts of the data."""
        if document := self.buffers.get(key_of(source)):
            return document.uri
        return source.path.as_uri() if source.path else None
