"""CSV in long form: a parameter column, then coordinates."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from keeptrack._util.delimited import Table, read_table
from keeptrack._util.errors import InputError
from keeptrack.sweep.checks import at
from keeptrack.sweep.readers.piece import PARAMETER_NAMES, TIME_NAMES, Kind, Piece
from keeptrack.sweep.types import Floats, Indices

_CLOCK_NAMES = (*TIME_NAMES, "sample", "step")
_IGNORED = re.compile(r"|(input_)?label|(track|cluster|centroid)([_ ]?id)?|id|k|name|index|row|unnamed: \d+")
_COORDINATE = re.compile(r"[xyz]_?\d*")
_UNIT = re.compile(r"\s*[(\[].*[)\]]$")
_ADVICE = "Name the parameter's column with --parameter, or call it 'parameter'."


def read_csv(path: Path, parameter: str | None, alone: bool) -> list[Piece]:
    """`alone` says that this is the only file, so that the parameter must be one of its columns."""
    table = read_table(path, [parameter] if parameter else [*PARAMETER_NAMES, "x"])
    table = replace(table, header=list(map(_plain, table.header)))
    names = table.header
    key = _stated_column(table, parameter) if parameter else _parameter_column(table, alone)
    columns = [column for column in _candidates(table) if column != key]
    if not columns:
        raise InputError(f"{path} has no coordinates. Give a parameter column, then one for each coordinate.")
    if all(_COORDINATE.fullmatch(names[column]) for column in columns):
        columns.sort(key=lambda column: (len(names[column]), names[column]))
    clock = table.find(*(name for name in _CLOCK_NAMES if key is None or name != names[key]))

    # Read together, so that any cell can settle the decimal mark for all.
    extras = [column for column in (key, clock) if column is not None]
    numbers = table.numbers(columns + extras)
    points = numbers[:, : len(columns)]
    values = np.zeros(len(points)) if key is None else numbers[:, len(columns)]
    if np.isnan(values).any():
        line = table.lines[np.isnan(values).argmax()]
        raise InputError(f"{path}, line {line} has no parameter value. Give one on every row.")

    ticks = np.arange(len(points), dtype=float) if clock is None else numbers[:, -1]
    kind: Kind | None = None if clock is None else "trajectories"
    coordinates = tuple(names[column] for column in columns if names[column])
    order = np.lexsort((ticks, values))
    pieces = []
    for rows in np.split(order, np.flatnonzero(values[order][1:] != values[order][:-1]) + 1):
        value = None if key is None else float(values[rows[0]])
        if clock is not None:
            _check_ticks(table, rows, ticks[rows], value)
        times = ticks[rows] if clock is not None and names[clock] in TIME_NAMES else None
        resumes = _second_block(table, rows) if clock is None else None
        pieces.append(
            Piece(path, value, points[rows], kind, times=times, columns=coordinates, resumes=resumes)
        )
    return pieces


def _plain(name: str) -> str:
    return _UNIT.sub("", name).strip().casefold()


def _candidates(table: Table) -> list[int]:
    """The columns that do not just count, name or remark on the rows."""
    named = any(table.header)
    return [
        column
        for column, name in enumerate(table.header)
        if not (named and (name in _CLOCK_NAMES or _IGNORED.fullmatch(name) or table.is_prose(column)))
    ]


def _stated_column(table: Table, parameter: str) -> int:
    column = table.find(_plain(parameter))
    if column is None:
        raise InputError(
            f"{table.path} has no column {parameter!r}, only {', '.join(table.header)}. {_ADVICE}"
        )
    return column


def _parameter_column(table: Table, alone: bool) -> int | None:
    """The column called so, or the first, or the only one besides x, y and z, if its values repeat."""
    names, total = table.header, len(table.rows)
    columns = _candidates(table)
    distinct = {column: len({row[column] for row in table.rows}) for column in {0, *columns}}
    options = [column for column in columns if names[column] in PARAMETER_NAMES]
    others = [column for column in columns if not _COORDINATE.fullmatch(names[column])]
    if others and (others[0] == columns[0] or (len(others) == 1 and distinct[others[0]] <= total / 2)):
        options.append(others[0])
    if not options and alone and names[0] in ("k", "t"):  # A stiffness or a temperature, for once.
        options = [0]
    key = min(options, key=distinct.__getitem__, default=None)
    if key is not None and (names[key] in PARAMETER_NAMES or distinct[key] == 1):
        return key
    if not alone and (key is None or distinct[key] > total / 2):
        return None
    unrivalled = all(distinct[column] in (1, total) for column in others)
    if alone and key is not None and (distinct[key] < total or unrivalled):
        return key
    raise InputError(f"{table.path}: it is not clear which column is the parameter. {_ADVICE}")


def _second_block(table: Table, rows: Indices) -> int | None:
    """The line on which these rows are taken up again, unless they form one block or are all apart."""
    apart = np.diff(rows) > 1
    return table.lines[rows[apart.argmax() + 1]] if apart.any() and not apart.all() else None


def _check_ticks(table: Table, rows: Indices, ticks: Floats, value: float | None) -> None:
    faults = ~np.isfinite(ticks)
    faults[1:] |= ticks[1:] == ticks[:-1]
    if faults.any():
        line = table.lines[rows[faults.argmax()]]
        where = "" if value is None else f" at {at(value)}"
        raise InputError(
            f"{table.path}, line {line}: the time is missing or repeated{where}. "
            "Give each parameter value once, and each sample its own time."
        )
