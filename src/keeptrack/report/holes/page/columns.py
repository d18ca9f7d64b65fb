"""Tables as the page's scripts read them: a short list for each column."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

_DIGITS = 5


def columns_of(table: pd.DataFrame) -> dict[str, object]:
    return {name: _values(table[name]) for name in table}


def milliseconds(times: ArrayLike) -> np.ndarray:
    """Times as JavaScript counts them, with NaN for none."""
    since_1970 = np.asarray(times, "M8[ns]") - np.datetime64(0, "ns")
    return np.round(since_1970 / np.timedelta64(1, "ms"))


def _values(column: pd.Series) -> np.ndarray:
    if column.dtype.kind == "M":
        return milliseconds(column)
    if column.dtype.kind == "f":
        return _significant(column.to_numpy(float))
    if column.dtype.kind == "b":
        return column.to_numpy(int)
    return column.to_numpy(object, na_value=None)


def _significant(values: np.ndarray) -> np.ndarray:
    """Each value to its own leading digits, because a speck is read out as well as a polar cap."""
    magnitudes = np.log10(
        np.abs(values), out=np.zeros(len(values)), where=np.isfinite(values) & (values != 0)
    )
    decimals = _DIGITS - 1 - np.floor(magnitudes)
    # Only positive powers of ten are exact, and so give numbers that print short.
    up, down = 10 ** decimals.clip(min=0), 10 ** -decimals.clip(max=0)
    return np.round(values * up / down) * down / up
