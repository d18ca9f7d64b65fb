"""From stored numbers to values, for FITS and netCDF alike.

xarray unpacks them. Fill values are left to us, because it knows neither valid ranges nor netCDF's default
ones, and would turn a mask of bytes into floating point.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from keeptrack._util.errors import InputError

# What netCDF leaves in parts that were never written. It survives being opened and saved again.
_UNWRITTEN_INTEGERS = {"i2": [-32767], "i4": [-2147483647], "u4": [4294967295]}
_UNWRITTEN_REALS_ABOVE = 9e36
_SCALING = ["scale_factor", "add_offset"]


@dataclass(frozen=True)
class Encoding:
    fills: tuple[float, ...] = ()
    """The values, once unpacked, that mean unobserved."""
    valid: tuple[float, ...] = ()
    """The least and the greatest value, once unpacked. Either may be NaN."""
    packing: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, dtype: np.dtype, attrs: Mapping[str, Any], undone: Mapping[str, Any]) -> "Encoding":
        """What CF attributes say. `undone` holds those that xarray has applied already."""
        stated, stored = {**undone, **attrs}, np.dtype(undone.get("dtype", dtype))
        packing = {key: stated[key] for key in _SCALING if key in stated}
        fills = [fill for key in ("_FillValue", "missing_value") for fill in np.ravel(attrs.get(key, []))]
        if "true" in str(stated.get("_Unsigned")).lower() and stored.kind == "i":
            packing["_Unsigned"] = "true"
        elif stated.get("_FillValue") is None:
            fills += _UNWRITTEN_INTEGERS.get(stored.str[1:], [])
        fills = [_value_of(fill, stored, packing) for fill in fills]
        limits = stated.get("valid_range", [stated.get("valid_min"), stated.get("valid_max")])
        valid = [_value_of(limit, stored, packing) for limit in limits]
        if packing.get("scale_factor", 1) < 0:
            valid.reverse()
        return cls(
            tuple({fill for fill in fills if not np.isnan(fill)}),
            () if np.isnan(valid).all() else tuple(valid),
            {key: value for key, value in packing.items() if key in attrs},
        )

    def decode(self, stored: np.ndarray, stated_fill: float | None = None) -> tuple[np.ndarray, float]:
        """The values, and the integer among them that means unobserved, or NaN. Copies only if it must."""
        if stored.dtype.kind not in "biuf":
            raise InputError(f"it holds {stored.dtype} instead of real numbers. Choose another variable.")
        native = stored.dtype.newbyteorder("=")
        if native.kind == "f":
            native = np.dtype(np.float32 if native.itemsize <= 4 else np.float64)
        values = _unpacked(stored.astype(native, copy=False), self.packing)
        fills = set(self.fills) if stated_fill is None else {*self.fills, stated_fill}
        if values.dtype.kind != "f" and len(fills) <= 1 and not self.valid:
            return values, next(iter(fills), np.nan)

        unobserved = values > _UNWRITTEN_REALS_ABOVE
        with np.errstate(over="ignore"):  # A fill value may be too large for single precision.
            for fill in fills:
                unobserved |= values == fill
            if self.packing and stated_fill is not None:  # The user may mean the number or its value.
                unobserved |= (stored == stated_fill) | np.isclose(values, stated_fill, rtol=1e-6, atol=0)
            if self.valid:
                unobserved |= (values < self.valid[0]) | (values > self.valid[1])
        values = as_float(values)
        return np.where(unobserved, np.nan, values) if unobserved.any() else values, np.nan

    def floats(self, stored: np.ndarray, stated_fill: float | None = None) -> np.ndarray:
        """The values in floating point, with NaN where they are unobserved."""
        return as_float(*self.decode(stored, stated_fill))


def as_float(values: np.ndarray, fill: float = np.nan) -> np.ndarray:
    """The smallest floating-point type that holds the values, with NaN for `fill` and for a masked part."""
    floats = values.astype(np.result_type(values.dtype, np.float32), copy=False)
    return np.ma.filled(floats, np.nan) if np.isnan(fill) else np.where(values == fill, np.nan, floats)


def _value_of(number: float | None, stored: np.dtype, packing: Mapping[str, Any]) -> float:
    """What a stored number comes to, to the last bit as the pixels do. NaN if no pixel can have it."""
    if number is None or not packing:
        return float(np.array(number, float))
    if stored.kind in "iu":
        greatest = 256**stored.itemsize - 1 if "_Unsigned" in packing else np.iinfo(stored).max
        if not np.iinfo(stored).min <= number <= greatest:
            return np.nan
    return float(_unpacked(np.array(number).astype(stored), packing))


def _unpacked(stored: np.ndarray, packing: Mapping[str, Any]) -> np.ndarray:
    if not packing:
        return stored
    import xarray as xr

    packed = xr.Dataset({"maps": ("pixel", stored.ravel(), packing)})
    return xr.decode_cf(packed)["maps"].values.reshape(stored.shape)
