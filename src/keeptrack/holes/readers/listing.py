"""A CSV list of files and their times."""

import os
import re
import unicodedata
from dataclasses import replace
from pathlib import Path

import numpy as np

from keeptrack._util.delimited import Table, read_table
from keeptrack._util.errors import InputError
from keeptrack._util.formats import foreign_format
from keeptrack.holes.readers.formats import format_of
from keeptrack.holes.readers.times import day_comes_first, parse_time

_FILE = (
    "file",
    "path",
    "filename",
    "file name",
    "file_name",
    "filepath",
    "file_path",
    "files",
    "map",
    "name",
)
_TIME = ("time", "datetime", "timestamp", "utc", "tai", "time_utc", "date-obs", "date_obs", "t_obs", "date")
_FILE_NAME = re.compile(r"\S\.(nc4?|h5|hdf5|fits?|fts|gz|fz|jp2|png|np[yz])\b", re.IGNORECASE)
_NUMBER = re.compile(r"[-+]?\d+\.\d*(e[-+]?\d+)?|\d{1,3}", re.IGNORECASE)
_OPENING_BYTES = 4096
_HIPFT_MAPS = "output_maps"  # HipFT lists bare names, beside this folder.


def is_listing(path: Path) -> bool:
    """Whether a file is text that names maps, whatever it is called. HipFT's list ends in ".out"."""
    if path.suffix.lower() in (".csv", ".tsv"):
        return True
    if not os.access(path, os.R_OK) or format_of(path) or foreign_format(path):
        return False
    with path.open("rb") as file:
        opening = file.read(_OPENING_BYTES).decode("latin-1").replace("\0", "")
    return bool(_FILE_NAME.search(opening) or re.match(r"\W*(file|path)", opening, re.IGNORECASE))


def read_listing(path: Path) -> list[tuple[Path, np.datetime64 | None]]:
    """The files, relative to the list's folder. One without a time keeps that of its header."""
    table = _split_at_blanks(read_table(path, _FILE + _TIME))
    file_column, time_columns = _columns(table)
    rows = list(zip(table.lines, table.rows, strict=True))
    if _FILE_NAME.search(table.header[file_column]):
        rows.insert(0, (table.lines[0] - 1, table.header))
    if time_columns and _NUMBER.fullmatch(table.rows[0][time_columns[0]]):
        raise InputError(f"{path}: its times are bare numbers. Write dates, or give HipFT's list in UTC.")
    texts = [" ".join(row[column] for column in time_columns).strip() for _, row in rows]
    if time_columns and "tai" in re.findall("[a-z]+", table.header[time_columns[0]].lower()):
        texts = [text and f"{text.removesuffix('TAI')} TAI" for text in texts]
    day_first = day_comes_first(texts)
    entries = []
    for (line, row), text in zip(rows, texts, strict=True):
        try:
            file = _locate(row[file_column], path.parent)
            entries.append((file, parse_time(text, day_first) if text else None))
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    return entries


def _split_at_blanks(table: Table) -> Table:
    """A list of one column whose first line shows that blanks part files from times."""
    if len(table.header) > 1:
        return table
    words = table.header[0].split()
    if any(word.casefold() in _TIME for word in words):
        width = len(words)
    elif len(words) > 1 and _FILE_NAME.search(words[0]):
        width = 2
    else:
        return table

    def split(cells: list[str]) -> list[str]:
        parts = cells[0].split(maxsplit=width - 1)
        return parts + [""] * (width - len(parts))

    return replace(table, header=split(table.header), rows=list(map(split, table.rows)))


def _locate(name: str, folder: Path) -> Path:
    """A list may come from Windows, with backslashes, or from macOS, with accents apart from letters."""
    if not name:
        raise InputError("the file's name is missing. Add it, or remove the line.")
    try:
        os.fsencode(name)
    except UnicodeEncodeError:
        raise InputError(f"this locale cannot spell {name!a}. Run with PYTHONUTF8=1.") from None
    file = folder / Path(name.replace("\\", "/")).expanduser()
    places = file, Path(unicodedata.normalize("NFC", str(file))), folder / _HIPFT_MAPS / name
    return next(filter(Path.exists, places), file)


def _columns(table: Table) -> tuple[int, list[int]]:
    """The column of files, and that of times or those of dates and times of day."""
    # Headings such as "Time (UTC)" or "File name:" are known by their words.
    names = [re.sub(r"[ _]*[(\[]utc?[)\]]|:$", "", name.casefold()) for name in table.header]
    file = next((names.index(name) for name in _FILE if name in names), None)
    if file is None:
        file = next((column for column, cell in enumerate(table.rows[0]) if _FILE_NAME.search(cell)), None)
    if file is None:
        raise InputError(f"{table.path} has no column of files. Head the columns 'file' and 'time'.")

    times = [column for column, name in enumerate(names) if name in _TIME]
    others = [column for column in range(len(names)) if column != file]
    times = times or [column for column in others if re.search("time|date", names[column])] or others
    # Beside a date, a bare number is a count of hours or seconds.
    times = [column for column in times if not _NUMBER.fullmatch(table.rows[0][column])] or times
    clocks = [column for column in times if re.match(r"\d\d?:\d\d", table.rows[0][column])]
    dates = [column for column in times if column not in clocks]
    if len(dates) > 1 or len(clocks) > 1:
        raise InputError(f"{table.path} has several columns that could be the time. Head only one 'time'.")
    return file, dates + clocks
