"""From a list of files to the input of one sweep."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from shlex import quote

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike
from keeptrack._util.formats import leading_bytes, refuse_foreign
from keeptrack.sweep.checks import at
from keeptrack.sweep.readers.arrays import read_netcdf, read_numpy
from keeptrack.sweep.readers.doubts import check_coordinates
from keeptrack.sweep.readers.given import SweepInput
from keeptrack.sweep.readers.names import differing_word, parameters_in_names
from keeptrack.sweep.readers.piece import Piece, listed
from keeptrack.sweep.readers.tables import evenly_spaced, read_tables
from keeptrack.sweep.result import Sweep
from keeptrack.sweep.settings import SweepSettings
from keeptrack.sweep.storage import netcdf

Settings = SweepSettings | Mapping[str, object] | PathLike | None

_SAVE_AS = "Save its numbers as CSV, NPZ or netCDF."
_BINARY = {
    b"\x93NUMPY": "is a NumPy array. End its name in .npy.",
    b"CDF\x01": "is netCDF. End its name in .nc.",
    b"CDF\x02": "is netCDF. End its name in .nc.",
    b"\x89HDF": f"is HDF5, which sweeps read only as netCDF. If it is that, end its name in .nc. {_SAVE_AS}",
    b"PK\x03\x04": "is a ZIP archive. Unpack it, or if NumPy wrote it, end its name in .npz.",
    b"\x1f\x8b": "is compressed with gzip. Unpack it.",
}
_STEP_TOLERANCE = 1e-3


def track_files(
    paths: PathLike | Iterable[PathLike],
    settings: Settings = None,
    *,
    columns: str | Sequence[str | int] | None = None,
    time_column: str | int | None = None,
) -> Sweep:
    """What `keeptrack sweep track` does: read the files, and track what they hold.

    Parameters
    ----------
    paths, settings, columns, time_column
        As in `read_files`.
    """
    return read_files(paths, settings, columns=columns, time_column=time_column).track()


def read_files(
    paths: PathLike | Iterable[PathLike],
    settings: Settings = None,
    *,
    columns: str | Sequence[str | int] | None = None,
    time_column: str | int | None = None,
) -> SweepInput:
    """Read the runs or centroids of a sweep. Print the result to see how they were understood.

    Parameters
    ----------
    paths
        One file, or one for each run: tables, NPZ, NPY or netCDF.
    settings
        Settings, a mapping or a TOML file. The files hold trajectories if `k` is set, and else centroids.
    columns
        The coordinates, by name or by number from 1. By default, every column without another role.
    time_column
        The time's column, likewise. By default, the one that is called so.
    """
    chosen = SweepSettings.load(settings, columns=columns, time_column=time_column)
    pieces = _with_same_columns(_read_all(_distinct_files(paths), chosen), chosen)
    sampled = _are_trajectories(pieces, chosen.k)
    if chosen.columns is None:
        check_coordinates(pieces, sampled)
    values, word = _parameter_values(pieces, chosen.parameter)
    given = SweepInput(pieces, values, chosen, sampled, word)
    with given.naming_files():
        if sampled:
            _refuse_scattered_runs(pieces, values)
        if chosen.dt is None and (sampled or any(piece.labels is not None for piece in pieces)):
            chosen = SweepSettings.load(chosen, dt=_common_step(pieces, values))
    return replace(given, settings=chosen)


def _distinct_files(paths: PathLike | Iterable[PathLike]) -> list[Path]:
    if isinstance(paths, str | os.PathLike):
        paths = [paths]
    files: dict[Path, Path] = {}
    for path in map(Path, paths):
        if path.resolve() in files:
            raise InputError(f"{path} is given twice, and would count as two runs. Give each file once.")
        files[path.resolve()] = path
    if not files:
        raise InputError("No input files were given. Check the pattern that lists them.")
    return list(files.values())


def _read_all(files: list[Path], settings: SweepSettings) -> list[Piece]:
    """Solvers end their tables' names in anything or nothing, so whatever is no array is taken for text."""
    pieces, tables = [], []
    for path in files:
        refuse_foreign(path, _SAVE_AS)
        suffix = path.suffix.lower()
        if suffix in (".npz", ".npy"):
            pieces += read_numpy(path, settings)
        elif suffix in netcdf.SUFFIXES:
            pieces += read_netcdf(path, settings)
        else:
            _refuse_binary(path)
            tables.append(path)
    return pieces + read_tables(tables, settings, alone=len(files) == 1)


