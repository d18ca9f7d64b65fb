"""PNG pictures of maps. Their first row is the top one, and transparent pixels are unobserved."""

from functools import partial

import numpy as np
from PIL.PngImagePlugin import PngImageFile

from keeptrack._util.errors import InputError
from keeptrack.holes.readers.coordinates import stated_layout
from keeptrack.holes.readers.pixels import InFile
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source
from keeptrack.holes.readers.times import NO_TIME


def open_file(path: str, settings: ReadSettings) -> list[Source]:
    with PngImageFile(path) as picture:
        shape = picture.height, picture.width
    numbered = settings.values == "labels" or bool(settings.hole_classes)
    pixels = InFile(partial(_read, path, numbered))
    return [Source(stated_layout(shape, pixels, settings), np.array([NO_TIME]), pixels)]


def _read(path: str, numbered: bool, frames: np.ndarray) -> np.ndarray:
    """With `numbered`, a palette's indices are the values; otherwise its greys are."""
    with PngImageFile(path) as picture:
        if picture.mode not in ("1", "P", "LA", "RGB", "RGBA") or (picture.mode == "P" and numbered):
            return np.asarray(picture)[None]
        red, green, blue, opacity = np.moveaxis(np.asarray(picture.convert("RGBA")), -1, 0)
    if (((red != green) | (red != blue)) & (opacity > 0)).any():
        raise InputError("it is in colour, and which colour is a hole is unknown. Save it in greys.")
    if opacity.all():
        return red[None]
    return np.where(opacity > 0, red, np.float32(np.nan))[None]
