"""Failures are provoked in a process of their own, because the fault that is guarded against is a crash."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import xarray as xr

from keeptrack._util.hdf5 import write_netcdf

FAILING = """
import resource, signal, sys
import numpy as np, xarray as xr
from keeptrack._util import hdf5
from keeptrack._util.errors import InputError

data = xr.Dataset({name: (("a", "b"), np.random.default_rng(0).random((300, 300))) for name in "xy"})
packing = {"x": {"zlib": True, "chunksizes": (1, 300)}}
_, unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
for size in (0, 100, 3_000, 100_000, 1_000_000):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, unlimited))
    try:
        hdf5.write_netcdf(data, sys.argv[1], encoding=packing)
    except InputError:
        print("full")
resource.setrlimit(resource.RLIMIT_FSIZE, (unlimited, unlimited))

def interrupted(file, data, write=hdf5.UnfailingFile.write):
    signal.raise_signal(signal.SIGINT)
    return write(file, data)

signal.signal(signal.SIGINT, signal.default_int_handler)
hdf5.UnfailingFile.write = interrupted
try:
    hdf5.write_netcdf(data, sys.argv[1], encoding=packing)
except KeyboardInterrupt:
    print("interrupted")
assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
"""


def test_a_full_disk_and_ctrl_c_end_with_an_exception_and_leave_nothing(tmp_path):
    pytest.importorskip("resource")
    done = subprocess.run(
        [sys.executable, "-c", FAILING, tmp_path / "out.nc"], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.split() == ["full"] * 5 + ["interrupted"]
    assert not list(tmp_path.iterdir())


def test_any_thread_writes_a_sound_file(tmp_path):
    data = xr.Dataset({"x": ("a", np.arange(1e5)), "names": ("b", ["one", "two"])}, attrs={"title": "Some"})
    with ThreadPoolExecutor() as pool:
        pool.submit(write_netcdf, data, tmp_path / "out.nc").result()
    xr.testing.assert_identical(xr.load_dataset(tmp_path / "out.nc"), data)
