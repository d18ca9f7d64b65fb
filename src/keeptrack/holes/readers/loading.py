"""From a source's stored pixels to values on a layout."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.blanks import near_side, without_blank_patches
from keeptrack.holes.readers.encoding import as_float
from keeptrack.holes.readers.meanings import brightness_scale, gauss_per, meaning_of, meaning_of_disk
from keeptrack.holes.readers.pixels import Thinned
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source, blaming
from keeptrack.holes.readers.timeline import Views
from keeptrack.holes.sphere import projection, sun
from keeptrack.holes.sphere.grid import Layout
from keeptrack.holes.sphere.limb import Thumbnail
from keeptrack.holes.sphere.regrid import area_average, nearest

_POINTS = {"field": projection.LATTICE, "brightness": projection.QUINCUNX}
_PIXELS_IN_A_LARGE_CELL = 1.5
ROWS_IN_A_CELL = 3  # As many as the quincunx has.
_THUMBNAIL_SIDE = 200


class Block(NamedTuple):
    values: np.ndarray
    """(time, lat, lon) in the layout's own order. NaN is unobserved."""
    fill: float
    """A further value that means unobserved, or NaN."""
    meaning: str | None
    """One of mask, labels, signed, brightness and field, or None if nobody says."""
    fields: list[np.ndarray | None] | None = None
    """With magnetograms: each map's radial field in gauss on the layout's grid, if one is near enough."""
    mu: np.ndarray | None = None
    """For a projected image: how squarely each cell faces the observer, or NaN."""


def load_maps(views: Views, layout: Layout, settings: ReadSettings) -> Block:
    """The maps of one source, or the one map that simultaneous views make."""
    loaded = [_load(source, layout, settings) for source in views]
    return loaded[0] if len(views) == 1 else _combine(views, loaded, layout, settings)


def load_field(source: Source, layout: Layout, settings: ReadSettings) -> np.ndarray:
    """One magnetogram as radial field in gauss on the layout's grid."""
    as_field = settings.model_copy(update={"values": "field", "fill": None, "view": None})
    block = _load(source, layout, as_field)
    field = layout.to_grid(as_float(block.values[0], block.fill))
    return np.multiply(field, gauss_per(source.units) or 1, dtype=float, order="C")


def in_own_longitudes(source: Source) -> Source:
    """The source, to be loaded without a turn to Carrington longitudes. Its observer counts in its own."""
    if not source.stonyhurst:
        return source
    extras = {**source.extras, "observer_lon": _disk_centres(source)[:, 1]}
    return replace(source, stonyhurst=False, extras=extras)


def _load(source: Source, layout: Layout, settings: ReadSettings) -> Block:
    with blaming(source.name):
        if isinstance(source.geometry, Layout):
            return _load_map(source, source.geometry, layout, settings)
        return _load_image(source, source.geometry, layout, settings)


def _load_map(source: Source, own: Layout, layout: Layout, settings: ReadSettings) -> Block:
    values, fill, meaning, *_ = _interpret(source.pixels.read(), source, settings)
    if _is_brightness(meaning, settings):
        values = without_blank_patches(values, settings.scale or source.scale)
    if settings.view == "earth":
        values = near_side(as_float(values, fill), own, _disk_centres(source), settings.view_deg)
        fill = np.nan
    if not source.stonyhurst and (own is layout or own.matches(layout)):
        return Block(values, fill, meaning)
    moved = np.empty((len(values), len(layout.lat), len(layout.lon)), np.result_type(values, np.float32))
    for frame, shift in enumerate(_shifts_deg(source)):
        one = as_float(values[frame], fill)
        if meaning == "field":
            moved[frame] = layout.from_grid(area_average(own.to_grid(one), own.grid, layout.grid, shift))
        else:
            moved[frame] = nearest(one, own, layout, shift)
    return Block(moved, np.nan, meaning)


def _shifts_deg(source: Source) -> np.ndarray:
    """What makes each map's longitudes Carrington longitudes."""
    return sun.earth_lon(sun.to_days(source.times)) if source.stonyhurst else np.zeros(len(source.times))


def _disk_centres(source: Source) -> np.ndarray:
    """Each map's latitude and longitude that faced Earth, or its own observer if it names one."""
    lat, lon = source.observers("earth")[0].T
    return np.column_stack([lat, lon - _shifts_deg(source)])


def _is_brightness(meaning: str | None, settings: ReadSettings) -> bool:
    return meaning == "brightness" or (meaning is None and settings.detect)


def _load_image(
    source: Source, camera: projection.Camera, layout: Layout, settings: ReadSettings, may_thin: bool = True
) -> Block:
    """Brightness and fields are sampled on a few rows for each cell, whatever the format. Masks on all."""
    expected = settings.values or source.meaning or ("brightness" if settings.detect else "")
    points, step, cell = projection.CENTRE, 1, camera.pixels_in_a_cell(layout)
    if expected in _POINTS and cell >= _PIXELS_IN_A_LARGE_CELL:
        points, step = _POINTS[expected], max(1, int(cell / ROWS_IN_A_CELL) if may_thin else 1)
    image = source.pixels.thinned(step)
    thinned = camera.thinned(image.rows, image.columns)
    mu, stored = projection.sample(image.values, thinned, layout, settings.limb_margin_deg, points)
    values, fill, meaning, *_ = _interpret(stored, source, settings)
    samples, shown = as_float(values, fill), ~np.isnan(mu)
    projected = np.full((1, *mu.shape), np.nan, samples.dtype)
    if meaning == "field":
        projected[0, shown] = samples.mean(axis=0) / mu[shown]  # From the line of sight to the vertical.
    else:
        projected[0, shown] = _median(samples)
    if meaning == "brightness" and settings.values is None:
        meaning = meaning_of_disk(samples[0])
    if meaning == "field" or _is_brightness(meaning, settings):
        _check_limb(image, camera, source, is_field=meaning == "field")
    elif step > 1:
        return _load_image(source, camera, layout, settings, may_thin=False)
    if _is_brightness(meaning, settings):
        projected = without_blank_patches(projected, settings.scale or source.scale)
    return Block(projected, np.nan, meaning, mu=mu)


