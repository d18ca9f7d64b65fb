"""Labels as CF netCDF."""

import math
from pathlib import Path

import h5netcdf
import numpy as np
import xarray as xr

from keeptrack._util.hdf5 import UnfailingFile, unfailing_file
from keeptrack._util.version import __version__
from keeptrack.holes.catalogue.map_range import MapRange
from keeptrack.holes.catalogue.rasters import stack

_PIXELS_AT_ONCE = 4_000_000
_COMPRESSION = 3
# "dtype" is how xarray marks booleans, which netCDF lacks.
_FLAGS = {"dtype": "bool", "flag_values": np.array([0, 1], np.int8), "flag_meanings": "unobserved observed"}


def write_labels(catalogue: MapRange, path: Path) -> None:
    labels, observed = stack(catalogue, "labels"), stack(catalogue, "observed")
    with unfailing_file(path) as output:
        _write_coordinates(labels, catalogue.method, output)
        with h5netcdf.File(output, "r+") as file:
            _write_maps(labels, np.int32, file, output)
            _write_maps(observed.assign_attrs(_FLAGS), np.int8, file, output)


def _write_maps(maps: xr.DataArray, dtype: type, file: h5netcdf.File, output: UnfailingFile) -> None:
    chunks = tuple((dict(maps.sizes) | {"time": 1}).values())
    stored = file.create_variable(
        maps.name, maps.dims, dtype, chunks=chunks, compression="gzip", compression_opts=_COMPRESSION
    )
    stored.attrs.update(maps.attrs)
    count, step = maps.sizes["time"], max(1, _PIXELS_AT_ONCE // math.prod(chunks))
    for start in range(0, count, step):
        output.check()
        place = dict.fromkeys(maps.dims, slice(None)) | {"time": slice(start, min(start + step, count))}
        stored[tuple(place.values())] = maps.isel(place).to_numpy().astype(dtype, copy=False)


def _write_coordinates(labels: xr.DataArray, method: str, output: UnfailingFile) -> None:
    attributes = {
        "Conventions": "CF-1.11",
        "title": "Coronal hole IDs",
        "source": f"keeptrack {__version__}, {method} method",
    }
    coordinates = xr.Dataset(coords=labels.coords, attrs=attributes)
    for name, standard_name, axis in (
        ("time", "time", "T"),
        ("lat", "latitude", "Y"),
        ("lon", "longitude", "X"),
    ):
        coordinates[name].attrs.update(standard_name=standard_name, axis=axis)
    encoding = {name: {"_FillValue": None} for name in ("lat", "lon")}
    coordinates.to_netcdf(output, engine="h5netcdf", encoding=encoding)  # type: ignore[call-overload]
