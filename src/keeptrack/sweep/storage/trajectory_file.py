"""The file of a predicted trajectory. Either kind can be read again as a run."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from keeptrack._util.delimited import write_csv
from keeptrack._util.hdf5 import write_netcdf
from keeptrack._util.version import __version__
from keeptrack.sweep.fit import Fit
from keeptrack.sweep.types import Floats


def save_trajectory(
    states: Floats, sweep: Fit, beta: float, origin: Mapping[str, str | int], path: Path, overwrite: bool
) -> None:
    """Write (samples, d) states that `sweep` predicts. In netCDF, `origin` records how they were made."""
    times = np.arange(len(states)) * (sweep.dt or 1)
    if path.suffix.lower() == ".csv":
        keys = pd.DataFrame({"parameter": beta, "time": times})
        coordinates = pd.DataFrame(states, columns=sweep.coordinate_names)
        write_csv([pd.concat([keys, coordinates], axis=1)], path, overwrite)
        return
    trajectory = xr.DataArray(
        states,
        coords={"parameter": beta, "time": times},
        dims=("time", "dimension"),
        name="trajectory",
        attrs={"source": f"keeptrack {__version__}", **origin},
    )
    if sweep.dt is not None:
        trajectory.attrs["dt"] = sweep.dt
    if sweep.names:
        trajectory.coords["dimension"] = list(sweep.names)
    write_netcdf(trajectory, path, overwrite)
