"""Choosing a few of many maps or parameter values, for a page or figure that cannot show them all."""

import numpy as np
from numpy.typing import NDArray


def evenly_spread(count: int, most: int) -> NDArray[np.intp]:
    """At most so many of `count` indices, from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)
