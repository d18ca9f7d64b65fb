"""How kernels are compiled, and the one container that they need."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

_INTERNAL = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}

as_int = cast(Callable[[Any], int], np.int64)
"""Widens an integer in a kernel, so that what it is passed to is compiled for one type only."""


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run without the interpreter's lock."""
    try:
        return _compiled(function, cache=True, nogil=True)
    except RuntimeError:  # Neither the package nor the user's cache folder is writable.
        return _compiled(function, nogil=True)


def helper(function: Function) -> Function:
    """A kernel that only other kernels call. Its code is cached inside theirs, and compiles faster."""
    return _compiled(function, **_INTERNAL)


def leaf(function: Function) -> Function:
    """A helper that neither makes nor returns an array, and so can skip the counting of references."""
    return _compiled(function, _nrt=False, **_INTERNAL)


def inlined(function: Function) -> Function:
    """A helper that is written out inside its callers, so that their loops can be vectorised."""
    return _compiled(function, inline="always")


def _compiled(function: Function, **options: Any) -> Function:
    return cast(Function, numba.njit(function, error_model="numpy", **options))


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
