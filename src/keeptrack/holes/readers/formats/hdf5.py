"""HDF5 files, of which netCDF-4 is one kind."""

import h5py

from keeptrack.holes.readers.formats import chmap, netcdf4, psi
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source


def open_file(path: str, settings: ReadSettings) -> Source:
    with h5py.File(path) as file:
        if chmap.recognises(file):
            return chmap.describe(file, settings)
        if psi.recognises(file):
            return psi.describe(file, settings)
        return netcdf4.describe(file, settings)
