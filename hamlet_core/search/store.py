"""Runs and trials in SQLite. Each trial is one transaction, so others can read, and write, during a run."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from hamlet_core.errors import HamletError
from hamlet_core.search.records import Estimate, Member, Run, Summary, Trial, configuration_from

FORMAT = 1

_PATIENCE = 30  # seconds to wait for another process's transaction
_SCHEMA = (
    """CREATE TABLE runs (
        id INTEGER PRIMARY KEY, started REAL NOT NULL, fingerprint TEXT NOT NULL, conditions TEXT NOT NULL,
        metric TEXT NOT NULL, validation TEXT NOT NULL, labels TEXT NOT NULL, seconds REAL, summary TEXT)""",
    """CREATE TABLE trials (
        id INTEGER PRIMARY KEY, configuration TEXT NOT NULL, state TEXT NOT NULL, score REAL, folds TEXT NOT NULL,
        samples TEXT NOT NULL, others TEXT NOT NULL, seconds REAL NOT NULL, reason TEXT NOT NULL,
        implementations TEXT NOT NULL, run INTEGER NOT NULL REFERENCES runs, number INTEGER NOT NULL,
        elapsed REAL NOT NULL, threshold REAL)""",
    "CREATE TABLE predictions (trial INTEGER PRIMARY KEY REFERENCES trials, outputs BLOB NOT NULL)",
    """CREATE TABLE probes (
        id INTEGER PRIMARY KEY, fingerprint TEXT NOT NULL, trial TEXT NOT NULL, outputs BLOB NOT NULL)""",
    "CREATE TABLE outcomes (run INTEGER PRIMARY KEY REFERENCES runs, truth TEXT NOT NULL, predicted TEXT NOT NULL)",
    f"PRAGMA user_version = {FORMAT}",
)


def store_path(rule_file: Path) -> Path:
    """Where a rule file's runs are kept."""
    return rule_file.parent / ".hamlet" / f"{rule_file.name}.sqlite"


