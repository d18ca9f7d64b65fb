"""What the maps say of the coming hours: the holes round the point from which Earth's wind sets out."""

from collections.abc import Sequence

import numpy as np

from keeptrack.holes.catalogue.remembered import Look, Remembered, remember
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.regrid import whole_sun

GRID = whole_sun(120, 60).grid

TRAVEL_DAYS = 4.3
"""From a hole's crossing of the central meridian to the middle of its stream at Earth."""

_FADING_DAYS = 5
# Standard deviations in latitude and longitude. Wind fans out, so holes far from the ecliptic reach Earth.
_WIDE_DEG, _NARROW_DEG = (25, 12), (15, 12)
_BELT_DEG = 30
_FLANK_LAT_DEG = 30
_CHANGE_LASTS_DAYS, _HOLES_LAST_DAYS = 7, 27
_USUAL_SHARE = 0.08
_LEAST_SHARE_TO_NAME = 0.02
_CAP_LAT_DEG = 60


class Window:
    """Gaussian weights by area, round one point of the Sun for each hour."""

    def __init__(self, lat: np.ndarray, lon: np.ndarray, widths_deg: tuple[float, float]) -> None:
        self.rows = _row_weights(lat, widths_deg[0])
        self.columns = _bell((GRID.lon - lon[:, None] + 180) % 360 - 180, widths_deg[1])
        self.columns /= self.columns.sum(axis=1, keepdims=True)

    def mean(self, field: np.ndarray) -> np.ndarray:
        return np.einsum("ij,ij->i", self.rows @ field, self.columns)


def sources(looks: Sequence[Look], days: np.ndarray) -> dict[str, np.ndarray]:
    """For the wind that reaches Earth on each of `days`, from looks on `GRID`.

    `holes` is the share of hole round its source, and `belt` that at the same latitudes all round the Sun.
    `growth` is what the nearest holes have gained in a rotation, and `approach` how far Earth has moved
    towards the holes in latitude. `staleness` runs from 0, if the source was just seen, to 1.
    """
    now, departure = looks[-1].day, days - TRAVEL_DAYS
    wait_days = np.maximum(departure - now, 0)
    lat, lon = sun.earth_lat(departure), sun.earth_lon(departure)
    wide, narrow = Window(lat, lon, _WIDE_DEG), Window(lat, lon, _NARROW_DEG)
    present = remember(looks, now, _FADING_DAYS)
    share = _filled(present.share)

    def freshness(field: np.ndarray | float, lasts_days: float) -> np.ndarray:
        faded = np.nan_to_num(field * np.exp(-present.age_days / lasts_days))
        return narrow.mean(faded) * np.exp(-wait_days / lasts_days)

    north, south = (
        Window(np.full(len(days), flank), lon, _NARROW_DEG).mean(share)
        for flank in (_FLANK_LAT_DEG, -_FLANK_LAT_DEG)
    )
    return {
        "holes": wide.mean(share),
        "belt": _row_weights(lat, _BELT_DEG) @ share.mean(axis=1),
        "growth": freshness(present.share - _share_a_rotation_ago(looks), _CHANGE_LASTS_DAYS),
        "approach": (north - south) * (lat - sun.earth_lat(departure - sun.SYNODIC_DAYS)),
        "staleness": 1 - freshness(1, _HOLES_LAST_DAYS),
        "id": _main_holes(present, wide),
    }


def _share_a_rotation_ago(looks: Sequence[Look]) -> np.ndarray | float:
    """The observer stood over the same longitude then, so what the limb hides cancels in a difference."""
    then = looks[-1].day - sun.SYNODIC_DAYS
    earlier = [look for look in looks if look.day < then + 0.5]
    return remember(earlier, then, _FADING_DAYS).share if earlier else np.nan


def _filled(share: np.ndarray) -> np.ndarray:
    """What was never seen is like the rest of its parallel, as far as that was seen, and otherwise usual."""
    is_unseen = np.isnan(share)
    parallels = np.where(is_unseen, _USUAL_SHARE, share).mean(axis=1, keepdims=True)
    return np.where(is_unseen, parallels, share)


def _main_holes(present: Remembered, window: Window) -> np.ndarray:
    """The ID with the most weight in each window, or 0. A cap counts only where it reaches low."""
    share = np.nan_to_num(present.share) * (np.abs(GRID.lat) < _CAP_LAT_DEG)[:, None]
    ids, most = np.zeros(len(window.rows), np.int64), np.full(len(window.rows), _LEAST_SHARE_TO_NAME)
    best_case = np.bincount(present.id.ravel(), share.ravel()) * window.rows.max() * window.columns.max()
    for hole in np.flatnonzero(best_case[1:] > _LEAST_SHARE_TO_NAME) + 1:
        weight = window.mean(share * (present.id == hole))
        ids, most = np.where(weight > most, hole, ids), np.maximum(weight, most)
    return ids


def _row_weights(lat: np.ndarray, width_deg: float) -> np.ndarray:
    weights = _bell(GRID.lat - lat[:, None], width_deg) * np.diff(np.sin(np.radians(GRID.lat_edges)))
    return weights / weights.sum(axis=1, keepdims=True)


def _bell(offsets: np.ndarray, width: float) -> np.ndarray:
    return np.exp(-0.5 * (offsets / width) ** 2)
