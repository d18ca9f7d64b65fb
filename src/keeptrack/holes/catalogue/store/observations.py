"""What each map showed, to and from the rows of `observations`. This needs no catalogue."""

import numpy as np

from keeptrack.holes.catalogue.store import blobs
from keeptrack.holes.readers.blanks import near_side
from keeptrack.holes.records import PARCEL
from keeptrack.holes.regions.frames import Regions, starts_of
from keeptrack.holes.regions.observations import (
    BARE,
    Observations,
    Underlay,
    pixels_of,
    run_lengths,
    runs_where,
    union_of,
)
from keeptrack.holes.regions.underlay import parcels_of
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.grid import Layout

Row = tuple
"""The columns of `observations` for one map."""

_NO_UNDERLAY = (None,) * 7


def pack(observations: Observations) -> list[Row]:
    unseen = blobs.pack_runs(observations.unseen, observations.unseen_starts)
    holes = blobs.pack_runs(observations.holes, observations.hole_starts)
    maps = zip(observations.times_ns.tolist(), unseen, holes, observations.underlays, strict=True)
    return [(time_ns, unseen + holes, *_pack_underlay(underlay)) for time_ns, unseen, holes, underlay in maps]


def unpack(rows: list[Row], shape: tuple[int, int]) -> Observations:
    runs, starts = blobs.unpack_runs([row[1] for row in rows], 2 * len(rows), shape)
    is_holes = np.arange(len(starts) - 1) % 2 == 1
    holes, hole_starts = blobs.choose_lists(runs, starts, is_holes)
    unseen, unseen_starts = blobs.choose_lists(runs, starts, ~is_holes)
    pixels = np.diff(starts_of(run_lengths(holes))[hole_starts]).tolist()
    underlays = [_unpack_underlay(row[2:], count, shape) for row, count in zip(rows, pixels, strict=True)]
    times_ns = np.array([row[0] for row in rows], np.int64)
    return Observations(times_ns, hole_starts, holes, unseen_starts, unseen, underlays)


def row_from_regions(regions: Regions, columns: int) -> Row:
    """All that can be recovered of one map of which only the regions were stored."""
    holes, underlay = union_of(regions.runs, columns), Underlay(parcels=parcels_of(regions))
    return pack(Observations.of_maps(regions.times_ns, [holes], [regions.unseen], [underlay]))[0]


def observers_of(time_ns: int, stored: bytes | None, view_deg: float | None) -> np.ndarray:
    """From these columns of `maps`."""
    if stored is None and view_deg is not None:
        days = sun.to_days(sun.from_ns(time_ns))
        return np.array([[sun.earth_lat(days), sun.earth_lon(days) % 360]])
    return blobs.unpack_observers(stored)


def without_far_side(row: Row, layout: Layout, observers: np.ndarray, view_deg: float) -> Row:
    """The row that reading the map with view = "earth" would have given."""
    grid = layout.grid
    whole = unpack([row], grid.shape)
    hole_pixels, mask = pixels_of(whole.holes, len(grid.lon)), np.zeros(grid.shape)
    mask.flat[hole_pixels] = 1
    mask.flat[pixels_of(whole.unseen, len(grid.lon))] = np.nan
    mask = layout.to_grid(near_side(layout.from_grid(mask)[None], layout, observers[:1], view_deg)[0])

    (underlay,), is_kept = whole.underlays, mask.flat[hole_pixels] == 1
    for name in ("field", "signs", "depth"):
        if (values := getattr(underlay, name)) is not None:
            underlay = underlay._replace(**{name: values[is_kept]})
    holes, unseen = runs_where(mask == 1), runs_where(np.isnan(mask))
    return pack(Observations.of_maps(whole.times_ns, [holes], [unseen], [underlay]))[0]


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
