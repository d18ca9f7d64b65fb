"""Finding coronal holes in EUV brightness: arrays in, masks out."""

REVISION = 2
"""Stored with each map, so that a catalogue tells where its detector changed. 1 was that of 0.1 and 0.2."""
