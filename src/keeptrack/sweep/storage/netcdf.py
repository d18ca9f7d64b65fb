"""Opening netCDF files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import xarray as xr

from keeptrack._util.errors import InputError
from keeptrack._util.formats import refuse_foreign

SUFFIXES = (".nc", ".nc4", ".cdf", ".netcdf")


@contextmanager
def opened(path: Path) -> Iterator[xr.Dataset]:
    """The lazily read file. Failures to read it, within the block too, become messages."""
    if not path.exists():
        raise InputError(f"{path}: there is no such file. Check its name.")
    refuse_foreign(path, "Give a netCDF file.")
    try:
        with xr.open_dataset(path, decode_times=False, decode_timedelta=False) as dataset:
            yield dataset
    except InputError:
        raise
    except (OSError, ValueError):
        raise InputError(f"{path} is not a netCDF file, or is damaged. Write or copy it again.") from None
