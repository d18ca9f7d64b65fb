"""Corrections by hand: noting the sightings that each one means, and finding those again after a replay.

They rename holes after the method has run, so the method's own IDs never depend on them.
"""

from typing import NamedTuple

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.store import corrections, solution
from keeptrack.holes.catalogue.store.corrections import JOIN, SEPARATE, Correction, Meant, Place, Rename
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.readers.times import show_time
from keeptrack.holes.regions.observations import areas_of
from keeptrack.holes.run.revising.overlaps import Patches, overlaps
from keeptrack.holes.sphere import sun

_MOST_SIGHTINGS = 64
"""Of each hole that a correction names, this many are stored, spread over its life."""
_ENOUGH_SIGHTINGS = 8
"""One that had fewer gets its next ones too, so that the correction does not hang on a map or two."""
_ID_SPAN = 2**31
"""A corrected ID times this, plus the method's own, makes one label of both."""


def join(database: Database, keep: int, other: int) -> int:
    """Store and apply that two IDs are one hole. Returns the correction's key."""
    if keep == other:
        raise InputError(f"both IDs are {keep}. Name the ID to keep, and another that is the same hole.")
    places = [_place_in(database, _regions_of(database, id)) for id in (keep, other)]
    key = corrections.add(database, JOIN, places[0], places[1], number=None)
    return _make(database, Rename(key, int(other), int(keep), frame=0))


def separate(database: Database, id: int, time: np.datetime64) -> int:
    """Store and apply that a hole is another from this time on. Returns the correction's key."""
    regions = _regions_of(database, id)
    later = regions[regions["frame"] >= database.frame_at(int(sun.to_ns(time)))]
    if len(later) in (0, len(regions)):
        raise InputError(
            f"hole {id} is not seen {'before' if len(later) else 'from'} {show_time(time)}, so there is "
            "nothing to separate. Give a time after its first sighting and no later than its last."
        )
    frame, number = int(later["frame"][0]), corrections.highest_number(database) + 1
    key = corrections.add(
        database, SEPARATE, _place_in(database, later[later["frame"] == frame]), None, number
    )
    return _make(database, Rename(key, int(id), number, frame))


def withdraw(database: Database, key: int) -> None:
    if key not in [standing.correction for standing in corrections.standing(database)]:
        raise InputError(f"{database.name} has no correction {key}. `keeptrack holes correct` lists them.")
    note_what_is_meant(database, database)
    corrections.withdraw(database, int(key))
    corrections.undo(database)
    apply_corrections(database)
    solution.mark_revised(database)


def note_what_is_meant(solved: Database, target: Database) -> None:
    """Store in `target` the sightings of each correction that is applied in `solved`, if it has too few."""
    renames = corrections.renames(solved)
    for key, rename in corrections.first_renames(solved).items():
        for side in (0, 1):
            noted = corrections.meant(target, key, side)
            if len(noted) >= _ENOUGH_SIGHTINGS:
                continue
            regions = _side_of(solved, rename, side, [one for one in renames if one.correction < key])
            frames = np.unique(regions["frame"])
            if noted:
                frames = frames[frames >= solved.frame_at(noted[-1].time_ns + 1)][
                    : _ENOUGH_SIGHTINGS - len(noted)
                ]
            elif len(frames) > _MOST_SIGHTINGS:
                frames = frames[np.linspace(0, len(frames) - 1, _MOST_SIGHTINGS).astype(int)]
            sightings = [_sighting(solved, regions[regions["frame"] == frame]) for frame in frames]
            corrections.add_meant(target, key, side, sightings)


def apply_corrections(database: Database) -> None:
    """To a solution that has the method's own IDs, in the order in which they were made."""
    for correction in corrections.standing(database):
        sides = [corrections.meant(database, correction.correction, side) for side in (0, 1)]
        renames = _joining if correction.kind == JOIN else _separating
        for rename in renames(database, correction, sides):
            corrections.apply(database, rename)


class _Holder(NamedTuple):
    """A hole of the present solution which is, in the maps of a correction's side, mostly what was meant."""

    id: int
    own_id: int
    share: float
    """How much of what was meant it holds."""


def _joining(database: Database, correction: Correction, sides: list[list[Meant]]) -> list[Rename]:
    """Unite all the holes into which the two have fallen, if they hold most of each."""
    ids = []
    for side, other in (sides, sides[::-1]):
        holders = [
            one for one in _holders(database, side, other) if not _is_older(database, one, side, other)
        ]
        if sum(holder.share for holder in holders) <= 1 / 2:
            return []
        ids.append(sorted(holder.id for holder in holders))
    keep = ids[0][0]
    others = [id for id in dict.fromkeys(ids[1] + ids[0]) if id != keep]
    return [Rename(correction.correction, id, keep, frame=0) for id in others or [keep]]


