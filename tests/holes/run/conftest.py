import pytest


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.sqlite"


@pytest.fixture
def near_checkpoints(monkeypatch):
    """So that short series replay from a stored memory too."""
    monkeypatch.setattr("keeptrack.holes.run.solving.CHECKPOINT_MAPS", 4)
