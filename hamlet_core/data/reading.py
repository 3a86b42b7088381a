"""A file becomes a data frame: CSV, TSV, Parquet or ARFF.

Exported scripts embed this module (see `portable`).
"""

import gzip
import re
import zlib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import arff
import duckdb
import pandas as pd

from hamlet_core.data.cells import spell, words
from hamlet_core.data.delimited import read_delimited
from hamlet_core.data.layout import query
from hamlet_core.errors import DataError

_FOREIGN = {
    b"PK\x03\x04": "an Excel workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"SQLite format 3": "an SQLite database",
    b"ARROW1": "an Arrow file",
    b"%PDF-": "a PDF document",
}
_ARFF_TYPE = re.compile(
    r"""(\s*@attribute)\s+('.*?'|".*?"|[^\s{]+)\s*(?:(date\b.*)|(integer\b.*)|(.*?))\s*""", re.IGNORECASE
)


def read_table(path: Path | str, *, expected: Collection[str] = (), text: Collection[str] = ()) -> pd.DataFrame:
    """Read a table. `expected` names columns that help to find the header; those in `text` stay as typed.

    Cells that are not plain numbers are left for `cells` and `dates` to read. `attrs["notes"]` says what
    was left out.
    """
    path = Path(path)
    try:
        if path.exists() and not path.is_file():
            raise DataError(f"{path} is {'a folder' if path.is_dir() else 'a pipe or a device'}, not a file")
        frame = _read(path, expected, text)
    except FileNotFoundError as error:
        raise DataError(f"{path} does not exist") from error
    except UnicodeDecodeError as error:
        raise DataError(f'{path} is not UTF-8 text; save it as "CSV UTF-8"') from error
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise DataError(f"{path} is not a whole gzip file: {error}") from error
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}") from error
    frame.attrs.setdefault("notes", [])
    return with_names(frame)


def read_for(path: Path | str, encoding: Mapping[str, Any]) -> pd.DataFrame:
    """Read a table to be encoded, keeping its categories as typed."""
    columns = encoding["columns"]
    return read_table(
        path,
        expected=[column["name"] for column in columns],
        text=[column["name"] for column in columns if column["kind"] == "categorical"],
    )


def with_names(frame: pd.DataFrame) -> pd.DataFrame:
    """Give each column a distinct name without padding, as pandas names them: `Unnamed: 0`, `age.1`."""
    given = [spell(name) for name in frame.columns]
    taken = set(given)
    names: dict[str, int] = {}
    for at, name in enumerate(given):
        if not name and not words(frame.iloc[:, at]).texts:
            continue  # left by a separator at the end of each row
        if name in names and frame.iloc[:, at].equals(frame.iloc[:, names[name]]):
            continue
        fresh, count = name or f"Unnamed: {at}", 0
        while fresh in names or (count and fresh in taken):
            count += 1
            fresh = f"{name}.{count}"
        names[fresh] = at
    if len(names) < len(given):
        frame = frame.iloc[:, list(names.values())]
    frame = frame.set_axis(list(names), axis=1)
    frame.attrs["repeated"] = [given[at] for name, at in names.items() if given[at] not in ("", name)]
    return frame


def _read(path: Path, expected: Collection[str], text: Collection[str]) -> pd.DataFrame:
    with path.open("rb") as file:
        start = file.read(16)
    for magic, kind in _FOREIGN.items():
        if start.startswith(magic):
            raise DataError(f"{path} is {kind}; save the table as CSV, TSV, Parquet or ARFF")
    suffix = path.suffix.lower()
    if suffix in (".parquet", ".pq") or start.startswith(b"PAR1\x15"):
        return _read_parquet(path)
    if suffix == ".arff":
        return _read_arff(path)
    if suffix in (".json", ".jsonl"):
        raise DataError(f"{path} is JSON; save the table as CSV, TSV, Parquet or ARFF")
    return read_delimited(path, expected, text)


def _read_parquet(path: Path) -> pd.DataFrame:
    try:
        with query(path, "SELECT * FROM read_parquet(?, hive_partitioning = false)") as result:
            frame = result.df()
    except duckdb.Error as error:
        raise DataError(f"{path} cannot be read as Parquet: {str(error).splitlines()[0]}") from error
    return frame.drop(columns=[name for name in frame if str(name).startswith("__index_level_")])


def _read_arff(path: Path) -> pd.DataFrame:
    try:
        with path.open(encoding="utf-8-sig") as file:
            content = arff.load(map(_arff_line, file))
    except arff.ArffException as error:
        raise DataError(f"{path} cannot be read as ARFF: {error}") from error
    frame = pd.DataFrame(content["data"], columns=[name for name, _ in content["attributes"]])
    nominal = {name: "category" for name, kind in content["attributes"] if isinstance(kind, list)}
    return frame.astype(nominal)


def _arff_line(line: str) -> str:
    """The library knows no `date`, cuts an `integer`'s fraction off, and takes no tab after `@attribute`."""
    match = _ARFF_TYPE.fullmatch(line) if line.lstrip().startswith("@") else None
    if not match:
        return line
    return f"{match[1]} {match[2]} {'string' if match[3] else 'real' if match[4] else match[5]}"
