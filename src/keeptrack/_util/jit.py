"""How kernels are compiled, and the one container that they need."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

as_int = cast(Callable[[Any], int], np.int64)
"""Widens an integer in a kernel, so that what it is passed to is compiled for one type only."""

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run without the interpreter's lock."""
    try:
        return cast(Function, numba.njit(function, cache=True, nogil=True, **_OPTIONS))
    except RuntimeError:  # Neither the package nor the user's cache folder is writable.
        return cast(Function, numba.njit(function, nogil=True, **_OPTIONS))


def helper(function: Function) -> Function:
    """Compiled into the kernels that call it, and cached with them. Called from Python, it stays Python."""
    return register_jitable(**_OPTIONS)(function)


def leaf(function: Function) -> Function:
    """A helper that neither makes nor returns an array, and so can skip the counting of references."""
    return register_jitable(_nrt=False, **_OPTIONS)(function)


def inlined(function: Function) -> Function:
    """A helper that is written out inside its callers, so that their loops can be vectorised."""
    return cast(Function, numba.njit(function, inline="always", **_OPTIONS))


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
