"""From a list of files to the input of one sweep."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike
from keeptrack._util.formats import leading_bytes, refuse_foreign
from keeptrack._util.settings import Given
from keeptrack.sweep.readers.arrays import read_netcdf, read_numpy
from keeptrack.sweep.readers.doubts import check_coordinates
from keeptrack.sweep.readers.given import SweepInput
from keeptrack.sweep.readers.names import choices, parameter_options, values_in_names
from keeptrack.sweep.readers.piece import Piece, listed
from keeptrack.sweep.readers.steps import at_one_step
from keeptrack.sweep.readers.tables import read_tables
from keeptrack.sweep.result import Sweep
from keeptrack.sweep.settings import SweepSettings
from keeptrack.sweep.storage import netcdf

_SAVE_AS = "Save its numbers as CSV, NPZ or netCDF."
_NUMPY_SIGNATURES = (b"\x93NUMPY", b"PK")
_PLAIN_HDF5 = (".h5", ".hdf5")


def track_files(
    paths: PathLike | Iterable[PathLike],
    settings: Given = None,
    *,
    columns: str | Sequence[str | int] | None = None,
    time_column: str | int | None = None,
    values: Sequence[float] | None = None,
) -> Sweep:
    """What `keeptrack sweep track` does: read the files, and track what they hold.

    Parameters
    ----------
    paths, settings, columns, time_column, values
        As in `read_files`.
    """
    return read_files(paths, settings, columns=columns, time_column=time_column, values=values).track()


def read_files(
    paths: PathLike | Iterable[PathLike],
    settings: Given = None,
    *,
    columns: str | Sequence[str | int] | None = None,
    time_column: str | int | None = None,
    values: Sequence[float] | None = None,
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
    values
        The parameter value of each file, in the order of `paths`. By default, what it or its name holds.
    """
    chosen = SweepSettings.load(settings, columns=columns, time_column=time_column, values=values)
    files = _distinct_files(paths)
    pieces = _with_same_columns(_read_all(files, chosen), chosen)
    sampled = _are_trajectories(pieces, chosen.k)
    pieces, source = _with_values(pieces, files, chosen)
    if chosen.columns is None:
        check_coordinates(pieces, sampled)
    resampled = False
    if sampled or any(piece.labels is not None for piece in pieces):
        pieces, dt, resampled = at_one_step(pieces, chosen.dt)
        chosen = SweepSettings.load(chosen, dt=dt)
    return SweepInput(pieces, chosen, sampled, source, resampled)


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
    """Solvers end their tables' names in anything or nothing, so a file's first bytes tell its format."""
    pieces, tables = [], []
    for path in files:
        refuse_foreign(path, _SAVE_AS)
        start = leading_bytes(path)
        if path.suffix.lower() in _PLAIN_HDF5:
            raise InputError(f"{path} is HDF5, which sweeps read only as netCDF, ending in .nc. {_SAVE_AS}")
        if start.startswith(_NUMPY_SIGNATURES):
            pieces += read_numpy(path, settings)
        elif start.startswith(b"\x89HDF") or path.suffix.lower() in netcdf.SUFFIXES:
            pieces += read_netcdf(path, settings)
        else:
            tables.append(path)
    return pieces + read_tables(tables, settings)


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
    return folded if len(set(folded)) == len(folded) else list(labels)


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


def _with_values(pieces: list[Piece], files: list[Path], settings: SweepSettings) -> tuple[list[Piece], str]:
    """The pieces, each with its parameter value, and what gave those that their files do not hold."""
    unsaid = list(dict.fromkeys(piece.path for piece in pieces if piece.parameter is None))
    if settings.values is not None:
        values, source = _stated_values(pieces, files, settings.values), "--values"
    elif unsaid:
        numbers = values_in_names(unsaid, settings.parameter)
        values = dict(zip(unsaid, numbers.values, strict=True))
        source = f"{numbers.word or 'the number'} in the files' names"
        if numbers.has_hyphen:
            source += " (the dash read as a hyphen, not a minus sign)"
    else:
        if settings.parameter is None:
            _refuse_fixed_parameter(pieces, files)
        return pieces, ""
    return [replace(piece, parameter=values.get(piece.path, piece.parameter)) for piece in pieces], source


def _stated_values(pieces: list[Piece], files: list[Path], values: Sequence[float]) -> dict[Path, float]:
    if len(values) != len(files):
        raise InputError(f"--values has {len(values)} values for {len(files)} files. Give one for each file.")
    held: dict[Path, float | None] = {}
    for piece in pieces:
        if held.setdefault(piece.path, piece.parameter) != piece.parameter:
            raise InputError(f"{piece.path} holds several parameter values of its own. Leave out --values.")
    return dict(zip(files, values, strict=True))


def _refuse_fixed_parameter(pieces: list[Piece], files: list[Path]) -> None:
    """rho_28.csv and rho_29.csv are not two runs at the Lorenz system's fixed beta, which both may hold."""
    if len(files) == 1 or len({piece.parameter for piece in pieces}) > 1:
        return
    if words := [numbers.word for numbers in parameter_options(files) if numbers.word]:
        held = pieces[0].sources.parameter or "parameter"
        raise InputError(
            f"{files[0]}: all files hold the same {held!r}, but their names differ in {words[0]!r}. "
            f"{choices([*words, held])}"
        )
