"""Where an image was taken from. Each place that a header states is checked against the others."""

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.instruments.image import Header
from keeptrack.holes.sphere import sun
from keeptrack.holes.sphere.projection import Observer

_AT_L1 = "SOHO|EIT|MDI|LASCO|ADITYA"
_NEAR_EARTH = (
    f"{_AT_L1}|SDO|AIA|HMI|GOES|SUVI|SOLAR ULTRAVIOLET IMAGER|PROBA|SWAP|HINODE|YOHKOH|SXT|TRACE|IRIS|RHESSI|"
    "PUNCH|ASO-S|SUTRI|CHASE|CORONAS|FY-?3|FENGYUN|GONG|SOLIS|NSO|NATIONAL SOLAR|KITT PEAK|COSMO|MLSO|"
    "MAUNA LOA|BBSO|BIG BEAR|WILCOX|KANZELH|MEUDON|NRH|NOBEYAMA|KODAIKANAL|HUAIROU|LEARMONTH|CATANIA"
)
_FAR_FROM_EARTH = "STEREO|SECCHI|EUVI|ORBITER|SOLO|PARKER"
_PLACES_ON_EARTH = ("OBSGEO-X", "SITE-LAT", "GEOD_LAT")
_VECTORS = {("HAEX_OBS", "HAEY_OBS", "HAEZ_OBS"): 1.0, ("HEC_X", "HEC_Y", "HEC_Z"): 1e3}  # Metres per unit.

_L1_SHARE = 0.99  # Of Earth's distance.
_LIGHT_M_DAY = 299_792_458.0 * 86_400
_AGREE_DEG = 2.0
_AGREE_SHARE = 0.05
_ROUNDED_AU_WITHIN = 1e-4
_AS_EARTH_DEG, _AS_EARTH_SHARE = 0.05, 1e-3  # An orbit is this small.
_LEAST_RADIUS, _MOST_RADIUS = 0.9, 2  # In nominal radii.
_NEAREST_RADII, _FARTHEST_RADII = 2, 10_000
_UNKNOWN = (
    "its header does not say where it was taken from. Add HGLN_OBS and HGLT_OBS in degrees, and DSUN_OBS in "
    "metres. For a telescope on or near Earth, HGLN_OBS = 0 alone will do."
)


def says_where(header: Header) -> bool:
    """Whether it names a known observatory, or a place away from Earth's meridian."""
    has_place = header.number("HGLN_OBS") or (header.number("CRLN_OBS") and header.number("DSUN_OBS"))
    return bool(has_place) or header.mentions(f"{_NEAR_EARTH}|{_FAR_FROM_EARTH}")


def observer_of(header: Header, time: np.datetime64) -> Observer:
    days = sun.to_days(np.asarray(time))
    near_earth, earth_m = _is_near_earth(header, days), float(sun.earth_distance_m(days))
    radius_m = header.number("RSUN_REF") or 0.0
    if not _LEAST_RADIUS < radius_m / sun.RADIUS_M < _MOST_RADIUS:  # Missing, or in kilometres.
        radius_m = sun.RADIUS_M
    expected_m = earth_m * (_L1_SHARE if header.mentions(_AT_L1) else 1)
    vector_key, vector_m = _vector(header)
    distance_m = _distance_m(header, vector_m, radius_m, expected_m if near_earth else None)
    if distance_m is None and (header.number("HGLN_OBS") != 0 or header.mentions(_FAR_FROM_EARTH)):
        raise InputError(_UNKNOWN)
    distance_m = distance_m or earth_m
    # Light reaches a nearer observer sooner, so it shows a Sun that has turned further.
    towards_earth = float(
        sun.earth_lon(days) - sun.CARRINGTON_DEG_DAY * (earth_m - distance_m) / _LIGHT_M_DAY
    )

    # Software writes 0 for "unknown", so a zero counts only where nothing else is said.
    lats = {key: lat for key in ("HGLT_OBS", "CRLT_OBS") if (lat := header.number(key))}
    lons = {}
    stonyhurst = header.number("HGLN_OBS")
    if stonyhurst is not None and (stonyhurst or near_earth or "HGLT_OBS" in lats):
        lons["HGLN_OBS"] = (stonyhurst + towards_earth) % 360
    if carrington := header.number("CRLN_OBS"):
        lons["CRLN_OBS"] = carrington % 360
    if vector_m and not (lats and lons):
        lon, lats[vector_key] = _stonyhurst(vector_m, time)
        lons[vector_key] = (lon + towards_earth) % 360
    if near_earth:
        label = f"the date, for {header.text('TELESCOP', 'OBSRVTRY', 'INSTRUME') or 'a telescope'} near Earth"
        lats[label], lons[label] = float(sun.earth_lat(days)), towards_earth % 360
    if not (lats or lons) and header.mentions(_FAR_FROM_EARTH):
        raise InputError(_UNKNOWN)
    lat = _agreed("latitude", lats, header.number("SOLAR_B0") or header.number("HGLT_OBS", "CRLT_OBS"))
    lon = _agreed("Carrington longitude", lons, carrington if stonyhurst is None else towards_earth % 360)
    return Observer(lon, lat, distance_m / radius_m)