def _separating(database: Database, correction: Correction, sides: list[list[Meant]]) -> list[Rename]:
    """Cut each hole that holds sightings of both sides. If the method has parted them, nothing is to do."""
    assert correction.number is not None
    before, after = ({holder.id for holder in _holders(database, side, [])} for side in sides)
    key, frame = correction.correction, database.frame_at(correction.place.time_ns)
    cuts = [Rename(key, id, correction.number, frame) for id in sorted(before & after)]
    return cuts or [Rename(key, id, id, frame) for id in sorted(after)[:1]]


def _holders(database: Database, side: list[Meant], other: list[Meant]) -> list[_Holder]:
    """What the `other` side meant in the same maps does not count against a hole."""
    grid, renames, found = database.header.layout.grid, corrections.renames(database), {}
    for time_ns, _ in side:
        frame = database.frame_at(time_ns)
        if time_ns in database.times_ns(frame, frame + 1):
            regions = database.regions(frame, frame + 1, corrected=False)
            own_ids = regions.table["id"]  # Holes that earlier corrections have joined are judged apart.
            found[time_ns] = Patches.of(
                regions, corrections.renamed(own_ids, frame, renames) * _ID_SPAN + own_ids
            )
    if not found:
        return []

    holes = Patches(*map(np.concatenate, zip(*found.values(), strict=True)))
    shared, with_other = (
        overlaps(holes, _patches(some), grid).set_index("one")["area_sr"] for some in (side, other)
    )
    unmeant = holes.areas_sr(grid).sub(shared, fill_value=0).sub(with_other, fill_value=0)
    meant_sr = sum(areas_of(runs, grid).sum() for time_ns, runs in side if time_ns in found)
    return [
        _Holder(label // _ID_SPAN, label % _ID_SPAN, area_sr / meant_sr)
        for label, area_sr in shared.to_dict().items()
        if area_sr > unmeant[label]
    ]


def _is_older(database: Database, holder: _Holder, side: list[Meant], other: list[Meant]) -> bool:
    """Whether it had more of a life before than within the holes that were meant, as a polar cap has."""
    regions = corrections.regions_of(database, holder.id, corrections.renames(database))
    frames = np.unique(regions["frame"][regions["own_id"] == holder.own_id])
    is_meant = np.zeros(len(frames), bool)
    for sightings in filter(None, (side, other)):
        start, stop = database.frame_at(sightings[0].time_ns), database.frame_at(sightings[-1].time_ns + 1)
        is_meant |= (frames >= start) & (frames < stop)
    is_earlier = frames < database.frame_at(side[0].time_ns)
    return bool((is_earlier & ~is_meant).sum() > is_meant.sum())


def _patches(sightings: list[Meant]) -> Patches:
    runs = np.concatenate([np.zeros((0, 3), np.int16), *(one.runs for one in sightings)])
    times_ns = np.array([one.time_ns for one in sightings for _ in one.runs], np.int64)
    return Patches(times_ns, runs, np.zeros_like(times_ns))


def _make(database: Database, rename: Rename) -> int:
    corrections.apply(database, rename)
    note_what_is_meant(database, database)
    solution.mark_revised(database)
    return rename.correction


def _side_of(database: Database, rename: Rename, side: int, earlier: list[Rename]) -> np.ndarray:
    """The regions that a side means. What earlier joins brought is left out, since they may be withdrawn."""
    id = rename.new_id if rename.is_join and side == 0 else rename.old_id
    regions = corrections.regions_of(database, id, earlier)
    if not rename.is_join:
        return regions[(regions["frame"] >= rename.frame) == side]
    own_ids = regions["own_id"]
    return regions[np.isin(own_ids, [id] if id in own_ids else own_ids[:1])]


def _sighting(database: Database, chosen: np.ndarray) -> Meant:
    """The runs of some regions of one map."""
    frame = int(chosen["frame"][0])
    regions = database.regions(frame, frame + 1)
    runs = regions.runs[
        np.isin(regions.table["region"], chosen["region"]).repeat(np.diff(regions.run_starts))
    ]
    return Meant(int(regions.times_ns[0]), runs[np.lexsort((runs[:, 1], runs[:, 0]))])


def _regions_of(database: Database, id: int) -> np.ndarray:
    is_possible = 0 < id <= corrections.highest_number(database)
    regions = corrections.regions_of(database, int(id) if is_possible else 0, corrections.renames(database))
    if not len(regions):
        raise InputError(f"{database.name} has no hole with the ID {id}.")
    return regions


def _place_in(database: Database, regions: np.ndarray) -> Place:
    """The middle of the broadest run of the largest of these regions."""
    time_ns, runs = _sighting(database, regions[[regions["area_sr"].argmax()]])
    grid = database.header.layout.grid
    row, start, stop = runs[areas_of(runs, grid).argmax()].tolist()
    return Place(time_ns, float(grid.lat[row]), float(grid.lon[(start + stop - 1) // 2]))
