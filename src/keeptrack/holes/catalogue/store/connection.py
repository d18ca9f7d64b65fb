"""A connection to SQLite that waits audibly, can be interrupted, and says what its errors mean."""

import logging
import sqlite3
import time
import weakref
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from keeptrack._util.errors import InputError
from keeptrack._util.files import identity

READER_PATIENCE_SECONDS = 600.0
"""Only a commit keeps readers out, but that of a long replay may be slow."""
_SILENT_SECONDS = 2.0
_RETRY_SECONDS = 0.002
_PRIMARY_CODE = 0xFF
_DISK_TROUBLE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)

Result = TypeVar("Result")
_log = logging.getLogger("keeptrack")


class Locked(InputError):
    """Another program has held the file for too long."""


class Connection:
    """Transactions are explicit. The journal is SQLite's default, which network file systems support."""

    def __init__(self, uri: str, name: str) -> None:
        self.name = name
        self._opened: tuple[Path, tuple[int, int] | None] | None = None
        # SQLite's own waiting is deaf to Ctrl-C, so it gets no time for that.
        options: dict[str, Any] = {"timeout": 0, "isolation_level": None, "check_same_thread": False}
        self.sqlite = self._attempt(lambda: sqlite3.connect(uri, uri=True, **options))
        self.close = weakref.finalize(self, self.sqlite.close)

    @classmethod
    def to_file(cls, path: Path, create: bool = False, name: str | None = None) -> Self:
        # Never read-only: after a kill, it is the first reader that rolls the unfinished batch back.
        mode = "rwc" if create else "rw"
        connection = cls(f"{path.absolute().as_uri()}?mode={mode}", name or str(path))
        connection._opened = path.absolute(), identity(path)
        return connection

    def rows(self, query: str, *parameters: Any, patience: float = READER_PATIENCE_SECONDS) -> list[Any]:
        return self._attempt(lambda: self.sqlite.execute(query, parameters).fetchall(), patience)

    def value(self, query: str, *parameters: Any) -> Any:
        """The first value of the first row, or None."""
        rows = self.rows(query, *parameters)
        return rows[0][0] if rows else None

    def array(self, dtype: DTypeLike, query: str, *parameters: Any) -> np.ndarray:
        """Rows as records. NULL becomes NaN."""
        return self._attempt(lambda: np.fromiter(self.sqlite.execute(query, parameters), dtype))

    def insert(self, table: str, rows: Sequence[tuple], verb: str = "INSERT") -> None:
        """`table` may be followed by a list of columns. The write lock must be held."""
        if rows:
            marks = ", ".join("?" * len(rows[0]))
            self._attempt(lambda: self.sqlite.executemany(f"{verb} INTO {table} VALUES ({marks})", rows))

    def run_script(self, script: str) -> None:
        """Unlike `executescript`, this stays within the open transaction."""
        for statement in script.split(";"):
            self.rows(statement)

    def private_copy(self) -> "Connection":
        """A temporary database with the same content, which goes when it is closed."""
        copy = Connection("", self.name)
        self._attempt(lambda: self.sqlite.backup(copy.sqlite))
        return copy

    def _attempt(self, action: Callable[[], Result], patience: float = READER_PATIENCE_SECONDS) -> Result:
        if self._opened and not self.sqlite.in_transaction:
            self._notice_replacement(*self._opened)
        start, announced = time.monotonic(), False
        while True:
            try:
                return action()
            except sqlite3.DatabaseError as error:
                code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE
                if code != sqlite3.SQLITE_BUSY:
                    raise self._explained(error, code) from None
            waited = time.monotonic() - start
            if waited >= patience:
                raise Locked(f"{self.name} is locked: another run is writing to it. Wait for that to finish.")
            if waited > _SILENT_SECONDS and not announced:
                _log.warning("Waiting for another program to let go of %s…", self.name)
                announced = True
            time.sleep(_RETRY_SECONDS)

    def _notice_replacement(self, path: Path, opened: tuple[int, int] | None) -> None:
        """If another file has taken this one's name, go on reading the old one, but leave journals alone.

        SQLite finds a journal by name, and would take the new file's for one that a killed run has left.
        """
        if identity(path) in (opened, None):
            return
        self._opened = None
        with closing(Connection.to_file(path)) as successor:
            with suppress(InputError):  # While it is read, its journal cannot look like such a one.
                successor.run_script("BEGIN; PRAGMA schema_version")
            self.run_script("PRAGMA main.locking_mode = EXCLUSIVE; PRAGMA schema_version")

    def _explained(self, error: sqlite3.DatabaseError, code: int) -> Exception:
        if code == sqlite3.SQLITE_NOTADB:
            return no_catalogue(self.name)
        if code == sqlite3.SQLITE_CORRUPT or str(error).startswith(("no such table", "Could not decode")):
            return damaged(self.name)
        if code in _DISK_TROUBLE:
            return InputError(
                f"{self.name}: {error}. What was stored is safe. Check the free disk space and the "
                "permissions, then run the same command again."
            )
        return error


def damaged(name: str) -> InputError:
    return InputError(f"{name} is damaged or cut short. Restore a copy, or track the maps again.")


def no_catalogue(name: str) -> InputError:
    return InputError(f"{name} exists but is not a keeptrack catalogue. Name another file.")
