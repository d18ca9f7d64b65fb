"""Which column of a table is the parameter, where the user has not said."""

from shlex import quote

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.sweep.readers.piece import PARAMETER_NAMES, plain
from keeptrack.sweep.readers.roles import AXIS
from keeptrack.sweep.readers.sheet import Sheet
from keeptrack.sweep.settings import SweepSettings


def parameter_columns(sheets: list[Sheet], settings: SweepSettings, alone: bool) -> list[int | None]:
    """For each sheet its parameter's column, or None if the value must come from the file's name."""
    if settings.parameter:
        return [_last_option(sheet) for sheet in sheets]
    called = [_called_parameter(sheet) for sheet in sheets]
    if alone and called[0] is not None and _distinct(sheets[0], called[0]) == 1:
        _refuse_rival(sheets[0])
    if any(column is not None for column in called):
        return called
    if not alone:
        return _among_several(sheets)
    if settings.k is None and sheets[0].clock is None:
        return [_among_centroids(sheets[0])]
    return [_among_samples(sheets[0])]


def _called_parameter(sheet: Sheet) -> int | None:
    """A column with the parameter's name, unless it changes on every row: beta may be an angle."""
    for column in sheet.roles.parameter_options:
        repeats = _distinct(sheet, column) <= max(1, len(sheet.lines) / 2)
        if plain(sheet.labels[column]) in PARAMETER_NAMES and repeats:
            return column
    return None


def _refuse_rival(sheet: Sheet) -> None:
    """A table may list the Lorenz system's fixed beta beside the rho that is swept."""
    for column in _besides_axes(sheet):
        if _distinct(sheet, column) > 1 and _in_blocks(sheet, column):
            raise _unclear(sheet, column)


def _among_several(sheets: list[Sheet]) -> list[int | None]:
    """A column that is constant in each file and differs between them."""
    options = [(sheet, column) for sheet in sheets if (column := _last_option(sheet)) is not None]
    if len(options) < len(sheets) or not all(_in_blocks(sheet, column) for sheet, column in options):
        return [None] * len(sheets)
    if any(_distinct(sheet, column) > 1 for sheet, column in options):
        raise _unclear(*options[0])
    values = {sheet.numbers[column][0] for sheet, column in options}
    if len(values) > 1:
        return [column for _, column in options]
    if options[0][1] == 0 and values != {0}:
        raise _unclear(*options[0])
    return [None] * len(sheets)


def _among_samples(sheet: Sheet) -> int | None:
    """The column that sorts the rows into runs. A file without one holds a single run."""
    for column in sheet.roles.parameter_options:
        if _sorts_rows(sheet, column):
            return column
    others = [column for column in _besides_axes(sheet) if _distinct(sheet, column) > 1]
    sorting = [column for column in others if _sorts_rows(sheet, column)]
    if len(sorting) == 1 and _times_repeat(sheet):
        return sorting[0]
    if sorting:
        raise _unclear(sheet, sorting[0])
    return None


def _among_centroids(sheet: Sheet) -> int:
    """The option with the fewest values, if they repeat or if no other column's do."""
    rows = len(sheet.lines)
    column = min(sheet.roles.parameter_options, key=lambda option: _distinct(sheet, option), default=None)
    rivals = [other for other in _besides_axes(sheet) if 1 < _distinct(sheet, other) < rows]
    if column is None:
        raise _unclear(sheet, None)
    called = plain(sheet.labels[column]) in PARAMETER_NAMES
    rivals = [other for other in rivals if other != column]
    if not called and rivals and not _sorts_rows(sheet, column):
        raise _unclear(sheet, min(rivals, key=lambda other: _distinct(sheet, other)))
    for other in rivals:
        if not called and _in_blocks(sheet, other) and not _in_blocks(sheet, column):
            raise _unclear(sheet, other)
    return column


def _last_option(sheet: Sheet) -> int | None:
    return next(reversed(sheet.roles.parameter_options), None)


def _besides_axes(sheet: Sheet) -> list[int]:
    return [column for column in sheet.roles.coordinates if not AXIS.fullmatch(plain(sheet.labels[column]))]


def _distinct(sheet: Sheet, column: int) -> int:
    return len(np.unique(sheet.numbers[column]))


def _in_blocks(sheet: Sheet, column: int) -> bool:
    """Whether a column is constant, or holds each of its values on several rows that lie together."""
    counts = np.unique(sheet.numbers[column], return_counts=True)[1]
    changes = np.count_nonzero(np.diff(sheet.numbers[column]))
    return changes == 0 or (changes == len(counts) - 1 and counts.min() > 1)


def _sorts_rows(sheet: Sheet, column: int) -> bool:
    """Whether each value is on several rows. A periodic signal's are too, but then no time repeats."""
    if _in_blocks(sheet, column):
        return True
    counts = np.unique(sheet.numbers[column], return_counts=True)[1]
    return counts.min() > 1 and (sheet.clock is None or _times_repeat(sheet))


def _times_repeat(sheet: Sheet) -> bool:
    """Whether one run has a time twice, so that some column must tell its rows apart."""
    if sheet.clock is None:
        return False
    moments = np.column_stack([sheet.runs, sheet.numbers[sheet.clock]])
    return len(np.unique(moments, axis=0)) < len(moments)


def _unclear(sheet: Sheet, suspect: int | None) -> InputError:
    advice = "Name its column with --parameter, or call it 'parameter'."
    if suspect is not None:
        advice = (
            f"If it is {sheet.labels[suspect]!r}, pass --parameter {quote(sheet.labels[suspect])}. "
            "If not, give --parameter the right column, or the word before the value in the files' names."
        )
    return InputError(f"{sheet.path}: it is not clear which column is the parameter. {advice}")
