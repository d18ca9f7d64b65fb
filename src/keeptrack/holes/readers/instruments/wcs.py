"""The linear part of a FITS world coordinate system, in any of its three spellings."""

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.instruments.image import Header

_DEGREES = {"deg": 1.0, "arcmin": 1 / 60, "arcsec": 1 / 3600, "mas": 1 / 3_600_000, "rad": 180 / np.pi}
_CELLS = (("1_1", "1_2"), ("2_1", "2_2"))


def step_matrix(header: Header) -> np.ndarray:
    """The change of both coordinates, in their own units, per column and per row."""

    def matrix(prefix: str, default: np.ndarray) -> np.ndarray | None:
        given = np.array([[header.number(prefix + cell) for cell in row] for row in _CELLS], dtype=float)
        return None if np.isnan(given).all() else np.where(np.isnan(given), default, given)

    rotation, complete = matrix("PC", np.eye(2)), matrix("CD", np.zeros((2, 2)))
    if rotation is None and complete is not None:
        steps = complete
    else:
        sizes = np.diag([header.require("CDELT1"), header.require("CDELT2")])
        roll = np.radians(header.number("CROTA2", "CROTA", "CROTA1") or 0)
        rolled = np.array([[np.cos(roll), -np.sin(roll)], [np.sin(roll), np.cos(roll)]]) @ sizes
        steps = rolled if rotation is None else sizes @ rotation
    if np.linalg.det(steps) == 0:
        raise InputError("its header gives its pixels no size. Correct CDELT1 and CDELT2.")
    return steps


def degrees_per_unit(header: Header, axis: int, default: str) -> float:
    unit = header.text(f"CUNIT{axis}").lower().replace("-", "").replace(" ", "") or default
    for name, degrees in _DEGREES.items():
        if unit.startswith(name):
            return degrees
    raise InputError(f"CUNIT{axis} is {unit!r}, which is no angle. Correct it to deg or arcsec.")
