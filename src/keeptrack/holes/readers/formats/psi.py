"""The maps of Predictive Science's models, HipFT's too: `Data` on colatitude and longitude, in radians."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.axes import Variable
from keeptrack.holes.readers.coordinates import from_radians, shared_layout
from keeptrack.holes.readers.cube import Contents
from keeptrack.holes.readers.encoding import Encoding
from keeptrack.holes.readers.ensembles import member_or_mean
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Axes, Derived, Source, check_count
from keeptrack.holes.readers.times import NO_TIME
from keeptrack.holes.sphere.grid import check_size

_GHOSTS_WITHIN_DEG = 20


def recognises(contents: Contents) -> bool:
    return {"Data", "dim1", "dim2"} <= contents.variables.keys()


def describe(contents: Contents, settings: ReadSettings) -> Source:
    variables, pixels = contents.variables, contents.pixels
    members = _count_members(variables)
    first, second = map(from_radians, read_scales(variables, "Data"))
    # Files differ in which scale is which. Only longitude reaches well beyond 180°.
    last_axis = len(variables["Data"].shape) - 1
    if first.max() > second.max():
        colatitude, lon, dims = second, first, ("time", "lat", "lon")
        axes = Axes(None, last_axis - 1, last_axis)
    else:
        colatitude, lon, dims = first, second, ("time", "lon", "lat")
        axes = Axes(None, last_axis, last_axis - 1)
    north, south = colatitude.min(), colatitude.max()
    is_colatitude = north > -_GHOSTS_WITHIN_DEG and 90 < south < 180 + _GHOSTS_WITHIN_DEG
    is_longitude = 180 + _GHOSTS_WITHIN_DEG < lon.max() < 360 + _GHOSTS_WITHIN_DEG
    if not (is_colatitude and is_longitude):
        raise InputError(
            "dim1 and dim2 are not colatitude, 0 to π, and longitude, 0 to 2π. Give a map of the whole Sun."
        )
    stored = pixels("Data", axes, 1)
    if members > 1:
        every = pixels("Data", axes._replace(time=0), members)
        stored = member_or_mean(every, members, Encoding(), settings)
    # Ghost cells lie beyond the poles and the seam, and repeat what is inside.
    rows = np.flatnonzero((colatitude >= 0) & (colatitude <= 180))
    columns = np.flatnonzero((lon >= 0) & (lon <= 360))
    return Source(
        shared_layout(90 - colatitude[rows], lon[columns], dims),
        np.array([NO_TIME]),
        Derived(stored, partial(_without_ghosts, rows, columns)),
    )


def read_scales(variables: Mapping[str, Variable], name: str) -> tuple[np.ndarray, np.ndarray]:
    """`dim1` and `dim2`. As Fortran wrote them, `dim1` belongs to the last axis."""
    shape, first, second = variables[name].shape, variables["dim1"], variables["dim2"]
    if (*second.shape, *first.shape) != shape[-2:]:
        raise InputError(
            f"{name!r} has the shape {shape}, but dim2 has {second.shape} and dim1 {first.shape}. "
            "Check how the file was written."
        )
    check_size(*shape[-2:])
    return first.values, second.values


def _count_members(variables: Mapping[str, Variable]) -> int:
    """HipFT numbers its realisations 1, 2, 3 in `dim3`. In a model of the corona that is a coordinate."""
    shape = variables["Data"].shape
    if len(shape) <= 2:
        return 1
    check_count(shape[0])
    is_numbered = "dim3" in variables and np.array_equal(variables["dim3"].values, np.arange(1, shape[0] + 1))
    if len(shape) > 3 or not is_numbered:
        raise InputError("'Data' is a volume, but a map has two dimensions. Save one shell of it.")
    return shape[0]


def _without_ghosts(rows: np.ndarray, columns: np.ndarray, maps: np.ndarray) -> np.ndarray:
    return maps[:, rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
