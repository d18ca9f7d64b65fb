"""Turning what flow solvers write into a plain table. Every line keeps its number, for messages."""

import re
from pathlib import Path

from keeptrack._util.errors import InputError
from keeptrack._util.layout import BLANKS, as_header

_TECPLOT = re.compile(r"\s*(VARIABLES\s*=|ZONE\s+\w+\s*=)", re.IGNORECASE)
_OPENFOAM_HEADING = re.compile(r"#\s*Time\b")
_NUMBER = r"[-+]?[\d.][-+\d.eE]*"
_VECTOR = re.compile(rf"[(\[]\s*{_NUMBER},?\s+{_NUMBER}")
_BRACKETS = r"\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)|\[[^][]*+\]"  # OpenFOAM nests three deep.
_CELL = re.compile(rf'(?:{_BRACKETS}|[^\s,"])++')
_PUNCTUATION = str.maketrans('()[],"', "      ")
_SUFFIXES = {
    1: [""],
    2: ["_x", "_y"],
    3: ["_x", "_y", "_z"],
    6: ["_xx", "_xy", "_xz", "_yy", "_yz", "_zz"],
    9: [f"_{row}{column}" for row in "xyz" for column in "xyz"],
}
_OPENING_LINES = 200
_LINES_TO_COMPARE = 200
_FEWEST_TO_COMPARE = 20


def as_plain_table(path: Path, lines: list[str]) -> list[str]:
    """The lines with a name for each column, and a column for each number of a vector."""
    _refuse_other_layouts(path, lines)
    lines = [line.strip("()\n") + "\n" if line.startswith('("') else line for line in lines]  # Fluent
    first = next((index for index, line in enumerate(lines) if re.match(rf"\s*{_NUMBER}", line)), None)
    if first is None:
        return lines
    heading = next(filter(str.strip, reversed(lines[:first])), "")
    cells, names = _CELL.findall(lines[first]), _CELL.findall(heading.lstrip("#"))
    is_openfoam = _OPENFOAM_HEADING.match(heading) is not None
    if is_openfoam and any(line.startswith("# Probe") for line in lines[:first]):
        names = ["Time", *(f"probe{index}" for index in range(len(cells) - 1))]
    elif is_openfoam and len(names) != len(cells) and not _names_all(heading, lines[first]):
        names = ["Time", *(f"column{number}" for number in range(2, len(cells) + 1))]
    elif not _VECTOR.search(lines[first]):
        return lines

    if len(names) == len(cells):
        columns = [part for name, cell in zip(names, cells, strict=True) for part in _components(name, cell)]
        lines[first - 1] = "# " + " ".join(columns) + "\n"
    return lines[:first] + [line.translate(_PUNCTUATION) for line in lines[first:]]


def _names_all(heading: str, row: str) -> bool:
    """Whether this is an ordinary commented header, whose names may hold spaces."""
    return (
        re.search("[,;]", row) is not None or as_header(heading, ["#"], len(row.split()), BLANKS) is not None
    )


def is_cut_short(lines: list[str]) -> bool:
    """Whether the last line has no line end, and is written in another form than all those before it."""
    if len(lines) <= _FEWEST_TO_COMPARE or lines[-1].endswith("\n") or not lines[-1].strip():
        return False
    *earlier, last = map(_form, lines[-_LINES_TO_COMPARE:])
    return last not in earlier


def _form(line: str) -> tuple[int, str]:
    """The number of cells, and the last one's decimals and exponent: -5.25e-01 has the form .00e00."""
    cells = re.split(r"[\s,;|]+", line.strip())
    after_the_point = cells[-1].lstrip("+-0123456789")
    return len(cells), re.sub(r"\d", "0", re.sub("[-+]", "", after_the_point))


def _components(name: str, cell: str) -> list[str]:
    """From U, from (total_x total_y total_z), or from forces(pressure viscous) for a pair of vectors."""
    size = len(cell.translate(_PUNCTUATION).split())
    if size == 1:
        return [name]
    stem, _, inside = name.partition("(")
    parts = [f"{stem}_{part}".lstrip("_") for part in inside.translate(_PUNCTUATION).split()] or [stem]
    each, left_over = divmod(size, len(parts))
    if left_over or each not in _SUFFIXES:
        return [f"{stem}_{number}" for number in range(1, size + 1)]
    return [part + suffix for part in parts for suffix in _SUFFIXES[each]]


def _refuse_other_layouts(path: Path, lines: list[str]) -> None:
    if any(map(_TECPLOT.match, lines[:_OPENING_LINES])):
        raise InputError(
            f"{path} is in Tecplot's ASCII format, which keeptrack does not read. Save it as CSV, or if it "
            "has a row for each sample, put one line of names in place of its TITLE, VARIABLES and ZONE."
        )
    if path.suffix == ".his" and lines and lines[0].strip().isdecimal():
        raise InputError(
            f"{path} is a history file of Nek5000, which keeptrack does not read, since its probes take "
            "turns on the rows. Save it as CSV, with a row for each time and a column for each quantity."
        )
