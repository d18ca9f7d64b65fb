"""Reading CSV as people, spreadsheets and solvers save it, and writing CSV that is safe to open."""

import csv
import gzip
import re
import zlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from keeptrack._util.errors import InputError
from keeptrack._util.files import PathLike, whole_file
from keeptrack._util.formats import refuse_foreign
from keeptrack._util.layout import BLANKS, Row, choose_delimiter, find_layout, is_comment, split, usual_width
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
    """All of them, unless there are `values`: then only the first few."""
    lines: Sequence[int]
    """The line of the file on which each row ends."""
    delimiter: str
    units_line: int | None
    """The line of units under the header, if there is one."""
    values: NDArray[np.float64] | None = None
    """All the cells, if all are plain numbers. NumPy reads these ten times faster than text."""

    def numbers(self, columns: Sequence[int]) -> NDArray[np.float64]:
        """These columns as a (rows, columns) array, with NaN for empty cells."""
        if self.values is not None:
            return self.values[:, columns]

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
        A file in UTF-8, which may be gzipped.
    names
        Names that the header is likely to hold, in any letter case. They tell it from a title.
    """
    return parse_table(Path(path), read_lines(Path(path)), names)


def parse_table(path: Path, lines: list[str], names: Collection[str]) -> Table:
    """`read_table`, for lines that are read already."""
    try:
        return _table_of(path, lines, {name.casefold() for name in names})
    except csv.Error as error:
        raise InputError(f"{path} cannot be read as CSV: {error}. Check for an unclosed quote.") from None


def _table_of(path: Path, lines: list[str], names: set[str]) -> Table:
    if lines and (declared := re.match(r'"?sep=(.)', lines[0], re.IGNORECASE)):  # As Excel may write it.
        delimiter, lines = declared[1], ["", *lines[1:]]
    else:
        uncommented = (line for line in lines if not line.startswith("#"))
        delimiter = choose_delimiter(list(islice(uncommented, _SAMPLE_ROWS)))
    comments = sum(1 for _ in takewhile(lambda line: line.startswith("#"), lines))
    rows = split(lines, delimiter)
    sample = list(islice(rows, comments + _SAMPLE_ROWS))
    layout = find_layout(lines, sample, delimiter, names)

    # Files that were joined or resumed repeat their opening lines.
    opening = [row.cells for row in sample[: layout.start] if not is_comment(row.cells)]
    later = chain(sample[layout.start :], rows)
    data = (row for row in later if not is_comment(row.cells) and row.cells not in opening)
    body = list(islice(data, _SAMPLE_ROWS))
    if not body:
        raise InputError(f"{path} holds no rows of data. Check that it is the right file.")
    header = layout.header or [""] * usual_width(body)
    values = _plain_numbers(lines[body[0].line - 1 :], delimiter, len(header))
    if values is not None:
        numbered = range(body[0].line, body[0].line + len(values))
        start = [row.cells for row in body]
        return Table(path, header, start, numbered, delimiter, layout.units_line, values)

    body.extend(data)
    cells = _padded(body, len(header), path, delimiter)
    used = [column for column, name in enumerate(header) if name or any(row[column] for row in cells)]
    if len(used) < len(header):
        header = [header[column] for column in used]
        cells = [[row[column] for column in used] for row in cells]
    return Table(path, header, cells, [row.line for row in body], delimiter, layout.units_line)


def _plain_numbers(lines: list[str], delimiter: str, width: int) -> NDArray[np.float64] | None:
    """The lines as an array, if they hold nothing but a full row of ordinary numbers each."""
    if delimiter == ";":
        return None  # Its points may mark thousands.
    separator = None if delimiter == BLANKS else delimiter
    try:
        values = np.loadtxt(lines, delimiter=separator, comments=None, ndmin=2)
    except ValueError:
        return None
    has_gaps = any(map(str.strip, lines[len(values) :]))
    if has_gaps or values.shape[1] != width:
        return None
    return values


def read_lines(path: Path) -> list[str]:
    refuse_foreign(path, "Save it as CSV.")
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            text = file.read(MAX_BYTES + 1)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not text in UTF-8. Save it as 'CSV UTF-8'.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{path} is not a whole gzip file. Copy it again.") from None
    if len(text) > MAX_BYTES:
        raise InputError(
            f"{path} is over the limit of {MAX_BYTES // 10**6} MB for CSV. Split it, or use netCDF."
        )
    return re.findall(r".*\n|.+", text)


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
    if runs:
        return f"'{cell}"
    return cell
