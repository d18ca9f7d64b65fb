"""Any input as one tidy DataArray."""

import logging
from collections import defaultdict
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack._util.settings import Given
from keeptrack.holes.readers.encoding import as_float
from keeptrack.holes.readers.inputs import Maps
from keeptrack.holes.readers.loading import Block
from keeptrack.holes.readers.series import Batch, Series, open_series
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.sphere.grid import DIMS, SAME_DEG, Layout

if TYPE_CHECKING:
    import xarray as xr

LAZY_PIXELS = 32_000_000

_log = logging.getLogger("keeptrack")


def read_maps(
    paths: Maps, variable: str | None = None, values: str | int | None = None, *, settings: Given = None
) -> "xr.DataArray":
    """`keeptrack.read_maps`, but for the detection of holes."""
    import xarray as xr

    from keeptrack._util.lazy import lazy_frames

    series = open_series(paths, ReadSettings.load(settings, variable=variable, values=values))
    for skipped in series.skipped:
        _log.warning("Left out %s: %s", *skipped)

    layout = series.layout
    columns, lon = _ascending_columns(layout)
    shape = len(series.times), len(layout.lat), len(lon)
    first = _load(next(series.batches(np.arange(shape[0]) == 0)))
    head = _tidy(first, layout.rows, columns)
    read = partial(_read, series, columns, head.dtype)
    if np.prod(shape) > LAZY_PIXELS:
        data = lazy_frames(read, shape, head.dtype)
    else:
        data = np.concatenate([head, read(np.arange(1, shape[0]))])
    coords = {
        "time": series.times,
        "lat": ("lat", layout.grid.lat, {"units": "degrees_north"}),
        "lon": ("lon", lon, {"units": "degrees_east", "long_name": "Carrington longitude"}),
        **{name: ("time", extra) for name, extra in _extras(series).items()},
    }
    name = series.maps.views_at(0)[0].variable
    return xr.DataArray(xr.Variable(DIMS, data, _attributes(series, first.meaning, head)), coords, name=name)


def _ascending_columns(layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """The layout's columns from 0° eastwards, and their longitudes."""
    real = layout.columns >= 0
    columns, lon = layout.columns[real], layout.grid.lon[real]
    if np.allclose([layout.lon.min(), layout.lon.max()], [0, 360], rtol=0, atol=SAME_DEG):
        return np.append(columns, layout.lon.argmax()), np.append(lon, 360.0)
    return columns, lon


def _load(batch: Batch) -> Block:
    try:
        return batch.load()
    except InputError as error:
        if not batch.settings.skip_unreadable:
            raise
        _log.warning("Left unobserved: %s", error)
        shape = len(batch.times), len(batch.layout.lat), len(batch.layout.lon)
        return Block(np.full(shape, np.nan, np.float32), np.nan, batch.views[0].meaning)


def _read(series: Series, columns: np.ndarray, dtype: np.dtype, frames: np.ndarray) -> np.ndarray:
    maps, done = np.empty((len(frames), len(series.layout.lat), len(columns)), dtype), 0
    for batch in series.batches(np.isin(np.arange(len(series.times)), frames)):
        maps[done : done + len(batch.times)] = _tidy(_load(batch), series.layout.rows, columns)
        done += len(batch.times)
    return maps


def _tidy(block: Block, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    maps = as_float(block.values.take(rows, axis=1).take(columns, axis=2), block.fill)
    if block.meaning in ("mask", "labels"):
        maps[maps < 0] = np.nan
    return maps


def _extras(series: Series) -> dict[str, np.ndarray]:
    """The further time coordinates that any source has, NaN for the others' maps. Views are numbered."""
    maps = series.maps
    starts = np.cumsum([0] + [len(views[0].times) for views in maps.groups])
    extras: dict[str, np.ndarray] = defaultdict(lambda: np.full(starts[-1], np.nan))
    for start, views in zip(starts, maps.groups, strict=False):
        for number, view in enumerate(views, 1):
            for name, values in view.extras.items():
                key = f"{name}_{number}" if len(views) > 1 else name
                extras[key][start : start + len(values)] = values
    return {name: values[starts[maps.owners] + maps.frames] for name, values in extras.items()}


def _attributes(series: Series, meaning: str | None, first: np.ndarray) -> dict[str, str]:
    source, settings = series.maps.views_at(0)[0], series.settings
    blank = not ((first == 0).any() and (first > 0).any())
    if meaning == "mask" and blank and not (settings.values or settings.detect):
        meaning = source.meaning  # A blank first map looks like a mask, but says nothing of the others.
    attrs = {"meaning": meaning, "skipped": "\n".join(": ".join(entry) for entry in series.skipped)}
    if meaning == "field":
        component = source.component if isinstance(source.geometry, Layout) else "radial"
        attrs |= {"units": source.units, "component": component}
    elif meaning in ("brightness", None):
        attrs |= {"units": source.units, "scale": settings.scale or source.scale}
        if channels := {channel for view in series.maps.sources for channel in view.channels}:
            attrs["wavelength"] = f"{' '.join(f'{channel:g}' for channel in sorted(channels))} Angstrom"
    return {key: value for key, value in attrs.items() if value}
