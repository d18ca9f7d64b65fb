"""Noticing maps that claim the whole Sun, but hold holes only on the side that faces Earth.

One map with a few holes, all on the near side, proves nothing. Two things do: holes that are cut off along
one circle round the centre of Earth's view, and holes that come and go at the limb.
"""

import numpy as np

from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.grid import Grid
from keeptrack.holes.sphere.projection import cosine_between
from keeptrack.holes.sphere.regrid import whole_sun

_FAR_DEG = 100  # Beyond the limb, even if a daily map bears the time of midnight.
_NEAR_LIMB_DEG = 45, 91
_RIM_LENGTH_DEG = 30
_RIM_WIDTH_DEG = 15  # In longitude, so that the edge of a box is no rim.
_RIM_EVENNESS = 0.75  # A round hole narrows to 0.4 of its length in the last quarter of the way to its edge.
_CELL_DEG = 10
_CELLS = whole_sun(360 // _CELL_DEG, 180 // _CELL_DEG)
_OTHER_HOLE_DEG = 40
_PASSAGES = 4


class EarthSideGuard:
    """It sees a series' maps in order of time, until one shows the far side or says that it does not."""

    def __init__(self, grid: Grid) -> None:
        self.settled = False
        self.evidence: str | None = None
        """Why the maps plainly show Earth's side only."""
        self.says_so = False
        """Whether the last map marks the far side as unobserved."""
        self.grid = grid
        shape = _CELLS.grid.shape
        self._last_seen_deg = np.full(shape, np.nan)
        self._was_empty_behind = np.zeros(shape, bool)
        self._passages = np.zeros(shape, int)

    def see(self, days: float, holes: np.ndarray, unobserved: np.ndarray) -> None:
        """Take in one map. Its holes and its unobserved part are flat indices into the grid."""
        earth = float(sun.earth_lat(np.asarray(days))), float(sun.earth_lon(np.asarray(days)))
        angles = _angles_deg(*earth, self.grid.lat[:, None], self.grid.lon).ravel()
        behind = angles > _FAR_DEG
        self.says_so = bool(behind[unobserved].sum() > behind.sum() / 2)
        if behind[holes].any() or (self.says_so and len(holes)):
            self.settled, self.evidence = True, None
        elif len(holes) and self._has_a_rim(holes, angles[holes]):
            self.evidence = f"holes are cut off at {angles[holes].max():.0f}° from the centre of Earth's view"
        elif not self.says_so and self._count_passages(earth, holes) >= _PASSAGES:
            self.evidence = "holes come and go at the limb"

    def _has_a_rim(self, holes: np.ndarray, angles: np.ndarray) -> bool:
        grid, reach = self.grid, angles.max()
        step = max(1.0, np.median(np.diff(grid.lat_edges)), np.median(np.diff(grid.lon_edges)))
        rings = ((reach - angles) / step).astype(int)
        lengths_deg = np.degrees(np.bincount(rings, grid.areas_sr().take(holes), 4) / np.radians(step))
        lon = np.radians(grid.lon[holes[rings == 0] % len(grid.lon)])
        width_deg = np.degrees(np.ptp(np.angle(np.exp(1j * (lon - lon[0])))))
        return bool(
            _NEAR_LIMB_DEG[0] < reach < _NEAR_LIMB_DEG[1]
            and lengths_deg[0] > max(_RIM_LENGTH_DEG, _RIM_EVENNESS * lengths_deg[3])
            and width_deg > _RIM_WIDTH_DEG
        )

    def _count_passages(self, earth: tuple[float, float], holes: np.ndarray) -> int:
        """How often a hole was near the limb just before or after its place was empty on the far side."""
        rows, columns = np.divmod(holes, len(self.grid.lon))
        cell_rows = np.searchsorted(_CELLS.grid.lat_edges[1:-1], self.grid.lat[rows])
        cell_columns = np.searchsorted(_CELLS.grid.lon_edges[1:-1], self.grid.lon[columns])
        in_hole = np.zeros(_CELLS.grid.shape, bool)
        in_hole[cell_rows, cell_columns] = True
        angles = _angles_deg(*earth, _CELLS.lat[:, None], _CELLS.lon)
        behind = (angles > _FAR_DEG) & ~in_hole

        came = in_hole & self._was_empty_behind & (angles > _NEAR_LIMB_DEG[0])
        went = behind & (self._last_seen_deg > _NEAR_LIMB_DEG[0])
        self._passages += came | went
        self._was_empty_behind = (self._was_empty_behind | behind) & ~in_hole
        self._last_seen_deg[in_hole] = angles[in_hole]
        self._last_seen_deg[behind] = np.nan

        total, uncounted = 0, self._passages.copy()
        while uncounted.any():  # The cells of one hole count once.
            row, column = np.unravel_index(uncounted.argmax(), uncounted.shape)
            total += uncounted[row, column]
            apart = _angles_deg(_CELLS.lat[row], _CELLS.lon[column], _CELLS.lat[:, None], _CELLS.lon)
            uncounted[apart < _OTHER_HOLE_DEG] = 0
        return total


def _angles_deg(lat0: float, lon0: float, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    return np.degrees(np.arccos(cosine_between(lat0, lon0, lat, lon).clip(-1, 1)))
