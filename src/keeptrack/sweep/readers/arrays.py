"""NPZ, NPY and netCDF: files of named arrays."""

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.sweep.readers.piece import PARAMETER_NAMES, TIME_NAMES, Piece, kind_called, single_number
from keeptrack.sweep.storage import netcdf, sweep_file

_DIMENSION_NAMES = ("dimension", "dim", "coordinate", "coord", "component", "axis", "feature", "variable")


def read_numpy(path: Path, parameter: str | None) -> list[Piece]:
    try:
        with path.open("rb") as file:
            content = np.load(file, allow_pickle=False)
            arrays = {"array": content} if isinstance(content, np.ndarray) else dict(content)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the name of the file.") from None
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError(
            f"{path} is damaged, or holds pickled objects, which are never loaded. Save plain arrays of "
            "numbers with numpy.savez, and trajectories of different lengths in one file each."
        ) from None
    return _pieces(path, arrays, _points_name(path, arrays), parameter)


def read_netcdf(path: Path, parameter: str | None) -> list[Piece]:
    with netcdf.opened(path) as dataset:
        if dataset.attrs.get("format") == sweep_file.FORMAT:
            return _tracked_pieces(path)
        variables = {str(name): variable for name, variable in dataset.variables.items()}
        if {"x", "y"} <= set(dataset.data_vars):
            coordinates = dataset[[axis for axis in "xyz" if axis in dataset.data_vars]]
            variables["points"], name = coordinates.to_dataarray("dimension").variable, "points"
        else:
            name = _points_name(path, variables)
        points = variables[name]
        stated = _named(variables, (parameter,) if parameter else PARAMETER_NAMES)
        if stated is None and parameter is None and points.ndim == 3:
            known = TIME_NAMES + _DIMENSION_NAMES
            parameter = stated = next(
                (str(dim) for dim in points.dims if str(dim).lower() not in known), None
            )
        first = variables[stated].dims if stated in variables else ()
        last = [dim for dim in points.dims if str(dim).lower() in _DIMENSION_NAMES]
        timed = [dim for dim in points.dims if str(dim).lower() in TIME_NAMES and dim not in first]
        layout = [*first, *timed, ..., *last]
        arrays = {key: data.transpose(*layout, missing_dims="ignore") for key, data in variables.items()}
        return _pieces(path, {**dataset.attrs, **points.attrs, **arrays}, name, parameter)


def _tracked_pieces(path: Path) -> list[Piece]:
    """An earlier result, to be tracked again."""
    sweep = sweep_file.load(path)
    labels: list[Any] = sweep.labels or [None] * len(sweep.parameters)
    sets = zip(sweep.parameters, sweep.centroids, labels, strict=True)
    return [
        Piece(path, value, points, "centroids", sequence, dt=sweep.dt) for value, points, sequence in sets
    ]


def _named(arrays: Mapping[str, Any], names: tuple[str, ...]) -> str | None:
    return next((key for name in names for key in arrays if key.casefold() == name.casefold()), None)


def _points_name(path: Path, arrays: Mapping[str, Any]) -> str:
    """Centroids if the file has them, or else trajectories, or else its one array of several dimensions."""
    for names in (
        [name for name, array in arrays.items() if kind_called(name) == "centroids" and array.ndim > 1],
        [name for name, array in arrays.items() if kind_called(name) == "trajectories" and array.ndim > 1],
        [name for name, array in arrays.items() if array.ndim > 1 and name.lower() != "labels"],
    ):
        if len(names) == 1:
            return names[0]
    raise InputError(
        f"{path} holds {', '.join(arrays) or 'nothing'}, and it is not clear which has the points. "
        "Call that array 'centroids' or 'trajectories'."
    )


def _pieces(path: Path, arrays: Mapping[str, Any], name: str, parameter: str | None) -> list[Piece]:
    def numbers(*names: str) -> Any:
        key = _named(arrays, names)
        if key is not None and np.asarray(arrays[key]).dtype.kind not in "biuf":
            raise InputError(f"{path}: {key!r} does not hold real numbers. Correct it.")
        return None if key is None else np.asarray(arrays[key])

    points, labels, times, step = numbers(name), numbers("labels"), numbers(*TIME_NAMES), numbers("dt")
    values = numbers(*((parameter,) if parameter else PARAMETER_NAMES))
    dt = None if step is None else single_number(path, "dt", step)
    kind = kind_called(name) or (None if times is None else "trajectories")
    if values is None and (parameter or points.ndim > 2):
        raise InputError(
            f"{path} has no parameter values among {', '.join(arrays)}. "
            "Add them as 'parameters', or name them with --parameter."
        )
    if points.ndim == 2 and (values is None or values.size == 1):
        return [
            Piece(path, None if values is None else float(values.item()), points, kind, labels, times, dt)
        ]

    for what, array in {name: points, "labels": labels}.items():
        if array is not None and array.shape[:1] != (values.size,):
            raise InputError(
                f"{path} has {values.size} parameter values, but {what!r} has the shape {array.shape}. "
                "Put the parameter's axis first."
            )
    return [
        Piece(
            path,
            float(value),
            points[index],
            kind,
            None if labels is None else labels[index],
            times[index] if times is not None and times.shape[:-1] == (values.size,) else times,
            dt,
        )
        for index, value in enumerate(values.ravel())
    ]
