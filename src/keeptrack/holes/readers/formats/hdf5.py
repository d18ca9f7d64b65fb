"""HDF5 files, of which netCDF-4 is one kind."""

import h5py

from keeptrack.holes.readers.formats import netcdf4
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source


def open_file(path: str, settings: ReadSettings) -> Source:
    with h5py.File(path) as file:
        return netcdf4.describe(file, settings)
