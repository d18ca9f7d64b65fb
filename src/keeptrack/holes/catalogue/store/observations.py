"""The layer of observations: what each map showed. It changes only with the inputs."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from keeptrack.holes.catalogue.store import blobs
from keeptrack.holes.records import PARCEL, record
from keeptrack.holes.regions.frames import starts_of
from keeptrack.holes.regions.observations import BARE, Observations, Underlay, run_lengths, union_of
from keeptrack.holes.regions.underlay import parcels_of

if TYPE_CHECKING:
    from keeptrack.holes.catalogue.store.database import Database

Row = tuple
"""The columns of `observations` for one map."""

_NO_UNDERLAY = (None,) * 7


def pack(observations: Observations) -> list[Row]:
    """This needs no catalogue, so any worker can do it."""
    unseen = blobs.pack_runs(observations.unseen, observations.unseen_starts)
    holes = blobs.pack_runs(observations.holes, observations.hole_starts)
    maps = zip(observations.times_ns.tolist(), unseen, holes, observations.underlays, strict=True)
    return [(time_ns, unseen + holes, *_pack_underlay(underlay)) for time_ns, unseen, holes, underlay in maps]


def put(database: "Database", rows: list[Row]) -> None:
    if database.path:
        rows = [(time_ns, blobs.shrunk(runs), *underlay) for time_ns, runs, *underlay in rows]
    database.connection.insert("observations", rows, verb="REPLACE")


def rows_between(database: "Database", first_ns: int, last_ns: int) -> list[Row]:
    """A row for each map between two times, both included. One that has only regions gets it from those."""
    query = """SELECT * FROM (SELECT time_ns FROM maps WHERE time_ns BETWEEN ? AND ?)
        LEFT JOIN observations USING (time_ns) ORDER BY time_ns"""
    rows = []
    with database.unpacking():
        for time_ns, runs, *underlay in database.rows(query, first_ns, last_ns):
            if runs is None:
                rows.append(_row_from_regions(database, database.frame_at(time_ns)))
            else:
                rows.append((time_ns, blobs.restored(runs), *underlay))
    return rows


def read(database: "Database", times_ns: np.ndarray) -> Observations:
    """The consecutive maps of these times."""
    span, shape = (int(times_ns[0]), int(times_ns[-1])), database.header.layout.grid.shape
    rows = rows_between(database, *span)
    looks = database.rows("SELECT observers FROM maps WHERE time_ns BETWEEN ? AND ? ORDER BY time_ns", *span)
    with database.unpacking():
        runs, starts = blobs.unpack_runs([row[1] for row in rows], 2 * len(times_ns), shape)
        is_holes = np.arange(len(starts) - 1) % 2 == 1
        holes, hole_starts = blobs.choose_lists(runs, starts, is_holes)
        unseen, unseen_starts = blobs.choose_lists(runs, starts, ~is_holes)
        pixels = np.diff(starts_of(run_lengths(holes))[hole_starts]).tolist()
        underlays = [_unpack_underlay(row[2:], count, shape) for row, count in zip(rows, pixels, strict=True)]
        observers = [blobs.unpack_observers(stored) for (stored,) in looks]
    return Observations(times_ns, hole_starts, holes, unseen_starts, unseen, underlays, observers)


def _row_from_regions(database: "Database", frame: int) -> Row:
    regions = database.regions(frame, frame + 1)
    holes = union_of(regions.runs, database.header.layout.grid.shape[1])
    underlay = Underlay(parcels=parcels_of(regions))
    return pack(Observations.of_maps(regions.times_ns, [holes], [regions.unseen], [underlay]))[0]


class StoredMaps:
    """A catalogue's maps in order of time, whether or not they have a solution yet."""

    def __init__(self, database: "Database") -> None:
        self._database = database

    @cached_property
    def times_ns(self) -> np.ndarray:
        return self._database.array(record("time_ns"), "SELECT time_ns FROM maps ORDER BY time_ns")["time_ns"]

    def held(self) -> np.ndarray:
        """Which maps were stored under format 1, and so keep the solution that they have."""
        query = """SELECT time_ns FROM maps WHERE format = 1
            AND NOT EXISTS (SELECT 1 FROM observations WHERE time_ns = maps.time_ns)"""
        return np.isin(self.times_ns, self._database.array(record("time_ns"), query)["time_ns"])

    def observations(self, start: int, stop: int) -> Observations:
        """The frames from `start` up to `stop`, none of which is held."""
        return read(self._database, self.times_ns[start:stop])


def _pack_underlay(underlay: Underlay) -> tuple:
    if underlay is BARE:
        return _NO_UNDERLAY
    field, signs, depth, spread, fringe, rim, rim_field, parcels = underlay
    stored: dict[str, bytes] = {}
    if field is not None:
        stored["field"] = blobs.pack_field(field)
    if signs is not None:
        stored["signs"] = blobs.pack_steps(signs)
    if depth is not None:
        stored["depth"] = blobs.pack_steps(depth)
    if fringe is not None and rim is not None:
        starts = starts_of(np.array([len(fringe), len(rim)]))
        stored["edges"] = b"".join(blobs.pack_runs(np.concatenate([fringe, rim]), starts))
    if rim_field is not None:
        stored["rim_field"] = blobs.pack_field(rim_field)
    if parcels is not None:
        stored["parcels"] = parcels.tobytes()
    under_holes = map(stored.get, ("field", "signs", "depth"))
    return (*under_holes, float(spread), *map(stored.get, ("edges", "rim_field", "parcels")))


def _unpack_underlay(columns: tuple, pixels: int, shape: tuple[int, int]) -> Underlay:
    if columns == _NO_UNDERLAY:
        return BARE
    field, signs, depth, spread, edges, rim_field, parcels = columns
    found = {}
    if field is not None:
        found["field"] = blobs.unpack_field(field)
    if signs is not None:
        found["signs"] = blobs.unpack_steps(signs)
    if depth is not None:
        found["depth"] = blobs.unpack_steps(depth)
    if any(len(values) != pixels for values in found.values()):
        raise blobs.DamagedBlob
    if edges is not None:
        runs, starts = blobs.unpack_runs([edges], 2, shape)
        found["fringe"], found["rim"] = np.split(runs, starts[1:2])
    if rim_field is not None:
        found["rim_field"] = blobs.unpack_field(rim_field)
    if parcels is not None:
        found["parcels"] = np.frombuffer(parcels, PARCEL)
    return Underlay(spread=np.nan if spread is None else spread, **found)
