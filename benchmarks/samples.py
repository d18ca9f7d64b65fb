"""Where the sample data is, which is not part of the repository."""

from pathlib import Path

DATA = Path(__file__).parents[2] / "shared" / "data"
