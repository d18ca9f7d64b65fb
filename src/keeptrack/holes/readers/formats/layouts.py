"""Named variables from any file or object: in one of Predictive Science's two layouts, or as CF has them."""

import json
from functools import partial

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.axes import text_of
from keeptrack.holes.readers.coordinates import from_radians, from_sine, shared_layout
from keeptrack.holes.readers.cube import Contents, find_maps, pick_name
from keeptrack.holes.readers.encoding import Encoding
from keeptrack.holes.readers.pixels import Axes, Derived, Pixels
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source, check_count, member_or_mean
from keeptrack.holes.readers.times import NO_TIME, parse_time
from keeptrack.holes.sphere.grid import check_size

_NO_DATA = -9999.0
_GHOSTS_WITHIN_DEG = 20


def describe(contents: Contents, settings: ReadSettings) -> Source:
    if not {"Data", "dim1", "dim2"} <= contents.variables.keys():
        return find_maps(contents, settings)
    if "chd" in contents.variables or {"map_info", "no_data_val"} & contents.attrs.keys():
        return _chmap(contents, settings)
    return _model(contents, settings)


def _scales(contents: Contents, name: str) -> tuple[np.ndarray, np.ndarray]:
    """`dim1` and `dim2`. As Fortran wrote them, `dim1` belongs to the last axis."""
    maps, first, second = (contents.variables[key] for key in (name, "dim1", "dim2"))
    if (*second.shape, *first.shape) != maps.shape[-2:]:
        raise InputError(
            f"{name!r} has the shape {maps.shape}, but dim2 has {second.shape} and dim1 {first.shape}. "
            "Check how the file was written."
        )
    check_size(*maps.shape[-2:])
    return first.values, second.values


def _chmap(contents: Contents, settings: ReadSettings) -> Source:
    """Hole probability, EUV brightness or the field, on longitude and sine latitude."""
    variables, attrs, pixels, _ = contents
    has_holes = "chd" in variables
    wants_holes = has_holes and not settings.detect and settings.values not in ("brightness", "field")
    names = [name for name, variable in variables.items() if len(variable.shape) == 2]
    name = pick_name(settings.variable or ("chd" if wants_holes else "Data"), names)
    lon, sines = _scales(contents, name)
    no_data = float(np.ravel(attrs.get("no_data_val", _NO_DATA))[0])
    stored = pixels(name, Axes(None, 0, 1), 1)
    if name == "chd":
        stored = Derived(stored, partial(_where_seen, pixels("Data", Axes(None, 0, 1), 1), no_data))
    return Source(
        shared_layout(from_sine(sines), from_radians(lon)),
        np.array([_mean_time(text_of(attrs, "map_info"))]),
        stored,
        Encoding(fills=(no_data, float(np.float16(_NO_DATA)))),  # Half precision stores −9999 as −10000.
        meaning={"chd": "mask", "Data": "brightness"}.get(name),
        hinted=not has_holes,  # A magnetogram has the same layout, with the field in `Data`.
        scale="linear" if name == "Data" else None,
        variable=name,
    )


def _where_seen(euv: Pixels, no_data: float, probability: np.ndarray) -> np.ndarray:
    """No hole can be ruled out where there was no EUV, whatever `chd` holds there."""
    return np.where(euv.read() == no_data, np.float32(np.nan), probability.astype(np.float32))


def _mean_time(map_info: str) -> np.datetime64:
    """From a table that pandas wrote as JSON, with times as text or as milliseconds since 1970."""
    table = json.loads(map_info or "{}")
    if "date_mean" not in table.get("columns", ()) or not table["data"]:
        return NO_TIME
    time = table["data"][0][table["columns"].index("date_mean")]
    if time is None:
        return NO_TIME
    return parse_time(time if isinstance(time, str) else str(np.datetime64(round(time), "ms")))


def _model(contents: Contents, settings: ReadSettings) -> Source:
    """`Data` on colatitude and longitude, in radians, as POT3D, MAS and HipFT write it."""
    members = _count_members(contents)
    # Files differ in which scale is which. Only longitude reaches well beyond 180°.
    first, second = map(from_radians, _scales(contents, "Data"))
    last = len(contents.variables["Data"].shape) - 1
    time = 0 if members > 1 else None
    if first.max() > second.max():
        colatitude, lon, dims, axes = second, first, ("time", "lat", "lon"), Axes(time, last - 1, last)
    else:
        colatitude, lon, dims, axes = first, second, ("time", "lon", "lat"), Axes(time, last, last - 1)
    is_colatitude = (
        colatitude.min() > -_GHOSTS_WITHIN_DEG and 90 < colatitude.max() < 180 + _GHOSTS_WITHIN_DEG
    )
    is_longitude = 180 + _GHOSTS_WITHIN_DEG < lon.max() < 360 + _GHOSTS_WITHIN_DEG
    if not (is_colatitude and is_longitude):
        raise InputError(
            "dim1 and dim2 are not colatitude, 0 to π, and longitude, 0 to 2π. Give a map of the whole Sun."
        )
    # Ghost cells lie beyond the poles and the seam, and repeat what is inside.
    rows, columns = (colatitude >= 0) & (colatitude <= 180), (lon >= 0) & (lon <= 360)
    layout = shared_layout(90 - colatitude[rows], lon[columns], dims)
    ensemble = Source(layout, np.array([NO_TIME]), contents.pixels("Data", axes, members))
    return member_or_mean(ensemble, members, settings.realisation).derived(partial(_inside, rows, columns))


def _count_members(contents: Contents) -> int:
    """HipFT numbers its realisations 1, 2, 3 in `dim3`. In a model of the corona that is a coordinate."""
    shape, third = contents.variables["Data"].shape, contents.variables.get("dim3")
    if len(shape) <= 2:
        return 1
    check_count(shape[0])
    if len(shape) > 3 or third is None or not np.array_equal(third.values, np.arange(1, shape[0] + 1)):
        raise InputError("'Data' is a volume, but a map has two dimensions. Save one shell of it.")
    return shape[0]


def _inside(rows: np.ndarray, columns: np.ndarray, maps: np.ndarray) -> np.ndarray:
    return maps[:, rows][..., columns]
