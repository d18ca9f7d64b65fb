"""A CSV list of files and their times."""

import os
import re
import unicodedata
from pathlib import Path

import numpy as np

from keeptrack._util.delimited import Table, read_table
from keeptrack._util.errors import InputError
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
_TIME = ("time", "datetime", "timestamp", "utc", "time_utc", "date-obs", "date_obs", "t_obs", "date")


def read_listing(path: Path) -> list[tuple[Path, np.datetime64 | None]]:
    """The files, relative to the list's folder. One without a time keeps that of its header."""
    table = read_table(path, _FILE + _TIME)
    file_column, time_columns = _columns(table)
    rows = list(zip(table.lines, table.rows, strict=True))
    if _is_file_name(table.header[file_column]):
        rows.insert(0, (table.lines[0] - 1, table.header))
    texts = [" ".join(row[column] for column in time_columns).strip() for _, row in rows]
    day_first = day_comes_first(texts)
    entries = []
    for (line, row), text in zip(rows, texts, strict=True):
        try:
            file = _locate(row[file_column], path.parent)
            entries.append((file, parse_time(text, day_first) if text else None))
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    return entries


def _locate(name: str, folder: Path) -> Path:
    """A list may come from Windows, with backslashes, or from macOS, with accents apart from letters."""
    if not name:
        raise InputError("the file's name is missing. Add it, or remove the line.")
    try:
        os.fsencode(name)
    except UnicodeEncodeError:
        raise InputError(f"this locale cannot spell {name!a}. Run with PYTHONUTF8=1.") from None
    file = folder / Path(name.replace("\\", "/")).expanduser()
    return file if file.exists() else Path(unicodedata.normalize("NFC", str(file)))


def _columns(table: Table) -> tuple[int, list[int]]:
    """The column of files, and that of times or those of dates and times of day."""
    # Headings such as "Time (UTC)" or "File name:" are known by their words.
    names = [re.sub(r"[ _]*[(\[]utc?[)\]]|:$", "", name.casefold()) for name in table.header]
    file = next((names.index(name) for name in _FILE if name in names), None)
    if file is None:
        file = next((column for column, cell in enumerate(table.rows[0]) if _is_file_name(cell)), None)
    if file is None:
        raise InputError(f"{table.path} has no column of files. Head the columns 'file' and 'time'.")

    times = [column for column, name in enumerate(names) if name in _TIME]
    others = [column for column in range(len(names)) if column != file]
    times = times or [column for column in others if re.search("time|date", names[column])] or others
    clocks = [column for column in times if re.match(r"\d\d?:\d\d", table.rows[0][column])]
    dates = [column for column in times if column not in clocks]
    if len(dates) > 1 or len(clocks) > 1:
        raise InputError(f"{table.path} has several columns that could be the time. Head only one 'time'.")
    return file, dates + clocks


def _is_file_name(cell: str) -> bool:
    return bool(re.search(r"\.(nc4?|h5|hdf5|fits?|fts|gz|fz|jp2|png|np[yz])$", cell, re.IGNORECASE))
