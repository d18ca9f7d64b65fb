"""How kernels are compiled, and the one container that they need."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run without the interpreter's lock."""
    try:
        return numba.njit(function, cache=True, nogil=True, error_model="numpy")
    except RuntimeError:  # Neither the package nor the user's cache folder is writable.
        return numba.njit(function, nogil=True, error_model="numpy")


def helper(function: Function) -> Function:
    """A kernel that only other kernels call. Its code is cached inside theirs, and compiles faster."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(function, error_model="numpy", **options)


def leaf(function: Function) -> Function:
    """A helper that neither makes nor returns an array. It skips reference counting, which costs more than it."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return numba.njit(function, error_model="numpy", **options)


@helper
def with_room(array: np.ndarray, needed: int) -> np.ndarray:
    """The array itself if it has `needed` rows, and otherwise a copy with room to spare."""
    if needed <= len(array):
        return array
    longer = np.empty((2 * needed,) + array.shape[1:], array.dtype)  # noqa: RUF005
    source, target = array.reshape(-1), longer.reshape(-1)
    for index in range(len(source)):
        target[index] = source[index]
    return longer
