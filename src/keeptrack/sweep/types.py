"""The kinds of array that pass between the parts of a sweep."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Snapshots = NDArray[np.floating]
"""(samples, d), in the precision in which they were given."""
