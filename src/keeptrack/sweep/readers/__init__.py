"""Tracking what is in files: tables, NPZ or netCDF, in one file or one for each run."""

from keeptrack.sweep.readers.files import read_files, track_files
from keeptrack.sweep.readers.given import SweepInput

__all__ = ["SweepInput", "read_files", "track_files"]
