"""Writing netCDF and HDF5 so that a full disk or Ctrl-C ends with an exception.

The HDF5 library crashes the interpreter once one of its writes has failed, so it must never see one fail.
"""

import io
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from keeptrack._util.files import PathLike, whole_file

if TYPE_CHECKING:
    import xarray as xr


def write_netcdf(
    data: "xr.Dataset | xr.DataArray",
    path: PathLike,
    overwrite: bool = False,
    inputs: Iterable[PathLike | None] = (),
    encoding: Mapping[str, Mapping[str, object]] | None = None,
) -> None:
    """Write a file whole or not at all. `encoding` is xarray's; the rest is as for `check_destination`."""
    with whole_file(path, overwrite, inputs) as scratch, unfailing_file(scratch) as file:
        data.to_netcdf(file, engine="h5netcdf", encoding=encoding)  # type: ignore[call-overload]


class UnfailingFile(io.RawIOBase):
    """A file that, from its first failure on, holds what is written in memory."""

    def __init__(self, disk: io.FileIO) -> None:
        self.failure: BaseException | None = None
        self._disk, self._position, self._size = disk, 0, 0
        self._held: list[tuple[int, bytes]] = []

    def check(self) -> None:
        """Raise the failure, if there was one. A long job calls this between its pieces."""
        if self.failure:
            raise self.failure

    def write(self, data: bytes) -> int:  # type: ignore[override]
        rest = memoryview(data).cast("B")
        length = len(rest)
        try:
            self._disk.seek(self._position)
            while rest and not self.failure:
                rest = rest[self._disk.write(rest) :]
        except OSError as error:
            self.failure = error
        self._position += length
        self._size = max(self._size, self._position)
        if rest:
            self._held.append((self._position - len(rest), bytes(rest)))
        return length

    def readinto(self, buffer: bytearray) -> int:  # type: ignore[override]
        start = self._position
        length = max(0, min(len(buffer), self._size - start))
        self._disk.seek(start)
        content = bytearray(self._disk.read(length).ljust(length, b"\0"))
        for place, held in self._held:
            first, last = max(place, start), min(place + len(held), start + length)
            if first < last:
                content[first - start : last - start] = held[first - place : last - place]
        memoryview(buffer).cast("B")[:length] = content
        self._position += length
        return length

    def truncate(self, size: int | None = None) -> int:
        self._size = self._position if size is None else size
        try:
            self._disk.truncate(self._size)
        except OSError as error:
            self.failure = self.failure or error
        return self._size

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}
        self._position = origins[whence] + offset
        return self._position


@contextmanager
def unfailing_file(path: Path) -> Iterator[UnfailingFile]:
    """A new file for h5py, h5netcdf or xarray to write. What went wrong is raised after the block."""
    with io.FileIO(path, "w+") as disk:
        file = UnfailingFile(disk)
        with _interrupts_noted(file):
            yield file
        file.check()


@contextmanager
def _interrupts_noted(file: UnfailingFile) -> Iterator[None]:
    """Python would raise KeyboardInterrupt inside the file's methods, where HDF5 takes it for a failure."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return

    def note(number: int, _: object) -> None:
        try:
            handler(number, None)
        except BaseException as error:
            file.failure = error

    signal.signal(signal.SIGINT, note)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
