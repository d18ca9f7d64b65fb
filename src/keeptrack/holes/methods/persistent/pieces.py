"""Sort the hole pixels of each map into pieces and groups, and leave out what is too small.

A piece is made of pixels that touch. A group is made of pieces with narrow gaps between them.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from keeptrack.holes.methods.persistent.cells import CELLS, Cells
from keeptrack.holes.methods.persistent.pairs import Pairs
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.regions.frames import starts_of
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.regions.grouping import Widening, join_runs, run_areas, runs_at_edge
from keeptrack.holes.regions.measure import check_count
from keeptrack.holes.regions.observations import Observations, pixel_areas, pixels_of, run_lengths
from keeptrack.holes.sphere.grid import Grid

_CUT_AREA_SHARE = 0.2
"""What the edge of the view cuts may be a large hole's tip, and needs only this share of `min_area_sr`."""
_SPECKLE_SHARE = 0.004
"""Where lone pixels cover more than this share of the view, pieces under `min_area_sr` are noise."""


class Pieces(NamedTuple):
    """The runs of one map that count as hole. The next three arrays have an entry for each run."""

    runs: np.ndarray
    group: np.ndarray
    """The place of the first run of its group."""
    at_edge: np.ndarray
    """Whether it borders on what is not observed."""
    polarity: np.ndarray
    """That of its piece where that is clear, and otherwise 0."""
    field: np.ndarray | None
    """The field or its sign under each pixel, if that is known."""


def find_pieces(
    observations: Observations, grid: Grid, geometry: Geometry, settings: PersistentSettings
) -> list[Pieces]:
    """The pieces of each map. Opposite polarities are not grouped."""
    runs, starts = observations.holes, observations.hole_starts
    count, areas = len(runs), run_areas(runs, geometry)
    polarity, is_noise = np.zeros(count, np.int8), _is_speckled(observations, areas, geometry)
    field_sums = observations.field_sums(geometry)
    if len(field_sums) or is_noise.any():
        piece = pieces_of(runs, starts, geometry)
        is_noise &= np.bincount(piece, areas, count)[piece] < settings.min_area_sr
        if len(field_sums):
            net, unsigned = (np.bincount(piece, column, count) for column in field_sums.T)
            polarity = clear_signs(net, unsigned, settings.clear_polarity)[piece]

    near = Widening.of(grid, settings.group_deg / 2, grid.lat, settings.group_deg / 2)
    if is_noise.any():  # Noise would join everything to everything.
        solid, group = np.flatnonzero(~is_noise), np.arange(count)
        group[solid] = solid[
            join_runs(runs[solid], solid.searchsorted(starts), geometry, near, polarity[solid])
        ]
    else:
        group = join_runs(runs, starts, geometry, near, polarity.copy())

    at_edge = runs_at_edge(runs, starts, observations.unseen, observations.unseen_starts, geometry)
    is_cut = np.zeros(count, bool)
    is_cut[group[at_edge]] = True
    is_large = np.bincount(group, areas, count) >= least_area_sr(is_cut, settings)
    is_kept = is_large[group] & ~is_noise

    groups_before = starts_of(is_kept & (group == np.arange(count)))
    check_count(np.diff(groups_before[starts]), observations.times_ns)
    kept, places = np.flatnonzero(is_kept), starts_of(is_kept)
    columns = runs.take(kept, axis=0), places[group[kept]], at_edge[kept], polarity[kept]
    found = []
    for (start, stop), underlay in zip(pairwise(starts), observations.underlays, strict=True):
        field = underlay.polarity_source
        if field is not None:
            field = field[is_kept[start:stop].repeat(run_lengths(runs[start:stop]))]
        own_runs, groups, own_edge, signs = (column[places[start] : places[stop]] for column in columns)
        found.append(Pieces(own_runs, groups - places[start], own_edge, signs, field))
    return found


def pieces_of(runs: np.ndarray, starts: np.ndarray, geometry: Geometry) -> np.ndarray:
    """For each run of some maps, the place of the first run of its piece."""
    rows = np.arange(len(geometry.sr_per_deg))
    not_widened = Widening(np.zeros(len(rows)), rows, rows)
    return join_runs(runs, starts, geometry, not_widened, np.zeros(len(runs), np.int8))


def least_area_sr(is_cut: np.ndarray, settings: PersistentSettings) -> np.ndarray:
    """The area that regions need, by whether the edge of the view cuts each."""
    return np.where(is_cut, _CUT_AREA_SHARE * settings.min_area_sr, settings.min_area_sr)


def clear_signs(net: np.ndarray, unsigned: np.ndarray, clear_polarity: float) -> np.ndarray:
    """The sign of the net flux where polarity is clear, and otherwise 0."""
    is_clear = np.minimum(np.abs(net), unsigned) > clear_polarity * unsigned
    return (np.sign(net) * is_clear).astype(np.int8)


def cell_signs(
    pieces: Pieces, owners: np.ndarray, cells: Cells, geometry: Geometry, clear_polarity: float
) -> np.ndarray:
    """The polarity of the hole in each cell of one map where that is clear, and otherwise 0.

    A piece is judged as a whole, as single pixels are noisy. If several of the holes that have lately been
    `owners` of the cells share a piece, the part of each is judged alone.
    """
    if pieces.field is None or not len(pieces.runs):
        return np.zeros(CELLS, np.int8)
    pixels = pixels_of(pieces.runs, len(geometry.lon))
    under = cells.of_pixels(pixels)
    flux = np.nan_to_num(pieces.field) * pixel_areas(pixels, geometry)
    piece = pieces_of(pieces.runs, np.array([0, len(pieces.runs)]), geometry)
    parts = Pairs.of(piece.repeat(run_lengths(pieces.runs)), owners[under])
    part_signs = clear_signs(parts.sums(flux), parts.sums(np.abs(flux)), clear_polarity)
    return np.sign(np.bincount(under, part_signs[parts.number], CELLS)).astype(np.int8)


def _is_speckled(observations: Observations, areas: np.ndarray, geometry: Geometry) -> np.ndarray:
    """For each run, whether runs of a single pixel cover too much of what its map shows."""
    single = np.flatnonzero(run_lengths(observations.holes) == 1)
    specks_sr = _sum_by_map(areas[single], single.searchsorted(observations.hole_starts))
    unseen_sr = _sum_by_map(run_areas(observations.unseen, geometry), observations.unseen_starts)
    seen_sr = 360 * geometry.sr_per_deg.sum() - unseen_sr
    return (specks_sr > _SPECKLE_SHARE * seen_sr).repeat(np.diff(observations.hole_starts))


def _sum_by_map(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    maps = len(starts) - 1
    return np.bincount(np.arange(maps).repeat(np.diff(starts)), values, maps)
