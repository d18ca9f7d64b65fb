"""Tables in long form: a row for each centroid or sample."""

from pathlib import Path

import numpy as np
import pandas as pd

from keeptrack._util.errors import InputError
from keeptrack.sweep.checks import at
from keeptrack.sweep.readers.columns import Columns, read_columns
from keeptrack.sweep.readers.parameter import parameter_columns
from keeptrack.sweep.readers.piece import AXIS, Piece, Sources, plain
from keeptrack.sweep.readers.steps import evenly_spaced
from keeptrack.sweep.settings import SweepSettings

_LOST_PROBE = -1e300  # What OpenFOAM writes for a probe outside the mesh.


def read_tables(paths: list[Path], settings: SweepSettings) -> list[Piece]:
    tables = [read_columns(path, settings) for path in paths]
    parameters = parameter_columns(tables, settings) if tables else []
    if parameters == [None] and settings.parameter is None and _begins_with_parameter(tables[0], settings):
        return read_tables(paths, SweepSettings.load(settings, parameter=tables[0].labels[0]))
    pairs = zip(tables, parameters, strict=True)
    return [piece for table, parameter in pairs for piece in _pieces(table, parameter, settings)]


def _begins_with_parameter(table: Columns, settings: SweepSettings) -> bool:
    """Whether a first column k or T is a stiffness or a temperature, since nothing else parts the rows."""
    if plain(table.labels[0]) not in ("k", "t") or table.labels[0] in table.stated or table.run is not None:
        return False
    if table.clock is None:
        return settings.k is None
    return bool(table.numbers[table.clock].duplicated(keep=False).all())


def _pieces(table: Columns, parameter: str | None, settings: SweepSettings) -> list[Piece]:
    """One for each run at each parameter value."""
    sources = _sources(table, parameter)
    if parameter is not None and (lacking := table.numbers[parameter].isna()).any():
        raise InputError(
            f"{table.path}, line {lacking.idxmax()} has no parameter value. Give {parameter!r} on every row."
        )
    keys = [label for label in (parameter, table.run) if label is not None]
    runs = [rows for _, rows in table.numbers.groupby(keys)] if keys else [table.numbers]
    pieces = []
    for rows in runs:
        value = None if parameter is None else float(rows[parameter].iloc[0])
        where = "" if value is None else f" at {at(value)}"
        if table.clock is not None:
            rows = _in_order_of_time(table, rows, where)
        elif settings.k is not None and len(rows) > settings.k:
            _refuse_second_block(table, rows, where)
        piece = Piece(
            path=table.path,
            parameter=value,
            points=_points(table, rows[list(sources.coordinates)], where),
            kind=None if table.clock is None else "trajectories",
            times=None if table.time is None else rows[table.time].to_numpy(),
            sources=sources,
        )
        pieces.append(piece)
    return pieces


def _sources(table: Columns, parameter: str | None) -> Sources:
    coordinates = table.stated or [label for label in table.free if label != parameter]
    if not coordinates:
        raise InputError(
            f"{table.path} has no coordinates. Give a column for each, and name them with --columns."
        )
    if not table.stated and all(AXIS.fullmatch(plain(label)) for label in coordinates):
        coordinates.sort(key=lambda label: (len(plain(label)), plain(label)))
    used = {*coordinates, parameter, table.clock, table.run}
    left_out = [label for label in table.labels if label not in used] + table.unused_lines
    return Sources(tuple(coordinates), None, parameter, table.clock, table.run, tuple(left_out))


def _points(table: Columns, coordinates: pd.DataFrame, where: str) -> np.ndarray:
    points = np.ascontiguousarray(coordinates)
    gaps = np.argwhere(~np.isfinite(points) | (points == _LOST_PROBE))
    if gaps.size:
        row, column = gaps[0]
        raise InputError(
            f"{table.path}, line {coordinates.index[row]}: column {coordinates.columns[column]!r} is "
            f"empty, NaN or infinite{where}. Correct the line or remove it. "
            "To do without the column, name the others with --columns."
        )
    return points


def _in_order_of_time(table: Columns, rows: pd.DataFrame, where: str) -> pd.DataFrame:
    """Sorting by a column that is no clock would scramble the samples."""
    ticks = rows[table.clock].sort_values(kind="stable")
    other_role = f"If {table.clock!r} is no time, give it to --parameter or list it in --columns."
    if (faults := ~np.isfinite(ticks) | ticks.duplicated()).any():
        raise InputError(
            f"{table.path}, line {faults.idxmax()}: the time is missing or repeated{where}. Tell several "
            f"runs apart by a column called 'run', or remove rows that a restart wrote twice. {other_role}"
        )
    is_sorted = ticks.index.is_monotonic_increasing or ticks.index.is_monotonic_decreasing
    if not is_sorted and not evenly_spaced(ticks.to_numpy()):
        raise InputError(
            f"{table.path}: {table.clock!r} goes up and down, and is not evenly spaced. "
            f"If it is the time, sort the rows by it. {other_role}"
        )
    return rows.loc[ticks.index]


def _refuse_second_block(table: Columns, rows: pd.DataFrame, where: str) -> None:
    """Without times, rows that are taken up again later could be the same run or another."""
    apart = np.diff(table.numbers.index.get_indexer(rows.index)) > 1
    if apart.any() and not apart.all():
        raise InputError(
            f"{table.path}, line {rows.index[apart.argmax() + 1]}: a second block of rows{where} begins. "
            "Keep each trajectory's rows together, or tell several runs apart by a column called 'run'."
        )
