"""Corrections by hand: tying each to a time and a place, and finding its holes there again.

They rename holes after the method has run, so the method's own IDs never depend on them.
"""

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.store import corrections, solution
from keeptrack.holes.catalogue.store.corrections import JOIN, SEPARATE, Correction, Place, Rename
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.readers.times import show_time
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.regions.grouping import run_areas

_STAND_IN_NS = 3 * 86_400 * 10**9
"""If the map of a correction is gone, a neighbour within this time stands in for it."""


def join(database: Database, keep: int, other: int) -> int:
    """Store and apply that two IDs are one hole. Returns the correction's key."""
    if keep == other:
        raise InputError(f"both IDs are {keep}. Name the ID to keep, and another that is the same hole.")
    kept_place, other_place = (_place_in(database, id, _frames_seen(database, id)) for id in (keep, other))
    return _make(database, JOIN, kept_place, other_place, number=None)


def separate(database: Database, id: int, time: np.datetime64) -> int:
    """Store and apply that a hole is another from this time on. Returns the correction's key."""
    first, _ = _frames_seen(database, id)
    frame = corrections.first_frame_from(database, id, database.frame_at(int(time.astype(np.int64))))
    if frame is None or frame == first:
        side = "from" if frame is None else "before"
        raise InputError(
            f"hole {id} is not seen {side} {show_time(time)}, so there is nothing to separate. "
            "Give a time after its first sighting and no later than its last."
        )
    place = _place_in(database, id, (frame, frame))
    return _make(database, SEPARATE, place, None, corrections.highest_number(database) + 1)


def withdraw(database: Database, key: int) -> None:
    if key not in [standing.correction for standing in corrections.standing(database)]:
        raise InputError(f"{database.name} has no correction {key}. `keeptrack holes correct` lists them.")
    corrections.withdraw(database, key)
    corrections.undo(database)
    apply_corrections(database)
    solution.mark_revised(database)


def apply_corrections(database: Database) -> None:
    """To a solution that has the method's own IDs, in the order in which they were made."""
    for correction in corrections.standing(database):
        _apply(database, correction)


def _make(database: Database, kind: str, place: Place, other: Place | None, number: int | None) -> int:
    key = corrections.add(database, kind, place, other, number)
    _apply(database, Correction(key, kind, place, other, number))
    solution.mark_revised(database)
    return key


def _apply(database: Database, correction: Correction) -> None:
    id = _hole_at(database, correction.place)
    if id is None:
        return
    if correction.other_place is not None:
        if other := _hole_at(database, correction.other_place):
            corrections.apply(database, Rename(correction.correction, other, id, frame=0))
    elif correction.number is not None:
        frame = database.frame_at(correction.place.time_ns)
        is_apart_already = _frames_seen(database, id)[0] >= frame
        number = id if is_apart_already else correction.number
        corrections.apply(database, Rename(correction.correction, id, number, frame))


def _frames_seen(database: Database, id: int) -> tuple[int, int]:
    seen = corrections.frames_seen(database, int(id))
    if seen is None:
        raise InputError(f"{database.name} has no hole with the ID {id}.")
    return seen


def _place_in(database: Database, id: int, frames: tuple[int, int]) -> Place:
    """The middle of the broadest run of the hole's largest region, which any method will find inside it."""
    frame, key = corrections.largest_region(database, int(id), frames)
    regions, grid = database.regions(frame, frame + 1), database.header.layout.grid
    index = key - regions.table["region"][0]
    runs = regions.runs[regions.run_starts[index] : regions.run_starts[index + 1]]
    row, start, stop = runs[run_areas(runs, Geometry.of(grid)).argmax()].tolist()
    return Place(int(regions.times_ns[0]), float(grid.lat[row]), float(grid.lon[(start + stop - 1) // 2]))


def _hole_at(database: Database, place: Place) -> int | None:
    """The ID at a place, if a hole is there."""
    grid, following = database.header.layout.grid, database.frame_at(place.time_ns)
    row, column = np.abs(grid.lat - place.lat).argmin(), np.abs(grid.lon - place.lon).argmin()
    first = max(following - 1, 0)
    gaps_ns = np.abs(database.times_ns(first, following + 1) - place.time_ns)
    reach_ns = 0 if 0 in gaps_ns else _STAND_IN_NS
    for frame in first + np.argsort(gaps_ns)[: np.count_nonzero(gaps_ns <= reach_ns)]:
        regions = database.regions(int(frame), int(frame) + 1)
        rows, starts, stops = regions.runs.T
        for run in np.flatnonzero((rows == row) & (starts <= column) & (column < stops)):
            region = np.searchsorted(regions.run_starts, run, side="right") - 1
            return int(regions.table["id"][region])
    return None
