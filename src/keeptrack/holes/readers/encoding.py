"""From stored numbers to values: fill values, valid ranges and packing, for FITS and netCDF alike.

xarray's decoder knows neither valid ranges nor netCDF's default fill values.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from keeptrack._util.errors import InputError

# What netCDF leaves in parts that were never written. It survives being opened and saved again.
_UNWRITTEN_INTEGERS = {"i2": -32767, "i4": -2147483647, "u4": 4294967295}
_UNWRITTEN_REALS_ABOVE = 9e36


@dataclass(frozen=True)
class Encoding:
    fills: tuple[float, ...] = ()
    """Stored numbers that mean unobserved."""
    valid: tuple[float, float] | None = None
    """The least and the greatest value, once unpacked."""
    packing: tuple[float, float] | None = None
    """The factor and the offset."""
    unsigned: bool = False
    """Whether signed integers stand for unsigned ones, which classic netCDF lacks."""

    @classmethod
    def from_attributes(
        cls, attrs: Mapping[str, Any], undone: Mapping[str, Any], dtype: np.dtype
    ) -> "Encoding":
        """What the CF attributes say. `undone` holds those that xarray has applied already."""
        stated = {**undone, **attrs}
        stored = np.dtype(undone.get("dtype", dtype))
        unsigned = "true" in str(stated.get("_Unsigned")).lower() and stored.kind == "i"
        fills = _numbers(attrs, "_FillValue") + _numbers(attrs, "missing_value")
        low, high = _valid_range(stated)
        if unsigned:
            span = 256**stored.itemsize
            fills = [fill % span for fill in fills]
            low, high = (limit + span * (-np.inf < limit < 0) for limit in (low, high))

        unwritten = _UNWRITTEN_INTEGERS.get(stored.str[1:])
        if unwritten and not unsigned and stated.get("_FillValue") is None:
            fills.append(unwritten)
            if _packing(undone) and unwritten < 0:
                low = max(low, unwritten + 1)
        if packing := _packing(stated):
            factor, offset = packing
            if stored.kind != "f":  # Unpacking rounds.
                low, high = low - 0.5, high + 0.5
            low, high = sorted([low * factor + offset, high * factor + offset])
        valid = None
        if np.isfinite([low, high]).any():
            valid = low, high
        return cls(
            fills=tuple({fill for fill in fills if not np.isnan(fill)}),
            valid=valid,
            packing=_packing(attrs),
            unsigned=unsigned,
        )

    def decode(self, stored: np.ndarray, stated_fill: float | None = None) -> tuple[np.ndarray, float]:
        """The values, and the integer among them that means unobserved, or NaN. Copies only if it must."""
        if stored.dtype.kind not in "biuf":
            raise InputError(f"it holds {stored.dtype} instead of real numbers. Choose another variable.")
        native = stored.dtype.newbyteorder("=")
        if native.kind == "f":
            native = np.dtype(np.float32 if native.itemsize <= 4 else np.float64)
        values = stored.astype(native, copy=False)
        if self.unsigned and native.kind == "i":
            values = values.view(f"u{native.itemsize}")
        if native.kind == "f" and (unwritten := values > _UNWRITTEN_REALS_ABOVE).any():
            values = np.where(unwritten, np.nan, values)

        fills = set(self.fills)
        if stated_fill is not None:
            fills.add(stated_fill)
        if not (fills or self.valid or self.packing):
            return values, np.nan
        if native.kind in "iu" and len(fills) == 1 and not (self.valid or self.packing):
            return values, fills.pop()

        unobserved = np.zeros(values.shape, bool)
        with np.errstate(over="ignore"):  # A fill value may be too large for single precision.
            for fill in fills:
                unobserved |= values == fill
            if self.packing:
                values = values * np.float64(self.packing[0]) + self.packing[1]
            if self.packing and stated_fill is not None:
                unobserved |= np.isclose(values, stated_fill, rtol=1e-6, atol=0)
            if self.valid:
                unobserved |= (values < self.valid[0]) | (values > self.valid[1])
        return np.where(unobserved, np.nan, as_float(values)), np.nan

    def floats(self, stored: np.ndarray, stated_fill: float | None = None) -> np.ndarray:
        """The values in floating point, with NaN where they are unobserved."""
        return as_float(*self.decode(stored, stated_fill))


def as_float(values: np.ndarray, fill: float = np.nan) -> np.ndarray:
    """The smallest floating-point type that holds the values, with NaN for `fill`."""
    floats = values.astype(np.result_type(values.dtype, np.float32), copy=False)
    if np.isnan(fill):
        return floats
    return np.where(values == fill, np.nan, floats)


def _valid_range(attrs: Mapping[str, Any]) -> list[float]:
    least = _numbers(attrs, "valid_min") or [-np.inf]
    greatest = _numbers(attrs, "valid_max") or [np.inf]
    return _numbers(attrs, "valid_range") or least + greatest


def _numbers(attrs: Mapping[str, Any], name: str) -> list[float]:
    return [float(number) for number in np.ravel(attrs.get(name, [])) if number is not None]


def _packing(attrs: Mapping[str, Any]) -> tuple[float, float] | None:
    factor = _numbers(attrs, "scale_factor") or [1.0]
    offset = _numbers(attrs, "add_offset") or [0.0]
    if factor == [1] and offset == [0]:
        return None
    return factor[0], offset[0]
