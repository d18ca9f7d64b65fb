"""Changing the past of a catalogue: replays, corrections, and the IDs that they change or keep."""
