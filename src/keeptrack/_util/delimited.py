"""Reading CSV as people, spreadsheets and solvers save it, and writing CSV that is safe to open."""

import csv
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike, whole_file
from keeptrack._util.formats import refuse_foreign
from keeptrack._util.layout import Row, choose_delimiter, find_layout, is_comment, split, usual_width
from keeptrack._util.numerals import to_numbers

if TYPE_CHECKING:
    import pandas as pd

MAX_BYTES = 200_000_000  # Cells held as text take about 20 times their size on disk.
_SAMPLE_ROWS = 200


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
    preamble: list[str]
    """The lines above the data."""
    units_line: int | None
    """The line of units under the header, if there is one."""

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

        def locate(index: int) -> str:
            row, place = divmod(index, len(columns))
            return self.locate(row, columns[place])

        cells = [row[column] for row in self.rows for column in columns]
        values = to_numbers(cells, locate, commas_likely=self.delimiter == ";")
        return values.reshape(len(self.rows), len(columns))

    def locate(self, row: int, column: int) -> str:
        """A cell and its place, as messages name it."""
        name = self.header[column] or column + 1
        return f"{self.path}, line {self.lines[row]}, column {name!r}: {self.rows[row][column]!r}"


def read_table(path: PathLike, names: Collection[str] = ()) -> Table:
    """Read a delimited text file, skipping titles, comments, units, empty rows and empty columns.

    Parameters
    ----------
    path
        A file in UTF-8.
    names
        Names that the header is likely to hold, in any letter case. They tell it from a title.
    """
    path = Path(path)
    refuse_foreign(path, "Save it as CSV.")
    lines = _read_lines(path)
    try:
        delimiter, rows = _rows_of(lines)
        comments = sum(1 for _ in takewhile(lambda row: is_comment(row.cells), rows))
        sample = rows[: comments + _SAMPLE_ROWS]
        layout = find_layout(lines, sample, delimiter, {name.casefold() for name in names})
    except csv.Error as error:
        raise InputError(f"{path} cannot be read as CSV: {error}. Check for an unclosed quote.") from None

    # Files that were joined or resumed repeat their opening lines.
    opening = [row.cells for row in rows[: layout.start] if not is_comment(row.cells)]
    body = [row for row in rows[layout.start :] if not is_comment(row.cells) and row.cells not in opening]
    if not body:
        raise InputError(f"{path} holds no rows of data. Check that it is the right file.")
    header = layout.header or [""] * usual_width(body[:_SAMPLE_ROWS])
    cells = _padded(body, len(header), path, delimiter)
    used = [column for column, name in enumerate(header) if name or any(row[column] for row in cells)]
    if len(used) < len(header):
        header = [header[column] for column in used]
        cells = [[row[column] for column in used] for row in cells]
    preamble = lines[: body[0].line - 1]
    return Table(path, header, cells, [row.line for row in body], delimiter, preamble, layout.units_line)


def _read_lines(path: Path) -> list[str]:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(
            f"{path} is over the limit of {MAX_BYTES // 10**6} MB for CSV. Split it, or use netCDF."
        )
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.readlines()
    except UnicodeDecodeError:
        raise InputError(f"{path} is not text in UTF-8. Save it as 'CSV UTF-8'.") from None


def _rows_of(lines: list[str]) -> tuple[str, list[Row]]:
    """The delimiter and the rows. Excel may declare the delimiter on the first line."""
    if lines and (declared := re.match(r'"?sep=(.)', lines[0], re.IGNORECASE)):
        return declared[1], list(split(["", *lines[1:]], declared[1]))
    uncommented = (line for line in lines if not line.startswith("#"))
    delimiter = choose_delimiter(list(islice(uncommented, _SAMPLE_ROWS)))
    return delimiter, list(split(lines, delimiter))


def _padded(body: list[Row], width: int, path: Path, delimiter: str) -> list[list[str]]:
    for line, cells in body:
        if len(cells) > width:
            raise InputError(
                f"{path}, line {line} has {len(cells)} cells, but the table has {width} columns. "
                f"Name every column, and put quotes around any cell that holds {delimiter!r}."
            )
        cells.extend([""] * (width - len(cells)))
    return [row.cells for row in body]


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
