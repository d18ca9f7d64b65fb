"""FITS files: plain, gzipped or tile-compressed. What their headers mean is left to `instruments`."""

import math
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from astropy.io import fits

from keeptrack._util.errors import InputError
from keeptrack.holes.readers import instruments
from keeptrack.holes.readers.encoding import Encoding
from keeptrack.holes.readers.instruments.image import Header, Image
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import InFile, Source
from keeptrack.holes.sphere.grid import MAX_PIXELS, check_size

_warnings_lock = threading.RLock()


def open_file(path: str, settings: ReadSettings) -> Source:
    with _quietly(), _opened(path) as hdus:
        index, by_name = _find_image(hdus, settings.variable)
        hdu = hdus[index]
        *stacked, rows, columns = hdu.shape
        check_size(rows, columns)
        planes = math.prod(stacked)
        if planes * rows * columns > 4 * MAX_PIXELS:
            raise InputError(f"a cube of the shape {hdu.shape} is too large. Save each map on its own.")
        _check_complete(path, hdu)
        own = _keywords(hdu.header)
        header = Header({**_keywords(hdus[0].header), **own})
    pixels = InFile(partial(_read, path, index), np.arange(planes))
    image = Image(header, (rows, columns), pixels, _encoding(own), planes, Path(path).name)
    return instruments.describe(
        image, settings.model_copy(update={"variable": None}) if by_name else settings
    )


def _find_image(hdus: fits.HDUList, wanted: str | None) -> tuple[int, bool]:
    """The index of the extension named `wanted`, or else of the first image; and whether it has that name."""
    images = []
    for index, hdu in enumerate(hdus):
        if hdu.is_image and len(hdu.shape) >= 2 and all(hdu.shape):
            if wanted is None or hdu.name.lower() == wanted.lower():
                return index, wanted is not None
            images.append(index)
    if not images:
        raise InputError("it holds no image, and may be truncated. Check the file, or get a new copy.")
    return images[0], False


def _check_complete(path: str, hdu: Any) -> None:
    place = hdu.fileinfo()
    # Some writers leave out the padding that fills the last block.
    if place["file"].compression is None and place["datLoc"] + place["datSpan"] - 2880 >= place["file"].size:
        raise EOFError(f"it ends after {Path(path).stat().st_size:,} bytes, within its image")


def _keywords(header: fits.Header) -> Header:
    keywords = Header()
    for card in header.cards:
        with suppress(fits.VerifyError):  # Such as the bare nan in HMI's CRDER1.
            if isinstance(card.value, str | int | float):
                keywords[card.keyword] = card.value
    return keywords


def _encoding(header: Header) -> Encoding:
    packing = header.number("BSCALE") or 1.0, header.number("BZERO") or 0.0
    # BLANK means nothing for floating point. STEREO's is 0, which in a mask made from its images is no gap.
    blank = header.number("BLANK") if header["BITPIX"] > 0 else None
    return Encoding(fills=(blank,) if blank else (), packing=None if packing == (1, 0) else packing)


def _read(path: str, index: int, planes: np.ndarray) -> np.ndarray:
    with _opened(path) as hdus:
        with _quietly():
            hdu = hdus[index]
        stored = hdu.data.reshape(-1, *hdu.shape[-2:])
        # Left mapped, a large image is only read where it is sampled.
        return stored if len(planes) == len(stored) else stored[planes]


@contextmanager
def _opened(path: str) -> Iterator[fits.HDUList]:
    with Path(path).open("rb") as stream:  # Astropy would leave a damaged file open.
        with _quietly():
            hdus = fits.open(stream, do_not_scale_image_data=True, ignore_blank=True, uint=False)
        with hdus:
            yield hdus


@contextmanager
def _quietly() -> Iterator[None]:
    """Astropy warns of every card that bends the standard, as most solar headers do."""
    with _warnings_lock, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="astropy")
        yield
