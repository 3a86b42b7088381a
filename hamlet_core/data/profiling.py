"""A table's profile, kept on disk so that checking rules need not read the table, or import pandas."""

import hashlib
import json
import os
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from hamlet_core.files import cache_folder, write_text
from hamlet_core.knowledge.generated import generate
from hamlet_core.knowledge.profile import ColumnProfile, DataRequest, TableProfile

if TYPE_CHECKING:
    from hamlet_core.data.survey import Survey

_MOST_ENTRIES = 500

# A run asks for the profile and then for the data. This hands the one reading from the first to the second.
_latest: dict[str, "Survey"] = {}


def profile_table(request: DataRequest) -> TableProfile:
    """The profile, from the cache or else from the table. Raises DataError."""
    profile = cached_profile(request)
    if profile is None:
        _latest.clear()
        survey, stamp = _read(request)
        if stamp:
            _latest[stamp] = survey
        profile = survey.profile
    return profile


def take_survey(request: DataRequest) -> "Survey":
    """The whole table, which is read again unless `profile_table` has just done so."""
    survey = _latest.pop(_stamp(request) or "", None)
    _latest.clear()
    return survey or _read(request)[0]


def cached_profile(request: DataRequest) -> TableProfile | None:
    """The profile, if the table has not changed since it was made. This never reads the table."""
    stamp = _stamp(request)
    try:
        seal, _, body = _entry(request).read_text(encoding="ascii").partition("\n")
    except (OSError, ValueError):
        return None
    if stamp is None or seal != _digest([stamp, body]):
        return None
    rows, columns, target, task, classes = json.loads(body)
    return TableProfile(
        rows, tuple(ColumnProfile(*column) for column in columns), target, task, tuple(map(tuple, classes))
    )


def _read(request: DataRequest) -> tuple["Survey", str | None]:
    from hamlet_core.data.survey import survey_file

    generate(request.path)
    stamp = _stamp(request)
    _outwait_clock(request.path)
    survey = survey_file(request)
    if stamp is None or stamp != _stamp(request):
        return survey, None
    with suppress(OSError):  # a full or read-only disk costs only speed
        body = json.dumps(survey.profile)
        _store(_entry(request), f"{_digest([stamp, body])}\n{body}")
    return survey, stamp


def _outwait_clock(path: Path) -> None:
    """A write within one tick of the file system's clock leaves no trace, so let that tick pass first."""
    with suppress(OSError, ValueError):
        changed = path.stat().st_ctime_ns if os.name == "posix" else path.stat().st_mtime_ns
        tick = 0.02 if changed % 10**9 else 2.0
        time.sleep(min(tick, max(0.0, changed / 1e9 + tick - time.time())))


def _store(entry: Path, text: str) -> None:
    entry.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_text(entry, text)
    entries = list(entry.parent.iterdir())
    if len(entries) > _MOST_ENTRIES:
        for old in sorted(entries, key=os.path.getmtime)[: _MOST_ENTRIES // 2]:
            old.unlink(missing_ok=True)


def _entry(request: DataRequest) -> Path:
    return cache_folder() / "profiles" / _digest(_question(request))


def _question(request: DataRequest) -> list[object]:
    path = os.path.abspath(request.path)
    return [path, request.target, request.task, sorted(request.categorical), sorted(request.numeric)]


def _stamp(request: DataRequest) -> str | None:
    """Changes whenever the answer could: with the request, the file, or the code that reads it."""
    try:
        file = request.path.stat()
    except (OSError, ValueError):
        return None
    return _digest([_question(request), file.st_size, file.st_mtime_ns, file.st_ctime_ns, file.st_ino, _code()])


@cache
def _code() -> list[tuple[str, int, int]]:
    modules = sorted(Path(__file__).parent.glob("*.py"))
    return [(module.name, module.stat().st_size, module.stat().st_mtime_ns) for module in modules]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
