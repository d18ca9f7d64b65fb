"""Stage 7: each hole pixel takes the ID of its territory, so holes that touch are cut where they meet."""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from keeptrack.holes.methods.persistent.cells import NOBODY, Cells
from keeptrack.holes.methods.persistent.pairs import Pairs
from keeptrack.holes.methods.persistent.pieces import Pieces, least_area_sr
from keeptrack.holes.methods.persistent.settings import PersistentSettings
from keeptrack.holes.regions.geometry import Geometry
from keeptrack.holes.regions.grouping import run_areas


class Patch(NamedTuple):
    """The part of a group that one hole has: a region, before it is measured."""

    hole: int
    """The hole's place in the list of holes."""
    group: int
    area_sr: float
    is_cut: bool
    """Whether the edge of the view cuts it."""


class Painting(NamedTuple):
    runs: np.ndarray
    patch_of_run: np.ndarray
    patches: list[Patch]
    """In order of first pixel."""
    contacts: list[tuple[int, int]]
    """The holes whose pixels touch, both ways round."""


def paint(
    pieces: Pieces, owners: np.ndarray, cells: Cells, geometry: Geometry, settings: PersistentSettings
) -> Painting | None:
    """Share a map's pixels out among the `owners` of the cells. None if a pixel lies in no territory."""
    runs, sources, holes = cells.cut(pieces.runs, owners)
    groups, areas, at_edge = pieces.group[sources], run_areas(runs, geometry), pieces.at_edge[sources]
    parts = Pairs.of(groups, holes)
    if NOBODY in parts.second.tolist():
        return None
    patches = _patches(parts, areas, at_edge)
    if len({patch.group for patch in patches}) == len(patches):
        return Painting(runs, parts.number, patches, [])

    heirs = _without_slivers(patches, settings)
    if heirs != [patch.hole for patch in patches]:
        runs, sources, holes = _mend(runs, sources, np.array(heirs)[parts.number])
        areas, at_edge = run_areas(runs, geometry), pieces.at_edge[sources]
        parts = Pairs.of(pieces.group[sources], holes)
        patches = _patches(parts, areas, at_edge)
    return Painting(runs, parts.number, patches, _contacts(pieces.piece[sources], holes))


def _patches(parts: Pairs, areas: np.ndarray, at_edge: np.ndarray) -> list[Patch]:
    columns = parts.second, parts.first, parts.sums(areas), parts.sums(at_edge) > 0
    return list(map(Patch, *(column.tolist() for column in columns)))


def _without_slivers(patches: list[Patch], settings: PersistentSettings) -> list[int]:
    """The hole for each patch. One that is too small to be a region joins the largest of its group."""
    by_area = sorted(patches, key=lambda patch: patch.area_sr)
    largest = {patch.group: patch.hole for patch in by_area}
    least_areas = least_area_sr(np.array([patch.is_cut for patch in patches]), settings).tolist()
    return [
        patch.hole if patch.area_sr >= least else largest[patch.group]
        for patch, least in zip(patches, least_areas, strict=True)
    ]


def _mend(
    runs: np.ndarray, sources: np.ndarray, holes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Undo the cuts that have one hole on both sides."""
    is_cut = (sources[1:] != sources[:-1]) | (holes[1:] != holes[:-1])
    firsts, lasts = np.flatnonzero(np.append(True, is_cut)), np.flatnonzero(np.append(is_cut, True))
    mended = runs.take(firsts, axis=0)
    mended[:, 2] = runs[lasts, 2]
    return mended, sources[firsts], holes[firsts]


def _contacts(pieces: np.ndarray, holes: np.ndarray) -> list[tuple[int, int]]:
    shares = Pairs.of(pieces, holes)
    sharers: dict[int, list[int]] = {}
    for piece, hole in zip(shares.first.tolist(), shares.second.tolist(), strict=True):
        sharers.setdefault(piece, []).append(hole)
    return [pair for some in sharers.values() if len(some) > 1 for pair in permutations(some, 2)]
