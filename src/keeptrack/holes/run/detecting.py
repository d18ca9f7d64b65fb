"""Finding coronal holes in maps of EUV brightness."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.detection.growing import Detection, find_holes
from keeptrack.holes.readers import Batch, Block, Series, read_maps
from keeptrack.holes.readers.encoding import as_float
from keeptrack.holes.readers.inputs import Maps, timed
from keeptrack.holes.readers.loading import in_own_longitudes
from keeptrack.holes.readers.magnetograms import open_magnetograms
from keeptrack.holes.readers.meanings import brightness_scale
from keeptrack.holes.readers.timeline import Timeline
from keeptrack.holes.settings import GivenSettings, Settings
from keeptrack.holes.sphere.grid import DIMS, Layout

if TYPE_CHECKING:
    import xarray as xr

LAZY_PIXELS = 250_000_000


def detect_holes(
    euv_maps: Maps,
    scale: str | None = None,
    *,
    br: "Maps | None" = None,
    probability: bool = False,
    settings: GivenSettings = None,
    **overrides: object,
) -> "xr.DataArray":
    """Find the coronal holes in maps of EUV brightness.

    Parameters
    ----------
    euv_maps
        A DataArray of one or many maps, or anything that `read_maps` takes.
    scale
        "linear" or "log", for brightness whose reader does not know.
    br
        Magnetograms. With them, dark regions of mixed polarity are left out as filaments.
    probability
        Whether to give each cell's probability of being in a hole, 0…1. The mask is where it exceeds a half.
    settings
        A `Settings`, a mapping or a TOML file.
    **overrides
        Any setting of reading or detection, such as ``seed_depth=2.5``.

    Returns
    -------
    xarray.DataArray
        Masks with the shape and coordinates of the maps: 1 is a hole, 0 is none and NaN is unobserved.
    """
    import xarray as xr

    from keeptrack._util.lazy import lazy_frames
    from keeptrack.holes.readers.formats.xarray_objects import open_object

    settings = Settings.load(settings, **overrides | {"scale": scale, "detect": True})
    if not isinstance(euv_maps, xr.DataArray | xr.Dataset):
        brightness = read_maps(euv_maps, settings=settings)
        return detect_holes(brightness, br=br, probability=probability, settings=settings)

    source = open_object(euv_maps, settings)
    given = euv_maps if isinstance(euv_maps, xr.DataArray) else euv_maps[source.variable]
    magnetograms = None
    if settings.view == "earth" and "observer_lon" not in source.extras:
        source = timed(source, None, settings)  # Only the time tells which side faces Earth.
    if br is not None:
        if source.stonyhurst:
            raise InputError(
                f"{source.name}: br needs Carrington longitudes. Pass the maps through read_maps."
            )
        source = timed(source, None, settings)
        magnetograms = open_magnetograms(br, settings)
    assert isinstance(source.geometry, Layout)
    frames = np.arange(len(source.times))
    as_given = Timeline([(in_own_longitudes(source),)], source.times, np.zeros_like(frames), frames)
    detect = partial(_masks, Series(source.geometry, settings, as_given, magnetograms), probability)

    if given.size > LAZY_PIXELS and given.ndim == 3 and source.geometry.dims == DIMS:
        detect(frames[:1])  # Any complaint comes now, not at the first use.
        masks = lazy_frames(detect, given.shape, np.float32)
    else:
        order = [DIMS.index(dim) for dim in source.geometry.dims]
        masks = detect(frames).transpose(order).reshape(given.shape)
    name = "probability" if probability else "mask"
    return xr.DataArray(xr.Variable(given.dims, masks, {"meaning": "mask"}), given.coords, name=name)


def _masks(series: Series, probability: bool, frames: np.ndarray) -> np.ndarray:
    layout = series.layout
    masks = np.empty((len(frames), len(layout.lat), len(layout.lon)), np.float32)
    batches = series.batches(np.isin(np.arange(len(series.times)), frames))
    detections = (found for batch in batches for found in detect_batch(batch, batch.load()))
    in_order = _is_in_order(layout)
    for mask, found in zip(masks, detections, strict=True):
        values = found.probability if probability else found.mask
        mask[:] = values if in_order else layout.from_grid(values)
    return masks


def detect_batch(batch: Batch, block: Block) -> Iterator[Detection]:
    """The holes in each map of a loaded batch, on its layout's ordered grid."""
    brightness, layout = as_float(block.values, block.fill), batch.layout
    scale = brightness_scale(batch.views[0], block.meaning, batch.settings)
    if scale == "linear" and np.count_nonzero(brightness < 0) > np.count_nonzero(brightness >= 0):
        raise InputError(
            f"{batch.name}: most of it is negative, which linear brightness cannot be. "
            "If it is logarithmic, pass --scale log (scale='log')."
        )
    in_order = _is_in_order(layout)
    for frame, field in enumerate(block.fields or [None] * len(brightness)):
        one = brightness[frame] if in_order else layout.to_grid(brightness[frame])
        # Views lose their limb brightening as they are combined, and so are as if seen from overhead.
        mu = np.ones(layout.grid.shape) if len(batch.observers(frame)) > 1 else batch.mu(frame)
        yield find_holes(one, scale, layout.grid, batch.settings, mu, field)


def _is_in_order(layout: Layout) -> bool:
    """Whether maps are on the ordered grid as they come."""
    rows, columns = np.arange(len(layout.lat)), np.arange(len(layout.lon))
    return np.array_equal(layout.rows, rows) and np.array_equal(layout.columns, columns)
