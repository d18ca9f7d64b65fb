"""The layout of a text table: what separates its cells, which line is its header, where its data starts."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from keeptrack._util.numerals import is_gap, is_number

BLANKS = " "
"""The delimiter that stands for any run of spaces and tabs."""

_DELIMITERS = "\t;|," + BLANKS  # Rarest first: commas and spaces also occur inside cells.
_ROWS_TO_JUDGE = 3
_SPREADSHEET_ERROR = re.compile(r"#N/[AV]|#[A-Z/0]+[!?]")
_SYMBOL = r"(?:[nµμumckMG]?(?:m|s|g|N|Nm|Pa|K|J|W|V|A|Hz|rad|bar|mol)|sec|seconds|min|h|deg|°[CF]?|%|1)"
_POWER = r"(?:\^?-?\d|[²³])?"
_UNIT = re.compile(rf"[(\[].*[)\]]|[-–]|{_SYMBOL}{_POWER}(?:[/*· ]{_SYMBOL}{_POWER})*")


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    header: list[str]
    """The columns' names, or none."""
    start: int
    """The index of the first row of data."""
    units_line: int | None = None


def split(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    """The rows that hold anything, with their cells stripped and without trailing empty cells."""
    if delimiter == BLANKS:
        lines = (" ".join(line.split()) for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        cells = list(map(str.strip, cells))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(reader.line_num, cells)


def is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(("#", "%")) and not _SPREADSHEET_ERROR.fullmatch(cells[0])


def usual_width(rows: Iterable[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows if not is_comment(row.cells))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def choose_delimiter(lines: list[str]) -> str:
    """The delimiter that splits the last of these lines, which lie below any title."""
    return next((delimiter for delimiter in _DELIMITERS if _splits(lines, delimiter)), ",")


def _splits(lines: list[str], delimiter: str) -> bool:
    rows = [row.cells for row in split(lines, delimiter) if not is_comment(row.cells)][-_ROWS_TO_JUDGE:]
    parted = [cells for cells in rows if len(cells) > 1]
    if delimiter == BLANKS:
        # Names and times hold spaces too, so blanks only ever separate numbers.
        parted = [cells for cells in parted if all(is_number(cell) or is_gap(cell) for cell in cells)]
    elif delimiter == "\t":
        parted = [cells for cells in parted if not any(map(_holds_several_numbers, cells))]
    return 2 * len(parted) > len(rows)


def _holds_several_numbers(cell: str) -> bool:
    parts = cell.split()
    return len(parts) > 1 and all(map(is_number, parts)) and not is_number(cell)


def find_layout(lines: list[str], rows: list[Row], delimiter: str, names: set[str]) -> Layout:
    """The header is a row above the numbers, with a cell for each column.

    One that holds any of `names` is preferred, then one without numbers, then one that is no comment, and
    then the nearest. In a table without numbers, the first takes the place of the nearest.
    """
    first_data = next((index for index, row in enumerate(rows) if _is_data(row.cells, names)), None)
    width = usual_width(rows[first_data:])
    above = list(enumerate(rows[:first_data]))
    if first_data is not None:
        above.reverse()

    candidates = []
    for index, row in above:
        header = as_header(lines[row.line - 1], row.cells, width, delimiter)
        named = not names.isdisjoint(map(str.casefold, header or row.cells))
        if header is None and named and delimiter != BLANKS and not is_comment(row.cells):
            header = row.cells  # Too short for the data, which the caller then refuses.
        if header is not None:
            too_short, numeric = len(header) < width, any(map(is_number, header))
            flaws = (too_short, not named, _is_units(header), numeric, is_comment(row.cells))
            candidates.append((flaws, index, header))
    if not candidates:
        return Layout([], first_data or 0)

    _, index, header = min(candidates, key=lambda candidate: candidate[0])
    if (
        any(map(is_number, header))
        and not _is_numbered(header)
        and names.isdisjoint(map(str.casefold, header))
    ):
        return Layout([], index)  # The first row of data, with a slip in it.
    if index + 1 < len(rows) and _is_units(rows[index + 1].cells):
        return Layout(header, index + 2, units_line=rows[index + 1].line)
    return Layout(header, index + 1)


def _is_data(cells: list[str], names: set[str]) -> bool:
    if is_comment(cells) or cells[0].casefold() in names or _is_units(cells) or _is_numbered(cells):
        return False
    filled = [cell for cell in cells if not is_gap(cell)]
    values = sum(map(is_number, filled))
    return 2 * values > len(filled) or (2 * values == len(filled) and is_number(cells[0]))


def _is_numbered(cells: list[str]) -> bool:
    """pandas heads the columns of an array 0, 1, 2 …, after that of its index."""
    return len(cells) > 2 and not is_number(cells[0]) and cells[1:] == list(map(str, range(len(cells) - 1)))


def _is_units(cells: list[str]) -> bool:
    words = [cell for cell in cells if cell not in ("", "1")]
    units = [word for word in words if _UNIT.fullmatch(word)]
    return bool(units) and 2 * len(units) >= len(words) and not any(map(is_number, words))


def as_header(line: str, cells: list[str], width: int, delimiter: str) -> list[str] | None:
    """The names on a line, if it has one for each column."""
    commented = is_comment(cells)
    if delimiter != BLANKS and not commented and len(cells) >= width:
        return cells
    if delimiter != BLANKS and cells[0] == "#" and len(cells) == width:
        return ["", *cells[1:]]  # The heading of a column of row numbers.

    # NumPy and solvers write their header as a comment, and not always with the delimiter of the data.
    text = line.strip().lstrip("#% ")
    spellings = [row.cells for mark in (delimiter, *_DELIMITERS) for row in split([text], mark)]
    spellings.append(re.split(r"\s{2,}", text))
    spellings.append(re.split(r"\s+(?![\s(\[])", text))  # Each name with its unit.
    for names in spellings:
        states_a_value = any(is_number(name) or name.endswith((":", "=")) for name in names)
        if len(names) == width and not (commented and states_a_value):
            return names
    return None
