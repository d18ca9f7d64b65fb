"""What each column of a table is for, as far as the user and the column's name say."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from keeptrack._util.delimited import Table
from keeptrack._util.errors import InputError
from keeptrack._util.numerals import is_gap, is_number
from keeptrack.sweep.readers.piece import (
    PARAMETER_NAMES,
    RUN_NAMES,
    TIME_NAMES,
    find_column,
    find_columns,
    plain,
)
from keeptrack.sweep.settings import SweepSettings

# All of these are matched against `plain` names. Times are in order of preference: T may be a temperature.
_TIMES = (
    re.compile(r"((flow|cur|physical|solution|simulation|sim) ?)?times?(( | ?/ ?)(s|sec|ms))?"),
    re.compile(r"t(( | ?/ ?)(s|sec|ms))?"),
)
_COUNTERS = ("sample", "step", "time step", "timestep", "time iter", "iteration", "iter", "frame", "snapshot")
_RUN = re.compile(rf"({'|'.join(RUN_NAMES)}|trajectory)( ?id)?")
_LABEL = re.compile(r"|(input )?label|(track|cluster|centroid)( ?id)?|id|k|name|index|row|unnamed: \d+")
_REMARKS = re.compile(r"(note|remark|comment)s?")
_SOLVER_STATE = ("delta time", "iters per timestep", "inner iter", "outer iter", "time step")
AXIS = re.compile(r"[xyz] ?\d*")
MEASURE = re.compile(
    r"(.* )?(count|size|weight|population|members|points|samples|probability|prob|share|fraction|frequency"
    r"|occupancy|inertia|sse|variance|std|radius|score|silhouette)s?"
)
"""What tables of centroids say about each cluster, beside where it is."""

LIKELY_NAMES = (*PARAMETER_NAMES, *TIME_NAMES, "x", "flow-time")


@dataclass(frozen=True)
class Roles:
    """Indices of columns. Any that is not among them is left out."""

    coordinates: list[int]
    """One of these may yet turn out to be the parameter."""
    parameter_options: list[int]
    time: int | None
    counter: int | None
    """It orders the samples where there is no time."""
    run: int | None


def column_labels(table: Table) -> list[str]:
    """What to call each column, such that `--columns` understands it: its name, or else its number."""
    uses = Counter(table.header)
    labels = []
    for number, name in enumerate(table.header, start=1):
        usable = name and uses[name] == 1 and "," not in name and name.isprintable()
        labels.append(name if usable else str(number))
    return labels


def assign_roles(table: Table, settings: SweepSettings, alone: bool) -> Roles:
    """`alone` says that this is the sweep's only file."""
    names = [plain(name) for name in table.header]
    stated = find_columns(table.path, table.header, settings.columns or ())
    time = parameter = None
    if settings.time_column:
        time = find_column(table.path, table.header, settings.time_column)
    if settings.parameter:
        with suppress(InputError):  # The files' names may hold it.
            parameter = find_column(table.path, table.header, settings.parameter)
    taken = [column for column in (*stated, time, parameter) if column is not None]
    if len(set(taken)) < len(taken):
        raise InputError(
            f"{table.path}: one column is given two roles. "
            "Name different columns in --columns, --time-column and --parameter."
        )

    free = [column for column in range(len(names)) if column not in taken]
    if time is None:
        time = _time_column(table, names, free)
    free = [column for column in free if column != time]
    counters = [column for column in free if names[column] in _COUNTERS and _only_labels(table, column)]
    runs = [column for column in free if _RUN.fullmatch(names[column]) and _only_labels(table, column)]
    data = [column for column in free if column not in counters + runs and _holds_data(table, names, column)]

    options = []
    if parameter is not None:
        options = [parameter]
    elif not settings.parameter:
        options = _parameter_options(table, names, sorted(data + stated), stated, alone)
        if not options and alone and names[0] in ("k", "t") and _is_stiffness_or_temperature(table, taken):
            options = [0]
            if time == 0:
                time = None
    if all(AXIS.fullmatch(names[column]) for column in data if column not in options):
        data.sort(key=lambda column: (len(names[column]), names[column]))
    return Roles(stated or data, options, time, next(iter(counters), None), next(iter(runs), None))


def _time_column(table: Table, names: list[str], free: list[int]) -> int | None:
    for pattern in _TIMES:
        found = [column for column in free if pattern.fullmatch(names[column])]
        in_lower_case = [column for column in found if table.header[column].startswith("t")]
        if len(found) > 1 and len(in_lower_case) != 1:
            numbers = " or ".join(str(column + 1) for column in found)
            raise InputError(
                f"{table.path} has several columns of times. Choose with --time-column {numbers}."
            )
        if found:
            return (in_lower_case or found)[0]
    return None


def _only_labels(table: Table, column: int) -> bool:
    """Whether a column holds no fraction. If it does, k is an energy and not a cluster's number."""
    if table.values is not None:
        return np.array_equal(table.values[:, column], table.values[:, column].round(), equal_nan=True)
    cells = {row[column] for row in table.rows}
    return not any(is_number(cell) and not _is_whole(cell) for cell in cells if not cell.isdecimal())


def _is_whole(cell: str) -> bool:
    try:
        return float(cell.replace(",", ".")).is_integer()
    except ValueError:
        return False


def _holds_data(table: Table, names: list[str], column: int) -> bool:
    """Whether a column does more than count, name or remark on the rows."""
    name = names[column]
    if not any(names) or AXIS.fullmatch(name):
        return True
    if name in _SOLVER_STATE:
        return False
    if _LABEL.fullmatch(name):
        return not _only_labels(table, column)
    cells = [row[column] for row in table.rows]
    if table.values is not None or any(character.isdigit() for cell in cells for character in cell):
        return True
    return all(map(is_gap, cells)) and not _REMARKS.fullmatch(name)  # Missing numbers are not words.


def _parameter_options(
    table: Table, names: list[str], data: list[int], stated: list[int], alone: bool
) -> list[int]:
    """The columns called so, and then the first column or the only one besides x, y and z."""
    options = [column for column in data if names[column] in PARAMETER_NAMES]
    others = [column for column in data if not AXIS.fullmatch(names[column])]
    if alone:
        others = [column for column in others if column not in stated]
    if others and (others[0] == data[0] or len(others) == 1):
        name = names[others[0]]
        is_component = name.endswith((" x", " xx"))
        if not is_component and not (MEASURE.fullmatch(name) and others[0] != data[0]):
            options.append(others[0])
    return [column for column in options if column not in stated and is_number(table.rows[0][column])]


def _is_stiffness_or_temperature(table: Table, taken: list[int]) -> bool:
    """Whether the first column repeats its values, as a time would not."""
    return 0 not in taken and len(np.unique(table.numbers([0]))) < len(table.lines)
