"""pyCATCH's maps of one hole. Each pixel counts at how many of five thresholds it lies in the hole."""

from dataclasses import replace
from functools import partial

import numpy as np

from keeptrack.holes.readers.encoding import Encoding, as_float
from keeptrack.holes.readers.instruments import generic
from keeptrack.holes.readers.instruments.image import Image
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Derived, Source

_CHOSEN_THRESHOLD = 3  # The middle one. The others give the uncertainty.


def recognises(image: Image) -> bool:
    return "PYCATCH" in image.header


def describe(image: Image, settings: ReadSettings) -> Source:
    # By default pyCATCH saves only the part of the disk round the hole.
    source = replace(generic.describe(image, settings, cut_out=True), meaning="mask", scale=None, units=None)
    if settings.hole_class is not None:
        return source
    holes = Derived(source.pixels, partial(_at_chosen_threshold, source.encoding))
    return replace(source, pixels=holes, encoding=Encoding())


def _at_chosen_threshold(encoding: Encoding, stored: np.ndarray) -> np.ndarray:
    levels = as_float(*encoding.decode(stored))
    if not (levels > 1).any():
        return levels  # Only one threshold was saved.
    return np.where(np.isnan(levels), levels, levels >= _CHOSEN_THRESHOLD)
