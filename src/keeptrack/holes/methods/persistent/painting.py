"""Stage 8: each hole pixel takes the ID of its territory, so holes that touch are cut where they meet."""

from typing import NamedTuple

import numpy as np

from keeptrack.holes.methods.persistent.cells import NOBODY, Cells
from keeptrack.holes.methods.persistent.hole import Hole
from keeptrack.holes.methods.persistent.pairs import Pairs
from keeptrack.holes.methods.persistent.pieces import Pieces, least_area_sr
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.regions.grouping import run_areas


class Patches(NamedTuple):
    """Regions before they are measured, in order of first pixel. Each is one hole's part of a group."""

    map: np.ndarray
    hole: np.ndarray
    """The hole's place in the list of holes."""
    area_sr: np.ndarray
    is_cut: np.ndarray
    """Whether the edge of the view cuts it."""
    polarity: np.ndarray
    """The polarity of most of it that has a clear one, or 0."""


class Sighting(NamedTuple):
    """All the patches of one hole in one map."""

    area_sr: float
    is_cut: bool
    largest_patch: int
    polarity: int
    """That of the largest patch."""


class Painting(NamedTuple):
    """Consecutive maps, shared out among the holes."""

    runs: np.ndarray
    run_starts: np.ndarray
    """By map, into `runs`."""
    patch_of_run: np.ndarray
    patches: Patches
    group_of_patch: np.ndarray
    sightings: list[dict[int, Sighting]]
    """For each map, by hole. The list stops before the first map with a region outside every territory."""

    def serves(self, index: int, holes: list[Hole], settings: PersistentSettings) -> bool:
        """Whether territories drawn for an earlier map will do for this one.

        Not if a region lies outside them, or a crumb or the opposite polarity would get a hole's ID.
        """
        if index >= len(self.sightings):
            return False
        for place, sighting in self.sightings[index].items():
            hole = holes[place]
            is_crumb = sighting.area_sr < settings.crumb_share * hole.area_sr and not sighting.is_cut
            if is_crumb or sighting.polarity * hole.polarity < 0:
                return False
        return True


def paint(
    pieces: Pieces, owners: np.ndarray, cells: Cells, geometry: Geometry, settings: PersistentSettings
) -> Painting:
    """Share the pixels of some maps out among the `owners` of the cells."""
    runs, sources, holes = cells.cut(pieces.runs, owners)
    parts = Pairs.of(pieces.group[sources], holes)
    areas = run_areas(runs, geometry)
    areas_sr, edge_runs = (
        parts.sums(areas),
        np.bincount(parts.number[pieces.at_edge[sources]], None, len(parts.first)),
    )
    balances = np.zeros(len(areas_sr))
    if pieces.polarity.any():
        balances = parts.sums(areas * pieces.polarity[sources])

    # What is too small to be a region joins the largest part of its group.
    is_sliver = areas_sr < least_area_sr(edge_runs > 0, settings)
    largest = _largest(parts.first, areas_sr)[parts.first]
    joined = Pairs.of(parts.first, np.where(is_sliver, parts.second[largest], parts.second))
    patch_of_run = joined.number[parts.number]
    if is_sliver.any():
        runs, sources, patch_of_run = _mend(runs, sources, patch_of_run)

    map_of_patch = pieces.starts.searchsorted(joined.first, "right") - 1
    polarities = np.sign(joined.sums(balances)).astype(np.int8)
    patches = Patches(
        map_of_patch, joined.second, joined.sums(areas_sr), joined.sums(edge_runs) > 0, polarities
    )
    maps = len(pieces.starts) - 1
    served = int(map_of_patch[patches.hole == NOBODY].min(initial=maps))
    sightings = sightings_of(patches, maps)[:served]
    return Painting(runs, sources.searchsorted(pieces.starts), patch_of_run, patches, joined.first, sightings)


def sightings_of(patches: Patches, maps: int) -> list[dict[int, Sighting]]:
    """For each of so many maps, the sighting of each hole that has patches, in order of first pixel."""
    seen = Pairs.of(patches.hole - NOBODY, patches.map)
    largest = _largest(seen.number, patches.area_sr)
    columns = seen.sums(patches.area_sr), seen.sums(patches.is_cut) > 0, largest, patches.polarity[largest]
    found = map(Sighting._make, zip(*(column.tolist() for column in columns), strict=True))
    sightings: list[dict[int, Sighting]] = [{} for _ in range(maps)]
    holes = patches.hole[largest].tolist()
    for index, hole, sighting in zip(seen.second.tolist(), holes, found, strict=True):
        sightings[index][hole] = sighting
    return sightings


def _largest(labels: np.ndarray, areas: np.ndarray) -> np.ndarray:
    """For each label, the place of its largest area."""
    by_area = areas.argsort(kind="stable")
    largest = np.zeros(labels.max(initial=-1) + 1, np.int64)
    largest[labels[by_area]] = by_area  # Of repeated labels the last counts.
    return largest


def _mend(
    runs: np.ndarray, sources: np.ndarray, patches: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Undo the cuts that have one patch on both sides."""
    is_boundary = np.ones(len(runs) + 1, bool)
    is_boundary[1:-1] = (sources[1:] != sources[:-1]) | (patches[1:] != patches[:-1])
    if is_boundary.all():
        return runs, sources, patches
    boundaries = np.flatnonzero(is_boundary)
    firsts, lasts = boundaries[:-1], boundaries[1:] - 1
    mended = runs.take(firsts, axis=0)
    mended[:, 2] = runs[:, 2].take(lasts)
    return mended, sources[firsts], patches[firsts]
