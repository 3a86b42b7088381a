"""A file becomes a data frame: CSV, TSV, Parquet or ARFF.

Exported scripts embed this module (see `portable`).
"""

import glob
import gzip
import re
import stat
import zlib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from hamlet_core.data.delimited import read_delimited
from hamlet_core.errors import DataError

_OTHER_FORMATS = {".xlsx", ".xls", ".ods", ".numbers", ".json", ".jsonl", ".zip", ".feather", ".sqlite", ".db", ".pkl"}
_ARFF_TYPE = re.compile(
    r"""(\s*@attribute)\s+('.*?'|".*?"|[^\s{]+)\s*(?:(date\b.*)|(integer\b.*)|(.*?))\s*""", re.IGNORECASE
)


def read_table(
    path: Path | str,
    *,
    expected: Collection[str] = (),
    text: Collection[str] = (),
    marks: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Read a table. `expected` names columns that help to find the header; those in `text` stay as typed.

    `marks` gives, by separator, the decimal mark of a file that does not show its own. Cells that are not
    plain numbers are left for `cells` and `dates` to read. `attrs["notes"]` says which rows were left out.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise DataError(f"{path} is {'a folder' if path.is_dir() else 'a pipe or a device'}, not a file")
        if suffix in _OTHER_FORMATS:
            raise DataError(f"{path} is a {suffix} file; save the table as CSV, TSV, Parquet or ARFF")
        if suffix in (".parquet", ".pq"):
            return _read_parquet(path)
        return _read_arff(path) if suffix == ".arff" else read_delimited(path, expected, text, marks or {})
    except FileNotFoundError as error:
        raise DataError(f"{path} does not exist") from error
    except UnicodeDecodeError as error:
        raise DataError(f'{path} is not UTF-8 text; save it as "CSV UTF-8"') from error
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise DataError(f"{path} is not a whole gzip file: {error}") from error
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}") from error


def read_for(path: Path | str, encoding: Mapping[str, Any]) -> pd.DataFrame:
    """Read a table to be encoded, keeping its categories as typed."""
    columns = encoding["columns"]
    return read_table(
        path,
        expected=[column["name"] for column in columns],
        text=[column["name"] for column in columns if column["kind"] not in ("numeric", "date")],
        marks=encoding["marks"],
    )


def _read_parquet(path: Path) -> pd.DataFrame:
    import duckdb

    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    try:
        with duckdb.connect(config={**offline, "temp_directory": ""}) as connection:
            connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
            frame: pd.DataFrame = connection.read_parquet(
                glob.escape(str(path.absolute())), hive_partitioning=False
            ).df()
    except duckdb.Error as error:
        raise DataError(f"{path} cannot be read as Parquet: {str(error).splitlines()[0]}") from error
    return frame.drop(columns=[name for name in frame if str(name).startswith("__index_level_")])


def _read_arff(path: Path) -> pd.DataFrame:
    import arff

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
