"""Drawing simulated holes into a map of true IDs."""

from typing import NamedTuple

import numpy as np

from keeptrack.holes.simulate.population import HARMONICS, NORTH_CAP, SOUTH_CAP, Neck, SimulatedHole
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.grid import Grid

_CAP_LAT_DEG = 73
_EXTENSION_LAT_DEG = 60
"""A neck to a polar cap is the cap's beyond this latitude."""
_FLICKER_HARMONICS = np.arange(1, 17)
_POINTS_ON_A_RAY = 4


class Easel(NamedTuple):
    """One map in the making."""

    truth: np.ndarray
    lat: np.ndarray
    lon: np.ndarray
    day: float
    flicker_deg: float
    random: np.random.Generator

    def draw_caps(self) -> None:
        for id, sign in ((NORTH_CAP, 1), (SOUTH_CAP, -1)):
            broad_wave = 2 * np.sin(np.radians(2 * self.lon + 3 * self.day + 90 * id))
            fine_wave = np.sin(np.radians(5 * self.lon - 4 * self.day))
            edge = _CAP_LAT_DEG + broad_wave + fine_wave + self._flicker(np.radians(self.lon))
            self.truth[sign * self.lat[:, None] > edge] = id

    def draw_hole(self, hole: SimulatedHole) -> None:
        size = hole.size(self.day)
        reach = 1.6 * size + 3 * self.flicker_deg
        across = self._west_of(hole)
        rows, columns = (
            np.flatnonzero(np.abs(self.lat - hole.lat) < reach),
            np.flatnonzero(np.abs(across) < reach),
        )
        x, y = across[columns], self.lat[rows, None] - hole.lat
        bearings = np.arctan2(y, x)

        amplitudes, phases, changes = hole.ripples
        phases = phases + changes * self.day + self.random.normal(0, 0.2, len(phases))
        outline = 1 + (amplitudes * np.cos(bearings[..., None] * HARMONICS + phases)).sum(axis=-1)
        is_inside = np.hypot(x, y) < size * outline + self._flicker(bearings)
        window = np.ix_(rows, columns)
        self.truth[window] = np.where(is_inside, hole.true_id(self.day), self.truth[window])

    def draw_neck(self, hole: SimulatedHole, neck: Neck) -> None:
        """Fill the quiet Sun between a hole and what its neck leads to. Each has the part on its own side."""
        lat, across = self.lat[:, None], self._west_of(hole)
        if neck.other is None:
            poleward = np.sign(hole.lat) * lat
            on_the_sphere = across * np.cos(np.radians(lat)) / np.cos(np.radians(hole.lat))
            is_neck = (poleward > abs(hole.lat)) & (np.abs(on_the_sphere) < neck.width / 2)
            cap = NORTH_CAP if hole.lat > 0 else SOUTH_CAP
            ids = np.where(poleward > _EXTENSION_LAT_DEG, cap, hole.id)
        else:
            across_other = self._west_of(neck.other)
            is_between = (across * across_other < 0) & (np.abs(across - across_other) < 90)
            is_neck = is_between & (np.abs(lat - hole.lat) < neck.width / 2)
            is_nearer = np.abs(across) - hole.radius < np.abs(across_other) - neck.other.radius
            ids = np.where(is_nearer, hole.id, neck.other.id)
        np.copyto(self.truth, ids, where=is_neck & (self.truth == 0))

    def _west_of(self, hole: SimulatedHole) -> np.ndarray:
        """How far west of a hole's centre each column lies, in degrees along its row."""
        return sun.signed_angle(self.lon - hole.centre_lon(self.day)) * np.cos(np.radians(hole.lat))

    def _flicker(self, bearings: np.ndarray) -> np.ndarray | float:
        """How far an edge is off at each bearing. No map's errors are like another's."""
        if not self.flicker_deg:
            return 0.0
        count = len(_FLICKER_HARMONICS)
        waves = np.cos(bearings[..., None] * _FLICKER_HARMONICS + self.random.uniform(0, 2 * np.pi, count))
        return self.flicker_deg * np.sqrt(2 / count) * waves.sum(axis=-1)


def hide_behind_corona(truth: np.ndarray, grid: Grid, lat: float, lon: float, height: float) -> None:
    """Erase the hole pixels whose line of sight passes over quiet Sun below `height`, in solar radii.

    The observer is far away, above `lat` and `lon`.
    """
    rows, columns = truth.nonzero()
    feet, towards = _direction(grid.lat[rows], grid.lon[columns]), _direction(lat, lon)[:, None]
    mu = (feet * towards).sum(axis=0)
    length = np.sqrt(mu**2 + (1 + height) ** 2 - 1) - mu
    is_clear = np.ones(len(rows), bool)
    for share in np.linspace(0, 1, _POINTS_ON_A_RAY + 1)[1:]:
        x, y, z = feet + share * length * towards
        row = grid.lat_edges[1:-1].searchsorted(np.degrees(np.arctan2(z, np.hypot(x, y))))
        column = grid.lon_edges[1:-1].searchsorted(np.degrees(np.arctan2(y, x)) % 360)
        is_clear &= truth[row, column] > 0
    truth[rows[~is_clear], columns[~is_clear]] = 0


def _direction(lat: np.ndarray | float, lon: np.ndarray | float) -> np.ndarray:
    lat, lon = np.radians(lat), np.radians(lon)
    return np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
