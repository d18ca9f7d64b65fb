"""Reading CSV as people and spreadsheets save it, and writing CSV that is safe to open in one."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike, whole_file

if TYPE_CHECKING:
    import pandas as pd

MAX_BYTES = 200_000_000  # Cells held as text take about 20 times their size on disk.
_SAMPLE_ROWS = 200
_DELIMITERS = "\t;|, "  # Rarest first: commas and spaces also occur inside cells.
_NUMBER = {
    ".": re.compile(r"[+-]?([1-9]\d{0,2}([, ']\d{3})+(\.\d*)?|\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE),
    ",": re.compile(r"[+-]?([1-9]\d{0,2}([. ']\d{3})+(,\d*)?|\d+,?\d*|,\d+)(e[+-]?\d+)?", re.IGNORECASE),
}
_MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none"}
_INFINITE = {"inf", "+inf", "-inf", "infinity", "-infinity"}
_SPREADSHEET_ERROR = re.compile(r"#N/[AV]|#[A-Z/0]+[!?]")
_TYPOGRAPHY = str.maketrans("\u2212\u00a0\u202f\u2019", "-  '")

_Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Table:
    """The cells of a file as stripped text. Every row is as long as the header."""

    path: Path
    header: list[str]
    """Column names as written; empty strings where the file gives none."""
    rows: list[list[str]]
    lines: list[int]
    """The line of the file on which each row ends."""
    delimiter: str

    def find(self, *names: str) -> int | None:
        """The index of the column with the first of these names that occurs, in any letter case."""
        folded = [name.casefold() for name in self.header]
        for name in map(str.casefold, names):
            if folded.count(name) > 1:
                raise InputError(f"{self.path} has several columns named {name!r}. Rename all but one.")
            if name in folded:
                return folded.index(name)
        return None

    def numbers(self, columns: Sequence[int]) -> NDArray[np.float64]:
        """These columns as a (rows, columns) array, with NaN for empty cells."""
        cells = [row[column] for row in self.rows for column in columns]
        shape = len(self.rows), len(columns)
        if self.delimiter in ", ":
            try:
                return np.fromiter(map(float, cells), float, len(cells)).reshape(shape)
            except ValueError:
                pass  # Not plain numbers: the careful reading below finds out why.
        cells = [cell if cell.isascii() else cell.translate(_TYPOGRAPHY) for cell in cells]
        mark = self._decimal_mark(cells, columns)
        plain = str.maketrans(mark, ".", " '" + ("," if mark == "." else "."))
        values = np.empty(len(cells))
        for index, cell in enumerate(cells):
            if _NUMBER[mark].fullmatch(cell) or cell.lower() in _INFINITE:
                values[index] = float(cell.translate(plain))
            elif cell.lower() in _MISSING:
                values[index] = np.nan
            elif _is_number(cell):
                raise InputError(
                    f"{self._locate(index, columns)} does not use the decimal mark {mark!r} of the other "
                    "numbers. Write them all the same way."
                )
            else:
                raise InputError(f"{self._locate(index, columns)} is not a number. Correct or remove it.")
        return values.reshape(shape)

    def is_prose(self, column: int) -> bool:
        """Whether a column holds words and no digit, like a column of remarks."""
        if any(character.isdigit() for row in self.rows for character in row[column]):
            return False
        return not {row[column].lower() for row in self.rows} <= _MISSING | _INFINITE

    def _decimal_mark(self, cells: list[str], columns: Sequence[int]) -> str:
        """The mark shown by the first cell that can be read in only one way."""
        doubtful = None
        for index, cell in enumerate(cells):
            if "." in cell or "," in cell:
                marks = [mark for mark, pattern in _NUMBER.items() if pattern.fullmatch(cell)]
                if len(marks) == 1:
                    return marks[0]
                if marks and doubtful is None and ("," in cell or self.delimiter == ";"):
                    doubtful = index
        if doubtful is not None:
            raise InputError(
                f"{self._locate(doubtful, columns)} could have a decimal mark or a thousands separator. "
                "Save the file with commas between cells, decimal points and no thousands separators."
            )
        return "."

    def _locate(self, index: int, columns: Sequence[int]) -> str:
        row, column = index // len(columns), columns[index % len(columns)]
        name = self.header[column] or column + 1
        return f"{self.path}, line {self.lines[row]}, column {name!r}: {self.rows[row][column]!r}"


def read_table(path: PathLike, names: Collection[str] = ()) -> Table:
    """Read a delimited text file, skipping titles, comments, empty rows and empty columns.

    The header is the first row that holds one of `names`, in any letter case. Failing that it is the last
    full row above the numbers, if there is one; in a table without numbers, the first full row.
    """
    path = Path(path)
    text = _read_text(path)
    declared = re.match(r'"?sep=(.)"?.*', text, re.IGNORECASE)
    if declared:
        text = text[declared.end() :]
    try:
        delimiter = declared[1] if declared else _choose_delimiter(text)
        rows = list(_split(text, delimiter))
    except csv.Error as error:
        raise InputError(f"{path} cannot be read as CSV: {error}. Check for an unclosed quote.") from None
    header, start = _find_header(rows[:_SAMPLE_ROWS], {name.casefold() for name in names})
    body = [row for row in rows[start:] if not _is_comment(row[1]) and row[1] != header]
    if not body:
        raise InputError(f"{path} holds no rows of data. Check that it is the right file.")
    width = max(len(header), _usual_width(body[:_SAMPLE_ROWS]))
    for line, cells in body:
        if len(cells) > (len(header) or width):
            raise InputError(
                f"{path}, line {line} has {len(cells)} cells, but the table has {len(header) or width} "
                f"columns. Put quotes around any cell that holds {delimiter!r}."
            )
        cells.extend([""] * (width - len(cells)))
    header = header or [""] * width
    used = [column for column in range(width) if header[column] or any(row[column] for _, row in body)]
    kept = [cells if len(used) == width else [cells[column] for column in used] for _, cells in body]
    return Table(path, [header[column] for column in used], kept, [line for line, _ in body], delimiter)


def write_csv(pieces: Iterable["pd.DataFrame"], path: PathLike, overwrite: bool = False) -> None:
    """Write a table that comes in pieces. Text that a spreadsheet would run gets a leading apostrophe."""
    with whole_file(path, overwrite) as scratch:
        for index, piece in enumerate(pieces):
            safe = piece.rename(columns=_defuse)
            for position, dtype in enumerate(safe.dtypes):
                if dtype.kind in "OSU":
                    safe.isetitem(position, safe.iloc[:, position].map(_defuse))
            safe.to_csv(scratch, index=False, mode="a", header=index == 0)


def _defuse(cell: object) -> object:
    runs = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if runs else cell


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(
                f"{path} is over the limit of {MAX_BYTES // 10**6} MB for CSV. Split it, or use netCDF."
            )
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the name of the file.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not text in UTF-8. Save it as 'CSV UTF-8'.") from None


def _split(text: str, delimiter: str) -> Iterator[_Row]:
    """The rows that hold anything, without their trailing empty cells."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield reader.line_num, cells


