"""The right to change a catalogue, in transactions of whole maps.

The writer opens the next transaction as soon as it has committed one. SQLite's reserved lock thus keeps
other writers out for the whole run, lets readers in, and goes with the process if that is killed.
"""

import sqlite3
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path

from keeptrack._util.errors import InputError
from keeptrack._util.files import identity, locked_files, made_meanwhile, whole_file
from keeptrack.holes.catalogue.store import old_formats
from keeptrack.holes.catalogue.store.connection import Connection, Locked
from keeptrack.holes.catalogue.store.database import Database, connect
from keeptrack.holes.catalogue.store.schema import APPLICATION_ID, PAGE_BYTES, SCHEMA, Header

COMMIT_PATIENCE_SECONDS = 30.0
"""How long a commit waits for readers to finish."""
_RELOCK_SECONDS = 1.0
_UNSPILLED_PAGES = 60_000
"""About a gigabyte of changes waits in memory for the commit, because writing any locks readers out."""


class Writer:
    def __init__(self, connection: Connection, path: Path | None) -> None:
        self._connection = connection
        connection.rows(f"PRAGMA cache_spill = {_UNSPILLED_PAGES}")
        self._begin(patience=0)
        self._data_version = connection.value("PRAGMA data_version")
        self.database = Database(connection, path)
        self._unlist = None
        if path and (locked := identity(path)):
            locked_files.add(locked)
            self._unlist = weakref.finalize(self, locked_files.discard, locked)

    @classmethod
    def open(cls, path: Path) -> "Writer":
        """An older format is upgraded with the first change that is committed, or not at all."""
        connection, _ = connect(path)
        try:
            return cls(connection, path)
        except BaseException:
            connection.close()
            raise

    @classmethod
    def in_memory(cls, header: Header) -> "Writer":
        return cls(_lay_out(Connection("file::memory:", "the catalogue in memory"), header), None)

    @classmethod
    @contextmanager
    def whole(cls, path: Path, header: Header, overwrite: bool) -> Iterator["Writer"]:
        """A new catalogue, which takes the place of whatever is at `path` only if the block succeeds."""
        is_replacing = path.exists()
        if is_replacing and not overwrite:
            raise made_meanwhile(path)
        with (
            keeping_writers_out(path) if is_replacing else nullcontext(),
            whole_file(path, is_replacing) as scratch,
        ):
            connection = Connection.to_file(scratch, create=True, name=str(path))
            try:
                writer = cls(_lay_out(connection, header), scratch)
                with closing(writer):
                    yield writer
                    writer.commit()
            finally:
                connection.close()
            # A killed run's journal would be played back into the new file. A rival's must stay.
            journal = Path(f"{path}-journal")
            if journal.exists() and (is_replacing or not path.exists()):
                journal.unlink(missing_ok=True)

    @property
    def has_changes(self) -> bool:
        """Whether anything has been written since the last commit, an upgrade apart."""
        return self._connection.sqlite.total_changes > self._changes_before

    def change_header(self, header: Header) -> None:
        if not header.layout.matches(self.database.header.layout):
            self._connection.rows("DELETE FROM meant")  # They are runs of the old grid.
        self._connection.insert("meta", header.to_rows(), verb="REPLACE")
        self.database.header = header

    def commit(self) -> None:
        if not self.has_changes:
            return
        try:
            self._connection.rows("COMMIT", patience=COMMIT_PATIENCE_SECONDS)
        except Locked:
            raise Locked(
                f"{self._connection.name} is held open by a program that is reading it, such as a database "
                "browser. What was stored is safe. Close that program, and run the same command again."
            ) from None
        self._relock()

    def roll_back(self) -> None:
        with suppress(InputError):  # The error that led here matters more.
            self._release()
            self._relock()
            self.database.header = old_formats.read_header(self._connection)

    def close(self) -> None:
        """Let go of the lock. What was not committed is dropped. A catalogue in memory stays readable."""
        self._release()
        if self._unlist:
            self._unlist()
            self._connection.close()

    def _release(self) -> None:
        with suppress(sqlite3.Error):
            self._connection.sqlite.rollback()

    def check_lock(self) -> None:
        if not self._connection.sqlite.in_transaction:
            self._relock()

    def _relock(self) -> None:
        self._begin(_RELOCK_SECONDS)
        if self._connection.value("PRAGMA data_version") != self._data_version:
            self._release()
            raise Locked(f"{self._connection.name} was changed by another run. Run this one again.")

    def _begin(self, patience: float) -> None:
        self._connection.rows("BEGIN IMMEDIATE", patience=patience)
        old_formats.upgrade(self._connection)
        self._changes_before = self._connection.sqlite.total_changes


@contextmanager
def keeping_writers_out(path: Path) -> Iterator[None]:
    """Any file may be overwritten on request, but not a catalogue that a run is still writing."""
    try:
        connection, _ = connect(path)
    except InputError:
        connection = None
    try:
        if connection:
            connection.rows("BEGIN IMMEDIATE", patience=0)
        yield
    finally:
        if connection:
            connection.close()


def _lay_out(connection: Connection, header: Header) -> Connection:
    connection.run_script(f"PRAGMA page_size = {PAGE_BYTES}; BEGIN; PRAGMA application_id = {APPLICATION_ID}")
    connection.run_script(SCHEMA)
    connection.insert("meta", [*header.to_rows(), ("revision", "0")])
    connection.rows("COMMIT")
    return connection
