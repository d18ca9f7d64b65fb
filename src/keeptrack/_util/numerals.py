"""Numbers as people, spreadsheets and solvers write them."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from keeptrack._util.errors import InputError

# By decimal mark. Fortran writes its exponent with a D.
_NUMBER = {
    ".": re.compile(r"[+-]?([1-9]\d{0,2}([, ']\d{3})+(\.\d*)?|\d+(\.\d*)?|\.\d+)([ed][+-]?\d+)?", re.I),
    ",": re.compile(r"[+-]?([1-9]\d{0,2}([. ']\d{3})+(,\d*)?|\d+(,\d*)?|,\d+)([ed][+-]?\d+)?", re.I),
}
_TO_PLAIN = {".": str.maketrans("dD", "ee", " ',"), ",": str.maketrans("dD,", "ee.", " '.")}
_TYPOGRAPHY = str.maketrans("\u2212\u00a0\u202f\u2019", "-  '")
_MISSING = {"", "nan", "-nan", "na", "n/a", "#n/a", "null", "none"}
_INFINITE = {"inf", "+inf", "-inf", "infinity", "-infinity"}


def is_number(cell: str) -> bool:
    """Whether a cell holds a finite number, with either decimal mark."""
    plain = cell.translate(_TYPOGRAPHY)
    return any(pattern.fullmatch(plain) for pattern in _NUMBER.values())


def is_gap(cell: str) -> bool:
    """Whether a cell is empty, or says that its number is missing or infinite."""
    return cell.lower() in _MISSING or cell.lower() in _INFINITE


def to_numbers(
    cells: Sequence[str], locate: Callable[[int], str], commas_likely: bool
) -> NDArray[np.float64]:
    """The cells' values, with NaN for those that are missing.

    Parameters
    ----------
    cells
        Text. All of it must use one decimal mark.
    locate
        Says where the cell with an index is, for messages.
    commas_likely
        Whether the source suggests decimal commas, so that 1.234 may be over a thousand.
    """
    if not commas_likely:
        with suppress(ValueError):
            return np.fromiter(map(float, cells), float, len(cells))
    cells = [cell.translate(_TYPOGRAPHY) for cell in cells]
    mark = _decimal_mark(cells, locate, commas_likely)
    values = np.empty(len(cells))
    for index, cell in enumerate(cells):
        if _NUMBER[mark].fullmatch(cell) or cell.lower() in _INFINITE:
            values[index] = float(cell.translate(_TO_PLAIN[mark]))
        elif cell.lower() in _MISSING:
            values[index] = np.nan
        elif is_number(cell):
            raise InputError(
                f"{locate(index)} does not use the decimal mark {mark!r} of the other numbers. "
                "Write them all the same way."
            )
        else:
            raise InputError(f"{locate(index)} is not a number. Correct or remove it.")
    return values


def _decimal_mark(cells: list[str], locate: Callable[[int], str], commas_likely: bool) -> str:
    """The mark shown by the first cell that can be read in only one way."""
    doubtful = None
    for index, cell in enumerate(cells):
        if "." in cell or "," in cell:
            marks = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)]
            if len(marks) == 1:
                return marks[0]
            if marks and doubtful is None and ("," in cell or commas_likely):
                doubtful = index
    if doubtful is not None:
        raise InputError(
            f"{locate(doubtful)} could have a decimal mark or a thousands separator. "
            "Save the file with commas between cells, decimal points and no thousands separators."
        )
    return "."
