"""Arrays as the bytes that the catalogue stores. `docs/catalogue-file.md` gives the formats."""

import io
import zipfile
import zlib
from itertools import pairwise

import numpy as np

from keeptrack.holes.regions import codec
from keeptrack.holes.regions.frames import starts_of

_HIGH_BYTES = slice(2, 4)  # Of a little-endian float: all that a rounded field has.
_SHRUNK = b"\x80\x00" + b"\xff" * 6
"""No list of runs begins so, and no candidate."""


class DamagedBlob(ValueError):
    """The bytes are not what their row says."""


def pack_runs(runs: np.ndarray, starts: np.ndarray, groups: np.ndarray | None = None) -> list[bytes]:
    """The bytes of each list of runs, or of each group of lists if `groups` says where those start."""
    stream, offsets = codec.encode(runs, starts)
    return split_bytes(stream, offsets if groups is None else offsets[groups])


def unpack_runs(blobs: list[bytes], lists: int, shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """The runs of all the blobs, and where each of their lists starts."""
    runs, starts = codec.decode(np.frombuffer(b"".join(map(restored, blobs)), np.uint8), *shape)
    if len(starts) != lists + 1:
        raise DamagedBlob
    return runs, starts


def choose_lists(runs: np.ndarray, starts: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The runs of the lists for which `chosen` is true, and where each of those starts."""
    lengths = np.diff(starts)
    return runs.compress(chosen.repeat(lengths), axis=0), starts_of(lengths[chosen])


def split_bytes(array: np.ndarray, offsets: np.ndarray) -> list[bytes]:
    whole = array.tobytes()
    return [whole[start:stop] for start, stop in pairwise(offsets.tolist())]


def shrunk(blob: bytes) -> bytes:
    """Runs or candidates, compressed if that makes them shorter. It pays only in a file."""
    packed = _SHRUNK + zlib.compress(blob, zlib.Z_BEST_SPEED)
    return min(blob, packed, key=len)


def restored(blob: bytes) -> bytes:
    if not blob.startswith(_SHRUNK):
        return blob
    return _inflate(blob.removeprefix(_SHRUNK), np.uint8).tobytes()


def pack_field(field: np.ndarray) -> bytes:
    """Each of the two bytes is compressed among its like."""
    planes = field.astype("<f4").view(np.uint8).reshape(-1, 4)[:, _HIGH_BYTES].T
    return _deflate(*planes)


def unpack_field(stored: bytes) -> np.ndarray:
    planes = _inflate(stored, np.uint8).reshape(2, -1)
    floats = np.zeros((planes.shape[1], 4), np.uint8)
    floats[:, _HIGH_BYTES] = planes.T
    return floats.view("<f4").ravel()


def pack_steps(steps: np.ndarray) -> bytes:
    return _deflate(steps.astype(np.int8))


def unpack_steps(stored: bytes) -> np.ndarray:
    return _inflate(stored, np.int8)


def pack_observers(observers: np.ndarray) -> bytes | None:
    return observers.astype("<f8").tobytes() or None


def unpack_observers(stored: bytes | None) -> np.ndarray:
    try:
        return np.frombuffer(stored or b"", "<f8").reshape(-1, 2).copy()
    except ValueError:
        raise DamagedBlob from None


def pack_arrays(arrays: dict[str, np.ndarray]) -> bytes:
    """As `np.savez_compressed` would, but at the quickest level, since every commit does it."""
    stored = io.BytesIO()
    with zipfile.ZipFile(stored, "w", zipfile.ZIP_DEFLATED, compresslevel=zlib.Z_BEST_SPEED) as archive:
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as entry:
                np.save(entry, array, allow_pickle=False)
    return stored.getvalue()


def unpack_arrays(stored: bytes) -> dict[str, np.ndarray]:
    with np.load(io.BytesIO(stored), allow_pickle=False) as arrays:
        return dict(arrays)


def _deflate(*parts: np.ndarray) -> bytes:
    # Noisy measurements repeat nothing but their last byte, so a search for longer matches is wasted.
    packer = zlib.compressobj(strategy=zlib.Z_RLE)
    blocks = [packer.compress(part.tobytes()) + packer.flush(zlib.Z_BLOCK) for part in parts]
    return b"".join(blocks) + packer.flush()


def _inflate(stored: bytes, dtype: type) -> np.ndarray:
    try:
        return np.frombuffer(zlib.decompress(stored), dtype)
    except zlib.error:
        raise DamagedBlob from None
