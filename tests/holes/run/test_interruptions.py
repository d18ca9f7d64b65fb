"""Real kills and a real lack of space, in processes of their own."""

import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import keeptrack as kt
from keeptrack.holes.methods.registry import METHODS
from tests.holes.scenes import assert_same_tables, restless, stack

resource = pytest.importorskip("resource", reason="needs POSIX signals and limits")

pytestmark = pytest.mark.compiled

# Small batches, each committed, so that a kill is as likely to fall inside a commit as outside.
RUN = """
import sys
import keeptrack.holes.readers.series, keeptrack.holes.run.adding.carry_out
from keeptrack.cli import main
keeptrack.holes.readers.series.BATCH_PIXELS = 3 * 90 * 180
keeptrack.holes.run.adding.carry_out.COMMIT_SECONDS = 0
main()
"""


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    path = tmp_path_factory.mktemp("archive") / "maps.nc"
    maps = stack(np.tile(restless(2, 50).values, (30, 1, 1)), np.arange(1500) / 2).astype("u1")
    maps.to_netcdf(path, engine="h5netcdf", encoding={"mask": {"zlib": True, "chunksizes": (1, 90, 180)}})
    return path


def start(archive, output, method, **options):
    line = [sys.executable, "-c", RUN, "holes", "track", archive, "-o", output, "--method", method]
    return subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def assert_whole_frames(catalogue, unbroken):
    assert catalogue.regions.equals(unbroken.regions[unbroken.regions["frame"] < len(catalogue)])
    assert catalogue.links.equals(unbroken.links[unbroken.links["target"] < len(catalogue.regions)])
    if len(catalogue):
        np.testing.assert_array_equal(catalogue.labels()[-1], unbroken.labels()[len(catalogue) - 1])


@pytest.mark.parametrize("method", METHODS)
def test_killed_again_and_again_it_ends_as_an_unbroken_run(archive, tmp_path, method):
    unbroken, output, random = (
        kt.track_holes(archive, method),
        tmp_path / "run.sqlite",
        np.random.default_rng(0),
    )
    stored = []
    for goal in range(0, 1200, 120):
        with start(archive, output, method) as run:
            while run.poll() is None and not (
                output.exists() and len(live := kt.open_catalogue(output)) >= goal
            ):
                time.sleep(0.002)
            time.sleep(random.uniform(0, 0.01))
            run.kill()
        assert_whole_frames(live, unbroken)
        assert_whole_frames(kt.open_catalogue(output), unbroken)
        stored.append(len(kt.open_catalogue(output)))
    assert len(set(stored) - {len(unbroken)}) >= 3

    with start(archive, output, method) as run:
        assert run.wait() == 0
    assert [path.name for path in tmp_path.glob("run.*")] == ["run.sqlite"]
    assert_same_tables(kt.open_catalogue(shutil.copy(output, tmp_path / "copy.sqlite")), unbroken)


def test_out_of_space_it_says_so_and_carries_on_later(archive, tmp_path):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_500_000, 1_500_000))

    unbroken, output = kt.track_holes(archive), tmp_path / "run.sqlite"
    with start(archive, output, "persistent", preexec_fn=limit_file_size) as run:
        message = run.communicate()[1]
    assert (run.returncode, "disk space" in message, "Traceback" in message) == (2, True, False)
    assert 0 < len(kt.open_catalogue(output)) < len(unbroken)
    assert_whole_frames(kt.open_catalogue(output), unbroken)
    assert_same_tables(kt.track_holes(archive, output=output), unbroken)
