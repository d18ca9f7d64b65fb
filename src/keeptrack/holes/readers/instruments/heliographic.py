"""The layout of a map in heliographic coordinates, uniform in latitude or in its sine."""

import re

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.coordinates import MOST_SINE, from_sine, shared_layout
from keeptrack.holes.readers.instruments.image import Header, Image
from keeptrack.holes.sphere.grid import Layout

_ROUNDING = 2e-3  # Headers give steps to as few as four digits.
_WHOLE_WITHIN = 0.03
_MOST_SKEW = 1e-7
_MOST_SPARE_COLUMNS = 2.5
_MOST_SINE_SPAN = 3
_MOST_ASPECT = 10
_EQUATOR_WITHIN = 1e-6
_POLE_TO_POLE = 1.9  # In units of the way from the equator to a pole.


def is_carrington_time(reference_deg: float) -> bool:
    """Whether an angle is too large for a longitude, and must count from the first rotation."""
    return abs(reference_deg) > 2 * 360


def is_heliographic(header: Header) -> bool:
    return bool(re.match(r"CRLN|HGLN|CARR", header.text("CTYPE1").upper()))


def is_stonyhurst(header: Header) -> bool:
    return header.text("CTYPE1").upper().startswith("HGLN")


def layout_of(image: Image) -> Layout:
    header, (rows, columns) = image.header, image.shape
    projection = re.fullmatch(r"\w{4}-+(\w{3})", header.text("CTYPE1").upper())
    steps = header.steps()
    is_rotated = max(abs(steps[0, 1]), abs(steps[1, 0])) > _MOST_SKEW
    if is_rotated or (projection and projection[1] not in ("CAR", "CEA")):
        raise InputError(
            f"its grid ({header.text('CTYPE1')}) is rotated or not cylindrical. "
            "Reproject it to plate carrée (CAR) or sine latitude (CEA), with north up."
        )
    unit = header.unit_deg(1, "deg")
    reference, step = header.require("CRVAL1") * unit, steps[0, 0] * unit
    if is_carrington_time(reference) and step < 0:  # It grows as longitude falls.
        reference, step = -reference, -step
    if columns * abs(step) > 360 + _MOST_SPARE_COLUMNS * abs(step):
        raise InputError(
            f"its header contradicts the image: {columns} columns of {abs(step):g}° exceed 360°. "
            "Correct CDELT1."
        )
    lon = reference + _offsets(header, 1, columns) * _exact(step, 360, columns)
    lat, lat_share = _latitudes(header, rows, steps[1, 1], columns * abs(step))
    _check_not_shrunk(image, np.array([columns * abs(step) / 360, lat_share]))
    return shared_layout(lat, _wrapped(lon))


def _check_not_shrunk(image: Image, shares: np.ndarray) -> None:
    """A whole map that was shrunk under its header passes for a corner of the Sun, or for its middle.

    `shares` are those of the whole Sun that the header gives to the columns and to the rows.
    """
    counts = np.array(image.shape[::-1])
    reference = np.array([image.header.require("CRPIX1"), image.header.require("CRPIX2")])
    short = shares < 1 - _WHOLE_WITHIN
    stale = short & np.isclose(2 * reference - 1, counts / shares, rtol=_WHOLE_WITHIN)
    centred = short & np.isclose(2 * reference - 1, counts, atol=2)
    is_whole_sun = image.header.mentions("GONG|HMI|MDI")
    if stale.all() or (is_whole_sun and (stale.any() or centred.all())):
        raise InputError(
            f"its header contradicts the image: it describes a whole Sun of {counts[0] / shares[0]:.0f} × "
            f"{counts[1] / shares[1]:.0f} pixels, but there are {counts[0]} × {counts[1]}. Get the original. "
            f"If it was shrunk, multiply CDELT1 by {1 / shares[0]:.4g} and CDELT2 by {1 / shares[1]:.4g}, "
            f"and set CRPIX1 = {(counts[0] + 1) / 2:g} and CRPIX2 = {(counts[1] + 1) / 2:g}."
        )


def _wrapped(lon: np.ndarray) -> np.ndarray:
    """Longitudes in 0…360, without the rounding that large reference values leave."""
    lon = np.round(lon - 360 * np.floor(np.round(lon.min(), 5) / 360), 5)
    if lon.min() == 0 and lon.max() <= 360:
        return lon + 0.0  # Keeps a repeated seam at 360, and turns −0 into 0.
    return lon % 360


def _latitudes(header: Header, rows: int, step: float, width_deg: float) -> tuple[np.ndarray, float]:
    """The rows' latitudes, and their share of the way from pole to pole."""
    offsets, reference = _offsets(header, 2, rows), header.number("CRVAL2") or 0.0
    in_sines = "sin" in header.text("CUNIT2", "CTYPE2").lower()
    if in_sines or "CEA" in header.text("CTYPE2").upper():
        # The standard's step is in degrees at the equator. Observatories give the sine's, often unmarked.
        span = rows * abs(step)
        too_flat_for_degrees = width_deg > _MOST_ASPECT * span
        if not (span < _MOST_SINE_SPAN and (in_sines or too_flat_for_degrees)):
            factor = np.radians(1 if in_sines else header.unit_deg(2, "deg"))
            step, reference = step * factor * (header.number("PV2_1") or 1), reference * factor
        heights, pole = reference + offsets * _exact(step, 2, rows), 1
    else:
        unit = header.unit_deg(2, "deg")
        heights, pole = reference * unit + offsets * _exact(step * unit, 180, rows), 90
    if np.abs(heights).max() > pole * MOST_SINE:
        raise InputError(
            f"its header contradicts the image: {rows} rows reach beyond a pole. Correct CDELT2 or CRPIX2."
        )
    # A reference point off the equator tilts the grid, which a map from pole to pole cannot mean.
    if abs(reference) > _EQUATOR_WITHIN and np.ptp(heights) < _POLE_TO_POLE * pole:
        raise InputError("its grid is oblique, as CRVAL2 is not 0. Reproject it with CRVAL2 = 0.")
    share = abs(heights[1] - heights[0]) * rows / (2 * pole)
    if pole == 1:
        return from_sine(heights), share
    return heights, share


def _offsets(header: Header, axis: int, count: int) -> np.ndarray:
    return np.arange(1, count + 1) - header.require(f"CRPIX{axis}")


def _exact(step: float, whole: float, count: int) -> float:
    """The step that `count` cells or nodes need to span `whole`, if the header's is that one rounded."""
    of_cells, of_nodes = whole / count, whole / max(count - 1, 1)
    exact = min(of_cells, of_nodes, key=lambda option: abs(option - abs(step)))
    if abs(abs(step) / exact - 1) < _ROUNDING:
        return float(np.copysign(exact, step))
    return step
