"""Stage 1: sort the hole pixels of each map into pieces and groups, and leave out what is too small.

A piece is made of pixels that touch. A group is made of pieces with narrow gaps between them.
"""

from typing import NamedTuple

import numpy as np

from keeptrack.holes.methods.persistent.cells import CELLS, Cells
from keeptrack.holes.methods.persistent.pairs import Pairs
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.regions.grouping import Widening, join_runs, run_areas, runs_at_edge
from keeptrack.holes.regions.observations import Observations, pixel_areas, pixels_of, run_lengths
from keeptrack.holes.sphere.grid import Grid


class Pieces(NamedTuple):
    """The runs of one map that count as hole. Each other array has an entry for each run."""

    runs: np.ndarray
    piece: np.ndarray
    """A small number that the runs of one piece share."""
    group: np.ndarray
    at_edge: np.ndarray
    """Whether it borders on what is not observed."""
    field: np.ndarray | None
    """The field or its sign under each pixel of the runs, if that is known."""


def find_pieces(
    observations: Observations, grid: Grid, geometry: Geometry, settings: PersistentSettings
) -> list[Pieces]:
    """The pieces of each map."""
    runs, starts = observations.holes, observations.hole_starts
    count, areas = len(runs), run_areas(runs, geometry)
    touching = Widening.of(grid, 0, grid.lat, 0)
    piece = join_runs(runs, starts, geometry, touching, np.zeros(count, np.int8))
    polarity = _piece_polarities(observations.field_sums(geometry), piece, settings.clear_polarity)

    is_speck = np.bincount(piece, areas, count)[piece] < settings.min_area_sr
    is_noise = is_speck & _is_speckled(observations, areas * is_speck, geometry, settings)
    solid = np.flatnonzero(~is_noise)
    near = Widening.of(grid, settings.group_deg / 2, grid.lat, settings.group_deg / 2)
    group = np.arange(count)
    roots = join_runs(runs.take(solid, axis=0), solid.searchsorted(starts), geometry, near, polarity[solid])
    group[solid] = solid[roots]

    at_edge = runs_at_edge(runs, starts, observations.unseen, observations.unseen_starts, geometry)
    is_cut = np.zeros(count, bool)
    is_cut[group[at_edge]] = True
    is_large = np.bincount(group, areas, count) >= least_area_sr(is_cut, settings)
    is_kept = is_large[group] & ~is_noise

    found = []
    for start, stop, underlay in zip(starts[:-1], starts[1:], observations.underlays, strict=True):
        kept = start + np.flatnonzero(is_kept[start:stop])
        field = underlay.polarity_source
        if field is not None:
            field = field[is_kept[start:stop].repeat(run_lengths(runs[start:stop]))]
        kept_runs = runs.take(kept, axis=0)
        found.append(Pieces(kept_runs, piece[kept] - start, group[kept] - start, at_edge[kept], field))
    return found


def least_area_sr(is_cut: np.ndarray, settings: PersistentSettings) -> np.ndarray:
    """The area that regions need, by whether the edge of the view cuts each."""
    return np.where(is_cut, settings.cut_area_share * settings.min_area_sr, settings.min_area_sr)


def clear_signs(net: np.ndarray, unsigned: np.ndarray, clear_polarity: float) -> np.ndarray:
    """The sign of the net flux where polarity is clear, and otherwise 0."""
    is_clear = np.minimum(np.abs(net), unsigned) > clear_polarity * unsigned
    return (np.sign(net) * is_clear).astype(np.int8)


def cell_signs(
    pieces: Pieces, owners: np.ndarray, cells: Cells, geometry: Geometry, clear_polarity: float
) -> np.ndarray | None:
    """The polarity of the hole in each cell, or None without a field.

    A piece is judged as a whole, as single pixels are noisy. If several of the holes that have lately been
    `owners` of the cells share a piece, the part of each is judged alone.
    """
    if pieces.field is None or not len(pieces.runs):
        return None
    pixels = pixels_of(pieces.runs, len(geometry.lon))
    under = cells.of_pixels(pixels)
    flux = np.nan_to_num(pieces.field) * pixel_areas(pixels, geometry)
    parts = Pairs.of(pieces.piece.repeat(run_lengths(pieces.runs)), owners[under])
    part_signs = clear_signs(parts.sums(flux), parts.sums(np.abs(flux)), clear_polarity)
    return np.sign(np.bincount(under, part_signs[parts.number], CELLS)).astype(np.int8)


def _piece_polarities(field_sums: np.ndarray, piece: np.ndarray, clear_polarity: float) -> np.ndarray:
    """For each run, the polarity of its piece."""
    if not len(field_sums):
        return np.zeros(len(piece), np.int8)
    net, unsigned = (np.bincount(piece, column, len(piece)) for column in field_sums.T)
    return clear_signs(net, unsigned, clear_polarity)[piece]


def _is_speckled(
    observations: Observations, speck_areas: np.ndarray, geometry: Geometry, settings: PersistentSettings
) -> np.ndarray:
    """For each run, whether specks cover too much of what its map shows."""
    maps = np.arange(len(observations))
    map_of_run = maps.repeat(np.diff(observations.hole_starts))
    map_of_gap = maps.repeat(np.diff(observations.unseen_starts))
    unseen_sr = np.bincount(map_of_gap, run_areas(observations.unseen, geometry), len(maps))
    seen_sr = 360 * geometry.sr_per_deg.sum() - unseen_sr
    specks_sr = np.bincount(map_of_run, speck_areas, len(maps))
    return (specks_sr > settings.speckle_share * seen_sr)[map_of_run]
