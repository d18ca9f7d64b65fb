"""Tables in long form: a row for each centroid or sample."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.sweep.checks import at
from keeptrack.sweep.readers.parameter import parameter_columns
from keeptrack.sweep.readers.piece import Piece, Sources
from keeptrack.sweep.readers.sheet import Sheet, read_sheet
from keeptrack.sweep.settings import SweepSettings
from keeptrack.sweep.types import Floats, Indices

_ROUNDING = 0.45  # Of a step. Times are often saved with few digits.
_LOST_PROBE = -1e300  # What OpenFOAM writes for a probe outside the mesh.


def read_tables(paths: list[Path], settings: SweepSettings, alone: bool) -> list[Piece]:
    """The pieces of all the tables. `alone` says that the sweep has only one file."""
    if not paths:
        return []
    sheets = [read_sheet(path, settings, alone) for path in paths]
    columns = parameter_columns(sheets, settings, alone)
    return [piece for sheet, column in zip(sheets, columns, strict=True) for piece in _pieces(sheet, column)]


def evenly_spaced(times: Floats) -> bool:
    even, step = np.linspace(times[0], times[-1], len(times), retstep=True)
    return bool(np.abs(times - even).max() < _ROUNDING * step)


def _pieces(sheet: Sheet, parameter: int | None) -> list[Piece]:
    coordinates = [column for column in sheet.roles.coordinates if column != parameter]
    if not coordinates:
        raise InputError(
            f"{sheet.path} has no coordinates. Give a column for each, and name them with --columns."
        )
    points = np.column_stack([sheet.numbers[column] for column in coordinates])
    values = np.zeros(len(points))
    if parameter is not None:
        values = sheet.numbers[parameter]
    if np.isnan(values).any():
        line = sheet.lines[np.isnan(values).argmax()]
        raise InputError(f"{sheet.path}, line {line} has no parameter value. Give one on every row.")
    sources = _sources(sheet, coordinates, parameter)

    pieces = []
    for rows in _rows_of_runs(sheet, values):
        value = None if parameter is None else float(values[rows[0]])
        piece = Piece(path=sheet.path, parameter=value, points=points[rows], sources=sources)
        _check_filled(sheet, piece, rows)
        if sheet.clock is None:
            piece = replace(piece, resumes=_second_block(sheet, rows))
        else:
            _check_clock(sheet, sheet.clock, rows, value)
            piece = replace(piece, kind="trajectories")
        if sheet.roles.time is not None:
            piece = replace(piece, times=sheet.numbers[sheet.roles.time][rows])
        pieces.append(piece)
    return pieces


def _rows_of_runs(sheet: Sheet, values: Floats) -> list[Indices]:
    """The rows of each run at each parameter value, in order of time."""
    ticks = sheet.lines if sheet.clock is None else sheet.numbers[sheet.clock]
    order = np.lexsort((ticks, sheet.runs, values))
    ends = (np.diff(values[order]) != 0) | (np.diff(sheet.runs[order]) != 0)
    return np.split(order, np.flatnonzero(ends) + 1)


def _sources(sheet: Sheet, coordinates: list[int], parameter: int | None) -> Sources:
    labels: dict[int | None, str] = dict(enumerate(sheet.labels))
    used = {*coordinates, parameter, sheet.clock, sheet.roles.run}
    left_out = [label for column, label in labels.items() if column not in used]
    if sheet.units_line is not None:
        left_out.append(f"the units on line {sheet.units_line}")
    return Sources(
        coordinates=tuple(labels[column] for column in coordinates),
        parameter=labels.get(parameter),
        time=labels.get(sheet.clock),
        run=labels.get(sheet.roles.run),
        left_out=tuple(left_out),
    )


def _second_block(sheet: Sheet, rows: Indices) -> int | None:
    """The line on which these rows are taken up again, unless they form one block or are all apart."""
    apart = np.diff(rows) > 1
    if apart.all() or not apart.any():
        return None
    return int(sheet.lines[rows[apart.argmax() + 1]])


def _where(value: float | None) -> str:
    if value is None:
        return ""
    return f" at {at(value)}"


def _check_filled(sheet: Sheet, piece: Piece, rows: Indices) -> None:
    gaps = np.argwhere(~np.isfinite(piece.points) | (piece.points == _LOST_PROBE))
    if gaps.size:
        row, column = gaps[0]
        raise InputError(
            f"{sheet.path}, line {sheet.lines[rows[row]]}: column {piece.sources.coordinates[column]!r} is "
            f"empty, NaN or infinite{_where(piece.parameter)}. Correct the line or remove it. "
            "To do without the column, name the others with --columns."
        )


def _check_clock(sheet: Sheet, clock: int, rows: Indices, value: float | None) -> None:
    """Sorting by a column that is no clock would scramble the samples."""
    ticks, label = sheet.numbers[clock][rows], sheet.labels[clock]
    other_role = f"If {label!r} is no time, give it to --parameter or list it in --columns."
    faults = ~np.isfinite(ticks)
    faults[1:] |= ticks[1:] == ticks[:-1]
    if faults.any():
        raise InputError(
            f"{sheet.path}, line {sheet.lines[rows[faults.argmax()]]}: the time is missing or repeated"
            f"{_where(value)}. Tell several runs apart by a column called 'run', or remove the rows that a "
            f"restart wrote twice. {other_role}"
        )
    directions = np.unique(np.sign(np.diff(rows)))
    if len(directions) > 1 and not evenly_spaced(ticks):
        raise InputError(
            f"{sheet.path}: {label!r} goes up and down, and is not evenly spaced. "
            f"If it is the time, sort the rows by it. {other_role}"
        )