def _check_limb(image: Thinned, camera: projection.Camera, source: Source, is_field: bool) -> None:
    """An image that was cropped or shifted under its header would put every hole in the wrong place."""
    down = math.ceil(max(len(image.rows), image.columns.stop / abs(image.rows.step)) / _THUMBNAIL_SIDE)
    across = down * abs(image.rows.step) // image.columns.step
    rows, columns = image.rows[::down], image.columns[::across]
    values = source.pixels.encoding.floats(image.values[::down, ::across])
    thumbnail = Thumbnail(abs(values) > 0 if is_field else values)
    stated = camera.thinned(rows, columns).limb
    if (found := thumbnail.limb) and thumbnail.contradicts(stated):
        right, up = (found.column - stated.column) * columns.step, (found.row - stated.row) * rows.step
        raise InputError(
            "its header contradicts the image: by its limb, the disk is elsewhere or of another size. "
            f"If it was cropped or shifted, add {right:.1f} to CRPIX1 and {up:.1f} to CRPIX2. "
            "If it was resized, correct CDELT1 and CDELT2 too, or get the original."
        )


def _median(samples: np.ndarray) -> np.ndarray:
    """Of one row or five. It drops spikes, and is the same pixel on a linear and on a logarithmic scale."""
    if len(samples) == 1:
        return samples[0]
    # Sorting five rows is slow. As there, NaN counts as the greatest.
    low, high = np.fmin, np.maximum
    a, b, c, d, e = samples
    second, third = high(low(a, b), low(c, d)), low(high(a, b), high(c, d))
    return high(low(second, third), low(high(second, third), e))


def _interpret(stored: np.ndarray, source: Source, settings: ReadSettings) -> Block:
    values, fill = source.pixels.encoding.decode(stored, settings.fill)
    if settings.hole_classes:
        unobserved = np.isnan(values) | (values == fill)
        return Block(np.where(unobserved, np.int8(-1), np.isin(values, settings.hole_classes)), -1, "mask")
    return Block(values, fill, settings.values or meaning_of(values, fill, source, settings.detect))


def _combine(views: Views, loaded: list[Block], layout: Layout, settings: ReadSettings) -> Block:
    """Each cell comes from the view that faces it most squarely."""
    kinds = {view.meaning for view in loaded} - {None}
    if len(kinds) > 1 and kinds != {"mask", "labels"}:
        names = " and ".join(f"{s.name} ({view.meaning})" for s, view in zip(views, loaded, strict=True))
        raise InputError(f"{names} cannot make one map. Give views of one kind.")
    meaning = next((view.meaning for view in loaded if view.meaning), None)
    maps, mus = np.concatenate([view.values for view in loaded]), np.array([view.mu for view in loaded])
    if _is_brightness(meaning, settings):
        scales = [brightness_scale(source, meaning, settings) for source in views]
        maps = _on_one_scale(maps, mus, scales, layout)
    unobserved = np.isnan(maps) | ((maps < 0) & (meaning in ("mask", "labels")))
    # An image of one hole says nothing against the holes of the others.
    is_own_hole = np.array([bool(source.hole) for source in views])[:, None, None] & (maps > 0)
    best = np.where(unobserved, -1, mus + is_own_hole).argmax(axis=0)
    return Block(np.take_along_axis(maps, best[None], axis=0), np.nan, meaning)


def _on_one_scale(maps: np.ndarray, mus: np.ndarray, scales: list[str], layout: Layout) -> np.ndarray:
    """Views without limb brightening, whose quiet Sun has the level, spread and scale of the first one's."""
    from keeptrack.holes.detection.levels import log_brightness, quiet_sun, without_limb_brightening

    areas = layout.from_grid(layout.grid.areas_sr())
    logs = np.array([log_brightness(view, scale) for view, scale in zip(maps, scales, strict=True)])
    seen = [index for index, log in enumerate(logs) if np.isfinite(log).any()]
    flats = [without_limb_brightening(logs[index], mus[index], layout.lat) for index in seen]
    quiet = [quiet_sun(flat, areas) for flat in flats]
    for index, flat, (level, spread) in zip(seen, flats, quiet, strict=True):
        first_level, first_spread = quiet[0]
        # Linear views differ by a factor alone. A logarithmic one may be stretched as well.
        stretch = first_spread / spread if "log" in scales and spread and first_spread else 1
        logs[index] = first_level + (flat - level) * stretch
    return (np.exp(logs) if scales[0] == "linear" else logs).astype(maps.dtype)
