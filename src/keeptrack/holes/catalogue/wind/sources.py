"""What the maps say of the coming hours: the holes round the point from which Earth's wind sets out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from keeptrack.holes.catalogue.remembered import Look, Remembered, remember
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.regrid import whole_sun

GRID = whole_sun(120, 60).grid

TRAVEL_DAYS = 4.3
"""From a hole's crossing of the central meridian to the middle of its stream at Earth."""

_FADING_DAYS = 5
# A window's standard deviations. Wind fans out, so that holes far from the ecliptic reach Earth.
_LON_DEG, _WIDE_LAT_DEG, _NARROW_LAT_DEG = 13, 28, 15
_BELT_LAT_DEG = 40
_FLANK_LAT_DEG = 30
_TAIL_DAYS = 2
_CHANGE_LASTS_DAYS, _HOLES_LAST_DAYS = 14, 27
_UNTESTED_FADING_DAYS = 2 * sun.SYNODIC_DAYS
_USUAL_SHARE = 0.06
_LEAST_SHARE_TO_NAME = 0.015
_NAMED_WITHIN_LAT_DEG = 60

_ROW_AREAS = np.diff(np.sin(np.radians(GRID.lat_edges)))


class Window(NamedTuple):
    """Gaussian weights by area round one point of the Sun, with a line for each hour."""

    rows: np.ndarray
    columns: np.ndarray

    def mean(self, field: np.ndarray) -> np.ndarray:
        return ((self.rows @ field) * self.columns).sum(axis=1)


def sources(looks: Sequence[Look], days: np.ndarray) -> dict[str, np.ndarray]:
    """For the wind that reaches Earth on each of `days`, from looks on `GRID`.

    `holes` is the share of hole round its source, and `holes_ahead` that for the wind of two days before.
    `growth` is what the nearest holes have gained in a rotation, and `approach` how far Earth has moved
    towards the holes in latitude. `staleness` runs from 0, if the source was just seen, to 1.
    `belt` is the share of hole all round the Sun, which is large in the years when streams recur.
    """
    now, departure = looks[-1].day, days - TRAVEL_DAYS
    wait_days = np.maximum(departure - now, 0)
    lat, columns = sun.earth_lat(departure), _columns(sun.earth_lon(departure))
    wide, narrow = (Window(_rows(lat, width), columns) for width in (_WIDE_LAT_DEG, _NARROW_LAT_DEG))
    ahead = Window(wide.rows, _columns(sun.earth_lon(departure - _TAIL_DAYS)))
    north, south = _rows(np.array([_FLANK_LAT_DEG, -_FLANK_LAT_DEG]), _NARROW_LAT_DEG)
    present = remember(looks, now, _FADING_DAYS)
    share = _filled(present.share)
    cores = share**2  # What is hole in every look counts for more than an edge that comes and goes.

    def fresh_mean(field: np.ndarray | float, lasts_days: float) -> np.ndarray:
        """Each pixel fades from when it was seen until the wind sets out."""
        faded = np.nan_to_num(field * np.exp(-present.age_days / lasts_days))
        return narrow.mean(faded) * np.exp(-wait_days / lasts_days)

    # The fit reaches a rotation ahead. Beyond that, holes fade into the mean of their parallels.
    kept = np.exp(-np.maximum(wait_days - sun.SYNODIC_DAYS, 0) / _UNTESTED_FADING_DAYS)

    def lasting_mean(window: Window) -> np.ndarray:
        return kept * window.mean(cores) + (1 - kept) * (window.rows @ cores.mean(axis=1))

    northward_deg = lat - sun.earth_lat(departure - sun.SYNODIC_DAYS)
    return {
        "holes": lasting_mean(wide),
        "holes_ahead": lasting_mean(ahead),
        "near_holes": lasting_mean(narrow),
        "growth": fresh_mean(present.share**2 - _share_a_rotation_ago(looks) ** 2, _CHANGE_LASTS_DAYS),
        "approach": Window(north - south, columns).mean(share) * northward_deg * kept,
        "staleness": 1 - fresh_mean(1, _HOLES_LAST_DAYS),
        "belt": _rows(lat, _BELT_LAT_DEG) @ share.mean(axis=1),
        "id": _main_holes(present, Window(wide.rows, columns * kept[:, None])),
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
    share = np.nan_to_num(present.share) * (np.abs(GRID.lat) < _NAMED_WITHIN_LAT_DEG)[:, None]
    ids, most = np.zeros(len(window.rows), np.int64), np.full(len(window.rows), _LEAST_SHARE_TO_NAME)
    best_case = np.bincount(present.id.ravel(), share.ravel()) * window.rows.max() * window.columns.max()
    for hole in np.flatnonzero(best_case[1:] > _LEAST_SHARE_TO_NAME) + 1:
        weight = window.mean(share * (present.id == hole))
        ids, most = np.where(weight > most, hole, ids), np.maximum(weight, most)
    return ids


def _rows(lat: np.ndarray, width_deg: float) -> np.ndarray:
    return _bells(GRID.lat - lat[:, None], width_deg, _ROW_AREAS)


def _columns(lon: np.ndarray) -> np.ndarray:
    return _bells(sun.signed_angle(GRID.lon - lon[:, None]), _LON_DEG, 1)


def _bells(offsets: np.ndarray, width: float, areas: np.ndarray | float) -> np.ndarray:
    weights = areas * np.exp(-0.5 * (offsets / width) ** 2)
    return weights / weights.sum(axis=1, keepdims=True)
