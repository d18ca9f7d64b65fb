"""What is peculiar to flow solvers' tables: vectors in brackets, and a header that names only time."""

import re
from dataclasses import replace

import numpy as np

from keeptrack._util.delimited import Table
from keeptrack._util.errors import InputError
from keeptrack._util.numerals import components, is_number

_TIME_HEADING = re.compile(r"#\s*Time\b")
_PROBE_HEADING = re.compile(r"#\s*Probe\b")
_COMPONENTS = {
    2: ("x", "y"),
    3: ("x", "y", "z"),
    6: ("xx", "xy", "xz", "yy", "yz", "zz"),
    9: ("xx", "xy", "xz", "yx", "yy", "yz", "zx", "zy", "zz"),
}


def with_time_named(table: Table) -> Table:
    """OpenFOAM ends its comments with a line that starts with Time, but may name no other column on it."""
    last = next((line for line in reversed(table.preamble) if line.strip()), "")
    if not _TIME_HEADING.match(last) or table.header[0].startswith("Time") or not _first_column_rises(table):
        return table
    others = [f"column{number}" for number in range(2, len(table.header) + 1)]
    if any(map(_PROBE_HEADING.match, table.preamble)):
        others = [f"probe{index}" for index in range(len(others))]
    return replace(table, header=["Time", *others])


def _first_column_rises(table: Table) -> bool:
    if not is_number(table.rows[0][0]):
        return False
    steps = np.diff(table.numbers([0])[:, 0], prepend=0)
    return bool(np.median(steps) > 0)


def with_vectors_apart(table: Table) -> Table:
    """A column for each number of a vector or tensor."""
    first = table.rows[0]
    vectors = [column for column, cell in enumerate(first) if _is_vector(cell)]
    if not vectors:
        return table
    header = list(table.header)
    rows = [list(row) for row in table.rows]
    for column in reversed(vectors):
        size = len(components(first[column]))
        header[column : column + 1] = _component_names(header[column], first[column])
        for index, row in enumerate(rows):
            parts = components(row[column])
            if len(parts) != size or not row[column].endswith((")", "]")):
                raise InputError(
                    f"{table.locate(index, column)} does not hold {size} numbers in brackets, as the first "
                    "row does. Complete or remove that line."
                )
            row[column : column + 1] = parts
    return replace(table, header=header, rows=rows)


def _is_vector(cell: str) -> bool:
    parts = components(cell)
    return len(parts) > 1 and any(map(is_number, parts))


def _component_names(name: str, cell: str) -> list[str]:
    """From U, from (total_x total_y total_z), or from forces(pressure viscous) for a pair of vectors."""
    size = len(components(cell))
    stem, _, inside = name.partition("(")
    stem, parts = stem.strip(), re.findall(r"[^\s,()]+", inside)
    if not name:
        return [""] * size
    if len(parts) == size:
        return [f"{stem}_{part}".lstrip("_") for part in parts]
    nested = cell.count("(") > 1
    if nested and 3 * len(parts) == size:
        return [f"{stem}_{part}_{axis}" for part in parts for axis in "xyz"]
    if nested or size not in _COMPONENTS:
        return [f"{stem}_{number}" for number in range(1, size + 1)]
    return [f"{stem}_{axis}" for axis in _COMPONENTS[size]]
