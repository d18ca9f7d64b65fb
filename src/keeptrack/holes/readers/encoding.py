"""From stored numbers to values: fill values, valid ranges and packing."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from keeptrack._util.errors import InputError


@dataclass(frozen=True)
class Encoding:
    fills: tuple[float, ...] = ()
    valid: tuple[float, float] | None = None
    packing: tuple[float, float] | None = None
    """The factor and the offset."""
    unsigned: bool = False
    """Whether signed integers stand for unsigned ones, which classic netCDF lacks."""

    @classmethod
    def from_attributes(cls, attrs: Mapping[str, Any]) -> "Encoding":
        """What the attributes of the CF conventions say."""

        def numbers(*names: str) -> list[float]:
            return [float(number) for name in names for number in np.ravel(attrs.get(name, []))]

        low, high = numbers("valid_range") or (
            *(numbers("valid_min") or [-np.inf]),
            *(numbers("valid_max") or [np.inf]),
        )
        packing = (*numbers("scale_factor"), 1.0)[0], (*numbers("add_offset"), 0.0)[0]
        return cls(
            fills=tuple({fill for fill in numbers("_FillValue", "missing_value") if not np.isnan(fill)}),
            valid=(low, high) if np.isfinite([low, high]).any() else None,
            packing=None if packing == (1, 0) else packing,
            unsigned=str(attrs.get("_Unsigned")).lower() == "true",
        )

    def decode(self, stored: np.ndarray, stated_fill: float | None = None) -> tuple[np.ndarray, float]:
        """The values, and the integer among them that means unobserved, or NaN. Copies only if it must."""
        if stored.dtype.kind not in "biuf":
            raise InputError(f"it holds {stored.dtype} instead of real numbers. Choose another variable.")
        native = stored.dtype.newbyteorder("=")
        if native.kind == "f":
            native = np.dtype(np.float32 if native.itemsize <= 4 else np.float64)
        values, fills = stored.astype(native, copy=False), set(self.fills)
        if self.unsigned and native.kind == "i":
            values = values.view(f"u{native.itemsize}")
            fills = {fill % 256**native.itemsize for fill in fills}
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
            if self.valid:
                unobserved |= (values < self.valid[0]) | (values > self.valid[1])
        if self.packing:
            values = values * np.float64(self.packing[0]) + self.packing[1]
            if stated_fill is not None:
                unobserved |= np.isclose(values, stated_fill, rtol=1e-6, atol=0)
        return np.where(unobserved, np.nan, as_float(values)), np.nan


def as_float(values: np.ndarray, fill: float = np.nan) -> np.ndarray:
    """The smallest floating-point type that holds the values, with NaN for `fill`."""
    floats = values.astype(np.result_type(values.dtype, np.float32), copy=False)
    return floats if np.isnan(fill) else np.where(values == fill, np.nan, floats)
