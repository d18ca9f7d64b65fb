"""A solution beside an earlier one of the same maps: which IDs changed, and how to keep the numbers."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
import pandas as pd

from keeptrack.holes.catalogue.store import corrections, solution
from keeptrack.holes.catalogue.store.corrections import Rename
from keeptrack.holes.catalogue.store.database import Database
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.run.revising.overlaps import Patches, overlaps
from keeptrack.holes.run.solving import MAPS_AT_ONCE


class Earlier(NamedTuple):
    """An earlier solution."""

    first_frame: int
    times_ns: np.ndarray
    """Of its maps from `first_frame` on, as the present solution dates them."""
    regions: Callable[[int, int], Regions]
    renames: dict[int, Rename]
    highest_number: int


def changed_ids(database: Database, start: int, earlier: Earlier) -> pd.DataFrame:
    """Each region, from frame `start` on, most of which had another ID: time, region, old_id, id."""
    grid, changes = database.header.layout.grid, []
    for regions, old in _side_by_side(database, start, earlier):
        shared = overlaps(Patches.of(regions, np.arange(len(regions.table))), old, grid)
        most = shared.sort_values("area_sr").drop_duplicates("one", keep="last").sort_values("one")
        records, times = regions.table[most["one"]], regions.times.repeat(np.diff(regions.region_starts))
        columns = times[most["one"]], records["region"], most["other"].to_numpy(), records["id"]
        rows = pd.DataFrame(dict(zip(("time", "region", "old_id", "id"), columns, strict=True)))
        changes.append(rows[rows["old_id"] != rows["id"]])
    return pd.concat(changes, ignore_index=True)


def keep_numbers(database: Database, earlier: Earlier) -> None:
    """Give each hole the number that it had. One that is new gets a number that the earlier never used."""
    reserved = corrections.separated_ids(database)
    numbers = {0: 0} | dict(zip(reserved, reserved, strict=True))
    taken = set(numbers.values())
    # The ID that a join retires has no regions to be known by.
    retired = [
        (rename.old_id, earlier.renames[key].old_id)
        for key, rename in corrections.first_renames(database).items()
        if rename.is_join and rename.old_id != rename.new_id and key in earlier.renames
    ]
    for id, old_id in [*_same_holes(database, earlier), *retired]:
        if id not in numbers and old_id not in taken:
            numbers[id] = old_id
            taken.add(old_id)

    highest = max([earlier.highest_number, *corrections.reserved_numbers(database)])
    in_use, unused = corrections.ids_in_use(database), count(highest + 1)
    numbers |= {id: next(unused) for id in in_use if id not in numbers}
    solution.renumber(database, np.array([numbers.get(id, 0) for id in range(max(numbers) + 1)]))
    corrections.reserve_numbers(database, next(unused) - 1)


def _same_holes(database: Database, earlier: Earlier) -> list[list[int]]:
    """Pairs of an ID and an earlier one that share most of the smaller of the two, the largest first."""
    grid, shared, areas, old_areas = database.header.layout.grid, [], [], []
    for regions, old in _side_by_side(database, 0, earlier):
        new = Patches.of(regions, regions.table["id"])
        shared.append(overlaps(new, old, grid))
        areas.append(new.areas_sr(grid))
        old_areas.append(old.areas_sr(grid))
    pairs = pd.concat(shared).groupby(["one", "other"], as_index=False).sum()
    area, old_area = (pd.concat(parts).groupby(level=0).sum() for parts in (areas, old_areas))
    smaller = np.minimum(pairs["one"].map(area), pairs["other"].map(old_area))
    same = pairs[pairs["area_sr"] > smaller / 2].sort_values("area_sr", ascending=False, kind="stable")
    return same[["one", "other"]].to_numpy().tolist()


def _side_by_side(database: Database, start: int, earlier: Earlier) -> Iterator[tuple[Regions, Patches]]:
    """A few maps at a time, and at least once: their regions, and the earlier ones labelled by ID."""
    for first in range(start, max(database.frame_count(), start + 1), MAPS_AT_ONCE):
        regions = database.regions(first, min(first + MAPS_AT_ONCE, database.frame_count()))
        places = np.flatnonzero(np.isin(earlier.times_ns, regions.times_ns)).tolist()
        low, high = (places[0], places[-1] + 1) if places else (0, 0)
        old = earlier.regions(earlier.first_frame + low, earlier.first_frame + high)
        yield regions, Patches.of(old._replace(times_ns=earlier.times_ns[low:high]), old.table["id"])
