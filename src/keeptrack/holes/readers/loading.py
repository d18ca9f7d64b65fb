"""From a source's stored pixels to values on a layout."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.blanks import near_side, without_blank_patches
from keeptrack.holes.readers.encoding import as_float
from keeptrack.holes.readers.meanings import hole_class_of, meaning_of, meaning_of_disk
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source, blaming
from keeptrack.holes.readers.timeline import Views
from keeptrack.holes.readers.units import gauss_per
from keeptrack.holes.sphere import projection, sun
from keeptrack.holes.sphere.grid import Layout
from keeptrack.holes.sphere.regrid import area_average, nearest

_POINTS = {"field": projection.LATTICE, "brightness": projection.QUINCUNX}


class Loaded(NamedTuple):
    values: np.ndarray
    fill: float
    meaning: str | None
    mu: np.ndarray | None = None
    """For a projected image: how squarely each cell faces the observer, or NaN."""


def load_maps(views: Views, layout: Layout, settings: ReadSettings) -> Loaded:
    """The maps of one source, or the one map that simultaneous views make."""
    loaded = []
    for source in views:
        with blaming(source.name):
            if isinstance(source.geometry, Layout):
                loaded.append(_load_map(source, source.geometry, layout, settings))
            else:
                loaded.append(_load_image(source, source.geometry, layout, settings))
    if len(views) == 1:
        return loaded[0]
    return _combine(views, loaded, layout, settings)


def load_field(source: Source, layout: Layout, settings: ReadSettings) -> np.ndarray:
    """One magnetogram as radial field in gauss on the layout's grid."""
    with blaming(source.name):
        if isinstance(source.geometry, Layout):
            values = as_float(*source.encoding.decode(source.pixels.read()))[0]
            own, field = source.geometry, source.geometry.to_grid(values)
            if source.stonyhurst or not own.matches(layout):
                field = area_average(field, own.grid, layout.grid, _shifts_deg(source)[0])
        else:
            as_field = settings.model_copy(update={"values": "field", "fill": None})
            field = layout.to_grid(_load_image(source, source.geometry, layout, as_field).values[0])
    return np.multiply(field, gauss_per(source.units) or 1, dtype=float, order="C")


def brightness_scale(source: Source, meaning: str | None, settings: ReadSettings) -> str:
    """Linear or log. Raises if the values are no brightness, or nobody says which."""
    if meaning not in ("brightness", None):
        raise InputError(
            f"{source.name}: it holds {meaning} values, but holes are detected in EUV brightness. "
            "Leave out --detect, or pass --values brightness if it is brightness after all."
        )
    scale = settings.scale or source.scale
    if scale is None:
        raise InputError(
            f"{source.name}: it does not say whether its brightness is linear or logarithmic. "
            "State it with --scale linear or --scale log (scale=...)."
        )
    return scale


def in_own_longitudes(source: Source) -> Source:
    """The source, to be loaded without a turn to Carrington longitudes. Its observer counts in its own."""
    if not source.stonyhurst:
        return source
    extras = {**source.extras, "observer_lon": _disk_centres(source)[:, 1]}
    return replace(source, stonyhurst=False, extras=extras)


def _load_map(source: Source, own: Layout, layout: Layout, settings: ReadSettings) -> Loaded:
    stored = _interpret(source.pixels.read(), source, settings)
    values, fill, meaning, _ = _without_blanks(stored, source, settings)
    if settings.view == "earth":
        values = near_side(as_float(values, fill), own, _disk_centres(source), settings.view_deg)
        fill = np.nan
    if not source.stonyhurst and (own is layout or own.matches(layout)):
        return Loaded(values, fill, meaning)
    moved = np.empty((len(values), len(layout.lat), len(layout.lon)), np.result_type(values, np.float32))
    for frame, shift in enumerate(_shifts_deg(source)):
        one = as_float(values[frame], fill)
        if meaning == "field":
            moved[frame] = layout.from_grid(area_average(own.to_grid(one), own.grid, layout.grid, shift))
        else:
            moved[frame] = nearest(one, own, layout, shift)
    return Loaded(moved, np.nan, meaning)


