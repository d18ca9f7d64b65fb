"""The camera of a full-disk image."""

import re

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.instruments.image import Header, Image
from keeptrack.holes.readers.instruments.wcs import degrees_per_unit, step_matrix
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.projection import Camera, Observer

_AU_M = 149_597_870_700.0
_LIGHT_M_DAY = 299_792_458.0 * 86_400
_NEAR_EARTH = ("SDO", "AIA", "HMI", "GOES", "SUVI", "SOHO", "EIT", "MDI", "PROBA", "SWAP", "GONG", "HINODE")
_PROJECTIONS = ("TAN", "ARC", "SIN")


def is_disk(header: Header) -> bool:
    if kind := header.text("CTYPE1").upper():
        return bool(re.match(r"HPLN|SOLAR.?X|ARCSEC", kind))
    return header.number("CRPIX1") is not None and header.number("DSUN_OBS", "RSUN_OBS", "R_SUN") is not None


def camera_of(image: Image, time: np.datetime64) -> Camera:
    header = image.header
    kind = header.text("CTYPE1").upper()
    projection = kind[5:] if kind.startswith("HPLN-") else "TAN"
    if projection not in _PROJECTIONS:
        raise InputError(f"its projection, {kind}, is not that of a full-disk imager. Reproject it to TAN.")
    x_unit, y_unit = (degrees_per_unit(header, axis, "arcsec") for axis in (1, 2))
    (xx, xy), (yx, yy) = step_matrix(header).tolist()
    camera = Camera(
        _observer(header, time),
        image.shape,
        projection,
        (header.require("CRPIX1"), header.require("CRPIX2")),
        ((header.number("CRVAL1") or 0) * x_unit, (header.number("CRVAL2") or 0) * y_unit),
        ((xx * x_unit, xy * x_unit), (yx * y_unit, yy * y_unit)),
        header.text("OBSRVTRY", "TELESCOP", "INSTRUME"),
        header.number("WAVELNTH"),
    )
    _check_full_disk(camera)
    return camera


def _observer(header: Header, time: np.datetime64) -> Observer:
    """Stonyhurst keywords come before Carrington ones, as in SunPy."""
    days = sun.to_days(np.asarray(time))
    stonyhurst, carrington = header.number("HGLN_OBS"), header.number("CRLN_OBS")
    lat = header.number("HGLT_OBS", "CRLT_OBS")
    at_earth = stonyhurst == 0 or any(map(header.mentions, _NEAR_EARTH))
    if not at_earth and (lat is None or (stonyhurst is None and carrington is None)):
        raise InputError(
            "its header does not say where it was taken from. Add HGLN_OBS, HGLT_OBS and DSUN_OBS."
        )

    radius_m, earth_m = header.number("RSUN_REF") or sun.RADIUS_KM * 1e3, _earth_distance_m(float(days))
    distance_m = _stated_distance_m(header, radius_m) or (earth_m if at_earth else header.require("DSUN_OBS"))
    if not 2 < distance_m / radius_m < 10_000:
        raise InputError(
            f"its header puts the observer {distance_m:g} m from the Sun. Give DSUN_OBS in metres."
        )
    if stonyhurst is not None or carrington is None:
        # Light reaches a nearer observer sooner, so it shows a Sun that has turned further.
        turned = sun.CARRINGTON_DEG_DAY * (earth_m - distance_m) / _LIGHT_M_DAY
        carrington = float(sun.earth_lon(days)) + (stonyhurst or 0) - turned
    return Observer(
        carrington % 360, float(sun.earth_lat(days)) if lat is None else lat, distance_m / radius_m
    )


def _stated_distance_m(header: Header, radius_m: float) -> float | None:
    if distance_m := header.number("DSUN_OBS"):
        return distance_m
    if radius_arcsec := header.number("RSUN_OBS", "RSUN"):
        return radius_m / float(np.sin(np.radians(radius_arcsec / 3600)))
    return float(np.linalg.norm([header.number(f"HEC_{axis}") or 0 for axis in "XYZ"])) * 1e3 or None


def _earth_distance_m(days: float) -> float:
    anomaly = np.radians(357.529 + 0.98560028 * days)
    return float(_AU_M * (1.00014 - 0.01671 * np.cos(anomaly) - 0.00014 * np.cos(2 * anomaly)))


def _check_full_disk(camera: Camera) -> None:
    """An image that was shrunk under an unchanged header claims to show a small part of the disk."""
    diameter, share = 2 * camera.radius_pixels, camera.share_of_disk()
    if diameter > 1.1 * max(camera.shape) or share < 0.3:
        raise InputError(
            f"its header contradicts a full-disk image: it makes the Sun {diameter:.0f} pixels wide and puts "
            f"{share:.0%} of it in these {camera.shape[1]} × {camera.shape[0]} pixels. If the image was "
            "resized, correct CDELT and CRPIX or get the original. Cut-outs cannot be read."
        )
