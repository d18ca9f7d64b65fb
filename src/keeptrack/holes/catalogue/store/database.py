"""Opening a catalogue's SQLite file, and reading the maps of its solution."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.store import blobs, old_formats
from keeptrack.holes.catalogue.store.connection import Connection, damaged, no_catalogue
from keeptrack.holes.catalogue.store.observations import (
    Row,
    observers_of,
    row_from_regions,
    unpack,
    without_far_side,
)
from keeptrack.holes.catalogue.store.schema import APPLICATION_ID, FORMAT_VERSION, REGION_COLUMNS
from keeptrack.holes.records import REGION, record
from keeptrack.holes.regions.frames import Regions, starts_of
from keeptrack.holes.regions.observations import Observations
from keeptrack.holes.settings import Settings
from keeptrack.holes.sphere import sun

_UNCORRECTED_COLUMNS = REGION_COLUMNS.replace(" id,", " coalesce(own_id, id),")


def connect(path: Path) -> tuple[Connection, int]:
    """A connection to a whole catalogue that this release can read, and the version of its format."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such catalogue. Make one with `keeptrack holes track`.")
    connection = Connection.to_file(path)
    try:
        connection.rows("BEGIN")
        version = _check_format(connection, path)
        connection.rows("ROLLBACK")
    except BaseException:
        connection.close()
        raise
    return connection, version


def _check_format(connection: Connection, path: Path) -> int:
    if connection.value("PRAGMA application_id") != APPLICATION_ID:
        raise no_catalogue(connection.name)
    version = connection.value("PRAGMA user_version")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{connection.name} has the newer catalogue format {version}, and this release reads up to "
            f"format {FORMAT_VERSION}. Upgrade keeptrack."
        )
    # SQLite misses a whole page, but reads the lost end of the last one as zeros.
    if path.stat().st_size < connection.value("PRAGMA page_count") * connection.value("PRAGMA page_size"):
        raise damaged(connection.name)
    return version