def _refuse_binary(path: Path) -> None:
    start = leading_bytes(path)
    for signature, message in _BINARY.items():
        if start.startswith(signature):
            raise InputError(f"{path} {message}")


def _with_same_columns(pieces: list[Piece], settings: SweepSettings) -> list[Piece]:
    """Files may list the same coordinates in different orders. Stated ones are in order already."""
    named = [piece for piece in pieces if _folded_names(piece)]
    if settings.columns is not None or not named:
        return pieces
    wanted = _folded_names(named[0])
    aligned = []
    for piece in pieces:
        names = _folded_names(piece)
        if names and sorted(names) != sorted(wanted):
            raise InputError(
                f"{piece.path} has the coordinates {listed(piece.sources.coordinates)}, but {named[0].path} "
                f"has {listed(named[0].sources.coordinates)}. Name those to use with --columns: by their "
                "numbers from 1, if only their names differ."
            )
        if names and names != wanted:
            piece = replace(piece, points=piece.points[:, [names.index(name) for name in wanted]])
        aligned.append(piece)
    return aligned


def _folded_names(piece: Piece) -> list[str]:
    """The coordinates' names for comparison between files, or none if they go by number."""
    labels = piece.sources.coordinates
    folded = [label.casefold() for label in labels]
    if all(map(str.isdecimal, labels)):
        return []
    if len(set(folded)) == len(folded):
        return folded
    return list(labels)


def _are_trajectories(pieces: list[Piece], k: int | None) -> bool:
    kinds = {piece.kind: piece.path for piece in pieces if piece.kind}
    if len(kinds) > 1:
        raise InputError(
            f"{kinds['centroids']} holds centroids, but {kinds['trajectories']} trajectories. Give one kind."
        )
    clustered = k is None or all(len(piece.points) == k for piece in pieces)
    if "centroids" in kinds and not clustered:
        raise InputError(
            f"{kinds['centroids']}: These are centroids already, and not k = {k} of them. Leave k out."
        )
    return "trajectories" in kinds or not clustered


def _parameter_values(pieces: list[Piece], word: str | None) -> tuple[list[float], str]:
    """The value of each piece, and the word that stands before those in the files' names."""
    unsaid = list(dict.fromkeys(piece.path for piece in pieces if piece.parameter is None))
    in_names = {}
    if unsaid:
        found = parameters_in_names(unsaid, word)
        in_names, word = dict(zip(unsaid, found.values, strict=True)), found.word
    values = []
    for piece in pieces:
        if piece.parameter is None:
            values.append(in_names[piece.path])
        else:
            values.append(piece.parameter)
    if not unsaid and word is None and len(set(values)) == 1:
        _refuse_rival_in_names(pieces)
    return values, word or ""


def _refuse_rival_in_names(pieces: list[Piece]) -> None:
    """rho_28.csv and rho_29.csv are not two runs at the Lorenz system's fixed beta, which both may hold."""
    paths = list(dict.fromkeys(piece.path for piece in pieces))
    if len(paths) > 1 and (word := differing_word(paths)):
        held = pieces[0].sources.parameter or "parameter"
        raise InputError(
            f"{paths[0]}: all files hold the same {held!r}, but their names differ in {word!r}. "
            f"If that is the parameter, pass --parameter {quote(word)}. "
            f"If they are runs at one value, pass --parameter {quote(held)}."
        )


def _refuse_scattered_runs(pieces: list[Piece], values: list[float]) -> None:
    for piece, value in zip(pieces, values, strict=True):
        if piece.resumes:
            raise InputError(
                f"line {piece.resumes}: {at(value)} is repeated. Keep each trajectory's rows together, "
                "or tell several runs apart by a column called 'run'."
            )


def _common_step(pieces: list[Piece], values: list[float]) -> float | None:
    """The time between samples, if the files give it."""
    usual = None
    for piece, value in zip(pieces, values, strict=True):
        step = _step(piece, value)
        usual = usual or step
        if step and usual and not np.isclose(step, usual, rtol=_STEP_TOLERANCE, atol=0):
            raise InputError(
                f"The time step at {at(value)} is {step:g}, but elsewhere {usual:g}. Resample to one step."
            )
    return usual


def _step(piece: Piece, value: float) -> float | None:
    if piece.dt is not None or piece.times is None or piece.times.size < 2:
        return piece.dt
    if not evenly_spaced(piece.times):
        raise InputError(
            f"The samples at {at(value)} are not evenly spaced in time. "
            "Resample them, or pass --dt to treat them as even."
        )
    return float(f"{np.diff(piece.times).mean():.12g}")
