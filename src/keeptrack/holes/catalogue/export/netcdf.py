"""Labels as CF netCDF."""

from pathlib import Path

import h5netcdf
import numpy as np
import xarray as xr

import keeptrack
from keeptrack.holes.catalogue import Catalogue

_PIXELS_AT_ONCE = 4_000_000


def write_labels(catalogue: Catalogue, path: Path) -> None:
    labels, observed = catalogue.labels(), catalogue.observed()
    _write_coordinates(labels, catalogue.method, path)
    chunks = tuple(1 if dim == "time" else size for dim, size in labels.sizes.items())
    step = max(1, _PIXELS_AT_ONCE // int(np.prod(chunks)))
    with h5netcdf.File(path, "a") as file:
        for maps, dtype in ((labels, np.int32), (observed, np.int8)):
            stored = file.create_variable(
                maps.name, maps.dims, dtype, chunks=chunks, compression="gzip", compression_opts=3
            )
            stored.attrs.update(maps.attrs)
            for start in range(0, len(catalogue), step):
                span = slice(start, min(start + step, len(catalogue)))
                place = tuple(span if dim == "time" else slice(None) for dim in maps.dims)
                stored[place] = maps.isel(time=span).to_numpy().astype(dtype, copy=False)
        # "dtype" is how xarray marks booleans, which netCDF lacks.
        flags = {
            "dtype": "bool",
            "flag_values": np.array([0, 1], np.int8),
            "flag_meanings": "unobserved observed",
        }
        file["observed"].attrs.update(flags)


def _write_coordinates(labels: xr.DataArray, method: str, path: Path) -> None:
    attributes = {
        "Conventions": "CF-1.11",
        "title": "Coronal hole IDs",
        "source": f"keeptrack {keeptrack.__version__}, {method} method",
    }
    coordinates = xr.Dataset(coords=labels.coords, attrs=attributes)
    for name, standard_name, axis in (
        ("time", "time", "T"),
        ("lat", "latitude", "Y"),
        ("lon", "longitude", "X"),
    ):
        coordinates[name].attrs.update(standard_name=standard_name, axis=axis)
    encoding = {name: {"_FillValue": None} for name in ("lat", "lon")}
    coordinates.to_netcdf(path, engine="h5netcdf", encoding=encoding)
