"""The result file. docs/sweep-reference.md describes its variables."""

import json
from collections.abc import Hashable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from keeptrack._util.delimited import write_csv
from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike, check_destination
from keeptrack._util.hdf5 import write_netcdf
from keeptrack._util.version import __version__
from keeptrack.sweep.clustering.basis import Basis
from keeptrack.sweep.fit import Fit
from keeptrack.sweep.recording import Recording, split_runs
from keeptrack.sweep.settling.runs import RunReport
from keeptrack.sweep.storage import netcdf
from keeptrack.sweep.tracking.flexible import Proposal
from keeptrack.sweep.view import View

FORMAT = "keeptrack sweep"
FORMAT_VERSION = 2

# The arrays of a sweep that are stored just as they are.
_DIMENSIONS = {
    "centroids": ("parameter", "track", "dimension"),
    "permutations": ("parameter", "track"),
    "orderings": ("parameter", "visit"),
    "distances": ("link", "track"),
    "margins": ("link", "track"),
    "doubtful": ("link", "track"),
    "inertia": ("parameter",),
    "unexplained_variance": ("parameter",),
}

_Arrays = dict[Hashable, Any]


def check_output(path: PathLike, overwrite: bool, inputs: Iterable[PathLike | None] = ()) -> None:
    if Path(path).suffix.lower() not in (*netcdf.SUFFIXES, ".csv"):
        raise InputError(f"{path}: results are written as netCDF or CSV. End the name in .nc or .csv.")
    check_destination(path, overwrite, inputs)


def save(sweep: Fit, path: PathLike, overwrite: bool) -> None:
    check_output(path, overwrite)
    if Path(path).suffix.lower() == ".csv":
        write_csv([_to_table(sweep)], path, overwrite)
    else:
        write_netcdf(_to_dataset(sweep), path, overwrite)


def is_sweep(path: Path) -> bool:
    """Whether a file holds a tracked sweep, and not the input for one."""
    if path.suffix.lower() not in netcdf.SUFFIXES or not path.is_file():
        return False
    with netcdf.opened(path) as dataset:
        return dataset.attrs.get("format") == FORMAT


def load(path: PathLike) -> Fit:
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


def _to_table(sweep: Fit) -> pd.DataFrame:
    count, k, dimensions = sweep.centroids.shape
    names = list("xyz"[:dimensions])
    if dimensions > len(names):
        names = [f"x{axis}" for axis in range(dimensions)]
    keys = {
        "parameter": np.repeat(sweep.parameters, k),
        "track": np.tile(np.arange(k), count),
        "input_label": sweep.permutations.ravel(),
    }
    return pd.DataFrame(keys).join(pd.DataFrame(sweep.centroids.reshape(-1, dimensions), columns=names))


def _to_dataset(sweep: Fit) -> xr.Dataset:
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
            "names": json.dumps(sweep.names),
            "fixed_points": json.dumps(sweep.fixed_points),
            "clustering_settings": json.dumps(sweep.clustering_settings),
        },
    )
    dataset["links"] = ("link", "end"), np.array(sweep.links, int).reshape(-1, 2)
    _add_view(dataset, sweep.view)
    if sweep.proposal is not None:
        dataset["cost_matrix"] = ("parameter", "other_parameter"), sweep.proposal.cost_matrix
        dataset["proposed_links"] = ("proposal", "end"), np.array(sweep.proposal.links, int).reshape(-1, 2)
        dataset.attrs["feasible"] = int(sweep.proposal.feasible)
    if sweep.labels is not None:
        dataset["sample_count"] = "parameter", [len(labels) for labels in sweep.labels]
        dataset["labels"] = "sample", np.concatenate(sweep.labels).astype("i2"), {}, {"zlib": True}
    if sweep.recordings is not None:
        _add_recordings(dataset, sweep.recordings)
    if sweep.basis is not None:
        dataset["basis_origin"] = "dimension", sweep.basis.origin
        dataset["basis_modes"] = ("axis", "dimension"), sweep.basis.modes
    if sweep.run_reports is not None:
        dataset.attrs["run_reports"] = json.dumps([asdict(report) for report in sweep.run_reports])
    if sweep.dt is not None:
        dataset.attrs["dt"] = sweep.dt
    return dataset


def _add_view(dataset: xr.Dataset, view: View) -> None:
    dataset["view_axes"] = ("view_axis", "dimension"), view.axes
    if view.paths is not None:
        dataset["view_paths"] = ("parameter", "view_sample", "view_axis"), view.paths.astype("f4")
    if view.labels is not None:
        dataset["view_labels"] = ("parameter", "view_sample"), view.labels.astype("i2")


def _add_recordings(dataset: xr.Dataset, recordings: list[Recording]) -> None:
    dataset["standard_samples"] = ("sample", "axis"), np.concatenate([each.standard for each in recordings])
    dataset["sample_mean"] = ("parameter", "axis"), [each.mean for each in recordings]
    dataset["sample_spread"] = ("parameter", "axis"), [each.spread for each in recordings]
    dataset["outside_variance"] = "parameter", [each.outside_variance for each in recordings]
    dataset["run_count"] = "parameter", [len(each.run_lengths) for each in recordings]
    dataset["run_length"] = "run", np.concatenate([each.run_lengths for each in recordings])


def _from_dataset(dataset: xr.Dataset) -> Fit:
    """Format 2 only adds to format 1, so one reading serves both."""
    arrays: _Arrays = {name: variable.to_numpy() for name, variable in dataset.variables.items()}
    facts = dataset.attrs
    labels = proposal = basis = recordings = reports = dt = None
    if "labels" in arrays:
        labels = split_runs(arrays["labels"].astype(np.intp), arrays["sample_count"])
    if "cost_matrix" in arrays:
        proposal = Proposal(arrays["cost_matrix"], [(i, j) for i, j in arrays["proposed_links"].tolist()])
    if "sample_mean" in arrays:
        recordings = _recordings(arrays)
    if "basis_origin" in arrays or "basis_modes" in arrays:
        basis = Basis(arrays["basis_origin"], arrays["basis_modes"])
    if "run_reports" in facts:
        reports = [RunReport(**report) for report in json.loads(facts["run_reports"])]
    if "dt" in facts:
        dt = float(facts["dt"])
    arrays = {"inertia": None, "unexplained_variance": None} | arrays
    return Fit(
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
        view=View(arrays["view_axes"], arrays.get("view_paths"), arrays.get("view_labels")),
        dt=dt,
        names=tuple(json.loads(facts.get("names", "[]"))),
        fixed_points=json.loads(facts.get("fixed_points", "[]")),
        recordings=recordings,
        basis=basis,
        run_reports=reports,
        clustering_settings=json.loads(facts.get("clustering_settings", "{}")),
    )


def _recordings(arrays: _Arrays) -> list[Recording]:
    fields = zip(
        split_runs(arrays["standard_samples"], arrays["sample_count"]),
        arrays["sample_mean"],
        arrays["sample_spread"],
        split_runs(arrays["run_length"], arrays["run_count"]),
        arrays["outside_variance"].tolist(),
        strict=True,
    )
    return [Recording(*at_value) for at_value in fields]