def _choose_delimiter(text: str) -> str:
    """The delimiter that splits the last rows of a sample, which lie below any title."""
    start = "\n".join(text.split("\n", _SAMPLE_ROWS)[:_SAMPLE_ROWS])
    for delimiter in _DELIMITERS:
        rows = [cells for _, cells in _split(start, delimiter) if not _is_comment(cells)][-3:]
        # Names and times hold spaces too, so spaces only ever separate numbers.
        split = [len(cells) > 1 and (delimiter != " " or all(map(_is_number, cells))) for cells in rows]
        if 2 * sum(split) > len(split):
            return delimiter
    return ","


def _find_header(rows: list[_Row], names: set[str]) -> tuple[list[str], int]:
    """The column names, and the index of the first row of data."""
    width = _usual_width(rows)
    numeric = next((index for index, (_, cells) in enumerate(rows) if _is_numeric(cells)), None)
    above = [(index + 1, cells) for index, (_, cells) in enumerate(rows[:numeric])]
    plain = [(start, cells) for start, cells in above if not _is_comment(cells)]
    full = [(start, cells) for start, cells in plain if len(cells) >= width]
    # NumPy writes its header as a comment.
    commented = [(start, _uncomment(cells, width)) for start, cells in above if _is_comment(cells)]
    commented = [(start, cells) for start, cells in commented if len(cells) == width]
    named = [(start, cells) for start, cells in plain + commented if names & set(map(str.casefold, cells))]
    if numeric is not None:
        full.reverse()
    candidates = [row for row in named if row in full] + named + full + commented[::-1]
    start, header = candidates[0] if candidates else (numeric or 0, [])
    return header, start


def _usual_width(rows: Iterable[_Row]) -> int:
    widths = Counter(len(cells) for _, cells in rows if not _is_comment(cells))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and not _SPREADSHEET_ERROR.fullmatch(cells[0])


def _uncomment(cells: list[str], width: int) -> list[str]:
    first = cells[0].lstrip("# ")
    return [first, *cells[1:]] if first or len(cells) == width else cells[1:]


def _is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell.translate(_TYPOGRAPHY)) for pattern in _NUMBER.values())


def _is_numeric(cells: list[str]) -> bool:
    """Whether a row holds numbers, and nothing else but gaps."""
    filled = [cell for cell in cells if cell.lower() not in _MISSING | _INFINITE]
    return bool(filled) and all(map(_is_number, filled))
