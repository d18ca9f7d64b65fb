"""Each hole pixel takes the ID of its territory, so holes that touch are cut where they meet."""

from typing import NamedTuple

import numpy as np

from keeptrack.holes.methods.persistent.cells import Cells
from keeptrack.holes.methods.persistent.pairs import Pairs
from keeptrack.holes.methods.persistent.pieces import Pieces, least_area_sr
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.regions.frames import Regions
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.regions.grouping import run_areas


class Painting(NamedTuple):
    """One map's regions. Each is one hole's part of a group, and they come in order of first pixel."""

    runs: np.ndarray
    region_of_run: np.ndarray
    # By region:
    ids: np.ndarray
    groups: np.ndarray
    areas_sr: np.ndarray
    is_cut: np.ndarray
    """Whether the edge of the view cuts it."""
    polarities: np.ndarray

    @classmethod
    def blank(cls) -> "Painting":
        return cls(np.zeros((0, 3), np.int16), *np.zeros((6, 0), np.int64))

    @classmethod
    def of_stored(cls, one_map: Regions) -> "Painting":
        table, runs = one_map.table, one_map.runs
        order = np.lexsort((runs[:, 1], runs[:, 0]))
        region_of_run = np.arange(len(table)).repeat(np.diff(one_map.run_starts))
        columns = table["id"], table["contact"], table["area_sr"], table["cut"] > 0, table["polarity"]
        return cls(runs[order], region_of_run[order], *map(np.copy, columns))


def paint(
    pieces: Pieces, owners: np.ndarray, cells: Cells, geometry: Geometry, settings: PersistentSettings
) -> Painting:
    """A part that is too small to be a region, or lies in no territory, joins the largest of its group."""
    runs, sources, ids = cells.cut(pieces.runs, owners)
    parts = Pairs.of(pieces.group[sources], ids)
    run_areas_sr = run_areas(runs, geometry)
    areas_sr, edge_runs = parts.sums(run_areas_sr), parts.sums(pieces.at_edge[sources])
    fluxes = parts.sums(run_areas_sr * pieces.polarity[sources])

    by_area = areas_sr.argsort(kind="stable")
    largest = np.zeros(len(pieces.runs), np.int64)
    largest[parts.first[by_area]] = parts.second[by_area]  # Of repeated places the last counts.
    is_sliver = (areas_sr < least_area_sr(edge_runs > 0, settings)) | (parts.second == 0)
    regions = Pairs.of(parts.first, np.where(is_sliver, largest[parts.first], parts.second))
    region_of_run = regions.number[parts.number]
    if len(regions.first) < len(parts.first):
        runs, region_of_run = _mend(runs, sources, region_of_run)
    is_cut, polarities = regions.sums(edge_runs) > 0, np.sign(regions.sums(fluxes))
    return Painting(
        runs, region_of_run, regions.second, regions.first, regions.sums(areas_sr), is_cut, polarities
    )


def _mend(runs: np.ndarray, sources: np.ndarray, regions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Undo the cuts that have one region on both sides."""
    is_boundary = np.ones(len(runs) + 1, bool)
    is_boundary[1:-1] = (sources[1:] != sources[:-1]) | (regions[1:] != regions[:-1])
    boundaries = np.flatnonzero(is_boundary)
    firsts, lasts = boundaries[:-1], boundaries[1:] - 1
    mended = runs.take(firsts, axis=0)
    mended[:, 2] = runs[:, 2].take(lasts)
    return mended, regions[firsts]
