"""A table's columns as numbers, with their roles."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from keeptrack._util.delimited import Table, read_table
from keeptrack._util.errors import InputError
from keeptrack._util.numerals import is_gap, is_number
from keeptrack.sweep.readers.roles import LIKELY_NAMES, Roles, assign_roles, column_labels
from keeptrack.sweep.readers.solvers import with_time_named, with_vectors_apart
from keeptrack.sweep.settings import SweepSettings
from keeptrack.sweep.types import Floats, Indices


@dataclass(frozen=True, eq=False)
class Sheet:
    path: Path
    labels: list[str]
    """What each column is called."""
    roles: Roles
    numbers: dict[int, Floats]
    """The columns that have a role."""
    clock: int | None
    """The column that orders the samples."""
    runs: Indices
    """A number for each row, which differs from run to run."""
    lines: Indices
    units_line: int | None


def read_sheet(path: Path, settings: SweepSettings, alone: bool) -> Sheet:
    """`alone` says that this is the sweep's only file."""
    stated = [name for name in (settings.parameter, settings.time_column, *(settings.columns or ())) if name]
    table = read_table(path, [*LIKELY_NAMES, *(name for name in stated if not is_number(name))])
    _refuse_numbered_header(table)
    table = with_vectors_apart(with_time_named(table))
    roles = assign_roles(table, settings, alone)
    if settings.columns is None:
        _refuse_unnamed_and_text(table, roles)

    clock = roles.counter if roles.time is None else roles.time
    wanted = {*roles.coordinates, *roles.parameter_options, clock}
    columns = [column for column in range(len(table.header)) if column in wanted]
    values = table.numbers(columns)  # Together, so that any cell can settle the decimal mark for all.
    numbers = dict(zip(columns, values.T, strict=True))
    labels, lines = column_labels(table), np.array(table.lines)
    return Sheet(path, labels, roles, numbers, clock, _runs(table, roles.run), lines, table.units_line)


def _runs(table: Table, column: int | None) -> Indices:
    if column is None:
        return np.zeros(len(table.lines), np.intp)
    if table.values is not None:
        return np.unique(table.values[:, column], return_inverse=True)[1]
    return np.unique([row[column] for row in table.rows], return_inverse=True)[1]


def _refuse_numbered_header(table: Table) -> None:
    """pandas heads the columns of an array 0, 1, 2 …, which could also be a point."""
    counts = table.rows[0] == list(map(str, range(len(table.header))))
    decimals = len(table.rows) > 1 and all("." in cell for cell in table.rows[1])
    if counts and decimals and not any(table.header) and table.delimiter == ",":
        raise InputError(
            f"{table.path}, line {table.lines[0]} could hold the columns' names or a point. "
            "If they are names, put words in their place; if not, add a line of names above it."
        )


def _refuse_unnamed_and_text(table: Table, roles: Roles) -> None:
    advice = "Name the coordinates with --columns, by their names or their numbers from 1."
    for column in roles.coordinates:
        if any(table.header) and not table.header[column]:
            raise InputError(f"{table.path}: column {column + 1} holds numbers but has no name. {advice}")
        if not any(is_number(row[column]) or is_gap(row[column]) for row in table.rows):
            raise InputError(f"{table.locate(0, column)} is not a number, nor are those below it. {advice}")
