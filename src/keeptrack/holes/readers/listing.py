"""A CSV list of files and their times."""

import os
import re
import unicodedata
from pathlib import Path

import numpy as np

from keeptrack._util.delimited import read_table
from keeptrack._util.errors import InputError
from keeptrack._util.formats import foreign_format
from keeptrack.holes.readers.formats import format_of
from keeptrack.holes.readers.times import day_comes_first, parse_time

LIST_SUFFIXES = (".csv", ".tsv")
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

Listed = tuple[str, np.datetime64 | None]
"""A file, and its time if a list states one."""


def is_listing(path: Path) -> bool:
    """Whether a file is text that names maps, whatever it is called. HipFT's list ends in ".out"."""
    if path.suffix.lower() in LIST_SUFFIXES:
        return True
    if not os.access(path, os.R_OK) or format_of(path) or foreign_format(path):
        return False
    with path.open(encoding="latin-1") as file:
        opening = file.read(_OPENING_BYTES).replace("\0", "")  # UTF-16 is then refused as such.
    return bool(_FILE_NAME.search(opening) or re.match(r"\W*(file|path)", opening, re.IGNORECASE))


def read_listing(path: Path) -> list[Listed]:
    """The files, relative to the list's folder. One without a time keeps that of its header."""
    table = read_table(path, _FILE + _TIME)
    header, *rows = _split_at_blanks([table.header, *table.rows])
    file, times = _columns(path, header, rows[0])
    lines = list(table.lines)
    if _FILE_NAME.search(header[file]):  # There are no headings.
        rows, lines = [header, *rows], [lines[0] - 1, *lines]
    texts = [" ".join(row[column] for column in times).strip() for row in rows]
    if times and "tai" in re.findall("[a-z]+", header[times[0]].lower()):
        texts = [text and f"{text.removesuffix('TAI')} TAI" for text in texts]
    day_first, entries = day_comes_first(texts), []
    for line, row, text in zip(lines, rows, texts, strict=True):
        try:
            entries.append((_locate(row[file], path.parent), parse_time(text, day_first) if text else None))
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    return entries


def _split_at_blanks(rows: list[list[str]]) -> list[list[str]]:
    """A list of one column may show by its first line that blanks part files from times."""
    words = rows[0][0].split()
    has_headings = any(word.casefold() in _TIME for word in words)
    if len(rows[0]) > 1 or len(words) < 2 or not (has_headings or _FILE_NAME.search(words[0])):
        return rows
    width = len(words) if has_headings else 2
    return [(line.split(maxsplit=width - 1) + [""] * width)[:width] for (line,) in rows]


def _locate(name: str, folder: Path) -> str:
    """A list may come from Windows, with backslashes, or from macOS, with accents apart from letters."""
    if not name:
        raise InputError("the file's name is missing. Add it, or remove the line.")
    try:
        os.fsencode(name)
    except UnicodeEncodeError:
        raise InputError(f"this locale cannot spell {name!a}. Run with PYTHONUTF8=1.") from None
    file = folder / Path(name.replace("\\", "/")).expanduser()
    places = file, Path(unicodedata.normalize("NFC", str(file))), folder / _HIPFT_MAPS / name
    return str(next(filter(Path.exists, places), file))


def _columns(path: Path, header: list[str], first: list[str]) -> tuple[int, list[int]]:
    """The column of files, and that of times or those of dates and times of day."""
    names = [re.sub(r"[ _]*[(\[]utc?[)\]]|:$", "", name.casefold()) for name in header]  # As in "Time (UTC)".
    files = [names.index(name) for name in _FILE if name in names]
    files += [column for column, cell in enumerate(first) if _FILE_NAME.search(cell)]
    if not files:
        raise InputError(f"{path} has no column of files. Head the columns 'file' and 'time'.")
    others = [column for column in range(len(names)) if column != files[0]]
    times = [column for column in others if names[column] in _TIME]
    times = times or [column for column in others if re.search("time|date", names[column])] or others
    clocks = [column for column in times if re.match(r"\d\d?:\d\d(?!.* .*\d{4})", first[column])]
    # Beside a date, a bare number is a count of hours or seconds.
    dates = [column for column in times if column not in clocks and not _NUMBER.fullmatch(first[column])]
    if times and not dates:
        raise InputError(f"{path}: its times have no date. Write dates, or give HipFT's list in UTC.")
    if len(dates) > 1 or len(clocks) > 1:
        raise InputError(f"{path} has several columns that could be the time. Head only one 'time'.")
    return files[0], dates + clocks
