import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")

DATA = Path(__file__).parents[2] / "shared" / "data"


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
    if os.environ.get("NUMBA_DISABLE_JIT") == "1" and item.get_closest_marker("compiled"):
        pytest.skip("it needs compiled kernels")