def _shifts_deg(source: Source) -> np.ndarray:
    """What makes each map's longitudes Carrington longitudes."""
    if source.stonyhurst:
        return sun.earth_lon(sun.to_days(source.times))
    return np.zeros(len(source.times))


def _disk_centres(source: Source) -> np.ndarray:
    """Each map's latitude and longitude that faced Earth, or its own observer if it names one."""
    lat, lon = source.observers("earth").T
    return np.column_stack([lat, lon - _shifts_deg(source)])


def _is_brightness(meaning: str | None, settings: ReadSettings) -> bool:
    return meaning == "brightness" or (meaning is None and settings.detect)


def _without_blanks(loaded: Loaded, source: Source, settings: ReadSettings) -> Loaded:
    if _is_brightness(loaded.meaning, settings):
        return loaded._replace(values=without_blank_patches(loaded.values, settings.scale or source.scale))
    return loaded


def _load_image(source: Source, camera: projection.Camera, layout: Layout, settings: ReadSettings) -> Loaded:
    expected = settings.values or source.meaning or ""
    if settings.detect and not expected:
        expected = "brightness"
    points = _POINTS.get(expected, projection.CENTRE)
    mu, stored = projection.sample(source.pixels.read()[0], camera, layout, settings.limb_margin_deg, points)
    values, fill, meaning, _ = _interpret(stored, source, settings)
    samples, shown = as_float(values, fill), ~np.isnan(mu)
    projected = np.full((1, *mu.shape), np.nan, samples.dtype)
    if meaning == "field":
        projected[0, shown] = samples.mean(axis=0) / mu[shown]  # From the line of sight to the vertical.
    else:
        projected[0, shown] = _median(samples)
    if meaning == "brightness" and settings.values is None:
        meaning = meaning_of_disk(samples[0])
    return _without_blanks(Loaded(projected, np.nan, meaning, mu), source, settings)


def _median(samples: np.ndarray) -> np.ndarray:
    """Of one row or five. It drops spikes, and is the same pixel on a linear and on a logarithmic scale."""
    if len(samples) == 1:
        return samples[0]
    # Sorting five rows is slow. As there, NaN counts as the greatest.
    low, high = np.fmin, np.maximum
    a, b, c, d, e = samples
    second, third = high(low(a, b), low(c, d)), low(high(a, b), high(c, d))
    return high(low(second, third), low(high(second, third), e))


def _interpret(stored: np.ndarray, source: Source, settings: ReadSettings) -> Loaded:
    values, fill = source.encoding.decode(stored, settings.fill)
    hole_class = hole_class_of(source, settings)
    if hole_class is not None:
        unobserved = np.isnan(values) | (values == fill)
        return Loaded(np.where(unobserved, np.int8(-1), values == hole_class), -1, "mask")
    return Loaded(values, fill, settings.values or meaning_of(values, fill, source, settings.detect))


def _combine(views: Views, loaded: list[Loaded], layout: Layout, settings: ReadSettings) -> Loaded:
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
    best = np.where(unobserved, -1, mus).argmax(axis=0)
    return Loaded(np.take_along_axis(maps, best[None], axis=0), np.nan, meaning)


def _on_one_scale(maps: np.ndarray, mus: np.ndarray, scales: list[str], layout: Layout) -> np.ndarray:
    """Views without limb brightening, whose quiet Sun has the level, spread and scale of the first one's."""
    from keeptrack.holes.detection.levels import log_brightness, quiet_sun, without_limb_brightening

    areas = layout.from_grid(layout.grid.areas_sr())
    logs = np.array([log_brightness(view, scale) for view, scale in zip(maps, scales, strict=True)])
    reference = None
    for log, mu in zip(logs, mus, strict=True):
        if np.isfinite(log).any():
            flat = without_limb_brightening(log, mu)
            level, spread = quiet_sun(flat, areas)
            reference = reference or (level, spread)
            first_level, first_spread = reference
            contrast = flat - level
            # Linear views differ by a factor alone. A logarithmic one may be stretched as well.
            if "log" in scales and spread and first_spread:
                contrast = contrast * (first_spread / spread)
            log[:] = first_level + contrast
    if scales[0] == "linear":
        logs = np.exp(logs)
    return logs.astype(maps.dtype)
