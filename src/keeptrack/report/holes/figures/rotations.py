"""Holes from one rotation to the next: latitude against time, and longitude against time."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch

from keeptrack._util.errors import InputError
from keeptrack.holes.catalogue.remembered import looks_of, remember
from keeptrack.holes.catalogue.view import Catalogue
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.regrid import whole_sun
from keeptrack.report.holes.figures import drawing
from keeptrack.report.holes.layout.strips import Strips
from keeptrack.report.holes.layout.window import check_has_maps

GRID = whole_sun(180, 90).grid
POLARITIES = np.array([1, -1, 0])

_NAMES, _INKS = (
    np.array(["+", "−", "?"]),
    np.array([to_rgb(ink) for ink in ("#c8281e", "#1c5fbf", "#303030")]),
)
_UNSEEN = "#dcd7c9"
_HOURS_APART = 24
_LEAST_WEIGHT = 0.05  # Of the best-seen pixel's at that latitude. Less is only a glimpse at the limb.
_LEAST_COVERAGE = 0.7  # A mean over fewer of its pixels than this says more of the gaps than of the Sun.
_MOST_STRIPS_AS_MAPS = 20
_KEY_TICKS = (0, 0.05, 0.2, 0.5, 1)
_LEAST_NAMED_SHARE, _LEAST_NAMED_PIXELS = 0.5, 20
_NAME_GAP_DEG = 10
_NAME_REACH = 0.35  # Of a strip's height, from its middle.


class SynopticMaps(NamedTuple):
    rotations: np.ndarray
    """Consecutive Carrington numbers."""
    shares: np.ndarray
    """(rotation, one of `POLARITIES`, lat, lon) on `GRID`: the share of hole. NaN if not well seen."""
    ids: np.ndarray
    """(rotation, lat, lon): the hole that lay there for most of the time, or 0."""


def plot_latitudes(catalogue: Catalogue, ax: Axes | None = None) -> Axes:
    """Draw latitude against time: in each rotation, the share of longitudes that holes of each polarity fill.

    Each place counts by its best views in that rotation, so the figure does not show where the observer was.

    Parameters
    ----------
    catalogue
        What to draw. Without polarities the holes are grey.
    ax
        Where to draw. By default a new figure.
    """
    rotations, shares, _ = synoptic_maps(catalogue)
    by_latitude = _mean_of_seen(shares, np.ones(len(GRID.lon)))
    ax = ax or drawing.new_figure(8, 3.8).add_subplot()
    ax.xaxis_date()
    first, last = _start_dates(rotations[[0, -1]] + [0, 1])
    _draw_shares(ax, by_latitude.transpose(2, 0, 1)[::-1], (first, last, -90, 90), "Share of longitudes")
    ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(ax.xaxis.get_major_locator()))
    ax.set(xlabel="Time (UTC)", ylabel="Latitude (°)", yticks=range(-90, 91, 30))
    return ax


def plot_longitudes(
    catalogue: Catalogue, ax: Axes | None = None, lat_range: tuple[float, float] = (-40, 40)
) -> Axes:
    """Draw longitude against time: a strip for each Carrington rotation, with time running down.

    Up to 20 strips are maps of the latitudes in `lat_range`, with the IDs of the larger holes. More are means
    over those latitudes. A hole that turns faster than Carrington's rate moves to the right.

    Parameters
    ----------
    catalogue
        What to draw. Without polarities the holes are grey.
    ax
        Where to draw. By default a new figure.
    lat_range
        The southern and northern latitude of each strip, in degrees.
    """
    south, north = lat_range
    rows = np.flatnonzero((south < GRID.lat) & (north > GRID.lat))[::-1]
    if not (len(rows) and south >= -90 and north <= 90):
        raise InputError(
            f"lat_range runs from south to north, within ±90° and over 2° wide, not {lat_range}."
        )
    rotations, shares, ids = synoptic_maps(catalogue)
    strips, count = shares[:, :, rows].transpose(0, 2, 3, 1), len(rotations)
    as_maps = count <= _MOST_STRIPS_AS_MAPS
    if as_maps:
        picture, meaning = np.concatenate(strips), "Share of the time"
    else:
        picture = _mean_of_seen(np.moveaxis(strips, 1, -1), np.cos(np.radians(GRID.lat[rows])))
        meaning = "Share of latitudes"

    ax = ax or drawing.new_figure(7, np.clip(1.5 + 0.6 * count, 3, 9)).add_subplot()
    _draw_shares(ax, picture, (0, 360, rotations[-1] + 0.5, rotations[0] - 0.5), meaning)
    ax.yaxis.set_major_locator(ticker.MaxNLocator(14, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    ax.yaxis.set_major_formatter(_rotation_tick)
    ax.tick_params("y", labelsize="small")
    ax.set(
        xlabel="Carrington longitude (°)",
        ylabel="Carrington rotation, and its start",
        xticks=range(0, 361, 60),
    )
    ax.set_title(f"Latitudes {south:g}° to {north:g}°".replace("-", "−"), loc="left", size="medium")
    if as_maps:
        ax.hlines(rotations[1:] - 0.5, 0, 360, color="0.4", linewidth=0.5)
        labels = pd.concat(map(_labels, rotations, ids[:, rows]))
        drawing.write_ids(ax, labels, labels["x"].to_numpy(), labels["y"].to_numpy())
    return ax


def synoptic_maps(catalogue: Catalogue) -> SynopticMaps:
    """Each rotation's mean map, in which a look counts by its weight."""
    check_has_maps(catalogue)
    rotation_of_map = np.floor(sun.carrington_rotation(catalogue.days)).astype(int)
    rotations = np.arange(rotation_of_map[0], rotation_of_map[-1] + 1)
    shares = np.full((len(rotations), len(POLARITIES), *GRID.shape), np.nan, np.float32)
    ids = np.zeros((len(rotations), *GRID.shape), np.int32)
    for rotation in np.unique(rotation_of_map):
        first, stop = np.searchsorted(rotation_of_map, [rotation, rotation + 1])
        place = rotation - rotations[0]
        shares[place], ids[place] = _synoptic_map(catalogue.part(catalogue.span[first:stop]))
    return SynopticMaps(rotations, shares, ids)


