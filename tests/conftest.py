import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")

DATA = Path(__file__).parents[2] / "shared" / "data"
UNCOMPILED = os.environ.get("NUMBA_DISABLE_JIT") == "1"
UNCOMPILED_PIXELS = 100_000

pixels_done = []


@pytest.fixture(scope="session")
def data():
    """The folder of real and simulated maps, which is not part of the repository."""
    if not DATA.is_dir():
        pytest.skip("the sample data is not at ../shared/data")
    return DATA


@pytest.fixture
def command(tmp_path):
    """Run the real command in a scratch folder."""

    def run(*arguments, **options):
        line = [sys.executable, "-m", "keeptrack", *map(str, arguments)]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=False, **options)

    return run


@pytest.fixture(scope="session")
def cases(data):
    """The folder of inputs that are easily misread, which is not part of the repository either."""
    return data.parent / "cases"


def pytest_configure(config):
    config.addinivalue_line("markers", "compiled: too slow, or meaningless, with NUMBA_DISABLE_JIT=1")


def pytest_runtest_setup(item):
    is_slow = item.get_closest_marker("compiled") or {"command", "data"} & set(item.fixturenames)
    if UNCOMPILED and is_slow:
        pytest.skip("it needs compiled kernels")
    pixels_done.clear()


@pytest.fixture(scope="session", autouse=UNCOMPILED)
def pixel_budget():
    """Plain Python takes a second for 30,000 pixels, so a test that tracks or detects many is skipped."""
    from keeptrack.holes.run import detecting, observing

    def within_budget(function):
        def counted(pixels, *rest):
            pixels_done.append(pixels.size)
            if sum(pixels_done) > UNCOMPILED_PIXELS:
                pytest.skip("too many pixels without compiled kernels")
            return function(pixels, *rest)

        return counted

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(observing, "find_runs", within_budget(observing.find_runs))
        patch.setattr(detecting, "find_holes", within_budget(detecting.find_holes))
        yield
