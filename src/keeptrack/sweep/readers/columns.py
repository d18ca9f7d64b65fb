"""A table's columns as numbers, and what each is for."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from keeptrack._util.delimited import Table, parse_table, read_lines
from keeptrack._util.errors import InputError
from keeptrack._util.numerals import is_gap, is_number
from keeptrack.sweep.readers.piece import AXIS, PARAMETER_NAMES, RUN_NAMES, find_column, find_columns, plain
from keeptrack.sweep.readers.solvers import as_plain_table, is_cut_short
from keeptrack.sweep.settings import SweepSettings

# All of these are matched against `plain` names. Times are in order of preference: T may be a temperature.
_TIMES = (
    re.compile(r"((flow|cur|physical|solution|simulation|sim) ?)?times?(( | ?/ ?)(s|sec|ms))?"),
    re.compile(r"t(( | ?/ ?)(s|sec|ms))?"),
)
_COUNTER = re.compile(r"sample|(time ?)?step|(time )?iter(ation)?|frame|snapshot")
_RUN = re.compile(rf"({'|'.join(RUN_NAMES)}|trajectory)( ?id)?")
_LABEL = re.compile(r"|(input )?label|(track|cluster|centroid)( ?id)?|id|k|name|index|row|unnamed: \d+")
_BOOKKEEPING = re.compile(
    r"delta time|iters per timestep|(inner|outer) iter|time step|(wall|cpu|elapsed|run) ?(time|clock)"
)
_REMARKS = re.compile(r"(note|remark|comment)s?")
_SU2_COUNTERS = {"Time_Iter", "Inner_Iter", "Outer_Iter", "Cur_Time", "Iteration"}
_SU2_WALL_CLOCKS = {"Time(sec)", "Time(min)"}
_LIKELY_NAMES = (*PARAMETER_NAMES, "time", "t", "x", "flow-time")


@dataclass(frozen=True, eq=False)
class Columns:
    """A column goes by its label: its name, or its number from 1 where it has none of its own."""

    path: Path
    labels: list[str]
    numbers: pd.DataFrame
    """The columns that could have a role, indexed by the line of the file."""
    free: list[str]
    """Those to which neither the user nor their name gives a role: the parameter and the coordinates."""
    stated: list[str]
    """The coordinates that the user named."""
    parameter: str | None
    """The column that the user named for it."""
    time: str | None
    clock: str | None
    """What orders the samples: the time, or else a counter."""
    run: str | None
    unused_lines: list[str]


def read_columns(path: Path, settings: SweepSettings) -> Columns:
    table, unused_lines = _read(path, settings)
    names, labels = [plain(name) for name in table.header], _labels(table.header)
    stated, time, parameter = _stated_columns(table, settings)
    free = [column for column in range(len(names)) if column not in (*stated, time, parameter)]
    if _SU2_COUNTERS.intersection(table.header):
        free = [column for column in free if table.header[column] not in _SU2_WALL_CLOCKS]
    if time is None:
        time = _time_column(table, names, free)

    def first_called(pattern: re.Pattern[str]) -> int | None:
        called = (column for column in free if pattern.fullmatch(names[column]))
        return next((column for column in called if not _holds_fractions(table, column)), None)

    clock, run = first_called(_COUNTER) if time is None else time, first_called(_RUN)
    free = [column for column in free if column != time and _holds_data(table, names, column)]
    if stated:
        free = [column for column in free if all(map(_is_numeric, _text(table, column)))]
    _refuse_unnamed_and_text(table, [] if stated else free)

    # All at once, so that any cell can settle the decimal mark for the rest.
    used = sorted(column for column in {*free, *stated, clock, parameter} if column is not None)
    numbers = pd.DataFrame(table.numbers(used), np.array(table.lines), [labels[column] for column in used])
    if run is not None:
        numbers[labels[run]] = pd.factorize(_cells(table, run), sort=True, use_na_sentinel=False)[0]
    label: dict[int | None, str] = dict(enumerate(labels))
    return Columns(
        path=path,
        labels=labels,
        numbers=numbers,
        free=[labels[column] for column in free],
        stated=[labels[column] for column in stated],
        parameter=label.get(parameter),
        time=label.get(time),
        clock=label.get(clock),
        run=label.get(run),
        unused_lines=unused_lines,
    )


def _read(path: Path, settings: SweepSettings) -> tuple[Table, list[str]]:
    """The table, and those of its lines that the user might have expected to count."""
    lines, unused = read_lines(path), []
    if settings.k is not None and is_cut_short(lines):
        unused.append(f"line {len(lines)} of {path}, which is cut short")
        lines.pop()
    stated = [name for name in (settings.parameter, settings.time_column, *(settings.columns or ())) if name]
    likely = [*_LIKELY_NAMES, *(name for name in stated if not is_number(name))]
    table = parse_table(path, as_plain_table(path, lines), likely)
    if table.units_line is not None:
        unused.append(f"the units on line {table.units_line}")
    _refuse_numbered_header(table)
    return table, unused


def _labels(header: list[str]) -> list[str]:
    """What to call each column, such that `--columns` understands it."""
    uses = Counter(header)
    usable = [uses[name] == 1 and "," not in name and name.isprintable() for name in header]
    return [name if name and usable[index] else str(index + 1) for index, name in enumerate(header)]


def _stated_columns(table: Table, settings: SweepSettings) -> tuple[list[int], int | None, int | None]:
    """The coordinates, the time and the parameter, as far as the user names them."""
    coordinates = find_columns(table.path, table.header, settings.columns or ())
    time = parameter = None
    if settings.time_column:
        time = find_column(table.path, table.header, settings.time_column)
    if settings.parameter:
        with suppress(InputError):  # The files' names may hold it.
            parameter = find_column(table.path, table.header, settings.parameter)
    taken = [column for column in (*coordinates, time, parameter) if column is not None]
    if len(set(taken)) < len(taken):
        raise InputError(
            f"{table.path}: one column is given two roles. "
            "Name different columns in --columns, --time-column and --parameter."
        )
    return coordinates, time, parameter


def _time_column(table: Table, names: list[str], free: list[int]) -> int | None:
    for pattern in _TIMES:
        found = [column for column in free if pattern.fullmatch(names[column])]
        found = [column for column in found if table.header[column].startswith("t")] or found
        if len(found) > 1:
            numbers = " or ".join(str(column + 1) for column in found)
            raise InputError(
                f"{table.path} has several columns of times. Choose with --time-column {numbers}."
            )
        if found:
            return found[0]
    return None


def _text(table: Table, column: int) -> list[str]:
    return [row[column] for row in table.rows]


def _cells(table: Table, column: int) -> pd.Series:
    return pd.Series(_text(table, column) if table.values is None else table.values[:, column])


def _is_numeric(cell: str) -> bool:
    return is_number(cell) or is_gap(cell)


def _holds_fractions(table: Table, column: int) -> bool:
    """If it does, k is an energy and not a cluster's number."""
    numbers = pd.to_numeric(_cells(table, column).replace(",", ".", regex=True), errors="coerce")
    return bool((numbers % 1 > 0).any())


