"""Matching measured maps and storing them, in order."""

from collections.abc import Iterable, Iterator
from time import monotonic

import numpy as np

from keeptrack.holes.catalogue.store.schema import Origin
from keeptrack.holes.catalogue.store.writer import CHECKPOINT_MAPS, Writer
from keeptrack.holes.methods import METHODS
from keeptrack.holes.records import record
from keeptrack.holes.regions.frames import Regions

COMMIT_SECONDS = 1.0
CHANGE = record("time_ns region old_id id")
_REPLAY_MAPS = 256


class Recorder:
    """A method, kept in step with the end of a catalogue."""

    def __init__(self, writer: Writer) -> None:
        self._writer, database = writer, writer.database
        self._frame = database.frame_count()
        self._method = METHODS[database.header.method](database, self._frame)

    def add(self, regions: Regions, origins: list[Origin]) -> None:
        """Give the regions their keys and IDs, and store them."""
        table = regions.table
        table["region"] = self._writer.database.first_region(self._frame) + np.arange(len(table))
        table["frame"] = self._frame + np.arange(len(origins)).repeat(np.diff(regions.region_starts))
        start = 0
        while start < len(origins):
            stop = min(len(origins), start + CHECKPOINT_MAPS - self._frame % CHECKPOINT_MAPS)
            some = regions.between(start, stop)
            self._writer.append(some, self._method.match(some), origins[start:stop])
            self._frame, start = self._frame + stop - start, stop
            if self._frame % CHECKPOINT_MAPS == 0:
                self.save_state()

    def add_all(self, arrivals: Iterable[tuple[Regions, list[Origin]]]) -> None:
        """Add maps, committing as they come. The last commit is the caller's."""
        last_commit = -np.inf
        for regions, origins in arrivals:
            self.add(regions, origins)
            if monotonic() - last_commit >= COMMIT_SECONDS:
                self.save_state()
                self._writer.commit()
                last_commit = monotonic()
        self.save_state()

    def save_state(self) -> None:
        self._writer.save_state(self._method.memory(), self._method.pending_events())


def retrack(writer: Writer, earliest_ns: int, new_maps: Iterable[tuple[Regions, list[Origin]]]) -> np.ndarray:
    """Put maps among the stored ones, without committing. Returns a CHANGE for each region renamed."""
    database = writer.database
    times_ns = database.times_ns(0, database.frame_count())
    replayed = int(np.searchsorted(times_ns, earliest_ns))
    if METHODS[database.header.method].keeps_memory:
        replayed -= replayed % CHECKPOINT_MAPS
    writer.set_aside(replayed)
    recorder, changes = Recorder(writer), [np.zeros(0, CHANGE)]

    for regions, origins in new_maps:
        for index, place in enumerate(np.searchsorted(times_ns, regions.times_ns).tolist()):
            changes += _replay(writer, recorder, replayed, place)
            recorder.add(regions.between(index, index + 1), origins[index : index + 1])
            replayed = place
    changes += _replay(writer, recorder, replayed, len(times_ns))
    recorder.save_state()
    return np.concatenate(changes)


def _replay(writer: Writer, recorder: Recorder, start: int, stop: int) -> Iterator[np.ndarray]:
    query = """SELECT input, displacement, magnetogram, magnetogram_time_ns FROM old_frames
        WHERE frame >= ? AND frame < ? ORDER BY frame"""
    for first in range(start, stop, _REPLAY_MAPS):
        last = min(first + _REPLAY_MAPS, stop)
        regions = writer.database.regions(first, last, prefix="old_")
        table, changes = regions.table, np.zeros(len(regions.table), CHANGE)
        changes["time_ns"], changes["old_id"] = regions.times_ns[table["frame"] - first], table["id"]
        recorder.add(regions, writer.database.rows(query, first, last))
        changes["region"], changes["id"] = table["region"], table["id"]
        yield changes[changes["id"] != changes["old_id"]]
