"""The result file. docs/sweep-reference.md describes its variables."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from keeptrack import __version__
from keeptrack._util.delimited import write_csv
from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike, check_destination
from keeptrack.sweep.result import Sweep
from keeptrack.sweep.storage import netcdf
from keeptrack.sweep.tracking.flexible import Proposal
from keeptrack.sweep.view import View

FORMAT = "keeptrack sweep"
FORMAT_VERSION = 1

# The arrays of a sweep that are stored just as they are.
_DIMENSIONS = {
    "centroids": ("parameter", "track", "dimension"),
    "permutations": ("parameter", "track"),
    "orderings": ("parameter", "visit"),
    "distances": ("link", "track"),
    "margins": ("link", "track"),
    "doubtful": ("link", "track"),
    "inertia": ("parameter",),
}


def check_output(path: PathLike, overwrite: bool) -> None:
    if Path(path).suffix.lower() not in (*netcdf.SUFFIXES, ".csv"):
        raise InputError(f"{path}: a sweep is written as netCDF or CSV. End the name in .nc or .csv.")
    check_destination(path, overwrite)


def save(sweep: Sweep, path: PathLike, overwrite: bool) -> None:
    check_output(path, overwrite)
    if Path(path).suffix.lower() == ".csv":
        write_csv([_to_table(sweep)], path, overwrite)
    else:
        netcdf.write(_to_dataset(sweep), path, overwrite)


def load(path: PathLike) -> Sweep:
    with netcdf.opened(Path(path)) as dataset:
        version = dataset.attrs.get("format_version")
        if dataset.attrs.get("format") != FORMAT or not isinstance(version, np.integer):
            raise InputError(f"{path} is not a tracked sweep. Make one from it with `keeptrack sweep track`.")
        if version > FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, and this keeptrack reads up to {FORMAT_VERSION}. "
                "Upgrade keeptrack."
            )
        try:
            return _from_dataset(dataset)
        except KeyError as missing:
            raise InputError(f"{path} is not a whole sweep: {missing} is missing. Track it again.") from None


def _to_table(sweep: Sweep) -> pd.DataFrame:
    count, k, dimensions = sweep.centroids.shape
    names = list("xyz"[:dimensions]) if dimensions <= 3 else [f"x{axis}" for axis in range(dimensions)]
    keys = {
        "parameter": np.repeat(sweep.parameters, k),
        "track": np.tile(np.arange(k), count),
        "input_label": sweep.permutations.ravel(),
    }
    return pd.DataFrame(keys).join(pd.DataFrame(sweep.centroids.reshape(-1, dimensions), columns=names))


def _to_dataset(sweep: Sweep) -> xr.Dataset:
    arrays = {name: (dimensions, getattr(sweep, name)) for name, dimensions in _DIMENSIONS.items()}
    dataset = xr.Dataset(
        {name: array for name, array in arrays.items() if array[1] is not None},
        coords={"parameter": sweep.parameters},
        attrs={
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "source": f"keeptrack {__version__}",
            "method": sweep.method,
            "metric": sweep.metric,
            "metric_options": json.dumps(sweep.metric_options, default=lambda x: np.asarray(x).tolist()),
            "reference": sweep.reference,
            "cost": sweep.cost,
            "rigid_cost": sweep.rigid_cost,
            "breaks": json.dumps(sweep.breaks),
        },
    )
    dataset["links"] = ("link", "end"), np.array(sweep.links, int).reshape(-1, 2)
    dataset["view_axes"] = ("view_axis", "dimension"), sweep.view.axes
    if sweep.view.paths is not None:
        dataset["view_paths"] = ("parameter", "view_sample", "view_axis"), sweep.view.paths.astype("f4")
    if sweep.proposal is not None:
        dataset["cost_matrix"] = ("parameter", "other_parameter"), sweep.proposal.cost_matrix
        dataset["proposed_links"] = ("proposal", "end"), np.array(sweep.proposal.links, int).reshape(-1, 2)
        dataset.attrs["feasible"] = int(sweep.proposal.feasible)
    if sweep.labels is not None:
        dataset["sample_count"] = "parameter", [len(labels) for labels in sweep.labels]
        dataset["labels"] = "sample", np.concatenate(sweep.labels).astype("i2"), {}, {"zlib": True}
    if sweep.dt is not None:
        dataset.attrs["dt"] = sweep.dt
    return dataset


def _from_dataset(dataset: xr.Dataset) -> Sweep:
    arrays: dict[Any, Any] = {name: variable.to_numpy() for name, variable in dataset.variables.items()}
    facts = dataset.attrs
    labels = proposal = None
    if "labels" in arrays:
        labels = np.split(arrays["labels"].astype(np.intp), np.cumsum(arrays["sample_count"])[:-1])
    if "cost_matrix" in arrays:
        proposal = Proposal(arrays["cost_matrix"], [(i, j) for i, j in arrays["proposed_links"].tolist()])
    arrays.setdefault("inertia", None)
    return Sweep(
        **{name: arrays[name] for name in _DIMENSIONS},
        parameters=arrays["parameter"],
        labels=labels,
        method=facts["method"],
        metric=facts["metric"],
        metric_options=json.loads(facts["metric_options"]),
        reference=int(facts["reference"]),
        links=[(i, j) for i, j in arrays["links"].tolist()],
        rigid_cost=float(facts["rigid_cost"]),
        proposal=proposal,
        breaks={int(step): reason for step, reason in json.loads(facts["breaks"]).items()},
        dt=float(facts["dt"]) if "dt" in facts else None,
        view=View(arrays["view_axes"], arrays.get("view_paths")),
    )
