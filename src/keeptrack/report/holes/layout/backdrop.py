"""EUV images to draw beneath a window's maps."""

import numpy as np

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.inputs import Maps
from keeptrack.holes.readers.magnetograms import nearest_in_time
from keeptrack.holes.readers.maps import read_maps
from keeptrack.holes.readers.times import show_time
from keeptrack.holes.sphere.grid import Layout
from keeptrack.holes.sphere.regrid import nearest
from keeptrack.report.holes.layout.window import Window, name_of

MAX_HOURS_APART = 24

_GREY_AT_PERCENTILE = {0.5: 10, 10: 60, 50: 120, 90: 185, 99.8: 255}
_UNKNOWN_GREY = 128
_SAMPLE_FOR_PERCENTILES = 20_000


class Backdrop:
    def __init__(self, euv: Maps, window: Window, variable: str | None) -> None:
        self._maps = read_maps(euv, variable, values="brightness")
        self._layout = Layout(self._maps["lat"].values, self._maps["lon"].values)
        self._window = window
        self.times = self._maps["time"].values
        wanted = window.catalogue.times
        self.image_of_map = nearest_in_time(wanted, self.times, MAX_HOURS_APART)
        """For each map, the image nearest in time, or −1."""
        if self.image_of_map.max() < 0:
            raise InputError(
                f"The EUV images run from {show_time(self.times[0])} to {show_time(self.times[-1])}, and "
                f"none is within {MAX_HOURS_APART} hours of a map of {name_of(window.catalogue)} "
                f"({show_time(wanted[0])} to {show_time(wanted[-1])}). Give images of those dates."
            )

    def greys(self, image: int) -> np.ndarray:
        """Bytes, stretched between percentiles so that linear and logarithmic brightness look alike."""
        values = nearest(self._maps[image].values, self._layout, self._window.layout)
        known = np.isfinite(values)
        greys = np.full(values.shape, _UNKNOWN_GREY, np.uint8)
        if known.any():
            brightness = values[known]
            sample = brightness[:: len(brightness) // _SAMPLE_FOR_PERCENTILES + 1]
            levels = np.percentile(sample, list(_GREY_AT_PERCENTILE))
            greys[known] = np.interp(brightness, levels, list(_GREY_AT_PERCENTILE.values()))
        return greys


def backdrop_of(euv: "Maps | None", window: Window, variable: str | None = None) -> Backdrop | None:
    if euv is None:
        return None
    return Backdrop(euv, window, variable)