class Database:
    """A catalogue in the present format. `format` is that of the file, which reading never changes."""

    def __init__(self, connection: Connection, path: Path | None, format: int = FORMAT_VERSION) -> None:
        self.header = old_formats.read_header(connection)
        connection = old_formats.readable(connection, self.header)
        self.connection, self.path, self.name, self.format = connection, path, connection.name, format
        self.rows, self.value, self.array = connection.rows, connection.value, connection.array
        self.close = connection.close
        self._turn = threading.RLock()

    @classmethod
    def open(cls, path: Path) -> "Database":
        """For reading."""
        connection, version = connect(path)
        try:
            return cls(connection, path, version)
        except BaseException:
            connection.close()
            raise

    @property
    def settings(self) -> Settings:
        """As the file has them, with any that only the release which wrote it knows."""
        if self.format == FORMAT_VERSION:
            return self.header.settings
        return self.header.settings.showing(self.header.retired)

    @contextmanager
    def snapshot(self, revision: int | None = None) -> Iterator["Database"]:
        """Hold the file still for several queries. Maps are only ever added, unless its revision changes."""
        with self._turn:
            self.rows("SAVEPOINT reading")
            try:
                if revision not in (None, self.revision()):
                    raise InputError(
                        f"{self.name} has taken late data, a removal or a correction since it was opened. "
                        "Open it again."
                    )
                yield self
            finally:
                if self.connection.sqlite.in_transaction:  # A full disk ends it.
                    self.rows("RELEASE reading")

    @contextmanager
    def unpacking(self) -> Iterator[None]:
        """Report bytes that make no sense as damage to this file."""
        try:
            yield
        except blobs.DamagedBlob:
            raise damaged(self.name) from None

    def revision(self) -> int:
        return int(self.value("SELECT value FROM meta WHERE key = 'revision'"))

    def frame_count(self) -> int:
        return self.value("SELECT coalesce(max(frame) + 1, 0) FROM frames")

    def frame_at(self, time_ns: int) -> int:
        """The first frame at or after this time, which may be the one still to come."""
        frame = self.value("SELECT frame FROM frames WHERE time_ns >= ? ORDER BY time_ns LIMIT 1", time_ns)
        return self.frame_count() if frame is None else frame

    def first_region(self, frame: int) -> int:
        """How many regions the maps before this one hold."""
        return self.value("SELECT first_region + regions FROM frames WHERE frame = ?", frame - 1) or 0

    def times_ns(self, start: int, stop: int, prefix: str = "") -> np.ndarray:
        query = f"SELECT time_ns FROM {prefix}frames WHERE frame >= ? AND frame < ? ORDER BY frame"
        return self.array(record("time_ns"), query, start, stop)["time_ns"]

    def detectors(self, start: int, stop: int) -> list[int | None]:
        """For each of these frames, the revision of the detector that found its holes. None for a mask."""
        query = """SELECT detector FROM frames JOIN maps USING (time_ns)
            WHERE frame >= ? AND frame < ? ORDER BY frame"""
        return [revision for (revision,) in self.rows(query, start, stop)]

    def observations(self, start: int, stop: int) -> Observations:
        """What these frames showed. There must be at least one."""
        return self.observations_between(*self.times_ns(start, stop)[[0, -1]].tolist())

    def observations_between(self, first_ns: int, last_ns: int) -> Observations:
        """What the maps between two times showed, both included, whether or not they have a frame yet."""
        query = "SELECT time_ns, observers, view_deg FROM maps WHERE time_ns BETWEEN ? AND ? ORDER BY time_ns"
        looks, layout = self.rows(query, first_ns, last_ns), self.header.layout
        rows = self.observation_rows(first_ns, last_ns)
        with self.unpacking():
            observers = [observers_of(*look) for look in looks]
            for index, (_, _, view_deg) in enumerate(looks):
                if view_deg is not None:
                    rows[index] = without_far_side(rows[index], layout, observers[index], view_deg)
            return replace(unpack(rows, layout.grid.shape), observers=observers)

    def observation_rows(self, first_ns: int, last_ns: int) -> list[Row]:
        """As they are stored. A map that has only regions gets its row from those."""
        query = """SELECT * FROM (SELECT time_ns FROM maps WHERE time_ns BETWEEN ? AND ?)
            LEFT JOIN observations USING (time_ns) ORDER BY time_ns"""
        rows, columns = [], len(self.header.layout.grid.lon)
        with self.unpacking():
            for time_ns, runs, *underlay in self.rows(query, first_ns, last_ns):
                if runs is None:
                    frame = self.frame_at(time_ns)
                    rows.append(row_from_regions(self.regions(frame, frame + 1), columns))
                else:
                    rows.append((time_ns, blobs.restored(runs), *underlay))
        return rows

    def regions(self, start: int, stop: int, prefix: str = "", corrected: bool = True) -> Regions:
        """Consecutive maps with their runs. `prefix` selects tables that were set aside.

        Unless `corrected`, IDs are those that the method gave.
        """
        if start >= stop:
            return Regions.none()
        span = "WHERE frame >= ? AND frame < ? ORDER BY frame"
        query = f"SELECT time_ns, first_region, regions FROM {prefix}frames {span}"
        frames = self.array(record("time_ns first_region regions"), query, start, stop)
        region_starts, first = starts_of(frames["regions"]), int(frames["first_region"][0])
        columns = REGION_COLUMNS if corrected else _UNCORRECTED_COLUMNS
        query = f"SELECT {columns} FROM {prefix}regions WHERE region >= ? AND region < ? ORDER BY region"
        table = self.array(REGION, query, first, first + int(region_starts[-1]))
        if len(table) != region_starts[-1]:
            raise damaged(self.name)

        stored = [runs for (runs,) in self.rows(f"SELECT runs FROM {prefix}shapes {span}", start, stop)]
        return self.with_runs(frames["time_ns"].copy(), region_starts, table, stored)

    def with_runs(
        self, times_ns: np.ndarray, region_starts: np.ndarray, table: np.ndarray, stored: list[bytes]
    ) -> Regions:
        """Maps from their REGION records and their stored runs."""
        with self.unpacking():
            runs, starts = blobs.unpack_runs(
                stored, len(times_ns) + len(table), self.header.layout.grid.shape
            )
        # Each map stores its unobserved runs, then the runs of each region.
        is_unseen = np.zeros(len(starts) - 1, bool)
        is_unseen[region_starts[:-1] + np.arange(len(times_ns))] = True
        region_runs, run_starts = blobs.choose_lists(runs, starts, ~is_unseen)
        unseen, unseen_starts = blobs.choose_lists(runs, starts, is_unseen)
        days = sun.to_days(sun.from_ns(times_ns))
        return Regions(times_ns, days, region_starts, table, run_starts, region_runs, unseen_starts, unseen)
