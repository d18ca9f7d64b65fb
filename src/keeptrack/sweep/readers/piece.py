"""What every reader gives: the points of one run, or the centroids at one parameter value."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.sweep.types import Floats

PARAMETER_NAMES = ("parameter", "parameters", "param", "params", "beta", "betas", "β")
RUN_NAMES = ("run", "seed", "trial", "rep", "repeat", "replicate", "realisation", "realization", "member")
AXIS = re.compile(r"[xyz] ?\d*")
"""The `plain` names that are always coordinates."""

MOST_LISTED = 12
MOST_EXAMINED = 100
"""Columns. Wider data are fields, with any clock or parameter at the front."""
_UNIT = re.compile(r"\s*[(\[].*[)\]]$")

Kind = Literal["centroids", "trajectories"]


@dataclass(frozen=True)
class Sources:
    """Where in its file each part of a piece was found. Columns without a name go by their number."""

    coordinates: tuple[str, ...] = ()
    """The columns' names. An array may have none."""
    array: str | None = None
    parameter: str | None = None
    time: str | None = None
    run: str | None = None
    left_out: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Piece:
    path: Path
    parameter: float | None
    """None if the file does not say, and its name must."""
    points: np.ndarray
    sources: Sources
    kind: Kind | None = None
    """None if the file does not say."""
    labels: np.ndarray | None = None
    times: Floats | None = None
    dt: float | None = None


def plain(name: str) -> str:
    """A column's name without its unit and in lower case, with spaces between its words."""
    return re.sub(r"[\s_#-]+", " ", _UNIT.sub("", name)).strip().casefold()


def listed(names: Sequence[str]) -> str:
    """Names for a message. A long list loses its middle."""
    if len(names) > MOST_LISTED:
        return f"{', '.join(names[: MOST_LISTED - 1])} … {names[-1]} ({len(names)} in all)"
    return ", ".join(names)


def find_column(path: Path, names: Sequence[str], wanted: str) -> int:
    """The index of the column that a user means by a name or by a number, counted from 1."""
    for spelling in (str.strip, str.casefold, plain):
        found = [index for index, name in enumerate(names) if name and spelling(name) == spelling(wanted)]
        if len(found) == 1:
            return found[0]
        if found:
            numbers = " or ".join(str(index + 1) for index in found)
            raise InputError(f"{path} has several columns called {wanted!r}. Give its number: {numbers}.")
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    known = [name or str(index + 1) for index, name in enumerate(names)]
    raise InputError(
        f"{path} has no column {wanted!r}, only {listed(known)}. Give one of these, or its number from 1."
    )


def find_columns(path: Path, names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """Likewise for several columns. An entry such as 2-7 stands for a range of numbers."""
    found: list[int] = []
    for entry in wanted:
        ends = re.fullmatch(r"(\d+)-(\d+)", entry)
        if ends and entry not in names:
            first, last = sorted(find_column(path, names, end) for end in ends.groups())
            found.extend(range(first, last + 1))
        else:
            found.append(find_column(path, names, entry))
    if len(set(found)) < len(found):
        raise InputError(f"{path}: --columns names a column twice. Give each once.")
    return found
