"""FITS files, plain or compressed, and SunPy maps. What their keywords mean is left to `instruments`."""

import gzip
import io
import math
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from astropy.io import fits

from keeptrack._util.errors import InputError
from keeptrack._util.formats import leading_bytes
from keeptrack.holes.readers import instruments
from keeptrack.holes.readers.encoding import Encoding, as_float
from keeptrack.holes.readers.formats import rice
from keeptrack.holes.readers.instruments.image import TIME_KEYS, Header, Image
from keeptrack.holes.readers.pixels import Axes, InFile, Key, Pixels
from keeptrack.holes.readers.settings import ReadSettings
from keeptrack.holes.readers.source import Source, blaming
from keeptrack.holes.sphere.grid import MAX_PIXELS, check_size

if TYPE_CHECKING:
    from sunpy.map import GenericMap

_BLOCK_BYTES = 2880
_MAX_CUBE_PIXELS = 4 * MAX_PIXELS
_MOST_CLASSES = 256
_warnings_lock = threading.RLock()


def open_file(path: str, settings: ReadSettings) -> list[Source]:
    if leading_bytes(Path(path)).startswith(b"\x1f\x8b"):
        with gzip.open(path) as content:
            if content.read(6) != b"SIMPLE":
                raise InputError("it is gzipped, which only FITS may be. Unpack it with gunzip.")
    with _quietly(), _opened(path) as hdus:
        headers = {index: _keywords(hdu.header) for index, hdu in enumerate(hdus) if _is_image(hdu)}
        _check_ending(path, hdus)
        if not headers:
            raise InputError("it holds tables or spectra, but no image. Check that it is the right file.")
        names = {index: hdus[index].name for index in headers}
        named = [index for index, name in names.items() if name.lower() == (settings.variable or "?").lower()]
        primary, classes = headers.get(0) or _keywords(hdus[0].header), _classes(hdus)
        pixels = {
            index: _pixels(path, index, hdus[index], headers[index])
            for index in named or _series(names, headers)
        }
    if named:
        settings = settings.model_copy(update={"variable": None})
    sources = []
    for index in pixels:
        inherited = primary.without("|".join(TIME_KEYS)) if headers[index].text(*TIME_KEYS) else primary
        image = Image(Header(inherited | headers[index]), pixels[index], Path(path).name, classes)
        variable = names[index] if index and len(names) > 1 else None  # Of several images, say which is read.
        sources.append(replace(instruments.describe(image, settings), variable=variable))
    return sources


def open_object(given: "GenericMap", settings: ReadSettings) -> Source:
    """A SunPy map goes by its metadata, so that it gives the same result as its file."""
    image = as_image(given)
    name = f"the SunPy map of {image.header.text('DATE-OBS', 'T_OBS', 'MAPTIME') or 'unknown date'}"
    with blaming(name):
        return replace(instruments.describe(image, settings), name=name)


def as_image(given: "GenericMap") -> Image:
    header = Header({key.upper(): value for key, value in given.meta.items()})
    values = given.data
    if np.any(given.mask) or np.ma.is_masked(values):
        values = as_float(np.ma.masked_array(values, given.mask))
    # SunPy scales blank pixels like any others, in single or in double precision.
    blanks, factor, offset = header.scaling()
    fills = {
        float(real(blank) * real(factor) + real(offset)) for blank in blanks for real in (np.float32, float)
    }
    return Image(header, Pixels(values, encoding=Encoding(fills=tuple(fills - {0}))))


def _is_image(hdu: fits.ImageHDU) -> bool:
    return hdu.is_image and len(hdu.shape) >= 2 and all(hdu.shape)


def _classes(hdus: fits.HDUList) -> dict[int, str]:
    """A thematic map's table of numbers and their names."""
    for hdu in hdus:
        if not hdu.is_image and hdu.header.get("TFIELDS") == 2:
            rows = map(tuple, hdu.data[:_MOST_CLASSES])
            classes = {int(n): name for n, name in rows if isinstance(name, str) and str(n).isdecimal()}
            if re.search("thematic|coronal.?hole", f"{hdu.columns.names} {classes}".lower()):
                return classes
    return {}


def _series(names: dict[int, str], headers: dict[int, Header]) -> list[int]:
    """The first image, and those that go on from it: by name, as MAP2 after MAP1, or by a time of their own.

    The others, such as quality flags, accompany a map.
    """
    stems = {index: re.sub(r"\d", "", name) for index, name in names.items()}
    first, series, times = min(stems), [], {""}
    for index, header in headers.items():
        time = " ".join(map(header.text, (*TIME_KEYS, "TIME-OBS", "MJD-OBS"))).strip()
        if stems[index] == stems[first] or (time not in times and len(times) > 1):
            series.append(index)
        times.add(time)
    return series


def _pixels(path: str, index: int, hdu: fits.ImageHDU, header: Header) -> Pixels:
    shape = math.prod(hdu.shape[:-2]), *hdu.shape[-2:]
    check_size(*shape[1:])
    if math.prod(shape) > _MAX_CUBE_PIXELS:
        raise InputError(f"a cube of the shape {hdu.shape} is too large. Save each map on its own.")
    place, span, shortcut = hdu.fileinfo(), None, None
    if not place["file"].compression:
        span = place["hdrLoc"], place["datLoc"] + place["datSpan"]
        # Some writers leave out the padding that fills the last block.
        if span[1] - _BLOCK_BYTES >= Path(path).stat().st_size:
            raise EOFError("it ends within its image")
        if isinstance(hdu, fits.CompImageHDU):
            shortcut = partial(rice.read_rows, path, span[0])
    dtype = np.dtype(fits.BITPIX2DTYPE[header["BITPIX"]])
    stored = InFile(partial(_read, path, index, span), shape, dtype, shortcut=shortcut)
    blanks, factor, offset = header.scaling()
    packing = {} if (factor, offset) == (1, 0) else {"scale_factor": factor, "add_offset": offset}
    return Pixels(stored, Axes(0), Encoding.of(dtype, {"_FillValue": blanks, **packing}, {}))


def _check_ending(path: str, hdus: fits.HDUList) -> None:
    """Astropy passes over an extension whose header is cut short."""
    last = hdus[-1].fileinfo()
    with Path(path).open("rb") as stream:
        stream.seek(last["datLoc"] + last["datSpan"])
        if not last["file"].compression and stream.read(8) == b"XTENSION":
            raise EOFError("it ends within a header")


def _keywords(header: fits.Header) -> Header:
    keywords = Header()
    for card in header.cards:
        with suppress(fits.VerifyError):  # Such as the bare nan in HMI's CRDER1.
            if card.keyword == "COMMENT":
                keywords["COMMENT"] = keywords.get("COMMENT", "") + card.value
            elif isinstance(card.value, str | int | float):
                keywords[card.keyword] = card.value
    return keywords


def _read(path: str, index: int, span: tuple[int, int] | None, key: Key) -> np.ndarray:
    content = None
    if index > 1 and span:  # Astropy would pass through every header before this one.
        extension = np.fromfile(path, np.uint8, span[1] - span[0], offset=span[0]).tobytes()
        index, content = 1, io.BytesIO(fits.PrimaryHDU().header.tostring().encode() + extension)
    with _opened(path, content) as hdus:
        with _quietly():
            hdu = hdus[index]
        # Left mapped, a large image is only read where it is sampled.
        return hdu.data.reshape(-1, *hdu.shape[-2:])[key]


@contextmanager
def _opened(path: str, content: io.BytesIO | None = None) -> Iterator[fits.HDUList]:
    with content or Path(path).open("rb") as stream:  # Astropy would leave a damaged file open.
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