def _synoptic_map(maps: Catalogue) -> tuple[np.ndarray, np.ndarray]:
    regions = maps.shapes_of(maps.sample(_HOURS_APART)).table
    polarity_of_id = np.sign(np.bincount(regions["id"], regions["polarity"] * regions["area_sr"], 1))
    in_layer = polarity_of_id == POLARITIES[:, None]
    looks = looks_of(maps, GRID, _HOURS_APART)
    layered = (look._replace(id=look.id * in_layer.take(look.id, axis=1)) for look in looks)
    mean = remember(layered, maps.days[-1], fading_days=np.inf)
    is_seen = mean.weight >= _LEAST_WEIGHT * mean.weight.max(axis=1, keepdims=True)
    shares = np.where(is_seen, mean.share, np.nan)
    return shares, np.where(shares >= _LEAST_NAMED_SHARE, mean.id, 0).max(axis=0)


def _mean_of_seen(shares: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Along the last axis. Coverage counts against the best, since the maps may be of a part of the Sun."""
    seen = np.isfinite(shares) @ weights.astype(np.float32)
    totals = np.nan_to_num(shares) @ weights.astype(np.float32)
    return totals / np.where(seen > _LEAST_COVERAGE * seen.max(), seen, np.nan)


def _draw_shares(
    ax: Axes, shares: np.ndarray, extent: tuple[float, float, float, float], meaning: str
) -> None:
    """An image of (row from the top, column, polarity), and its key."""
    ax.imshow(_inked(shares), extent=extent, origin="upper", aspect="auto", interpolation="nearest")
    if np.isnan(shares).any():
        unseen = Patch(color=_UNSEEN, label="not observed")
        ax.legend(handles=[unseen], loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0, frameon=False)

    present = np.nansum(shares, axis=(0, 1)) > 0
    has_polarity = present[POLARITIES != 0].any()
    shown = np.where(POLARITIES != 0, has_polarity, present | ~has_polarity)
    levels = np.linspace(0, 1, 100)[:, None, None] ** 2 * np.eye(len(POLARITIES))[shown]
    key = ax.inset_axes((1.02, 0, 0.028 * shown.sum(), 1))
    key.imshow(
        _inked(levels), extent=(0, shown.sum(), 0, 1), origin="lower", aspect="auto", interpolation="nearest"
    )
    key.set_yticks(np.sqrt(_KEY_TICKS), [f"{tick:.0%}" for tick in _KEY_TICKS])
    key.set_xticks([])
    key.yaxis.tick_right()
    key.yaxis.set_label_position("right")
    if has_polarity:
        for column, name in enumerate(_NAMES[shown]):
            key.text(column + 0.5, 0.99, name, ha="center", va="top", color="white", weight="bold")
    key.set_ylabel(f"{meaning} in holes")


def _inked(shares: np.ndarray) -> np.ndarray:
    """Shares of each polarity as inks on white, which mix. The square root lets small holes show."""
    colours = np.prod(1 - np.sqrt(shares)[..., None] * (1 - _INKS), axis=-2)
    return np.where(np.isnan(colours), to_rgb(_UNSEEN), colours.clip(0, 1))


def _labels(rotation: int, strip: np.ndarray) -> pd.DataFrame:
    """Each ID goes beside its hole's longest row, because above or below it might lie in another strip."""
    is_large = np.bincount(strip.ravel()) >= _LEAST_NAMED_PIXELS
    runs = Strips.of_picture(strip * is_large[strip])
    row, first = np.divmod(runs.starts, len(GRID.lon))
    length = runs.stops - runs.starts
    before, after = GRID.lon_edges[first] - _NAME_GAP_DEG, GRID.lon_edges[first + length] + _NAME_GAP_DEG
    x = np.where(after < 360 - _NAME_GAP_DEG, after, before.clip(min=_NAME_GAP_DEG))
    down = ((row + 0.5) / len(strip) - 0.5).clip(-_NAME_REACH, _NAME_REACH)
    labels = pd.DataFrame({"id": runs.ids, "x": x, "y": rotation + down, "depth": drawing.DEPTH_TO_FIT})
    return labels.iloc[np.argsort(-length)].drop_duplicates("id")


def _start_dates(rotations: np.ndarray) -> np.ndarray:
    return dates.date2num(sun.from_days(sun.days_of_rotation(rotations)))


def _rotation_tick(rotation: float, _: float) -> str:
    return f"{rotation:.0f}\n{dates.num2date(_start_dates(np.array([rotation]))[0]):%Y-%m-%d}"
