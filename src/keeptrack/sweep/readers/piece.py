"""What every reader gives: the points at one parameter value."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.sweep.types import Floats

PARAMETER_NAMES = ("parameter", "parameters", "param", "params", "beta", "betas", "β")
TIME_NAMES = ("time", "times", "t")

Kind = Literal["centroids", "trajectories"]


@dataclass(frozen=True, eq=False)
class Piece:
    path: Path
    parameter: float | None
    """None if the file does not say, and its name must."""
    points: Any
    kind: Kind | None = None
    """None if the file does not say."""
    labels: Any = None
    times: Floats | None = None
    dt: float | None = None
    columns: tuple[str, ...] = ()
    """The names of the coordinates, if they have any."""
    resumes: int | None = None
    """The line on which a second block of rows with this parameter value starts, in a table without times."""


def kind_called(name: str) -> Kind | None:
    """What an array of this name holds."""
    if name.lower().startswith(("centroid", "center", "centre", "cluster_cent")):
        return "centroids"
    return "trajectories" if name.lower().startswith("traj") else None


def single_number(path: Path, name: str, given: Any) -> float:
    values = np.unique(given)
    if values.size != 1 or values.dtype.kind not in "iuf":
        raise InputError(f"{path}: {name} must be a single number. Correct it.")
    return float(values[0])
