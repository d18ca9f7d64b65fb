"""Stacks of maps that xarray reads only when, and only where, they are indexed."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from xarray.backends import BackendArray
from xarray.core import indexing

_PIXELS_AT_ONCE = 8_000_000


def lazy_frames(read: Callable[[np.ndarray], np.ndarray], shape: tuple[int, ...], dtype: DTypeLike) -> Any:
    """Data for an `xarray.Variable` whose first axis counts frames.

    `read` gets distinct frame numbers, ascending and never none, and returns those whole frames.
    """
    lazy: Any = indexing.LazilyIndexedArray(_Frames(read, shape, np.dtype(dtype)))
    return indexing.MemoryCachedArray(indexing.CopyOnWriteArray(lazy))


class _Frames(BackendArray):
    def __init__(
        self, read: Callable[[np.ndarray], np.ndarray], shape: tuple[int, ...], dtype: np.dtype
    ) -> None:
        self.read, self.shape, self.dtype = read, shape, dtype

    def __getitem__(self, key: indexing.ExplicitIndexer) -> np.ndarray:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.OUTER, self._pick)

    def _pick(self, key: tuple[Any, ...]) -> np.ndarray:
        picks = [np.arange(size)[part] for size, part in zip(self.shape, key, strict=True)]
        frames, repeats = np.unique(picks[0], return_inverse=True)
        result = np.empty((len(frames), *(pick.size for pick in picks[1:])), self.dtype)
        # A few frames at a time, so that one pixel's history never needs every whole map in memory.
        step = max(1, _PIXELS_AT_ONCE // int(np.prod(self.shape[1:])))
        for start in range(0, len(frames), step):
            block = self.read(frames[start : start + step])
            for axis, part in enumerate(key[1:], start=1):
                index = part if isinstance(part, slice) else np.atleast_1d(part)
                block = block[(slice(None),) * axis + (index,)]
            result[start : start + step] = block
        if not np.array_equal(frames, np.ravel(picks[0])):
            result = result[np.ravel(repeats)]
        return result.reshape([pick.size for pick in picks if pick.ndim])
