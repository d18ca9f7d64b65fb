"""Decoding only some rows of a FITS image that is Rice-compressed a row at a time, as AIA's and HMI's are.

The layout is that of section 10 of the FITS standard, version 4.0: a table gives the length and the place
of each row's bytes in a heap.
"""

from pathlib import Path

import numpy as np
from astropy.io import fits

from keeptrack.holes.readers.pixels import Thinned

_INTEGERS = {8: "u1", 16: "i2", 32: "i4"}
_DESCRIPTORS = {"PB": ">i4", "QB": ">i8"}
_GUARD = b"\xff" * 256  # The decoder looks for the end of its input only after each block.
_MOST_BLOCK = 32


def read_rows(path: str, header_start: int, step: int) -> Thinned | None:
    """Every `step`th row. None leaves any other layout, and any damage, to Astropy."""
    from imagecodecs import RcompError, rcomp_decode

    with Path(path).open("rb", buffering=0) as file:
        file.seek(header_start)
        header = fits.Header.fromfile(file)
        if not (block := _block_size(header)):
            return None
        rows, columns = range(0, header["ZNAXIS2"], step), range(header["ZNAXIS1"])
        table_bytes = header["NAXIS1"] * header["NAXIS2"]
        heap = file.tell() + header.get("THEAP", table_bytes)
        table = np.frombuffer(file.read(table_bytes), _DESCRIPTORS[header["TFORM1"].lstrip("1")[:2]])
        lengths, places = table.astype(np.int64).reshape(-1, 2)[::step].T
        if min(lengths.min(), places.min()) < 0 or (lengths + places).max() > header["PCOUNT"]:
            return None
        values = np.empty((len(rows), len(columns)), _INTEGERS[header["ZBITPIX"]])
        for row, length, place in zip(values, lengths.tolist(), places.tolist(), strict=True):
            file.seek(heap + place)
            tile = file.read(length)
            # Bytes that a download left as zeros would decode as a dark row, with bytes to spare.
            longest_dark_row = values.itemsize + len(columns) // block + 1
            if len(tile) < length or (length > longest_dark_row and not any(tile[:longest_dark_row])):
                return None
            try:
                rcomp_decode(memoryview(tile + _GUARD)[:length], nblock=block, out=row)  # type: ignore[arg-type]
            except RcompError:
                return None
    return Thinned(values, rows, columns)


def _block_size(header: fits.Header) -> int | None:
    """Of an image of integers with one Rice tile for each row; None for any other."""
    options = {header.get(f"ZNAME{number}"): header.get(f"ZVAL{number}") for number in (1, 2, 3)}
    block = options.get("BLOCKSIZE", _MOST_BLOCK)
    is_plain = (
        header.get("ZCMPTYPE") in ("RICE_1", "RICE_ONE")
        and header["ZBITPIX"] in _INTEGERS
        and header["ZBITPIX"] == 8 * options.get("BYTEPIX", 4)
        and (header["ZNAXIS"], header["TFIELDS"], header["NAXIS2"]) == (2, 1, header["ZNAXIS2"])
        and header.get("ZTILE1", header["ZNAXIS1"]) == header["ZNAXIS1"]
        and header["TFORM1"].lstrip("1")[:2] in _DESCRIPTORS
        and header.get("ZBLANK", header.get("BLANK")) == header.get("BLANK", header.get("ZBLANK"))
    )
    return block if is_plain and 0 < block <= _MOST_BLOCK else None