def _holds_data(table: Table, names: list[str], column: int) -> bool:
    """Whether a column does more than count, name or remark on the rows."""
    name = names[column]
    if not any(names) or AXIS.fullmatch(name):
        return True
    if _BOOKKEEPING.fullmatch(name):
        return False
    if any(pattern.fullmatch(name) for pattern in (_LABEL, _COUNTER, _RUN)):
        return _holds_fractions(table, column)
    if table.values is not None or re.search(r"\d", "".join(_text(table, column))):
        return True
    # Missing numbers are not words.
    return all(map(is_gap, _text(table, column))) and not _REMARKS.fullmatch(name)


def _refuse_numbered_header(table: Table) -> None:
    """pandas heads the columns of an array 0, 1, 2 …, which could also be a point."""
    counts = table.rows[0] == list(map(str, range(len(table.header))))
    decimals = len(table.rows) > 1 and all("." in cell for cell in table.rows[1])
    if counts and decimals and not any(table.header) and table.delimiter == ",":
        raise InputError(
            f"{table.path}, line {table.lines[0]} could hold the columns' names or a point. "
            "If they are names, put words in their place; if not, add a line of names above it."
        )


def _refuse_unnamed_and_text(table: Table, columns: list[int]) -> None:
    advice = "Name the coordinates with --columns, by their names or their numbers from 1."
    for column in columns:
        if any(table.header) and not table.header[column]:
            raise InputError(f"{table.path}: column {column + 1} holds numbers but has no name. {advice}")
        if not any(map(_is_numeric, _text(table, column))):
            raise InputError(f"{table.locate(0, column)} is not a number, nor are those below it. {advice}")
