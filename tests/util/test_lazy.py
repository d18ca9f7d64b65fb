import numpy as np
import pytest
import xarray as xr

from keeptrack._util.lazy import lazy_frames

VALUES = np.arange(120).reshape(6, 4, 5)


@pytest.mark.parametrize(
    ("key", "frames"),
    [
        ((4,), [4]),
        ((-1, 2, 3), [5]),
        ((slice(None, None, -2), 1), [1, 3, 5]),
        (([3, 0, 3], [2, 1], [0, 4, 4]), [0, 3]),
        ((slice(0), 1), []),
    ],
)
def test_only_the_indexed_frames_are_read(key, frames):
    asked = []

    def read(wanted):
        asked.extend(wanted)
        return VALUES[wanted]

    lazy = xr.Variable(tuple("tyx"), lazy_frames(read, VALUES.shape, VALUES.dtype))
    np.testing.assert_array_equal(lazy[key].values, xr.Variable(tuple("tyx"), VALUES)[key].values)
    assert asked == frames
