"""The layer of observations: what each map showed. It changes only with the inputs."""

from functools import cached_property

import numpy as np

from keeptrack.holes.catalogue.store import blobs
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.records import PARCEL, record
from keeptrack.holes.regions.frames import Regions, starts_of
from keeptrack.holes.regions.observations import BARE, Observations, Underlay, run_lengths, union_of
from keeptrack.holes.regions.underlay import parcels_of

Row = tuple
"""The columns of `observations` for one map."""

_NO_UNDERLAY = (None,) * 7


def pack(observations: Observations) -> list[Row]:
    """This needs no catalogue, so any worker can do it."""
    unseen = blobs.pack_runs(observations.unseen, observations.unseen_starts)
    holes = blobs.pack_runs(observations.holes, observations.hole_starts)
    maps = zip(observations.times_ns.tolist(), unseen, holes, observations.underlays, strict=True)
    return [(time_ns, unseen + holes, *_pack_underlay(underlay)) for time_ns, unseen, holes, underlay in maps]


def put(database: Database, rows: list[Row]) -> None:
    if database.path:
        rows = [(time_ns, blobs.shrunk(runs), *underlay) for time_ns, runs, *underlay in rows]
    database.connection.insert("observations", rows, verb="REPLACE")


def rows_between(database: Database, first_ns: int, last_ns: int) -> list[Row]:
    """The stored rows of the maps between two times, both included. Maps of format 1 have none."""
    query = "SELECT * FROM observations WHERE time_ns BETWEEN ? AND ? ORDER BY time_ns"
    rows = database.rows(query, first_ns, last_ns)
    with database.unpacking():
        return [(time_ns, blobs.restored(runs), *underlay) for time_ns, runs, *underlay in rows]


def rows_of_regions(regions: Regions, columns: int) -> list[Row]:
    """All that can be recovered of the observations behind stored regions."""
    maps = [regions.between(index, index + 1) for index in range(len(regions.days))]
    holes = [union_of(one.runs, columns) for one in maps]
    underlays = [Underlay(parcels=parcels_of(one)) for one in maps]
    return pack(Observations.of_maps(regions.times_ns, holes, [one.unseen for one in maps], underlays))


class StoredMaps:
    """A catalogue's maps in order of time, whether or not they have a solution yet."""

    def __init__(self, database: Database) -> None:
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
        times_ns, shape = self.times_ns[start:stop], self._database.header.layout.grid.shape
        rows = rows_between(self._database, int(times_ns[0]), int(times_ns[-1]))
        with self._database.unpacking():
            runs, starts = blobs.unpack_runs([row[1] for row in rows], 2 * len(times_ns), shape)
            is_holes = np.arange(len(starts) - 1) % 2 == 1
            holes, hole_starts = blobs.choose_lists(runs, starts, is_holes)
            unseen, unseen_starts = blobs.choose_lists(runs, starts, ~is_holes)
            pixels = np.diff(starts_of(run_lengths(holes))[hole_starts]).tolist()
            underlays = [
                _unpack_underlay(row[2:], count, shape) for row, count in zip(rows, pixels, strict=True)
            ]
        return Observations(times_ns, hole_starts, holes, unseen_starts, unseen, underlays)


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
