"""Tracking what is in files: CSV, NPZ or netCDF, in one file or one for each parameter value."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike
from keeptrack.sweep.build import cluster, match
from keeptrack.sweep.checks import at
from keeptrack.sweep.readers.arrays import read_netcdf, read_numpy
from keeptrack.sweep.readers.names import parameters_in_names
from keeptrack.sweep.readers.piece import Piece
from keeptrack.sweep.readers.tables import read_csv
from keeptrack.sweep.result import Sweep
from keeptrack.sweep.settings import SweepSettings
from keeptrack.sweep.storage import netcdf

_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".dat")


def track_files(
    paths: PathLike | Iterable[PathLike], settings: SweepSettings | Mapping[str, Any] | PathLike | None = None
) -> Sweep:
    """What `keeptrack sweep track` does. The files hold trajectories if `k` is set, and else centroids."""
    chosen = SweepSettings.load(settings)
    files = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]
    if not files:
        raise InputError("No input files were given. Check the pattern that lists them.")
    pieces = [piece for path in files for piece in _read(path, chosen.parameter, alone=len(files) == 1)]
    pieces = _with_same_columns(pieces)
    unsaid = [piece.path for piece in pieces if piece.parameter is None]
    named = dict(zip(unsaid, parameters_in_names(unsaid), strict=True)) if unsaid else {}
    values = [named[piece.path] if piece.parameter is None else piece.parameter for piece in pieces]
    try:
        return _track(pieces, values, chosen)
    except InputError as error:
        blamed = [piece.path for piece, value in zip(pieces, values, strict=True) if _mentions(error, value)]
        origin = ", ".join(map(str, dict.fromkeys(blamed or files[:1])))
        raise InputError(f"{origin}: {error}") from None


def _read(path: Path, parameter: str | None, alone: bool) -> list[Piece]:
    suffix = path.suffix.lower()
    if suffix in _TEXT_SUFFIXES:
        return read_csv(path, parameter, alone)
    if suffix in (".npz", ".npy"):
        return read_numpy(path, parameter)
    if suffix in netcdf.SUFFIXES:
        return read_netcdf(path, parameter)
    raise InputError(f"{path} is not a .csv, .npz, .npy or .nc file. Give files in one of these formats.")


def _with_same_columns(pieces: list[Piece]) -> list[Piece]:
    """Files may list the same coordinates in different orders."""
    wanted = pieces[0].columns

    def aligned(piece: Piece) -> Piece:
        if piece.columns == wanted or sorted(piece.columns) != sorted(wanted):
            return piece
        return replace(piece, points=piece.points[:, [piece.columns.index(name) for name in wanted]])

    return [aligned(piece) for piece in pieces]


def _track(pieces: list[Piece], values: list[float], settings: SweepSettings) -> Sweep:
    points = [piece.points for piece in pieces]
    kinds = {piece.kind for piece in pieces} - {None}
    if len(kinds) > 1:
        raise InputError("Some files hold centroids and others trajectories. Give one kind.")
    labelled = [piece.labels for piece in pieces if piece.labels is not None]
    clustered = settings.k is None or all(len(given) == settings.k for given in points)
    if kinds == {"centroids"} and not clustered:
        raise InputError(f"These are centroids already, and not k = {settings.k} of them. Leave k out.")
    if settings.dt is None and (labelled or not clustered):
        settings = SweepSettings.load(settings, dt=_common_step(pieces, values))
    if kinds == {"trajectories"} or not clustered:
        for piece, value in zip(pieces, values, strict=True):
            if piece.resumes:
                raise InputError(
                    f"line {piece.resumes}: {at(value)} is repeated. Keep each trajectory's rows together, "
                    "or add a time column."
                )
        return cluster(points, values, settings)
    return match(points, values, labelled or None, settings)


def _common_step(pieces: list[Piece], values: list[float]) -> float | None:
    """The time between samples, if the files give it."""
    steps = {}
    for piece, value in zip(pieces, values, strict=True):
        if piece.dt is not None:
            steps[value] = piece.dt
        elif piece.times is not None and piece.times.size > 1:
            even, step = np.linspace(piece.times[0], piece.times[-1], len(piece.times), retstep=True)
            if not np.abs(piece.times - even).max() < 0.45 * step:  # Times are often saved rounded.
                raise InputError(
                    f"The samples at {at(value)} are not evenly spaced in time. "
                    "Resample them, or pass --dt to treat them as even."
                )
            steps[value] = float(f"{step:.12g}")
    usual = next(iter(steps.values()), None)
    for value, step in steps.items():
        if usual is not None and not np.isclose(step, usual, rtol=1e-3, atol=0):
            raise InputError(
                f"The time step at {at(value)} is {step:g}, but elsewhere {usual:g}. Resample to one step."
            )
    return usual


def _mentions(error: InputError, value: float) -> bool:
    return any(at(value) + end in str(error) for end in (" ", ","))
