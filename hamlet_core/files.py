"""Writing files: where the cached ones go, and how a reader sees the old content or the new, never a part."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def cache_folder() -> Path:
    """Where all that can be made again is kept."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("HAMLET_CACHE_DIR") or user_cache_path("hamletc", appauthor=False))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write to. It takes the place of the path, or of what that links to, if the block ends well."""
    if path.exists() and not path.is_file():  # a device or a pipe has no content to keep
        yield path
        return
    target = path.resolve()
    draft = target.with_name(f".{os.urandom(4).hex()}.{target.name}")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    """Replace the file's content."""
    with replacing(path) as draft:
        draft.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    """Replace the file's content with UTF-8, leaving line endings as they are."""
    write_bytes(path, text.encode())