def _is_near_earth(header: Header, days: np.ndarray) -> bool:
    """By its name or its site; or if it states no longitude but 0, and its other coordinates are Earth's."""
    if header.mentions(_FAR_FROM_EARTH):
        return False
    if header.mentions(_NEAR_EARTH) or any(map(header.number, _PLACES_ON_EARTH)):
        return True
    lat, distance_m = header.number("HGLT_OBS", "CRLT_OBS", "SOLAR_B0"), header.number("DSUN_OBS")
    if header.number("HGLN_OBS") == 0 and header.number("HGLT_OBS", "CRLT_OBS") is None:
        return True
    if says_where(header) or lat is None or distance_m is None:
        return False
    is_as_far = abs(distance_m / sun.earth_distance_m(days) - 1) < _AS_EARTH_SHARE
    return bool(is_as_far and abs(lat - sun.earth_lat(days)) < _AS_EARTH_DEG)


def _agreed(what: str, angles: dict[str, float], otherwise: float | None) -> float:
    """The first of the angles. As in SunPy, Stonyhurst keywords come before Carrington ones."""
    if not angles:
        if otherwise is None:
            raise InputError(_UNKNOWN)
        return otherwise
    (first_label, first), *others = angles.items()
    for label, other in others:
        if abs(sun.signed_angle(other - first)) > _AGREE_DEG:
            raise InputError(
                f"its header contradicts itself: the observer's {what} is {first:.1f}° by {first_label}, but "
                f"{other:.1f}° by {label}. Correct the time, or remove whichever keyword is wrong."
            )
    return first


def _distance_m(
    header: Header, vector_m: list[float], radius_m: float, expected_m: float | None
) -> float | None:
    """Near Earth, the ephemeris tells which of the stated distances are true. Exactly 1 AU seldom is."""
    stated = [header.number("DSUN_OBS") or 0.0, float(np.linalg.norm(vector_m))]
    if radius_arcsec := header.number("RSUN_OBS", "RSUN_ARC", "RSUN"):
        stated.append(radius_m / float(np.sin(np.radians(radius_arcsec / 3600))))
    stated = [distance for distance in stated if _NEAREST_RADII < distance / radius_m < _FARTHEST_RADII]
    if expected_m:
        fitting = [distance for distance in stated if abs(distance / expected_m - 1) < _AGREE_SHARE]
        rounded_last = sorted(fitting, key=lambda distance: abs(distance / sun.AU_M - 1) < _ROUNDED_AU_WITHIN)
        return next(iter(rounded_last), expected_m)
    if stated and max(stated) / min(stated) > 1 + _AGREE_SHARE:
        raise InputError(
            f"its header contradicts itself: the observer is both {min(stated):.3g} and {max(stated):.3g} m "
            "from the Sun. Correct DSUN_OBS or the apparent radius, RSUN_OBS or RSUN."
        )
    return next(iter(stated), None)


def _vector(header: Header) -> tuple[str, list[float]]:
    """The observer in ecliptic coordinates, and the keyword that begins them."""
    for keys, unit_m in _VECTORS.items():
        vector_m = [(header.number(key) or 0) * unit_m for key in keys]
        if any(vector_m):
            return keys[0], vector_m
    return "", []


def _stonyhurst(vector_m: list[float], time: np.datetime64) -> tuple[float, float]:
    from astropy.coordinates import CartesianRepresentation, HeliocentricMeanEcliptic
    from astropy.time import Time
    from sunpy.coordinates import HeliographicStonyhurst

    moment = Time(time, scale="tdb")  # A minute off, but UTC would have Astropy look for new leap seconds.
    place = HeliocentricMeanEcliptic(CartesianRepresentation(vector_m, unit="m"), obstime=moment)
    stonyhurst = place.transform_to(HeliographicStonyhurst(obstime=moment))
    return float(stonyhurst.lon.deg), float(stonyhurst.lat.deg)
