"""Everything before the tracker: files and arrays of any supported kind become maps on one grid."""

from keeptrack.holes.readers.loading import Block
from keeptrack.holes.readers.maps import read_maps
from keeptrack.holes.readers.series import Batch, Series, open_series
from keeptrack.holes.readers.settings import ReadSettings

__all__ = ["Batch", "Block", "ReadSettings", "Series", "open_series", "read_maps"]
