"""Files that hold several realisations of one map."""

from functools import partial

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.encoding import Encoding, as_float
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Derived, Pixels


def member_or_mean(members: Pixels, count: int, encoding: Encoding, settings: ReadSettings) -> Pixels:
    """The decoded map that the setting `realisation` asks for."""
    chosen = settings.realisation
    if chosen != "mean" and count > 1:
        if chosen >= count:
            raise InputError(f"it has no realisation {chosen}. Choose one from 0 to {count - 1}, or 'mean'.")
        members = members.take(np.array([chosen]))
    return Derived(members, partial(_mean, encoding))


def _mean(encoding: Encoding, members: np.ndarray) -> np.ndarray:
    return as_float(*encoding.decode(members)).mean(axis=0, keepdims=True)
