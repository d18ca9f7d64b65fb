"""The camera of a full-disk image, by Astropy's WCS. Importing `sunpy.map` would double a daily run."""

import re
from typing import Any

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.instruments.image import Header, Image
from keeptrack.holes.readers.instruments.observer import observer_of
from keeptrack.holes.readers.times import STATE_A_TIME, parse_time, show_time
from keeptrack.holes.sphere.projection import Camera, Observer

_PROJECTIONS = ("TAN", "ARC", "SIN")
_RADIUS_KEYS = ("DSUN_OBS", "RSUN_OBS", "RSUN", "R_SUN", "SOLAR_R")
_LEAST_WIDTH_PIXELS = 8
_LEAST_SHARE = 0.3
_MOST_WIDTH = 1.1  # Of the image's.
_POINTS_ACROSS = 21
_RADIUS_WITHIN = 0.01
_ONE_EXPOSURE = np.timedelta64(1, "h")


def is_disk(header: Header) -> bool:
    in_sky_units = bool(re.match("arcsec|solrad", header.text("CUNIT1").lower()))
    if kind := header.text("CTYPE1").upper():
        return bool(re.match(r"HPLN|SOL(AR)?.?X|GONGX|ARCSEC", kind)) or (kind == "X" and in_sky_units)
    return header.has("CRPIX1") and (in_sky_units or any(map(header.has, _RADIUS_KEYS)))


def camera_of(image: Image, time: np.datetime64, cut_out: bool) -> Camera:
    header = image.header
    observer = observer_of(header, time)
    # Points all over the disk, in units of its radius.
    across = np.linspace(-1, 1, _POINTS_ACROSS)
    west, north = np.meshgrid(across, across)
    on_disk = np.hypot(west, north) <= 1
    sky_deg = np.array([west[on_disk], north[on_disk]]) * observer.radius_deg
    x, y = _wcs(header, observer).wcs_world2pix(*sky_deg, 0)
    inside = (x > -0.5) & (x < image.shape[1] - 0.5) & (y > -0.5) & (y < image.shape[0] - 0.5)
    width = float(np.hypot(np.ptp(x), np.ptp(y)) / np.sqrt(2))
    whole = inside.mean() >= _LEAST_SHARE and width <= _MOST_WIDTH * max(image.shape)
    if not (width >= _LEAST_WIDTH_PIXELS and (whole or cut_out)):
        raise InputError(
            f"its header contradicts a full-disk image: it makes the Sun {width:.0f} pixels wide and puts "
            f"{inside.mean():.0%} of it in these {image.shape[1]} × {image.shape[0]} pixels. If it was "
            "resized, correct CDELT and CRPIX or get the original. Cut-outs cannot be read."
        )
    instrument = header.text("OBSRVTRY", "TELESCOP", "INSTRUME")
    return Camera.through(observer, sky_deg, np.array([x, y]), instrument)


def time_of_exposure(header: Header, time: np.datetime64, stated: str | None) -> np.datetime64:
    """The time places a disk on the Sun, so it must be known, and the same wherever it is stated."""
    if np.isnat(time):
        if stated is None:
            raise InputError(STATE_A_TIME)
        return parse_time(stated)
    for key in ("DATE_OBS", "T_OBS"):
        other = Header({key: header.text(key), "TIMESYS": header.text("TIMESYS")}).time(lenient=True)
        if ":" in header.text(key) and abs(other - time) > _ONE_EXPOSURE:
            raise InputError(
                f"its header contradicts itself: it was taken at {show_time(time)}, but {key} says "
                f"{show_time(other)}. Correct or remove whichever keyword is wrong."
            )
    return time


def _wcs(header: Header, observer: Observer) -> Any:
    from astropy.wcs import WCS

    kind = header.text("CTYPE1").upper()
    projection = kind.removeprefix("HPLN-") if kind.startswith("HPLN-") else "TAN"
    if projection not in _PROJECTIONS:
        raise InputError(f"its projection, {kind}, is not that of a full-disk imager. Reproject it to TAN.")
    units_deg = np.array([_unit_deg(header, axis, observer) for axis in (1, 2)])
    wcs = WCS(naxis=2)
    wcs.wcs.ctype = f"HPLN-{projection}", f"HPLT-{projection}"
    wcs.wcs.crpix = header.require("CRPIX1"), header.require("CRPIX2")
    wcs.wcs.crval = units_deg * [header.number("CRVAL1") or 0, header.number("CRVAL2") or 0]
    wcs.wcs.cd = units_deg[:, None] * header.steps()
    return wcs


def _unit_deg(header: Header, axis: int, observer: Observer) -> float:
    """Some observatories count in solar radii. Nançay shows it only by SOLAR_R, the radius in pixels."""
    unit = header.text(f"CUNIT{axis}").lower()
    steps_in_radius = (header.number("SOLAR_R") or 0) * abs(header.number(f"CDELT{axis}") or 0)
    if unit == "solrad" or (not unit and abs(steps_in_radius - 1) < _RADIUS_WITHIN):
        return observer.radius_deg
    return header.unit_deg(axis, "arcsec")