class Store:
    """A connection, for one thread. Any failure of the file or the disk raises HamletError."""

    def __init__(self, path: Path | None, *, create: bool = False) -> None:
        """Without a path the store lives in memory. Without `create`, an absent store reads as empty."""
        self.path = path
        if path and create:
            path.parent.mkdir(exist_ok=True)
        with self._guarded():
            self._db = self._connect(path if path and (create or path.exists()) else None)
            try:
                if not self._has_tables():
                    if not create:  # a run is making them at this moment, or was killed first
                        self._db.close()
                        self._db = self._connect(None)
                    self._make_tables()
            except BaseException:
                self._db.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def stamp(self) -> tuple[object, ...]:
        """Changes when a run starts or ends, and with each trial."""
        return self._select("SELECT max(started), count(*), count(seconds), (SELECT max(id) FROM trials) FROM runs")[0]

    def runs(self) -> list[Run]:
        """Every run, oldest first."""
        runs = [Run._make(row) for row in self._select(f"SELECT {', '.join(Run._fields)} FROM runs ORDER BY id")]
        return [_decoded_run(run) for run in runs]

    def trials(self, fingerprint: str) -> list[Trial]:
        """The trials of the runs with this fingerprint, in the order in which they were proposed."""
        rows = self._select(
            f"SELECT {', '.join(Trial._fields)} FROM trials "
            "WHERE run IN (SELECT id FROM runs WHERE fingerprint = ?) ORDER BY run, number",
            fingerprint,
        )
        return [_decoded_trial(Trial._make(row)) for row in rows]

    def count(self) -> int:
        """How many trials there are, under any data and settings."""
        return int(self._select("SELECT count(*) FROM trials")[0][0])

    def predictions(self, trial: int) -> bytes:
        """The out-of-fold predictions of a trial that is `ok`, as an .npy file."""
        return bytes(self._select("SELECT outputs FROM predictions WHERE trial = ?", trial)[0][0])

    def probes(self, fingerprint: str) -> list[Trial]:
        """What was trained in order to test advice. These are no trials of a run, so none can become a model."""
        rows = self._select("SELECT id, trial FROM probes WHERE fingerprint = ? ORDER BY id", fingerprint)
        return [_decoded_trial(Trial._make(json.loads(trial)))._replace(id=key) for key, trial in rows]

    def probe_predictions(self, probe: int) -> bytes:
        """As `predictions`, for a probe."""
        return bytes(self._select("SELECT outputs FROM probes WHERE id = ?", probe)[0][0])

    def outcomes(self, run: int) -> tuple[list[float], list[float]] | None:
        """The truth, and what the run's model predicted, on rows that it had not learned from.

        Classes are indices into the run's `labels`.
        """
        rows = self._select("SELECT truth, predicted FROM outcomes WHERE run = ?", run)
        return (json.loads(rows[0][0]), json.loads(rows[0][1])) if rows else None

    def begin_run(self, run: Run) -> Run:
        """Record the start of a run, and give it its id."""
        with self._transaction():
            return run._replace(id=self._insert("runs", run._asdict()))

    def add_trial(self, trial: Trial, predictions: bytes | None) -> Trial:
        """Record a trial, and give it its id."""
        with self._transaction():
            key = self._insert("trials", trial._asdict() | {"configuration": trial.configuration.stages})
            if predictions:
                self._insert("predictions", {"trial": key, "outputs": predictions})
        return trial._replace(id=key)

    def add_probe(self, fingerprint: str, trial: Trial, predictions: bytes) -> Trial:
        """Record a probe that is `ok`, and give it its id."""
        fields = list(map(_encoded, (trial._asdict() | {"configuration": trial.configuration.stages}).values()))
        with self._transaction():
            key = self._insert("probes", {"fingerprint": fingerprint, "trial": fields, "outputs": predictions})
        return trial._replace(id=key)

    def end_run(self, run: Run, outcomes: tuple[Sequence[float], Sequence[float]] | None = None) -> None:
        """Record the run's duration and summary."""
        summary = run.summary and json.dumps(run.summary._asdict())
        with self._transaction():
            self._db.execute("UPDATE runs SET seconds = ?, summary = ? WHERE id = ?", (run.seconds, summary, run.id))
            if outcomes:
                self._insert("outcomes", {"run": run.id, "truth": outcomes[0], "predicted": outcomes[1]})

    @staticmethod
    def _connect(path: Path | None) -> sqlite3.Connection:
        # The rollback journal stays: unlike a write-ahead log, it can be read on a full, read-only or network disk.
        return sqlite3.connect(path or ":memory:", timeout=_PATIENCE, isolation_level=None)

    def _has_tables(self) -> bool:
        version = self._select("PRAGMA user_version")[0][0]
        if version > FORMAT:
            raise HamletError(
                f"{self.path} was written by a newer hamletc (format {version}; this one reads {FORMAT}); "
                "upgrade, or move that file away to start afresh"
            )
        return bool(version)

    def _make_tables(self) -> None:
        with self._transaction():
            if not self._has_tables():  # another run may have been quicker
                for statement in _SCHEMA:
                    self._db.execute(statement)

    def _select(self, query: str, *values: object) -> list[tuple[Any, ...]]:
        with self._guarded():
            return self._db.execute(query, values).fetchall()

    def _insert(self, table: str, row: dict[str, Any]) -> int:
        row.pop("id", None)
        values = list(map(_encoded, row.values()))
        query = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        return self._db.execute(query, values).lastrowid or 0

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._guarded(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                advice = "; is the disk full? The trials stored so far are safe, and the next run continues from them"
            elif name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                advice = "; move that file away to start afresh"
            else:
                advice = ""
            raise HamletError(f"cannot use the run store {self.path}: {error}{advice}") from error


def _encoded(value: object) -> object:
    return json.dumps(value) if isinstance(value, tuple | list | dict) else value


def _decoded_run(row: Any) -> Run:
    summary = None
    if row.summary:
        fields = json.loads(row.summary)
        members = tuple(map(Member._make, fields["members"]))
        summary = Summary(**fields | {"members": members, "estimate": Estimate._make(fields["estimate"])})
    return Run._make(
        row._replace(conditions=json.loads(row.conditions), labels=tuple(json.loads(row.labels)), summary=summary)
    )


def _decoded_trial(row: Any) -> Trial:
    return Trial._make(
        row._replace(
            configuration=configuration_from(json.loads(row.configuration)),
            folds=tuple(json.loads(row.folds)),
            samples=tuple(json.loads(row.samples)),
            others=json.loads(row.others),
            implementations=json.loads(row.implementations),
        )
    )
