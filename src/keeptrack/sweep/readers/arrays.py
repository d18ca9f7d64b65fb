"""NPZ, NPY and netCDF: files of named arrays."""

import zipfile
import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from keeptrack._util.errors import InputError
from keeptrack._util.formats import leading_bytes
from keeptrack.sweep.readers.piece import (
    PARAMETER_NAMES,
    RUN_NAMES,
    TIME_NAMES,
    Kind,
    Piece,
    Sources,
    find_column,
    find_columns,
    listed,
)
from keeptrack.sweep.result import open_sweep
from keeptrack.sweep.settings import SweepSettings
from keeptrack.sweep.storage import netcdf, sweep_file

_DIMENSION_NAMES = ("dimension", "dim", "coordinate", "coord", "component", "axis", "feature", "variable")

Arrays = Mapping[str, ArrayLike]


def read_numpy(path: Path, settings: SweepSettings) -> list[Piece]:
    if not leading_bytes(path).startswith((b"\x93NUMPY", b"PK")):
        raise InputError(f"{path} is not in NumPy's format. If it is a table, end its name in .csv.")
    try:
        with path.open("rb") as file:
            content = np.load(file, allow_pickle=False)
            if isinstance(content, np.ndarray):
                content = {"array": content}
            arrays = dict(content)
    except (ValueError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError(
            f"{path} is damaged, or holds pickled objects, which are never loaded. Save plain arrays of "
            "numbers with numpy.savez, and trajectories of different lengths in one file each."
        ) from None
    return _pieces(path, arrays, _point_arrays(path, arrays, settings), settings)


def read_netcdf(path: Path, settings: SweepSettings) -> list[Piece]:
    with netcdf.opened(path) as dataset:
        if dataset.attrs.get("format") == sweep_file.FORMAT:
            return _tracked_pieces(path)
        run = _named([str(dim) for dim in dataset.dims], RUN_NAMES)
        if run is None:
            return _dataset_pieces(path, dataset, settings)
        return _pieces_of_runs(path, dataset, run, settings)


def _pieces_of_runs(path: Path, dataset: xr.Dataset, run: str, settings: SweepSettings) -> list[Piece]:
    parts = [dataset.isel({run: index}) for index in range(dataset.sizes[run])]
    pieces = [piece for part in parts for piece in _dataset_pieces(path, part, settings)]
    along = [str(name) for name, data in dataset.variables.items() if data.dims == (run,) and name != run]
    if along and settings.parameter is None and any(piece.parameter is None for piece in pieces):
        raise InputError(
            f"{path}: it is not clear whether the runs differ in the parameter. Give --parameter one of "
            f"{listed(along)}, or the word before the value in the files' names."
        )
    return [replace(piece, sources=replace(piece.sources, run=run)) for piece in pieces]


def _dataset_pieces(path: Path, dataset: xr.Dataset, settings: SweepSettings) -> list[Piece]:
    """Put the axes in the order parameter, time, coordinate, whatever the file's."""
    variables = {str(name): variable for name, variable in dataset.variables.items()}
    axes = [axis for axis in "xyz" if axis in dataset.data_vars]
    if settings.columns is None and axes[:2] == ["x", "y"]:
        names = axes
    else:
        names = _point_arrays(path, variables, settings)
    points = variables[names[0]]
    dims = [str(dim) for dim in points.dims]
    timed = [dim for dim in dims if _named([dim], _time_names(settings))]
    last = [dim for dim in dims if dim.lower() in _DIMENSION_NAMES]
    parameter = _named(variables, _parameter_names(settings))
    if parameter is None and settings.parameter is None and points.ndim + (len(names) > 1) == 3:
        parameter = next((dim for dim in dims if dim not in timed + last), None)
        settings = SweepSettings.load(settings, parameter=parameter)

    first = variables[parameter].dims if parameter in variables else ()
    middle = [dim for dim in dims if dim not in last]
    order = list(dict.fromkeys([*first, *timed, *middle, *last]))
    arrays = {key: data.transpose(*order, ..., missing_dims="ignore") for key, data in variables.items()}
    columns = []
    if len(names) == 1 and last and last[0] in variables and variables[last[0]].dtype.kind in "OSU":
        columns = variables[last[0]].to_numpy().astype(str).tolist()
    return _pieces(path, {**dataset.attrs, **points.attrs, **arrays}, names, settings, columns)


def _tracked_pieces(path: Path) -> list[Piece]:
    """An earlier result, to be tracked again."""
    sweep = open_sweep(path)
    sources = Sources(sweep.names, array="centroids", parameter="parameter")
    pieces = [
        Piece(
            path=path, parameter=float(value), points=points, kind="centroids", dt=sweep.dt, sources=sources
        )
        for value, points in zip(sweep.parameters, sweep.centroids, strict=True)
    ]
    if sweep.labels is None:
        return pieces
    return [replace(piece, labels=labels) for piece, labels in zip(pieces, sweep.labels, strict=True)]


def _named(keys: Collection[str], names: Sequence[str]) -> str | None:
    """The key for the first of these names that occurs, in any letter case if not as it is."""
    folded = {key.casefold(): key for key in keys}
    for name in names:
        if name in keys:
            return name
        if name.casefold() in folded:
            return folded[name.casefold()]
    return None


def _parameter_names(settings: SweepSettings) -> Sequence[str]:
    if settings.parameter:
        return [settings.parameter]
    return PARAMETER_NAMES


def _time_names(settings: SweepSettings) -> Sequence[str]:
    if settings.time_column:
        return [settings.time_column]
    return TIME_NAMES


def _kind_called(name: str) -> Kind | None:
    if name.lower().startswith(("centroid", "center", "centre", "cluster_cent")):
        return "centroids"
    if name.lower().startswith("traj"):
        return "trajectories"
    return None


def _point_arrays(path: Path, arrays: Arrays, settings: SweepSettings) -> list[str]:
    """The arrays that `columns` names; or the centroids, the trajectories, or the one with several axes."""
    stated = [_named(arrays, [column]) for column in settings.columns or ()]
    if stated and all(stated):
        return [name for name in stated if name]
    tables = [name for name, array in arrays.items() if np.ndim(array) > 1 and name.lower() != "labels"]
    for kind in ("centroids", "trajectories"):
        called = [name for name in tables if _kind_called(name) == kind]
        if len(called) == 1:
            return called
    if len(tables) == 1:
        return tables
    raise InputError(
        f"{path} holds {listed(list(arrays)) or 'nothing'}, and it is not clear which has the points. "
        "Name that array with --columns, or one array for each coordinate."
    )


def _numbers(path: Path, arrays: Arrays, name: str | None) -> np.ndarray | None:
    if name is None:
        return None
    array = np.asarray(arrays[name])
    if array.dtype.kind not in "biuf":
        raise InputError(f"{path}: {name!r} does not hold real numbers. Correct it.")
    return array


def _pieces(
    path: Path, arrays: Arrays, names: list[str], settings: SweepSettings, columns: Sequence[str] = ()
) -> list[Piece]:
    """`names` are the arrays with the points, and `columns` the names along the last axis of a single one."""
    others = [name for name in arrays if name not in names]
    parameter, time = _named(others, _parameter_names(settings)), _named(others, _time_names(settings))
    label_name = _named(others, ["labels"])
    values, times, labels = (_numbers(path, arrays, name) for name in (parameter, time, label_name))
    unused = [
        name for name in others if name not in (parameter, time, label_name) and np.ndim(arrays[name]) > 1
    ]
    sources = Sources(tuple(columns), ", ".join(names), parameter, time, left_out=tuple(unused))
    points = _points(path, arrays, names)
    if len(names) > 1:
        sources = replace(sources, coordinates=tuple(names))
    elif values is not None and values.size != 1 and points.ndim == 2:
        points = points[..., None]

    whole = Piece(path=path, parameter=None, points=points, labels=labels, times=times, sources=sources)
    whole = _with_stated_columns(whole, settings, chosen=bool(_named(settings.columns or (), names)))
    kind = _kind_called(names[0])
    if kind is None and whole.times is not None:
        kind = "trajectories"
    whole = replace(whole, kind=kind, dt=_time_step(path, arrays))
    if whole.points.ndim == 2:
        if values is not None:
            whole = replace(whole, parameter=float(values.item()))
        return [whole]
    if values is None:
        raise InputError(
            f"{path} has no parameter values among {listed(list(arrays))}. "
            "Add them as 'parameters', or name them with --parameter."
        )
    return _by_value(whole, values.ravel())


def _points(path: Path, arrays: Arrays, names: list[str]) -> np.ndarray:
    """The one array, or several as the coordinates along a last axis."""
    parts = [part for name in names if (part := _numbers(path, arrays, name)) is not None]
    if len({part.shape for part in parts}) > 1 or parts[0].ndim == 0:
        raise InputError(f"{path}: {listed(names)} are not arrays of one shape. Name others with --columns.")
    if len(parts) == 1 and parts[0].ndim > 1:
        return parts[0]
    return np.stack(parts, axis=-1)


def _time_step(path: Path, arrays: Arrays) -> float | None:
    step = _numbers(path, arrays, _named(arrays, ["dt"]))
    if step is None:
        return None
    if np.unique(step).size != 1:
        raise InputError(f"{path}: dt must be a single number. Correct it.")
    return float(step.flat[0])


def _with_stated_columns(piece: Piece, settings: SweepSettings, chosen: bool) -> Piece:
    """Take the time and the coordinates from the last axis. `chosen` says that `columns` named arrays."""
    picks_time = settings.time_column is not None and piece.times is None
    if not picks_time and (settings.columns is None or chosen):
        return piece
    labels = piece.sources.coordinates or tuple(map(str, range(1, piece.points.shape[-1] + 1)))
    time, sources = None, piece.sources
    if settings.time_column is not None and picks_time:
        time = find_column(piece.path, labels, settings.time_column)
        piece, sources = replace(piece, times=piece.points[..., time]), replace(sources, time=labels[time])
    kept = [column for column in range(len(labels)) if column != time]
    if settings.columns is not None and not chosen:
        kept = find_columns(piece.path, labels, settings.columns)
    used = {*kept, time}
    left_out = sources.left_out + tuple(label for column, label in enumerate(labels) if column not in used)
    sources = replace(sources, coordinates=tuple(labels[column] for column in kept), left_out=left_out)
    return replace(piece, points=piece.points[..., kept], sources=sources)


def _by_value(whole: Piece, values: np.ndarray) -> list[Piece]:
    """Cut arrays along their first axis. Times may be shared."""
    for name, array in {whole.sources.array: whole.points, "labels": whole.labels}.items():
        if array is not None and array.shape[:1] != values.shape:
            raise InputError(
                f"{whole.path} has {values.size} parameter values, but {name!r} has the shape {array.shape}. "
                "Put the parameter's axis first."
            )
    pieces = []
    for index, value in enumerate(values):
        piece = replace(whole, parameter=float(value), points=whole.points[index])
        if whole.labels is not None:
            piece = replace(piece, labels=whole.labels[index])
        if whole.times is not None and whole.times.shape[:-1] == values.shape:
            piece = replace(piece, times=whole.times[index])
        pieces.append(piece)
    return pieces
