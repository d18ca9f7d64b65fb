"""NPZ, NPY and netCDF: files of named arrays."""

import zipfile
import zlib
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import xarray as xr

from keeptrack._util.errors import InputError
from keeptrack.sweep.readers.piece import (
    PARAMETER_NAMES,
    RUN_NAMES,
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

_TIME_NAMES = ("time", "times", "t")
_DIMENSION_NAMES = ("dimension", "dim", "coordinate", "coord", "component", "axis", "feature", "variable")
_KINDS: dict[Kind, tuple[str, ...]] = {
    "centroids": ("centroid", "center", "centre", "cluster_cent"),
    "trajectories": ("traj",),
}


def read_numpy(path: Path, settings: SweepSettings) -> list[Piece]:
    try:
        with path.open("rb") as file:
            content = np.load(file, allow_pickle=False)
            arrays = {"array": content} if isinstance(content, np.ndarray) else dict(content)
        # Axes have no names here. Those of one place and length are taken for the same.
        named = {name: (list(map(str, enumerate(array.shape))), array) for name, array in arrays.items()}
    except (ValueError, EOFError, AttributeError, zipfile.BadZipFile, zlib.error):
        raise InputError(
            f"{path} is damaged, is an archive of other files, or holds pickled objects, which are never "
            "loaded. Save plain arrays of numbers with numpy.savez, one file for each length of run."
        ) from None
    return _pieces(path, xr.Dataset(named), settings)


def read_netcdf(path: Path, settings: SweepSettings) -> list[Piece]:
    with netcdf.opened(path) as dataset:
        if dataset.attrs.get("format") == sweep_file.FORMAT:
            return _tracked_pieces(path)
        if settings.columns is None and {"x", "y"} <= dataset.data_vars.keys():
            settings = SweepSettings.load(
                settings, columns=[axis for axis in "xyz" if axis in dataset.data_vars]
            )
        return _pieces(path, dataset, settings)


def _tracked_pieces(path: Path) -> list[Piece]:
    """An earlier result, to be tracked again."""
    sweep = open_sweep(path)
    sources = Sources(sweep.names, array="centroids", parameter="parameter")
    sequences = [None] * len(sweep.parameters) if sweep.labels is None else sweep.labels
    return [
        Piece(path, float(value), points, sources, "centroids", labels=labels, dt=sweep.dt)
        for value, points, labels in zip(sweep.parameters, sweep.centroids, sequences, strict=True)
    ]


def _pieces(path: Path, dataset: xr.Dataset, settings: SweepSettings) -> list[Piece]:
    """A piece for each place along the axes of runs and of the parameter."""
    names = _point_arrays(path, dataset, settings)
    points = dataset[names[0]] if len(names) == 1 else dataset[names].to_dataarray("dimension")
    others = {**dataset.attrs, **points.attrs, **dataset.drop_vars(names).variables}

    def find(wanted: Sequence[str]) -> xr.DataArray | None:
        name = _named(others, wanted)
        return None if name is None else _real(path, xr.DataArray(others[name], name=name))

    kind, run = _kind_called(names[0]), _named(points.dims, RUN_NAMES)
    labels, dt = find(["labels"]), find(["dt"])
    if dt is not None and np.ptp(dt.values) != 0:
        raise InputError(f"{path}: dt must be a single number. Correct it.")
    times = find([settings.time_column] if settings.time_column else _TIME_NAMES)
    if times is not None and times.size == 1:  # A duration or a stamp.
        times = None
    likely = [*PARAMETER_NAMES, *_spare_axis(points, run, times)]
    values = find([settings.parameter] if settings.parameter else likely)
    outer = _outer_axes(path, dataset, points, values, run, settings)

    used = ("labels", _name(times))
    unused = tuple(str(name) for name, data in others.items() if np.ndim(data) > 1 and name not in used)
    sources = Sources(_coordinate_names(points), ", ".join(names), _name(values), _name(times), run, unused)
    pieces = []
    for place in np.ndindex(*(points.sizes[dim] for dim in outer)):
        here = dict(zip(outer, place, strict=True))
        own_times = times if times is None or times.ndim == 1 else times.isel(here, missing_dims="ignore")
        piece = Piece(
            path,
            None if values is None else float(values.isel(here, missing_dims="ignore").item()),
            _in_order(path, _real(path, points).isel(here), None if kind == "centroids" else own_times),
            sources,
            kind or (None if times is None else "trajectories"),
            labels=None if labels is None else labels.isel(here, missing_dims="ignore").values,
            times=None if own_times is None else own_times.values.astype(float),
            dt=None if dt is None else float(dt.min()),
        )
        pieces.append(_with_stated_columns(piece, settings, names))
    return pieces


def _named(keys: Iterable[Hashable], names: Sequence[str]) -> str | None:
    """The key for the first of these names that occurs, in any letter case if not as it is."""
    texts = list(map(str, keys))
    spellings = {key.casefold(): key for key in texts} | {key: key for key in texts}
    return next(filter(None, (spellings.get(name) or spellings.get(name.casefold()) for name in names)), None)


def _name(array: xr.DataArray | None) -> str | None:
    return None if array is None else str(array.name)


def _real(path: Path, array: xr.DataArray) -> xr.DataArray:
    if array.dtype.kind not in "biuf":
        raise InputError(f"{path}: {array.name!r} does not hold real numbers. Correct it.")
    return array


def _kind_called(name: str) -> Kind | None:
    return next((kind for kind, starts in _KINDS.items() if name.lower().startswith(starts)), None)


def _point_arrays(path: Path, dataset: xr.Dataset, settings: SweepSettings) -> list[str]:
    """The arrays that `columns` names; or the centroids, the trajectories, or the one with several axes."""
    stated = [name for column in settings.columns or () if (name := _named(dataset.variables, [column]))]
    if stated and len(stated) == len(settings.columns or ()):
        if len({frozenset(dataset[name].dims) for name in stated}) > 1:
            raise InputError(f"{path}: {listed(stated)} are not of one shape. Name others with --columns.")
        return stated
    tables = [str(name) for name, array in dataset.items() if array.ndim > 1 and name != "labels"]
    for found in (*([name for name in tables if _kind_called(name) == kind] for kind in _KINDS), tables):
        if len(found) == 1:
            return found
    raise InputError(
        f"{path} holds {listed(list(map(str, dataset))) or 'nothing'}, and it is not clear which has the "
        "points. Name that array with --columns, or one array for each coordinate."
    )


def _spare_axis(points: xr.DataArray, run: str | None, times: xr.DataArray | None) -> list[str]:
    """Of three axes, the first that is neither time nor the coordinates' is the parameter's."""
    dims = [str(dim) for dim in points.dims if dim != run]
    known = (*_DIMENSION_NAMES, *_TIME_NAMES, *(() if times is None else times.dims[-1:]))
    return [dim for dim in dims if dim not in known and dim.lower() not in known][: len(dims) == 3]


def _outer_axes(
    path: Path,
    dataset: xr.Dataset,
    points: xr.DataArray,
    values: xr.DataArray | None,
    run: str | None,
    settings: SweepSettings,
) -> list[Hashable]:
    """The axes along which one piece follows another."""
    outer: list[Hashable] = [run] if run else []
    if values is not None:
        outer += [dim for dim in values.dims if dim != run and (dim in points.dims or values.sizes[dim] > 1)]
        if not set(outer) <= set(points.dims):
            raise InputError(
                f"{path} has {values.size} parameter values, but its points have the shape {points.shape}. "
                "Put the parameter's axis first."
            )
        return outer
    along_runs = [
        str(name) for name, data in dataset.variables.items() if data.dims == (run,) and name != run
    ]
    if points.ndim - len(outer) > 2 or (along_runs and settings.parameter is None):
        raise InputError(
            f"{path} has no parameter values by that name. Add them as 'parameters', or give --parameter one "
            f"of {listed(along_runs or list(map(str, dataset.variables)))}."
        )
    return outer


def _coordinate_names(points: xr.DataArray) -> tuple[str, ...]:
    axis = _named(points.dims, _DIMENSION_NAMES)
    if axis is None or points[axis].dtype.kind not in "OSU":
        return ()
    return tuple(points[axis].values.astype(str).tolist())


def _in_order(path: Path, points: xr.DataArray, times: xr.DataArray | None) -> np.ndarray:
    """(samples, coordinates). The axis that matches the times is time: SciPy's solvers put it last."""
    last = [dim for dim in points.dims if str(dim).lower() in _DIMENSION_NAMES]
    first = [dim for dim in points.dims if str(dim).lower() in _TIME_NAMES]
    if times is not None and not first:
        first = [dim for dim in points.dims if points.sizes[dim] == times.size and dim not in last]
        if not first or times.ndim > 1:
            raise InputError(
                f"{path} has {times.size} times, but its points have the shape {points.shape}. "
                "Give a time for each sample."
            )
    ordered = np.ascontiguousarray(points.transpose(*first[:1], ..., *last))
    return ordered[:, None] if ordered.ndim == 1 else ordered


def _with_stated_columns(piece: Piece, settings: SweepSettings, arrays: list[str]) -> Piece:
    """Take the time and the coordinates from the last axis, unless the user's names were those of arrays."""
    labels = piece.sources.coordinates or tuple(map(str, range(1, piece.points.shape[-1] + 1)))
    kept, time, sources = list(range(len(labels))), None, piece.sources
    if settings.time_column is not None and piece.times is None:
        time = kept.pop(find_column(piece.path, labels, settings.time_column))
        piece, sources = replace(piece, times=piece.points[..., time]), replace(sources, time=labels[time])
    if settings.columns is not None and not _named(settings.columns, arrays):
        kept = find_columns(piece.path, labels, settings.columns)
    elif time is None:
        return piece
    used = {*kept, time}
    left_out = sources.left_out + tuple(label for column, label in enumerate(labels) if column not in used)
    sources = replace(sources, coordinates=tuple(labels[column] for column in kept), left_out=left_out)
    return replace(piece, points=piece.points[..., kept], sources=sources)
