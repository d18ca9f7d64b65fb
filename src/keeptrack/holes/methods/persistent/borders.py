"""Stage 7, its end: the map of each cell's hole.

A pass wanders from day to day, and a border that followed it would hand the same ground to and fro. So
between neighbours a hole keeps what was firmly its own.
"""

import numpy as np

from keeptrack._util.jit import kernel
from keeptrack.holes.methods.persistent.cells import COLUMNS, NOBODY, ROWS
from keeptrack.holes.methods.persistent.footprints import Footprints
from keeptrack.holes.methods.persistent.hills import Hills
from keeptrack.holes.methods.persistent.inheritance import Heirs
from keeptrack.holes.methods.persistent.settings import PersistentSettings


def draw_borders(
    heirs: Heirs,
    waiting: list[int],
    hills: Hills,
    footprints: Footprints,
    former_owners: np.ndarray,
    settings: PersistentSettings,
) -> np.ndarray:
    """The owner of each cell. The `waiting` holes have no territory, but keep their footprints."""
    heir_of = [NOBODY] * (len(hills.peaks) + 1)  # The last serves the cells of no hill.
    for territory, heir in heirs.items():
        for hill in territory.hills:
            heir_of[hill] = heir
    owners = np.array(heir_of).take(hills.of_cell)

    neighbours = {(heir, heir_of[hill]) for territory, heir in heirs.items() for hill in territory.neighbours}

    keep_all = set(waiting)
    lost = footprints.where(owners[footprints.cell] != footprints.hole)
    is_firm = (lost.presence > settings.held_presence) & is_among_its_own(lost.cell, lost.hole, former_owners)
    entries = lost.hole, lost.cell, owners[lost.cell], is_firm
    for hole, cell, heir, firm in zip(*(column.tolist() for column in entries), strict=True):
        is_old_neighbour = heir < footprints.count and (hole, heir) in neighbours
        if (firm and is_old_neighbour) or hole in keep_all:
            owners[cell] = hole
    return owners


@kernel
def is_among_its_own(cells: np.ndarray, holes: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Whether each hole has most of the owned ones of the 5 × 5 cells round its cell, as no island does."""
    is_among = np.empty(len(cells), np.bool_)
    for entry in range(len(cells)):
        row, column, lead = cells[entry] // COLUMNS, cells[entry] % COLUMNS, 0
        for near_row in range(max(row - 2, 0), min(row + 3, ROWS)):
            for near_column in range(column - 2, column + 3):
                owner = owners[near_row * COLUMNS + near_column % COLUMNS]
                if owner == holes[entry]:
                    lead += 1
                elif owner != NOBODY:
                    lead -= 1
        is_among[entry] = lead > 0
    return is_among
